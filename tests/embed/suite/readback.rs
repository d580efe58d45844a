use planecast::{Error, Hit};

use super::embed::Readback;
use super::embed::wgpu::{self, BufferUsages};
use super::host::{HIT, Host, assert_refused, pick};
use crate::scenes::pile;

fn drain<Frame>(readback: &mut Readback<u32, Frame>) -> Vec<(Frame, Vec<u32>)> {
    std::iter::from_fn(|| readback.receive().unwrap()).collect()
}

#[test]
fn copies_arrive_in_order_with_their_frames() {
    let host = Host::new();
    let (source, mut encoder) = (host.buffer(&[1u32, 2, 3, 4, 5, 6, 7, 8]), host.encoder());
    let mut readback = Readback::new(&host.device, 3).unwrap();
    for (frame, bytes) in [("first", 4..12), ("empty", 8..8), ("last", 0..4)] {
        assert!(readback.record(&mut encoder, source.slice(bytes), frame).unwrap());
    }
    assert!(drain(&mut readback).is_empty() && readback.is_pending());
    host.finish(encoder);
    assert_eq!(drain(&mut readback), [("first", vec![2, 3]), ("empty", vec![]), ("last", vec![1])]);
    assert!(!readback.is_pending());

    let mut encoder = host.encoder();
    assert!(readback.record(&mut encoder, source.slice(..), "larger").unwrap());
    host.finish(encoder);
    assert_eq!(drain(&mut readback), [("larger", (1..=8).collect())]);
}

#[test]
fn a_full_ring_declines_and_loses_nothing() {
    let host = Host::new();
    let mut readback = Readback::new(&host.device, 2).unwrap();
    for first in [0u32, 10] {
        for frame in first..first + 4 {
            let mut encoder = host.encoder();
            let taken = readback.record(&mut encoder, host.buffer(&[frame]).slice(..), frame);
            assert_eq!(taken, Ok(frame < first + 2));
            host.finish(encoder);
        }
        assert_eq!(drain(&mut readback), [first, first + 1].map(|frame| (frame, vec![frame])));
    }
}

#[test]
fn a_dropped_encoder_frees_its_place_and_holds_up_no_other() {
    let host = Host::new();
    let (source, mut readback) = (host.buffer(&[7u32]), Readback::new(&host.device, 2).unwrap());
    for frame in 0..5 {
        assert!(readback.record(&mut host.encoder(), source.slice(..), frame).unwrap());
        assert!(!readback.is_pending());
    }
    let (mut dropped, mut kept) = (host.encoder(), host.encoder());
    assert!(readback.record(&mut dropped, source.slice(..), 5).unwrap());
    assert!(readback.record(&mut kept, source.slice(..), 6).unwrap());
    host.finish(kept);
    drop(dropped.finish());
    assert_eq!(drain(&mut readback), [(6, vec![7])]);
}

#[test]
fn the_hosts_submits_are_enough_to_bring_a_copy() {
    let host = Host::new();
    let (mut readback, mut encoder) =
        (Readback::<u32>::new(&host.device, 1).unwrap(), host.encoder());
    readback.record(&mut encoder, host.buffer(&[7u32]).slice(..), 0).unwrap();
    host.queue.submit([encoder.finish()]);
    let received = (0..10_000).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        host.queue.submit([host.encoder().finish()]);
        readback.receive().unwrap()
    });
    assert_eq!(received, Some((0, vec![7])));
}

#[test]
fn a_failed_submit_is_an_error_and_not_an_older_result() {
    let host = Host::new();
    let mut readback = Readback::new(&host.device, 1).unwrap();
    for (frame, sound) in [(1u32, true), (2, false), (3, true)] {
        let (source, mut encoder) = (host.buffer(&[frame]), host.encoder());
        assert!(readback.record(&mut encoder, source.slice(..), frame).unwrap());
        let scope = host.device.push_error_scope(wgpu::ErrorFilter::Validation);
        if !sound {
            encoder.copy_buffer_to_buffer(&source, 0, &source, 0, 4);
        }
        host.finish(encoder);
        assert_eq!(pollster::block_on(scope.pop()).is_none(), sound);
        match readback.receive() {
            Ok(received) => assert_eq!((received, sound), (Some((frame, vec![frame])), true)),
            Err(error) => assert!(!sound && matches!(error, Error::DeviceFailed { .. }), "{error}"),
        }
    }
}

#[test]
fn an_unfinished_pick_says_so() {
    let host = Host::new();
    let (scene, hit, mut encoder) = (host.upload(&pile()), host.blank(HIT), host.encoder());
    let mut readback = Readback::<Hit>::new(&host.device, 1).unwrap();
    pick(&mut host.raycaster(), &mut encoder, &scene, 0, &hit).unwrap();
    readback.record(&mut encoder, hit.slice(..), 0).unwrap();
    host.finish(encoder);
    assert!(readback.receive().unwrap().unwrap().1[0].is_unfinished());
}

#[test]
fn a_bad_source_is_refused_and_takes_no_place() {
    let host = Host::new();
    assert_refused(Readback::<u32>::new(&host.device, 0), "depth", "1 or more");
    assert_refused(Readback::<()>::new(&host.device, 1), "T", "type");

    let (source, mut encoder) = (host.buffer(&[1u32, 2, 3]), host.encoder());
    let private = host.buffer_for(BufferUsages::STORAGE, &[0u32]);
    let mut readback = Readback::new(&host.device, 1).unwrap();
    assert_refused(readback.record(&mut encoder, private.slice(..), 0), "source", "COPY_SRC");
    assert_refused(readback.record(&mut encoder, source.slice(..6), 0), "source", "multiple of 4");
    assert_refused(
        readback.record(&mut encoder, source.slice(2..6), 0),
        "source",
        "multiples of 4",
    );
    assert!(readback.record(&mut encoder, source.slice(8..), 1).unwrap());
    host.finish(encoder);
    assert_eq!(drain(&mut readback), [(1, vec![3])]);
}

//! A lost device gives errors: no panic, no hang and no stale result.

use planecast::{Error, Hit, ShapeId};

use super::embed::{Readback, wgpu};
use super::host::{HIT, Host, pick};
use crate::scenes::{stairs, step};

#[track_caller]
fn assert_failed<T: std::fmt::Debug>(result: planecast::Result<T>) {
    assert!(matches!(result, Err(Error::DeviceFailed { .. })), "{result:?}");
}

fn lose(host: &Host) {
    host.device.destroy();
    host.device.poll(wgpu::PollType::wait_indefinitely()).ok();
}

#[test]
fn every_call_fails_once_the_device_is_lost() {
    let host = Host::new();
    let (mut raycaster, mut scene, hit) = (host.raycaster(), stairs(3), host.blank(HIT));
    let (mut copy, mut encoder) = (host.upload(&scene), host.encoder());
    let mut readback = Readback::<Hit>::new(&host.device, 2).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 1, &hit).unwrap();
    readback.record(&mut encoder, hit.slice(..), 0).unwrap();
    host.finish(encoder);
    lose(&host);

    let mut encoder = host.encoder();
    assert_failed(pick(&mut raycaster, &mut encoder, &copy, 1, &hit));
    assert_failed(pick(&mut host.raycaster(), &mut encoder, &copy, 1, &hit));
    assert_failed(readback.record(&mut encoder, hit.slice(..), 1));
    scene.set_transform(ShapeId::new(1), step(1, 9.0)).unwrap();
    assert_failed(copy.update(&mut encoder, &scene));
    assert_failed(readback.receive());
    assert_eq!(readback.receive(), Ok(None));
}

#[test]
fn a_loss_between_recording_and_submitting_fails_the_readback() {
    submit_after(lose);
    // Until the next poll or submit, wgpu has not yet let go of the device's buffers.
    submit_after(|host| host.device.destroy());
}

fn submit_after(loss: fn(&Host)) {
    let host = Host::new();
    let (mut raycaster, mut scene, hit) = (host.raycaster(), stairs(3), host.blank(HIT));
    let (mut copy, mut encoder) = (host.upload(&scene), host.encoder());
    let mut readback = Readback::<Hit>::new(&host.device, 2).unwrap();
    scene.set_transform(ShapeId::new(1), step(1, 9.0)).unwrap();
    copy.update(&mut encoder, &scene).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 1, &hit).unwrap();
    readback.record(&mut encoder, hit.slice(..), 0).unwrap();
    loss(&host);

    host.queue.submit([encoder.finish()]);
    host.device.poll(wgpu::PollType::Poll).ok();
    assert_failed(readback.receive());
    assert!(!readback.is_pending());
}

//! Each way that a device fails must end in an `Err`: no panic, no hang and no stale result.

use std::time::Duration;

use super::{cast_plane, open, open_small};
use crate::embed::buffers;
use crate::embed::wgpu::BufferUsages;
use crate::gpu::{Gpu, Ticket};
use crate::job::{Any, Job, QueryKind, Target};
use crate::{Error, Plane, Planes, Precision, Query, Ray, Rect, Result, Scene};

fn ground() -> Planes<'static> {
    Planes::One(Plane::from_raw([0.0, 1.0, 0.0], 0.0))
}

fn falling(height: f32) -> Vec<Ray> {
    vec![Ray::new([0.0, height, 0.0], [0.0, -1.0, 0.0]); 100]
}

fn drop_from(gpu: &Gpu, height: f32) -> Result<f32> {
    cast_plane(gpu, ground(), Precision::Exact, (&falling(height)).into()).map(|enter| enter[99])
}

fn submit(gpu: &Gpu, rays: &[Ray]) -> Ticket {
    let jobs = [Job { target: Target::Planes(ground(), Precision::Exact), rays: rays.into() }];
    gpu.start(&jobs).unwrap()
}

#[track_caller]
fn assert_failed<T>(outcome: Result<T>) {
    assert!(matches!(outcome, Err(Error::DeviceFailed { .. })), "{:?}", outcome.err());
}

#[test]
fn a_lost_device_fails_whether_its_buffers_are_new_or_reused() {
    for warm in [false, true] {
        let gpu = open();
        if warm {
            assert_eq!(drop_from(&gpu, 1.0), Ok(1.0));
        }
        gpu.destroy();
        assert_failed(drop_from(&gpu, 2.0));
        assert_failed(drop_from(&gpu, 3.0));
    }
}

#[test]
fn a_device_lost_in_flight_fails_the_wait() {
    let gpu = open();
    let ticket = submit(&gpu, &falling(1.0));
    gpu.destroy();
    assert_failed(gpu.wait(ticket));
}

#[test]
fn a_device_that_timed_out_is_not_waited_for_again_even_when_dropped() {
    for timed_out in [false, true] {
        let gpu = open();
        assert_eq!(drop_from(&gpu, 1.0), Ok(1.0));
        let ticket = submit(&gpu, &falling(2.0));
        if timed_out {
            gpu.give_up();
            assert_failed(drop_from(&gpu, 3.0));
        }
        drop(gpu);
        // The buffers are mapped only if something waited for the submission.
        assert_eq!(ticket.mapping.wait(Duration::ZERO).is_err(), timed_out);
    }
}

#[test]
fn a_refused_submit_does_not_return_the_previous_results() {
    let gpu = open();
    assert_eq!(drop_from(&gpu, 1.0), Ok(1.0));
    gpu.recorder().idle_slots[0].output.destroy();
    assert_failed(drop_from(&gpu, 2.0));
}

#[test]
fn results_of_another_submission_are_refused() {
    let gpu = open();
    let mut ticket = submit(&gpu, &falling(1.0));
    ticket.slot.serial += 1;
    assert!(gpu.wait(ticket).is_err_and(|error| error.to_string().contains("stale")));
}

#[test]
fn an_abandoned_ticket_does_not_spoil_the_next() {
    let gpu = open();
    drop(submit(&gpu, &falling(1.0)));
    assert_eq!(drop_from(&gpu, 2.0), Ok(2.0));
}

#[test]
fn a_refused_allocation_and_a_panic_inside_wgpu_are_errors() {
    let gpu = open();
    let create = |size| buffers::create(&gpu.device, "test", size, BufferUsages::STORAGE);
    assert_failed(gpu.with_device(|_| Ok(create(gpu.limits.max_buffer_size + 4))));
    assert_failed(gpu.with_device(|_| Ok(create(16).slice(32..64).size())));
    assert_eq!(drop_from(&gpu, 2.0), Ok(2.0));
}

#[test]
fn a_scene_past_the_devices_limits_is_named() {
    let mut scene = Scene::new();
    (0..100).for_each(|_| drop(scene.add(Rect::new([1.0, 1.0]))));
    let rays = falling(1.0);
    let job = Job { target: Target::Scene(&scene, Query::new(), Any::INFO), rays: (&rays).into() };
    let error = open_small(4096).chunk_len(&job).unwrap_err();
    assert_eq!(error, Error::TooLarge { what: "the scene's shapes", needed: 11_200, limit: 4096 });
}

#[test]
fn threads_and_rayon_tasks_that_share_a_device_each_get_their_own_results() {
    use rayon::prelude::*;
    let gpu = open();
    std::thread::scope(|scope| {
        for thread in 0..4 {
            let gpu = &gpu;
            scope.spawn(move || {
                for height in (1..200).map(|round| (1000 * thread + round) as f32) {
                    assert_eq!(drop_from(gpu, height), Ok(height));
                }
            });
        }
    });
    // These are large enough for the copies to use rayon themselves.
    (1..17).into_par_iter().for_each(|height| {
        let rays = falling(height as f32).repeat(1000);
        let enter = cast_plane(&gpu, ground(), Precision::Exact, (&rays).into()).unwrap();
        assert_eq!(enter, vec![height as f32; rays.len()]);
    });
}

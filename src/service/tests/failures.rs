//! A lost device and a wrong result, in a batch and in a slice.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock, Weak};

use super::{Moment, assert_fell, falling, held, held_and_hooked, probe, stack};
use crate::caster::engine::Engine;
use crate::{Backend, Check, Error, Fallback, Query, Service, ServiceBuilder};

const SLICED: usize = 200_000;

fn gpu() -> ServiceBuilder {
    Service::builder().backend(Backend::Gpu)
}

#[track_caller]
fn assert_back_on_the_gpu(service: &Service) {
    let run = assert_fell(service.cast(falling(9, 10)), 9, 10);
    assert_eq!((run.gpu_rays(), run.fallback()), (10, None));
}

#[test]
fn batches_in_flight_on_a_lost_device_are_redone_on_the_cpu() {
    let engine = Arc::new(OnceLock::<Weak<Engine>>::new());
    let in_hook = Arc::clone(&engine);
    let (service, turns) = held_and_hooked(gpu().batch_rays(200), move |moment| {
        if let Moment::InFlight(3, _) = moment {
            in_hook.wait().upgrade().unwrap().device.current().unwrap().destroy();
        }
    });
    engine.set(Arc::downgrade(&service.running.engine)).unwrap();
    let responses: Vec<_> = (1..7).map(|height| service.cast(falling(height, 100))).collect();
    drop(turns);
    for (response, height) in responses.into_iter().zip(1..) {
        let run = assert_fell(response, height, 100);
        assert!(matches!(run.fallback(), Some(Fallback::Failed(Error::DeviceFailed { .. }))));
        assert_eq!((run.gpu_rays(), run.cpu_rays()), (0, 100));
    }
    assert_back_on_the_gpu(&service);
    assert_eq!(service.counters().fallbacks(), 6);
}

#[test]
fn one_wrong_result_has_the_whole_batch_redone_but_shows_only_in_its_own_report() {
    let (service, turns) = held(gpu().check(Check::Sampled(10)));
    service.running.engine.casts_to_spoil.store(1, SeqCst);
    let responses = [1, 2, 3].map(|height| service.cast(falling(height, 100)));
    drop(turns);
    for ((response, height), wrong) in responses.into_iter().zip(1..).zip([5, 0, 0]) {
        let run = assert_fell(response, height, 100);
        assert_eq!((run.fallback(), run.cpu_rays()), (Some(&Fallback::WrongResult), 100));
        assert_eq!(run.report().map(|report| (report.rays(), report.wrong())), Some((10, wrong)));
    }
    assert_back_on_the_gpu(&service);
    assert_eq!((service.counters().fallbacks(), service.counters().wrong_rays()), (3, 5));
}

/// Waits until the worker has run one slice, and stands still before the next.
fn run_one_slice(service: &Service, turns: &super::Turns) {
    turns.allow(1);
    while service.counters().batches() == 0 {
        std::thread::yield_now();
    }
}

#[test]
fn a_wrong_result_in_a_later_slice_has_the_whole_request_redone() {
    let (service, turns) = held(gpu().check(Check::Sampled(1000)));
    let response = service.cast(falling(1, SLICED));
    run_one_slice(&service, &turns);
    service.running.engine.casts_to_spoil.store(1, SeqCst);
    drop(turns);
    let run = assert_fell(response, 1, SLICED);
    assert_eq!((run.fallback(), run.cpu_rays()), (Some(&Fallback::WrongResult), SLICED));
    assert_eq!(run.gpu_rays(), 0);
    assert!(run.report().unwrap().first_wrong()[0].index() > 1 << 15);
    assert_back_on_the_gpu(&service);
}

#[test]
fn a_device_lost_between_slices_keeps_the_lists_so_far() {
    let (service, turns) = held(gpu());
    let rays: Vec<_> = (0..20_000).map(|ray| probe(ray % 5)).collect();
    let response = service.all(&stack(4), &Query::new(), rays);
    run_one_slice(&service, &turns);
    service.running.engine.device.current().unwrap().destroy();
    drop(turns);
    let lists = response.wait().unwrap();
    assert!(lists.iter().map(<[_]>::len).eq((0..20_000).map(|ray| 4 - ray % 5)));
    let run = lists.run();
    assert!(matches!(run.fallback(), Some(Fallback::Failed(_))));
    assert!(run.gpu_rays() > run.cpu_rays() && run.gpu_rays() + run.cpu_rays() == 20_000);
}

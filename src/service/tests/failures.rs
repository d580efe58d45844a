//! A lost device and a wrong result, in a batch and in a slice.

use super::{Turns, assert_fell, falling, held_on, probe, stack};
use crate::engine::faulty::Faults;
use crate::{Backend, Check, Error, Fallback, Query, Service, ServiceBuilder};

const SLICED: usize = 200_000;

fn faulty(builder: ServiceBuilder) -> (Service, Turns, Faults) {
    let faults = Faults::default();
    let (service, turns) = held_on(builder.backend(Backend::Gpu), faults.clone());
    (service, turns, faults)
}

#[track_caller]
fn assert_back_on_the_gpu(service: &Service) {
    let run = assert_fell(service.cast(falling(9, 10)), 9, 10);
    assert_eq!((run.gpu_rays(), run.fallback()), (10, None));
}

#[test]
fn batches_in_flight_on_a_lost_device_are_redone_on_the_cpu() {
    let (service, turns, faults) = faulty(Service::builder().batch_rays(200));
    faults.before_each_landing(|faults, flights, _| {
        if flights == 3 {
            faults.lose_device();
        }
    });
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
fn wrong_results_have_the_whole_batch_redone_but_show_only_in_their_own_reports() {
    let (service, turns, faults) = faulty(Service::builder().check(Check::Sampled(10)));
    faults.spoil_a_cast();
    let responses = [1, 2, 3].map(|height| service.cast(falling(height, 100)));
    drop(turns);
    for ((response, height), wrong) in responses.into_iter().zip(1..).zip([0, 5, 10]) {
        let run = assert_fell(response, height, 100);
        assert_eq!((run.fallback(), run.cpu_rays()), (Some(&Fallback::WrongResult), 100));
        assert_eq!(run.report().map(|report| (report.rays(), report.wrong())), Some((10, wrong)));
    }
    assert_back_on_the_gpu(&service);
    assert_eq!((service.counters().fallbacks(), service.counters().wrong_rays()), (3, 15));
}

/// Waits until the worker has run one slice, and stands still before the next.
fn run_one_slice(service: &Service, turns: &Turns) {
    turns.allow(1);
    while service.counters().batches() == 0 {
        std::thread::yield_now();
    }
}

#[test]
fn a_wrong_result_in_a_later_slice_has_the_whole_request_redone() {
    let (service, turns, faults) = faulty(Service::builder().check(Check::Sampled(1000)));
    let response = service.cast(falling(1, SLICED));
    run_one_slice(&service, &turns);
    faults.spoil_a_cast();
    drop(turns);
    let run = assert_fell(response, 1, SLICED);
    assert_eq!((run.fallback(), run.cpu_rays()), (Some(&Fallback::WrongResult), SLICED));
    assert_eq!(run.gpu_rays(), 0);
    assert!(run.report().unwrap().first_wrong()[0].index() > 1 << 15);
    assert_back_on_the_gpu(&service);
}

#[test]
fn a_device_lost_between_slices_keeps_the_lists_so_far() {
    let (service, turns, faults) = faulty(Service::builder());
    let rays: Vec<_> = (0..20_000).map(|ray| probe(ray % 5)).collect();
    let response = service.all(&stack(4), &Query::new(), rays);
    run_one_slice(&service, &turns);
    faults.lose_device();
    drop(turns);
    let lists = response.wait().unwrap();
    assert!(lists.iter().map(<[_]>::len).eq((0..20_000).map(|ray| 4 - ray % 5)));
    let run = lists.run();
    assert!(matches!(run.fallback(), Some(Fallback::Failed(_))));
    assert!(run.gpu_rays() > run.cpu_rays() && run.gpu_rays() + run.cpu_rays() == 20_000);
}

//! Which requests share a dispatch, and which a submission.

use std::sync::mpsc;
use std::time::Duration;

use super::{Turns, assert_fell, falling, held_on, probe, stack};
use crate::engine::faulty::Faults;
use crate::{Backend, Camera, Check, OwnedRays, Plane, Query, RayFilter, Service, ServiceBuilder};

/// Also tells of each submission: how many were in flight with it, and its dispatches.
fn watched(builder: ServiceBuilder) -> (Service, Turns, impl Fn() -> Vec<(usize, usize)>) {
    let ((sender, seen), faults) = (mpsc::channel(), Faults::default());
    faults
        .before_each_landing(move |_, flights, dispatches| _ = sender.send((flights, dispatches)));
    let (service, turns) = held_on(builder.backend(Backend::Gpu), faults);
    (service, turns, move || seen.try_iter().collect())
}

#[test]
fn plane_requests_of_every_form_share_one_dispatch_and_keep_their_own_reports() {
    let (service, turns, submissions) = watched(Service::builder().check(Check::Full));
    let responses: Vec<_> = (0..200).map(|len| service.cast(falling(len + 1, len))).collect();
    let walls = [2.0, 3.0].map(|z| Plane::from_raw([0.0, 0.0, -1.0], z));
    let points =
        service.cast_plane(&walls, OwnedRays::points(&Camera::overlay(), vec![[0.0; 2]; 2]));
    drop(turns);
    for (len, response) in responses.into_iter().enumerate() {
        let run = assert_fell(response, len + 1, len);
        assert_eq!((run.gpu_rays(), run.report().unwrap().rays()), (len, len));
    }
    assert_eq!(*points.wait().unwrap(), [102.0, 103.0]);
    assert_eq!((submissions(), service.counters().batches()), (vec![(1, 1)], 1));
}

#[test]
fn a_request_with_a_precision_of_its_own_gets_a_dispatch_of_its_own() {
    let (sender, batches) = mpsc::channel();
    let builder =
        Service::builder().on_batch(move |requests, rays| _ = sender.send((requests, rays)));
    let (service, turns, submissions) = watched(builder);
    let exact = falling(2, 5).with_precision(crate::Precision::Exact);
    let responses = [falling(2, 5), exact, falling(2, 5)].map(|request| service.cast(request));
    drop(turns);
    responses.into_iter().for_each(|response| _ = assert_fell(response, 2, 5));
    assert_eq!((submissions(), Vec::from_iter(batches.try_iter())), (vec![(1, 2)], vec![(3, 15)]));
}

#[test]
fn scene_requests_share_a_submission_and_like_ones_a_dispatch() {
    let (service, turns, submissions) = watched(Service::builder());
    let (scene, other, query) = (stack(20), stack(3), Query::new());
    let overlay = |x: usize| OwnedRays::points(&Camera::overlay(), vec![[x as f32 + 0.5, 0.0]]);
    let round = |i: usize| {
        (
            service.nearest(&scene, &query, [probe(i)]),
            service.nearest(&scene, &query.with_t_min(15.0), [probe(i)]),
            service.nearest(&scene, &query, overlay(i)),
            service.any(&other, &query, [probe(i)]),
            service.all(&scene, &query, [probe(i), probe(20), probe(19)]),
        )
    };
    let rounds: Vec<_> = (0..15).map(round).collect();
    drop(turns);
    for (i, (nearest, far, point, any, all)) in rounds.into_iter().enumerate() {
        let t = [nearest, far, point].map(|hits| hits.wait().unwrap()[0].t());
        assert_eq!(t, [i as f32 + 1.0, 15.0, i as f32 + 101.0]);
        assert_eq!(*any.wait().unwrap(), [i < 3]);
        let all = all.wait().unwrap();
        assert_eq!(all.iter().map(<[_]>::len).collect::<Vec<_>>(), [20 - i, 0, 1]);
        assert_eq!(all.run().gpu_rays(), 3);
    }
    assert_eq!(submissions(), [(1, 4)]);
}

#[test]
fn full_batches_fly_together_and_a_partial_one_only_once_it_is_overdue() {
    for (max_delay, in_flight) in [(Duration::MAX, [3, 2, 1, 1]), (Duration::ZERO, [3, 3, 2, 1])] {
        let (service, turns, submissions) =
            watched(Service::builder().batch_rays(200).max_delay(max_delay));
        let responses: Vec<_> = (1..8).map(|height| service.cast(falling(height, 100))).collect();
        drop(turns);
        for (response, height) in responses.into_iter().zip(1..) {
            assert_fell(response, height, 100);
        }
        assert_eq!(submissions(), in_flight.map(|flights| (flights, 1)));
        // Nor does a lone request wait for ever for others to join it.
        assert_fell(service.cast(falling(9, 1)), 9, 1);
    }
}

#[test]
fn a_batch_too_large_for_one_submission_is_split() {
    let (service, turns, submissions) = watched(Service::builder().batch_rays(usize::MAX));
    let responses: Vec<_> = (1..21).map(|height| service.cast(falling(height, 30_000))).collect();
    drop(turns);
    for (response, height) in responses.into_iter().zip(1..) {
        assert_eq!(assert_fell(response, height, 30_000).gpu_rays(), 30_000);
    }
    assert_eq!(submissions().len(), 2);
}

#[test]
fn requests_that_differ_in_range_mask_or_filters_share_a_dispatch() {
    let (service, turns, submissions) = watched(Service::builder().check(Check::Full));
    let scene = stack(20);
    let ask = |i: usize| {
        let query = Query::new().with_t_min(i as f32 + 0.5).with_mask(if i == 3 { 0 } else { 1 });
        let filters = vec![RayFilter::new().with_t_max(if i == 5 { 7.0 } else { 99.0 })];
        let rays = OwnedRays::from([probe(0)]).with_filters(filters).unwrap();
        let sight = OwnedRays::segments(vec![[probe(0).origin(), probe(0).point_at(12.5)]]);
        (service.all(&scene, &query, rays), service.count(&scene, &query, sight))
    };
    let responses: Vec<_> = (0..12).map(ask).collect();
    drop(turns);
    for (i, (all, count)) in responses.into_iter().enumerate() {
        let (all, count) = (all.wait().unwrap(), count.wait().unwrap());
        let expected = match i {
            3 => (0, 0),
            5 => (2, 7),
            _ => (20 - i, 12 - i as u32),
        };
        assert_eq!((all[0].len(), count[0]), expected);
        assert!([all.run(), count.run()].iter().all(|run| run.gpu_rays() == 1));
    }
    assert_eq!(submissions(), [(1, 2)]);
}

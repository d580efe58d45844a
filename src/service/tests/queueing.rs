//! Room in the queue, the order of service, cancellation and the worker's end.

use std::cell::OnceCell;
use std::pin::pin;
use std::sync::{Arc, Mutex, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::Duration;

use futures::FutureExt;

use super::{assert_fell, falling, held, probe, stack, stepped};
use crate::adapter::Wanted;
use crate::job::{Count, Job, QueryKind, TypedTarget};
use crate::service::pace::Pace;
use crate::service::slices::Progress;
use crate::{Backend, Error, Query, Request, Service, ServiceBuilder, Transform};

/// Far more rays than the first few slices take.
const HUGE: usize = 1 << 20;

fn cpu() -> ServiceBuilder {
    Service::builder().backend(Backend::Cpu)
}

/// With room for `count` requests of 100 rays.
fn with_room_for(count: usize) -> ServiceBuilder {
    cpu().queue_bytes(2 * count * falling(1, 100).work.bytes())
}

#[test]
fn a_full_queue_hands_the_request_back_until_there_is_room() {
    let (service, turns) = held(with_room_for(2));
    let queued = [1, 2].map(|height| service.try_cast(falling(height, 100)).unwrap());
    let refused = service.try_cast(falling(3, 100)).unwrap_err();
    assert_eq!((refused.rays().len(), service.counters().queued_requests()), (100, 2));
    drop(turns);
    queued.into_iter().zip(1..).for_each(|(queued, height)| drop(assert_fell(queued, height, 100)));
    assert_fell(service.try_cast(refused).unwrap(), 3, 100);
}

#[test]
fn results_count_against_the_queue() {
    let (service, _turns) = held(cpu());
    let camera = crate::Camera::unity([0.0, 0.0, 100.0, 100.0]).build().unwrap();
    let _hits = service.nearest(&stack(1), &Query::new(), crate::Rays::pixels(&camera).unwrap());
    assert!(service.counters().queued_bytes() >= 10_000 * size_of::<crate::Hit>());
}

#[test]
fn room_goes_to_the_longest_waiting_even_if_it_is_never_polled() {
    let (service, turns) = held(with_room_for(2));
    let first = service.cast(falling(1, 100));
    let unpolled = service.cast(falling(2, 200));
    // There is room for this one, but not before its turn.
    let tiny = service.try_cast(falling(3, 1)).unwrap_err();
    let mut last = pin!(service.enqueue(tiny));
    assert!(last.as_mut().now_or_never().is_none());

    turns.allow(1);
    assert_fell(first, 1, 100);
    let counters = service.counters();
    assert_eq!((counters.queued_requests(), counters.waiting_for_room()), (1, 1));
    drop(turns);
    assert_fell(pollster::block_on(last), 3, 1);
    assert_fell(unpolled, 2, 200);
}

#[test]
fn a_dropped_response_gives_up_its_room_and_its_place_in_line_at_once() {
    let (service, turns) = held(with_room_for(1));
    let [queued, next, last] = [1, 2, 3].map(|height| service.cast(falling(height, 100)));
    drop((next, queued));
    let counters = service.counters();
    assert_eq!((counters.cancelled(), counters.waiting_for_room()), (2, 0));
    drop(turns);
    assert_fell(last, 3, 100);
    assert_eq!((service.counters().requests(), service.counters().queued_bytes()), (1, 0));
}

#[test]
fn small_and_large_requests_pass_one_that_is_larger_than_the_queue() {
    let (service, turns) = held(cpu().queue_bytes(4 << 20));
    let [mut huge, second_huge] = [1, 2].map(|height| service.cast(falling(height, HUGE)));
    let large = service.try_cast(falling(3, 33_000)).unwrap();
    let small = service.try_cast(falling(4, 100)).unwrap();
    assert_eq!(service.counters().waiting_for_room(), 1);
    turns.allow(1);
    assert_fell(small, 4, 100);
    turns.allow(3);
    assert_fell(large, 3, 33_000);
    assert!((&mut huge).now_or_never().is_none());
    drop(turns);
    assert_fell(huge, 1, HUGE);
    assert_fell(second_huge, 2, HUGE);
}

#[test]
fn a_huge_request_stops_when_it_is_cancelled_part_way() {
    let (service, turns) = held(cpu());
    let huge = service.cast(falling(1, HUGE));
    let small = service.cast(falling(2, 1));
    turns.allow(1);
    assert_fell(small, 2, 1);
    drop((huge, turns));
    service.shutdown();
    let counters = service.counters();
    assert_eq!((counters.requests(), counters.cancelled(), counters.queued_bytes()), (1, 1, 0));
    assert!(counters.batches() <= 2, "{counters:?}");
}

#[test]
fn a_request_sees_the_scene_as_it_was_when_it_was_made() {
    let (service, turns) = held(cpu());
    let mut scene = stack(1);
    let before = service.nearest(&scene, &Query::new(), [probe(0)]);
    scene.set_transform(crate::ShapeId::new(0), Transform::at([0.0, 0.0, 7.0])).unwrap();
    let after = service.nearest(&scene, &Query::new(), [probe(0)]);
    drop(turns);
    assert_eq!([before, after].map(|hits| hits.wait().unwrap()[0].t()), [1.0, 7.0]);
}

#[test]
fn the_queue_drains_after_the_last_handle_is_dropped() {
    let (service, turns) = held(with_room_for(2));
    let responses: Vec<_> = (1..20).map(|height| service.cast(falling(height, 100))).collect();
    // This would never return if it waited for the worker.
    drop(service);
    drop(turns);
    for (response, height) in responses.into_iter().zip(1..) {
        assert_fell(response, height, 100);
    }
}

#[test]
fn the_last_handle_may_be_dropped_by_a_waker() {
    struct Owner(Mutex<Option<(Service, crate::Response<Vec<f32>>)>>, mpsc::Sender<()>);
    impl Wake for Owner {
        fn wake(self: Arc<Self>) {
            drop(self.0.lock().unwrap().take());
            self.1.send(()).unwrap();
        }
    }
    let (service, turns) = held(cpu());
    let (sender, dropped) = mpsc::channel();
    let owner = Arc::new(Owner(Mutex::default(), sender));
    let (mut response, waker) = (service.cast(falling(1, 1)), Waker::from(Arc::clone(&owner)));
    assert!(response.poll_unpin(&mut Context::from_waker(&waker)).is_pending());
    *owner.0.lock().unwrap() = Some((service, response));
    drop(turns);
    dropped.recv().unwrap();
}

#[test]
fn dropping_the_last_response_does_not_wait_for_the_worker() {
    let (started, has_started) = mpsc::channel();
    let (allow, allowed) = mpsc::channel::<()>();
    let service =
        stepped(cpu(), Wanted::Any, move || _ = started.send(()).map(|()| allowed.recv()));
    let response = service.cast(falling(1, 1));
    has_started.recv().unwrap();
    drop(service);
    // This would never return if it did.
    drop(response);
    drop(allow);
    assert!(has_started.recv().is_err(), "the worker has not ended");
}

#[test]
fn a_slice_ends_soon_after_costly_rays_begin() {
    const CHEAP: usize = 300_000;
    let (scene, engine) = (stack(3000), cpu().build().unwrap().running.engine.clone());
    let rays = [vec![probe(4000); CHEAP], vec![probe(0); 50_000]].concat();
    let target = || Count::of(&scene, Query::new());
    let own = target();
    let job = Job { target: own.untyped(), rays: (&rays).into() };
    let (mut progress, mut pace) = (Progress::new(&job).unwrap(), Pace::new(&job));
    while progress.done <= CHEAP {
        progress.advance((&engine, &mut pace), target(), (&rays).into()).unwrap();
    }
    // Each has 3,000 hits, so this many would take tens of milliseconds.
    assert!(progress.done - CHEAP < 1000, "{}", progress.done - CHEAP);
}

#[test]
fn when_the_worker_dies_every_request_fails() {
    let (turns, turn) = mpsc::channel::<()>();
    let service =
        stepped(with_room_for(1), Wanted::Any, move || panic!("planted: {:?}", turn.recv()));
    let mut responses: Vec<_> = [100, 100, HUGE].map(|len| service.cast(falling(1, len))).into();
    let mut in_line = pin!(service.enqueue(falling(1, 100)));
    assert!(in_line.as_mut().now_or_never().is_none());
    drop(turns);
    responses.push(pollster::block_on(in_line));
    responses.push(service.cast(Request::plane(crate::Plane::default(), [probe(0)])));
    for response in responses {
        let error = response.wait().unwrap_err();
        assert!(matches!(error, Error::ServiceStopped { .. }));
        assert!(error.to_string().contains("panicked"), "{error}");
    }
    service.shutdown();
    assert_eq!(service.counters().queued_bytes(), 0);
}

#[test]
fn the_workers_thread_has_ended_once_the_service_is_dropped() {
    struct SlowToEnd(mpsc::Sender<()>);
    impl Drop for SlowToEnd {
        fn drop(&mut self) {
            thread::sleep(Duration::from_millis(100));
            let _ = self.0.send(());
        }
    }
    thread_local!(static DRIVER_STATE: OnceCell<SlowToEnd> = const { OnceCell::new() });

    let (sender, ended) = mpsc::channel();
    let service = stepped(cpu(), Wanted::Any, move || {
        DRIVER_STATE.with(|state| _ = state.get_or_init(|| SlowToEnd(sender.clone())));
    });
    assert_fell(service.cast(falling(1, 1)), 1, 1);
    drop(service);
    assert_eq!(ended.try_recv(), Ok(()));
}

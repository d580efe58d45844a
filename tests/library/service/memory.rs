//! Every request here shares one `Arc` of rays, whose count is how many of them are alive.

use std::cell::Cell;
use std::sync::{Arc, mpsc};
use std::thread;

use planecast::{Ray, Request};

use super::{builders, down, floor, start};

const QUEUE_BYTES: usize = 1 << 16;
const RAYS: usize = 10;
/// What fills the queue if a request costs nothing but its rays and results.
const MOST_ALIVE: usize = QUEUE_BYTES / (RAYS * (size_of::<Ray>() + size_of::<f32>()));

#[test]
fn a_million_requests_sent_without_awaiting_any_never_outgrow_the_queue() {
    const REQUESTS: usize = 1_000_000;
    let builder = builders().last().unwrap();
    let service = start(builder.queue_bytes(16 * QUEUE_BYTES));
    let rays: Arc<[Ray]> = [down(); RAYS].into();
    let (sender, responses) = mpsc::channel::<planecast::Response<Vec<f32>>>();
    let reader = thread::spawn(move || {
        responses.into_iter().map(|enter| enter.wait().unwrap()[0] as usize).eq(0..REQUESTS)
    });

    let mut refusals = 0;
    for depth in 0..REQUESTS {
        let request = Request::plane(floor(depth), Arc::clone(&rays));
        let response = service.try_cast(request).unwrap_or_else(|request| {
            refusals += 1;
            assert!(service.counters().queued_bytes() <= 16 * QUEUE_BYTES);
            service.enqueue_blocking(request)
        });
        assert!(Arc::strong_count(&rays) <= 16 * MOST_ALIVE);
        sender.send(response).unwrap();
    }
    drop(sender);
    assert!(reader.join().unwrap());
    assert!(refusals > 0, "the requests were served as fast as they were sent");
    assert_eq!((Arc::strong_count(&rays), service.counters().queued_bytes()), (1, 0));
}

#[test]
fn a_pipe_reads_only_a_little_ahead_of_an_endless_stream() {
    for builder in builders() {
        let service = start(builder.queue_bytes(QUEUE_BYTES));
        let (rays, made) = (Arc::<[Ray]>::from([down(); RAYS]), Cell::new(0));
        let requests = (0..).map(|depth| {
            made.set(depth);
            Request::plane(floor(depth), Arc::clone(&rays))
        });
        for (depth, enter) in service.pipe(requests).take(5000).enumerate() {
            assert_eq!(*enter.unwrap(), [depth as f32; RAYS]);
            assert!(made.get() - depth <= MOST_ALIVE);
        }
        service.shutdown();
        assert_eq!(Arc::strong_count(&rays), 1);
    }
}

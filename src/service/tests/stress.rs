//! Many threads, mixed requests, cancellation, lost devices and wrong results, all at once.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use super::{falling, probe, stack, stepped};
use crate::engine::faulty::Faults;
use crate::{Backend, Check, Fallback, Plane, Query, Request, Response, Run, Scene, Service};

const THREADS: u64 = 8;
/// For each thread, at the least.
const REQUESTS: u64 = 150;
/// Submissions between one planted fault and the next.
const CALM: std::ops::Range<u32> = 8..24;

/// Waits for one response and compares it with what only its own request can have been given.
/// Dropping it cancels the request.
type Pending = Box<dyn FnOnce() -> Run>;

#[derive(Default)]
struct Tally {
    answered: AtomicU64,
    dropped: AtomicU64,
    on_gpu: AtomicU64,
    after_loss: AtomicU64,
    after_wrong_result: AtomicU64,
}

impl Tally {
    fn count(&self, run: &Run) {
        self.answered.fetch_add(1, SeqCst);
        let kind = match run.fallback() {
            Some(Fallback::WrongResult) => &self.after_wrong_result,
            Some(_) => &self.after_loss,
            None if run.gpu_rays() > 0 => &self.on_gpu,
            None => return,
        };
        kind.fetch_add(1, SeqCst);
    }

    fn has_seen_everything(&self) -> bool {
        [&self.on_gpu, &self.after_loss, &self.after_wrong_result]
            .iter()
            .all(|n| n.load(SeqCst) > 0)
    }
}

/// `PLANECAST_SEED` chooses other requests and other moments for the faults.
#[test]
fn every_request_not_cancelled_gets_its_own_right_answer() {
    let seed = std::env::var("PLANECAST_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (finished, watch) = mpsc::channel::<()>();
    let stress = thread::spawn(move || {
        let _finished = finished;
        run(seed);
    });
    let outcome = watch.recv_timeout(Duration::from_secs(600));
    assert_ne!(outcome, Err(mpsc::RecvTimeoutError::Timeout), "it hangs with seed {seed}");
    stress.join().unwrap();
}

fn run(seed: u64) {
    let (service, tally) = (faulty_service(seed), Tally::default());
    let scenes = [stack(3), stack(12)];
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let (service, scenes, tally) = (service.clone(), scenes.clone(), &tally);
            let random = Rng::with_seed(seed * THREADS + thread);
            scope.spawn(move || call(&service, scenes, random, tally));
        }
    });
    service.shutdown();

    let (answered, dropped) = (tally.answered.load(SeqCst), tally.dropped.load(SeqCst));
    let counters = service.counters();
    assert!(tally.has_seen_everything() && counters.wrong_rays() > 0 && counters.cancelled() > 0);
    assert_eq!(counters.requests() + counters.cancelled(), answered + dropped);
    assert!(counters.cancelled() <= dropped);
    assert_eq!((counters.queued_requests(), counters.queued_bytes()), (0, 0));
}

/// Its device is by turns destroyed in mid-flight and made to give a wrong result.
fn faulty_service(seed: u64) -> Service {
    let (faults, mut random, mut calm, mut planted) =
        (Faults::default(), Rng::with_seed(seed), CALM.end, 0);
    faults.before_each_landing(move |faults, _, _| {
        calm -= 1;
        if calm == 0 {
            (calm, planted) = (random.u32(CALM), planted + 1);
            if planted % 2 == 0 { faults.lose_device() } else { faults.spoil_a_cast() }
        }
    });
    let builder = Service::builder().backend(Backend::Gpu).check(Check::Full);
    stepped(builder.queue_bytes(1 << 20).batch_rays(2000), faults, || ())
}

fn call(service: &Service, mut scenes: [Scene; 2], mut random: Rng, tally: &Tally) {
    let mut pending = VecDeque::<Pending>::new();
    for sent in 0..100 * REQUESTS {
        if sent >= REQUESTS && tally.has_seen_everything() {
            break;
        }
        if random.u8(..30) == 0 {
            scenes[0] = stack(random.usize(..6));
        }
        pending.push_back(send_any(service, &scenes[random.usize(..2)], &mut random));
        match random.u8(..20) {
            0..2 => {
                pending.remove(random.usize(..pending.len()));
                tally.dropped.fetch_add(1, SeqCst);
            }
            2 => {
                let bad = service.cast_plane(vec![Plane::default(); 2], [probe(0)]);
                assert!(bad.wait().is_err());
            }
            _ => {}
        }
        let keep = random.usize(..16).min(pending.len());
        pending.drain(..pending.len() - keep).for_each(|wait| tally.count(&wait()));
    }
    pending.into_iter().for_each(|wait| tally.count(&wait()));
}

fn send_any(service: &Service, scene: &Scene, random: &mut Rng) -> Pending {
    let (size, kind) = (random.u8(..100), random.u8(..6));
    let len = match size {
        0 if kind < 3 => random.usize(4000..6000),
        0..2 if kind >= 3 => random.usize(30_000..70_000),
        0..10 => random.usize(..2),
        _ => random.usize(..200),
    };
    if kind >= 3 {
        let height = random.usize(1..1 << 20);
        return send(service, falling(height, len), random, move |enter| {
            enter == &vec![height as f32; len]
        });
    }
    let (layers, query) = (scene.len(), Query::new());
    let skips: Vec<usize> = (0..len).map(|_| random.usize(..=layers)).collect();
    let rays: Vec<_> = skips.iter().map(|&skipped| probe(skipped)).collect();
    let depths = skips.into_iter().map(move |skipped| (skipped + 1..=layers).map(|z| z as f32));
    match kind {
        0 => send(
            service,
            Request::new(scene, crate::ask::Nearest(query), rays),
            random,
            move |hits| {
                let found = hits.iter().map(|hit| hit.is_hit().then(|| hit.t()));
                found.eq(depths.map(|mut depths| depths.next()))
            },
        ),
        1 => {
            send(service, Request::new(scene, crate::ask::Any(query), rays), random, move |hits| {
                hits.iter().copied().eq(depths.map(|depths| depths.count() > 0))
            })
        }
        _ => {
            send(service, Request::new(scene, crate::ask::All(query), rays), random, move |lists| {
                let found =
                    lists.iter().map(|list| list.iter().map(|hit| hit.t()).collect::<Vec<_>>());
                found.eq(depths.map(Vec::from_iter))
            })
        }
    }
}

fn send<T: 'static>(
    service: &Service,
    request: Request<T>,
    random: &mut Rng,
    is_right: impl FnOnce(&T) -> bool + 'static,
) -> Pending {
    let len = request.rays().len();
    let response: Response<T> = match random.u8(..3) {
        0 => service.cast(request),
        1 => service.enqueue_blocking(request),
        _ => service.try_cast(request).unwrap_or_else(|request| service.cast(request)),
    };
    Box::new(move || {
        let cast = response.wait().unwrap();
        assert!(is_right(&cast), "wrong results for {len} rays: {:?}", cast.run());
        assert_eq!(cast.run().gpu_rays() + cast.run().cpu_rays(), len);
        assert_eq!(cast.run().unfinished_rays(), 0);
        cast.run
    })
}

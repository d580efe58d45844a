//! The one thread that turns queued requests into submissions, and answers them.
//!
//! Batches of small requests and single slices of large ones take turns. A slice runs only when
//! nothing is in flight, so a small request waits for one slice at the most. Rays that are too costly
//! for any slice are left to the [lanes](super::lanes).

use std::collections::VecDeque;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::dispatch::{Dispatch, group};
use super::lanes::Lanes;
use super::queue::Queue;
use super::task::{Outcome, Task, TaskId};
use crate::engine::{Cast, Device, Engine, Order, Route, Submission, Timing};
use crate::error::Result;
use crate::job::{Job, Setups};

/// Submissions in flight: one being filled, one on the device and one being read.
const IN_FLIGHT: usize = 3;

pub struct Worker {
    pub queue: Arc<Queue>,
    engine: Arc<Engine>,
    /// Oldest first.
    flights: VecDeque<Flight>,
    /// Callers that were just answered tend to ask again: how many, and how long to wait for them.
    expected: Option<(usize, Instant)>,
    last_sliced: TaskId,
    lanes: Lanes,
    observer: Observer,
}

type Observe = dyn Fn(usize, usize) + Send + Sync;

/// Is told of each batch. A panic in it ends the worker, so nothing sees it afterwards.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<AssertUnwindSafe<Box<Observe>>>>);

impl Observer {
    pub fn new(observe: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(AssertUnwindSafe(Box::new(observe)))))
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}

/// A submission, and the requests in it.
struct Flight {
    gpu: Arc<dyn Device>,
    submission: Result<Box<dyn Submission>>,
    dispatches: Vec<Dispatch>,
    launched: Instant,
    /// How long starting it took. Flights overlap, so each is charged only for holding up the worker.
    launching: Duration,
    /// The device's, before the launch.
    setups: Setups,
}

impl Worker {
    pub fn new(queue: Arc<Queue>, engine: Arc<Engine>, observer: Observer) -> Self {
        let (flights, lanes) = (VecDeque::new(), Lanes::new(&queue, &engine));
        Self { queue, engine, flights, expected: None, last_sliced: 0, lanes, observer }
    }

    /// Returns once the queue is closed and empty.
    pub fn run(mut self) {
        while self.queue.wait_for_work() {
            self.take_turn();
        }
    }

    /// Serves some batches and one slice.
    pub fn take_turn(&mut self) {
        if let Some((count, deadline)) = self.expected.take() {
            self.queue.wait_for_more(count, deadline);
        }
        self.serve_batches();
        self.serve_slice();
    }

    /// Ends with nothing in flight.
    fn serve_batches(&mut self) {
        let mut launched = 0;
        loop {
            // While the device is busy, a batch that is not yet due loses nothing by growing.
            let may_launch = launched < IN_FLIGHT || !self.queue.has_sliced();
            let busy = !self.flights.is_empty();
            let batch = if may_launch { self.queue.take_batch(busy) } else { Vec::new() };
            if batch.is_empty() {
                self.land_oldest();
            } else {
                self.launch(batch);
                launched += 1;
            }
            if self.flights.is_empty() {
                return;
            }
        }
    }

    fn launch(&mut self, batch: Vec<Task>) {
        if let Some(observe) = &self.observer.0 {
            (observe.0)(batch.len(), batch.iter().map(|task| task.work.len()).sum());
        }
        let (mut on_cpu, mut on_gpu, mut device) = (Vec::new(), VecDeque::new(), None);
        for tasks in group(batch) {
            let rays = tasks.iter().map(|task| task.work.len()).sum();
            match self.engine.route(&tasks[0].work.job(), rays) {
                Route::Cpu => on_cpu.extend(tasks),
                Route::Gpu(gpu) => {
                    device = Some(gpu);
                    on_gpu.push_back(Dispatch::new(tasks));
                }
                Route::Blocked(error) => {
                    self.answer(tasks, |orders| self.engine.fall_back(error, orders));
                }
            }
        }
        if let Some(gpu) = device {
            self.submit(&gpu, on_gpu);
        }
        if !on_cpu.is_empty() {
            self.answer(on_cpu, |orders| {
                self.engine.run_on_cpu(orders, None);
                Ok(())
            });
        }
    }

    /// Starts the dispatches in as few submissions as will hold them.
    fn submit(&mut self, gpu: &Arc<dyn Device>, mut dispatches: VecDeque<Dispatch>) {
        while !dispatches.is_empty() {
            let jobs: Vec<Job<'_>> = dispatches.iter().map(Dispatch::job).collect();
            let count = gpu.how_many_fit(&jobs);
            if count == 0 {
                self.split_first(&mut dispatches);
                continue;
            }
            let (setups, launched) = (gpu.setups(), Instant::now());
            let submission =
                self.engine.check_in_use(gpu).and_then(|()| Arc::clone(gpu).start(&jobs[..count]));
            let dispatches = dispatches.drain(..count).collect();
            let (gpu, launching) = (Arc::clone(gpu), launched.elapsed());
            self.flights.push_back(Flight {
                gpu,
                submission,
                dispatches,
                launched,
                launching,
                setups,
            });
            if self.flights.len() >= IN_FLIGHT {
                self.land_oldest();
            }
        }
    }

    /// Halves a dispatch that no submission can hold. A lone request is left to the engine's chunks.
    fn split_first(&self, dispatches: &mut VecDeque<Dispatch>) {
        let Some(Dispatch { mut tasks, .. }) = dispatches.pop_front() else { return };
        if let [task] = &tasks[..] {
            let (job, len) = (task.work.job(), task.work.len());
            let outcome = job.allocate(len).and_then(|mut results| {
                let run = self.engine.run(results.batch(0..len))?;
                Ok(Cast { results: results.into_any(), run })
            });
            self.queue.finish(tasks.into_iter().zip([outcome]).collect());
        } else {
            dispatches.push_front(Dispatch::new(tasks.split_off(tasks.len() / 2)));
            dispatches.push_front(Dispatch::new(tasks));
        }
    }

    fn land_oldest(&mut self) {
        let Some(Flight { gpu, submission, dispatches, launched, launching, setups }) =
            self.flights.pop_front()
        else {
            return;
        };
        let tasks = dispatches.iter().flat_map(|dispatch| &dispatch.tasks);
        let outcomes = self.outcomes(tasks, |orders| {
            let landing = Instant::now();
            let (mut jobs, mut rest) = (Vec::new(), &mut *orders);
            for dispatch in &dispatches {
                let own;
                (own, rest) = rest.split_at_mut(dispatch.tasks.len());
                jobs.push((dispatch.job(), own));
            }
            let landed =
                self.engine.check_in_use(&gpu).and(submission).and_then(|it| it.land(&mut jobs));
            let (taken, setup) = (launching + landing.elapsed(), gpu.setups().since(setups));
            self.engine.land(&gpu, landed.map(|()| Timing { taken, setup }), orders)
        });

        let (count, taken) = (outcomes.len(), launched.elapsed());
        log::debug!("{count} requests in {} dispatches took {taken:?}", dispatches.len());
        let tasks = dispatches.into_iter().flat_map(|dispatch| dispatch.tasks);
        let queued = self.queue.finish(tasks.zip(outcomes).collect());
        // To wait longer than a batch takes would cost more than the batch that it saves.
        let patience = taken.min(self.queue.limits.max_delay);
        self.expected = Some((count + queued, Instant::now() + patience));
    }

    fn serve_slice(&mut self) {
        let Some(mut task) = self.queue.take_sliced(self.last_sliced) else { return };
        self.last_sliced = task.id;
        if task.outcome.is_none() {
            if let Some(tier) = task.pace.tier() {
                return self.lanes.advance(tier, task);
            }
            task.advance(&self.engine);
        }
        match task.outcome.take() {
            None => self.queue.put_back(task),
            Some(outcome) => drop(self.queue.finish(vec![(task, outcome)])),
        }
    }

    fn answer(&self, tasks: Vec<Task>, run: impl FnOnce(&mut [Order<'_>]) -> Result<()>) {
        let outcomes = self.outcomes(tasks.iter(), run);
        self.queue.finish(tasks.into_iter().zip(outcomes).collect());
    }

    /// Has `run` fulfil an order for each task.
    fn outcomes<'a>(
        &self,
        tasks: impl Iterator<Item = &'a Task>,
        run: impl FnOnce(&mut [Order<'_>]) -> Result<()>,
    ) -> Vec<Outcome> {
        let jobs: Vec<Job<'_>> = tasks.map(|task| task.work.job()).collect();
        let results: Result<Vec<_>> = jobs.iter().map(|job| job.allocate(job.rays.len())).collect();
        let runs = results.and_then(|mut results| {
            let batches =
                results.iter_mut().zip(&jobs).map(|(it, job)| it.batch(0..job.rays.len()));
            let mut orders: Vec<_> = batches.map(|batch| self.engine.order(batch)).collect();
            run(&mut orders)?;
            let runs: Vec<_> = orders.into_iter().map(Order::finish).collect();
            Ok(runs.into_iter().zip(results))
        });
        match runs {
            Ok(runs) => {
                runs.map(|(run, it)| Ok(Cast { results: it.into_any(), run: run? })).collect()
            }
            Err(error) => jobs.iter().map(|_| Err(error.clone())).collect(),
        }
    }
}

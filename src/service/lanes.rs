//! Threads beside the worker, for slices that may take any time. The system shares the cores between
//! them and the worker, so no ray is costly enough to hold up other requests.
//!
//! Each tier has lanes of its own, so a request waits only for those that are about as costly.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::ThreadPool;

use super::pace::TIERS;
use super::queue::{Queue, WORKER_DIED, stopped};
use super::task::Task;
use super::threads::{self, JoinedOnDrop};
use crate::engine::Engine;
use crate::error::Result;

/// The threads of each tier. Further requests take turns with those that have them, a slice at a time.
const LANES: usize = 4;

pub struct Lanes {
    queue: Arc<Queue>,
    engine: Arc<Engine>,
    /// Most services never need them.
    tiers: [Option<(ThreadPool, JoinedOnDrop)>; TIERS],
}

impl Lanes {
    pub fn new(queue: &Arc<Queue>, engine: &Arc<Engine>) -> Self {
        Self { queue: Arc::clone(queue), engine: Arc::clone(engine), tiers: Default::default() }
    }

    /// Has a lane run the task's next slice, and put it back for the worker to answer.
    pub fn advance(&mut self, tier: usize, mut task: Task) {
        let (queue, engine) = (Arc::clone(&self.queue), Arc::clone(&self.engine));
        match self.pool(tier) {
            Ok(pool) => pool.spawn_fifo(move || {
                if catch_unwind(AssertUnwindSafe(|| task.advance(&engine))).is_err() {
                    task.outcome = Some(Err(stopped(WORKER_DIED)));
                }
                queue.put_back(task);
            }),
            Err(error) => drop(queue.finish(vec![(task, Err(error))])),
        }
    }

    fn pool(&mut self, tier: usize) -> Result<&ThreadPool> {
        let threads =
            self.tiers[tier].take().map_or_else(|| threads::pool(LANES, "planecast-lane"), Ok)?;
        Ok(&self.tiers[tier].insert(threads).0)
    }
}

//! Threads beside the worker, for slices that may take any time. The system shares the cores between
//! them and the worker, so no ray is costly enough to hold up other requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use rayon::ThreadPool;

use super::queue::{Queue, WORKER_DIED, stopped};
use super::task::Task;
use super::threads::{self, JoinedOnDrop};
use crate::engine::Engine;
use crate::error::Result;

/// So many costly requests run at once. Further ones take turns with them, a slice at a time.
const LANES: usize = 8;

pub struct Lanes {
    queue: Arc<Queue>,
    engine: Arc<Engine>,
    /// Most services never need them.
    threads: Option<(ThreadPool, JoinedOnDrop)>,
}

impl Lanes {
    pub fn new(queue: &Arc<Queue>, engine: &Arc<Engine>) -> Self {
        Self { queue: Arc::clone(queue), engine: Arc::clone(engine), threads: None }
    }

    /// Has a lane run the task's next slice, and put it back for the worker to answer.
    pub fn advance(&mut self, mut task: Task) {
        let (queue, engine) = (Arc::clone(&self.queue), Arc::clone(&self.engine));
        match self.pool() {
            Ok(pool) => pool.spawn_fifo(move || {
                if catch_unwind(AssertUnwindSafe(|| task.advance(&engine))).is_err() {
                    task.outcome = Some(Err(stopped(WORKER_DIED)));
                }
                queue.put_back(task);
            }),
            Err(error) => drop(queue.finish(vec![(task, Err(error))])),
        }
    }

    fn pool(&mut self) -> Result<&ThreadPool> {
        let threads =
            self.threads.take().map_or_else(|| threads::pool(LANES, "planecast-lane"), Ok)?;
        Ok(&self.threads.insert(threads).0)
    }
}

//! The worker's life: from its start to its end.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::thread;

use rayon::ThreadPool;

use super::queue::Queue;
use super::threads::{self, JoinedOnDrop};
use crate::engine::Engine;
use crate::error::Result;

/// What the handles of one service share with its unanswered responses, which keep it running.
#[derive(Debug)]
pub struct Running {
    pub queue: Arc<Queue>,
    pub engine: Arc<Engine>,
    /// The worker is one of these threads. On rayon's global pool, its work could wait for ever
    /// behind callers that block there for their results.
    pool: ThreadPool,
    /// Dropped after the pool, which tells them to end.
    _threads: JoinedOnDrop,
    ended: Arc<OnceLock<()>>,
}

thread_local! {
    /// Joined when this thread or the process ends, so that no worker is left inside the driver.
    static ENDINGS: RefCell<JoinedOnDrop> = const { RefCell::new(JoinedOnDrop(Vec::new())) };
}

impl Running {
    /// `serve` is the worker's whole life.
    pub fn start(
        serve: impl FnOnce() + Send + 'static,
        queue: Arc<Queue>,
        engine: Arc<Engine>,
    ) -> Result<Self> {
        let (pool, threads) = threads::pool(0, "planecast")?;
        let running = Self { queue, engine, pool, _threads: threads, ended: Arc::default() };
        let (queue, ended) = (Arc::clone(&running.queue), Arc::clone(&running.ended));
        running.pool.spawn(move || {
            if catch_unwind(AssertUnwindSafe(serve)).is_err() {
                log::error!("the service's worker panicked, so every request fails");
                queue.abandon();
            }
            ended.get_or_init(|| ());
        });
        Ok(running)
    }

    /// Lets go without blocking, as an executor's thread must. If that ends the service, another
    /// thread waits for the worker.
    pub fn release(self: Arc<Self>) {
        // On its own threads, the service waits for nothing.
        let last = Arc::into_inner(self).filter(|it| it.pool.current_thread_index().is_none());
        let Some(running) = last else { return };
        let builder = thread::Builder::new().name("planecast-end".into());
        // With no thread to be had, the closure is dropped here, which blocks but does as well.
        let ending = builder.spawn(move || drop(running));
        // On Windows, a thread that is ending cannot wait for another.
        if cfg!(unix) {
            let _ = ENDINGS.try_with(|endings| {
                let threads = &mut endings.borrow_mut().0;
                threads.retain(|thread| !thread.is_finished());
                threads.extend(ending);
            });
        }
    }

    pub fn shut_down(&self) {
        self.queue.close();
        // A waker runs on the worker's thread, which must not wait for itself.
        if self.pool.current_thread_index().is_none() {
            self.ended.wait();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // No result is wanted any more, so the wait is short. It keeps the process from exiting
        // while the worker is inside the driver.
        self.shut_down();
    }
}

//! Threads for the builds that a cast may wait for.
//!
//! A cast may be a job on a rayon pool, and a thread that waits in a pool takes up its other jobs.
//! A build that ran there under a lock could take up a cast that needs the lock, or find every
//! thread waiting for it. This pool has no casts.

use std::panic::resume_unwind;
use std::sync::LazyLock;
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// `None` where there are no threads, as on the web.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new().thread_name(|index| format!("planecast-{index}")).build().ok()
});

/// The caller takes up no other job meanwhile, so it may hold a lock. `build` must wait for none.
pub fn run<T: Send>(build: impl FnOnce() -> T + Send) -> T {
    match &*POOL {
        // On a thread of another pool, `install` would go on with that pool's jobs.
        Some(pool) if rayon::current_thread_index().is_some() => {
            thread::scope(|scope| scope.spawn(|| pool.install(build)).join())
                .unwrap_or_else(|panic| resume_unwind(panic))
        }
        Some(pool) => pool.install(build),
        None => build(),
    }
}

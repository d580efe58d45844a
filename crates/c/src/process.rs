//! What all scenes share.

use planecast::named::Workers;

use crate::status::guard;

/// It changes whenever a program built with an earlier header would no longer work.
pub const PC_ABI_VERSION: u32 = 1;

pub static WORKERS: Workers = Workers::new();

/// The `PC_ABI_VERSION` that the library was built with.
#[unsafe(no_mangle)]
pub extern "C" fn pc_abi_version() -> u32 {
    PC_ABI_VERSION
}

/// Waits for the work on the library's threads, closes the GPU and ends them. Call it before you
/// unload the library or fork, once no call is in progress. Scenes stay valid, and a later call
/// starts what it needs.
#[unsafe(no_mangle)]
pub extern "C" fn pc_shutdown() {
    guard(|| {
        WORKERS.shut_down();
        // rayon leaves its threads' queues for later threads to free. Each flush moves them a step on.
        (0..8).for_each(|_| crossbeam_epoch::pin().flush());
        Ok(())
    });
}

/// Shuts down, and has later calls use so many threads. The default, 0, is one for each core.
#[unsafe(no_mangle)]
pub extern "C" fn pc_set_threads(count: u32) -> i32 {
    guard(|| Ok(WORKERS.set_threads(count as usize)?))
}

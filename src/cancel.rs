//! Tells work that its result is no longer wanted.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use web_time::Instant;

/// Stops a cast or a read from another thread, or once it has run for too long.
///
/// Clones share one state, and a token that is cancelled stays so.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_cancelled: AtomicBool,
    patience: Option<Duration>,
    first_polled: OnceLock<Instant>,
}

impl CancelToken {
    /// A token that only [`cancel`](Self::cancel) cancels.
    pub fn new() -> Self {
        Self::default()
    }

    /// A token that also cancels itself, this long after work has first [polled](Self::poll) it.
    pub fn after(patience: Duration) -> Self {
        Self(Arc::new(State { patience: Some(patience), ..State::default() }))
    }

    /// Asks the work to stop, and does not wait for it.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether it has been cancelled. It does not look at the clock.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Ordering::Relaxed)
    }

    /// Whether to stop. Work calls this now and then, and it cancels a token whose time is up.
    pub fn poll(&self) -> bool {
        if let Some(patience) = self.0.patience
            && self.0.first_polled.get_or_init(Instant::now).elapsed() >= patience
        {
            self.cancel();
        }
        self.is_cancelled()
    }
}

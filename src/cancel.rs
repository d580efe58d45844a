//! Tells work that its result is no longer wanted.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use web_time::Instant;

use crate::error::{Error, Result};

/// Stops a cast or a read from another thread, or once it has run for too long.
///
/// Clones share one state, and a token that is cancelled stays so.
///
/// ```
/// use planecast::{CancelToken, Caster, Error, Query, Ray, Scene};
///
/// let token = CancelToken::new();
/// let caster = Caster::new()?.with_cancel_token(token.clone());
/// token.cancel(); // as another thread would
/// let outcome = caster.count(&Scene::new(), &Query::new(), &[Ray::new([0.0; 3], [0.0, 0.0, 1.0])]);
/// assert!(matches!(outcome, Err(Error::Cancelled { .. })));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<State>);

#[derive(Debug, Default)]
struct State {
    is_cancelled: AtomicBool,
    timer: Option<Timer>,
}

#[derive(Debug)]
struct Timer {
    patience: Duration,
    epoch: Instant,
    /// In nanoseconds from the epoch, or 0 until it is polled.
    deadline: AtomicU64,
}

impl CancelToken {
    /// A token that only [`cancel`](Self::cancel) cancels.
    pub fn new() -> Self {
        Self::default()
    }

    /// A token that also cancels itself, this long after work has first [polled](Self::poll) it. The
    /// check of a cast gets as long again.
    pub fn after(patience: Duration) -> Self {
        let timer = Timer { patience, epoch: Instant::now(), deadline: AtomicU64::new(0) };
        Self(Arc::new(State { timer: Some(timer), ..State::default() }))
    }

    /// Asks the work to stop, and does not wait for it.
    pub fn cancel(&self) {
        self.0.is_cancelled.store(true, Relaxed);
    }

    /// Whether it has been cancelled. It does not look at the clock.
    pub fn is_cancelled(&self) -> bool {
        self.0.is_cancelled.load(Relaxed)
    }

    /// Whether to stop. Work calls this now and then, and it cancels a token whose time is up.
    pub fn poll(&self) -> bool {
        if self.0.timer.as_ref().is_some_and(Timer::is_up) {
            self.cancel();
        }
        self.is_cancelled()
    }

    /// Has its time start again at the next poll.
    pub(crate) fn rewind(&self) {
        self.0.timer.iter().for_each(|timer| timer.deadline.store(0, Relaxed));
    }

    /// Fails if work may have stopped short, so that its answers mean nothing.
    pub(crate) fn check(token: Option<&Self>) -> Result<()> {
        if token.is_some_and(Self::is_cancelled) { Err(Error::Cancelled {}) } else { Ok(()) }
    }
}

impl Timer {
    fn is_up(&self) -> bool {
        let nanoseconds = |time: Duration| u64::try_from(time.as_nanos()).unwrap_or(u64::MAX);
        let now = nanoseconds(self.epoch.elapsed()).max(1);
        if self.deadline.load(Relaxed) == 0 {
            self.deadline.store(now.saturating_add(nanoseconds(self.patience)), Relaxed);
        }
        now >= self.deadline.load(Relaxed)
    }
}

/// One thread's eye on a token, which is cheap enough for the inner loop of a traversal.
#[allow(missing_debug_implementations, reason = "only the crate itself has one")]
pub struct Lookout<'a> {
    token: Option<&'a CancelToken>,
    steps_left: Cell<usize>,
}

impl<'a> Lookout<'a> {
    /// A step takes from one ray's box test to a wave's leaf, so this is at most about a millisecond.
    const STEPS: usize = 256;

    pub fn new(token: Option<&'a CancelToken>) -> Self {
        let is_cancelled = token.is_some_and(CancelToken::is_cancelled);
        Self { token, steps_left: Cell::new(if is_cancelled { 0 } else { Self::STEPS }) }
    }

    /// Counts a step, and says whether to stop. Once it has said so, it always does.
    #[inline(always)]
    pub fn stops(&self) -> bool {
        self.stops_before(1)
    }

    /// The same for work that is worth so many further `steps`.
    #[inline(always)]
    pub fn stops_before(&self, steps: usize) -> bool {
        if self.steps_left.get() > steps {
            self.steps_left.update(|left| left - steps);
            return false;
        }
        self.poll()
    }

    #[cold]
    #[inline(never)]
    fn poll(&self) -> bool {
        let stops = self.token.is_some_and(CancelToken::poll);
        self.steps_left.set(if stops { 0 } else { Self::STEPS });
        stops
    }
}

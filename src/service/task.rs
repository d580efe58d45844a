//! A request inside the service.

use std::thread;
use std::time::Instant;

use futures::channel::oneshot;

use super::pace::Pace;
use super::work::Work;
use crate::engine::{Cast, Engine};
use crate::error::Result;
use crate::job::AnyResults;

/// Giving more than this back to the system takes long enough to hold up other requests.
const SLOW_TO_FREE: usize = 32 << 20;

/// Counts up in order of arrival.
pub type TaskId = u64;
pub type Outcome = Result<Cast<AnyResults>>;

/// Each class waits for room in a line of its own, so that a larger one cannot shut it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Small,
    Sliced,
    /// More than its share of the queue could ever hold. One is let in at a time.
    Oversized,
}

#[derive(Debug)]
pub struct Task {
    pub id: TaskId,
    pub class: Class,
    pub bytes: usize,
    pub arrived: Instant,
    pub work: Box<dyn Work>,
    pub pace: Pace,
    /// Set by its last slice.
    pub outcome: Option<Outcome>,
    pub reply: oneshot::Sender<Outcome>,
}

impl Task {
    /// Runs its next slice.
    pub fn advance(&mut self, engine: &Engine) {
        self.outcome = self.work.advance(engine, &mut self.pace).transpose();
    }

    /// Lets go of all but the way to answer.
    pub fn free(self) -> oneshot::Sender<Outcome> {
        let bulk = self.work.into_bulk();
        if self.bytes > SLOW_TO_FREE {
            // With no thread to be had, the closure is dropped here, which does as well.
            let _ = thread::Builder::new().spawn(move || drop(bulk));
        }
        self.reply
    }
}

//! Runs work off the connections' threads, for as long as its client waits.
//!
//! Large work takes turns, since each may take all the room that is left. So that small work need not
//! wait for it, each is first tried as small.

use std::sync::Arc;
use std::time::Duration;

use planecast::CancelToken;
use tokio::sync::Semaphore;

use crate::problem::{Problem, Result, off_thread};

const PATIENCE: Duration = Duration::from_millis(50);
/// How many of each [`Kind`] run at once.
const AT_ONCE: [u32; 3] = [4, 16, 1];

/// Each kind of turn has a line of its own.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Little room, and little time.
    Brief,
    /// Little room. Its time goes by its scene, which takes one edit at a time.
    Edit,
    Large,
}

pub struct Turn {
    pub is_small: bool,
    pub token: CancelToken,
}

pub struct Turns([Arc<Semaphore>; 3]);

impl Turns {
    pub fn new() -> Self {
        Self(AT_ONCE.map(|count| Semaphore::new(count as usize).into()))
    }

    /// `work` gives nothing if its `first` turn is too small for it.
    pub async fn take<T: Send + 'static>(
        &self,
        first: Kind,
        work: impl Fn(Turn) -> Result<Option<T>> + Send + Sync + 'static,
    ) -> Result<T> {
        let work = Arc::new(work);
        for kind in [first, Kind::Large] {
            // The work keeps its turn until it has noticed that its client has left.
            let held = Arc::clone(&self.0[kind as usize]).acquire_owned().await;
            let token =
                if kind == Kind::Brief { CancelToken::after(PATIENCE) } else { CancelToken::new() };
            let (_guard, work) = (CancelOnDrop(token.clone()), Arc::clone(&work));
            let attempt = move || {
                let _held = held;
                work(Turn { is_small: kind != Kind::Large, token })
            };
            if let Some(done) = off_thread(attempt).await? {
                return Ok(done);
            }
        }
        Err(Problem::bug())
    }

    /// Waits until no work runs.
    pub async fn end(&self) {
        for (line, count) in self.0.iter().zip(AT_ONCE) {
            let _ = line.acquire_many(count).await;
        }
    }
}

struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

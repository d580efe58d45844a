//! Runs work off the connections' threads, for as long as its client waits.
//!
//! Large work takes turns, since each may take all the room that is left. So that small work need not
//! wait for it, each is first tried as small.

use std::sync::Arc;
use std::time::Duration;

use planecast::CancelToken;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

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

    pub async fn wait(&self, kind: Kind) -> Held {
        let place = Arc::clone(&self.0[kind as usize]).acquire_owned().await;
        Held { kind, _place: place.expect("no line is ever closed") }
    }

    /// `work` gives nothing if its `first` turn is too small for it.
    pub async fn take<T: Send + 'static>(
        &self,
        first: Kind,
        work: impl FnOnce(Turn) -> Result<Option<T>> + Clone + Send + 'static,
    ) -> Result<T> {
        match self.wait(first).await.run(work.clone()).await? {
            Some(done) => Ok(done),
            None => self.wait(Kind::Large).await.run(work).await?.ok_or_else(Problem::bug),
        }
    }

    /// Waits until no work runs.
    pub async fn end(&self) {
        for (line, count) in self.0.iter().zip(AT_ONCE) {
            let _ = line.acquire_many(count).await;
        }
    }
}

/// A turn that has come.
pub struct Held {
    kind: Kind,
    _place: OwnedSemaphorePermit,
}

impl Held {
    /// The work keeps the turn until it has noticed that its client has left.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce(Turn) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let token = if self.kind == Kind::Brief {
            CancelToken::after(PATIENCE)
        } else {
            CancelToken::new()
        };
        let _guard = CancelOnDrop(token.clone());
        off_thread(move || {
            let held = self;
            work(Turn { is_small: held.kind != Kind::Large, token })
        })
        .await
    }
}

struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

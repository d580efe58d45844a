use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures::channel::oneshot;

use super::queue::{WORKER_DIED, stopped};
use super::request::Unwrap;
use super::running::Running;
use super::task::{Outcome, TaskId};
use crate::engine::Cast;
use crate::error::{Flaw, Result};

/// The results of a [`Request`](super::Request), to come. Await it on any executor, or
/// [`wait`](Response::wait).
///
/// The request runs whether or not this is polled. Dropping this cancels it, and never blocks. It gives its results
/// once, and [`Error::Invalid`](crate::Error::Invalid) if it is asked again.
#[must_use = "dropping a response cancels its request"]
pub struct Response<T> {
    pub(super) receiver: oneshot::Receiver<Outcome>,
    /// Taken with the answer.
    pub(super) unwrap: Option<Unwrap<T>>,
    /// Where the request is, until it is answered.
    pub(super) place: Option<(Arc<Running>, TaskId)>,
}

impl<T> Response<T> {
    /// Blocks this thread until the results are ready.
    ///
    /// # Errors
    /// See [`Service`](super::Service).
    pub fn wait(self) -> Result<Cast<T>> {
        // This thread may block, so if the service ends with this response, it ends here.
        let _running = self.place.clone();
        pollster::block_on(self)
    }
}

impl<T> Future for Response<T> {
    type Output = Result<Cast<T>>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let outcome = ready!(Pin::new(&mut self.receiver).poll(context));
        self.place.take().into_iter().for_each(|(running, _)| running.release());
        let Some(unwrap) = self.unwrap.take() else {
            let problem = "were already taken; keep them, or send the request again";
            return Poll::Ready(Err(Flaw::new("results", problem).of("response")));
        };
        let Cast { results, run } = outcome.unwrap_or_else(|_| Err(stopped(WORKER_DIED)))?;
        Poll::Ready(Ok(Cast { results: unwrap(results), run }))
    }
}

impl<T> Drop for Response<T> {
    fn drop(&mut self) {
        if let Some((running, id)) = self.place.take() {
            // Closed first, so that a task which the worker holds is never put back in the queue.
            self.receiver.close();
            running.queue.cancel(id);
            running.release();
        }
    }
}

impl<T> fmt::Debug for Response<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").finish_non_exhaustive()
    }
}

//! Gathers many callers' requests into few submissions, under the policy of `engine`.

mod builder;
mod counters;
mod dispatch;
mod effort;
mod lanes;
mod pace;
mod pipe;
mod preparing;
mod queue;
mod request;
mod response;
mod running;
mod slices;
mod task;
#[cfg(test)]
mod tests;
mod threads;
mod work;
mod worker;

use std::fmt;
use std::sync::Arc;

use futures::channel::oneshot;

pub use builder::ServiceBuilder;
pub use counters::Counters;
pub use request::Request;
pub use response::Response;

use crate::adapter::Adapter;
use crate::engine::Cast;
use crate::error::Result;
use crate::job::Precision;
use pipe::Pipe;
use queue::{Refusal, WhenFull};
use running::Running;

/// Casts for many callers at once, gathering their requests into few submissions.
///
/// Each cast returns a [`Response`] at once: a future for any executor, which can also block.
/// Clones share one worker and one queue. When the last is dropped, the requests already made are
/// still answered.
///
/// ```
/// use planecast::{Plane, Ray, Service};
///
/// let service = Service::new()?;
/// let down = Ray::new([0.0, 10.0, 0.0], [0.0, -1.0, 0.0]);
/// let floors = [0.0, 3.0, 6.0].map(|y| Plane::from_normal_and_point([0.0, 1.0, 0.0], [0.0, y, 0.0]));
///
/// let [ground, first, second] = floors.map(|floor| service.cast_plane(floor, [down]));
/// assert_eq!(ground.wait()?[0], 10.0);
/// assert_eq!(pollster::block_on(first)?[0], 7.0);
/// drop(second); // cancelled
/// # Ok::<(), planecast::Error>(())
/// ```
///
/// # Errors
/// A response gives [`Error::LengthMismatch`](crate::Error::LengthMismatch) unless there is one
/// plane, or one for each ray; [`Error::Invalid`](crate::Error::Invalid) for a bad query, or
/// more rays than memory has room to answer; [`Error::TooManyHits`](crate::Error::TooManyHits);
/// and [`Error::ServiceStopped`](crate::Error::ServiceStopped) if the request came after
/// [`Service::shutdown`] or the worker died. A GPU's failure is no error: the CPU answers, and
/// [`Run::fallback`](crate::Run::fallback) says why.
#[derive(Clone)]
pub struct Service {
    running: Arc<Running>,
    precision: Precision,
}

impl Service {
    /// A service on [`Backend::Auto`](crate::Backend::Auto).
    ///
    /// # Errors
    /// See [`ServiceBuilder::build`].
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts a service with other options.
    pub fn builder() -> ServiceBuilder {
        ServiceBuilder::default()
    }

    /// As [`Caster::adapter`](crate::Caster::adapter).
    pub fn adapter(&self) -> Option<Adapter> {
        self.running.engine.adapter()
    }

    /// Sends a request, and returns at once.
    ///
    /// If the queue is full, the request waits in line for room for as long as its response is
    /// kept. So a caller that awaits each response is held back. One that sends on without
    /// awaiting them should use [`Service::enqueue`], [`Service::try_cast`] or [`Service::pipe`].
    pub fn cast<T>(&self, request: Request<T>) -> Response<T> {
        self.send_or_wait(request, None)
    }

    /// Sends a request if the queue has room for it now.
    ///
    /// # Errors
    /// Hands the request back if there is no room. Any other failure is the response's.
    pub fn try_cast<T>(&self, request: Request<T>) -> Result<Response<T>, Request<T>> {
        self.send(request, WhenFull::Refuse)
    }

    /// Waits until the queue has taken the request, and gives its response without awaiting that.
    pub async fn enqueue<T>(&self, request: Request<T>) -> Response<T> {
        let (signal, left_the_line) = oneshot::channel();
        let response = self.send_or_wait(request, Some(signal));
        let _ = left_the_line.await;
        response
    }

    /// [`Service::enqueue`] for a thread that may block.
    pub fn enqueue_blocking<T>(&self, request: Request<T>) -> Response<T> {
        pollster::block_on(self.enqueue(request))
    }

    /// Casts a stream of requests of any length, and yields their results in order, blocking.
    ///
    /// It reads ahead by a quarter of the queue's bytes and one request. Dropping it cancels those.
    /// So `requests` must not wait for an earlier result: use [`Service::cast`] for a dialogue.
    pub fn pipe<T, I>(&self, requests: I) -> impl Iterator<Item = Result<Cast<T>>> + use<T, I>
    where
        I: IntoIterator<Item = Request<T>>,
    {
        Pipe::new(self.clone(), requests.into_iter())
    }

    /// What the service has done so far, and what it holds now.
    pub fn counters(&self) -> Counters {
        self.running.queue.counters()
    }

    /// Refuses further requests from every handle, and blocks until the earlier ones are answered.
    pub fn shutdown(&self) {
        self.running.shut_down();
    }

    fn send_or_wait<T>(
        &self,
        request: Request<T>,
        signal: Option<queue::RoomSignal>,
    ) -> Response<T> {
        self.send(request, WhenFull::Wait(signal)).expect("a request that may wait is not refused")
    }

    fn send<T>(&self, request: Request<T>, when_full: WhenFull) -> Result<Response<T>, Request<T>> {
        let Request { mut work, unwrap, precision } = request;
        work.set_precision(precision.unwrap_or(self.precision));
        let error = match work.job().check().map(|()| self.running.queue.push(work, when_full)) {
            Ok(Ok((id, receiver))) => {
                let place = Some((Arc::clone(&self.running), id));
                return Ok(Response { receiver, unwrap: Some(unwrap), place });
            }
            Ok(Err(Refusal::Full(work))) => return Err(Request { work, unwrap, precision }),
            Ok(Err(Refusal::Stopped(error))) | Err(error) => error,
        };
        let (reply, receiver) = oneshot::channel();
        let _ = reply.send(Err(error));
        Ok(Response { receiver, unwrap: Some(unwrap), place: None })
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("counters", &self.counters()).finish_non_exhaustive()
    }
}

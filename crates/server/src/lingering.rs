//! What becomes of a body that nobody wants. Most clients look for a response only when they have sent
//! all, and would see a broken connection in place of a refusal. So it is let in and discarded,
//! unless such bodies come in a flood.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::Request;
use axum::http::header::EXPECT;
use http_body_util::BodyExt;
use hyper::body::{Frame, Incoming, SizeHint};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

/// The bytes a second that may be discarded. More would take cores from the casts.
const RATE: f64 = (32 << 20) as f64;
/// So much of that may be saved up.
const BURST: Duration = Duration::from_secs(8);
/// A body with no more than this left is discarded in any case.
const LITTLE: u64 = 1 << 20;

/// When all that has been discarded will have been earned.
#[derive(Clone)]
pub struct Allowance(Arc<Mutex<Instant>>);

impl Allowance {
    pub fn new() -> Self {
        Self(Arc::new(Instant::now().into()))
    }

    /// Returns whether any is left.
    fn spend(&self, bytes: usize) -> bool {
        let (mut earned, now) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let cost = Duration::from_secs_f64(bytes as f64 / RATE);
        // One huge body must not count against the clients that come long after it.
        *earned = (now.max(*earned) + cost).min(now + 2 * BURST);
        *earned < now + BURST
    }
}

/// What the bodies of one connection share.
pub struct Manners {
    pub time: Duration,
    pub stopping: CancellationToken,
    pub allowance: Allowance,
    /// Set when a body is left unread, so that the connection must close.
    pub must_close: AtomicBool,
}

/// A body that is read to its end even if it is dropped, as far as the allowance goes.
pub struct Lingering {
    /// `None` once it has ended.
    body: Option<Incoming>,
    /// A client that expects `100 Continue` sends nothing until the body is polled.
    is_coming: bool,
    deadline: Instant,
    manners: Arc<Manners>,
}

impl Lingering {
    pub fn wrap(request: Request<Incoming>, manners: &Arc<Manners>) -> Request<Body> {
        let is_coming = !request.headers().contains_key(EXPECT);
        request.map(|body| match body.is_end_stream() {
            true => Body::empty(),
            false => {
                let (deadline, manners) = (Instant::now() + manners.time, Arc::clone(manners));
                Body::new(Self { body: Some(body), is_coming, deadline, manners })
            }
        })
    }
}

impl HttpBody for Lingering {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.is_coming = true;
        let Some(body) = &mut self.body else { return Poll::Ready(None) };
        let frame = ready!(Pin::new(&mut *body).poll_frame(context));
        if body.is_end_stream() || !matches!(frame, Some(Ok(_))) {
            self.body = None;
        }
        Poll::Ready(frame)
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or(SizeHint::with_exact(0), Incoming::size_hint)
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        let Some(mut body) = self.body.take().filter(|_| self.is_coming) else { return };
        let allowance = self.manners.allowance.clone();
        if body.size_hint().exact().is_none_or(|left| left > LITTLE) && !allowance.spend(0) {
            return self.manners.must_close.store(true, Ordering::Relaxed);
        }
        let discard = async move {
            while let Some(Ok(frame)) = body.frame().await {
                allowance.spend(frame.data_ref().map_or(0, Bytes::len));
            }
        };
        let discard = self.manners.stopping.clone().run_until_cancelled_owned(discard);
        tokio::spawn(timeout_at(self.deadline, discard));
    }
}

//! What becomes of a body that nobody wants. Most clients look for a response only when they have sent
//! all, and would see a broken connection in place of a refusal. So it is let in, and discarded.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::http::Request;
use axum::http::header::EXPECT;
use http_body_util::BodyExt;
use hyper::body::{Frame, Incoming, SizeHint};
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

/// To copy more than this takes longer than for its client to connect again.
const MOST_COPIED: u64 = 1 << 20;

/// Set when a connection has a body that is left to [`drain`], and so must close.
pub type Abandoned = Arc<AtomicBool>;

/// A body that is read to its end even if it is dropped, unless much of it is left.
pub struct Lingering {
    /// `None` once it has ended.
    body: Option<Incoming>,
    /// A client that expects `100 Continue` sends nothing until the body is polled.
    is_coming: bool,
    deadline: Instant,
    stopping: CancellationToken,
    abandoned: Abandoned,
}

impl Lingering {
    pub fn wrap(
        request: Request<Incoming>,
        time: Duration,
        (stopping, abandoned): (&CancellationToken, &Abandoned),
    ) -> Request<Body> {
        let is_coming = !request.headers().contains_key(EXPECT);
        request.map(|body| match body.is_end_stream() {
            true => Body::empty(),
            false => {
                let (deadline, stopping) = (Instant::now() + time, stopping.clone());
                Body::new(Self {
                    body: Some(body),
                    is_coming,
                    deadline,
                    stopping,
                    abandoned: Arc::clone(abandoned),
                })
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
        if body.size_hint().lower() > MOST_COPIED {
            return self.abandoned.store(true, Ordering::Relaxed);
        }
        let discard = async move { while let Some(Ok(_)) = body.frame().await {} };
        let discard = self.stopping.clone().run_until_cancelled_owned(discard);
        tokio::spawn(timeout_at(self.deadline, discard));
    }
}

/// Discards all that comes, until the client closes.
pub async fn drain(stream: &TcpStream) -> io::Result<()> {
    loop {
        stream.readable().await?;
        match discard(stream) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => return Err(error),
            _ => tokio::task::coop::consume_budget().await,
        }
    }
}

/// Linux can do so without a copy, and then never touches the buffer.
#[cfg(target_os = "linux")]
fn discard(stream: &TcpStream) -> io::Result<usize> {
    use std::cell::RefCell;
    thread_local!(static UNUSED: RefCell<Vec<u8>> = RefCell::new(vec![0; 4 << 20]));
    let receive = |buffer: &mut Vec<u8>| {
        rustix::net::recv(stream, &mut buffer[..], rustix::net::RecvFlags::TRUNC)
    };
    stream.try_io(tokio::io::Interest::READABLE, || Ok(UNUSED.with_borrow_mut(receive)?.1))
}

#[cfg(not(target_os = "linux"))]
fn discard(stream: &TcpStream) -> io::Result<usize> {
    stream.try_read(&mut [0; 64 << 10])
}

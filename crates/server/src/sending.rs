//! A response's body, which keeps its request's place in the queue until its last byte has been sent.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};

use crate::queue::Permit;

/// hyper asks for a frame when it has sent the last, which so tells the client's pace.
const FRAME_BYTES: usize = 1 << 20;

pub fn paced(body: Body, permit: Permit) -> Body {
    permit.send(0);
    Body::new(Paced { body, rest: Bytes::new(), permit: permit.into() })
}

struct Paced {
    body: Body,
    /// Of its last frame.
    rest: Bytes,
    permit: Arc<Permit>,
}

/// A frame keeps all that it was cut from.
struct Piece(Bytes, #[allow(dead_code, reason = "it is only to be dropped")] Arc<Permit>);

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl HttpBody for Paced {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        while self.rest.is_empty() {
            let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(context)?) else {
                return Poll::Ready(None);
            };
            self.rest = frame.into_data().unwrap_or_default();
        }
        let len = self.rest.len().min(FRAME_BYTES);
        self.permit.send(len);
        let piece = Piece(self.rest.split_to(len), Arc::clone(&self.permit));
        Poll::Ready(Some(Ok(Frame::data(Bytes::from_owner(piece)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let exact = self.body.size_hint().exact();
        exact.map(|len| SizeHint::with_exact(len + self.rest.len() as u64)).unwrap_or_default()
    }
}

//! Results as they lie in memory, which are sent with no copy.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use bytemuck::cast_slice;
use hyper::body::{Frame, SizeHint};

use super::answer::Answer;
use crate::queue::Permit;

/// For `/v1/info`. Everything is little-endian, and packed.
pub const LAYOUTS: [(&str, &str); 7] = [
    ("ray", "f32 ox, oy, oz, dx, dy, dz: 24 bytes"),
    (
        "hit",
        "f32 t, u32 shape, u32 primitive, f32 u, f32 v, i32 order, u32 flags: 28 bytes. In flags, 1 is a hit and 2 a front face",
    ),
    ("plane", "an f32 for each ray"),
    ("nearest", "a hit for each ray"),
    ("any", "a u8 for each ray"),
    ("count", "a u32 for each ray"),
    ("all", "a u32 for each ray, which is its number of hits, and then all the hits"),
];

/// It keeps its place in the queue until the last byte has been sent.
struct Results(Answer, #[allow(dead_code, reason = "it is only to be dropped")] Permit);

impl AsRef<[u8]> for Results {
    fn as_ref(&self) -> &[u8] {
        match &self.0 {
            Answer::Plane(enter) => cast_slice(enter),
            Answer::Nearest(hits) => cast_slice(hits),
            Answer::Any(hits) => cast_slice(hits),
            Answer::Sum(sums) => cast_slice(sums),
            Answer::Count(counts) => cast_slice(counts),
            Answer::All(lists) => cast_slice(lists.hits()),
        }
    }
}

pub fn body(answer: Answer, permit: Permit) -> Body {
    let Answer::All(lists) = &answer else {
        return Bytes::from_owner(Results(answer, permit)).into();
    };
    let counts: Vec<[u8; 4]> = lists.iter().map(|hits| (hits.len() as u32).to_le_bytes()).collect();
    Body::new(Parts(vec![
        Bytes::from_owner(Results(answer, permit)),
        counts.into_flattened().into(),
    ]))
}

/// A body whose length is known, from its last part to its first.
struct Parts(Vec<Bytes>);

impl HttpBody for Parts {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        Poll::Ready(self.0.pop().map(|part| Ok(Frame::data(part))))
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.iter().map(|part| part.len() as u64).sum())
    }
}

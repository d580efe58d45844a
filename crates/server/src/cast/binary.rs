//! Results as they lie in memory, which are sent with no copy.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};
use planecast::WorldHits;
use planecast::named::{Answers, KINDS};

use crate::queue::Permit;

/// For `/v1/info`. Everything is little-endian, and packed.
pub fn layouts() -> impl Iterator<Item = (&'static str, String)> {
    let records = [
        ("ray", "f32 ox, oy, oz, dx, dy, dz: 24 bytes"),
        ("point", "f32 x, y, z: 12 bytes"),
        (
            "hit",
            "f32 t, u32 shape, u32 primitive, f32 u, f32 v, i32 order, u32 flags: 28 bytes. In flags, 1 is a hit, 2 a front face, 16 a sphere cast's and 32 a closest point",
        ),
        ("plane", "an f32 for each ray"),
    ];
    let records = records.into_iter().map(|(name, layout)| (name, layout.to_owned()));
    records.chain(KINDS.iter().filter(|it| !it.has_sensors()).map(|it| (it.name, it.layout())))
}

/// It keeps its place in the queue until the last byte has been sent.
pub struct Results(
    pub Answers<'static>,
    #[allow(dead_code, reason = "it is only to be dropped")] pub Permit,
);

impl AsRef<[u8]> for Results {
    fn as_ref(&self) -> &[u8] {
        self.0.records()
    }
}

pub fn body(results: Results) -> Body {
    let Some(lists) = results.0.hits().and_then(WorldHits::lists) else {
        return Bytes::from_owner(results).into();
    };
    let counts: Vec<[u8; 4]> = lists.iter().map(|hits| (hits.len() as u32).to_le_bytes()).collect();
    Body::new(Parts(vec![Bytes::from_owner(results), counts.into_flattened().into()]))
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

//! Results as they lie in memory, which are sent with no copy, and then any normals.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use hyper::body::{Frame, SizeHint};
use planecast::WorldHits;
use planecast::named::{Answers, KINDS, Points};

/// The normals that are worked out before other connections get a turn.
const NORMALS_IN_A_TURN: usize = 1 << 12;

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
        ("sum", "u32 hits, f32 weight, for each origin"),
        ("normals", "f32 nx, ny, nz for each hit, or each ray at a plane, after all of those"),
    ];
    let records = records.into_iter().map(|(name, layout)| (name, layout.to_owned()));
    records.chain(KINDS.iter().map(|it| (it.name, it.layout())))
}

struct Records(Arc<Answers<'static>>);

impl AsRef<[u8]> for Records {
    fn as_ref(&self) -> &[u8] {
        self.0.records()
    }
}

pub fn body(answers: Answers<'static>, has_normals: bool) -> Body {
    let lists = answers.hits().and_then(WorldHits::lists).into_iter().flatten();
    let counts = Vec::from_iter(lists.map(|hits| (hits.len() as u32).to_le_bytes()));
    let (normals, answers) = (0..if has_normals { answers.len() } else { 0 }, Arc::new(answers));
    let mut ready =
        vec![Bytes::from_owner(Records(Arc::clone(&answers))), counts.into_flattened().into()];
    ready.retain(|part| !part.is_empty());
    Body::new(Parts { ready, answers, normals, has_yielded: true })
}

/// A body whose length is known.
struct Parts {
    /// From the last to the first.
    ready: Vec<Bytes>,
    answers: Arc<Answers<'static>>,
    /// The rows whose normals are to follow.
    normals: std::ops::Range<usize>,
    has_yielded: bool,
}

impl HttpBody for Parts {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if self.ready.is_empty() && !self.normals.is_empty() {
            self.has_yielded ^= true;
            if self.has_yielded {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            let rows =
                self.normals.start..self.normals.end.min(self.normals.start + NORMALS_IN_A_TURN);
            self.normals.start = rows.end;
            let field = self.answers.fields().last().expect("normals are the last field");
            let normals =
                Bytes::copy_from_slice(self.answers.column(field, rows, 0, Points::Single).bytes());
            self.ready.push(normals);
        }
        Poll::Ready(self.ready.pop().map(|part| Ok(Frame::data(part))))
    }

    fn is_end_stream(&self) -> bool {
        self.ready.is_empty() && self.normals.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        let ready: usize = self.ready.iter().map(Bytes::len).sum();
        SizeHint::with_exact((ready + size_of::<[f32; 3]>() * self.normals.len()) as u64)
    }
}

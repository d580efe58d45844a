//! What the reference knows of one ray and one surface.

use std::fmt;

use super::approx::{Approx, Span, Truth};
use super::plane::Meeting;

/// Where a ray may cross a surface, whatever the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// Whether the ray's line passes within the surface's edges.
    pub inside: Truth,
    pub front: Truth,
    /// The true `t`, and the values that honest arithmetic can give.
    pub t: f64,
    pub span: Span,
    pub uv: [Span; 2],
}

impl Contact {
    /// Arithmetic that promises nothing can give anything.
    pub const UNKNOWN: Self = Self {
        inside: Truth::Maybe,
        front: Truth::Maybe,
        t: f64::INFINITY,
        span: Span::ANY,
        uv: [Span::ANY; 2],
    };

    /// The contact with an infinite plane, unless the ray is parallel to it.
    #[inline]
    pub fn with_plane(meeting: Meeting) -> Option<Self> {
        let uv = [Approx::ZERO.span(); 2];
        match meeting {
            Meeting::Parallel => None,
            Meeting::Unknown => Some(Self { uv, ..Self::UNKNOWN }),
            Meeting::At { t, span, front } => {
                Some(Self { inside: Truth::Yes, front: front.into(), t, span, uv })
            }
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.t == Self::UNKNOWN.t
    }
}

/// What a query and a sort need to know of a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label {
    pub id: u32,
    pub layers: u32,
    pub order: i32,
    /// Shared by shapes of one kind whose planes have the same bits, which must tie on `t`.
    pub tie: Option<u32>,
}

/// A contact as one query sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub label: Label,
    pub primitive: u32,
    /// Its span is cut to the query's range.
    pub contact: Contact,
    /// Whether a crossing here would be in the range, and the ray in the viewport.
    pub in_range: Truth,
    /// Whether the query finds it.
    pub hit: Truth,
    /// The closed patch that the triangle is part of.
    pub patch: Option<usize>,
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { label: Label { id, order, .. }, primitive, .. } = self;
        let Contact { span, uv: [u, v], front, .. } = self.contact;
        let certainty = if self.hit == Truth::Yes { "certain" } else { "possible" };
        let face = match front {
            Truth::Yes => "front",
            Truth::Maybe => "either face",
            Truth::No => "back",
        };
        write!(
            f,
            "a {certainty} hit on shape {id}, primitive {primitive}, order {order}: t {span}, \
             u {u}, v {v}, {face}"
        )
    }
}

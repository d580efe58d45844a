//! What the reference knows of one ray and one surface.

use std::fmt;

use super::approx::{Approx, Span, Truth};
use super::plane::Meeting;
use crate::geometry::WorldRect;
use crate::scene::mesh::Role;
use crate::scene::{Geometry, Query, Shape, ShapeId};

/// Where a ray may cross a surface, whatever the query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// Whether the ray's line passes within the surface's edges.
    pub inside: Truth,
    /// Whether it passes within rounding of them, if it is not inside.
    pub near: Truth,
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
        near: Truth::No,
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
                Some(Self { inside: Truth::Yes, near: Truth::No, front: front.into(), t, span, uv })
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
    pub is_two_sided: bool,
    pub transmittance: f32,
    pub tie: Option<Tie>,
}

/// Whether a shape is a rectangle, and the stored bits of its plane. Equal ones must tie on `t`.
pub type Tie = (bool, [u32; 4]);

impl Label {
    pub fn new(id: ShapeId, shape: &Shape) -> Self {
        let tie = match shape.geometry() {
            Geometry::Plane(plane) => Some((false, bytemuck::cast(*plane))),
            Geometry::Rect(rect) => Some((true, bytemuck::cast(WorldRect::new(rect).plane))),
            Geometry::Mesh(..) | Geometry::Heightfield(..) | Geometry::Collider(..) => None,
        };
        let (layers, order, is_two_sided) = (shape.layers(), shape.order(), shape.is_two_sided());
        Self {
            id: id.index(),
            layers,
            order,
            is_two_sided,
            transmittance: shape.transmittance(),
            tie,
        }
    }

    pub fn is_culled_by(&self, query: &Query) -> bool {
        query.cull_back() && !self.is_two_sided
    }
}

/// A contact as one query sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub label: Label,
    /// On a collider, 0 for the entry and 1 for the exit.
    pub primitive: u32,
    /// On a collider, a bit for each primitive that the hit may name. Otherwise none.
    pub faces: u8,
    /// Its span is cut to the query's range.
    pub contact: Contact,
    /// Whether a crossing here would be in the range and at no open end, and the ray in the viewport.
    pub in_range: Truth,
    /// Whether the query finds it.
    pub hit: Truth,
    /// Whether the query finds it as a near miss, if not as a hit.
    pub near_miss: Truth,
    /// In a survey by shells.
    pub role: Role,
    /// The closed patch that the triangle is part of.
    pub patch: Option<usize>,
}

impl Candidate {
    pub fn is_on_a_collider(&self) -> bool {
        self.faces != 0
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Label { id, order, .. } = self.label;
        let faces =
            (0..u8::BITS).filter(|face| self.faces >> face & 1 == 1).map(|it| it.to_string());
        let primitive = match self.is_on_a_collider() {
            true => faces.collect::<Vec<_>>().join(" or "),
            false => self.primitive.to_string(),
        };
        let Contact { span, uv: [u, v], front, .. } = self.contact;
        let certainty =
            if self.hit | self.near_miss == Truth::Yes { "certain" } else { "possible" };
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

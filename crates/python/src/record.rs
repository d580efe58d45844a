//! A hit as Python's users see it.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use planecast::{Arrival, Hit, ShapeId};

use crate::heading::Heading;

/// Twin of `RECORD` in `_hits.py`. It has the size of a [`Hit`], and takes that one's place.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Record {
    t: f32,
    shape: u32,
    primitive: u32,
    uv: [f32; 2],
    hit: u8,
    front: u8,
    pub heading: Heading,
}

impl Record {
    /// It has no heading yet.
    #[inline]
    pub fn new(hit: &Hit) -> Self {
        Self {
            // As bits, since the compiler would choose between floats by a branch.
            t: f32::from_bits(select_unpredictable(
                hit.is_hit(),
                hit.t().to_bits(),
                f32::INFINITY.to_bits(),
            )),
            shape: hit.shape().map_or(u32::MAX, ShapeId::index),
            primitive: hit.primitive(),
            uv: hit.uv(),
            hit: hit.is_hit().into(),
            front: hit.is_front().into(),
            heading: Heading::zeroed(),
        }
    }

    #[inline]
    pub fn is_hit(&self) -> bool {
        self.hit != 0
    }

    /// Its shape and primitive, which are all ones for a miss.
    #[inline]
    pub fn face(&self) -> (ShapeId, u32) {
        (ShapeId::new(self.shape), self.primitive)
    }

    /// The hit that it was made from.
    #[inline]
    pub fn hit(&self) -> Hit {
        Hit::new(ShapeId::new(self.shape), self.primitive, self.t, self.uv, self.front != 0)
    }

    /// The end of its ray from the hit's `rough` point on, and the hit as that meets it.
    #[inline]
    pub fn arrival(self, rough: [f64; 3]) -> (Arrival, Hit) {
        let arrival = Arrival { start: rough, direction: self.heading.direction(), t: 0.0 };
        (arrival, Self { t: 0.0, ..self }.hit())
    }
}

//! One box test for all the rays of a packet, by interval arithmetic (Boulos, Wald and Shirley,
//! "Geometric and Arithmetic Culling Methods for Entire Ray Packets", 2006).

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4};

use crate::cpu::columns::{Column, RaySet, WAVE};
use crate::cpu::slabs::{Slabs, Span, has_children};
use crate::geometry::Bounds;
use crate::scene::bvh::Node;

/// That of an origin 2¹⁰⁰ from zero.
const LARGEST_PADDING: f32 = (1_u128 << 100) as f32 * Bounds::PADDING;

/// The extremes of some rays' origins and inverse directions.
pub struct Frustum {
    /// Shifted so as to pad the min sides, and the max sides.
    origin_for_min: [f32; 3],
    origin_for_max: [f32; 3],
    inverse: [[f32; 2]; 3],
    t_max: f32,
}

impl Frustum {
    /// Around `rays`, of which there must be some. `None` if they start so far out that the distance
    /// to a side might overflow.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, slabs: &Slabs, t_max: &Column<f32>, rays: RaySet) -> Option<Self> {
        let ([ox, oy, oz], [ix, iy, iz]) = (&slabs.origin.0, &slabs.inverse.0);
        let origin = [extremes(simd, ox, rays), extremes(simd, oy, rays), extremes(simd, oz, rays)];
        let padding = extremes(simd, &slabs.distance, rays)[1] * Bounds::PADDING;
        let around = Bounds { min: from_fn(|i| origin[i][0]), max: from_fn(|i| origin[i][1]) }
            .grown(padding);
        (padding < LARGEST_PADDING).then_some(Self {
            origin_for_min: around.max,
            origin_for_max: around.min,
            inverse: [extremes(simd, ix, rays), extremes(simd, iy, rays), extremes(simd, iz, rays)],
            t_max: extremes(simd, t_max, rays)[1],
        })
    }

    /// Before where any ray enters each child's box, and whether any may.
    #[inline(always)]
    pub fn enters<S: Simd>(&self, simd: S, node: &Node) -> (f32x4<S>, mask32x4<S>) {
        let mut range = Span(f32x4::splat(simd, 0.0), f32x4::splat(simd, self.t_max));
        for (axis, [least, most]) in self.inverse.into_iter().enumerate() {
            let low = f32x4::simd_from(simd, node.sides[axis]) - self.origin_for_min[axis];
            let high = f32x4::simd_from(simd, node.sides[3 + axis]) - self.origin_for_max[axis];
            let (a, b, c, d) = (low * least, low * most, high * least, high * most);
            range.narrow(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
        }
        (range.0, range.0.simd_le(range.1) & has_children(simd, node))
    }
}

/// The least and the greatest value among `rays`.
#[inline(always)]
fn extremes<S: Simd>(simd: S, column: &Column<f32>, rays: RaySet) -> [f32; 2] {
    let first = S::f32s::splat(simd, column[rays.0.trailing_zeros() as usize]);
    let (mut least, mut most) = (first, first);
    for group in 0..WAVE / S::f32s::LEN {
        let mut values = column.floats(simd, group);
        if rays.0 != u64::MAX {
            values = S::mask32s::from_bitmask(simd, rays.lanes::<S>(group)).select(values, first);
        }
        (least, most) = (least.min(values), most.max(values));
    }
    [least.reduce_min(), most.reduce_max()]
}

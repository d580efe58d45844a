//! One box test for all the rays of a packet, by interval arithmetic (Boulos, Wald and Shirley,
//! "Geometric and Arithmetic Culling Methods for Entire Ray Packets", 2006).

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4};

use crate::cpu::columns::{Column, RaySet};
use crate::cpu::slabs::{Slabs, Span, has_children};
use crate::scene::bvh::Node;

/// The extremes of some rays' [`Slabs`]. Rounding keeps numbers in order, so it enters every box that
/// any of them does.
pub struct Frustum {
    origin_for_min: [f32; 3],
    origin_for_max: [f32; 3],
    inverse: [[f32; 2]; 3],
    t_max: f32,
}

impl Frustum {
    /// Around the rays in the groups of `rays` whose `t_max` is not negative.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, slabs: &Slabs, t_max: &Column<f32>, rays: RaySet) -> Self {
        let (least, most) = (S::f32s::splat(simd, f32::MIN), S::f32s::splat(simd, f32::MAX));
        let mut frustum = Self {
            origin_for_min: [0.0; 3],
            origin_for_max: [0.0; 3],
            inverse: [[0.0; 2]; 3],
            t_max: 0.0,
        };
        for axis in 0..3 {
            let ([mut for_min, mut high, mut end], [mut for_max, mut low]) =
                ([least; 3], [most; 2]);
            for group in rays.groups::<S>() {
                let t_max = t_max.floats(simd, group);
                let (live, inverse) =
                    (t_max.simd_ge(0.0), slabs.inverse.0[axis].floats(simd, group));
                for_min =
                    for_min.max(live.select(slabs.origin_for_min.0[axis].load(simd, group), least));
                for_max =
                    for_max.min(live.select(slabs.origin_for_max.0[axis].load(simd, group), most));
                (low, high) =
                    (low.min(live.select(inverse, most)), high.max(live.select(inverse, least)));
                end = end.max(t_max);
            }
            frustum.origin_for_min[axis] = for_min.reduce_max();
            frustum.origin_for_max[axis] = for_max.reduce_min();
            (frustum.inverse[axis], frustum.t_max) =
                ([low.reduce_min(), high.reduce_max()], end.reduce_max());
        }
        frustum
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

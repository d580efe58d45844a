//! Box tests. Twin of `shaders/bvh.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u32x4};

use super::lanes::{RayLanes, max_abs};
use crate::geometry::Bounds;
use crate::scene::bvh::{EMPTY, Node};

/// A direction's components are raised to this share of the largest, so that each has a finite
/// reciprocal. The ray bends by far less than the boxes' padding.
pub const MIN_SLOPE: f32 = 1.0 / (1u64 << 40) as f32;
/// Below this length, raising a component to the smallest normal number bends the ray by more than
/// the usual padding, though by no more than `SHORT_PADDING` over any finite `t`.
pub const SHORT_DIRECTION: f32 = 1.0 / (1u128 << 100) as f32;
pub const SHORT_PADDING: f32 = 4.0;

/// A group of rays made ready for box tests.
pub struct Slabs<S: Simd> {
    simd: S,
    /// The origin, shifted so as to pad the min sides, and the max sides.
    origin_for_min: [S::f32s; 3],
    origin_for_max: [S::f32s; 3],
    inverse: [S::f32s; 3],
    t_min: S::f32s,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub fn new(simd: S, rays: &RayLanes<S>, t_min: S::f32s) -> Self {
        let (origin, [x, y, z]) = (rays.origin, rays.direction);
        let (length, pad) =
            (max_abs::<S>(&rays.direction), max_abs::<S>(&origin) * Bounds::PADDING);
        let pad = length.simd_lt(SHORT_DIRECTION).select(pad + SHORT_PADDING, pad);
        let least = (length * MIN_SLOPE).max(f32::MIN_POSITIVE);
        Self {
            simd,
            origin_for_min: [origin[0] + pad, origin[1] + pad, origin[2] + pad],
            origin_for_max: [origin[0] - pad, origin[1] - pad, origin[2] - pad],
            inverse: [invert::<S>(x, least), invert::<S>(y, least), invert::<S>(z, least)],
            t_min,
        }
    }

    /// Where each ray enters one child's box, and whether it does so within `t_max`.
    #[inline(always)]
    pub fn all_enter(&self, node: &Node, child: usize, t_max: S::f32s) -> (S::f32s, S::mask32s) {
        let (mut entry, mut exit) = (self.t_min, t_max);
        for axis in 0..3 {
            let low =
                S::f32s::splat(self.simd, node.sides[axis][child]) - self.origin_for_min[axis];
            let high =
                S::f32s::splat(self.simd, node.sides[3 + axis][child]) - self.origin_for_max[axis];
            let (low, high) = (low * self.inverse[axis], high * self.inverse[axis]);
            (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
        }
        (entry, entry.simd_le(exit))
    }

    /// Where one lane's ray enters each child's box, and whether it does so within `t_max`.
    #[inline(always)]
    pub fn one_enters(&self, node: &Node, lane: usize, t_max: f32) -> (f32x4<S>, mask32x4<S>) {
        let (mut entry, mut exit) =
            (f32x4::splat(self.simd, self.t_min[lane]), f32x4::splat(self.simd, t_max));
        for axis in 0..3 {
            let low =
                f32x4::simd_from(self.simd, node.sides[axis]) - self.origin_for_min[axis][lane];
            let high =
                f32x4::simd_from(self.simd, node.sides[3 + axis]) - self.origin_for_max[axis][lane];
            let (low, high) = (low * self.inverse[axis][lane], high * self.inverse[axis][lane]);
            (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
        }
        (entry, entry.simd_le(exit) & has_children(self.simd, node))
    }
}

#[inline(always)]
pub fn has_children<S: Simd>(simd: S, node: &Node) -> mask32x4<S> {
    u32x4::simd_from(simd, node.links).simd_ne(EMPTY)
}

#[inline(always)]
fn invert<S: Simd>(direction: S::f32s, least: S::f32s) -> S::f32s {
    direction.abs().max(least).copysign(direction).recip()
}

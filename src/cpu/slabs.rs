//! Box tests. Twin of `shaders/bvh.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u32x4};

use super::lanes::{RayLanes, max_abs};
use crate::geometry::Bounds;
use crate::scene::bvh::{EMPTY, Node, WIDTH};

/// A direction's components are raised to this share of the largest, so that each has a finite
/// reciprocal. The ray bends by far less than the boxes' padding.
pub const MIN_SLOPE: f32 = 1.0 / (1u64 << 40) as f32;
/// Below this length, raising a component to the smallest normal number bends the ray by more than
/// the usual padding, though by no more than `SHORT_PADDING` over any finite `t`.
pub const SHORT_DIRECTION: f32 = 1.0 / (1u128 << 100) as f32;
pub const SHORT_PADDING: f32 = 4.0;
/// An offset below this cannot bring a product that overflows back into range.
const LARGEST_OFFSET: f32 = (1u128 << 100) as f32;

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

/// [`Slabs`] for rays that take their steps together.
pub struct PacketSlabs<S: Simd> {
    slabs: Slabs<S>,
    /// If the rays all enter each slab by the same side, whether that is the max side.
    are_flipped: Option<[bool; 3]>,
    /// They then meet a near side, and a far one, at `side * inverse + offset`, as a device does.
    offsets: [[S::f32s; 3]; 2],
}

impl<S: Simd> PacketSlabs<S> {
    /// Only the rays in `lanes` count.
    #[inline(always)]
    pub fn new(slabs: Slabs<S>, lanes: u64) -> Self {
        let (mut offsets, mut flipped, mut agree) = ([slabs.inverse; 2], [false; 3], true);
        for (axis, inverse) in slabs.inverse.into_iter().enumerate() {
            let (a, b) =
                (-slabs.origin_for_min[axis] * inverse, -slabs.origin_for_max[axis] * inverse);
            // The least normal number covers the rounding of subnormal products.
            offsets[0][axis] = a.min(b) - f32::MIN_POSITIVE;
            offsets[1][axis] = a.max(b) + f32::MIN_POSITIVE;
            let backwards = inverse.simd_lt(0.0).to_bitmask() & lanes;
            let in_range = (a.abs() + b.abs()).simd_lt(LARGEST_OFFSET).to_bitmask() & lanes;
            flipped[axis] = backwards != 0;
            agree &= (in_range == lanes) & ((backwards == 0) | (backwards == lanes));
        }
        Self { slabs, are_flipped: agree.then_some(flipped), offsets }
    }

    /// Where each ray enters each child's box, and whether it does so within `t_max`.
    #[inline(always)]
    pub fn enter(&self, node: &Node, t_max: S::f32s) -> [(S::f32s, S::mask32s); WIDTH] {
        let Slabs { simd, ref origin_for_min, ref origin_for_max, ref inverse, t_min } = self.slabs;
        let mut ranges = [(t_min, t_max); WIDTH];
        if let Some(are_flipped) = self.are_flipped {
            for axis in 0..3 {
                let flip = 3 * usize::from(are_flipped[axis]);
                let (near, far) = (&node.sides[axis + flip], &node.sides[axis + 3 - flip]);
                for (child, (entry, exit)) in ranges.iter_mut().enumerate() {
                    let (near, far) =
                        (S::f32s::splat(simd, near[child]), S::f32s::splat(simd, far[child]));
                    *entry = entry.max(near.mul_add(inverse[axis], self.offsets[0][axis]));
                    *exit = exit.min(far.mul_add(inverse[axis], self.offsets[1][axis]));
                }
            }
        } else {
            for (child, (entry, exit)) in ranges.iter_mut().enumerate() {
                for axis in 0..3 {
                    let low = S::f32s::splat(simd, node.sides[axis][child]) - origin_for_min[axis];
                    let high =
                        S::f32s::splat(simd, node.sides[3 + axis][child]) - origin_for_max[axis];
                    let (low, high) = (low * inverse[axis], high * inverse[axis]);
                    (*entry, *exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
                }
            }
        }
        let [a, b, c, d] = ranges;
        [
            (a.0, a.0.simd_le(a.1)),
            (b.0, b.0.simd_le(b.1)),
            (c.0, c.0.simd_le(c.1)),
            (d.0, d.0.simd_le(d.1)),
        ]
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

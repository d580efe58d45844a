//! Box tests. Twin of `shaders/bvh.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u32x4};

use super::columns::{Column, Vectors};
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

/// A wave's rays made ready for box tests.
#[derive(Default)]
pub struct Slabs {
    /// The origin, shifted so as to pad the min sides, and the max sides.
    pub origin_for_min: Vectors,
    pub origin_for_max: Vectors,
    pub inverse: Vectors,
    pub t_min: Column<f32>,
}

impl Slabs {
    /// The sign bit of `t_min` must be clear.
    #[inline(always)]
    pub fn store<S: Simd>(&mut self, group: usize, rays: &RayLanes<S>, t_min: S::f32s) {
        let ([ox, oy, oz], [x, y, z]) = (rays.origin, rays.direction);
        let (length, pad) =
            (max_abs::<S>(&rays.direction), max_abs::<S>(&rays.origin) * Bounds::PADDING);
        let pad = length.simd_lt(SHORT_DIRECTION).select(pad + SHORT_PADDING, pad);
        let least = (length * MIN_SLOPE).max(f32::MIN_POSITIVE);
        self.origin_for_min.store::<S>(group, [ox + pad, oy + pad, oz + pad]);
        self.origin_for_max.store::<S>(group, [ox - pad, oy - pad, oz - pad]);
        let inverse = [invert::<S>(x, least), invert::<S>(y, least), invert::<S>(z, least)];
        self.inverse.store::<S>(group, inverse);
        self.t_min.store(group, t_min);
    }

    /// Where one ray enters each child's box, and whether it does so within `t_max`.
    #[inline(always)]
    pub fn one_enters<S: Simd>(
        &self,
        simd: S,
        node: &Node,
        ray: usize,
        t_max: f32,
    ) -> (f32x4<S>, mask32x4<S>) {
        let mut range = Span(f32x4::splat(simd, self.t_min[ray]), f32x4::splat(simd, t_max));
        for axis in 0..3 {
            let low = f32x4::simd_from(simd, node.sides[axis]) - self.origin_for_min.0[axis][ray];
            let high =
                f32x4::simd_from(simd, node.sides[3 + axis]) - self.origin_for_max.0[axis][ray];
            let inverse = self.inverse.0[axis][ray];
            range.narrow(low * inverse, high * inverse);
        }
        (range.0, range.0.simd_le(range.1) & has_children(simd, node))
    }

    /// Whether each ray of a group enters the box with these corners within `t_max`.
    #[inline(always)]
    pub fn group_enters<S: Simd>(
        &self,
        simd: S,
        [min, max]: &[[S::f32s; 3]; 2],
        group: usize,
        t_max: S::f32s,
    ) -> S::mask32s {
        let mut range = Span(self.t_min.load(simd, group), t_max);
        for axis in 0..3 {
            let low = min[axis] - self.origin_for_min.0[axis].floats(simd, group);
            let high = max[axis] - self.origin_for_max.0[axis].floats(simd, group);
            let inverse = self.inverse.0[axis].floats(simd, group);
            range.narrow(low * inverse, high * inverse);
        }
        range.0.simd_le(range.1)
    }
}

/// Where rays enter a box, with the sign bit clear, and where they leave it.
pub struct Span<V>(pub V, pub V);

impl<V> Span<V> {
    /// Keeps what lies between the two sides of a slab.
    #[inline(always)]
    pub fn narrow<S: Simd>(&mut self, a: V, b: V)
    where
        V: SimdFloat<S>,
    {
        // Processors compare integers faster. That reverses only the order of negative numbers,
        // none of which can be the entry, and any of which as the exit means a miss.
        let entry = self.0.to_bits().cast_signed().max(a.min(b).to_bits().cast_signed());
        let exit = self.1.to_bits().cast_signed().min(a.max(b).to_bits().cast_signed());
        *self = Self(V::from_bits(entry.cast_unsigned()), V::from_bits(exit.cast_unsigned()));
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

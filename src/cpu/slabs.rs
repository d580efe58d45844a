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
/// They are also raised to this share of the origin's largest, which keeps the offsets too small to
/// bring a product that overflows back into range.
pub const SHORT_DIRECTION: f32 = 1.0 / (1u128 << 100) as f32;
/// A ray that this would bend further enters every box.
const MOST_BEND: f32 = 1.0 / (1 << 26) as f32;

/// A wave's rays made ready for box tests. Each meets a side at `t = side * inverse + offset`.
///
/// Each rounding in that is the same as moving the side, and together they stay within the boxes'
/// padding. docs/reference/accuracy.md has the sum.
#[derive(Default)]
pub struct Slabs {
    pub origin: Vectors,
    /// What each ray pads boxes by a share of.
    pub distance: Column<f32>,
    pub inverse: Vectors,
    /// For the min sides, and the max sides. Each pads the box.
    offsets: [Vectors; 2],
    pub t_min: Column<f32>,
}

impl Slabs {
    /// The sign bit of `t_min` must be clear. In a mesh, the rays have a [`blur`](crate::scene::Margins).
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        rays: &RayLanes<S>,
        t_min: S::f32s,
        blur: Option<S::f32s>,
    ) {
        let (length, distance) = (max_abs(&rays.direction), max_abs(&rays.origin));
        let padded = match blur {
            Some(blur) => distance.max(blur * 0.5),
            None => distance,
        };
        self.distance.store(group, padded);
        let least = (length * MIN_SLOPE).max(distance * SHORT_DIRECTION).max(f32::MIN_POSITIVE);
        let (is_short, pad) = (least.simd_gt(length * MOST_BEND), padded * Bounds::PADDING);
        let (one, zero) = (S::f32s::splat(simd, 1.0), S::f32s::splat(simd, 0.0));
        // The least normal number covers the rounding of subnormal products.
        let slack = S::f32s::splat(simd, f32::MIN_POSITIVE);
        let slack = is_short.select(S::f32s::splat(simd, f32::MAX), slack);
        for (axis, (origin, direction)) in rays.origin.into_iter().zip(rays.direction).enumerate() {
            let steepness = is_short.select(zero, one) / direction.abs().max(least);
            let inverse = steepness.copysign(direction);
            let (offset, pad) = (-origin * inverse, (pad * steepness + slack).copysign(direction));
            self.inverse.0[axis].store(group, inverse);
            self.offsets[0].0[axis].store(group, offset - pad);
            self.offsets[1].0[axis].store(group, offset + pad);
        }
        self.origin.store::<S>(group, rays.origin);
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
        let mut sides = [f32x4::splat(simd, 0.0); 6];
        for (side, own) in sides.iter_mut().zip(node.sides) {
            *side = f32x4::simd_from(simd, own);
        }
        let (entry, entered) = self.one_enters_boxes(simd, &sides, ray, t_max);
        (entry, entered & has_children(simd, node))
    }

    /// The same for any number of boxes, by their `sides`.
    #[inline(always)]
    pub fn one_enters_boxes<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        sides: &[V; 6],
        ray: usize,
        t_max: f32,
    ) -> (V, V::Mask) {
        let mut range = Span(V::splat(simd, self.t_min[ray]), V::splat(simd, t_max));
        for axis in 0..3 {
            let inverse = self.inverse.0[axis][ray];
            range.narrow(
                sides[axis].mul_add(inverse, self.offsets[0].0[axis][ray]),
                sides[3 + axis].mul_add(inverse, self.offsets[1].0[axis][ray]),
            );
        }
        (range.0, range.0.simd_le(range.1))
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
            let inverse = self.inverse.0[axis].floats(simd, group);
            range.narrow(
                min[axis].mul_add(inverse, self.offsets[0].0[axis].floats(simd, group)),
                max[axis].mul_add(inverse, self.offsets[1].0[axis].floats(simd, group)),
            );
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

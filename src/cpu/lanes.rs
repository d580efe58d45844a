//! Rays and planes with one in each SIMD lane.

use std::ops::{Add, Mul};

use fearless_simd::prelude::*;

use crate::geometry::{PARALLEL_LIMIT, Plane};

/// The most lanes of any SIMD level.
pub const MAX_LANES: usize = 16;

/// The numbers of the bits that are set.
#[inline(always)]
pub fn set_bits(bits: u64) -> impl ExactSizeIterator<Item = usize> {
    SetBits(bits)
}

struct SetBits(u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(bit)
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.count_ones() as usize, Some(self.0.count_ones() as usize))
    }
}

impl ExactSizeIterator for SetBits {}

#[derive(Clone, Copy)]
pub struct RayLanes<S: Simd> {
    pub origin: [S::f32s; 3],
    pub direction: [S::f32s; 3],
    /// As in [`Rays::with_t_max`](crate::Rays::with_t_max).
    pub t_max: S::f32s,
}

impl<S: Simd> RayLanes<S> {
    /// [`Ray::is_valid`](crate::Ray::is_valid) for each lane.
    #[inline(always)]
    pub fn is_valid(&self) -> S::mask32s {
        let ([ox, oy, oz], [dx, dy, dz]) = (self.origin, self.direction);
        (ox.is_finite() & oy.is_finite() & oz.is_finite())
            & (dx.is_finite() & dy.is_finite() & dz.is_finite())
            & (dx.simd_ne(0.0) | dy.simd_ne(0.0) | dz.simd_ne(0.0))
    }
}

pub struct PlaneLanes<S: Simd> {
    normal: [S::f32s; 3],
    distance: S::f32s,
}

impl<S: Simd> PlaneLanes<S> {
    #[inline(always)]
    pub fn splat(simd: S, plane: &Plane) -> Self {
        Self {
            normal: splat3(simd, &plane.normal()),
            distance: S::f32s::splat(simd, plane.distance()),
        }
    }

    /// The first planes of `planes`, which must fill the lanes.
    #[inline(always)]
    pub fn load(simd: S, planes: &[Plane]) -> Self {
        let [x, y, z, distance] = load_quads(simd, bytemuck::cast_slice(planes));
        Self { normal: [x, y, z], distance }
    }

    /// [`Plane::enter`] for each lane, with the same bits.
    #[inline(always)]
    pub fn enter(&self, simd: S, rays: &RayLanes<S>) -> S::f32s {
        let (t, approach) = self.crossing(rays);
        approach.abs().simd_lt(PARALLEL_LIMIT).select(S::f32s::splat(simd, 0.0), t)
    }

    /// Where each ray's line crosses unless it is parallel, and `direction · normal`.
    #[inline(always)]
    pub fn crossing(&self, rays: &RayLanes<S>) -> (S::f32s, S::f32s) {
        let approach = dot(&rays.direction, &self.normal);
        ((-dot(&rays.origin, &self.normal) - self.distance) / approach, approach)
    }

    /// The lanes that are not parallel, and meet a face that is not culled.
    #[inline(always)]
    pub fn is_facing(approach: S::f32s, cull_back: bool) -> S::mask32s {
        if cull_back {
            approach.simd_le(-PARALLEL_LIMIT)
        } else {
            approach.abs().simd_ge(PARALLEL_LIMIT)
        }
    }
}

/// The first three of `values`, each in every lane.
#[inline(always)]
pub fn splat3<S: Simd>(simd: S, values: &[f32]) -> [S::f32s; 3] {
    [
        S::f32s::splat(simd, values[0]),
        S::f32s::splat(simd, values[1]),
        S::f32s::splat(simd, values[2]),
    ]
}

#[inline(always)]
pub fn dot<V: Copy + Add<Output = V> + Mul<Output = V>>(a: &[V; 3], b: &[V; 3]) -> V {
    (a[0] * b[0] + a[1] * b[1]) + a[2] * b[2]
}

/// Each of the four components of the first `quads`, which must fill the lanes.
#[inline(always)]
pub fn load_quads<S: Simd>(simd: S, quads: &[[f32; 4]]) -> [S::f32s; 4] {
    let floats = quads[..S::f32s::LEN].as_flattened();
    let (xz_low, yw_low) = load_unzipped(simd, floats, 0);
    let (xz_high, yw_high) = load_unzipped(simd, floats, 1);
    let ((x, z), (y, w)) = (xz_low.deinterleave(xz_high), yw_low.deinterleave(yw_high));
    [x, y, z, w]
}

/// The even floats and the odd floats of the `pair`th two vectors of `floats`.
#[inline(always)]
pub fn load_unzipped<S: Simd>(simd: S, floats: &[f32], pair: usize) -> (S::f32s, S::f32s) {
    let lanes = S::f32s::LEN;
    let (low, high) = floats[2 * pair * lanes..][..2 * lanes].split_at(lanes);
    S::f32s::from_slice(simd, low).deinterleave(S::f32s::from_slice(simd, high))
}

/// The largest magnitude among the components.
#[inline(always)]
pub fn max_abs<S: Simd, V: SimdFloat<S>>([x, y, z]: &[V; 3]) -> V {
    x.abs().max(y.abs()).max(z.abs())
}

/// The last few items of a batch, followed by enough zeros to fill any lanes.
pub fn padded<T: bytemuck::Pod>(rest: &[T]) -> [T; MAX_LANES] {
    let mut items = [T::zeroed(); MAX_LANES];
    items[..rest.len()].copy_from_slice(rest);
    items
}

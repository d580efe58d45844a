//! Sixteen lanes as four quads, so that a four-wide node or pack fills the widest registers.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, i32x4, mask32x4};

/// The lanes of a vector here, at every SIMD level.
pub const LANES: usize = 16;

#[inline(always)]
pub fn join<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> f32x16<S> {
    a.combine(b).combine(c.combine(d))
}

#[inline(always)]
pub fn quads<S: Simd>(all: f32x16<S>) -> [f32x4<S>; 4] {
    let (low, high) = all.split();
    let ((a, b), (c, d)) = (low.split(), high.split());
    [a, b, c, d]
}

/// Each value four times.
#[inline(always)]
pub fn spread<S: Simd>(simd: S, [a, b, c]: [f32; 3]) -> f32x16<S> {
    let last = f32x4::splat(simd, c);
    join([f32x4::splat(simd, a), f32x4::splat(simd, b), last, last])
}

/// `vector · (x, y, z) + rest`.
#[inline(always)]
pub fn affine<S: Simd>(vector: &[f32x16<S>; 3], [x, y, z]: [f32; 3], rest: f32x16<S>) -> f32x16<S> {
    vector[0].mul_add(x, vector[1].mul_add(y, vector[2].mul_add(z, rest)))
}

#[inline(always)]
pub fn linear<S: Simd>(vector: &[f32x16<S>; 3], [x, y, z]: [f32; 3]) -> f32x16<S> {
    vector[0].mul_add(x, vector[1].mul_add(y, vector[2] * z))
}

/// Where each of four children goes on a stack, so that the nearest comes off first. Those that are not
/// among the bits of `chosen` go above them all. No distance is negative.
#[inline(always)]
pub fn ranks<S: Simd>(simd: S, distances: f32x4<S>, chosen: u64) -> [usize; 4] {
    let keys =
        distances.to_bits().cast_signed() & 0x7fff_fffc | i32x4::simd_from(simd, [0, 1, 2, 3]);
    let keys = mask32x4::from_bitmask(simd, chosen).select(keys, i32x4::splat(simd, -1));
    let further = keys.rotate_elements_left::<1>().simd_gt(keys).to_vector()
        + keys.rotate_elements_left::<2>().simd_gt(keys).to_vector()
        + keys.rotate_elements_left::<3>().simd_gt(keys).to_vector();
    let [a, b, c, d] = (-further).to_array();
    [a as usize, b as usize, c as usize, d as usize]
}

/// Up to `N` items, a power of two, gathered with no branch.
pub struct List<T, const N: usize> {
    items: [T; N],
    pub len: usize,
}

impl<T: Copy + Default, const N: usize> List<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { items: [T::default(); N], len: 0 }
    }

    /// There must be room for it, even if it is not wanted.
    #[inline(always)]
    pub fn push_if(&mut self, item: T, is_wanted: bool) {
        self.items[self.len % N] = item;
        self.len += usize::from(is_wanted);
    }

    #[inline(always)]
    pub fn items(&self) -> &[T] {
        &self.items[..self.len]
    }
}

#[inline(always)]
pub fn largest<S: Simd>([x, y, z]: [f32x16<S>; 3]) -> f32x16<S> {
    x.abs().max(y.abs()).max(z.abs())
}

//! Sixteen lanes at every SIMD level: a node's children, a cluster's triangles, or a group of rays.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use crate::cpu::lanes::set_bits;
use crate::cpu::slabs::MIN_SLOPE;
use crate::geometry::vector::max_abs;
use crate::scene::bvh::WIDE;

pub const LANES: usize = WIDE;

/// A vector in each lane.
pub type Vectors<S> = [f32x16<S>; 3];

#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> Vectors<S> {
    [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)]
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> Vectors<S> {
    [
        f32x16::load_array_ref(simd, x),
        f32x16::load_array_ref(simd, y),
        f32x16::load_array_ref(simd, z),
    ]
}

#[inline(always)]
pub fn abs<S: Simd>([x, y, z]: &Vectors<S>) -> Vectors<S> {
    [x.abs(), y.abs(), z.abs()]
}

#[inline(always)]
pub fn scale<S: Simd>([x, y, z]: Vectors<S>, factor: f32x16<S>) -> Vectors<S> {
    [x * factor, y * factor, z * factor]
}

#[inline(always)]
pub fn cross<S: Simd>([a, b, c]: &Vectors<S>, [x, y, z]: &Vectors<S>) -> Vectors<S> {
    [b.mul_sub(*z, *c * *y), c.mul_sub(*x, *a * *z), a.mul_sub(*y, *b * *x)]
}

/// The dot product, fused where the level can.
#[inline(always)]
pub fn linear<S: Simd>([a, b, c]: &Vectors<S>, [x, y, z]: &Vectors<S>) -> f32x16<S> {
    a.mul_add(*x, b.mul_add(*y, *c * *z))
}

/// The same, plus `rest`.
#[inline(always)]
pub fn affine<S: Simd>(
    [a, b, c]: &Vectors<S>,
    [x, y, z]: &Vectors<S>,
    rest: f32x16<S>,
) -> f32x16<S> {
    a.mul_add(*x, b.mul_add(*y, c.mul_add(*z, rest)))
}

/// Where rays from zero enter boxes, given the inverses of their directions, and where they leave them
/// or end.
#[inline(always)]
pub fn slabs<S: Simd>(
    [low, high]: &[Vectors<S>; 2],
    inverse: &Vectors<S>,
    end: f32x16<S>,
) -> [f32x16<S>; 2] {
    let (mut entry, mut exit) = (f32x16::splat(end.simd, 0.0), end);
    for axis in 0..3 {
        let (a, b) = (low[axis] * inverse[axis], high[axis] * inverse[axis]);
        (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
    }
    [entry, exit]
}

/// As [`Slabs`](crate::cpu::slabs::Slabs) has it: zero for one that is too short to invert, which so
/// enters every box.
#[inline(always)]
pub fn inverse_of(direction: [f32; 3]) -> [f32; 3] {
    match MIN_SLOPE * max_abs(direction) {
        ..f32::MIN_POSITIVE => [0.0; 3],
        least => direction.map(|it| it.abs().max(least).copysign(it).recip()),
    }
}

/// Some lanes of `N` vectors, gathered with no branch.
pub struct LaneList<const N: usize> {
    /// Each is the number of a vector times [`LANES`], plus a lane.
    items: [[u32; LANES]; N],
    len: usize,
}

impl<const N: usize> LaneList<N> {
    pub const EMPTY: Self = Self { items: [[0; LANES]; N], len: 0 };

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// No vector may come twice.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, vector: usize, lanes: mask32x16<S>) {
        let items = u32x16::from_fn(simd, |lane| lane as u32) + (vector * LANES) as u32;
        let first = self.len.min((N - 1) * LANES);
        items.compress(lanes).store_slice(&mut self.items.as_flattened_mut()[first..][..LANES]);
        self.len += lanes.to_bitmask().count_ones() as usize;
    }

    /// Lists the `lanes` of each of `vectors` anew, and returns the vectors that have any.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        vectors: u64,
        mut lanes: impl FnMut(usize) -> mask32x16<S>,
    ) -> u64 {
        self.clear();
        let mut listed = 0;
        for vector in set_bits(vectors).map(|it| it % N) {
            let lanes = lanes(vector);
            self.add(simd, vector, lanes);
            listed |= u64::from(lanes.any_true()) << vector;
        }
        listed
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn item(&self, place: usize) -> usize {
        self.items.as_flattened()[place % (N * LANES)] as usize % (N * LANES)
    }

    #[inline(always)]
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.items.as_flattened()[..self.len].iter().map(|&it| it as usize % (N * LANES))
    }

    /// Each vector and lane.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.items().map(|it| (it / LANES, it % LANES))
    }
}

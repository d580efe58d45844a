//! One value for each ray of a wave, which SIMD reads a group at a time and scalar code one by one.

use std::ops::{Index, IndexMut};

use bytemuck::Zeroable;
use fearless_simd::prelude::*;

use super::lanes::{RayLanes, set_bits};
use crate::geometry::Ray;

/// The rays that a thread has under way. Twice as many measured no faster, and these fit one word.
pub const WAVE: usize = 64;

/// Some of a wave's rays, as a bit for each.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct RaySet(pub u64);

impl RaySet {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        set_bits(self.0)
    }

    /// Adds some `lanes` of a group.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, group: usize, lanes: u64) {
        self.0 |= lanes << (group * S::f32s::LEN % WAVE);
    }

    /// A bit for each lane of a group that is in it.
    #[inline(always)]
    pub fn lanes<S: Simd>(self, group: usize) -> u64 {
        self.0 >> (group * S::f32s::LEN % WAVE) & ((1 << S::f32s::LEN) - 1)
    }

    /// The groups that it has any rays of.
    #[inline(always)]
    pub fn groups<S: Simd>(self) -> impl ExactSizeIterator<Item = usize> {
        // Adding carries any of a group's lower bits into its top one.
        let tops = (u64::MAX / ((1 << S::f32s::LEN) - 1)) << (S::f32s::LEN - 1);
        set_bits((((self.0 & !tops) + !tops) | self.0) & tops).map(|top| top / S::f32s::LEN)
    }
}

/// Indices wrap, which costs less than a bounds check. Values past a power of two are only padding.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Column<T, const N: usize = WAVE>(pub [T; N]);

impl<T: Copy + Default> Default for Column<T> {
    fn default() -> Self {
        Self([T::default(); WAVE])
    }
}

impl<T, const N: usize> Index<usize> for Column<T, N> {
    type Output = T;

    #[inline(always)]
    fn index(&self, ray: usize) -> &T {
        &self.0[ray % Self::RAYS]
    }
}

impl<T, const N: usize> IndexMut<usize> for Column<T, N> {
    #[inline(always)]
    fn index_mut(&mut self, ray: usize) -> &mut T {
        &mut self.0[ray % Self::RAYS]
    }
}

impl<T, const N: usize> Column<T, N> {
    const RAYS: usize = 1 << N.ilog2();

    #[inline(always)]
    pub fn load<S: Simd, V: SimdBase<S, Element = T>>(&self, simd: S, group: usize) -> V {
        V::from_slice(simd, &self.0[group * V::LEN % Self::RAYS..][..V::LEN])
    }

    #[inline(always)]
    pub fn store<S: Simd, V: SimdBase<S, Element = T>>(&mut self, group: usize, values: V) {
        values.store_slice(&mut self.0[group * V::LEN % Self::RAYS..][..V::LEN]);
    }
}

impl Column<f32> {
    /// [`Column::load`], where the type would not be inferred.
    #[inline(always)]
    pub fn floats<S: Simd>(&self, simd: S, group: usize) -> S::f32s {
        self.load(simd, group)
    }
}

/// A vector for each ray.
#[derive(Clone, Copy, Default)]
pub struct Vectors(pub [Column<f32>; 3]);

impl Vectors {
    #[inline(always)]
    pub fn get(&self, ray: usize) -> [f32; 3] {
        [self.0[0][ray], self.0[1][ray], self.0[2][ray]]
    }

    #[inline(always)]
    pub fn set(&mut self, ray: usize, [x, y, z]: [f32; 3]) {
        (self.0[0][ray], self.0[1][ray], self.0[2][ray]) = (x, y, z);
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, group: usize) -> [S::f32s; 3] {
        [self.0[0].load(simd, group), self.0[1].load(simd, group), self.0[2].load(simd, group)]
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, group: usize, [x, y, z]: [S::f32s; 3]) {
        self.0[0].store(group, x);
        self.0[1].store(group, y);
        self.0[2].store(group, z);
    }
}

#[derive(Default)]
pub struct RayColumns {
    pub origin: Vectors,
    pub direction: Vectors,
}

impl RayColumns {
    #[inline(always)]
    pub fn get(&self, ray: usize) -> Ray {
        Ray::from_raw(self.origin.get(ray), self.direction.get(ray))
    }

    #[inline(always)]
    pub fn set(&mut self, ray: usize, value: &Ray) {
        self.origin.set(ray, value.origin());
        self.direction.set(ray, value.direction());
    }

    /// The rays have no end of their own.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, group: usize) -> RayLanes<S> {
        RayLanes {
            origin: self.origin.load(simd, group),
            direction: self.direction.load(simd, group),
            t_max: S::f32s::splat(simd, f32::INFINITY),
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, group: usize, rays: &RayLanes<S>) {
        self.origin.store::<S>(group, rays.origin);
        self.direction.store::<S>(group, rays.direction);
    }
}

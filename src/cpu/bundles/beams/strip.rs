//! The sizes of a tile, and a value for each of its rays.

use bytemuck::Zeroable;
use fearless_simd::mask32x16;
use fearless_simd::prelude::*;

use crate::cpu::bundles::vectors::LANES;
use crate::cpu::columns::Column;

pub const BEAMS: usize = u32::BITS as usize;
/// The rays in a beam, which are two groups.
pub const BEAM: usize = 2 * LANES;
pub const RAYS: usize = BEAMS * BEAM;
pub const GROUPS: usize = RAYS / LANES;

/// A bit for each ray, by beam.
pub type RayBits = [u32; BEAMS];

#[inline(always)]
pub fn groups_of(beam: usize) -> [usize; 2] {
    [2 * beam, 2 * beam + 1]
}

/// The lanes of a beam's groups.
#[inline(always)]
pub fn bits_of<S: Simd>([first, second]: [mask32x16<S>; 2]) -> u32 {
    (first.to_bitmask() | second.to_bitmask() << LANES) as u32
}

/// Those of the rays that are in a group of `V`.
#[inline(always)]
pub fn lanes_in<S: Simd, V: SimdBase<S>>(rays: &RayBits, group: usize) -> u64 {
    let first = group * V::LEN % RAYS;
    u64::from(rays[first / BEAM] >> (first % BEAM)) & ((1 << V::LEN) - 1)
}

#[inline(always)]
pub fn add_lanes<S: Simd, V: SimdBase<S>>(rays: &mut RayBits, group: usize, lanes: u64) {
    let first = group * V::LEN % RAYS;
    rays[first / BEAM] |= (lanes as u32) << (first % BEAM);
}

/// The padding keeps one ray's values out of one set of the cache. Strips are boxed, since a caller's
/// thread may have a small stack.
pub type Strip<T> = Column<T, { RAYS + LANES }>;

/// A vector for each ray.
#[derive(Zeroable)]
pub struct Strips(pub [Strip<f32>; 3]);

impl Strips {
    #[inline(always)]
    pub fn get(&self, ray: usize) -> [f32; 3] {
        [self.0[0][ray], self.0[1][ray], self.0[2][ray]]
    }

    #[inline(always)]
    pub fn load<S: Simd, V: SimdBase<S, Element = f32>>(&self, simd: S, group: usize) -> [V; 3] {
        [self.0[0].load(simd, group), self.0[1].load(simd, group), self.0[2].load(simd, group)]
    }

    #[inline(always)]
    pub fn store<S: Simd, V: SimdBase<S, Element = f32>>(
        &mut self,
        group: usize,
        [x, y, z]: [V; 3],
    ) {
        self.0[0].store(group, x);
        self.0[1].store(group, y);
        self.0[2].store(group, z);
    }
}

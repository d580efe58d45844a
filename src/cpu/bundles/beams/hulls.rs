//! The box around each beam's vectors.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::strip::{BEAMS, RayBits, Strips, groups_of, lanes_in};
use crate::cpu::bundles::facets::middle_and_half;
use crate::cpu::bundles::vectors::{LANES, Vectors, splat};

/// A vector for each beam, by axis.
pub type PerBeam = [[f32; BEAMS]; 3];

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Hulls {
    /// The least corners, and the greatest.
    pub corners: [PerBeam; 2],
    middles: PerBeam,
    halves: PerBeam,
    /// The largest coordinate of any.
    pub longest: f32,
}

impl Hulls {
    /// Given the corners, which are inside out for a beam with no rays.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, corners @ [lows, highs]: &[PerBeam; 2]) -> Self {
        let mut longest = f32x16::splat(simd, 0.0);
        for (low, high) in lows.as_flattened().chunks(LANES).zip(highs.as_flattened().chunks(LANES))
        {
            longest =
                longest.max(f32x16::from_slice(simd, high).max(-f32x16::from_slice(simd, low)));
        }
        let mut hulls =
            Self { corners: *corners, longest: longest.reduce_max(), ..Self::default() };
        let Self { corners: [lows, highs], middles, halves, longest } = &mut hulls;
        for axis in 0..3 {
            for beam in 0..BEAMS {
                // The corners of a beam with no rays would have subnormal inverses, which are slow.
                let (low, high) =
                    (lows[axis][beam].min(*longest), highs[axis][beam].max(-*longest));
                (lows[axis][beam], highs[axis][beam]) = (low, high);
                [middles[axis][beam], halves[axis][beam]] = middle_and_half([low, high], *longest);
            }
        }
        hulls
    }

    #[inline(always)]
    pub fn middle<S: Simd>(&self, simd: S, beam: usize) -> Vectors<S> {
        splat(simd, from_fn(|axis| self.middles[axis][beam]))
    }

    #[inline(always)]
    pub fn half<S: Simd>(&self, simd: S, beam: usize) -> Vectors<S> {
        splat(simd, from_fn(|axis| self.halves[axis][beam]))
    }
}

/// Those of the box around each beam's `live` vectors.
#[inline(always)]
pub fn corners_around<S: Simd>(simd: S, vectors: &Strips, live: &RayBits) -> [PerBeam; 2] {
    let (mut corners, nothing) = (<[PerBeam; 2]>::default(), f32x16::splat(simd, f32::MAX));
    for (axis, values) in vectors.0.iter().enumerate() {
        for first in (0..BEAMS).step_by(LANES) {
            let (mut lows, mut highs) = ([nothing; LANES], [nothing; LANES]);
            for (lane, (low, high)) in lows.iter_mut().zip(&mut highs).enumerate() {
                for group in groups_of(first + lane) {
                    let is_live =
                        mask32x16::from_bitmask(simd, lanes_in::<S, f32x16<S>>(live, group));
                    let values: f32x16<S> = values.load(simd, group);
                    *low = is_live.select(low.min(values), *low);
                    *high = is_live.select(high.min(-values), *high);
                }
            }
            least_of_each(lows).store_slice(&mut corners[0][axis][first..][..LANES]);
            (-least_of_each(highs)).store_slice(&mut corners[1][axis][first..][..LANES]);
        }
    }
    corners
}

/// The least lane of each of sixteen vectors. Each round halves the lanes that one takes.
#[inline(always)]
fn least_of_each<S: Simd>(mut all: [f32x16<S>; LANES]) -> f32x16<S> {
    for len in [8, 4, 2, 1] {
        for index in 0..len {
            let (even, odd) = all[2 * index].deinterleave(all[2 * index + 1]);
            all[index] = even.min(odd);
        }
    }
    all[0]
}

//! A fan's sorted directions as an exposure weighs them, sixteen at a time. Twin of [`Facing::gain`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, f64x8, mask32x16};

use super::vectors::{LANES, load};
use crate::cpu::columns::WAVE;
use crate::geometry::{Facing, FanDirections, GRAZING, Light};

const GROUPS_IN_A_WORD: usize = WAVE / LANES;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Group {
    directions: [[f32; LANES]; 3],
    weights: [f32; LANES],
}

pub struct Lights {
    facing: Facing,
    /// Those of each word in a row of bits. The spare ones have no weight.
    groups: Vec<[Group; GROUPS_IN_A_WORD]>,
}

impl Lights {
    pub fn new(directions: &FanDirections, facing: Facing) -> Self {
        let mut groups = vec![<[Group; _]>::default(); directions.len().div_ceil(WAVE)];
        for (column, light) in directions.as_raw().iter().map(Light::new).enumerate() {
            let (group, lane) = (&mut groups.as_flattened_mut()[column / LANES], column % LANES);
            (0..3).for_each(|axis| group.directions[axis][lane] = light.direction[axis]);
            group.weights[lane] = light.weight;
        }
        Self { facing, groups }
    }

    /// What one direction gives a surface if nothing is in the way.
    pub fn gain(&self, normal: Option<[f32; 3]>, column: usize) -> f32 {
        let (group, lane) = (&self.groups.as_flattened()[column / LANES], column % LANES);
        let direction = group.directions.map(|it| it[lane]);
        self.facing.gain(normal, &Light { direction, weight: group.weights[lane] })
    }

    #[inline(always)]
    fn gains<S: Simd>(&self, simd: S, normal: [f32; 3], group: &Group) -> f32x16<S> {
        let weights = f32x16::load_array_ref(simd, &group.weights);
        if self.facing == Facing::Everywhere {
            return weights;
        }
        let [x, y, z] = load(simd, &group.directions);
        let cosines = (x * normal[0] + y * normal[1]) + z * normal[2];
        let gains =
            if self.facing == Facing::Cosine { weights * cosines.min(1.0) } else { weights };
        cosines.simd_gt(GRAZING).select(gains, f32x16::splat(simd, 0.0))
    }

    /// Sets the bits of a row for the directions that could give a surface nothing.
    #[inline(always)]
    pub fn mark_dark<S: Simd>(&self, simd: S, normal: Option<[f32; 3]>, row: &mut [u64]) {
        let Some(normal) = normal else { return row.fill(u64::MAX) };
        for (word, groups) in row.iter_mut().zip(&self.groups) {
            for (part, group) in groups.iter().enumerate() {
                *word |=
                    self.gains(simd, normal, group).simd_eq(0.0).to_bitmask() << (part * LANES);
            }
        }
    }

    /// What a surface gains from the directions whose bits are clear.
    #[inline(always)]
    pub fn add_lit<S: Simd>(&self, simd: S, normal: Option<[f32; 3]>, row: &[u64]) -> f64 {
        let Some(normal) = normal else { return 0.0 };
        let (zero, mut sums) = (f32x16::splat(simd, 0.0), [f64x8::splat(simd, 0.0); 2]);
        for (word, groups) in row.iter().zip(&self.groups).filter(|(word, _)| **word != u64::MAX) {
            for (part, group) in groups.iter().enumerate() {
                let is_dark = mask32x16::from_bitmask(simd, word >> (part * LANES) & 0xffff);
                let (low, high) = is_dark.select(zero, self.gains(simd, normal, group)).widen();
                sums = [sums[0] + low, sums[1] + high];
            }
        }
        (sums[0] + sums[1]).reduce_sum()
    }
}

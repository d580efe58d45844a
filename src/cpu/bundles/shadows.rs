//! Which rays of a fan are blocked, as a bit for each, with origins and directions in sorted order.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8};

use super::TASK;
use crate::blocks::for_each_block;
use crate::cpu::columns::WAVE;
use crate::cpu::lanes::set_bits;
use crate::geometry::{Placed, SortedDirections, places_in};
use crate::scene::Sum;
use crate::scene::sum::{Total, adds_exactly_in_f64};

pub struct Shadows<'a> {
    pub level: Level,
    /// Each origin has whole words.
    pub bits: Vec<u64>,
    pub order: Vec<Placed>,
    pub directions: &'a SortedDirections,
}

impl Shadows<'_> {
    /// The number of rays.
    pub fn len(&self) -> usize {
        self.order.len() * self.directions.places.len()
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[u64] {
        let words = self.directions.places.len().div_ceil(WAVE);
        &self.bits[place * words..][..words]
    }

    /// Each ray's own answer, in the fan's order.
    pub fn write(&self, hits: &mut [bool]) {
        let (places, width) = (&self.directions.places, self.directions.places.len());
        let rows = places_in(self.order.iter().map(|row| row.index));
        for_each_block(hits, TASK.next_multiple_of(width), |first, hits| {
            for (origin, hits) in (first / width..).zip(hits.chunks_exact_mut(width)) {
                let row = self.row(rows[origin] as usize);
                for (hit, &place) in hits.iter_mut().zip(places) {
                    *hit = row[place as usize / WAVE] >> (place as usize % WAVE) & 1 != 0;
                }
            }
        });
    }

    pub fn sums(&self) -> Vec<Sum> {
        let weights = Vec::from_iter(self.directions.sorted.as_raw().iter().map(|entry| entry[3]));
        let wide =
            adds_exactly_in_f64(&weights).then(|| Vec::from_iter(weights.chunks(8).map(widen)));
        let mut sums = bytemuck::zeroed_vec(self.order.len());
        let mut sorted = bytemuck::zeroed_vec(self.order.len());
        let words = weights.len().div_ceil(WAVE);
        for_each_block(&mut sorted, TASK.div_ceil(words), |first, sums| {
            let rows = self.bits[first * words..].chunks_exact(words).zip(sums);
            match &wide {
                Some(weights) => dispatch!(self.level, simd => for (row, sum) in rows {
                    *sum = add_in_f64(simd, row, weights);
                }),
                None => rows.for_each(|(row, sum)| *sum = add_exactly(row, &weights)),
            }
        });
        self.order.iter().zip(sorted).for_each(|(row, sum)| sums[row.index as usize] = sum);
        sums
    }
}

fn widen(weights: &[f32]) -> [f64; 8] {
    std::array::from_fn(|lane| weights.get(lane).map_or(0.0, |&it| it.into()))
}

/// The sum of the weights whose bits are set.
#[inline(always)]
fn add_in_f64<S: Simd>(simd: S, row: &[u64], weights: &[[f64; 8]]) -> Sum {
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (byte, weights) in weights.iter().enumerate() {
        let lanes = mask64x8::from_bitmask(simd, row[byte / 8] >> (byte % 8 * 8) & 0xff);
        sums = [sums[1], lanes.select(sums[0] + f64x8::load_array_ref(simd, weights), sums[0])];
    }
    let (hits, sum) = (row.iter().map(|word| word.count_ones()).sum(), sums[0] + sums[1]);
    Sum::new(hits, sum.reduce_sum() as f32)
}

fn add_exactly(row: &[u64], weights: &[f32]) -> Sum {
    let mut total = Total::default();
    for (&word, weights) in row.iter().zip(weights.chunks(WAVE)) {
        set_bits(word).for_each(|bit| total.add(weights[bit]));
    }
    total.round()
}

//! Which rays of a fan are blocked, as a bit for each, with origins and directions in sorted order.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8};

use super::beams::RAYS;
use super::mask_fan::{self, SET, Table};
use super::{Context, Plain, TASK, Tally, sweep, trial};
use crate::blocks::for_each_block;
use crate::cpu::columns::WAVE;
use crate::cpu::lanes::set_bits;
use crate::geometry::{Placed, Rays, SortedDirections, in_compact_runs, places_in};
use crate::scene::Sum;
use crate::scene::sum::{Total, adds_exactly_in_f64};

/// Over so many, the mask fan's tables stay in a core's cache.
const ORIGINS_IN_A_TASK: usize = 128;

#[derive(Clone, Copy)]
pub enum Path<'a> {
    Masks(&'a [Table]),
    Sweep,
}

impl Path<'_> {
    /// The mask fan takes the `columns` of one set.
    fn cast(
        self,
        context: &Context<'_>,
        cells: (Rays<'_>, &[Placed], Range<usize>),
        bits: &mut [u64],
        tally: &mut Tally,
    ) {
        match self {
            Self::Masks(tables) => {
                let table = &tables[cells.2.start / SET];
                mask_fan::cast(context, cells, table, bits, tally);
            }
            Self::Sweep => sweep::cast(context, cells, bits, tally),
        }
    }
}

/// A fan's whole rows, with neighbours together both ways.
pub struct SortedFan<'a> {
    /// Only its directions are in order.
    rays: Rays<'a>,
    order: Vec<Placed>,
    directions: &'a SortedDirections,
    /// Whether its origins all turn directions alike.
    pub is_parallel: bool,
}

impl<'a> SortedFan<'a> {
    pub fn new(rays: Rays<'a>, directions: &'a SortedDirections) -> Self {
        let origins = rays.as_fan().map_or(&[][..], |fan| fan.origins);
        // Origins are large, so one pass reads all that is needed of them.
        let is_parallel = AtomicBool::new(true);
        let order = in_compact_runs(origins.len(), |row| {
            if !origins[row].turns_as(&origins[0]) {
                is_parallel.store(false, Ordering::Relaxed);
            }
            origins[row].position()
        });
        let (rays, is_parallel) = (rays.along(&directions.sorted), is_parallel.into_inner());
        Self { rays, order, directions, is_parallel }
    }

    fn no_bits(&self, rows: usize) -> Vec<u64> {
        vec![0; rows * self.directions.places.len().div_ceil(WAVE)]
    }

    /// The directions go a set at a time, which also bounds the rays that are left.
    fn sets(&self) -> impl Iterator<Item = Range<usize>> {
        let width = self.directions.places.len();
        (0..width).step_by(SET).map(move |first| first..width.min(first + SET))
    }

    /// Casts a sample, and returns its size.
    pub fn attempt(&self, context: &Context<'_>, path: Path<'_>, tally: &mut Tally) -> usize {
        let mut cast = |rows: &[Placed], columns: Range<usize>| {
            let len = rows.len() * columns.len();
            path.cast(context, (self.rays, rows, columns), &mut self.no_bits(rows.len()), tally);
            len
        };
        if let Path::Masks(_) = path {
            let rows = Vec::from_iter(trial::sample(self.order.len()).map(|row| self.order[row]));
            return self.sets().map(|columns| cast(&rows, columns)).sum();
        }
        let tiles = Vec::from_iter(self.order.chunks(RAYS));
        let sample = trial::scattered([self.directions.places.len(), tiles.len()]);
        sample.map(|[column, tile]| cast(tiles[tile], column..column + 1)).sum()
    }

    pub fn cast(
        self,
        context: &Context<'_>,
        path: Path<'_>,
        plain: Plain<'_, bool>,
    ) -> Shadows<'a> {
        let (width, share) = (
            self.directions.places.len(),
            self.order.len().div_ceil(4 * rayon::current_num_threads()),
        );
        let rows = match path {
            Path::Masks(_) => (TASK / width).max(ORIGINS_IN_A_TASK).min(share),
            Path::Sweep => (TASK / width).clamp(1, share).next_multiple_of(RAYS),
        };
        let (words, mut bits) = (width.div_ceil(WAVE), self.no_bits(self.order.len()));
        for_each_block(&mut bits, rows * words, |first, bits| {
            let rows = &self.order[first / words..][..bits.len() / words];
            let index = |ray: usize| rows[ray / width].index as usize * width + ray % width;
            for columns in self.sets() {
                let mut tally = Tally::default();
                match path {
                    // Only a later round can turn out so.
                    Path::Sweep if !self.is_parallel => {
                        tally.left.extend(
                            (0..rows.len())
                                .flat_map(|row| columns.clone().map(move |it| row * width + it)),
                        );
                    }
                    _ => path.cast(context, (self.rays, rows, columns), bits, &mut tally),
                }
                for (ray, is_hit) in tally.finish((self.rays, index), false, plain) {
                    let (row, column) = (ray / width, ray % width);
                    bits[row * words + column / WAVE] |= u64::from(is_hit) << (column % WAVE);
                }
            }
        });
        Shadows { level: context.level, bits, order: self.order, directions: self.directions }
    }
}

pub struct Shadows<'a> {
    level: Level,
    /// Each origin has whole words.
    bits: Vec<u64>,
    order: Vec<Placed>,
    directions: &'a SortedDirections,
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

//! Which rays of a fan are blocked, as a bit for each, with origins and directions in sorted order.

use std::array::from_fn;
use std::ops::Range;

use super::beams::RAYS;
use super::mask_fan::{self, SET, Table};
use super::{Context, Plain, TASK, Tally, sweep, trial};
use crate::blocks::{for_each_block, map_indices};
use crate::cpu::columns::WAVE;
use crate::cpu::lanes::set_bits;
use crate::geometry::{OwnedRays, Rays, SortedDirections, in_compact_runs, places_in};
use crate::scene::Sum;
use crate::scene::sum::{Total, adds_exactly_in_f64};

/// The sums of their subsets take 4 MiB.
const MOST_TABLED: usize = 1 << 17;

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
        (rays, columns): (Rays<'_>, Range<usize>),
        bits: &mut [u64],
        tally: &mut Tally,
    ) {
        match self {
            Self::Masks(tables) => {
                let table = &tables[columns.start / SET];
                mask_fan::cast(context, (rays, columns, table), bits, tally);
            }
            Self::Sweep => sweep::cast(context, (rays, columns), bits, tally),
        }
    }
}

/// A fan's whole rows, with neighbours together both ways.
pub struct SortedFan<'a> {
    rays: Rays<'a>,
    order: Vec<u32>,
    directions: &'a SortedDirections,
}

impl<'a> SortedFan<'a> {
    pub fn new(rays: Rays<'a>, directions: &'a SortedDirections) -> Self {
        let origins = rays.as_fan().map_or(&[][..], |fan| fan.origins);
        Self {
            rays,
            order: in_compact_runs(origins.len(), |row| origins[row].position()),
            directions,
        }
    }

    fn rows(&self, rows: &[u32]) -> OwnedRays {
        self.rays.rows_along(rows, &self.directions.sorted)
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
        let mut cast = |rows: &[u32], columns: Range<usize>| {
            let (rays, len) = (self.rows(rows), rows.len() * columns.len());
            path.cast(context, (rays.as_rays(), columns), &mut self.no_bits(rows.len()), tally);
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
        &self,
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
            let own = self.rows(&self.order[first / words..][..bits.len() / words]);
            for columns in self.sets() {
                let mut tally = Tally::default();
                path.cast(context, (own.as_rays(), columns), bits, &mut tally);
                for (ray, is_hit) in tally.finish(own.as_rays(), false, plain) {
                    let (row, column) = (ray / width, ray % width);
                    bits[row * words + column / WAVE] |= u64::from(is_hit) << (column % WAVE);
                }
            }
        });
        Shadows { bits, places: places_in(&self.order), directions: self.directions }
    }
}

pub struct Shadows<'a> {
    /// Each origin has whole words.
    bits: Vec<u64>,
    /// The place of each origin.
    places: Vec<u32>,
    directions: &'a SortedDirections,
}

impl Shadows<'_> {
    /// The number of rays.
    pub fn len(&self) -> usize {
        self.places.len() * self.directions.places.len()
    }

    fn row(&self, origin: usize) -> &[u64] {
        let words = self.directions.places.len().div_ceil(WAVE);
        &self.bits[self.places[origin] as usize * words..][..words]
    }

    /// Each ray's own answer, in the fan's order.
    pub fn write(&self, hits: &mut [bool]) {
        let (places, width) = (&self.directions.places, self.directions.places.len());
        for_each_block(hits, TASK.next_multiple_of(width), |first, hits| {
            for (origin, hits) in (first / width..).zip(hits.chunks_exact_mut(width)) {
                let row = self.row(origin);
                for (hit, &place) in hits.iter_mut().zip(places) {
                    *hit = row[place as usize / WAVE] >> (place as usize % WAVE) & 1 != 0;
                }
            }
        });
    }

    pub fn sums(&self) -> Vec<Sum> {
        let weights = Vec::from_iter(self.directions.sorted.as_raw().iter().map(|entry| entry[3]));
        let is_tabled = weights.len() <= MOST_TABLED && adds_exactly_in_f64(&weights);
        let tables = is_tabled.then(|| Vec::from_iter(weights.chunks(4).map(subset_sums)));
        let sum = |origin: usize| {
            let row = self.row(origin);
            let Some(tables) = &tables else {
                let mut total = Total::default();
                for (&word, weights) in row.iter().zip(weights.chunks(WAVE)) {
                    set_bits(word).for_each(|bit| total.add(weights[bit]));
                }
                return total.round();
            };
            let of_word = |(&word, tables): (&u64, &[[f64; 16]])| {
                (0..)
                    .zip(tables)
                    .fold(0.0, |sum, (at, table)| sum + table[(word >> (4 * at)) as usize % 16])
            };
            let weight =
                row.iter().zip(tables.chunks(WAVE / 4)).map(of_word).fold(0.0, |a, b| a + b);
            Sum::new(row.iter().map(|word| word.count_ones()).sum(), weight as f32)
        };
        map_indices(self.places.len(), TASK.div_ceil(weights.len()), sum)
    }
}

/// For each mask of up to four weights, their sum.
fn subset_sums(weights: &[f32]) -> [f64; 16] {
    let chosen = |mask: usize| set_bits(mask as u64).filter_map(|bit| weights.get(bit));
    from_fn(|mask| chosen(mask).fold(0.0, |sum, &weight| sum + f64::from(weight)))
}

//! A fan with neighbours together, as the mask fan and the sweep take it.

use std::convert::identity;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::dispatch;

use super::beams::RAYS;
use super::lights::Lights;
use super::mask_fan::{self, SET, Table};
use super::shadows::Shadows;
use super::{Context, Plain, TASK, Tally, sweep, trial};
use crate::blocks::{for_each_block, thread_count};
use crate::cpu::columns::WAVE;
use crate::geometry::{FanOrigin, Placed, Rays, SortedDirections, in_compact_runs};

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
        (rays, rows, columns): (Rays<'_>, &[Placed], Range<usize>),
        bits: &mut [u64],
        tally: &mut Tally,
    ) {
        match self {
            Self::Masks(tables) => {
                let table = &tables[columns.start / SET];
                mask_fan::cast(context, (rays, rows, columns), table, bits, tally);
            }
            Self::Sweep => sweep::cast(context, (rays, rows, columns), bits, tally),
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
        let order = in_compact_runs::<32>(origins.len(), |row| {
            if !origins[row].turns_as(&origins[0]) {
                is_parallel.store(false, Ordering::Relaxed);
            }
            origins[row].position()
        });
        let (rays, is_parallel) = (rays.along(&directions.sorted), is_parallel.into_inner());
        Self { rays, order, directions, is_parallel }
    }

    pub fn height(&self) -> usize {
        self.order.len()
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

    /// The origins in a thread's task.
    fn task_height(&self, path: Path<'_>) -> usize {
        let filling = TASK / self.directions.places.len();
        let share = self.order.len().div_ceil(4 * thread_count());
        match path {
            Path::Masks(_) => filling.max(ORIGINS_IN_A_TASK).min(share),
            Path::Sweep => filling.clamp(1, share).next_multiple_of(RAYS),
        }
    }

    /// Sets the `bits` of some rows for the rays that are surely blocked. Each ray that is only dimmed,
    /// or is left to `plain`, has a `T` of its own. `settle` is given that with its place and its column,
    /// and says whether to set its bit.
    fn shade<T: Copy + Default>(
        &self,
        (context, path): (&Context<'_>, Path<'_>),
        (rows, bits): (&[Placed], &mut [u64]),
        (plain, of_share): (Plain<'_, T>, impl Fn(f32) -> T),
        mut settle: impl FnMut([usize; 2], T) -> bool,
    ) {
        let width = self.directions.places.len();
        let index = |ray: usize| rows[ray / width].index as usize * width + ray % width;
        for columns in self.sets() {
            let mut tally = Tally::default();
            path.cast(context, (self.rays, rows, columns), bits, &mut tally);
            let dimmed = std::mem::take(&mut tally.dimmed).into_iter();
            let left = tally.finish((self.rays, index), T::default(), plain);
            for (ray, answer) in dimmed.map(|(ray, share)| (ray, of_share(share))).chain(left) {
                let cell @ [row, column] = [ray / width, ray % width];
                bits[row * width.div_ceil(WAVE) + column / WAVE] |=
                    u64::from(settle(cell, answer)) << (column % WAVE);
            }
        }
    }

    pub fn shadows(
        self,
        context: &Context<'_>,
        path: Path<'_>,
        plain: Plain<'_, bool>,
    ) -> Shadows<'a> {
        let words = self.directions.places.len().div_ceil(WAVE);
        let mut bits = self.no_bits(self.order.len());
        for_each_block(&mut bits, self.task_height(path) * words, |first, bits| {
            let rows = &self.order[first / words..][..bits.len() / words];
            self.shade((context, path), (rows, bits), (plain, |_| true), |_, is_hit| is_hit);
        });
        Shadows { level: context.level, bits, order: self.order, directions: self.directions }
    }

    /// The exposure of each of its origins, whose normals are those of `origins`.
    pub fn exposures(
        &self,
        (context, path): (&Context<'_>, Path<'_>),
        origins: &[FanOrigin],
        plain: Plain<'_, f32>,
    ) -> Vec<f32> {
        let lights = Lights::new(&self.directions.sorted, context.query().facing());
        let words = self.directions.places.len().div_ceil(WAVE);
        let mut sorted = vec![0.0; self.order.len()];
        for_each_block(&mut sorted, self.task_height(path), |first, sums| {
            let (rows, mut bits) = (&self.order[first..][..sums.len()], self.no_bits(sums.len()));
            let normals = Vec::from_iter(rows.iter().map(|it| origins[it.index as usize].normal()));
            dispatch!(context.level, simd => {
                for (row, &normal) in bits.chunks_exact_mut(words).zip(&normals) {
                    lights.mark_dark(simd, normal, row);
                }
            });
            self.shade(
                (context, path),
                (rows, &mut bits),
                (plain, identity),
                |[row, column], share| {
                    sums[row] += f64::from(lights.gain(normals[row], column) * share);
                    true
                },
            );
            dispatch!(context.level, simd => {
                for ((row, &normal), sum) in bits.chunks_exact(words).zip(&normals).zip(sums) {
                    *sum += lights.add_lit(simd, normal, row);
                }
            });
        });
        let mut exposures = vec![0.0; sorted.len()];
        self.order
            .iter()
            .zip(sorted)
            .for_each(|(it, sum)| exposures[it.index as usize] = sum as f32);
        exposures
    }
}

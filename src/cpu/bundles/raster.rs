//! The first hits of a camera or a lidar. Neighbouring rays go through the tree as beams, and the
//! triangles that they reach are rasterised onto them.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::dispatch;
use prefetch_index::prefetch_index;

use super::beams::{Beams, Depths, FirstHits, FromApex, Pinhole, RAYS, SIDE};
use super::{Context, Plain, TASK, Tally, costs, trial};
use crate::blocks::for_each_block;
use crate::cpu::columns::{RaySet, WAVE};
use crate::cpu::wave::TILE;
use crate::geometry::{Fan, RayGen, Rays, SortedDirections};
use crate::scene::Hit;

/// The pixels along each side of a camera's tile.
const BAND: usize = SIDE * TILE;

/// Where a wave's answers go: rows of [`TILE`] rays, or fewer at a batch's edges.
#[derive(Clone, Copy)]
struct Block {
    first: usize,
    /// From one row to the next, and how far each may go.
    pitch: usize,
    width: usize,
    /// That of the batch.
    end: usize,
}

impl Block {
    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..TILE).map(move |row| (self.first + row * self.pitch).min(self.end));
        starts.map(move |start| start..self.end.min(start + self.width.min(TILE)))
    }

    /// The place of each of `rays` that is in the batch.
    fn places(self, rays: RaySet) -> impl Iterator<Item = usize> {
        let rays = rays.iter().filter(move |ray| ray % TILE < self.width);
        rays.map(move |ray| self.first + ray / TILE * self.pitch + ray % TILE)
            .filter(move |&it| it < self.end)
    }

    #[inline(always)]
    fn store<T>(self, answers: &mut [T], answer: impl Fn(usize) -> T) {
        for (first, row) in (0..WAVE).step_by(TILE).zip(self.rows()) {
            match <&mut [T; TILE]>::try_from(&mut answers[row.clone()]) {
                Ok(row) => *row = from_fn(|column| answer(first + column)),
                Err(_) => {
                    answers[row].iter_mut().zip(first..).for_each(|(it, ray)| *it = answer(ray))
                }
            }
        }
    }
}

/// Takes the hits of a wave, or `None` if all its rays miss. Those of rays that are left mean nothing.
type Take<'a> = &'a mut dyn FnMut(Block, Option<&FirstHits>);

pub enum Source<'a> {
    /// Rows of so many pixels.
    Camera(Rays<'a>, Pinhole<'a>, usize),
    /// A fan's whole rows.
    Lidar(Rays<'a>, &'a SortedDirections),
}

impl Source<'_> {
    /// Casts a sample, and returns its size.
    pub fn attempt(&self, context: &Context<'_>, tally: &mut Tally) -> usize {
        let mut tried = 0;
        let take: Take<'_> =
            &mut |block, _| tried += block.rows().map(|row| row.len()).sum::<usize>();
        match *self {
            Self::Camera(rays, ref pinhole, columns) => {
                // A few tiles could all show sky, which costs little to try.
                let allowance = trial::allowance(costs::for_a_camera(context.plain), rays.len());
                let size = [columns.div_ceil(BAND), rays.len().div_ceil(BAND * columns)];
                for tile in trial::spread(size) {
                    let corner = &mut std::iter::once(tile.map(|it| it * BAND));
                    pixels(context, (rays, pinhole), corner, (tally, take));
                    if tally.cost > allowance {
                        break;
                    }
                }
            }
            Self::Lidar(rays, SortedDirections { sorted, .. }) => {
                for [tile, row] in
                    trial::scattered([sorted.len() / RAYS, rays.len() / sorted.len()])
                {
                    let first = row * sorted.len() + tile * RAYS;
                    beams(context, rays.along(sorted).slice(first..first + RAYS), (tally, take));
                }
            }
        }
        tried
    }

    /// Answers with what `finish` makes of each ray's first hit.
    pub fn cast<T: Copy + Send + Sync>(
        &self,
        context: &Context<'_>,
        answers: &mut [T],
        (finish, plain): (impl Fn(Hit) -> T + Sync, Plain<'_, T>),
    ) {
        let cast = |rays: Rays<'_>, answers: &mut [T], path: &dyn Fn((&mut Tally, Take<'_>))| {
            let (mut tally, miss) = (Tally::default(), finish(Hit::MISS));
            path((&mut tally, &mut |block, hits| match hits {
                Some(hits) => block.store(answers, |ray| finish(hits.get(ray))),
                None => block.store(answers, |_| miss),
            }));
            let left = tally.finish((rays, |ray| ray), miss, plain);
            left.into_iter().for_each(|(ray, answer)| answers[ray] = answer);
        };
        match *self {
            Self::Camera(rays, ref pinhole, columns) => {
                for_each_block(
                    answers,
                    (TASK / 2).next_multiple_of(BAND * columns),
                    |first, answers| {
                        let rays = rays.slice(first..first + answers.len());
                        let across = |row: usize| {
                            (0..columns).step_by(BAND).map(move |column| [column, row])
                        };
                        let corners =
                            || (0..rays.len().div_ceil(columns)).step_by(BAND).flat_map(across);
                        cast(rays, answers, &|out| {
                            pixels(context, (rays, pinhole), &mut corners(), out)
                        });
                    },
                );
            }
            Self::Lidar(rays, SortedDirections { sorted, places }) => {
                for_each_block(answers, places.len(), |row, answers| {
                    let mut in_order = vec![answers[0]; places.len()];
                    for_each_block(&mut in_order, TASK, |first, answers| {
                        let rays =
                            rays.along(sorted).slice(row + first..row + first + answers.len());
                        cast(rays, answers, &|out| beams(context, rays, out));
                    });
                    for_each_block(answers, 4 * TASK, |first, answers| {
                        let pairs = answers.iter_mut().zip(&places[first..]);
                        pairs.for_each(|(answer, &place)| *answer = in_order[place as usize]);
                    });
                });
            }
        }
    }
}

/// Casts the tiles of some whole rows of pixels that have these top left corners.
fn pixels(
    context: &Context<'_>,
    (rays, pinhole): (Rays<'_>, &Pinhole<'_>),
    corners: &mut dyn Iterator<Item = [usize; 2]>,
    (tally, take): (&mut Tally, Take<'_>),
) {
    let RayGen::Pixels(_, grid) = rays.ray_gen else { return };
    let (pitch, end) = (grid.columns as usize, rays.len());
    dispatch!(context.level, simd => {
        let mut beams = Beams::<_, FromApex, _>::new(simd, context.rules(&rays), Depths::new(simd));
        for [column, row] in corners {
            pinhole.aim(&mut beams.tile, (&grid, row * pitch + column));
            beams.rasterise(context);
            for wave in 0..SIDE * SIDE {
                let [column, row] = [column + wave % SIDE * TILE, row + wave / SIDE * TILE];
                let first = row * pitch + column;
                if column < pitch && first < end {
                    let block = Block { first, pitch, width: pitch - column, end };
                    let (hits, left) = beams.settle(context, wave);
                    take(block, hits);
                    tally.left.extend(block.places(left));
                }
            }
            tally.cost += beams.cost + costs::RAY_IN_A_TILE * RAYS as u64;
        }
    });
}

/// Casts some of one origin's sorted directions.
fn beams(context: &Context<'_>, rays: Rays<'_>, (tally, take): (&mut Tally, Take<'_>)) {
    let Some(fan @ Fan { origins: [origin], .. }) = rays.as_fan() else { return };
    let ((filter, ends), directions) =
        (context.rules(&rays), &fan.directions.as_raw()[fan.columns()]);
    let (filter, end) = (rays.filter(0).within(&filter), rays.len());
    dispatch!(context.level, simd => {
        let mut beams = Beams::<_, FromApex, _>::new(simd, (filter, ends), Depths::new(simd));
        for start in (0..end).step_by(RAYS) {
            beams.tile.aim_fan(origin, &directions[start..end.min(start + RAYS)]);
            beams.rasterise(context);
            for (wave, first) in (start..end.min(start + RAYS)).step_by(WAVE).enumerate() {
                // A lidar's directions do not fit a core's cache.
                (0..WAVE).step_by(4).for_each(|it| prefetch_index(directions, first + RAYS + it));
                let block = Block { first, pitch: TILE, width: TILE, end };
                let (hits, left) = beams.settle(context, wave);
                take(block, hits);
                tally.left.extend(block.places(left));
            }
            tally.cost += beams.cost + costs::RAY_IN_A_TILE * RAYS as u64;
        }
    });
}

//! The first hits of a camera or a lidar. Neighbouring rays go through the tree as beams, and the
//! triangles that they reach are rasterised onto them.

use fearless_simd::dispatch;

use super::beams::{Depths, FirstHits, Pinhole, RAYS, SIDE, Tile, Walker};
use super::{Context, Plain, TASK, Tally, costs, in_sorted_rows, trial};
use crate::blocks::for_each_block;
use crate::cpu::columns::WAVE;
use crate::cpu::wave::{Places, TILE, Wave};
use crate::geometry::{RayGen, Rays, SortedDirections};
use crate::scene::Hit;

/// The pixels along each side of a camera's tile.
const BAND: usize = SIDE * TILE;

/// Takes the hits of a wave, or `None` if all its rays miss. Those of rays that are left mean nothing.
type Take<'a> = &'a mut dyn FnMut(&Places, Option<&FirstHits>);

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
        let take: Take<'_> = &mut |places, _| places.for_each(|_, _| tried += 1);
        match *self {
            Self::Camera(rays, ref pinhole, columns) => {
                let tiles =
                    trial::scattered([columns.div_ceil(BAND), rays.len().div_ceil(BAND * columns)]);
                pixels(
                    context,
                    (rays, pinhole),
                    &mut tiles.map(|tile| tile.map(|it| it * BAND)),
                    (tally, take),
                );
            }
            Self::Lidar(rays, SortedDirections { sorted, .. }) => {
                for [tile, row] in
                    trial::scattered([sorted.len() / RAYS, rays.len() / sorted.len()])
                {
                    let own = rays.rows_along(&[row as u32], sorted);
                    beams(
                        context,
                        own.as_rays().slice(tile * RAYS..(tile + 1) * RAYS),
                        (tally, take),
                    );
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
            path((&mut tally, &mut |places, hits| match hits {
                Some(hits) => places.store(answers, |ray| finish(hits.get(ray))),
                None => places.store(answers, |_| miss),
            }));
            tally.finish(rays, miss, plain).for_each(|(ray, answer)| answers[ray] = answer);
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
                in_sorted_rows(answers, places, |row, first, answers| {
                    let own = rays.rows_along(&[row as u32], sorted);
                    let rays = own.as_rays().slice(first..first + answers.len());
                    cast(rays, answers, &|out| beams(context, rays, out));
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
    let (columns, mut wave) = (grid.columns as usize, Wave::default());
    dispatch!(context.level, simd => {
        let (mut walker, mut tile) = (Walker::new(simd), Tile::new(simd));
        let mut depths = Depths::new(simd);
        for [column, row] in corners {
            pinhole.aim(simd, &mut tile, (&grid, row * columns + column));
            depths.clear_pixels(pinhole.far());
            walker.walk(context, &mut tile, &mut depths);
            for index in 0..SIDE * SIDE {
                let corner = [column + index % SIDE * TILE, row + index / SIDE * TILE];
                let Some(places) = Places::pixels(rays.len(), columns, corner) else { continue };
                if depths.is_blank(index) && context.planes.is_empty() {
                    take(&places, None);
                    continue;
                }
                wave.load(simd, &places, &rays, context.query());
                let (walked, near) = ((&mut walker, &*tile.vectors), Some(pinhole.near));
                let (hits, left) = depths.settle(context, walked, (index, &wave), near);
                take(&places, Some(hits));
                tally.left.extend(left.iter().map(|ray| places.place(ray)));
            }
            tally.cost += walker.cost + costs::TILE_OF_PIXELS;
        }
    });
}

/// Casts some of one origin's sorted directions.
fn beams(context: &Context<'_>, rays: Rays<'_>, (tally, take): (&mut Tally, Take<'_>)) {
    let Some(origin) = rays.as_fan().and_then(|fan| fan.origins.first()) else { return };
    let waves = Vec::from_iter(Places::cut(&rays, false));
    dispatch!(context.level, simd => {
        let (mut walker, mut tile) = (Walker::new(simd), Tile::new(simd));
        let mut depths = Depths::new(simd);
        for (waves, part) in waves.chunks(RAYS / WAVE).zip(rays.chunks(RAYS)) {
            tile.load(context, &part);
            tile.aim_from(origin.position());
            depths.clear(&tile);
            walker.walk(context, &mut tile, &mut depths);
            for (index, (places, wave)) in waves.iter().zip(&*tile.waves).enumerate() {
                if depths.is_blank(index) && context.planes.is_empty() {
                    take(places, None);
                    continue;
                }
                let walked = (&mut walker, &*tile.vectors);
                let (hits, left) = depths.settle(context, walked, (index, wave), None);
                take(places, Some(hits));
                tally.left.extend(left.iter().map(|ray| places.place(ray)));
            }
            tally.cost += walker.cost + costs::RAY_IN_A_TILE * (waves.len() * WAVE) as u64;
        }
    });
}

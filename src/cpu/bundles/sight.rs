//! Which segments from one start are blocked. Those to neighbouring ends go through the tree as beams.

use std::ops::{Range, RangeInclusive};

use fearless_simd::dispatch;

use super::beams::{RAYS, Shades, Tile, Walker};
use super::{Context, Plain, Tally, costs, in_sorted_rows, trial};
use crate::cpu::columns::WAVE;
use crate::geometry::segment::Segment;
use crate::geometry::{OwnedRays, RayGen, Rays, in_compact_runs, places_in};

/// Segments in rows that each seem to have one start, and the same ends.
pub struct Sights<'a> {
    rays: Rays<'a>,
    /// That of the first row's ends.
    order: Vec<u32>,
}

impl<'a> Sights<'a> {
    /// `None` unless the rays are such segments, in rows of one of these `widths`.
    pub fn first_row(rays: Rays<'a>, widths: RangeInclusive<usize>) -> Option<&'a [Segment]> {
        let RayGen::Segments(all) = rays.ray_gen else { return None };
        let width = all.iter().take(widths.end() + 1).take_while(|it| it[0] == all[0][0]).count();
        (widths.contains(&width) && all.len().is_multiple_of(width)).then(|| &all[..width])
    }

    pub fn new(rays: Rays<'a>, row: &[Segment]) -> Self {
        Self { rays, order: in_compact_runs(row.len(), |column| row[column][1]) }
    }

    fn width(&self) -> usize {
        self.order.len()
    }

    /// Some places of a sorted row.
    fn part(&self, row: usize, places: Range<usize>) -> OwnedRays {
        let indices = self.order[places].iter().map(|&column| row * self.width() + column as usize);
        self.rays.gather(&Vec::from_iter(indices))
    }

    /// Casts a sample, and returns its size.
    pub fn attempt(&self, context: &Context<'_>, tally: &mut Tally) -> usize {
        let cast = |[tile, row]: [usize; 2]| {
            let part = self.part(row, tile * RAYS..(tile + 1) * RAYS);
            cast(context, part.as_rays(), &mut [false; RAYS], tally);
            RAYS
        };
        trial::scattered([self.width() / RAYS, self.rays.len() / self.width()]).map(cast).sum()
    }

    pub fn cast(&self, context: &Context<'_>, hits: &mut [bool], plain: Plain<'_, bool>) {
        in_sorted_rows(hits, &places_in(&self.order), |row, first, hits| {
            let (own, mut tally) = (self.part(row, first..first + hits.len()), Tally::default());
            cast(context, own.as_rays(), hits, &mut tally);
            tally.finish(own.as_rays(), false, plain).for_each(|(ray, hit)| hits[ray] = hit);
        });
    }
}

/// It leaves them all unless they have one start.
fn cast(context: &Context<'_>, rays: Rays<'_>, hits: &mut [bool], tally: &mut Tally) {
    let apex = match rays.ray_gen {
        RayGen::Segments(all @ [[apex, _], ..]) if all.iter().all(|it| it[0] == *apex) => *apex,
        _ => return tally.left.extend(0..rays.len()),
    };
    dispatch!(context.level, simd => {
        let (mut walker, mut tile) = (Walker::new(simd), Tile::new(simd));
        let mut shades = Shades::new(simd);
        for (range, hits) in rays.ranges(RAYS).zip(hits.chunks_mut(RAYS)) {
            tile.load(context, &rays.slice(range.clone()));
            tile.aim_segments(apex);
            let found = shades.cast(context, &mut walker, &mut tile);
            let waves = range.clone().step_by(WAVE).zip(hits.chunks_mut(WAVE));
            for ((first, hits), [blocked, left]) in waves.zip(found) {
                hits.iter_mut().enumerate().for_each(|(ray, hit)| *hit = blocked.0 >> ray & 1 != 0);
                tally.left.extend(left.iter().map(|ray| first + ray));
            }
            tally.cost += walker.cost + costs::RAY_IN_A_TILE * range.len() as u64;
        }
    });
}

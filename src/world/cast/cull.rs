//! Picks out the few rays of a batch that may pass near a distant site, without making them all.

use std::ops::Range;

use crate::blocks::map_blocks;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::{Aabb, Fan, Ray, RayGen, Rays};

const BLOCK: usize = 1 << 14;
/// The pixels of a row that are tested together.
const RUN: usize = 64;
/// More than the angle by which rounding to f32 turns a ray.
const ROUNDING: f64 = 1e-6;

/// A ball, in the rays' own coordinates.
#[derive(Clone, Copy)]
pub struct Ball {
    pub centre: Vector,
    pub radius: f64,
}

impl Ball {
    /// Whether the line of `ray` may meet it, or of any ray whose start and unit direction are within
    /// `spread` and `turn` of that one's.
    #[inline]
    fn may_meet(&self, ray: &Ray, spread: f64, turn: f64) -> bool {
        let (offset, direction) =
            (double::sub(self.centre, widen(ray.origin())), widen(ray.direction()));
        let across = double::cross(offset, direction);
        // (a + b)² ≤ 2a² + 2b², which spares a square root.
        let (radius, angle) = (self.radius + spread * (1.0 + turn), turn + ROUNDING);
        let reach = 2.0 * (radius * radius + angle * angle * double::dot(offset, offset));
        double::dot(across, across) <= reach * double::dot(direction, direction)
    }

    /// In order, the rays in `range` that may meet it.
    pub fn candidates(&self, rays: Rays<'_>, range: Range<usize>) -> Vec<usize> {
        let of_block = |block: Range<usize>| {
            let (first, last) = (range.start + block.start, range.start + block.end);
            let part = rays.slice(first..last);
            let mut found = match part.ray_gen {
                RayGen::Fan(fan) => self.in_fan(&fan),
                RayGen::Pixels(_, grid) => self.in_pixels(part, grid.start, grid.columns),
                _ => (0..part.len()).filter(|&at| self.may_meet(&part.at(at), 0.0, 0.0)).collect(),
            };
            found.iter_mut().for_each(|at| *at += first);
            found
        };
        map_blocks(range.len(), BLOCK, of_block).concat()
    }

    /// Origins that are turned alike share one test of each direction.
    fn in_fan(&self, fan: &Fan<'_>) -> Vec<usize> {
        let (mut found, mut row, width) = (Vec::new(), 0, fan.directions.len());
        for origins in
            fan.origins.chunk_by(|a, b| a.with_position([0.0; 3]) == b.with_position([0.0; 3]))
        {
            let finite = origins
                .iter()
                .map(|it| widen(it.position()))
                .filter(|it| double::length(*it).is_finite());
            let starts = Aabb::around(finite);
            let middle = origins[0].with_position(double::narrow(starts.centre()));
            let spread = 2.0 * starts.radius_about(widen(middle.position()));
            let may_meet = |&column: &usize| {
                self.may_meet(&middle.ray(fan.directions.direction(column)), spread, 0.0)
            };
            let columns = if fan.origins.len() == 1 { fan.columns() } else { 0..width };
            let columns = Vec::from_iter(columns.filter(may_meet));
            let places = (row..row + origins.len())
                .flat_map(|row| columns.iter().map(move |it| row * width + it));
            found.extend(
                places.filter_map(|it| it.checked_sub(fan.start)).filter(|&it| it < fan.len),
            );
            row += origins.len();
        }
        found
    }

    /// Along a row, each ray lies between those at the ends of its run.
    fn in_pixels(&self, rays: Rays<'_>, start: u32, columns: u32) -> Vec<usize> {
        let (mut found, mut first, columns) = (Vec::new(), 0, columns as usize);
        while first < rays.len() {
            let end = rays.len().min(first + RUN.min(columns - (start as usize + first) % columns));
            let [a, b] = [first, end - 1].map(|at| rays.at(at));
            let between = |a, b| double::length(double::sub(widen(a), widen(b)));
            if self.may_meet(
                &a,
                between(a.origin(), b.origin()),
                between(a.direction(), b.direction()),
            ) {
                found.extend(first..end);
            }
            first = end;
        }
        found
    }
}

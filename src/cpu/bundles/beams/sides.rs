//! The box tests of a tile's beams, and of their own rays.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hulls::PerBeam;
use super::strip::{BEAMS, Strips, groups_of};
use super::tile::Tile;
use crate::cpu::bundles::vectors::{Vectors, inverse_of, slabs, splat};
use crate::cpu::bundles::view::Boxes;
use crate::cpu::lanes::{max_abs, set_bits};
use crate::cpu::slabs::MIN_SLOPE;

/// Where rays enter boxes, and where they leave them or end.
pub type Span<S> = [f32x16<S>; 2];

/// The tests of one kind of pencil.
pub trait Sides<S: Simd>: Default {
    const PARALLEL: bool;

    fn aim(&mut self, tile: &Tile<'_, S>);
    /// Gets ready to test the rays of some beams.
    #[inline(always)]
    fn aim_rays(&mut self, _: &Tile<'_, S>, _beams: u32) {}
    /// Boxes as the tests take them.
    fn prepare(&self, simd: S, boxes: &Boxes<S>) -> Boxes<S>;
    /// No ray of a beam enters sooner, or leaves later.
    fn of_a_beam(&self, boxes: &Boxes<S>, beam: usize, end: f32x16<S>) -> Span<S>;
    /// Of a group's rays, each in the box in its lane.
    fn of_rays(
        &self,
        tile: &Tile<'_, S>,
        boxes: &Boxes<S>,
        group: usize,
        end: f32x16<S>,
    ) -> Span<S>;
}

/// Each ray meets a side at `t = (side - start) * inverse`.
#[derive(Default)]
pub struct Parallel {
    inverse: [f32; 3],
    /// For the start of each beam that is furthest ahead, and the one furthest behind.
    offsets: [PerBeam; 2],
}

impl<S: Simd> Sides<S> for Parallel {
    const PARALLEL: bool = true;

    #[inline(always)]
    fn aim(&mut self, tile: &Tile<'_, S>) {
        self.inverse = inverse_of(tile.pencil.direction.unwrap_or_default());
        for (axis, inverse) in self.inverse.into_iter().enumerate() {
            for (side, offsets) in self.offsets.iter_mut().enumerate() {
                let starts = &tile.hulls.corners[side ^ usize::from(inverse > 0.0)][axis];
                offsets[axis].iter_mut().zip(starts).for_each(|(it, start)| *it = -start * inverse);
            }
        }
    }

    /// The `t` of their near sides from the anchor, and of their far ones.
    #[inline(always)]
    fn prepare(&self, simd: S, [low, high]: &Boxes<S>) -> Boxes<S> {
        let mut sides = [splat(simd, [0.0; 3]); 2];
        for (axis, inverse) in self.inverse.into_iter().enumerate() {
            let (a, b) = (low[axis] * inverse, high[axis] * inverse);
            (sides[0][axis], sides[1][axis]) = (a.min(b), a.max(b));
        }
        sides
    }

    #[inline(always)]
    fn of_a_beam(&self, [near, far]: &Boxes<S>, beam: usize, end: f32x16<S>) -> Span<S> {
        let (mut entry, mut exit) = (f32x16::splat(end.simd, 0.0), end);
        for axis in 0..3 {
            entry = entry.max(near[axis] + self.offsets[0][axis][beam]);
            exit = exit.min(far[axis] + self.offsets[1][axis][beam]);
        }
        [entry, exit]
    }

    #[inline(always)]
    fn of_rays(
        &self,
        tile: &Tile<'_, S>,
        [near, far]: &Boxes<S>,
        group: usize,
        end: f32x16<S>,
    ) -> Span<S> {
        let (mut entry, mut exit) = (f32x16::splat(end.simd, 0.0), end);
        let starts: Vectors<S> = tile.vectors.load(end.simd, group);
        for (axis, start) in starts.into_iter().enumerate() {
            entry = entry.max(start.mul_add(-self.inverse[axis], near[axis]));
            exit = exit.min(start.mul_add(-self.inverse[axis], far[axis]));
        }
        [entry, exit]
    }
}

/// On each axis, a beam's greatest coordinate must reach a box's low side, and its least the high one.
/// Each does at `t = side * inverse`.
pub struct FromApex {
    inverse: [PerBeam; 2],
    /// A bit for each axis on which a beam spreads both ways, and so never leaves a slab.
    spreads: [u32; BEAMS],
    /// Each ray's own, in the beams that have needed them.
    of_rays: Box<Strips>,
    known: u32,
}

impl Default for FromApex {
    fn default() -> Self {
        let (inverse, spreads) = Default::default();
        Self { inverse, spreads, of_rays: bytemuck::zeroed_box(), known: 0 }
    }
}

impl<S: Simd> Sides<S> for FromApex {
    const PARALLEL: bool = false;

    #[inline(always)]
    fn aim(&mut self, tile: &Tile<'_, S>) {
        // A slope that is too small to invert is turned outwards, which only widens the beam.
        let (least, [lows, highs]) = (MIN_SLOPE * tile.pencil.longest, &tile.hulls.corners);
        (self.spreads, self.known) = ([0; BEAMS], 0);
        for axis in 0..3 {
            for beam in 0..BEAMS {
                let (low, high) = (lows[axis][beam], highs[axis][beam]);
                let low = if low.abs() < least { -least } else { low };
                let high = if high.abs() < least { least } else { high };
                (self.inverse[0][axis][beam], self.inverse[1][axis][beam]) =
                    (high.recip(), low.recip());
                self.spreads[beam] |= u32::from((low < 0.0) & (high > 0.0)) << axis;
            }
        }
    }

    #[inline(always)]
    fn aim_rays(&mut self, tile: &Tile<'_, S>, beams: u32) {
        let unknown = beams & !self.known;
        self.known |= beams;
        for group in set_bits(unknown.into()).flat_map(groups_of) {
            let mut vectors: Vectors<S> = tile.vectors.load(tile.simd, group);
            let least = (max_abs(&vectors) * MIN_SLOPE).max(f32::MIN_POSITIVE);
            for value in &mut vectors {
                *value = value.abs().max(least).copysign(*value).recip();
            }
            self.of_rays.store(group, vectors);
        }
    }

    #[inline(always)]
    fn prepare(&self, _: S, boxes: &Boxes<S>) -> Boxes<S> {
        *boxes
    }

    #[inline(always)]
    fn of_a_beam(&self, [low, high]: &Boxes<S>, beam: usize, end: f32x16<S>) -> Span<S> {
        let (mut entry, mut exit) = (f32x16::splat(end.simd, 0.0), end);
        let mut sides = [[end; 2]; 3];
        for (axis, sides) in sides.iter_mut().enumerate() {
            let (a, b) =
                (low[axis] * self.inverse[0][axis][beam], high[axis] * self.inverse[1][axis][beam]);
            *sides = [a.min(b), a.max(b)];
        }
        if self.spreads[beam] != 0 {
            for (axis, sides) in sides.iter_mut().enumerate() {
                if self.spreads[beam] >> axis & 1 != 0 {
                    *sides = [sides[1], end];
                }
            }
        }
        for [near, far] in sides {
            (entry, exit) = (entry.max(near), exit.min(far));
        }
        [entry, exit]
    }

    #[inline(always)]
    fn of_rays(&self, _: &Tile<'_, S>, boxes: &Boxes<S>, group: usize, end: f32x16<S>) -> Span<S> {
        slabs(boxes, &self.of_rays.load(end.simd, group), end)
    }
}

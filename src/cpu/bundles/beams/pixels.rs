//! A camera's tiles. Their vectors come straight from the lens, so only the pixels that may have a hit
//! need their rays.

use std::array::from_fn;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::hulls::{Hulls, PerBeam};
use super::strip::{BEAM, BEAMS, GROUPS, RAYS, Strip};
use super::tile::{Aim, Tile};
use crate::cpu::bundles::facets::Facets;
use crate::cpu::bundles::vectors::{LANES, Vectors, abs, linear, splat};
use crate::cpu::bundles::view::{Pencil, UNIT};
use crate::cpu::columns::{Column, WAVE};
use crate::cpu::lanes::RayLanes;
use crate::cpu::loader::{RayLoader, at_pixels};
use crate::cpu::wave::TILE;
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::vector::max_abs;
use crate::geometry::{FanOrigin, Lens, OpenEnds, PixelGrid};

/// The waves along each side of a tile. Each has its pixels row by row.
pub const SIDE: usize = (RAYS / WAVE).isqrt();
/// From the first pixel of a beam to its last.
const SPAN: [f32; 2] = [(TILE - 1) as f32, (TILE / 2 - 1) as f32];

/// A camera whose rays' lines meet.
#[derive(Clone, Copy)]
pub struct Pinhole<'a> {
    lens: &'a Lens,
    pencil: Pencil,
    /// From the eye to the near plane, in lengths of a vector.
    near: f32,
}

impl<'a> Pinhole<'a> {
    pub fn new(lens: &'a Lens) -> Option<Self> {
        let wide = |terms: [[f32; 4]; 3]| terms.map(|[x, y, z, _]| widen([x, y, z]));
        let (starts, headings) = (wide(lens.origin), wide(lens.direction));
        let near =
            (double::dot(starts[1], headings[1]) / double::dot(headings[1], headings[1])) as f32;
        let behind =
            |term: usize| double::sub(starts[term], double::scale(headings[term], near.into()));
        let eye = narrow(behind(0));

        // The most that affine terms add up to, over the viewport and the tiles that overhang it.
        let reach = [0, 1].map(|i| {
            f64::from(lens.viewport[i + 2] - lens.viewport[i]) / 2.0 + (SIDE * TILE) as f64
        });
        let most = |[at_centre, per_x, per_y]: [double::Vector; 3]| {
            max_abs(from_fn(|i| {
                (at_centre[i].abs() + per_x[i].abs() * reach[0] + per_y[i].abs() * reach[1]) as f32
            }))
        };
        let (longest, off_line) =
            (most(headings), most([double::sub(behind(0), widen(eye)), behind(1), behind(2)]));
        let drift = off_line + UNIT * (max_abs(eye) + 12.0 * near * longest);
        let pencil = Pencil {
            spread: near * longest + drift,
            drift,
            ..Pencil::new(FanOrigin::at(eye), longest, OpenEnds::Neither)
        };
        (near >= 0.0 && drift.is_finite()).then_some(Self { lens, pencil, near })
    }

    /// Aims a tile through the pixels from `first` on, to the right and down.
    #[inline(always)]
    pub fn aim<S: Simd>(&'a self, tile: &mut Tile<'a, S>, (grid, first): (&PixelGrid, usize)) {
        let (simd, pixels) = (
            tile.simd,
            Pixels { pinhole: self, first: grid.centre(first), row_step: grid.row_step },
        );
        let mut corners = <[PerBeam; 2]>::default();
        for first in (0..BEAMS).step_by(LANES) {
            let x = f32x16::from_fn(simd, |lane| OFFSETS[0][(first + lane) * BEAM]);
            let y = f32x16::from_fn(simd, |lane| OFFSETS[1][(first + lane) * BEAM]);
            // Rounding keeps the order of what it rounds, so the extremes are at the corners.
            let [mut low, mut high] = [pixels.vectors([x, y]); 2];
            for [right, down] in [[SPAN[0], 0.0], [0.0, SPAN[1]], SPAN] {
                for (axis, value) in pixels.vectors([x + right, y + down]).into_iter().enumerate() {
                    (low[axis], high[axis]) = (low[axis].min(value), high[axis].max(value));
                }
            }
            for axis in 0..3 {
                low[axis].store_slice(&mut corners[0][axis][first..][..LANES]);
                high[axis].store_slice(&mut corners[1][axis][first..][..LANES]);
            }
        }
        (tile.aim, tile.pencil, tile.hulls) =
            (Aim::Pixels(pixels), self.pencil, Hulls::new(simd, &corners));
        for group in 0..GROUPS {
            tile.vectors.store(group, pixels.vectors(offsets_in(simd, group)));
        }
    }
}

/// The column and the row of each of a tile's pixels.
static OFFSETS: [Strip<f32>; 2] = {
    let (mut offsets, mut ray) = ([Column([0.0; RAYS + LANES]); 2], 0);
    while ray < RAYS {
        offsets[0].0[ray] = (ray / WAVE % SIDE * TILE + ray % TILE) as f32;
        offsets[1].0[ray] = (ray / WAVE / SIDE * TILE + ray % WAVE / TILE) as f32;
        ray += 1;
    }
    offsets
};

/// Those of a group.
#[inline(always)]
fn offsets_in<S: Simd, V: SimdFloat<S, Element = f32>>(simd: S, group: usize) -> [V; 2] {
    [OFFSETS[0].load(simd, group), OFFSETS[1].load(simd, group)]
}

/// Those of one tile.
#[derive(Clone, Copy)]
pub struct Pixels<'a> {
    pinhole: &'a Pinhole<'a>,
    /// The centre of the top left one.
    first: [f32; 2],
    row_step: f32,
}

impl Pixels<'_> {
    /// From the eye to the near plane, in lengths of a vector.
    #[inline(always)]
    pub fn near(&self) -> f32 {
        self.pinhole.near
    }

    /// The same to the far plane.
    #[inline(always)]
    pub fn far(&self) -> f32 {
        let range = self.pinhole.lens.depth_range;
        if range > 0.0 { self.near() + range } else { f32::INFINITY }
    }

    /// The most that each function rises from the middle of a beam. All are of one shape, in one plane.
    #[inline(always)]
    pub fn rises<S: Simd>(&self, simd: S, facets: &Facets<S>) -> [f32x16<S>; 4] {
        let [_, right, down] = self.pinhole.lens.direction;
        let right = &splat(simd, from_fn(|axis| right[axis] * (SPAN[0] / 2.0)));
        let down = &splat(simd, from_fn(|axis| down[axis] * self.row_step * (SPAN[1] / 2.0)));
        let rounding = &splat(simd, [24.0 * UNIT * self.pinhole.pencil.longest; 3]);
        let mut rises = [right[0]; 4];
        for (rise, slopes) in rises.iter_mut().zip(&facets.slopes) {
            *rise = linear(slopes, right).abs()
                + linear(slopes, down).abs()
                + linear(&abs(slopes), rounding);
        }
        rises
    }

    #[inline(always)]
    pub fn rays<S: Simd>(&self, simd: S, group: usize) -> RayLanes<S> {
        let [x, y]: [S::f32s; 2] = offsets_in(simd, group);
        RayLoader::new(simd).through_pixels(
            self.pinhole.lens,
            x + self.first[0],
            y * self.row_step + self.first[1],
        )
    }

    /// As in [`Lens::pixel_ray`], with the same bits, before it is normalised.
    #[inline(always)]
    fn vectors<S: Simd>(&self, [x, y]: [f32x16<S>; 2]) -> Vectors<S> {
        let Lens { direction, centre, .. } = self.pinhole.lens;
        let (x, y) = (x + self.first[0] - centre[0], y * self.row_step + self.first[1] - centre[1]);
        at_pixels(direction, x, y)
    }
}

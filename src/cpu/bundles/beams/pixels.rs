//! A camera's tiles. Their vectors come straight from the lens, so only the pixels that may have a hit
//! need their rays.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::tile::{BEAMS, GROUPS_IN_A_WAVE, Tile};
use crate::cpu::bundles::facets::Ranges;
use crate::cpu::bundles::view::{Pencil, UNIT};
use crate::cpu::wave::{OFFSETS, TILE};
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::vector::max_abs;
use crate::geometry::{FanOrigin, Lens, OpenEnds, PixelGrid};

/// The waves along each side of a tile. Each is a beam.
pub const SIDE: usize = BEAMS.isqrt();

/// A camera whose rays' lines meet.
#[derive(Clone, Copy)]
pub struct Pinhole<'a> {
    lens: &'a Lens,
    pencil: Pencil,
    /// From the eye to the near plane, in lengths of a vector.
    pub near: f32,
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
        let stray = off_line + UNIT * (max_abs(eye) + 12.0 * near * longest);
        let pencil = Pencil {
            spread: near * longest + stray,
            stray,
            ..Pencil::new(FanOrigin::at(eye), longest, OpenEnds::Neither)
        };
        (near >= 0.0 && stray.is_finite()).then_some(Self { lens, pencil, near })
    }

    /// The same to the far plane.
    pub fn far(&self) -> f32 {
        if self.lens.depth_range > 0.0 { self.near + self.lens.depth_range } else { f32::INFINITY }
    }

    /// As in [`Lens::pixel_ray`], with the same bits, from the centre.
    #[inline(always)]
    fn vectors<S: Simd>(&self, x: f32x16<S>, y: f32x16<S>) -> [f32x16<S>; 3] {
        let ([at_centre, per_x, per_y], mut vectors) = (&self.lens.direction, [x; 3]);
        let (x, y) = (x - self.lens.centre[0], y - self.lens.centre[1]);
        for (axis, vector) in vectors.iter_mut().enumerate() {
            *vector = (x * per_x[axis] + y * per_y[axis]) + at_centre[axis];
        }
        vectors
    }

    /// Bounds the beams of the tile whose top left pixel is `first`.
    #[inline(always)]
    pub fn aim<S: Simd>(
        &self,
        simd: S,
        tile: &mut Tile<S, GROUPS_IN_A_WAVE>,
        (grid, first): (&PixelGrid, usize),
    ) {
        let ([x, y], last) = (grid.centre(first), (TILE - 1) as f32);
        let x = f32x16::simd_from(simd, from_fn(|beam| (beam % SIDE * TILE) as f32)) + x;
        let y = f32x16::simd_from(simd, from_fn(|beam| (beam / SIDE * TILE) as f32))
            * grid.row_step
            + y;
        // Rounding keeps the order of what it rounds, so the extremes are at the corners.
        let mut bounds = [self.vectors(x, y); 2];
        for [right, down] in [[last, 0.0], [0.0, last], [last, last]] {
            let corner = self.vectors(x + right, y + down * grid.row_step);
            for axis in 0..3 {
                (bounds[0][axis], bounds[1][axis]) =
                    (bounds[0][axis].min(corner[axis]), bounds[1][axis].max(corner[axis]));
            }
        }
        tile.take_bounds(bounds, self.pencil.longest);
        (tile.pencil, tile.ranges) = (self.pencil, Ranges::ALL.inverted());

        let (first, [_, right, down]) = (self.vectors(x, y), self.lens.direction);
        tile.lattice = [
            from_fn(|axis| first[axis][0]),
            from_fn(|axis| right[axis]),
            from_fn(|axis| down[axis] * grid.row_step),
        ];

        let across: [[u32x16<S>; 2]; GROUPS_IN_A_WAVE] =
            from_fn(|group| [OFFSETS[0].load(simd, group), OFFSETS[1].load(simd, group)]);
        for (beam, vectors) in
            tile.vectors.as_chunks_mut::<GROUPS_IN_A_WAVE>().0.iter_mut().enumerate()
        {
            for (vectors, [right, down]) in vectors.iter_mut().zip(across) {
                let down = down.cast_signed().to_float::<f32x16<S>>() * grid.row_step;
                *vectors = self
                    .vectors(right.cast_signed().to_float::<f32x16<S>>() + x[beam], down + y[beam]);
            }
        }
    }
}

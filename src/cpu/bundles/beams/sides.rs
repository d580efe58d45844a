//! The box tests of sixteen beams, and of one beam's own rays.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::tile::Tile;
use crate::cpu::bundles::quads::largest;
use crate::cpu::bundles::view::Pencil;
use crate::cpu::slabs::MIN_SLOPE;
use crate::geometry::vector::max_abs;

/// A beam's starts and its directions each lie in a box. So on each axis, its least coordinate must not
/// be over a box's greatest, nor its greatest under the box's least. Each of those bounds `t` by
/// `side * inverse + offset`.
pub struct Sides<S: Simd> {
    inverse: [[f32x16<S>; 3]; 2],
    offset: [[f32x16<S>; 3]; 2],
    /// Whether it is from above.
    is_exit: [[mask32x16<S>; 3]; 2],
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    pub fn new<const GROUPS: usize>(simd: S, tile: &Tile<S, GROUPS>) -> Self {
        let (mut starts, mut headings) = ([[f32x16::splat(simd, 0.0); 3]; 2], tile.bounds);
        let mut least = MIN_SLOPE * tile.pencil.longest;
        if let Some(direction @ [x, y, z]) = tile.pencil.direction {
            let heading = [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)];
            (starts, headings, least) = (tile.bounds, [heading; 2], MIN_SLOPE * max_abs(direction));
        }
        let mut sides = Self {
            inverse: headings,
            offset: starts,
            is_exit: [[mask32x16::splat(simd, false); 3]; 2],
        };
        for axis in 0..3 {
            for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
                // A slope that is too small to invert is turned outwards, which only widens the beam.
                let slope = headings[side][axis] * sign;
                let is_exit = slope.simd_ge(least);
                let inverse = f32x16::splat(simd, sign) / is_exit.select(slope, slope.min(-least));
                sides.is_exit[side][axis] = is_exit;
                sides.inverse[side][axis] = inverse;
                sides.offset[side][axis] = -starts[side][axis] * inverse;
            }
        }
        sides
    }

    /// Where each beam enters a child's box, and whether it does.
    #[inline(always)]
    pub fn enter(
        &self,
        simd: S,
        [low, high]: &[f32x16<S>; 2],
        child: usize,
    ) -> (f32x16<S>, mask32x16<S>) {
        let (mut entry, mut exit) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::MAX));
        for axis in 0..3 {
            for (side, sides) in [high, low].into_iter().enumerate() {
                let t = self.inverse[side][axis]
                    .mul_add(sides[4 * axis + child], self.offset[side][axis]);
                let is_exit = self.is_exit[side][axis];
                (entry, exit) =
                    (is_exit.select(entry, entry.max(t)), is_exit.select(exit.min(t), exit));
            }
        }
        (entry, entry.simd_le(exit))
    }
}

/// A group's rays, each of which meets a side at `t = side * inverse + offset`.
#[derive(Clone, Copy)]
pub struct RaySlabs<S: Simd> {
    inverse: [f32x16<S>; 3],
    offset: [f32x16<S>; 3],
}

impl<S: Simd> RaySlabs<S> {
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        Self { inverse: [f32x16::splat(simd, 0.0); 3], offset: [f32x16::splat(simd, 0.0); 3] }
    }

    #[inline(always)]
    pub fn new(simd: S, pencil: &Pencil, vectors: &[f32x16<S>; 3]) -> Self {
        let mut slabs = Self { inverse: *vectors, offset: [f32x16::splat(simd, 0.0); 3] };
        let least = (largest(*vectors) * MIN_SLOPE).max(f32::MIN_POSITIVE);
        for axis in 0..3 {
            slabs.inverse[axis] = match pencil.direction {
                Some(direction) => {
                    let inverse = direction[axis]
                        .abs()
                        .max(MIN_SLOPE * max_abs(direction))
                        .copysign(direction[axis])
                        .recip();
                    slabs.offset[axis] = -vectors[axis] * inverse;
                    f32x16::splat(simd, inverse)
                }
                None => vectors[axis].abs().max(least).copysign(vectors[axis]).recip(),
            };
        }
        slabs
    }

    /// Whether any ray enters a child's box before its horizon.
    #[inline(always)]
    pub fn any_enters(
        &self,
        simd: S,
        [low, high]: &[f32x16<S>; 2],
        child: usize,
        horizons: f32x16<S>,
    ) -> bool {
        let (mut entry, mut exit) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, f32::INFINITY));
        for axis in 0..3 {
            let a = self.inverse[axis].mul_add(low[4 * axis + child], self.offset[axis]);
            let b = self.inverse[axis].mul_add(high[4 * axis + child], self.offset[axis]);
            (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
        }
        (entry.simd_le(exit) & (entry * horizons).simd_le(1.0)).any_true()
    }
}

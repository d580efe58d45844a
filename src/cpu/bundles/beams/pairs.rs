//! Which groups of a tile's rays may meet which of a pack's triangles.

use std::array::from_fn;
use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use super::pixels::SIDE;
use super::tile::{BEAMS, GROUPS_IN_A_WAVE, Tile};
use crate::cpu::bundles::facets::Facets;
use crate::cpu::bundles::quads::{LANES, affine, linear};
use crate::cpu::lanes::set_bits;
use crate::cpu::wave::TILE;

/// The pixels along each side of a group.
const PATCH: usize = LANES.isqrt();

/// For one triangle after another, a bit for each group.
#[derive(Clone, Copy)]
pub struct Pairs<const GROUPS: usize>([u64; GROUPS]);

impl<const GROUPS: usize> Pairs<GROUPS> {
    pub const NONE: Self = Self([0; GROUPS]);

    /// Each beam looks as far as its horizon, which is NaN for those that do not reach the pack.
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        tile: &Tile<S, GROUPS>,
        facets: &Facets<S>,
        horizons: f32x16<S>,
    ) -> Self {
        // The plane's function must reach `horizon * scale + least`.
        let (least, zero) = (facets.possible.plane[0], f32x4::splat(simd, 0.0));
        let limits = match tile.pencil.direction {
            Some(_) => [zero, least],
            None => [facets.height[0].max(0.0), least.min(0.0)],
        };
        match tile.is_sparse() {
            true => Self::of_boxes(tile, facets, (horizons, limits)),
            false => Self::of_pixels(simd, tile, facets, (horizons, limits)),
        }
    }

    /// Each function is greatest at a corner of the box around a beam's vectors.
    #[inline(always)]
    fn of_boxes<S: Simd>(
        tile: &Tile<S, GROUPS>,
        facets: &Facets<S>,
        (horizons, [scale, least]): (f32x16<S>, [f32x4<S>; 2]),
    ) -> Self {
        let ([middle, half], [x, y, z], mut pairs) = (&tile.boxes, facets.slopes, Self::NONE);
        // From memory, each lane is spread for free.
        let (steepness, scale, least) = black_box(([x.abs(), y.abs(), z.abs()], scale, least));
        for triangle in 0..4 {
            let mut most = [middle[0]; 4];
            for (function, most) in most.iter_mut().enumerate() {
                let lane = 4 * function + triangle;
                let steepness = [steepness[0][lane], steepness[1][lane], steepness[2][lane]];
                *most = affine(half, steepness, facets.at::<true>([function, triangle], middle));
            }
            let may = most[0].min(most[1]).min(most[2]).simd_ge(facets.possible.edge[triangle])
                & most[3].simd_ge(horizons.mul_add(scale[triangle], least[triangle]));
            pairs.0[0] |= may.to_bitmask() << (BEAMS * triangle);
        }
        pairs
    }

    /// Each function is affine in the pixel too. A vector holds the groups of one row of beams.
    #[inline(always)]
    fn of_pixels<S: Simd>(
        simd: S,
        tile: &Tile<S, GROUPS>,
        facets: &Facets<S>,
        (horizons, [scale, least]): (f32x16<S>, [f32x4<S>; 2]),
    ) -> Self {
        let [corner, right, down] = tile.lattice;
        let [corner, right, down] = [
            linear(&facets.slopes, corner),
            linear(&facets.slopes, right),
            linear(&facets.slopes, down),
        ];
        // Three times an edge's error covers the rounding of all this, for the plane too.
        let corner = f32x16::block_splat(facets.possible.edge).mul_add(-3.0, corner);
        let most = (right.max(0.0) + down.max(0.0)).mul_add((PATCH - 1) as f32, corner);
        let [most, right, down] = black_box([most, right, down]);

        let x = f32x16::simd_from(
            simd,
            from_fn(|group| (group / GROUPS_IN_A_WAVE * TILE + group % 2 * PATCH) as f32),
        );
        let y = f32x16::simd_from(simd, from_fn(|group| (group / 2 % 2 * PATCH) as f32));
        let (upper, lower) = horizons.interleave(horizons);
        let ((a, b), (c, d), mut pairs) =
            (upper.interleave(upper), lower.interleave(lower), Self::NONE);
        for (triangle, pairs) in pairs.0.iter_mut().enumerate().take(4) {
            let mut values = [x; 4];
            for (function, value) in values.iter_mut().enumerate() {
                let lane = 4 * function + triangle;
                *value = x.mul_add(right[lane], y.mul_add(down[lane], most[lane]));
            }
            let rows: [_; SIDE] = [a, b, c, d];
            for (row, horizons) in rows.into_iter().enumerate() {
                let may =
                    values[0].min(values[1]).min(values[2]).simd_ge(facets.possible.edge[triangle])
                        & values[3].simd_ge(horizons.mul_add(scale[triangle], least[triangle]));
                *pairs |= may.to_bitmask() << (LANES * row);
                for (function, value) in values.iter_mut().enumerate() {
                    *value = f32x16::splat(simd, TILE as f32)
                        .mul_add(down[4 * function + triangle], *value);
                }
            }
        }
        pairs
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Visits each triangle and group.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        for (index, &word) in self.0.iter().enumerate() {
            for pair in set_bits(word).map(|bit| index * 64 + bit % 64) {
                visit(pair / (BEAMS * GROUPS) % 4, pair % (BEAMS * GROUPS));
            }
        }
    }
}

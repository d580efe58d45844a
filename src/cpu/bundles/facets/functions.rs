//! The values of facets at rays' vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::{Facets, PLANE};
use crate::cpu::bundles::vectors::{LANES, Vectors, abs, affine, linear};
use crate::cpu::bundles::view::UNIT;

impl<S: Simd> Facets<S> {
    /// Lets each lane of `vectors` meet the triangle in the same lane.
    #[inline(always)]
    pub fn each(&self) -> Functions<'_, S, false> {
        Functions { facets: self, lane: 0 }
    }

    /// Lets every lane meet one triangle.
    #[inline(always)]
    pub fn one(&self, triangle: usize) -> Functions<'_, S, true> {
        Functions { facets: self, lane: triangle % LANES }
    }
}

/// The functions of `ONE` triangle in every lane, or of each in its own. Unless they are `AFFINE`,
/// their constants are taken to be zero.
pub struct Functions<'a, S: Simd, const ONE: bool> {
    facets: &'a Facets<S>,
    lane: usize,
}

impl<S: Simd, const ONE: bool> Functions<'_, S, ONE> {
    #[inline(always)]
    fn pick(&self, values: &f32x16<S>) -> f32x16<S> {
        if ONE { f32x16::splat(values.simd, values[self.lane]) } else { *values }
    }

    #[inline(always)]
    pub fn at<const AFFINE: bool>(&self, function: usize, vectors: &Vectors<S>) -> f32x16<S> {
        let [x, y, z] = &self.facets.slopes[function];
        let slopes = &[self.pick(x), self.pick(y), self.pick(z)];
        match AFFINE {
            true => affine(vectors, slopes, self.pick(&self.facets.constants[function])),
            false => linear(vectors, slopes),
        }
    }

    /// The least of the edges.
    #[inline(always)]
    pub fn inset<const AFFINE: bool>(&self, vectors: &Vectors<S>) -> f32x16<S> {
        let first = self.at::<AFFINE>(0, vectors);
        first.min(self.at::<AFFINE>(1, vectors)).min(self.at::<AFFINE>(2, vectors))
    }

    /// The lanes whose ray from an apex surely hits its triangle, and those whose ray may. One that
    /// is not `RANGED` has nothing to ask of the plane.
    #[inline(always)]
    pub fn judge<const RANGED: bool>(&self, vectors: &Vectors<S>) -> [mask32x16<S>; 2] {
        let (Facets { sure, possible, .. }, inset) = (self.facets, self.inset::<false>(vectors));
        let is_sure = inset.simd_gt(self.pick(&sure.edge));
        let may = inset.simd_ge(self.pick(&possible.edge));
        if !RANGED {
            return [is_sure, may];
        }
        let (plane, [low, high], [least, most]) =
            (self.at::<false>(PLANE, vectors), &sure.plane, &possible.plane);
        [
            is_sure & plane.simd_gt(self.pick(low)) & plane.simd_lt(self.pick(high)),
            may & plane.simd_ge(self.pick(least)) & plane.simd_le(self.pick(most)),
        ]
    }

    /// The same, of [folded](Facets::folded) facets. The plane has upper limits only if it `is_ranged`.
    #[inline(always)]
    pub fn judge_folded(&self, vectors: &Vectors<S>, is_ranged: bool) -> [mask32x16<S>; 2] {
        let (Facets { sure, possible, .. }, plane) = (self.facets, self.at::<true>(PLANE, vectors));
        let least = self.inset::<true>(vectors).min(plane);
        let (is_sure, may) =
            (least.simd_gt(self.pick(&sure.edge)), least.simd_ge(self.pick(&possible.edge)));
        match is_ranged {
            true => [
                is_sure & plane.simd_lt(self.pick(&sure.plane[1])),
                may & plane.simd_le(self.pick(&possible.plane[1])),
            ],
            false => [is_sure, may],
        }
    }

    /// The most that a function reaches in a box of vectors.
    #[inline(always)]
    pub fn most<const AFFINE: bool>(
        &self,
        function: usize,
        [middle, half]: &[Vectors<S>; 2],
    ) -> f32x16<S> {
        affine(&abs(&self.facets.slopes[function]), half, self.at::<AFFINE>(function, middle))
    }
}

/// The middle and the half side of a box of vectors on one axis. It is widened to cover the rounding
/// of a function at its corner.
#[inline(always)]
pub fn middle_and_half([low, high]: [f32; 2], longest: f32) -> [f32; 2] {
    [(low + high) * 0.5, (high - low) * 0.5 + 12.0 * UNIT * longest]
}

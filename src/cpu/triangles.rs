//! Four triangles at a time. Twin of `shaders/mesh.wgsl`.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};

use super::corners::{edge, span};
use super::ends::clears_ends;
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;

/// Far more than the rounding of a `t`, as a share of the largest in its triangle.
const MARGIN: f32 = 1.0 / (1 << 16) as f32;

/// A bit for each of a pack's triangles that a ray with this [slack](crate::scene::Margins) may hit.
#[inline(always)]
pub fn candidates<S: Simd>(simd: S, (ray, slack): (&ShearedRay, f32), pack: &TrianglePack) -> u32 {
    let [a, b, c] = &pack.corners;
    let unused = u32x4::simd_from(simd, pack.indices).simd_eq(TrianglePack::UNUSED);
    let sheared = [shear(simd, ray, a), shear(simd, ray, b), shear(simd, ray, c)];
    (may_cross(&sheared, span(&sheared) * slack) & !unused).to_bitmask() as u32
}

/// Those of the boxes of a pack's triangles.
#[inline(always)]
pub fn longest_sides<S: Simd>(simd: S, pack: &TrianglePack) -> f32x4<S> {
    let ([a, b, c], mut longest) = (&pack.corners, f32x4::splat(simd, 0.0));
    for axis in 0..3 {
        let (a, b, c) = (
            f32x4::simd_from(simd, a[axis]),
            f32x4::simd_from(simd, b[axis]),
            f32x4::simd_from(simd, c[axis]),
        );
        longest = longest.max(a.max(b).max(c) - a.min(b).min(c));
    }
    longest
}

/// Whether the ray [surely crosses](surely_crosses) any of a pack's triangles.
#[inline(always)]
pub fn any_is_sure<S: Simd>(
    simd: S,
    (ray, [reach, end]): (&ShearedRay, [f32; 2]),
    pack: &TrianglePack,
    [t_min, t_max]: [f32; 2],
    culls: bool,
) -> bool {
    let [a, b, c] = &pack.corners;
    let sheared = [shear(simd, ray, a), shear(simd, ray, b), shear(simd, ray, c)];
    let (speed, range) =
        (f32x4::splat(simd, ray.speed), [f32x4::splat(simd, t_min), f32x4::splat(simd, t_max)]);
    let mut is_sure = surely_crosses(&sheared, speed, range, SimdMask::splat(simd, culls));
    if reach > 0.0 {
        is_sure &= clears_ends(&sheared, [f32x4::splat(simd, reach), f32x4::splat(simd, end)]);
    }
    is_sure.any_true()
}

/// Whether [`ShearedRay::crossing`] is sure to give a hit that the query takes: the ray is clear of
/// the edges, and all of the triangle is in the range. It may yet lie at an end.
#[inline(always)]
pub fn surely_crosses<S: Simd, V: SimdFloat<S, Element = f32>>(
    [a, b, c]: &[[V; 3]; 3],
    speed: V,
    [t_min, t_max]: [V; 2],
    culls: V::Mask,
) -> V::Mask {
    let (bc, ca, ab) = (edge(b, c), edge(c, a), edge(a, b));
    let (left, right) = (bc.min(ca).min(ab).simd_gt(0.0), bc.max(ca).max(ab).simd_lt(0.0));
    let is_front = left ^ speed.simd_gt(0.0);
    let per_depth = speed.recip();
    let (a, b, c) = (a[2] * per_depth, b[2] * per_depth, c[2] * per_depth);
    let (low, high) = (a.min(b).min(c), a.max(b).max(c));
    let margin = high * MARGIN + f32::MIN_POSITIVE;
    // An edge that overflowed says nothing of the weights.
    ((left | right) & (is_front | !culls) & (bc + ca + ab).is_finite())
        & ((low - margin).simd_gt(t_min) & (high + margin).simd_lt(t_max))
}

/// Whether a ray may cross a triangle whose corners are sheared, or pass within an area of `margin`.
///
/// Rounding the two products of an edge can make them equal but cannot swap them, so a sign that is
/// not zero is right.
#[inline(always)]
pub fn may_cross<S: Simd, V: SimdFloat<S, Element = f32>>(
    [a, b, c]: &[[V; 3]; 3],
    margin: V,
) -> V::Mask {
    let (bc, ca, ab) = (edge(b, c), edge(c, a), edge(a, b));
    // Whether `min` and `max` pass a NaN on or over, they rule out no hit.
    !(bc.max(ca).max(ab).simd_gt(margin) & bc.min(ca).min(ab).simd_lt(-margin))
}

#[inline(always)]
fn shear<S: Simd>(simd: S, ray: &ShearedRay, corner: &[[f32; 4]; 3]) -> [f32x4<S>; 3] {
    let x = f32x4::simd_from(simd, corner[ray.axes[0]]) - ray.origin[0];
    let y = f32x4::simd_from(simd, corner[ray.axes[1]]) - ray.origin[1];
    let depth = f32x4::simd_from(simd, corner[ray.axes[2]]) - ray.origin[2];
    [x - depth * ray.slope[0], y - depth * ray.slope[1], depth]
}

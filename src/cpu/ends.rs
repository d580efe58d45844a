//! Whether an open end of a ray lies on a triangle, where SIMD can be sure of what
//! [`MeshRay::meet`](crate::scene::MeshRay::meet) would find.

use fearless_simd::prelude::*;

use super::corners::{Corners, difference, edge, span};
use super::lanes::{dot, max_abs};
use crate::geometry::rounding::{NOISE, ROUNDING};

/// Below this, a product of five lengths may have lost its digits.
const LEAST_PRODUCT: f32 = 1.0 / (1u128 << 100) as f32;

/// Whether both ends are plainly off a sheared triangle's plane. `reach` is that of the ray's
/// [margins](crate::scene::Margins), and `end` the depth of its end, or 0.
#[inline(always)]
pub fn clears_ends<S: Simd, V: SimdFloat<S, Element = f32>>(
    sheared @ [a, b, c]: &[[V; 3]; 3],
    [reach, end]: [V; 2],
) -> V::Mask {
    let (bc, ca, ab) = (edge(b, c), edge(c, a), edge(a, b));
    // The height above the plane, times twice the triangle's area.
    let volume = bc * a[2] + ca * b[2] + ab * c[2];
    let least = volume.abs().min((volume - end * (bc + ca + ab)).abs());
    let (low, high) = (a[2].min(b[2]).min(c[2]), a[2].max(b[2]).max(c[2]));
    let side = span(sheared) * 2.0 + (high - low);
    let bound = reach * (8.0 * ROUNDING) * side * (side + high.max(-low) + end.abs());
    least.simd_gt(bound) | reach.simd_eq(0.0)
}

/// Whether a point is surely on a triangle, and whether it is surely off its plane.
///
/// `weights` give the ray's crossing at any scale. Heights are measured from there, so that a sliver's
/// poor normal does no harm. The point's sizes are at least `sizes` and at most `reach`.
#[inline(always)]
pub fn judge<S: Simd>(
    corners: &Corners<S>,
    weights: &[S::f32s; 3],
    (point, sizes, reach): (&[S::f32s; 3], &[S::f32s; 3], S::f32s),
) -> [S::mask32s; 2] {
    let [a, b, c] = [
        difference(&corners[0], point),
        difference(&corners[1], point),
        difference(&corners[2], point),
    ];
    let (p, q) = (difference(&corners[1], &corners[0]), difference(&corners[2], &corners[0]));
    let (mut normal, mut way, mut margins, mut blurs) = (a, a, a, a);
    for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
        let (left, right) = (p[j] * q[k], p[k] * q[j]);
        let (low, high) = (a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i]));
        (normal[i], way[i]) = (left - right, dot(weights, &[a[i], b[i], c[i]]));
        (margins[i], blurs[i]) =
            (sizes[i] + high.max(-low), (left.abs() + right.abs()) * way[i].abs());
    }
    let (height, total) = (dot(&normal, &way).abs(), (weights[0] + weights[1] + weights[2]).abs());
    let (size, largest) = ([normal[0].abs(), normal[1].abs(), normal[2].abs()], max_abs(&margins));
    let sum = size[0] + size[1] + size[2];

    // Half of the tolerance is left for the rounding here.
    let least = (dot(&size, &margins) + sum * largest * (0.25 * NOISE)) * total * (0.5 * ROUNDING);
    let is_on = (height + (blurs[0] + blurs[1] + blurs[2]) * ROUNDING).simd_lt(least)
        & (least.simd_gt(LEAST_PRODUCT) & least.is_finite());
    let (side, distance) = (max_abs(&p) + max_abs(&q), max_abs(&way));
    // The crossing is within rounding of the point, or nearer to it than to any edge.
    let inset = weights[0].abs().min(weights[1].abs()).min(weights[2].abs());
    let is_in_outline =
        distance.simd_le(total * largest * ROUNDING) | (distance * side * 8.0).simd_lt(inset * sum);
    let most = (sum * total + distance * side * 5.0) * reach * (2.0 * ROUNDING);
    [is_on & is_in_outline, height.simd_gt(most + LEAST_PRODUCT)]
}

//! Four triangles at a time. Twin of `shaders/mesh.wgsl`.

use std::ops::{Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};

use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;

/// A bit for each of a pack's triangles that the ray may hit.
#[inline(always)]
pub fn candidates<S: Simd>(simd: S, ray: &ShearedRay, pack: &TrianglePack) -> u32 {
    let [a, b, c] = &pack.corners;
    let unused = u32x4::simd_from(simd, pack.indices).simd_eq(TrianglePack::UNUSED);
    let sheared = [shear(simd, ray, a), shear(simd, ray, b), shear(simd, ray, c)];
    (may_cross(&sheared) & !unused).to_bitmask() as u32
}

/// Whether a ray may cross a triangle whose corners are sheared.
///
/// Rounding the two products of an edge can make them equal but cannot swap them, so a sign that is
/// not zero is right.
#[inline(always)]
pub fn may_cross<S: Simd, V: SimdFloat<S, Element = f32>>([a, b, c]: &[[V; 3]; 3]) -> V::Mask {
    let (bc, ca, ab) = (edge(b, c), edge(c, a), edge(a, b));
    let any_left = bc.simd_gt(0.0) | ca.simd_gt(0.0) | ab.simd_gt(0.0);
    let any_right = bc.simd_lt(0.0) | ca.simd_lt(0.0) | ab.simd_lt(0.0);
    !(any_left & any_right)
}

#[inline(always)]
fn shear<S: Simd>(simd: S, ray: &ShearedRay, corner: &[[f32; 4]; 3]) -> [f32x4<S>; 3] {
    let x = f32x4::simd_from(simd, corner[ray.axes[0]]) - ray.origin[0];
    let y = f32x4::simd_from(simd, corner[ray.axes[1]]) - ray.origin[1];
    let depth = f32x4::simd_from(simd, corner[ray.axes[2]]) - ray.origin[2];
    [x - depth * ray.slope[0], y - depth * ray.slope[1], depth]
}

#[inline(always)]
pub fn edge<V: Copy + Mul<Output = V> + Sub<Output = V>>(from: &[V; 3], to: &[V; 3]) -> V {
    from[0] * to[1] - from[1] * to[0]
}

//! Four triangles against one ray, or one against a packet. Twin of `shaders/mesh.wgsl`.

use std::ops::{Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u32x4};

use super::lanes::{RayLanes, splat3};
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;

/// A pack's triangles in a ray's sheared space.
pub struct ShearedPack<S: Simd> {
    /// By corner, then x, y and depth.
    corners: [[f32x4<S>; 3]; 3],
    unused: mask32x4<S>,
}

impl<S: Simd> ShearedPack<S> {
    #[inline(always)]
    pub fn new(simd: S, ray: &ShearedRay, pack: &TrianglePack) -> Self {
        let [a, b, c] = &pack.corners;
        Self {
            corners: [shear(simd, ray, a), shear(simd, ray, b), shear(simd, ray, c)],
            unused: u32x4::simd_from(simd, pack.indices).simd_eq(TrianglePack::UNUSED),
        }
    }

    /// A bit for each triangle that the ray may hit.
    ///
    /// Rounding the two products of an edge can make them equal but cannot swap them, so a sign
    /// that is not zero is right.
    #[inline(always)]
    pub fn candidates(&self) -> u64 {
        let [a, b, c] = &self.corners;
        let (bc, ca, ab) = (edge(b, c), edge(c, a), edge(a, b));
        let any_left = bc.simd_gt(0.0) | ca.simd_gt(0.0) | ab.simd_gt(0.0);
        let any_right = bc.simd_lt(0.0) | ca.simd_lt(0.0) | ab.simd_lt(0.0);
        (!(any_left & any_right | self.unused)).to_bitmask()
    }
}

#[inline(always)]
fn shear<S: Simd>(simd: S, ray: &ShearedRay, corner: &[[f32; 4]; 3]) -> [f32x4<S>; 3] {
    let x = f32x4::simd_from(simd, corner[ray.axes[0]]) - ray.origin[0];
    let y = f32x4::simd_from(simd, corner[ray.axes[1]]) - ray.origin[1];
    let depth = f32x4::simd_from(simd, corner[ray.axes[2]]) - ray.origin[2];
    [x - depth * ray.slope[0], y - depth * ray.slope[1], depth]
}

#[inline(always)]
fn edge<V: Copy + Mul<Output = V> + Sub<Output = V>>(from: &[V; 3], to: &[V; 3]) -> V {
    from[0] * to[1] - from[1] * to[0]
}

/// A [`ShearedRay`] in each lane, with the same bits.
pub struct ShearedLanes<S: Simd> {
    simd: S,
    /// The lanes whose depth runs along x, and along y. In the rest it runs along z.
    main_axis: [S::mask32s; 2],
    origin: [S::f32s; 3],
    slope: [S::f32s; 2],
    speed: S::f32s,
}

impl<S: Simd> ShearedLanes<S> {
    #[inline(always)]
    pub fn new(simd: S, rays: &RayLanes<S>) -> Self {
        let [x, y, z] = rays.direction;
        let along_x = !x.abs().simd_lt(y.abs().max(z.abs()));
        let main_axis = [along_x, !along_x & !y.abs().simd_lt(z.abs())];
        let [x, y, speed] = reorder::<S>(main_axis, rays.direction);
        let origin = reorder::<S>(main_axis, rays.origin);
        Self { simd, main_axis, origin, slope: [x / speed, y / speed], speed }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> ShearedRay {
        let is_main = |axis: usize| (self.main_axis[axis].to_bitmask() >> lane & 1) as usize;
        let ([x, y, z], [slope_x, slope_y]) = (&self.origin, &self.slope);
        ShearedRay {
            axes: ShearedRay::AXES[2 - 2 * is_main(0) - is_main(1)],
            origin: [x[lane], y[lane], z[lane]],
            slope: [slope_x[lane], slope_y[lane]],
            speed: self.speed[lane],
        }
    }

    /// A bit for each lane that may hit one of a pack's triangles, as in [`ShearedPack::candidates`].
    #[inline(always)]
    pub fn candidates(&self, pack: &TrianglePack, triangle: usize) -> u64 {
        let [a, b, c] = &pack.corners;
        let (a, b, c) = (self.shear(a, triangle), self.shear(b, triangle), self.shear(c, triangle));
        let (bc, ca, ab) = (edge(&b, &c), edge(&c, &a), edge(&a, &b));
        let any_left = bc.simd_gt(0.0) | ca.simd_gt(0.0) | ab.simd_gt(0.0);
        let any_right = bc.simd_lt(0.0) | ca.simd_lt(0.0) | ab.simd_lt(0.0);
        (!(any_left & any_right)).to_bitmask()
    }

    #[inline(always)]
    fn shear(&self, [x, y, z]: &[[f32; 4]; 3], triangle: usize) -> [S::f32s; 3] {
        let corner = splat3(self.simd, &[x[triangle], y[triangle], z[triangle]]);
        let [x, y, depth] = reorder::<S>(self.main_axis, corner);
        let (x, y, depth) = (x - self.origin[0], y - self.origin[1], depth - self.origin[2]);
        [x - depth * self.slope[0], y - depth * self.slope[1], depth]
    }
}

/// Puts each lane's coordinates in the order of its [`ShearedRay::axes`].
#[inline(always)]
fn reorder<S: Simd>([along_x, along_y]: [S::mask32s; 2], [x, y, z]: [S::f32s; 3]) -> [S::f32s; 3] {
    [
        along_x.select(y, along_y.select(z, x)),
        along_x.select(z, along_y.select(x, y)),
        along_x.select(x, along_y.select(y, z)),
    ]
}

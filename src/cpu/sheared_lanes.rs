//! One triangle against a packet of rays.

use fearless_simd::prelude::*;

use super::lanes::{RayLanes, splat3};
use super::triangles::edge;
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;

/// Far more than the rounding of a `t`, as a share of the largest in its triangle.
const MARGIN: f32 = 1.0 / (1 << 16) as f32;

/// A [`ShearedRay`] in each lane, with the same bits.
pub struct ShearedLanes<S: Simd> {
    simd: S,
    /// The lanes whose depth runs along x, and along y. In the rest it runs along z.
    main_axis: [S::mask32s; 2],
    /// The axes of all the rays that count, if they agree.
    common_axes: Option<[usize; 3]>,
    origin: [S::f32s; 3],
    slope: [S::f32s; 2],
    speed: S::f32s,
}

impl<S: Simd> ShearedLanes<S> {
    /// Only the rays in `lanes` count.
    #[inline(always)]
    pub fn new(simd: S, rays: &RayLanes<S>, lanes: u64) -> Self {
        let [x, y, z] = rays.direction;
        let along_x = !x.abs().simd_lt(y.abs().max(z.abs()));
        let main_axis = [along_x, !along_x & !y.abs().simd_lt(z.abs())];
        let [x, y, speed] = reorder::<S>(main_axis, rays.direction);
        let origin = reorder::<S>(main_axis, rays.origin);
        let common_axes =
            match [main_axis[0].to_bitmask() & lanes, main_axis[1].to_bitmask() & lanes] {
                [0, 0] => Some(ShearedRay::AXES[2]),
                [x, _] if x == lanes => Some(ShearedRay::AXES[0]),
                [_, y] if y == lanes => Some(ShearedRay::AXES[1]),
                _ => None,
            };
        Self { simd, main_axis, common_axes, origin, slope: [x / speed, y / speed], speed }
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

    /// One of a pack's triangles, as each ray sees it.
    #[inline(always)]
    pub fn look(&self, pack: &TrianglePack, triangle: usize) -> Sighting<S> {
        let [a, b, c] = &pack.corners;
        let (a, b, c) = match self.common_axes {
            Some([x, y, z]) => (
                self.shear(self.splat([&a[x], &a[y], &a[z]], triangle)),
                self.shear(self.splat([&b[x], &b[y], &b[z]], triangle)),
                self.shear(self.splat([&c[x], &c[y], &c[z]], triangle)),
            ),
            None => (
                self.shear(reorder::<S>(self.main_axis, self.splat(a.each_ref(), triangle))),
                self.shear(reorder::<S>(self.main_axis, self.splat(b.each_ref(), triangle))),
                self.shear(reorder::<S>(self.main_axis, self.splat(c.each_ref(), triangle))),
            ),
        };
        Sighting { edges: [edge(&b, &c), edge(&c, &a), edge(&a, &b)], depths: [a[2], b[2], c[2]] }
    }

    /// A bit for each lane that [`ShearedRay::crossing`] is sure to give a hit within the range:
    /// the ray is clear of the edges, and all of the triangle is in the range.
    #[inline(always)]
    pub fn sure_hits(
        &self,
        sighting: &Sighting<S>,
        [t_min, t_max]: [S::f32s; 2],
        cull_back: bool,
    ) -> u64 {
        let Sighting { edges: [bc, ca, ab], depths: [a, b, c] } = *sighting;
        let left = bc.simd_gt(0.0) & ca.simd_gt(0.0) & ab.simd_gt(0.0);
        let right = bc.simd_lt(0.0) & ca.simd_lt(0.0) & ab.simd_lt(0.0);
        let inside = match cull_back {
            true => left & self.speed.simd_lt(0.0) | right & self.speed.simd_gt(0.0),
            false => left | right,
        };
        let (a, b, c) = (a / self.speed, b / self.speed, c / self.speed);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let margin = high * MARGIN + f32::MIN_POSITIVE;
        // An edge that overflowed says nothing of the weights.
        let is_finite = (bc + ca + ab).is_finite();
        (inside & is_finite & (low - margin).simd_gt(t_min) & (high + margin).simd_lt(t_max))
            .to_bitmask()
    }

    #[inline(always)]
    fn splat(&self, [x, y, z]: [&[f32; 4]; 3], triangle: usize) -> [S::f32s; 3] {
        splat3(self.simd, &[x[triangle], y[triangle], z[triangle]])
    }

    #[inline(always)]
    fn shear(&self, [x, y, depth]: [S::f32s; 3]) -> [S::f32s; 3] {
        let (x, y, depth) = (x - self.origin[0], y - self.origin[1], depth - self.origin[2]);
        [x - depth * self.slope[0], y - depth * self.slope[1], depth]
    }
}

/// A triangle in the sheared space of each ray.
pub struct Sighting<S: Simd> {
    edges: [S::f32s; 3],
    depths: [S::f32s; 3],
}

impl<S: Simd> Sighting<S> {
    /// A bit for each lane that may hit it. As for a pack, a sign that is not zero is right.
    #[inline(always)]
    pub fn candidates(&self) -> u64 {
        let [bc, ca, ab] = self.edges;
        let any_left = bc.simd_gt(0.0) | ca.simd_gt(0.0) | ab.simd_gt(0.0);
        let any_right = bc.simd_lt(0.0) | ca.simd_lt(0.0) | ab.simd_lt(0.0);
        (!(any_left & any_right)).to_bitmask()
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

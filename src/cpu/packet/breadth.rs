//! A quick look that spares scattered rays a trial as a packet, which would cost many times their own
//! traversal.

use fearless_simd::prelude::*;

use crate::cpu::lanes::{dot, splat3};
use crate::cpu::wave::Wave;
use crate::geometry::Bounds;
use crate::geometry::vector::sub;

/// The cosine of the widest angle between rays that are tried.
const LEAST_COSINE: f32 = 0.7;
/// How far apart they may pass the scene's centre, as a share of its diagonal.
const MOST_BREADTH: f32 = 0.25;

pub struct Gauge {
    centre: [f32; 3],
    most_breadth: f32,
}

impl Gauge {
    pub fn new(scene: &Bounds) -> Self {
        Self { centre: scene.centre(), most_breadth: MOST_BREADTH * scene.diagonal() }
    }

    /// Whether the rays of a wave's first group run side by side. The wave must have some.
    #[inline(always)]
    pub fn finds_narrow<S: Simd>(&self, simd: S, wave: &Wave) -> bool {
        let first = wave.live.0.trailing_zeros() as usize;
        let (group, leader) = (first / S::f32s::LEN, wave.rays.get(first));
        let (rays, heading) = (wave.rays.load(simd, group), splat3(simd, &leader.direction()));
        let (along, squares) =
            (dot(&rays.direction, &heading), dot(&rays.direction, &rays.direction));
        let is_aligned =
            (along * along.abs()).simd_ge(squares * dot(&heading, &heading) * LEAST_COSINE.powi(2));

        // Each ray is taken as far along the leader as the centre is, unless that ends sooner.
        let (to_centre, forward) = (sub(self.centre, leader.origin()), leader.direction());
        let t =
            (dot(&to_centre, &forward) / dot(&forward, &forward)).min(wave.t_max[first]).max(0.0);
        let [x, y, z] = splat3(simd, &leader.point_at(t));
        let ([ox, oy, oz], [dx, dy, dz]) = (rays.origin, rays.direction);
        let gap = [ox - x, oy - y, oz - z];
        let t = -dot(&gap, &heading) / along;
        let gap = [gap[0] + dx * t, gap[1] + dy * t, gap[2] + dz * t];
        let is_close = dot(&gap, &gap).simd_le(self.most_breadth.powi(2));
        wave.live.lanes::<S>(group) & !(is_aligned & is_close).to_bitmask() == 0
    }
}

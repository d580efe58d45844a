//! One rectangle against a group of rays.

use fearless_simd::prelude::*;

use super::lanes::{PlaneLanes, RayLanes, dot, max_abs, set_bits, splat3};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::{Crossing, WorldRect};
use crate::scene::record::ShapeRecord;

/// `WorldRect::crossing` for each lane, with the same bits.
pub struct RectCrossings<S: Simd> {
    /// A bit for each lane whose crossing the query takes, and one for each that meets the front.
    pub found: u64,
    front: u64,
    t: S::f32s,
    uv: [S::f32s; 2],
}

impl<S: Simd> RectCrossings<S> {
    #[inline(always)]
    pub fn new(
        simd: S,
        shape: &ShapeRecord,
        rays: &RayLanes<S>,
        [t_min, t_max]: [S::f32s; 2],
        cull_back: bool,
    ) -> Self {
        let (rect, o, d) = (shape.rect(), rays.origin, rays.direction);
        let (t, approach) = PlaneLanes::splat(simd, &rect.plane).crossing(rays);
        let point = [o[0] + d[0] * t, o[1] + d[1] * t, o[2] + d[2] * t];
        let (x, y) =
            (dot(&point, &splat3(simd, &rect.axes[0])), dot(&point, &splat3(simd, &rect.axes[1])));
        let [left, bottom, right, top] = rect.padded;
        let inside = x.simd_ge(left) & y.simd_ge(bottom) & x.simd_lt(right) & y.simd_lt(top);
        let in_range = t.simd_ge(t_min) & t.simd_le(t_max);
        let facing = PlaneLanes::<S>::is_facing(approach, cull_back);
        Self {
            found: (inside & in_range & facing).to_bitmask(),
            front: approach.simd_lt(0.0).to_bitmask(),
            t: t.abs(),
            uv: [(x - rect.axes[0][3]) * rect.unscale[0], (y - rect.axes[1][3]) * rect.unscale[1]],
        }
    }

    /// Those of some `lanes`, in a group that starts at ray `first`.
    #[inline(always)]
    pub fn hits(&self, first: usize, lanes: u64) -> RectHits<'_> {
        let (t, uv) = (self.t.as_slice(), [self.uv[0].as_slice(), self.uv[1].as_slice()]);
        RectHits { first, lanes, front: self.front, t, uv }
    }
}

/// The lanes that [`WorldRect::holds_an_end`] does not rule out at once.
#[inline(always)]
pub fn may_start_on<S: Simd>(simd: S, rect: &WorldRect, rays: &RayLanes<S>) -> u64 {
    let height = dot(&rays.origin, &splat3(simd, &rect.plane.normal())) + rect.plane.distance();
    let size = max_abs(&rays.origin) * 2.0 + rect.position_size();
    (!height.abs().simd_gt(size * ROUNDING)).to_bitmask()
}

/// A group's hits on one rectangle, whatever the SIMD level.
pub struct RectHits<'a> {
    first: usize,
    lanes: u64,
    front: u64,
    t: &'a [f32],
    uv: [&'a [f32]; 2],
}

impl RectHits<'_> {
    /// Each with its ray.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Crossing)> {
        set_bits(self.lanes).map(|lane| (self.first + lane, self.get(lane)))
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> Crossing {
        Crossing {
            t: self.t[lane],
            uv: [self.uv[0][lane], self.uv[1][lane]],
            front: self.front >> lane & 1 != 0,
        }
    }
}

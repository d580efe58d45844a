//! What each ray of a group may hit.

use fearless_simd::prelude::*;

use super::collect::NOWHERE;
use super::lanes::{RayLanes, load_quads, set_bits};
use crate::geometry::{RayFilter, Rays};

/// A [`RayFilter`] in each lane, already narrowed by the query and by the ray's own end.
#[derive(Clone, Copy)]
pub struct FilterLanes<S: Simd> {
    /// Its sign bit is clear.
    pub t_min: S::f32s,
    /// Finite, and negative in lanes that can hit nothing.
    pub t_max: S::f32s,
    pub mask: S::u32s,
    pub ignore: S::u32s,
}

impl<S: Simd> FilterLanes<S> {
    /// For the rays in `lanes`, of which only those `in_use` count. `place` gives each one's index.
    #[inline(always)]
    pub fn load(
        simd: S,
        query: &RayFilter,
        (lanes, in_use): (&RayLanes<S>, S::mask32s),
        (rays, place): (&Rays<'_>, impl Fn(usize) -> usize),
    ) -> Self {
        let mut filters = Self::splat(simd, query);
        if rays.filters.is_some() {
            for lane in set_bits(in_use.to_bitmask()) {
                let RayFilter { t_min, t_max, mask, ignore } =
                    rays.filter(place(lane)).within(query);
                (filters.t_min[lane], filters.t_max[lane]) = (t_min, t_max);
                (filters.mask[lane], filters.ignore[lane]) = (mask, ignore);
            }
        }
        filters.along(lanes, lanes.is_valid() & in_use)
    }

    #[inline(always)]
    pub fn splat(simd: S, filter: &RayFilter) -> Self {
        Self {
            t_min: S::f32s::splat(simd, filter.t_min),
            t_max: S::f32s::splat(simd, filter.t_max),
            mask: S::u32s::splat(simd, filter.mask),
            ignore: S::u32s::splat(simd, filter.ignore),
        }
    }

    /// The first of `filters`, which must fill the lanes.
    #[inline(always)]
    pub fn of_each(simd: S, filters: &[RayFilter]) -> Self {
        let [t_min, t_max, mask, ignore] = load_quads(simd, bytemuck::cast_slice(filters));
        Self { t_min, t_max, mask: mask.to_bits(), ignore: ignore.to_bits() }
    }

    /// Narrowed by the rays' own ends. Only those that are `live` can hit anything.
    #[inline(always)]
    pub fn along(self, rays: &RayLanes<S>, live: S::mask32s) -> Self {
        let nowhere = S::f32s::splat(self.t_max.token(), NOWHERE);
        Self {
            t_min: self.t_min.abs(),
            t_max: live.select(rays.t_max.min(self.t_max), nowhere),
            ..self
        }
    }

    /// A bit for each lane that [wants](RayFilter::wants) a shape.
    #[inline(always)]
    pub fn wanting(&self, layers: u32, id: u32) -> u64 {
        ((self.mask & layers).simd_ne(0) & self.ignore.simd_ne(id)).to_bitmask()
    }
}

//! What each ray of a group may hit.

use fearless_simd::prelude::*;

use super::collect::NOWHERE;
use super::lanes::{RayLanes, set_bits};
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
        let mut filters = Self {
            t_min: S::f32s::splat(simd, query.t_min),
            t_max: S::f32s::splat(simd, query.t_max),
            mask: S::u32s::splat(simd, query.mask),
            ignore: S::u32s::splat(simd, query.ignore),
        };
        if rays.filters.is_some() {
            for lane in set_bits(in_use.to_bitmask()) {
                let RayFilter { t_min, t_max, mask, ignore } =
                    rays.filter(place(lane)).within(query);
                (filters.t_min[lane], filters.t_max[lane]) = (t_min, t_max);
                (filters.mask[lane], filters.ignore[lane]) = (mask, ignore);
            }
        }
        let live = lanes.is_valid() & in_use;
        filters.t_max = live.select(lanes.t_max.min(filters.t_max), S::f32s::splat(simd, NOWHERE));
        filters.t_min = filters.t_min.abs();
        filters
    }

    /// A bit for each lane that [wants](RayFilter::wants) a shape.
    #[inline(always)]
    pub fn wanting(&self, layers: u32, id: u32) -> u64 {
        ((self.mask & layers).simd_ne(0) & self.ignore.simd_ne(id)).to_bitmask()
    }
}

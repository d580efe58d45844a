//! What each ray of a group may hit.

use fearless_simd::prelude::*;

use super::collect::NOWHERE;
use super::lanes::RayLanes;
use crate::geometry::{RayFilter, Rays};

/// A [`RayFilter`] in each lane, already narrowed by the query and by the ray's own end.
#[derive(Clone, Copy)]
pub struct FilterLanes<S: Simd> {
    pub t_min: S::f32s,
    /// Finite, and negative in lanes that can hit nothing.
    pub t_max: S::f32s,
    pub mask: S::u32s,
    ignore: S::u32s,
}

impl<S: Simd> FilterLanes<S> {
    /// For the rays from `first` on, which are in `lanes`.
    #[inline(always)]
    pub fn load(
        simd: S,
        query: &RayFilter,
        (rays, first): (&Rays<'_>, usize),
        lanes: &RayLanes<S>,
    ) -> Self {
        let len = (rays.len() - first).min(S::f32s::LEN);
        let mut filters = Self {
            t_min: S::f32s::splat(simd, query.t_min),
            t_max: S::f32s::splat(simd, query.t_max),
            mask: S::u32s::splat(simd, query.mask),
            ignore: S::u32s::splat(simd, query.ignore),
        };
        if rays.filters.is_some() {
            for lane in 0..len {
                let RayFilter { t_min, t_max, mask, ignore } =
                    rays.filter(first + lane).within(query);
                (filters.t_min[lane], filters.t_max[lane]) = (t_min, t_max);
                (filters.mask[lane], filters.ignore[lane]) = (mask, ignore);
            }
        }
        let live = lanes.is_valid() & S::mask32s::from_bitmask(simd, (1 << len) - 1);
        filters.t_max = live.select(lanes.t_max.min(filters.t_max), S::f32s::splat(simd, NOWHERE));
        filters
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> RayFilter {
        RayFilter {
            t_min: self.t_min[lane],
            t_max: self.t_max[lane],
            mask: self.mask[lane],
            ignore: self.ignore[lane],
        }
    }

    /// A bit for each lane that [wants](RayFilter::wants) a shape.
    #[inline(always)]
    pub fn wanting(&self, layers: u32, id: u32) -> u64 {
        ((self.mask & layers).simd_ne(0) & self.ignore.simd_ne(id)).to_bitmask()
    }
}

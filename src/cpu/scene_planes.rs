//! A scene's infinite planes, which every ray must be tested against.

use std::cmp::Reverse;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::collect::{Collector, HorizonLanes};
use super::columns::RaySet;
use super::lanes::{PlaneLanes, RayLanes, max_abs, set_bits};
use super::wave::Wave;
use crate::geometry::rounding::ROUNDING;
use crate::geometry::{Crossing, Ends, OpenEnds, Ray, RayFilter};
use crate::scene::record::PlaneRecord;
use crate::scene::{Hit, Query, Sort, Store};

/// The planes that a query can hit, ordered so that the later of two wins a tie.
pub struct ScenePlanes {
    planes: Vec<PlaneRecord>,
    /// Stretches of `planes` within which only `t` decides, from the lowest rank to the highest.
    ranks: Vec<Range<usize>>,
    stride: usize,
    query: Query,
    /// The query's `t_min`, raised above 0 as planes require.
    t_min: f32,
    /// Times the largest size of a point, it bounds the heights at which that is on any plane.
    tolerance: f32,
}

/// The first plane of each lane's ray.
pub struct FirstPlanes<S: Simd> {
    index: S::u32s,
    t: S::f32s,
    approach: S::f32s,
}

impl ScenePlanes {
    pub fn new(store: &Store, query: &Query) -> Self {
        let mut planes = store.planes.to_vec();
        planes.retain(|plane| plane.layers & query.mask() != 0 && !query.skips_planes);
        planes.sort_unstable_by_key(|plane| (plane.order, Reverse(plane.id)));
        let mut end = 0;
        let ranks =
            planes.chunk_by(|a, b| query.sort() != Sort::Draw || a.order == b.order).map(|rank| {
                end += rank.len();
                end - rank.len()..end
            });
        let sum = |it: &PlaneRecord| it.plane.normal().iter().map(|it| it.abs()).sum::<f32>();
        Self {
            tolerance: 2.0 * ROUNDING * planes.iter().map(sum).fold(0.0, f32::max),
            ranks: ranks.collect(),
            stride: planes.len().isqrt(),
            planes,
            query: *query,
            t_min: query.t_min().max(f32::from_bits(1)),
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.planes.is_empty()
    }

    /// Offers each collector of a wave's group the planes that may matter to it.
    #[inline(always)]
    pub fn offer_all<S: Simd>(
        &self,
        simd: S,
        (wave, group): (&Wave, usize),
        found: &mut [impl Collector],
    ) {
        if self.is_empty() {
            return;
        }
        let t_max = wave.t_max.load(simd, group);
        let mut horizons = HorizonLanes::new(simd, t_max, found);
        // Going by strides finds a near horizon early, even if the planes come farthest first.
        for start in 0..self.stride {
            for record in self.planes[start..].iter().step_by(self.stride) {
                let (lanes, [t, approach]) =
                    self.meet(simd, (wave, group), record, horizons.t_max_for(record.order));
                if lanes != 0 {
                    for lane in set_bits(lanes) {
                        found[lane].offer(plane_hit(record, t[lane], approach[lane] < 0.0));
                    }
                    horizons = HorizonLanes::new(simd, t_max, found);
                }
            }
        }
    }

    /// Visits every hit of each ray of a wave.
    #[inline(always)]
    pub fn for_each_hit<S: Simd>(&self, simd: S, wave: &Wave, mut visit: impl FnMut(usize, Hit)) {
        for record in &self.planes {
            for group in wave.live.groups::<S>() {
                let (lanes, [t, approach]) =
                    self.meet(simd, (wave, group), record, wave.t_max.load(simd, group));
                for lane in set_bits(lanes) {
                    visit(
                        group * S::f32s::LEN + lane,
                        plane_hit(record, t[lane], approach[lane] < 0.0),
                    );
                }
            }
        }
    }

    /// How many a query can hit.
    pub fn len(&self) -> usize {
        self.planes.len()
    }

    /// The rays of a wave that hit any.
    #[inline(always)]
    pub fn blocked<S: Simd>(&self, simd: S, wave: &Wave) -> RaySet {
        let mut blocked = RaySet::default();
        for record in &self.planes {
            for group in RaySet(wave.live.0 & !blocked.0).groups::<S>() {
                let t_max = wave.t_max.load(simd, group);
                blocked.add::<S>(group, self.meet(simd, (wave, group), record, t_max).0);
            }
        }
        blocked
    }

    /// The lanes that hit a plane up to `t_max`, and each one's `t` and `direction · normal`.
    #[inline(always)]
    fn meet<S: Simd>(
        &self,
        simd: S,
        at @ (wave, group): (&Wave, usize),
        record: &PlaneRecord,
        t_max: S::f32s,
    ) -> (u64, [S::f32s; 2]) {
        let (rays, filters) = (&wave.rays.load(simd, group), wave.filters(simd, group));
        let (t, approach) = PlaneLanes::splat(simd, &record.plane).crossing(rays);
        let counts = PlaneLanes::<S>::is_facing(approach, self.query.culls(record.material))
            & t.simd_ge(filters.t_min.max(self.t_min))
            & t.simd_le(t_max);
        let mut lanes = counts.to_bitmask() & filters.wanting(record.layers, record.id);
        if lanes != 0 {
            lanes &= !self.touching(
                simd,
                at,
                record,
                lanes & self.may_touch(simd, at, rays, [t, approach]),
            );
        }
        (lanes, [t, approach])
    }

    /// The lanes whose crossing at `t` may be on a plane that an open end lies on.
    #[inline(always)]
    fn may_touch<S: Simd>(
        &self,
        simd: S,
        (wave, group): (&Wave, usize),
        rays: &RayLanes<S>,
        [t, approach]: [S::f32s; 2],
    ) -> u64 {
        let length = wave.length.floats(simd, group);
        let size = max_abs(&rays.origin) + max_abs(&rays.direction) * length;
        let height = (t.min((length - t).abs()) * approach).abs();
        let is_off = height.simd_gt(size * self.tolerance + f32::MIN_POSITIVE);
        if wave.open_ends == OpenEnds::Neither { 0 } else { (!is_off).to_bitmask() }
    }

    /// Those of some `lanes` that have an open end on the plane.
    #[inline(always)]
    fn touching<S: Simd>(
        &self,
        _: S,
        (wave, group): (&Wave, usize),
        record: &PlaneRecord,
        lanes: u64,
    ) -> u64 {
        set_bits(lanes).fold(0, |found, lane| {
            let ray = group * S::f32s::LEN + lane;
            found
                | u64::from(record.plane.holds_an_end(
                    &wave.rays.get(ray),
                    wave.ends(ray),
                    [0.0; 3],
                )) << lane
        })
    }

    /// For rays that have no filters of their own.
    #[inline(always)]
    pub fn first<S: Simd>(&self, simd: S, at @ (wave, group): (&Wave, usize)) -> FirstPlanes<S> {
        let rays = &wave.rays.load(simd, group);
        let first = self.first_among::<S, false>(simd, at, rays);
        // Few rays touch a plane, so only the winners are looked at.
        let doubtful = self.may_touch(simd, at, rays, [first.t, first.approach]);
        match doubtful & first.index.simd_ne(u32::MAX).to_bitmask() {
            0 => first,
            _ => self.first_among::<S, true>(simd, at, rays),
        }
    }

    #[inline(always)]
    fn first_among<S: Simd, const SKIPS_TOUCHES: bool>(
        &self,
        simd: S,
        at @ (wave, group): (&Wave, usize),
        rays: &RayLanes<S>,
    ) -> FirstPlanes<S> {
        let t_max = wave.t_max.floats(simd, group);
        let mut first =
            FirstPlanes::<S> { index: S::u32s::splat(simd, u32::MAX), t: t_max, approach: t_max };
        for rank in &self.ranks {
            let mut limit = t_max;
            for (index, record) in (rank.start as u32..).zip(&self.planes[rank.clone()]) {
                let (t, approach) = PlaneLanes::splat(simd, &record.plane).crossing(rays);
                let culls = self.query.culls(record.material);
                let mut counts =
                    PlaneLanes::<S>::is_facing(approach, culls) & t.simd_ge(self.t_min);
                if SKIPS_TOUCHES {
                    let doubtful =
                        counts.to_bitmask() & self.may_touch(simd, at, rays, [t, approach]);
                    counts &=
                        !S::mask32s::from_bitmask(simd, self.touching(simd, at, record, doubtful));
                }
                // Only the `min` waits for the previous plane.
                let t = counts.select(t, S::f32s::splat(simd, f32::INFINITY));
                let wins = t.simd_le(limit);
                limit = limit.min(t);
                first.approach = wins.select(approach, first.approach);
                first.index = wins.select(S::u32s::splat(simd, index), first.index);
            }
            first.t = first.index.simd_ge(rank.start as u32).select(limit, first.t);
        }
        first
    }

    #[inline(always)]
    pub fn hit<S: Simd>(&self, first: &FirstPlanes<S>, lane: usize) -> Hit {
        match self.planes.get(first.index[lane] as usize) {
            Some(record) => plane_hit(record, first.t[lane], first.approach[lane] < 0.0),
            None => Hit::MISS,
        }
    }
}

/// Every hit of one ray, unsorted.
pub fn plane_hits(
    planes: &[PlaneRecord],
    query: &Query,
    (ray, ends): (&Ray, Ends),
    filter: RayFilter,
) -> impl Iterator<Item = Hit> {
    planes.iter().filter(|_| !query.skips_planes).filter_map(move |record| {
        let (t, front) = record.plane.crossing(ray)?;
        let counts = (t > 0.0 && (filter.t_min..=filter.t_max).contains(&t))
            && (front || !query.culls(record.material))
            && filter.wants(record.layers, record.id)
            && !record.plane.holds_an_end(ray, ends, [0.0; 3]);
        counts.then(|| plane_hit(record, t, front))
    })
}

#[inline(always)]
fn plane_hit(record: &PlaneRecord, t: f32, front: bool) -> Hit {
    Hit::from_crossing(record.id, record.order, 0, Crossing { t, uv: [0.0; 2], front })
}

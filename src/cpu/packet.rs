//! A group of rays traversing a scene's tree together, one in each SIMD lane.
//!
//! Rays that run side by side visit much the same nodes, so they can share each load and each
//! branch. Where they do not, each takes its own path. The hits are the same either way.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::lanes::{MAX_LANES, PlaneLanes, RayLanes, dot, set_bits, splat3};
use super::slabs::{Slabs, has_children};
use super::stacks::farthest_first;
use super::traverse::{Group, Search, Traverser};
use crate::geometry::Crossing;
use crate::scene::bvh::{LEAF, WIDTH};
use crate::scene::record::{ShapeKind, ShapeRecord};
use crate::scene::{Hit, Query};

/// The most groups that are traced apart before a packet is tried again.
const LONGEST_REST: u32 = 256;

/// A subtree that is put off, and where each ray enters it: infinity if it does not.
struct Deferred<S: Simd> {
    link: u32,
    entries: S::f32s,
}

/// Traces group after group, as packets for as long as that pays.
pub struct GroupTraverser<'a, S: Simd> {
    simd: S,
    apart: Traverser<'a>,
    stack: Vec<Deferred<S>>,
    /// Groups to go before the next packet, and how many it will be if that one does not pay.
    rest: u32,
    next_rest: u32,
}

impl<'a, S: Simd> GroupTraverser<'a, S> {
    /// A packet's step costs about as much as this many steps of one ray.
    const BREAK_EVEN_LANES: u32 = if S::f32s::LEN > 8 { 4 } else { 2 };

    pub fn new(simd: S, search: Search<'a>) -> Self {
        Self { simd, apart: Traverser::new(search), stack: Vec::new(), rest: 0, next_rest: 4 }
    }

    /// Offers each lane's collector its ray's hits.
    #[inline(always)]
    pub fn traverse(&mut self, group: &mut Group<'_, S, impl Collector>) {
        let live = group.t_max.simd_ge(0.0).to_bitmask().count_ones();
        if self.rest > 0 || live < Self::BREAK_EVEN_LANES {
            self.rest = self.rest.saturating_sub(1);
            self.apart.traverse(self.simd, group);
        } else if self.traverse_together(group) {
            self.next_rest = 4;
        } else {
            self.rest = self.next_rest;
            self.next_rest = (4 * self.next_rest).min(LONGEST_REST);
        }
    }

    /// Returns whether the rays shared enough of their steps for it to have paid.
    #[inline(always)]
    fn traverse_together(&mut self, group: &mut Group<'_, S, impl Collector>) -> bool {
        let (simd, search, rays) = (self.simd, self.apart.search, group.rays);
        let slabs = Slabs::new(simd, rays, search.query.t_min());
        let mut horizons = Horizons::new(simd, group.t_max, group.found);
        // The root is shared by any rays at all, so it is no evidence.
        let (mut steps, mut busy_lanes) = (0u64, 0u64);
        self.descend(&slabs, 0, &horizons);
        while let Some(Deferred { link, entries }) = self.stack.pop() {
            let active = entries.simd_le(horizons.t_max_for(i32::MAX)).to_bitmask();
            if active == 0 {
                continue;
            }
            steps += 1;
            busy_lanes += u64::from(active.count_ones());
            if link & LEAF == 0 {
                self.descend(&slabs, link, &horizons);
                continue;
            }
            let slot = link & !LEAF;
            let shape = &search.store.records[slot as usize];
            if !search.wants(shape.layers) {
                continue;
            }
            match shape.kind {
                ShapeKind::Rect => {
                    let crossings = RectCrossings::new(
                        simd,
                        shape,
                        rays,
                        &search.query,
                        horizons.t_max_for(shape.order),
                    );
                    if active & crossings.found == 0 {
                        continue;
                    }
                    for lane in set_bits(active & crossings.found) {
                        if shape.clip == ShapeRecord::NO_CLIP
                            || search.passes_clips(shape, &rays.ray(lane))
                        {
                            group.found[lane].offer(Hit::from_crossing(
                                shape.id,
                                shape.order,
                                0,
                                crossings.get(lane),
                            ));
                        }
                    }
                }
                ShapeKind::Mesh => {
                    self.apart.traverse_meshes(simd, group, active, &[slot; MAX_LANES])
                }
            }
            horizons = Horizons::new(simd, group.t_max, group.found);
        }
        busy_lanes >= steps * u64::from(Self::BREAK_EVEN_LANES)
    }

    /// Defers each child that any ray enters, with the nearest on top.
    #[inline(always)]
    fn descend(&mut self, slabs: &Slabs<S>, link: u32, horizons: &Horizons<S>) {
        let node = &self.apart.search.nodes[link as usize];
        if !self.apart.search.wants(node.summary.layers) {
            return;
        }
        let (simd, t_max) = (self.simd, horizons.t_max_for(node.summary.order));
        let never = S::f32s::splat(simd, f32::INFINITY);
        let (mut entries, mut nearest) = ([never; WIDTH], [0.0; WIDTH]);
        for child in 0..WIDTH {
            let (entry, entered) = slabs.all_enter(node, child, t_max);
            entries[child] = entered.select(entry, never);
            nearest[child] = entries[child].reduce_min();
        }
        let nearest = f32x4::simd_from(simd, nearest);
        let entered = nearest.simd_lt(f32::INFINITY) & has_children(simd, node);
        // All four are pushed and the rest cut off, which leaves no branch to mispredict.
        let len = self.stack.len() + entered.to_bitmask().count_ones() as usize;
        let keys = farthest_first(nearest, entered).to_array();
        self.stack.extend(keys.iter().map(|&key| {
            let child = key as usize % WIDTH;
            Deferred { link: node.links[child], entries: entries[child] }
        }));
        self.stack.truncate(len);
    }
}

/// [`Collector::horizon`] for each lane.
struct Horizons<S: Simd> {
    t: S::f32s,
    t_max: S::f32s,
    /// `None` if draw order limits nothing.
    order: Option<S::i32s>,
}

impl<S: Simd> Horizons<S> {
    #[inline(always)]
    fn new(simd: S, t_max: S::f32s, found: &[impl Collector; MAX_LANES]) -> Self {
        let t = S::f32s::from_fn(simd, |lane| found[lane].horizon().1).min(t_max);
        let mut order = None;
        if found[0].horizon().0.is_some() {
            order = Some(S::i32s::from_fn(simd, |lane| found[lane].horizon().0.unwrap_or(0)));
        }
        Self { t, t_max, order }
    }

    /// [`Collector::t_max_for`] for each lane, within its range.
    #[inline(always)]
    fn t_max_for(&self, order: i32) -> S::f32s {
        let Some(best) = self.order else { return self.t };
        let unless_above = best.simd_eq(order).select(self.t, self.t.min(NOWHERE));
        best.simd_lt(order).select(self.t_max, unless_above)
    }
}

/// `WorldRect::crossing` for each lane, with the same bits.
struct RectCrossings<S: Simd> {
    /// A bit for each lane whose crossing the query takes, and one for each that meets the front.
    found: u64,
    front: u64,
    t: S::f32s,
    uv: [S::f32s; 2],
}

impl<S: Simd> RectCrossings<S> {
    #[inline(always)]
    fn new(
        simd: S,
        shape: &ShapeRecord,
        rays: &RayLanes<S>,
        query: &Query,
        t_max: S::f32s,
    ) -> Self {
        let (rect, o, d) = (shape.rect(), rays.origin, rays.direction);
        let (t, approach) = PlaneLanes::splat(simd, &rect.plane).crossing(rays);
        let point = [o[0] + d[0] * t, o[1] + d[1] * t, o[2] + d[2] * t];
        let (x, y) = (
            dot::<S>(&point, &splat3(simd, &rect.axes[0])),
            dot::<S>(&point, &splat3(simd, &rect.axes[1])),
        );
        let [left, bottom, right, top] = rect.padded;
        let inside = x.simd_ge(left) & y.simd_ge(bottom) & x.simd_lt(right) & y.simd_lt(top);
        let in_range = t.simd_ge(query.t_min()) & t.simd_le(t_max);
        let facing = PlaneLanes::<S>::is_facing(approach, query.cull_back());
        Self {
            found: (inside & in_range & facing).to_bitmask(),
            front: approach.simd_lt(0.0).to_bitmask(),
            t: t.abs(),
            uv: [(x - rect.axes[0][3]) * rect.unscale[0], (y - rect.axes[1][3]) * rect.unscale[1]],
        }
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

//! A group of rays walking a scene's tree together, one in each SIMD lane.
//!
//! Rays that run side by side visit much the same nodes, so they can share each load and each
//! branch. Where they do not, the group is walked ray by ray. The hits are the same either way.

use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::lanes::{MAX_LANES, PlaneLanes, RayLanes, dot, splat3};
use super::traverse::{MIN_SLOPE, Walker};
use crate::geometry::{Bounds, Crossing};
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDTH};
use crate::scene::record::ShapeRecord;
use crate::scene::{Hit, Query, Store};

/// A packet's step costs about as much as this many steps of one ray.
const BREAK_EVEN_LANES: u32 = 2;
/// The most groups that are walked ray by ray before a packet is tried again.
const LONGEST_REST: u32 = 256;

/// A subtree that is put off, and where each ray enters it: infinity if it does not.
struct Deferred<S: Simd> {
    link: u32,
    nearest_entry: f32,
    entries: S::f32s,
}

/// Walks group after group, as packets for as long as that pays.
pub struct GroupWalker<'a, S: Simd> {
    simd: S,
    single: Walker<'a>,
    stack: Vec<Deferred<S>>,
    /// Groups to go before the next packet, and how many it will be if that one does not pay.
    rest: u32,
    next_rest: u32,
}

impl<'a, S: Simd> GroupWalker<'a, S> {
    pub fn new(simd: S, store: &'a Store, query: &Query) -> Self {
        Self { simd, single: Walker::new(store, query), stack: Vec::new(), rest: 0, next_rest: 1 }
    }

    /// Whether the tree has no shape on the query's layers.
    pub fn is_idle(&self) -> bool {
        self.single.nodes[0].summary.layers & self.single.query.mask() == 0
    }

    /// Offers each lane's collector its ray's hits up to `t_max`, which is negative for no ray.
    #[inline(always)]
    pub fn walk(
        &mut self,
        rays: &RayLanes<S>,
        t_max: S::f32s,
        found: &mut [impl Collector; MAX_LANES],
    ) {
        let live = t_max.simd_ge(0.0).to_bitmask();
        if self.rest > 0 || live.count_ones() <= BREAK_EVEN_LANES {
            self.rest = self.rest.saturating_sub(1);
            for lane in set_bits(live) {
                self.single.walk(self.simd, &rays.ray(lane), t_max[lane], &mut found[lane]);
            }
        } else if self.walk_together(rays, t_max, found) {
            self.next_rest = 1;
        } else {
            self.rest = self.next_rest;
            self.next_rest = (4 * self.next_rest).min(LONGEST_REST);
        }
    }

    /// Returns whether the rays shared enough of their steps for it to have paid.
    #[inline(always)]
    fn walk_together<C: Collector>(
        &mut self,
        rays: &RayLanes<S>,
        t_max: S::f32s,
        found: &mut [C; MAX_LANES],
    ) -> bool {
        let (simd, query) = (self.simd, self.single.query);
        let slabs = SlabLanes::new(simd, rays, query.t_min());
        let mut horizons = Horizons::new(simd, t_max, found);
        // The root is shared by any rays at all, so it is no evidence.
        let (mut steps, mut busy_lanes) = (0u64, 0u64);
        self.descend(&slabs, 0, &horizons);
        while let Some(Deferred { link, entries, .. }) = self.stack.pop() {
            let active = entries.simd_le(horizons.reach(i32::MAX)).to_bitmask();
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
            let shape = &self.single.store.records[slot as usize];
            if shape.layers & query.mask() == 0 {
                continue;
            }
            if shape.kind == ShapeRecord::RECT {
                let crossings =
                    RectCrossings::new(simd, shape, rays, &query, horizons.reach(shape.order));
                for lane in set_bits(active & crossings.found) {
                    if shape.clip == ShapeRecord::NO_CLIP
                        || self.single.passes_clips(shape, &rays.ray(lane))
                    {
                        found[lane].offer(Hit::from_crossing(
                            shape.id,
                            shape.order,
                            0,
                            crossings.get(lane),
                        ));
                    }
                }
            } else {
                for lane in set_bits(active) {
                    self.single.visit_mesh(
                        simd,
                        slot,
                        &rays.ray(lane),
                        t_max[lane],
                        &mut found[lane],
                    );
                }
            }
            horizons = Horizons::new(simd, t_max, found);
        }
        busy_lanes >= steps * u64::from(BREAK_EVEN_LANES)
    }

    /// Defers each child that any ray enters, with the nearest on top.
    #[inline(always)]
    fn descend(&mut self, slabs: &SlabLanes<S>, link: u32, horizons: &Horizons<S>) {
        let node = &self.single.nodes[link as usize];
        if node.summary.layers & self.single.query.mask() == 0 {
            return;
        }
        let (reach, floor) = (horizons.reach(node.summary.order), self.stack.len());
        for lane in (0..WIDTH).filter(|&lane| node.links[lane] != EMPTY) {
            let (entry, entered) = slabs.enter(node, lane, reach);
            if entered.any_true() {
                let entries = entered.select(entry, S::f32s::splat(self.simd, f32::INFINITY));
                let nearest_entry = entries.reduce_min();
                let mut place = self.stack.len();
                self.stack.push(Deferred { link: node.links[lane], nearest_entry, entries });
                while place > floor && self.stack[place - 1].nearest_entry < nearest_entry {
                    self.stack.swap(place - 1, place);
                    place -= 1;
                }
            }
        }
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

    /// [`Collector::reach`] for each lane, within its `t_max`.
    #[inline(always)]
    fn reach(&self, order: i32) -> S::f32s {
        let Some(best) = self.order else { return self.t };
        let unless_above = best.simd_eq(order).select(self.t, self.t.min(NOWHERE));
        best.simd_lt(order).select(self.t_max, unless_above)
    }
}

/// Rays made ready for box tests, as `Slabs` is for one.
struct SlabLanes<S: Simd> {
    origin_for_min: [S::f32s; 3],
    origin_for_max: [S::f32s; 3],
    inverse: [S::f32s; 3],
    t_min: f32,
}

impl<S: Simd> SlabLanes<S> {
    #[inline(always)]
    fn new(simd: S, rays: &RayLanes<S>, t_min: f32) -> Self {
        let (origin, direction) = (rays.origin, rays.direction);
        let pad = max_abs::<S>(&origin) * Bounds::PADDING;
        let least = (max_abs::<S>(&direction) * MIN_SLOPE).max(f32::MIN_POSITIVE);
        let mut slabs =
            Self { origin_for_min: origin, origin_for_max: origin, inverse: direction, t_min };
        for axis in 0..3 {
            slabs.origin_for_min[axis] += pad;
            slabs.origin_for_max[axis] -= pad;
            slabs.inverse[axis] = S::f32s::splat(simd, 1.0)
                / direction[axis].abs().max(least).copysign(direction[axis]);
        }
        slabs
    }

    /// Where each ray enters a child's box, and whether it does so within `reach`.
    #[inline(always)]
    fn enter(&self, node: &Node, lane: usize, reach: S::f32s) -> (S::f32s, S::mask32s) {
        let simd = reach.token();
        let (mut entry, mut exit) = (S::f32s::splat(simd, self.t_min), reach);
        for axis in 0..3 {
            let low = (S::f32s::splat(simd, node.sides[axis][lane]) - self.origin_for_min[axis])
                * self.inverse[axis];
            let high = (S::f32s::splat(simd, node.sides[3 + axis][lane])
                - self.origin_for_max[axis])
                * self.inverse[axis];
            (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
        }
        (entry, entry.simd_le(exit))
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
        reach: S::f32s,
    ) -> Self {
        let (rect, o, d) = (shape.rect(), rays.origin, rays.direction);
        let (t, approach) = PlaneLanes::splat(simd, &rect.plane).enter(simd, rays);
        let point = [o[0] + d[0] * t, o[1] + d[1] * t, o[2] + d[2] * t];
        let (x, y) = (
            dot::<S>(&point, &splat3(simd, &rect.axes[0])),
            dot::<S>(&point, &splat3(simd, &rect.axes[1])),
        );
        let [left, bottom, right, top] = rect.padded;
        let inside = x.simd_ge(left) & y.simd_ge(bottom) & x.simd_lt(right) & y.simd_lt(top);
        let in_range = t.simd_ge(query.t_min()) & t.simd_le(reach);
        let front = approach.simd_lt(0.0).to_bitmask();
        let found = (inside & in_range & !PlaneLanes::<S>::is_parallel(approach)).to_bitmask();
        Self {
            found: if query.cull_back() { found & front } else { found },
            front,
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

#[inline(always)]
fn max_abs<S: Simd>([x, y, z]: &[S::f32s; 3]) -> S::f32s {
    x.abs().max(y.abs()).max(z.abs())
}

/// The numbers of the lanes whose bits are set.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize % MAX_LANES)?;
        bits &= bits - 1;
        Some(lane)
    })
}

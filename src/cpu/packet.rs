//! A group of rays traversing a scene's tree together, one in each SIMD lane.
//!
//! Rays that run side by side visit much the same nodes, so they can share each load and each
//! branch. Where they do not, each takes its own path. The hits are the same either way.

use fearless_simd::prelude::*;

use super::collect::{Collector, Horizons};
use super::lanes::{MAX_LANES, PlaneLanes, RayLanes, dot, set_bits, splat3};
use super::mesh_packet;
use super::packet_stack::PacketStack;
use super::slabs::{PacketSlabs, Slabs};
use super::traverse::{Group, Search, Traverser};
use crate::geometry::Crossing;
use crate::scene::Hit;
use crate::scene::bvh::LEAF;
use crate::scene::record::{ShapeKind, ShapeRecord};

/// Traces group after group, as packets for as long as that pays.
pub struct GroupTraverser<'a, S: Simd> {
    simd: S,
    apart: Traverser<'a>,
    scene_stack: PacketStack<S>,
    mesh_stack: PacketStack<S>,
}

impl<'a, S: Simd> GroupTraverser<'a, S> {
    pub fn new(simd: S, search: Search<'a>) -> Self {
        let (scene_stack, mesh_stack) = (PacketStack::new(simd), PacketStack::new(simd));
        Self { simd, apart: Traverser::new(search), scene_stack, mesh_stack }
    }

    /// Offers each lane's collector its ray's hits.
    #[inline(always)]
    pub fn traverse(&mut self, group: &mut Group<'_, S, impl Collector>) {
        let live = group.filters.t_max.simd_ge(0.0).to_bitmask();
        // Any rays share a lone node.
        let is_flat = self.apart.search.nodes.len() == 1;
        if self.scene_stack.is_worth_trying(live)
            && (is_flat || mesh_packet::run_side_by_side(self.simd, group.rays, live))
        {
            self.traverse_together(group, live);
        } else {
            self.apart.traverse(self.simd, group);
        }
    }

    #[inline(always)]
    fn traverse_together<C: Collector>(&mut self, group: &mut Group<'_, S, C>, live: u64) {
        let (simd, search, rays, filters) =
            (self.simd, self.apart.search, group.rays, group.filters);
        let slabs = PacketSlabs::new(Slabs::new(simd, rays, filters.t_min), live);
        let mut horizons = Horizons::new(simd, filters.t_max, group.found);
        self.descend::<C>(&slabs, 0, &horizons);
        while let Some((link, active)) = self.scene_stack.next::<C>(horizons.t_max_for(i32::MAX)) {
            if link & LEAF == 0 {
                self.descend::<C>(&slabs, link, &horizons);
                continue;
            }
            let slot = link & !LEAF;
            let shape = &search.store.records[slot as usize];
            let active = active & filters.wanting(shape.layers, shape.id);
            if active == 0 {
                continue;
            }
            let t_max = horizons.t_max_for(shape.order);
            match shape.kind {
                ShapeKind::Rect => {
                    let (range, cull_back) = ([filters.t_min, t_max], search.culls(shape));
                    let crossings = RectCrossings::new(simd, shape, rays, range, cull_back);
                    if active & crossings.found == 0 {
                        continue;
                    }
                    for lane in set_bits(active & crossings.found) {
                        if shape.clip == ShapeRecord::NO_CLIP
                            || search.passes_clips(shape, &rays.ray(lane))
                        {
                            let crossing = crossings.get(lane);
                            let hit = Hit::from_crossing(shape.id, shape.order, 0, crossing);
                            group.found[lane].offer(hit);
                        }
                    }
                }
                ShapeKind::Capsule | ShapeKind::Box => {
                    for lane in set_bits(active) {
                        let range = [filters.t_min[lane], t_max[lane]];
                        search.offer_collider(
                            shape,
                            &rays.ray(lane),
                            range,
                            &mut group.found[lane],
                        );
                    }
                }
                ShapeKind::Mesh => {
                    let stack = &mut self.mesh_stack;
                    if !mesh_packet::traverse(simd, stack, (&search, slot), group, active, t_max) {
                        self.apart.traverse_meshes(simd, group, active, &[slot; MAX_LANES]);
                    }
                }
            }
            horizons = Horizons::new(simd, filters.t_max, group.found);
        }
    }

    #[inline(always)]
    fn descend<C: Collector>(&mut self, slabs: &PacketSlabs<S>, link: u32, horizons: &Horizons<S>) {
        let node = &self.apart.search.nodes[link as usize];
        if self.apart.search.wants(node.summary.layers) {
            self.scene_stack.descend::<C>(slabs, node, horizons.t_max_for(node.summary.order));
        }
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
        [t_min, t_max]: [S::f32s; 2],
        cull_back: bool,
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
        let in_range = t.simd_ge(t_min) & t.simd_le(t_max);
        let facing = PlaneLanes::<S>::is_facing(approach, cull_back);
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

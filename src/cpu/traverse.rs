//! A group of rays traversing a scene's tree and its meshes'. Twin of `shaders/traverse.wgsl`.

use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::filters::FilterLanes;
use super::lanes::{MAX_LANES, RayLanes, set_bits};
use super::slabs::Slabs;
use super::stacks::Stacks;
use super::triangles::ShearedPack;
use crate::geometry::{Crossing, Ray, ShearedRay};
use crate::scene::bvh::Node;
use crate::scene::record::{ShapeKind, ShapeRecord};
use crate::scene::{Hit, Query, Store, TrianglePack};

/// A query on a scene.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub store: &'a Store,
    pub nodes: &'a [Node],
    pub query: Query,
}

impl<'a> Search<'a> {
    pub fn new(store: &'a Store, query: &Query) -> Self {
        Self { store, nodes: &store.tree().nodes, query: *query }
    }

    #[inline(always)]
    pub fn wants(&self, layers: u32) -> bool {
        layers & self.query.mask() != 0
    }

    /// Whether the query drops a shape's back faces.
    #[inline(always)]
    pub fn culls(&self, shape: &ShapeRecord) -> bool {
        self.query.cull_back() & (shape.is_two_sided == 0)
    }

    /// Kept out of line, so that scenes without colliders keep their loops tight.
    #[inline(never)]
    pub fn offer_collider(
        &self,
        shape: &ShapeRecord,
        ray: &Ray,
        range: [f32; 2],
        found: &mut impl Collector,
    ) {
        let is_box = matches!(shape.kind, ShapeKind::Box);
        let Some(ends) = shape.collider_frame().crossings(is_box, ray) else { return };
        for (crossing, primitive) in ends {
            if takes(&crossing, range, self.culls(shape)) {
                found.offer_on_body(Hit::from_crossing(shape.id, shape.order, primitive, crossing));
            }
        }
        found.leave_body();
    }

    #[inline(always)]
    pub fn hit_rect(&self, shape: &ShapeRecord, ray: &Ray, range: [f32; 2]) -> Option<Hit> {
        let crossing = shape.rect().crossing(ray, &shape.rect().padded)?;
        let counts = takes(&crossing, range, self.culls(shape)) && self.passes_clips(shape, ray);
        counts.then(|| Hit::from_crossing(shape.id, shape.order, 0, crossing))
    }

    #[inline(always)]
    pub fn passes_clips(&self, shape: &ShapeRecord, ray: &Ray) -> bool {
        let mut slot = shape.clip;
        while slot != ShapeRecord::NO_CLIP {
            let clip = &self.store.records[slot as usize];
            if clip.rect().crossing(ray, &clip.rect().unpadded).is_none() {
                return false;
            }
            slot = clip.clip;
        }
        true
    }
}

/// Whether a crossing is within the range, and on a face that is not culled.
#[inline(always)]
pub fn takes(crossing: &Crossing, [t_min, t_max]: [f32; 2], culls: bool) -> bool {
    (crossing.t >= t_min) & (crossing.t <= t_max) & (crossing.front | !culls)
}

/// Rays, and what each has found so far.
pub struct Group<'a, S: Simd, C> {
    pub rays: &'a RayLanes<S>,
    pub filters: &'a FilterLanes<S>,
    pub found: &'a mut [C; MAX_LANES],
}

impl<S: Simd, C: Collector> Group<'_, S, C> {
    /// [`Collector::t_max_for`] of one lane, within its range.
    #[inline(always)]
    fn t_max_for(&self, lane: usize, order: i32) -> f32 {
        let (own, range_end) = (self.found[lane].t_max_for(order), self.filters.t_max[lane]);
        if own < range_end { own } else { range_end }
    }
}

/// Takes each ray of a group along its own path.
pub struct Traverser<'a> {
    pub search: Search<'a>,
    scene_stacks: Stacks,
    mesh_stacks: Stacks,
}

/// The instance that a ray is inside.
#[derive(Clone, Copy, Default)]
struct Visit<'a> {
    nodes: &'a [Node],
    packs: &'a [TrianglePack],
    ray: ShearedRay,
    id: u32,
    order: i32,
    culls: bool,
    t_max: f32,
}

impl<'a> Traverser<'a> {
    pub fn new(search: Search<'a>) -> Self {
        Self { search, scene_stacks: Stacks::new(), mesh_stacks: Stacks::new() }
    }

    #[inline(always)]
    pub fn traverse<S: Simd>(&mut self, simd: S, group: &mut Group<'_, S, impl Collector>) {
        let search = self.search;
        let slabs = Slabs::new(simd, group.rays, group.filters.t_min);
        self.scene_stacks.start(group.filters.t_max.simd_ge(0.0).to_bitmask());
        // Rays wait at meshes until no other can move, and then traverse their meshes together.
        let (mut slots, mut at_mesh) = ([0; MAX_LANES], 0);
        loop {
            let at_shape = self.scene_stacks.run_to_leaves(
                &slabs,
                |_| (search.nodes, &search.store.records[..]),
                #[inline(always)]
                |lane, node| {
                    let wanted = node.summary.layers & group.filters.mask[lane] != 0;
                    if wanted { group.t_max_for(lane, node.summary.order) } else { NOWHERE }
                },
            );
            if at_shape == 0 {
                if at_mesh == 0 {
                    return;
                }
                self.traverse_meshes(simd, group, at_mesh, &slots);
                for lane in set_bits(at_mesh) {
                    self.scene_stacks.prune(lane, group.t_max_for(lane, i32::MAX));
                }
                self.scene_stacks.leave(std::mem::take(&mut at_mesh));
                continue;
            }

            // This loop has no branch, so the records are all fetched at once.
            let mut at_other = 0;
            for lane in set_bits(at_shape) {
                slots[lane] = self.scene_stacks.leaf(lane);
                let shape = &search.store.records[slots[lane] as usize];
                let wanted = group.filters.get(lane).wants(shape.layers, shape.id);
                let is_mesh = matches!(shape.kind, ShapeKind::Mesh);
                at_other |= u64::from(wanted & !is_mesh) << lane;
                at_mesh |= u64::from(wanted & is_mesh) << lane;
            }
            for lane in set_bits(at_other) {
                let (shape, ray) =
                    (&search.store.records[slots[lane] as usize], group.rays.ray(lane));
                let range = [group.filters.t_min[lane], group.t_max_for(lane, shape.order)];
                if !matches!(shape.kind, ShapeKind::Rect) {
                    search.offer_collider(shape, &ray, range, &mut group.found[lane]);
                } else if let Some(hit) = search.hit_rect(shape, &ray, range) {
                    group.found[lane].offer(hit);
                } else {
                    continue;
                }
                let t_max = group.found[lane].t_max_for(i32::MAX);
                if t_max < f32::MAX {
                    self.scene_stacks.prune(lane, t_max);
                }
            }
            self.scene_stacks.leave(at_shape & !at_mesh);
        }
    }

    /// Offers each of `lanes` its hits on the instance in its slot.
    #[inline(always)]
    pub fn traverse_meshes<S: Simd>(
        &mut self,
        simd: S,
        group: &mut Group<'_, S, impl Collector>,
        lanes: u64,
        slots: &[u32; MAX_LANES],
    ) {
        // A function of its own, so that its callers share one copy.
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut local, mut visits) = (*group.rays, [Visit::default(); MAX_LANES]);
                for lane in set_bits(lanes) {
                    let shape = &self.search.store.records[slots[lane] as usize];
                    let mesh = &self.search.store.mesh(slots[lane]).0;
                    let ray = shape.mesh_frame().localize(&group.rays.ray(lane));
                    local.set_ray(lane, &ray);
                    visits[lane] = Visit {
                        nodes: &mesh.nodes,
                        packs: &mesh.packs,
                        ray: ShearedRay::new(&ray),
                        id: shape.id,
                        order: shape.order,
                        culls: self.search.culls(shape),
                        t_max: group.t_max_for(lane, shape.order),
                    };
                }
                self.mesh_stacks.start(lanes & local.is_valid().to_bitmask());
                let slabs = Slabs::new(simd, &local, group.filters.t_min);
                while self.visit_triangles(simd, group, &slabs, &mut visits) {}
                set_bits(lanes).for_each(|lane| group.found[lane].leave_body());
            },
        );
    }

    /// Takes the rays to their next triangles and tests those. Returns whether there were any.
    #[inline(always)]
    fn visit_triangles<S: Simd>(
        &mut self,
        simd: S,
        group: &mut Group<'_, S, impl Collector>,
        slabs: &Slabs<S>,
        visits: &mut [Visit<'_>; MAX_LANES],
    ) -> bool {
        let stacks = &mut self.mesh_stacks;
        let at_pack = stacks.run_to_leaves(
            slabs,
            |lane| (visits[lane].nodes, visits[lane].packs),
            |lane, _| visits[lane].t_max,
        );
        // A bit for each triangle of each lane, found with no branch, so that the packs are all
        // fetched at once.
        let mut candidates = 0;
        for lane in set_bits(at_pack) {
            let pack = &visits[lane].packs[stacks.leaf(lane) as usize];
            candidates |=
                ShearedPack::new(simd, &visits[lane].ray, pack).candidates() << (4 * lane);
        }
        let mut with_hits = 0;
        while candidates != 0 {
            let bit = candidates.trailing_zeros() as usize;
            let (lane, triangle) = (bit / 4, bit % 4);
            candidates &= candidates - 1;
            let visit = &mut visits[lane];
            let pack = &visit.packs[stacks.leaf(lane) as usize];
            if let Some(crossing) = visit.ray.crossing(pack.corners_for(&visit.ray, triangle))
                && takes(&crossing, [group.filters.t_min[lane], visit.t_max], visit.culls)
            {
                group.found[lane].offer_on_body(Hit::from_crossing(
                    visit.id,
                    visit.order,
                    pack.indices[triangle],
                    crossing,
                ));
                visit.t_max = group.t_max_for(lane, visit.order);
                with_hits |= 1 << lane;
            }
        }
        set_bits(with_hits).for_each(|lane| stacks.prune(lane, visits[lane].t_max));
        stacks.leave(at_pack);
        at_pack != 0
    }
}

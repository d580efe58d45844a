//! A wave's rays, each on its own way through a scene's tree. Twin of `shaders/traverse.wgsl`.
//!
//! One ray's traversal waits on every load and mispredicts about one branch in each step. So rays
//! are kept in lists by what they need next, and each list goes through a loop that has no branch.
//! The processor then overlaps the steps of many rays.

mod list;
mod mesh;
mod stacks;

use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::columns::{Column, RayColumns, WAVE};
use super::findings::Findings;
use super::lanes::set_bits;
use super::search::Search;
use super::slabs::Slabs;
use super::visits::{Visits, Wish};
use crate::scene::bvh::Node;
use crate::scene::record::{ShapeKind, ShapeRecord};
use list::RayList;
use mesh::MeshFront;
use stacks::{Stacks, prefetch};

/// Trees with more bytes of nodes than this do not stay in a core's cache, with their leaves.
const CACHED_NODES: usize = 1 << 17;

#[derive(Default)]
pub struct Wavefront<'a> {
    stacks: Stacks<'a>,
    /// How far each ray looks in its node, where that depends on the node's summary.
    t_max_in_node: Column<f32>,
    /// The rays that are at a leaf, by what it is. Those at a mesh wait for the others.
    at_shape: RayList,
    at_rect: RayList,
    at_collider: RayList,
    at_mesh: RayList,
    local: RayColumns,
    meshes: MeshFront<'a>,
}

impl<'a> Wavefront<'a> {
    /// Offers the rays of `groups` their hits.
    #[inline(always)]
    pub fn traverse<S: Simd, C: Collector>(
        &mut self,
        simd: S,
        (search, wish): (&Search<'a>, Wish),
        (slabs, visits): (&mut Slabs, &mut Visits),
        findings: &mut Findings<'_, C>,
        groups: u64,
    ) {
        self.meshes.prefetches = search.store.meshes.nodes * size_of::<Node>() > CACHED_NODES;
        if let Some(slot) = search.lone_mesh() {
            return self.traverse_lone_mesh(simd, (search, wish), visits, findings, (slot, groups));
        }
        let (wave, prefetches) = (findings.wave, size_of_val(search.nodes) > CACHED_NODES);
        let mut uses_summaries = findings.by_order;
        for group in set_bits(groups) {
            let filters = wave.filters(simd, group);
            slabs.store(group, &wave.rays.load(simd, group), filters.t_min);
            let live = findings.t_maxes_for(simd, group, i32::MAX).simd_ge(0.0).to_bitmask();
            self.stacks.at_node.extend_with_lanes::<S>(group, live);
            uses_summaries |= filters.mask.simd_ne(u32::MAX).any_true();
        }
        self.stacks.reserve(wave.groups * S::f32s::LEN, search.store.tree().height());
        self.stacks.start(|_| (search.nodes, 0));
        loop {
            while self.stacks.wants_a_step() {
                if prefetches {
                    self.stacks.prefetch_nodes();
                }
                let t_max = match uses_summaries {
                    true => Self::read_summaries(&self.stacks, findings, &mut self.t_max_in_node),
                    false => &findings.horizons.t,
                };
                self.stacks.step(simd, slabs, t_max, wish.nearest_first);
            }
            if !self.stacks.at_leaf.is_empty() {
                self.visit_shapes(simd, search, findings, prefetches);
            } else if !self.at_mesh.is_empty() {
                self.visit_meshes(simd, (search, wish), visits, findings);
            } else {
                return;
            }
        }
    }

    #[inline(always)]
    fn read_summaries<'c>(
        stacks: &Stacks<'_>,
        findings: &Findings<'_, impl Collector>,
        t_max: &'c mut Column<f32>,
    ) -> &'c Column<f32> {
        for ray in stacks.at_node.iter() {
            let summary = stacks.trees[ray][stacks.place(ray)].summary;
            let wanted = summary.layers & findings.wave.mask[ray] != 0;
            t_max[ray] = if wanted { findings.t_max_for(ray, summary.order) } else { NOWHERE };
        }
        t_max
    }

    /// Offers rays their hits on the rectangles and colliders that they are at.
    #[inline(always)]
    fn visit_shapes<S: Simd, C: Collector>(&mut self, simd: S, search: &Search<'_>, findings: &mut Findings<'_, C>, prefetches: bool) {
        let Self { stacks, at_shape, at_rect, at_collider, at_mesh, .. } = self;
        let (wave, records) = (findings.wave, &search.store.records[..]);
        std::mem::swap(at_shape, &mut stacks.at_leaf);
        stacks.at_leaf.clear();
        if prefetches {
            at_shape.iter().for_each(|ray| prefetch(records, stacks.place(ray)));
        }
        let [mut rects, mut colliders, mut meshes] = [at_rect.appender(), at_collider.appender(), at_mesh.appender()];
        at_shape.retain(#[inline(always)] |ray| {
            let shape = &records[stacks.place(ray)];
            let wanted = wave.filter(ray).wants(shape.layers, shape.id);
            let (is_rect, is_mesh) = (matches!(shape.kind, ShapeKind::Rect), matches!(shape.kind, ShapeKind::Mesh));
            rects.push_if(ray, wanted & is_rect);
            colliders.push_if(ray, wanted & !is_rect & !is_mesh);
            meshes.push_if(ray, wanted & is_mesh);
            !(wanted & is_mesh)
        });
        drop((rects, colliders, meshes));
        // Most are missed, and this finds out with no branch.
        at_rect.retain(#[inline(always)] |ray| {
            let rect = records[stacks.place(ray)].rect();
            rect.crossing(&wave.rays.get(ray), &rect.padded).is_some()
        });
        for ray in at_rect.iter() {
            let shape = &records[stacks.place(ray)];
            let range = [wave.t_min[ray], findings.t_max_for(ray, shape.order)];
            if let Some(hit) = search.hit_rect(shape, &wave.rays.get(ray), range) {
                findings.tell(ray, |collector| collector.offer(hit));
                narrow(simd, stacks, findings, ray);
            }
        }
        for ray in at_collider.iter() {
            let shape = &records[stacks.place(ray)];
            let (range, before) = ([wave.t_min[ray], findings.t_max_for(ray, shape.order)], findings.horizons.t[ray]);
            findings.tell(ray, |it| search.offer_collider(shape, &wave.rays.get(ray), range, it));
            if findings.horizons.t[ray] < before {
                narrow(simd, stacks, findings, ray);
            }
        }
        at_rect.clear();
        at_collider.clear();
        stacks.move_on(at_shape);
    }

    /// Takes the rays that wait at meshes through them.
    #[inline(always)]
    fn visit_meshes<S: Simd>(
        &mut self,
        simd: S,
        (search, wish): (&Search<'a>, Wish),
        visits: &mut Visits,
        findings: &mut Findings<'_, impl Collector>,
    ) {
        let Self { stacks, at_mesh, local, meshes, .. } = self;
        let (wave, store) = (findings.wave, search.store);
        let shape_of = |ray: usize| &store.records[stacks.place(ray)];
        let mesh_of = |ray: usize| &store.mesh(stacks.place(ray) as u32).0.tree;
        let (mut lanes, mut groups, mut height) = ([0; WAVE / 4], 0, 0);
        for ray in at_mesh.iter() {
            let (shape, mesh) = (shape_of(ray), mesh_of(ray));
            local.set(ray, &shape.mesh_frame().localize(&wave.rays.get(ray)));
            visits.t_max[ray] = findings.t_max_for(ray, shape.order);
            (meshes.packs[ray], meshes.culls[ray]) = (&mesh.packs, search.culls(shape));
            lanes[ray / S::f32s::LEN] |= 1 << (ray % S::f32s::LEN);
            (groups, height) = (groups | 1 << (ray / S::f32s::LEN), mesh.height.max(height));
        }
        for group in set_bits(groups) {
            lanes[group] = visits.enter_as_they_are(simd, (local, &wave.t_min), (group, lanes[group]));
        }
        meshes.stacks.at_node.extend_with(at_mesh.iter(), |ray| visits.t_max[ray] >= 0.0);
        meshes.stacks.reserve(wave.groups * S::f32s::LEN, height);
        meshes.stacks.start(|ray| (&mesh_of(ray).nodes, mesh_of(ray).root(wish.interest.allows_repeats())));
        meshes.traverse(simd, visits, wish, &mut |ray, hit| findings.offer_triangle(ray, shape_of(ray), hit));
        for group in set_bits(groups) {
            visits.leave(simd, findings, (group, lanes[group]), wish.interest, shape_of);
        }
        for ray in at_mesh.iter() {
 narrow(simd, stacks, findings, ray);
 }
        stacks.move_on(at_mesh);
        at_mesh.clear();
    }

    /// The same for a scene that is one mesh, whose own tree has nothing to add.
    #[inline(always)]
    fn traverse_lone_mesh<S: Simd>(
        &mut self,
        simd: S,
        (search, wish): (&Search<'a>, Wish),
        visits: &mut Visits,
        findings: &mut Findings<'_, impl Collector>,
        (slot, groups): (u32, u64),
    ) {
        let (shape, mesh): (&ShapeRecord, _) = (&search.store.records[slot as usize], &search.store.mesh(slot).0.tree);
        let (meshes, mut lanes) = (&mut self.meshes, [0; WAVE / 4]);
        for group in set_bits(groups) {
            lanes[group] = visits.enter(simd, findings, shape, (group, u64::MAX));
            meshes.stacks.at_node.extend_with_lanes::<S>(group, lanes[group]);
        }
        meshes.packs.0.fill(&mesh.packs);
        meshes.culls.0.fill(search.culls(shape));
        meshes.stacks.reserve(findings.wave.groups * S::f32s::LEN, mesh.height);
        let tree = (&mesh.nodes[..], mesh.root(wish.interest.allows_repeats()));
        meshes.stacks.start(|_| tree);
        meshes.traverse(simd, visits, wish, &mut |ray, hit| findings.offer_triangle(ray, shape, hit));
        for group in set_bits(groups) {
            visits.leave(simd, findings, (group, lanes[group]), wish.interest, |_| shape);
        }
    }
}

/// Spares a ray the places that no longer matter to it.
#[inline(always)]
fn narrow<S: Simd, C: Collector>(simd: S, stacks: &mut Stacks<'_>, findings: &Findings<'_, C>, ray: usize) {
    let t_max = findings.t_max_for(ray, i32::MAX);
    if t_max < 0.0 {
        stacks.abandon_if(ray, true);
    } else if C::WANTS_NEAREST_FIRST {
        stacks.prune(simd, ray, t_max);
    }
}

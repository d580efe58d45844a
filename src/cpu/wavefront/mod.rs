//! A wave's rays, each on its own way through a scene's tree. Twin of `shaders/traverse.wgsl`.
//!
//! One ray's traversal waits on every load and mispredicts about one branch in each step. So rays
//! are kept in lists by what they need next, and each list goes through a loop that has no branch.
//! The processor then overlaps the steps of many rays.

mod list;
mod mesh;
mod stacks;
mod trials;

use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::columns::{Column, RayColumns, RaySet};
use super::findings::Findings;
use super::search::Search;
use super::traverse::Scratch;
use super::visits::Visits;
use crate::scene::bvh::Node;
use crate::scene::record::ShapeKind;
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
    /// Offers the wave's rays their hits.
    #[inline(always)]
    pub fn traverse<S: Simd, C: Collector>(
        &mut self,
        simd: S,
        search: &Search<'a>,
        Scratch { slabs, visits }: &mut Scratch,
        findings: &mut Findings<'_, C>,
    ) {
        self.meshes.prefetches = search.store.meshes.nodes * size_of::<Node>() > CACHED_NODES;
        let (wave, prefetches) = (findings.wave, size_of_val(search.nodes) > CACHED_NODES);
        if let Some(slot) = search.lone_mesh() {
            let rays =
                visits.enter(simd, findings, &search.store.records[slot as usize], wave.live);
            return self.meshes.visit(simd, search, visits, findings, (rays, |_| slot));
        }
        let (mut rays, mut uses_summaries) = (RaySet::default(), findings.by_order);
        for group in wave.live.groups::<S>() {
            let filters = wave.filters(simd, group);
            slabs.store(simd, group, &wave.rays.load(simd, group), filters.t_min);
            rays.add::<S>(
                group,
                findings.t_maxes_for(simd, group, i32::MAX).simd_ge(0.0).to_bitmask(),
            );
            uses_summaries |= filters.mask.simd_ne(u32::MAX).any_true();
        }
        self.stacks.start(rays, search.store.tree().height(), |_| (search.nodes, 0));
        loop {
            while self.stacks.wants_a_step() {
                if prefetches {
                    self.stacks.prefetch_nodes();
                }
                let t_max = match uses_summaries {
                    true => Self::read_summaries(&self.stacks, findings, &mut self.t_max_in_node),
                    false => &findings.horizons.t,
                };
                self.stacks.step(simd, slabs, t_max, C::WANTS_NEAREST_FIRST);
            }
            if !self.stacks.at_leaf.is_empty() {
                self.visit_shapes(simd, search, findings, prefetches);
            } else if !self.at_mesh.is_empty() {
                self.visit_meshes(simd, search, visits, findings);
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
    fn visit_shapes<S: Simd, C: Collector>(
        &mut self,
        simd: S,
        search: &Search<'_>,
        findings: &mut Findings<'_, C>,
        prefetches: bool,
    ) {
        let Self { stacks, at_shape, at_rect, at_collider, at_mesh, .. } = self;
        let (wave, records) = (findings.wave, &search.store.records[..]);
        std::mem::swap(at_shape, &mut stacks.at_leaf);
        stacks.at_leaf.clear();
        if prefetches {
            at_shape.iter().for_each(|ray| prefetch(records, stacks.place(ray)));
        }
        let [mut rects, mut colliders, mut meshes] =
            [at_rect.appender(), at_collider.appender(), at_mesh.appender()];
        at_shape.retain(
            #[inline(always)]
            |ray| {
                let shape = &records[stacks.place(ray)];
                let wanted = wave.filter(ray).wants(shape.layers, shape.id);
                let (is_rect, is_mesh) =
                    (matches!(shape.kind, ShapeKind::Rect), matches!(shape.kind, ShapeKind::Mesh));
                rects.push_if(ray, wanted & is_rect);
                colliders.push_if(ray, wanted & !is_rect & !is_mesh);
                meshes.push_if(ray, wanted & is_mesh);
                !(wanted & is_mesh)
            },
        );
        drop((rects, colliders, meshes));
        // Most are missed, and this finds out with no branch.
        at_rect.retain(
            #[inline(always)]
            |ray| {
                let rect = records[stacks.place(ray)].rect();
                rect.crossing(&wave.rays.get(ray), &rect.padded).is_some()
            },
        );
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
            let (range, before) =
                ([wave.t_min[ray], findings.t_max_for(ray, shape.order)], findings.horizons.t[ray]);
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
        search: &Search<'a>,
        visits: &mut Visits,
        findings: &mut Findings<'_, impl Collector>,
    ) {
        let Self { stacks, at_mesh, local, meshes, .. } = self;
        let (wave, mut rays) = (findings.wave, RaySet::default());
        for ray in at_mesh.iter() {
            let shape = &search.store.records[stacks.place(ray)];
            local.set(ray, &shape.mesh_frame().localize(&wave.rays.get(ray)));
            visits.t_max[ray] = findings.t_max_for(ray, shape.order);
            rays.0 |= 1 << ray;
        }
        let rays = visits.enter_as_they_are(simd, local, &wave.t_min, rays);
        meshes.visit(simd, search, visits, findings, (rays, |ray| stacks.place(ray) as u32));
        for ray in at_mesh.iter() {
            narrow(simd, stacks, findings, ray);
        }
        stacks.move_on(at_mesh);
        at_mesh.clear();
    }
}

/// Spares a ray the places that no longer matter to it.
#[inline(always)]
fn narrow<S: Simd, C: Collector>(
    simd: S,
    stacks: &mut Stacks<'_>,
    findings: &Findings<'_, C>,
    ray: usize,
) {
    let t_max = findings.t_max_for(ray, i32::MAX);
    if t_max < 0.0 {
        stacks.abandon_if(ray, true);
    } else if C::WANTS_NEAREST_FIRST {
        stacks.prune(simd, ray, t_max);
    }
}

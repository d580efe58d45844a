//! A wave's rays, each on its own way through a scene's tree. Twin of `shaders/traverse.wgsl`.
//!
//! One ray's traversal waits on every load and mispredicts about one branch in each step. So rays
//! are kept in lists by what they need next, and each list goes through a loop that has no branch.
//! The processor then overlaps the steps of many rays.

mod field;
mod list;
mod mesh;
mod stacks;
mod trials;

use fearless_simd::prelude::*;

use super::collect::NOWHERE;
use super::columns::{Column, RayColumns, RaySet, Vectors};
use super::findings::Findings;
use super::search::{Search, takes};
use super::slabs::Slabs;
use super::visits::Visits;
use crate::geometry::Crossing;
use crate::geometry::vector::max_abs;
use crate::scene::Margins;
use crate::scene::bvh::{Node, prefetch};
use crate::scene::record::ShapeKind;
use list::RayList;
use mesh::MeshFronts;
use stacks::{CACHED_NODES, Stacks};

/// A wave's rays in the scene's tree and in meshes. Packets share it, since they may part in a mesh.
#[derive(Default)]
pub struct Scratch<'a> {
    pub slabs: Slabs,
    pub visits: Visits,
    pub meshes: MeshFronts<'a>,
}

#[derive(Default)]
pub struct Wavefront<'a> {
    stacks: Stacks<&'a [Node]>,
    /// How far each ray looks in its node, where that depends on the node's summary.
    t_max_in_node: Column<f32>,
    /// The rays that are at a leaf, by what it is. Those at a mesh wait for the others.
    at_shape: RayList,
    at_rect: RayList,
    at_collider: RayList,
    at_mesh: RayList,
    /// Those of the rays at rectangles.
    crossings: Column<Crossing>,
    /// The rays at meshes, in the space of those, with their margins and the meshes' slots.
    local: RayColumns,
    margins: Vectors,
    slots: Column<u32>,
}

impl<'a> Wavefront<'a> {
    /// Offers the wave's rays their hits.
    #[inline(always)]
    pub fn traverse<S: Simd>(
        &mut self,
        simd: S,
        search: &Search<'a>,
        scratch: &mut Scratch<'a>,
        findings: &mut Findings<'_>,
    ) {
        let (wave, prefetches) = (findings.wave, search.nodes.len() > CACHED_NODES);
        let (mut rays, mut uses_summaries) = (RaySet::default(), findings.by_order);
        for group in wave.live.groups::<S>() {
            let filters = wave.filters(simd, group);
            scratch.slabs.store(simd, group, &wave.rays.load(simd, group), filters.t_min, None);
            rays.add::<S>(
                group,
                findings.t_maxes_for(simd, group, i32::MAX).simd_ge(0.0).to_bitmask(),
            );
            uses_summaries |= filters.mask.simd_ne(u32::MAX).any_true();
        }
        rays.iter().for_each(|ray| self.stacks.put(ray, search.nodes, 0));
        self.stacks.start(rays, search.store.tree().height());
        loop {
            while self.stacks.wants_a_step() && !findings.lookout.stops() {
                if prefetches {
                    self.stacks.prefetch_nodes();
                }
                let t_max = match uses_summaries {
                    true => Self::read_summaries(&self.stacks, findings, &mut self.t_max_in_node),
                    false => &findings.horizons.t,
                };
                self.stacks.step(simd, &scratch.slabs, t_max, findings.wish.nearest_first);
            }
            if findings.lookout.stops() {
                return;
            } else if !self.stacks.at_leaf.is_empty() {
                self.visit_shapes(simd, search, findings, prefetches);
            } else if !self.at_mesh.is_empty() {
                self.visit_meshes(simd, search, scratch, findings);
            } else {
                return;
            }
        }
    }

    #[inline(always)]
    fn read_summaries<'c>(
        stacks: &Stacks<&[Node]>,
        findings: &Findings<'_>,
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
    fn visit_shapes<S: Simd>(
        &mut self,
        simd: S,
        search: &Search<'_>,
        findings: &mut Findings<'_>,
        prefetches: bool,
    ) {
        let Self { stacks, at_shape, at_rect, at_collider, at_mesh, crossings, .. } = self;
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
        // No branch could predict which are hit.
        at_rect.retain(
            #[inline(always)]
            |ray| {
                let shape = &records[stacks.place(ray)];
                let (rect, range) =
                    (shape.rect(), [wave.t_min[ray], findings.t_max_for(ray, shape.order)]);
                let Some((crossing, is_inside)) =
                    rect.plane_crossing(&wave.rays.get(ray), &rect.padded)
                else {
                    return false;
                };
                crossings[ray] = crossing;
                is_inside & takes(&crossing, range, search.culls(shape))
            },
        );
        for ray in at_rect.iter() {
            let shape = &records[stacks.place(ray)];
            if search.keeps_rect(shape, (&wave.rays.get(ray), wave.ends(ray))) {
                findings.offer(ray, shape, &crossings[ray]);
                narrow(simd, stacks, findings, ray);
            }
        }
        for ray in at_collider.iter() {
            let shape = &records[stacks.place(ray)];
            let before = findings.horizons.t[ray];
            findings.offer_collider(ray, search, shape);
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
        Scratch { visits, meshes, .. }: &mut Scratch<'a>,
        findings: &mut Findings<'_>,
    ) {
        let Self { stacks, at_mesh, local, margins, slots, .. } = self;
        let (wave, mut rays) = (findings.wave, RaySet::default());
        for ray in at_mesh.iter() {
            let shape = &search.store.records[stacks.place(ray)];
            let (frame, world) = (shape.mesh_frame(), wave.rays.get(ray));
            let own = frame.localize(&world);
            let Margins { blur, slack, reach } =
                Margins::new(frame, (&world, wave.ends(ray)), max_abs(own.origin()));
            local.set(ray, &own);
            margins.set(ray, [blur, slack, reach]);
            visits.t_max[ray] = findings.t_max_for(ray, shape.order);
            slots[ray] = stacks.place(ray) as u32;
            rays.0 |= 1 << ray;
        }
        let rays = visits.enter_as_they_are(simd, (local, margins), wave, rays);
        meshes.visit(simd, search, visits, findings, (rays, slots));
        for ray in at_mesh.iter() {
            narrow(simd, stacks, findings, ray);
        }
        stacks.move_on(at_mesh);
        at_mesh.clear();
    }
}

/// Spares a ray the places that no longer matter to it.
#[inline(always)]
fn narrow<S: Simd>(simd: S, stacks: &mut Stacks<&[Node]>, findings: &Findings<'_>, ray: usize) {
    let t_max = findings.t_max_for(ray, i32::MAX);
    if t_max < 0.0 {
        stacks.abandon_if(ray, true);
    } else if findings.wish.nearest_first && t_max < findings.wave.t_max[ray] {
        stacks.prune(simd, ray, t_max);
    }
}

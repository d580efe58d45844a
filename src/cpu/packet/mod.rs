//! A wave's rays traversing a scene's tree together.
//!
//! Rays that run side by side visit much the same nodes, so they can share each load and each
//! branch. Only the groups that reached a node are tested against its children. If near hits are
//! wanted first, a frustum around all the rays picks and sorts those (Wald, Boulos and Shirley, "Ray
//! Tracing Deformable Scenes using Dynamic Bounding Volume Hierarchies", 2007).

mod breadth;
mod frustum;
mod mesh;
mod savings;
mod stack;

use fearless_simd::prelude::*;

use super::collect::NOWHERE;
use super::columns::{Column, WAVE};
use super::findings::Findings;
use super::lanes::set_bits;
use super::rect_lanes::{self, RectCrossings};
use super::search::Search;
use super::visits::Hosts;
use super::wave::Wave;
use super::wavefront::Scratch;
use crate::geometry::OpenEnds;
use crate::scene::bvh::LEAF;
use crate::scene::record::{ShapeKind, ShapeRecord};
use breadth::Gauge;
use frustum::Frustum;
use mesh::MeshPacket;
use savings::Savings;
use stack::{Descent, Stack};

pub struct Packets {
    scene_stack: Stack,
    mesh_stack: Stack,
    savings: Savings,
    gauge: Gauge,
}

impl Packets {
    /// The first `rest` waves are not worth trying.
    pub fn new(search: &Search<'_>, rest: u32) -> Self {
        Self {
            scene_stack: Stack::default(),
            mesh_stack: Stack::default(),
            savings: Savings::new(rest),
            gauge: Gauge::new(&search.nodes[0].bounds()),
        }
    }

    pub fn rest(&self) -> u32 {
        self.savings.rest
    }

    #[inline(always)]
    pub fn are_worth_trying<S: Simd>(&mut self, simd: S, wave: &Wave) -> bool {
        self.savings.has_any()
            || self.savings.allows_a_trial() && self.gauge.finds_narrow(simd, wave)
    }

    /// Offers the wave's rays their hits. Unless they `are_close`, they go apart in each mesh.
    #[inline(always)]
    pub fn traverse<'a, S: Simd>(
        &mut self,
        simd: S,
        search: &Search<'a>,
        scratch: &mut Scratch<'a>,
        findings: &mut Findings<'_>,
        are_close: bool,
    ) {
        let (Self { scene_stack, mesh_stack, savings, .. }, wave) = (self, findings.wave);
        let (Scratch { slabs, visits, meshes }, lone_mesh) = (scratch, search.lone_mesh());
        let (mut start, mut frustum) = (0, None);
        if let Some(slot) = lone_mesh {
            start = LEAF | slot;
        } else {
            for group in wave.live.groups::<S>() {
                slabs.store(
                    simd,
                    group,
                    &wave.rays.load(simd, group),
                    wave.t_min.load(simd, group),
                    None,
                );
            }
            if are_close && findings.wish.nearest_first {
                frustum = Frustum::new(simd, slabs, &wave.t_max, wave.live);
            }
        }
        let tree = (search.nodes, search.store.tree().height());
        let mut descent = Descent::new(simd, scene_stack, tree, (start, wave.live), frustum);
        while let Some((slot, rays)) = descent.next_leaf(
            slabs,
            savings,
            #[inline(always)]
            |link, group| t_maxes_under(simd, (search, findings), link, group),
        ) && !findings.lookout.stops()
        {
            let shape = &search.store.records[slot as usize];
            if !matches!(shape.kind, ShapeKind::Mesh) {
                for group in rays.groups::<S>() {
                    offer_shape(simd, (search, shape), findings, (group, rays.lanes::<S>(group)));
                }
                continue;
            }
            let (rays, wish) = (visits.enter(simd, findings, shape, rays), findings.wish);
            let slots = &Column([slot; WAVE]);
            if !are_close {
                meshes.visit(simd, search, visits, findings, (rays, slots));
            } else if !rays.is_empty() {
                savings.add_mesh(if lone_mesh.is_some() { 0 } else { rays.groups::<S>().len() });
                let (mesh, culls) = (search.store.mesh(slot).0.tree(), search.culls(shape));
                let hosts = Hosts { search, findings, slots };
                MeshPacket { mesh, visits, culls, wish, hosts }
                    .traverse(simd, mesh_stack, savings, rays);
                visits.leave(simd, findings, rays, (&search.store.records, slots));
            }
        }
        if are_close { savings.settle() } else { savings.forget() }
    }
}

/// How far a group has to look under a link of the scene's tree.
#[inline(always)]
fn t_maxes_under<S: Simd>(
    simd: S,
    (search, findings): (&Search<'_>, &Findings<'_>),
    link: u32,
    group: usize,
) -> S::f32s {
    if link & LEAF != 0 {
        return findings.t_maxes_for(simd, group, i32::MAX);
    }
    let summary = search.nodes[link as usize].summary;
    let wanted = (findings.wave.mask.load::<S, S::u32s>(simd, group) & summary.layers).simd_ne(0);
    wanted.select(findings.t_maxes_for(simd, group, summary.order), S::f32s::splat(simd, NOWHERE))
}

/// Offers some `lanes` of a group their hits on a rectangle or a collider.
#[inline(always)]
fn offer_shape<S: Simd>(
    simd: S,
    (search, shape): (&Search<'_>, &ShapeRecord),
    findings: &mut Findings<'_>,
    (group, lanes): (usize, u64),
) {
    let (wave, first) = (findings.wave, group * S::f32s::LEN);
    let filters = wave.filters(simd, group);
    let lanes = lanes & filters.wanting(shape.layers, shape.id);
    if !matches!(shape.kind, ShapeKind::Rect) {
        for ray in set_bits(lanes).map(|lane| first + lane) {
            findings.offer_collider(ray, search, shape);
        }
        return;
    }
    let (rays, range) = (
        wave.rays.load(simd, group),
        [filters.t_min, findings.t_maxes_for(simd, group, shape.order)],
    );
    let crossings = RectCrossings::new(simd, shape, &rays, range, search.culls(shape));
    let mut lanes = lanes & crossings.found;
    let doubtful = match wave.open_ends {
        _ if lanes == 0 => return,
        _ if shape.clip != ShapeRecord::NO_CLIP => lanes,
        OpenEnds::Neither => 0,
        OpenEnds::Start => lanes & rect_lanes::may_start_on(simd, shape.rect(), &rays),
        OpenEnds::Both => lanes,
    };
    for lane in set_bits(doubtful) {
        let ray = (&wave.rays.get(first + lane), wave.ends(first + lane));
        lanes ^= u64::from(!search.keeps_rect(shape, ray)) << lane;
    }
    if lanes != 0 {
        findings.offer_group(shape, &crossings.hits(first, lanes));
    }
}

//! Several groups of rays traversing a scene's tree together.
//!
//! Rays that run side by side visit much the same nodes, so they can share each load and each
//! branch. A frustum around them all picks and sorts a node's children, and the groups that reached
//! the node are then tested against each of those (Wald, Boulos and Shirley, "Ray Tracing Deformable
//! Scenes using Dynamic Bounding Volume Hierarchies", 2007).

mod frustum;
mod mesh;
mod savings;
mod stack;

use std::ops::{Index, IndexMut};

use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::columns::WAVE;
use super::findings::Findings;
use super::lanes::{dot, set_bits, splat3};
use super::rect_lanes::RectCrossings;
use super::search::Search;
use super::slabs::Slabs;
use super::visits::{Visits, Wish};
use super::wave::Wave;
use crate::scene::Hit;
use crate::scene::bvh::LEAF;
use crate::scene::record::{ShapeKind, ShapeRecord};
use frustum::Frustum;
use savings::Savings;
use stack::{Descent, Stack};

/// The rays of a packet: 8 × 8 pixels.
pub const PACKET: usize = 64;
/// Those of a wave, at the narrowest SIMD level.
const MOST_GROUPS: usize = WAVE / 4;
/// The cosine of the widest angle between rays that are tried as a packet.
const LEAST_COSINE: f32 = 0.8;

/// For each group, a bit for some of its rays.
struct Lanes([u64; MOST_GROUPS]);

impl Default for Lanes {
    fn default() -> Self {
        Self([0; MOST_GROUPS])
    }
}

impl Index<usize> for Lanes {
    type Output = u64;

    #[inline(always)]
    fn index(&self, group: usize) -> &u64 {
        &self.0[group % MOST_GROUPS]
    }
}

impl IndexMut<usize> for Lanes {
    #[inline(always)]
    fn index_mut(&mut self, group: usize) -> &mut u64 {
        &mut self.0[group % MOST_GROUPS]
    }
}

#[derive(Default)]
pub struct Packets {
    scene_stack: Stack,
    mesh_stack: Stack,
    savings: Savings,
}

impl Packets {
    /// Whether these groups should go as a packet.
    #[inline(always)]
    pub fn is_worth_trying<S: Simd>(&mut self, simd: S, wave: &Wave, groups: u64) -> bool {
        self.savings.allows_a_packet() && run_side_by_side(simd, wave, groups)
    }

    /// Offers the rays of `groups` their hits.
    #[inline(always)]
    pub fn traverse<S: Simd, C: Collector>(
        &mut self,
        simd: S,
        (search, wish): (&Search<'_>, Wish),
        (slabs, visits): (&mut Slabs, &mut Visits),
        findings: &mut Findings<'_, C>,
        groups: u64,
    ) {
        let Self { scene_stack, mesh_stack, savings } = self;
        let (wave, mut lanes) = (findings.wave, Lanes([u64::MAX; MOST_GROUPS]));
        let (mut descent, mut next) = (None, search.lone_mesh().map(|slot| (slot, groups)));
        if next.is_none() {
            for group in set_bits(groups) {
                slabs.store(group, &wave.rays.load(simd, group), wave.t_min.load(simd, group));
            }
            let frustum = Frustum::new(simd, slabs, &wave.t_max, groups);
            let tree = (search.nodes, 0, search.store.tree().height());
            descent = Some(Descent::new(simd, scene_stack, tree, (frustum, groups)));
        }
        loop {
            if let Some(descent) = &mut descent {
                next = descent.next_leaf(
                    slabs,
                    (&mut lanes, savings),
                    #[inline(always)]
                    |link, group| t_maxes_under(simd, (search, findings), link, group),
                );
            }
            let Some((slot, groups)) = next.take() else { break };
            let shape = &search.store.records[slot as usize];
            if !matches!(shape.kind, ShapeKind::Mesh) {
                for group in set_bits(groups) {
                    offer_shape(simd, (search, shape), findings, (group, lanes[group]));
                }
                continue;
            }
            let mut inside = 0;
            for group in set_bits(groups) {
                lanes[group] = visits.enter(simd, findings, shape, (group, lanes[group]));
                inside |= u64::from(lanes[group] != 0) << group;
            }
            let (mesh, interest) = (&search.store.mesh(slot).0.tree, wish.interest);
            let target = mesh::Target { mesh, culls: search.culls(shape), interest };
            let offer = &mut |ray, hit| findings.offer_triangle(ray, shape, hit);
            mesh::traverse(simd, (mesh_stack, savings), (visits, inside), target, offer);
            for group in set_bits(inside) {
                visits.leave(simd, findings, (group, lanes[group]), interest, |_| shape);
            }
        }
        savings.settle();
    }
}

/// How far a group has to look under a link of the scene's tree.
#[inline(always)]
fn t_maxes_under<S: Simd>(
    simd: S,
    (search, findings): (&Search<'_>, &Findings<'_, impl Collector>),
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
    findings: &mut Findings<'_, impl Collector>,
    (group, lanes): (usize, u64),
) {
    let (wave, first) = (findings.wave, group * S::f32s::LEN);
    let filters = wave.filters(simd, group);
    let lanes = lanes & filters.wanting(shape.layers, shape.id);
    if !matches!(shape.kind, ShapeKind::Rect) {
        for ray in set_bits(lanes).map(|lane| first + lane) {
            let range = [wave.t_min[ray], findings.t_max_for(ray, shape.order)];
            findings.tell(ray, |it| search.offer_collider(shape, &wave.rays.get(ray), range, it));
        }
        return;
    }
    let (rays, range) =
        (wave.rays.load(simd, group), [filters.t_min, findings.t_maxes_for(simd, group, shape.order)]);
    let crossings = RectCrossings::new(simd, shape, &rays, range, search.culls(shape));
    for lane in set_bits(lanes & crossings.found) {
        if shape.clip == ShapeRecord::NO_CLIP || search.passes_clips(shape, &wave.rays.get(first + lane)) {
            let hit = Hit::from_crossing(shape.id, shape.order, 0, crossings.get(lane));
            findings.tell(first + lane, |collector| collector.offer(hit));
        }
    }
}

/// A quick look at the first group, which spares scattered rays a trial. That would cost several
/// times their own traversal.
#[inline(always)]
fn run_side_by_side<S: Simd>(simd: S, wave: &Wave, groups: u64) -> bool {
    let group = groups.trailing_zeros() as usize;
    let (all, live) =
        (&wave.rays.direction.load(simd, group), wave.t_max.floats(simd, group).simd_ge(0.0).to_bitmask());
    let first = live.trailing_zeros() as usize;
    let along = dot(all, &splat3(simd, &wave.rays.direction.get(group * S::f32s::LEN + first)));
    let least = dot(all, all) * (along[first] * LEAST_COSINE * LEAST_COSINE);
    live & !(along * along.abs()).simd_ge(least).to_bitmask() == 0
}

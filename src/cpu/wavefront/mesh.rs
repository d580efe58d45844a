//! A wave's rays, each on its own way through a mesh.

use fearless_simd::prelude::*;

use super::list::RayList;
use super::stacks::{Stacks, prefetch};
use crate::cpu::collect::{Collector, Interest, Wish};
use crate::cpu::columns::{Column, RaySet, Vectors};
use crate::cpu::findings::Findings;
use crate::cpu::lanes::set_bits;
use crate::cpu::search::{Search, takes};
use crate::cpu::sheared_lanes::ShearedColumns;
use crate::cpu::triangles;
use crate::cpu::visits::{Offer, Visits};
use crate::scene::TrianglePack;

#[derive(Default)]
pub struct MeshFront<'a> {
    stacks: Stacks<'a>,
    packs: Column<&'a [TrianglePack]>,
    /// Whether each ray passes through back faces.
    culls: Column<bool>,
    /// Whether the meshes are too large to stay in a core's cache.
    pub prefetches: bool,
    /// The rays whose packs are being tested, and those of them that may hit a triangle there.
    at_pack: RayList,
    near_triangles: RayList,
    /// A bit for each such triangle.
    candidates: Column<u8>,
    trials: Trials,
}

/// Pairs of a ray and a triangle, lined up to take the exact test a group at a time.
#[derive(Default)]
struct Trials {
    rays: ShearedColumns,
    corners: [Vectors; 3],
    primitives: Column<u32>,
}

impl<'a> MeshFront<'a> {
    /// Offers `rays` their hits on the instances that they have entered, whose slots `slot_of` gives.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &mut self,
        simd: S,
        search: &Search<'a>,
        visits: &mut Visits,
        findings: &mut Findings<'_, impl Collector>,
        (rays, slot_of): (RaySet, impl Fn(usize) -> u32),
    ) {
        let (store, wish, mut height) = (search.store, findings.wish, 0);
        let shape_of = |ray: usize| &store.records[slot_of(ray) as usize];
        let mesh_of = |ray: usize| &store.mesh(slot_of(ray)).0.tree;
        for ray in rays.iter() {
            (self.packs[ray], self.culls[ray]) = (&mesh_of(ray).packs, search.culls(shape_of(ray)));
            height = mesh_of(ray).height.max(height);
        }
        self.stacks.start(rays, height, |ray| {
            (&mesh_of(ray).nodes, mesh_of(ray).root(wish.interest.allows_repeats()))
        });
        let offer = &mut |ray, hit| findings.offer_triangle(ray, shape_of(ray), hit);
        self.traverse(simd, visits, wish, offer);
        visits.leave(simd, findings, rays, shape_of);
    }

    /// Takes the rays that were started to their ends. All queries share one copy of it.
    #[inline(never)]
    fn traverse<S: Simd>(&mut self, simd: S, visits: &mut Visits, wish: Wish, offer: Offer<'_>) {
        simd.vectorize(
            #[inline(always)]
            || loop {
                while self.stacks.wants_a_step() {
                    if self.prefetches {
                        self.stacks.prefetch_nodes();
                    }
                    self.stacks.step(simd, &visits.slabs, &visits.t_max, wish.nearest_first);
                }
                if self.stacks.at_leaf.is_empty() {
                    return;
                }
                std::mem::swap(&mut self.at_pack, &mut self.stacks.at_leaf);
                self.stacks.at_leaf.clear();
                self.find_candidates(simd, visits);
                if wish.interest == Interest::Any {
                    self.take_sure_hits(simd, visits);
                }
                while !self.near_triangles.is_empty() {
                    self.line_up_trials(visits);
                    self.take_hits(simd, visits, wish, offer);
                    self.near_triangles.retain(|ray| self.candidates[ray] != 0);
                }
                self.stacks.move_on(&self.at_pack);
            },
        );
    }

    #[inline(always)]
    fn find_candidates<S: Simd>(&mut self, simd: S, visits: &Visits) {
        if self.prefetches {
            self.at_pack.iter().for_each(|ray| prefetch(self.packs[ray], self.stacks.place(ray)));
        }
        for ray in self.at_pack.iter() {
            let sheared = visits.sheared.get(ray, visits.main_axis[ray]);
            let pack = &self.packs[ray][self.stacks.place(ray)];
            self.candidates[ray] = triangles::candidates(simd, &sheared, pack) as u8;
        }
        self.near_triangles.extend_with(self.at_pack.iter(), |ray| self.candidates[ray] != 0);
    }

    /// Spares the exact test to rays that want any hit, and plainly have one.
    #[inline(always)]
    fn take_sure_hits<S: Simd>(&mut self, simd: S, visits: &mut Visits) {
        self.near_triangles.retain(
            #[inline(always)]
            |ray| {
                let (sheared, range) = (
                    visits.sheared.get(ray, visits.main_axis[ray]),
                    [visits.slabs.t_min[ray], visits.t_max[ray]],
                );
                let pack = &self.packs[ray][self.stacks.place(ray)];
                let is_hit = triangles::any_is_sure(simd, &sheared, pack, range, self.culls[ray]);
                visits.stop_if(ray, is_hit);
                self.stacks.abandon_if(ray, is_hit);
                !is_hit
            },
        );
    }

    /// Takes one candidate from each ray that has any.
    #[inline(always)]
    fn line_up_trials(&mut self, visits: &Visits) {
        for (trial, ray) in self.near_triangles.iter().enumerate() {
            let (candidates, trials) = (&mut self.candidates[ray], &mut self.trials);
            let triangle = candidates.trailing_zeros() as usize % 4;
            *candidates &= candidates.wrapping_sub(1);
            let sheared = visits.sheared.get(ray, visits.main_axis[ray]);
            let pack = &self.packs[ray][self.stacks.place(ray)];
            let [a, b, c] = pack.corners_for(&sheared, triangle);
            trials.rays.set(trial, &sheared);
            trials.corners[0].set(trial, a);
            trials.corners[1].set(trial, b);
            trials.corners[2].set(trial, c);
            trials.primitives[trial] = pack.indices[triangle];
        }
    }

    #[inline(always)]
    fn take_hits<S: Simd>(&mut self, simd: S, visits: &mut Visits, wish: Wish, offer: Offer<'_>) {
        let (len, Trials { rays, corners: [a, b, c], primitives }) =
            (self.near_triangles.len(), &self.trials);
        for group in 0..len.div_ceil(S::f32s::LEN) {
            let first = group * S::f32s::LEN;
            let corners = [a.load(simd, group), b.load(simd, group), c.load(simd, group)];
            let lanes = (1 << (len - first).min(S::f32s::LEN)) - 1;
            let crossings = rays.load(simd, group).crossings(&corners, lanes);
            for lane in set_bits(crossings.found.to_bitmask()) {
                let (ray, crossing) = (self.near_triangles.get(first + lane), crossings.get(lane));
                if takes(&crossing, [visits.slabs.t_min[ray], visits.t_max[ray]], self.culls[ray]) {
                    visits.take(ray, (primitives[first + lane], crossing), wish.interest, offer);
                    if wish.interest == Interest::Any {
                        self.stacks.abandon_if(ray, true);
                    } else if wish.nearest_first {
                        self.stacks.prune(simd, ray, visits.t_max[ray]);
                    }
                }
            }
        }
    }
}

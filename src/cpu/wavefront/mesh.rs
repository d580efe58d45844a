//! A wave's rays, each on its own way through a mesh.

use std::borrow::Cow;

use fearless_simd::prelude::*;

use super::list::RayList;
use super::stacks::{CACHED_NODES, Stacks, Step};
use super::trials::Trials;
use crate::cpu::collect::{Interest, Wish};
use crate::cpu::columns::{Column, RaySet, WAVE};
use crate::cpu::findings::Findings;
use crate::cpu::search::Search;
use crate::cpu::triangles;
use crate::cpu::visits::{Hosts, Visits};
use crate::scene::TrianglePack;
use crate::scene::bvh::Node;
use crate::scene::mesh::{AnyTree, Field, Packs};

/// One for each kind of tree, made when a ray first needs it.
#[derive(Default)]
pub struct MeshFronts<'a> {
    stored: Option<Box<MeshFront<&'a [Node], &'a [TrianglePack]>>>,
    implicit: Option<Box<MeshFront<&'a Field, &'a Field>>>,
}

#[derive(Default)]
struct MeshFront<N: Step, P: Copy + Default> {
    stacks: Stacks<N>,
    packs: Column<P>,
    /// Whether each ray passes through back faces.
    culls: Column<bool>,
    /// Whether the meshes are too large to stay in a core's cache.
    prefetches: bool,
    /// The rays whose packs are being tested, and those of them that may hit a triangle there.
    at_pack: RayList,
    near_triangles: RayList,
    /// A bit for each such triangle.
    candidates: Column<u8>,
    trials: Trials,
}

impl<'a> MeshFronts<'a> {
    /// Offers `rays` their hits on the instances that they have entered, which are in `slots`.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &mut self,
        simd: S,
        search: &Search<'a>,
        visits: &mut Visits,
        findings: &mut Findings<'_>,
        (rays, slots): (RaySet, &Column<u32>),
    ) {
        let (store, wish, mut rest) = (search.store, findings.wish, rays);
        let hosts = &mut Hosts { search, findings, slots };
        let tree_of = |ray: usize| store.mesh(slots[ray]).0.tree();
        if store.meshes.fields > 0 {
            let front = self.implicit.get_or_insert_default();
            rest.0 ^= front.start(hosts, rays, |ray| match tree_of(ray) {
                tree @ AnyTree::Implicit(field) => Some((tree, field, field)),
                AnyTree::Stored(_) => None,
            });
            front.traverse(simd, visits, wish, hosts);
        }
        if !rest.is_empty() {
            let front = self.stored.get_or_insert_default();
            front.start(hosts, rest, |ray| match tree_of(ray) {
                tree @ AnyTree::Stored(own) => Some((tree, &own.nodes[..], &own.packs[..])),
                AnyTree::Implicit(_) => None,
            });
            front.traverse(simd, visits, wish, hosts);
        }
        visits.leave(simd, findings, rays, (&store.records, slots));
    }
}

impl<'a, N: Step, P: Packs<'a> + Default> MeshFront<N, P> {
    /// Puts those of `rays` that have a tree of its kind at their roots, and returns a bit for each.
    #[inline(always)]
    fn start(
        &mut self,
        Hosts { search, findings, slots }: &Hosts<'_, '_>,
        rays: RaySet,
        tree_of: impl Fn(usize) -> Option<(AnyTree<'a>, N, P)>,
    ) -> u64 {
        let (mut own, mut height) = (0, 0);
        self.prefetches = search.store.meshes.nodes > CACHED_NODES;
        for ray in rays.iter() {
            let Some((tree, nodes, packs)) = tree_of(ray) else { continue };
            let root = tree.root(findings.wish.interest.allows_repeats());
            let (link, steps) = nodes.start(root, tree.height());
            self.stacks.put(ray, nodes, link);
            self.packs[ray] = packs;
            self.culls[ray] = search.culls(&search.store.records[slots[ray] as usize]);
            (own, height) = (own | 1 << ray, steps.max(height));
        }
        self.stacks.start(RaySet(own), height);
        own
    }

    #[inline(always)]
    fn pack(&self, ray: usize) -> Cow<'a, TrianglePack> {
        self.packs[ray].pack(self.stacks.place(ray) as u32)
    }

    /// Takes the rays that were started to their ends. Packets share this copy of it.
    #[inline(never)]
    fn traverse<S: Simd>(
        &mut self,
        simd: S,
        visits: &mut Visits,
        wish: Wish,
        hosts: &mut Hosts<'_, '_>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || loop {
                while self.stacks.wants_a_step() {
                    if hosts.findings.lookout.stops() {
                        return;
                    }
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
                if !self.near_triangles.is_empty() {
                    self.take_hits(simd, visits, wish, hosts);
                }
                self.stacks.move_on(&self.at_pack);
            },
        );
    }

    #[inline(always)]
    fn find_candidates<S: Simd>(&mut self, simd: S, visits: &Visits) {
        if self.prefetches {
            for ray in self.at_pack.iter() {
                self.packs[ray].prefetch_pack(self.stacks.place(ray) as u32);
            }
        }
        for ray in self.at_pack.iter() {
            let sheared = visits.sheared.get(ray, visits.main_axis[ray]);
            let pack = &*self.pack(ray);
            self.candidates[ray] =
                triangles::candidates(simd, (&sheared, visits.slack[ray]), pack) as u8;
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
                let pack = &*self.packs[ray].pack(self.stacks.place(ray) as u32);
                let is_hit = triangles::any_is_sure(
                    simd,
                    (&sheared, visits.sheared.ends(ray)),
                    pack,
                    range,
                    self.culls[ray],
                );
                visits.stop_if(ray, is_hit);
                self.stacks.abandon_if(ray, is_hit);
                !is_hit
            },
        );
    }

    /// Gives each candidate the exact test.
    #[inline(always)]
    fn take_hits<S: Simd>(
        &mut self,
        simd: S,
        visits: &mut Visits,
        wish: Wish,
        hosts: &mut Hosts<'_, '_>,
    ) {
        // Each is a ray times four, plus one of its pack's triangles.
        let (mut pairs, mut len) = ([0_u8; 4 * WAVE], 0);
        for ray in self.near_triangles.iter() {
            for triangle in 0..4 {
                pairs[len % (4 * WAVE)] = (4 * ray + triangle) as u8;
                len += usize::from(self.candidates[ray] >> triangle & 1);
            }
        }
        self.near_triangles.clear();
        for pairs in pairs[..len].chunks(WAVE) {
            for (trial, &pair) in pairs.iter().enumerate() {
                let (ray, triangle) = (usize::from(pair / 4), usize::from(pair % 4));
                let pack = &*self.pack(ray);
                self.trials.set(trial, (visits, ray), (pack, triangle), self.culls[ray]);
            }
            let [hits, doubtful] = self.trials.run(simd, pairs.len());
            for trial in RaySet(hits.0 | doubtful.0).iter() {
                let (ray, triangle) =
                    (usize::from(pairs[trial] / 4), usize::from(pairs[trial] % 4));
                if hits.0 >> trial & 1 != 0 {
                    visits.take(ray, self.trials.hit(trial), wish.interest, hosts);
                } else {
                    visits.settle(ray, (&self.pack(ray), triangle), hosts);
                }
                if wish.nearest_first {
                    self.stacks.prune(simd, ray, visits.t_max[ray]);
                } else {
                    self.stacks.abandon_if(ray, visits.t_max[ray] < 0.0);
                }
            }
        }
    }
}

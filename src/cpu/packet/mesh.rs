//! A packet's way through one placed mesh.

use fearless_simd::prelude::*;

use super::frustum::Frustum;
use super::savings::Savings;
use super::stack::{Descent, Stack};
use crate::cpu::collect::{Interest, Wish};
use crate::cpu::columns::RaySet;
use crate::cpu::lanes::{set_bits, splat3};
use crate::cpu::sheared_lanes::{Corners, MainAxes};
use crate::cpu::visits::{Offer, Visits};
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;
use crate::scene::mesh::MeshTree;

/// A packet that has entered a mesh.
pub struct MeshPacket<'a> {
    pub mesh: &'a MeshTree,
    pub visits: &'a mut Visits,
    pub culls: bool,
    pub wish: Wish,
    pub offer: Offer<'a>,
}

impl MeshPacket<'_> {
    /// Finds the hits of `rays`. All queries share one copy of it.
    #[inline(never)]
    pub fn traverse<S: Simd>(
        mut self,
        simd: S,
        stack: &mut Stack,
        savings: &mut Savings,
        rays: RaySet,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let Visits { slabs, t_max, .. } = &*self.visits;
                let frustum = self.wish.nearest_first.then(
                    #[inline(always)]
                    || Frustum::new(simd, slabs, t_max, rays),
                );
                let (mesh, start) =
                    (self.mesh, (self.mesh.root(self.wish.interest.allows_repeats()), rays));
                let mut descent =
                    Descent::new(simd, stack, (&mesh.nodes, mesh.height), start, frustum);
                while let Some((leaf, rays)) = descent.next_leaf(
                    &self.visits.slabs,
                    savings,
                    #[inline(always)]
                    |_, group| self.visits.t_max.load(simd, group),
                ) {
                    savings.add_pack(rays.groups::<S>().len());
                    let pack = &self.mesh.packs[leaf as usize];
                    let candidates = self.find_candidates(simd, pack, rays);
                    self.take_hits(simd, pack, candidates);
                }
            },
        );
    }

    /// For each of a pack's triangles, those of `rays` that may hit it.
    #[inline(always)]
    fn find_candidates<S: Simd>(&self, simd: S, pack: &TrianglePack, rays: RaySet) -> [RaySet; 4] {
        let mut candidates = [RaySet::default(); 4];
        for group in rays.groups::<S>() {
            let view = View::new(simd, self.visits, group, rays.lanes::<S>(group));
            let sheared = self.visits.sheared.load(simd, group);
            for (triangle, candidates) in candidates.iter_mut().enumerate() {
                candidates.add::<S>(group, sheared.candidates(&view.corners(pack, triangle)));
            }
        }
        for (candidates, index) in candidates.iter_mut().zip(pack.indices) {
            candidates.0 &= if index == TrianglePack::UNUSED { 0 } else { rays.0 };
        }
        candidates
    }

    #[inline(always)]
    fn take_hits<S: Simd>(&mut self, simd: S, pack: &TrianglePack, candidates: [RaySet; 4]) {
        let (visits, culls) = (&mut *self.visits, S::mask32s::splat(simd, self.culls));
        let has_any = |triangle: usize| u64::from(!candidates[triangle].is_empty()) << triangle;
        for triangle in set_bits((0..4).map(has_any).sum()).map(|triangle| triangle % 4) {
            for group in candidates[triangle].groups::<S>() {
                let mut lanes = candidates[triangle].lanes::<S>(group);
                let corners = View::new(simd, visits, group, lanes).corners(pack, triangle);
                let sheared = visits.sheared.load(simd, group);
                let range = [visits.slabs.t_min.load(simd, group), visits.t_max.load(simd, group)];
                if self.wish.interest == Interest::Any {
                    visits.stop(simd, group, sheared.sure_hits(&corners, range, culls));
                    lanes &= visits.t_max.floats(simd, group).simd_ge(0.0).to_bitmask();
                    if lanes == 0 {
                        continue;
                    }
                }
                let crossings = sheared.crossings(&corners, lanes);
                let (taken, hits) =
                    (crossings.taken(range, culls), (pack.indices[triangle], &crossings));
                visits.take_all(simd, (group, taken), hits, self.wish.interest, self.offer);
            }
        }
    }
}

/// The order in which a group's rays take a corner's coordinates.
struct View<S: Simd> {
    simd: S,
    main_axes: MainAxes<S>,
    /// If they all agree, as they mostly do.
    common: Option<[usize; 3]>,
}

impl<S: Simd> View<S> {
    #[inline(always)]
    fn new(simd: S, visits: &Visits, group: usize, lanes: u64) -> Self {
        let main_axes = MainAxes::load(simd, &visits.main_axis, group);
        Self { simd, main_axes, common: main_axes.common(lanes).map(ShearedRay::axes) }
    }

    #[inline(always)]
    fn corners(&self, pack: &TrianglePack, triangle: usize) -> Corners<S> {
        let ([a, b, c], [x, y, z]) = (&pack.corners, self.common.unwrap_or([0, 1, 2]));
        let corners = [
            splat3(self.simd, &[a[x][triangle], a[y][triangle], a[z][triangle]]),
            splat3(self.simd, &[b[x][triangle], b[y][triangle], b[z][triangle]]),
            splat3(self.simd, &[c[x][triangle], c[y][triangle], c[z][triangle]]),
        ];
        match (self.common, corners, &self.main_axes) {
            (Some(_), ..) => corners,
            (None, [a, b, c], axes) => [axes.reorder(a), axes.reorder(b), axes.reorder(c)],
        }
    }
}

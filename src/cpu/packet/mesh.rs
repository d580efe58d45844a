//! Finds a packet's hits on one placed mesh.
//!
//! The exact triangle test is costly, so each leaf takes two passes. A cheap test of every ray against
//! all four triangles leaves a few candidates, and only those get the exact test.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4};

use super::frustum::Frustum;
use super::savings::Savings;
use super::stack::{Descent, Stack};
use crate::cpu::collect::{Interest, Wish};
use crate::cpu::columns::RaySet;
use crate::cpu::corners::Corners;
use crate::cpu::lanes::set_bits;
use crate::cpu::sheared_lanes::MainAxes;
use crate::cpu::triangles::longest_sides;
use crate::cpu::visits::{Hosts, Visits};
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;
use crate::scene::bvh::Nodes;
use crate::scene::mesh::{AnyTree, Packs};

/// A packet that has entered a mesh.
pub struct MeshPacket<'a, 'w> {
    pub mesh: AnyTree<'a>,
    pub visits: &'a mut Visits,
    pub culls: bool,
    pub wish: Wish,
    pub hosts: Hosts<'a, 'w>,
}

impl MeshPacket<'_, '_> {
    /// Finds the hits of `rays`.
    #[inline(always)]
    pub fn traverse<S: Simd>(
        self,
        simd: S,
        stack: &mut Stack,
        savings: &mut Savings,
        rays: RaySet,
    ) {
        match self.mesh {
            AnyTree::Stored(tree) => {
                self.descend(simd, (&tree.nodes[..], &tree.packs[..]), (stack, savings), rays);
            }
            AnyTree::Implicit(field) => self.descend(simd, (field, field), (stack, savings), rays),
        }
    }

    #[inline(never)]
    fn descend<'t, S: Simd>(
        mut self,
        simd: S,
        (nodes, packs): (impl Nodes<'t>, impl Packs<'t>),
        (stack, savings): (&mut Stack, &mut Savings),
        rays: RaySet,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let Visits { slabs, t_max, .. } = &*self.visits;
                // A field's children are in no order of promise, and rays are closest where they start.
                let is_field = matches!(self.mesh, AnyTree::Implicit(_));
                let frustum = match self.wish.nearest_first || is_field {
                    true => Frustum::new(simd, slabs, t_max, rays),
                    false => None,
                };
                let (mesh, start) =
                    (self.mesh, (self.mesh.root(self.wish.interest.allows_repeats()), rays));
                let mut descent = Descent::new(simd, stack, (nodes, mesh.height()), start, frustum);
                while let Some((leaf, rays)) = descent.next_leaf(
                    &self.visits.slabs,
                    savings,
                    #[inline(always)]
                    |_, group| self.visits.t_max.load(simd, group),
                ) && !self.hosts.findings.lookout.stops()
                {
                    savings.add_pack(rays.groups::<S>().len());
                    let pack = &*packs.pack(leaf);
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
        let sides =
            if self.wish.near_misses { longest_sides(simd, pack) } else { f32x4::splat(simd, 0.0) };
        for group in rays.groups::<S>() {
            let order = AxisOrder::new(simd, self.visits, group, rays.lanes::<S>(group));
            let (sheared, slack) =
                (self.visits.sheared.load(simd, group), self.visits.slack.floats(simd, group));
            for (triangle, candidates) in candidates.iter_mut().enumerate() {
                let corners = order.corners(
                    pack,
                    #[inline(always)]
                    |quad| S::f32s::splat(simd, quad[triangle]),
                );
                // Widening the edge tests by this area keeps the near misses.
                let margin = slack * (slack + sides[triangle]);
                candidates.add::<S>(group, sheared.candidates(&corners, margin));
            }
        }
        // Drop the pack's spare lanes, and the groups' rays that did not reach this leaf.
        for (candidates, index) in candidates.iter_mut().zip(pack.indices) {
            candidates.0 &= if index == TrianglePack::UNUSED { 0 } else { rays.0 };
        }
        candidates
    }

    /// Gives the candidates the exact test. In each round every ray takes its first remaining
    /// triangle, which may differ from lane to lane, so most groups need only one round.
    #[inline(always)]
    fn take_hits<S: Simd>(&mut self, simd: S, pack: &TrianglePack, mut candidates: [RaySet; 4]) {
        let (visits, culls) = (&mut *self.visits, S::mask32s::splat(simd, self.culls));
        let primitives = S::u32s::block_splat(u32x4::simd_from(simd, pack.indices));
        loop {
            let [a, b, c, d] = [candidates[0].0, candidates[1].0, candidates[2].0, candidates[3].0];
            let rays = RaySet(a | b | c | d);
            if rays.is_empty() {
                return;
            }
            // That triangle's number is odd if b or d is first, and 2 or 3 if neither a nor b is.
            let number_bits = [RaySet(!a & (b | !c)), RaySet(!a & !b)];
            // A candidate remains if the ray has an earlier one.
            candidates = [RaySet(0), RaySet(b & a), RaySet(c & (a | b)), RaySet(d & (a | b | c))];
            for group in rays.groups::<S>() {
                let (mut lanes, choice) =
                    (rays.lanes::<S>(group), choice(simd, number_bits, group));
                let corners = AxisOrder::new(simd, visits, group, lanes).corners(
                    pack,
                    #[inline(always)]
                    |quad| {
                        S::f32s::block_splat(f32x4::simd_from(simd, *quad))
                            .swizzle_dyn_within_blocks(choice)
                    },
                );
                let sheared = visits.sheared.load(simd, group);
                let range = [visits.slabs.t_min.load(simd, group), visits.t_max.load(simd, group)];
                if self.wish.interest == Interest::Any {
                    // The corners may be in the wrong order for the group's other rays.
                    let are_sure = sheared.sure_hits(&corners, range, culls);
                    visits.stop(simd, group, are_sure & S::mask32s::from_bitmask(simd, lanes));
                    lanes &= visits.t_max.floats(simd, group).simd_ge(0.0).to_bitmask();
                    if lanes == 0 {
                        continue;
                    }
                }
                let crossings = sheared.crossings(&corners, lanes);
                let hits = (primitives.swizzle_dyn_within_blocks(choice), &crossings);
                visits.take_all(
                    simd,
                    (group, crossings.taken(range, culls)),
                    hits,
                    self.wish.interest,
                    &mut self.hosts,
                );
                for ray in set_bits(crossings.doubtful).map(|lane| group * S::f32s::LEN + lane) {
                    let [one, two] = number_bits.map(|bits| (bits.0 >> ray & 1) as usize);
                    visits.settle(ray, (pack, one + 2 * two), &mut self.hosts);
                }
            }
        }
    }
}

/// The byte shuffle that gives each ray of a group one of four values, by the two bits of its number.
#[inline(always)]
fn choice<S: Simd>(simd: S, [ones, twos]: [RaySet; 2], group: usize) -> S::u8s {
    let ones = S::mask32s::from_bitmask(simd, ones.lanes::<S>(group)).to_vector() & 0x0404_0404;
    let twos = S::mask32s::from_bitmask(simd, twos.lanes::<S>(group)).to_vector() & 0x0808_0808;
    // Value n lies in bytes 4n to 4n + 3, and 4n = 4 × ones + 8 × twos.
    (ones | twos | i32::from_ne_bytes([0, 1, 2, 3])).bitcast()
}

/// The order in which a group's rays take a corner's coordinates: each ray's main axis comes last.
struct AxisOrder<S: Simd> {
    main_axes: MainAxes<S>,
    /// The order that all the rays share, as they mostly do. It spares reordering lane by lane.
    common: Option<[usize; 3]>,
}

impl<S: Simd> AxisOrder<S> {
    #[inline(always)]
    fn new(simd: S, visits: &Visits, group: usize, lanes: u64) -> Self {
        let main_axes = MainAxes::load(simd, &visits.main_axis, group);
        Self { main_axes, common: main_axes.common(lanes).map(ShearedRay::axes) }
    }

    /// Each lane's triangle. `pick` fills the lanes from one coordinate of the pack's four triangles.
    #[inline(always)]
    fn corners(&self, pack: &TrianglePack, pick: impl Fn(&[f32; 4]) -> S::f32s) -> Corners<S> {
        let ([a, b, c], [x, y, z]) = (&pack.corners, self.common.unwrap_or([0, 1, 2]));
        let corners = [
            [pick(&a[x]), pick(&a[y]), pick(&a[z])],
            [pick(&b[x]), pick(&b[y]), pick(&b[z])],
            [pick(&c[x]), pick(&c[y]), pick(&c[z])],
        ];
        match (self.common, corners, &self.main_axes) {
            (Some(_), ..) => corners,
            (None, [a, b, c], axes) => [axes.reorder(a), axes.reorder(b), axes.reorder(c)],
        }
    }
}

//! A packet's way through one placed mesh.

use fearless_simd::prelude::*;

use super::frustum::Frustum;
use super::stack::{Descent, Stack};
use super::{Lanes, MOST_GROUPS, Savings};
use crate::cpu::collect::Interest;
use crate::cpu::lanes::{set_bits, splat3};
use crate::cpu::sheared_lanes::{Corners, MainAxes};
use crate::cpu::visits::{Offer, Visits};
use crate::geometry::ShearedRay;
use crate::scene::TrianglePack;
use crate::scene::mesh::MeshTree;

/// What a packet is inside, and what it wants there.
pub struct Target<'a> {
    pub mesh: &'a MeshTree,
    pub culls: bool,
    pub interest: Interest,
}

/// Finds the hits of `groups`, which have entered the mesh. All queries share one copy of it.
#[inline(never)]
pub fn traverse<S: Simd>(
    simd: S,
    packet: (&mut Stack, &mut Savings),
    groups: (&mut Visits, u64),
    target: Target<'_>,
    offer: Offer<'_>,
) {
    simd.vectorize(#[inline(always)] || find_hits(simd, packet, groups, target, offer));
}

#[inline(always)]
fn find_hits<S: Simd>(
    simd: S,
    (stack, savings): (&mut Stack, &mut Savings),
    (visits, groups): (&mut Visits, u64),
    Target { mesh, culls, interest }: Target<'_>,
    offer: Offer<'_>,
) {
    let frustum = Frustum::new(simd, &visits.slabs, &visits.t_max, groups);
    let tree = (&mesh.nodes[..], mesh.root(interest.allows_repeats()), mesh.height);
    let mut descent = Descent::new(simd, stack, tree, (frustum, groups));
    let (mut lanes, culls) = (Lanes::default(), S::mask32s::splat(simd, culls));
    // For each group, sixteen bits for each triangle: those of the rays that may hit it.
    let mut candidates = [0_u64; MOST_GROUPS];
    while let Some((leaf, groups)) = descent.next_leaf(
        &visits.slabs,
        (&mut lanes, savings),
        #[inline(always)]
        |_, group| visits.t_max.load(simd, group),
    ) {
        let pack = &mesh.packs[leaf as usize];
        savings.add_pack(groups.count_ones());
        let mut with_candidates = 0;
        for group in set_bits(groups) {
            let (rays, view) = (visits.sheared.load(simd, group), View::new(simd, visits, group, lanes[group]));
            let mut found = 0;
            for (triangle, &index) in pack.indices.iter().enumerate() {
                let lanes = lanes[group] * u64::from(index != TrianglePack::UNUSED);
                found |= (rays.candidates(&view.corners(pack, triangle)) & lanes) << (16 * triangle);
            }
            candidates[group % MOST_GROUPS] = found;
            with_candidates |= u64::from(found != 0) << group;
        }
        for group in set_bits(with_candidates) {
            let (rays, view) = (visits.sheared.load(simd, group), View::new(simd, visits, group, lanes[group]));
            let mut left = candidates[group % MOST_GROUPS];
            while left != 0 {
                let triangle = left.trailing_zeros() as usize / 16 % 4;
                let mut lanes = left >> (16 * triangle) & 0xffff;
                left ^= lanes << (16 * triangle);
                let corners = view.corners(pack, triangle);
                let range = [visits.slabs.t_min.load(simd, group), visits.t_max.load(simd, group)];
                if interest == Interest::Any {
                    visits.stop(simd, group, rays.sure_hits(&corners, range, culls));
                    lanes &= visits.t_max.floats(simd, group).simd_ge(0.0).to_bitmask();
                    if lanes == 0 {
                        continue;
                    }
                }
                let crossings = rays.crossings(&corners, lanes);
                let (taken, hits) = (crossings.taken(range, culls), (pack.indices[triangle], &crossings));
                visits.take_all(simd, (group, taken), hits, interest, offer);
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

//! A scene query one ray, one node and one triangle at a time. The paths for many rays are tested against it,
//! and it serves `Scene::raycast`, casts of a few rays and the benchmark's `cpu-scalar`.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x4, u32x4};

use super::collect::Collector;
use super::lanes::{self, set_bits};
use super::scene_planes::plane_hits;
pub use super::search::Search;
use super::search::takes;
use super::slabs::{MIN_SLOPE, SHORT_DIRECTION, has_children};
use crate::cancel::Lookout;
use crate::geometry::vector::max_abs;
use crate::geometry::{Bounds, Ends, Ray, RayFilter, ShearedRay};
use crate::scene::bvh::{LEAF, Node, Nodes, WIDTH};
use crate::scene::mesh::Packs;
use crate::scene::record::ShapeKind;
use crate::scene::{Hit, Meeting, MeshRay, ShapeId, TrianglePack};

/// Raising the components of a direction shorter than [`SHORT_DIRECTION`] to the smallest normal number
/// bends the ray by more than the usual padding, though by no more than this over any finite `t`.
const SHORT_PADDING: f32 = 4.0;

/// Offers `found` the hits of any ray, on the shapes that `accepts` lets through. It allocates nothing.
pub fn cast(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    (ray, ends, filter): (&Ray, Ends, &RayFilter),
    accepts: &mut dyn FnMut(ShapeId) -> bool,
    found: &mut impl Collector,
) {
    if ray.is_valid() && !lookout.stops_before(search.store.planes.len()) {
        let hits = plane_hits(&search.store.planes, &search.query, (ray, ends), *filter);
        hits.filter(|hit| accepts(ShapeId::new(hit.shape))).for_each(|hit| found.offer(hit));
        traverse((search, lookout), (ray, ends, filter), accepts, found);
    }
}

/// The same for a valid ray, in the tree alone. The range of `filter` must be finite.
pub fn traverse<C: Collector>(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    (ray, ends, filter): (&Ray, Ends, &RayFilter),
    accepts: &mut dyn FnMut(ShapeId) -> bool,
    found: &mut C,
) {
    let descent = Descent::new((search.nodes, lookout), (ray, 0.0), filter, None);
    descent.visit(0, found, &mut |slot, found| {
        let shape = &search.store.records[slot as usize];
        if !filter.wants(shape.layers, shape.id) || !accepts(ShapeId::new(shape.id)) {
            return;
        }
        match shape.kind {
            ShapeKind::Rect => {
                let hit = search.hit_rect(shape, (ray, ends), [filter.t_min, filter.t_max]);
                hit.into_iter().for_each(|hit| found.offer(hit));
            }
            ShapeKind::Capsule | ShapeKind::Box => {
                search.offer_collider(shape, (ray, ends), [filter.t_min, filter.t_max], found);
            }
            ShapeKind::Mesh => {
                traverse_mesh((search, lookout), slot, (ray, ends), filter, found);
                found.leave_body();
            }
        }
    });
}

fn traverse_mesh<C: Collector>(
    (search, lookout): (&Search<'_>, &Lookout<'_>),
    slot: u32,
    ray: (&Ray, Ends),
    filter: &RayFilter,
    found: &mut C,
) {
    let shape = &search.store.records[slot as usize];
    let (mesh, range) = (search.store.mesh(slot), [filter.t_min, filter.t_max]);
    let (tree, ray) = (mesh.0.tree(), MeshRay::new(mesh.0.tree(), shape.mesh_frame(), ray));
    if !ray.local.is_valid() {
        return;
    }
    let descent =
        Descent::new((tree, lookout), (&ray.local, ray.margins.blur), filter, Some(shape.order));
    descent.visit(tree.root(found.interest().allows_repeats()), found, &mut |pack, found| {
        let pack = &*tree.pack(pack);
        for lane in set_bits(candidates(&ray, pack)) {
            let met = ray.meet((pack, lane), C::TAKES_NEAR_MISSES);
            if let Some((crossing, meeting)) =
                met.filter(|it| takes(&it.0, range, search.culls(shape)))
            {
                let hit = Hit::from_crossing(shape.id, shape.order, pack.indices[lane], crossing);
                match meeting {
                    Meeting::Hit => found.offer_on_mesh(hit, mesh),
                    Meeting::NearMiss => found.offer_near_miss(hit),
                }
            }
        }
    });
}

/// A bit for each of a pack's triangles that [`MeshRay::meet`] would not reject at once.
#[inline(always)]
fn candidates(ray: &MeshRay<'_>, pack: &TrianglePack) -> u64 {
    let ShearedRay { axes, origin, slope, .. } = ray.sheared;
    dispatch!(Level::baseline(), simd => {
        let shear = |corner: &[[f32; 4]; 3]| {
            let along = |axis: usize| f32x4::simd_from(simd, corner[axes[axis]]) - origin[axis];
            [along(0) - along(2) * slope[0], along(1) - along(2) * slope[1]]
        };
        let [a, b, c] = [shear(&pack.corners[0]), shear(&pack.corners[1]), shear(&pack.corners[2])];
        let area = |from: [f32x4<_>; 2], to: [f32x4<_>; 2]| from[0] * to[1] - from[1] * to[0];
        let (p, q, r) = (area(b, c), area(c, a), area(a, b));
        let span = lanes::max_abs(&[a[0], b[0], c[0]]).max(lanes::max_abs(&[a[1], b[1], c[1]]));
        let margin = span * ray.margins.slack;
        let is_left = p.simd_gt(margin) | q.simd_gt(margin) | r.simd_gt(margin);
        let is_right = p.simd_lt(-margin) | q.simd_lt(-margin) | r.simd_lt(-margin);
        let is_used = u32x4::simd_from(simd, pack.indices).simd_ne(TrianglePack::UNUSED);
        (is_used & !(is_left & is_right)).to_bitmask()
    })
}

/// One ray in one tree.
struct Descent<'l, N> {
    nodes: N,
    lookout: &'l Lookout<'l>,
    origin: [f32; 3],
    pad: f32,
    inverse: [f32; 3],
    range: [f32; 2],
    mask: u32,
    /// The draw order of a mesh. In a scene's tree, each node's summary has that.
    order: Option<i32>,
}

impl<'a, 'l, N: Nodes<'a>> Descent<'l, N> {
    fn new(
        (nodes, lookout): (N, &'l Lookout<'l>),
        (ray, blur): (&Ray, f32),
        filter: &RayFilter,
        order: Option<i32>,
    ) -> Self {
        let (origin, direction) = (ray.origin(), ray.direction());
        let least = (max_abs(direction) * MIN_SLOPE).max(f32::MIN_POSITIVE);
        let inverse = direction.map(|value| value.abs().max(least).copysign(value).recip());
        let extra = if max_abs(direction) < SHORT_DIRECTION { SHORT_PADDING } else { 0.0 };
        Self {
            nodes,
            lookout,
            origin,
            pad: max_abs(origin).max(0.5 * blur) * Bounds::PADDING + extra,
            inverse,
            range: [filter.t_min, filter.t_max],
            mask: filter.mask,
            order,
        }
    }

    /// Calls `leaf` on each leaf under `link` that could still matter, nearest first.
    fn visit<C: Collector>(
        &self,
        mut link: u32,
        found: &mut C,
        leaf: &mut impl FnMut(u32, &mut C),
    ) {
        while link & LEAF == 0 {
            let node = &*self.nodes.node(link);
            if self.order.is_none() && node.summary.layers & self.mask == 0 || self.lookout.stops()
            {
                return;
            }
            let order = self.order.unwrap_or(node.summary.order);
            let (entries, entered) = self.entries(node, found.t_max_for(order));
            if entered.is_power_of_two() {
                link = node.links[entered.trailing_zeros() as usize % WIDTH];
                continue;
            }
            if entered == 0 {
                return;
            }
            for child in nearest_first(entries, entered) {
                if entries[child] <= found.t_max_for(order) {
                    self.visit(node.links[child], found, leaf);
                }
            }
            return;
        }
        leaf(link & !LEAF, found);
    }

    /// Where the ray enters each child's box, and a bit for each that it enters within `t_max`. One ray
    /// would not repay the search for a higher SIMD level.
    #[inline(always)]
    fn entries(&self, node: &Node, t_max: f32) -> ([f32; WIDTH], u64) {
        dispatch!(Level::baseline(), simd => {
            let sides = |side: usize| f32x4::simd_from(simd, node.sides[side]);
            let (mut entry, mut exit) = (f32x4::splat(simd, self.range[0]), f32x4::splat(simd, self.range[1]));
            for axis in 0..3 {
                let (origin, inverse) = (self.origin[axis], self.inverse[axis]);
                let low = (sides(axis) - (origin + self.pad)) * inverse;
                let high = (sides(3 + axis) - (origin - self.pad)) * inverse;
                entry = entry.max_precise(low.min(high));
                exit = exit.min_precise(low.max(high));
            }
            let entered = entry.simd_le(exit) & entry.simd_le(t_max) & has_children(simd, node);
            (entry.to_array(), entered.to_bitmask())
        })
    }
}

/// The children that are `entered`.
#[inline(always)]
fn nearest_first(entries: [f32; WIDTH], entered: u64) -> impl Iterator<Item = usize> {
    // The bits of an entry that is not negative are in its order, and the lowest two can be spared.
    let key = |child: usize| match entered >> child & 1 {
        0 => u32::MAX,
        _ => entries[child].abs().to_bits() & !3 | child as u32,
    };
    let mut keys: [u32; WIDTH] = [key(0), key(1), key(2), key(3)];
    for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
        (keys[a], keys[b]) = (keys[a].min(keys[b]), keys[a].max(keys[b]));
    }
    keys.into_iter().take(entered.count_ones() as usize).map(|key| key as usize & 3)
}

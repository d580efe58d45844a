//! One ray's walk through a scene's tree and its meshes'. Twin of `shaders/traverse.wgsl`.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::triangles::ShearedPack;
use crate::geometry::vector::max_abs;
use crate::geometry::{Bounds, Crossing, Ray, ShearedRay};
use crate::scene::bvh::{LEAF, Node};
use crate::scene::record::ShapeRecord;
use crate::scene::{Hit, MeshData, Query, Store, TrianglePack};

/// A direction's components are raised to this share of the largest, so that each has a finite
/// reciprocal. The ray bends by far less than the boxes' padding.
pub const MIN_SLOPE: f32 = 1.0 / (1u64 << 40) as f32;

/// A subtree that the ray enters at `entry`, put off while a nearer one is searched.
#[derive(Clone, Copy)]
struct Deferred {
    link: u32,
    entry: f32,
}

/// A query's walk through one scene. It keeps its stack from ray to ray.
pub struct Walker<'a> {
    pub store: &'a Store,
    pub nodes: &'a [Node],
    pub query: Query,
    stack: Vec<Deferred>,
}

impl<'a> Walker<'a> {
    pub fn new(store: &'a Store, query: &Query) -> Self {
        Self { store, nodes: &store.tree().nodes, query: *query, stack: Vec::new() }
    }

    /// Offers `found` the hits of a valid ray up to the finite `t_max`.
    #[inline(always)]
    pub fn walk<S: Simd>(&mut self, simd: S, ray: &Ray, t_max: f32, found: &mut impl Collector) {
        let slabs = Slabs::new(simd, ray, self.query.t_min());
        let mut next = Some(0);
        while let Some(link) = next {
            next = None;
            if link & LEAF == 0 {
                let node = &self.nodes[link as usize];
                let on_layers = node.summary.layers & self.query.mask() != 0;
                let reach = if on_layers { found.reach(node.summary.order) } else { NOWHERE };
                next = slabs.descend(node, lesser(reach, t_max), &mut self.stack);
            } else {
                self.visit_shape(simd, link & !LEAF, ray, t_max, found);
            }
            if next.is_none() {
                next = resume(&mut self.stack, 0, found.reach(i32::MAX));
            }
        }
    }

    #[inline(always)]
    fn visit_shape<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        ray: &Ray,
        t_max: f32,
        found: &mut impl Collector,
    ) {
        let shape = &self.store.records[slot as usize];
        if shape.layers & self.query.mask() == 0 {
            return;
        }
        if shape.kind == ShapeRecord::RECT {
            if let Some(crossing) = shape.rect().crossing(ray, &shape.rect().padded)
                && self.counts(&crossing, t_max)
                && self.passes_clips(shape, ray)
            {
                found.offer(Hit::from_crossing(shape.id, shape.order, 0, crossing));
            }
        } else {
            self.visit_mesh(simd, slot, ray, t_max, found);
        }
    }

    /// Offers `found` the hits on the placed mesh in `slot`.
    #[inline(always)]
    pub fn visit_mesh<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        ray: &Ray,
        t_max: f32,
        found: &mut impl Collector,
    ) {
        // A function of its own, so that its callers share one copy.
        simd.vectorize(
            #[inline(always)]
            || {
                let shape = &self.store.records[slot as usize];
                let local = shape.mesh_frame().localize(ray);
                if let Some(mesh) = self.store.mesh(slot).filter(|_| local.is_valid()) {
                    self.walk_mesh(simd, shape, &mesh.0, &local, t_max, found);
                }
            },
        );
    }

    #[inline(always)]
    fn walk_mesh<S: Simd>(
        &mut self,
        simd: S,
        shape: &ShapeRecord,
        mesh: &MeshData,
        ray: &Ray,
        t_max: f32,
        found: &mut impl Collector,
    ) {
        let (slabs, sheared) = (Slabs::new(simd, ray, self.query.t_min()), ShearedRay::new(ray));
        let floor = self.stack.len();
        let mut reach = lesser(found.reach(shape.order), t_max);
        let mut next = Some(0);
        while let Some(link) = next {
            next = None;
            if link & LEAF == 0 {
                next = slabs.descend(&mesh.nodes[link as usize], reach, &mut self.stack);
            } else {
                let pack = &mesh.packs[(link & !LEAF) as usize];
                let triangles = ShearedPack::new(simd, &sheared, pack);
                let mut lanes = triangles.candidates();
                while let Some(lane) = take_lane(&mut lanes) {
                    let index = pack.indices[lane];
                    if index != TrianglePack::UNUSED
                        && let Some(crossing) = triangles.crossing(&sheared, lane)
                        && self.counts(&crossing, t_max)
                    {
                        found.offer(Hit::from_crossing(shape.id, shape.order, index, crossing));
                        reach = lesser(found.reach(shape.order), t_max);
                    }
                }
            }
            if next.is_none() {
                next = resume(&mut self.stack, floor, reach);
            }
        }
    }

    #[inline(always)]
    fn counts(&self, crossing: &Crossing, t_max: f32) -> bool {
        (self.query.t_min()..=t_max).contains(&crossing.t)
            && (crossing.front || !self.query.cull_back())
    }

    #[inline(always)]
    pub fn passes_clips(&self, shape: &ShapeRecord, ray: &Ray) -> bool {
        let mut slot = shape.clip;
        while slot != ShapeRecord::NO_CLIP {
            let clip = &self.store.records[slot as usize];
            if clip.rect().crossing(ray, &clip.rect().unpadded).is_none() {
                return false;
            }
            slot = clip.clip;
        }
        true
    }
}

/// A ray made ready for box tests. Twin of `shaders/bvh.wgsl`.
struct Slabs<S: Simd> {
    /// On each axis, the index in `Node::sides` of the side that the ray enters by, and leaves by.
    sides: [[usize; 2]; 3],
    /// The origin, shifted so as to pad each of those sides.
    origins: [[f32x4<S>; 2]; 3],
    inverse: [f32x4<S>; 3],
    t_min: f32x4<S>,
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    fn new(simd: S, ray: &Ray, t_min: f32) -> Self {
        let (origin, direction) = (ray.origin(), ray.direction());
        let pad = max_abs(origin) * Bounds::PADDING;
        let least = (max_abs(direction) * MIN_SLOPE).max(f32::MIN_POSITIVE);
        let t_min = f32x4::splat(simd, t_min);
        let mut slabs =
            Self { sides: [[0; 2]; 3], origins: [[t_min; 2]; 3], inverse: [t_min; 3], t_min };
        for axis in 0..3 {
            let (origin, direction) = (origin[axis], direction[axis]);
            let backwards = 3 * usize::from(direction.is_sign_negative());
            let pad = pad.copysign(direction);
            slabs.sides[axis] = [axis + backwards, axis + 3 - backwards];
            slabs.origins[axis] =
                [f32x4::splat(simd, origin + pad), f32x4::splat(simd, origin - pad)];
            slabs.inverse[axis] =
                f32x4::splat(simd, direction.abs().max(least).copysign(direction).recip());
        }
        slabs
    }

    /// Where the ray crosses each child's near (0) or far (1) side on `axis`.
    #[inline(always)]
    fn cross(&self, node: &Node, axis: usize, end: usize) -> f32x4<S> {
        let side = f32x4::simd_from(self.t_min.simd, node.sides[self.sides[axis][end]]);
        (side - self.origins[axis][end]) * self.inverse[axis]
    }

    /// Returns the child that the ray enters first within `reach`, and defers the others it
    /// enters, with the nearest on top.
    #[inline(always)]
    fn descend(&self, node: &Node, reach: f32, stack: &mut Vec<Deferred>) -> Option<u32> {
        let entry = self
            .cross(node, 0, 0)
            .max(self.cross(node, 1, 0))
            .max(self.cross(node, 2, 0).max(self.t_min));
        let exit = self
            .cross(node, 0, 1)
            .min(self.cross(node, 1, 1))
            .min(self.cross(node, 2, 1).min(reach));
        let mut lanes = entry.simd_le(exit).to_bitmask();
        let child = |lane: usize| Deferred { link: node.links[lane], entry: entry[lane] };

        let mut first = child(take_lane(&mut lanes)?);
        let floor = stack.len();
        while let Some(lane) = take_lane(&mut lanes) {
            let mut other = child(lane);
            if other.entry < first.entry {
                std::mem::swap(&mut first, &mut other);
            }
            let mut place = stack.len();
            stack.push(other);
            while place > floor && stack[place - 1].entry < other.entry {
                stack.swap(place - 1, place);
                place -= 1;
            }
        }
        Some(first.link)
    }
}

/// The last subtree deferred above `floor` that is still within `reach`.
#[inline(always)]
fn resume(stack: &mut Vec<Deferred>, floor: usize, reach: f32) -> Option<u32> {
    while stack.len() > floor {
        let deferred = stack.pop()?;
        if deferred.entry <= reach {
            return Some(deferred.link);
        }
    }
    None
}

/// Clears the lowest of four bits that is set, and returns its number.
#[inline(always)]
fn take_lane(lanes: &mut u64) -> Option<usize> {
    let lane = (*lanes != 0).then(|| lanes.trailing_zeros() as usize % 4)?;
    *lanes &= *lanes - 1;
    Some(lane)
}

/// `f32::min` without its handling of NaN.
#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

//! A mesh as a pencil meets it, and its clusters' triangles side by side.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x4, u32x16};

use crate::cpu::bundles::vectors::{Vectors, splat};
use crate::cpu::bundles::view::{Boxes, View};
use crate::cpu::lanes::{max_abs, set_bits};
use crate::geometry::Bounds;
use crate::scene::bvh::{EMPTY, Quad};
use crate::scene::mesh::{AnyTree, Field, Packs, Shells};
use crate::scene::record::{MeshFrame, ShapeRecord};
use crate::scene::{Mesh, TrianglePack, starts_on};

pub struct Visit<'a> {
    pub view: View,
    /// The apex, if rays start there and pass over a surface that it lies on.
    pub open_start: Option<[f32; 3]>,
    pub slot: u32,
    pub tree: AnyTree<'a>,
    pub frame: &'a MeshFrame,
    pub culls: bool,
    /// `None` if a hit on it blocks a ray.
    pub glass: Option<Glass<'a>>,
}

/// What light needs to know of a transparent mesh.
pub struct Glass<'a> {
    pub transmittance: f32,
    pub shells: &'a Shells,
}

impl<'a> Glass<'a> {
    pub fn new(shape: &ShapeRecord, mesh: &'a Mesh) -> Self {
        Self { transmittance: shape.material.transmittance(), shells: mesh.0.shells() }
    }
}

impl Visit<'_> {
    /// A cluster's packs. Those of a heightfield are put in `made`.
    #[inline(always)]
    fn packs<'p>(
        &'p self,
        &[p, q, r, s]: &Quad,
        made: &'p mut Option<[TrianglePack; 4]>,
    ) -> [&'p TrianglePack; 4] {
        #[inline(never)]
        fn make(field: &Field, cluster: Quad, made: &mut Option<[TrianglePack; 4]>) {
            let packs = made.insert([TrianglePack::NONE; 4]).iter_mut().zip(cluster);
            packs.filter(|it| it.1 != EMPTY).for_each(|(pack, index)| *pack = *field.pack(index));
        }
        match self.tree {
            AnyTree::Stored(tree) => {
                let pack =
                    |index: u32| tree.packs.get(index as usize).unwrap_or(&TrianglePack::NONE);
                [pack(p), pack(q), pack(r), pack(s)]
            }
            AnyTree::Implicit(field) => {
                make(field, [p, q, r, s], made);
                made.as_ref().expect("they were just made").each_ref()
            }
        }
    }

    /// The corners of a cluster's triangles, and their indices.
    #[inline(always)]
    pub(super) fn triangles<S: Simd>(
        &self,
        simd: S,
        cluster: &Quad,
    ) -> ([Vectors<S>; 3], u32x16<S>) {
        let mut made = None;
        let [p, q, r, s] = self.packs(cluster, &mut made);
        let mut points = [splat(simd, [0.0; 3]); 3];
        for (corner, point) in points.iter_mut().enumerate() {
            for (axis, values) in point.iter_mut().enumerate() {
                let low = f32x4::simd_from(simd, p.corners[corner][axis])
                    .combine(f32x4::simd_from(simd, q.corners[corner][axis]));
                let high = f32x4::simd_from(simd, r.corners[corner][axis])
                    .combine(f32x4::simd_from(simd, s.corners[corner][axis]));
                *values = low.combine(high);
            }
        }
        let low = u32x4::simd_from(simd, p.indices).combine(u32x4::simd_from(simd, q.indices));
        let high = u32x4::simd_from(simd, r.indices).combine(u32x4::simd_from(simd, s.indices));
        (points, low.combine(high))
    }

    /// Those of a cluster's triangles, padded as a tree's are.
    #[inline(always)]
    pub fn boxes<S: Simd>(&self, simd: S, cluster: &Quad) -> Boxes<S> {
        let [a, b, c] = self.triangles(simd, cluster).0;
        let padding = max_abs(&[max_abs(&a), max_abs(&b), max_abs(&c)]) * Bounds::PADDING;
        let mut corners = [a; 2];
        for axis in 0..3 {
            corners[0][axis] = a[axis].min(b[axis]).min(c[axis]) - padding;
            corners[1][axis] = a[axis].max(b[axis]).max(c[axis]) + padding;
        }
        self.view.boxes(simd, &corners)
    }

    /// Those of some of a cluster's `lanes` whose triangles the rays' open start lies on.
    #[inline(never)]
    pub(super) fn lanes_under(&self, cluster: &Quad, lanes: u64) -> u64 {
        let Some(start) = self.open_start else { return 0 };
        let mut made = None;
        let packs = self.packs(cluster, &mut made);
        set_bits(lanes).fold(0, |under, lane| {
            let corners = packs[lane / 4].triangle(lane % 4);
            under | u64::from(starts_on(self.frame, start, corners)) << lane
        })
    }
}

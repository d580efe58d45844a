use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use crate::geometry::double::{Vector, triangle_normal, widen};
use crate::geometry::{Bounds, ShearedRay};
use crate::scene::bvh::{EMPTY, Quad};
use crate::stop::{Cancelled, Stop};

const PACKS_IN_A_TASK: usize = 1 << 11;

/// One leaf's triangles, side by side for SIMD. `shaders/mesh.wgsl` reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(16))]
pub(crate) struct TrianglePack {
    /// By corner, axis and triangle.
    pub corners: [[[f32; 4]; 3]; 3],
    /// Each triangle's index in the mesh. Spare lanes repeat a triangle and hold `UNUSED`.
    pub indices: [u32; 4],
}

impl TrianglePack {
    pub const UNUSED: u32 = EMPTY;
    /// Of no triangles.
    pub const NONE: Self = Self { corners: [[[0.0; 4]; 3]; 3], indices: [EMPTY; 4] };

    #[inline]
    pub(super) fn new(indices: Quad, corners_of: impl Fn(u32) -> [[f32; 3]; 3]) -> Self {
        let lanes =
            indices.map(|index| corners_of(if index == Self::UNUSED { indices[0] } else { index }));
        Self {
            corners: from_fn(|corner| from_fn(|axis| from_fn(|lane| lanes[lane][corner][axis]))),
            indices,
        }
    }

    #[inline]
    pub fn triangle(&self, lane: usize) -> [[f32; 3]; 3] {
        let ([a, b, c], corner) =
            (&self.corners, |[x, y, z]: &[[f32; 4]; 3]| [x[lane], y[lane], z[lane]]);
        [corner(a), corner(b), corner(c)]
    }

    #[inline]
    pub(in crate::scene) fn triangles(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        (0..4).filter(|&lane| self.indices[lane] != Self::UNUSED).map(|lane| self.triangle(lane))
    }

    /// Each is as long as twice its triangle's area.
    pub(super) fn normals(&self) -> impl Iterator<Item = Vector> {
        self.triangles().map(|corners| triangle_normal(corners.map(widen)))
    }

    /// The padded box of one triangle.
    #[inline]
    pub(super) fn bounds_of(&self, lane: usize) -> Bounds {
        Bounds::around(self.triangle(lane)).padded()
    }

    /// The box around those of them all, which is the one that a build gives its leaf.
    #[inline]
    pub(super) fn bounds(&self) -> Bounds {
        (1..4).fold(self.bounds_of(0), |all, lane| all.union(&self.bounds_of(lane)))
    }

    /// The corners of one of the triangles, each in the order of a ray's axes.
    #[inline(always)]
    pub fn corners_for(&self, ray: &ShearedRay, triangle: usize) -> [[f32; 3]; 3] {
        let ([a, b, c], [x, y, z]) = (&self.corners, ray.axes);
        let corner = |by_axis: &[[f32; 4]; 3]| {
            [by_axis[x][triangle], by_axis[y][triangle], by_axis[z][triangle]]
        };
        [corner(a), corner(b), corner(c)]
    }
}

/// Maps packs, or what they are made from.
pub fn map_slice<T: Sync, U: Send>(
    items: &[T],
    stop: Stop<'_>,
    map: impl Fn(&T) -> U + Sync,
) -> Result<Vec<U>, Cancelled> {
    stop.map_indices(items.len(), PACKS_IN_A_TASK, |index| map(&items[index]))
}

//! One entity's mesh, as it stood when the mirror last looked.

use std::sync::Arc;

use bevy_math::{Affine3A, Mat4, Vec3};
use bevy_shape::Aabb3d;
use planecast::{Mesh, Shape, Transform};

use crate::geometry::{Geometry, transformed};
use crate::morph::Morph;
use crate::skin::Pose;

#[derive(Debug)]
pub struct Instance {
    pub geometry: Arc<Geometry>,
    pub morph: Morph,
    /// It has every joint that moves a vertex.
    pub pose: Option<Pose>,
    pub transform: Affine3A,
    pub layers: u32,
    pub is_two_sided: bool,
}

impl Instance {
    /// Whether its vertices differ from its geometry's.
    pub fn is_deformed(&self) -> bool {
        self.pose.is_some() || !self.morph.is_empty()
    }

    /// Whether it would give one geometry the same vertices as `other` does.
    pub fn deforms_like(&self, other: &Self) -> bool {
        self.morph == other.morph && self.pose == other.pose
    }

    /// Morphed, and then skinned.
    pub fn vertices(&self) -> Vec<Vec3> {
        let mut vertices = self.geometry.surface.positions.clone();
        self.morph.displace(&self.geometry.surface.morph_targets, &mut vertices);
        if self.pose.is_some() {
            for (vertex, position) in vertices.iter_mut().enumerate() {
                *position = self.skinning(vertex).transform_point3(*position);
            }
        }
        vertices
    }

    /// Places `mesh`, which has its vertices. `None` if the transform is not finite, when Bevy draws
    /// nothing either.
    pub fn shape(&self, mesh: &Mesh) -> Option<Shape> {
        let transform = Transform::from_matrix(Mat4::from(self.transform).to_cols_array()).ok()?;
        Some(mesh.placed(transform).with_layers(self.layers).with_two_sided(self.is_two_sided))
    }

    /// A box in the world that the shape lies in.
    pub fn bounds(&self) -> Option<Aabb3d> {
        let Geometry { surface, bounds, joint_bounds, .. } = &*self.geometry;
        let morphed = self.morph.widening(&surface.morph_targets);
        let bounds = match &self.pose {
            Some(pose) => pose.bounds(joint_bounds.iter().map(|it| it.map(&morphed))),
            None => bounds.map(morphed),
        };
        Some(transformed(&bounds?, &self.transform))
    }

    /// What the morph makes of one vertex's `normal`.
    pub fn morphed_normal(&self, vertex: usize, normal: Vec3) -> Vec3 {
        normal + self.morph.normal_displacement(&self.geometry.surface.morph_targets, vertex)
    }

    /// What the pose does to one vertex.
    pub fn skinning(&self, vertex: usize) -> Affine3A {
        match (&self.pose, &self.geometry.surface.influences) {
            (Some(pose), Some(influences)) => pose.blend(influences[vertex]),
            _ => Affine3A::IDENTITY,
        }
    }
}

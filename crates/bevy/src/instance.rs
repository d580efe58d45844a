//! One entity's mesh, as it stood when the mirror last looked.

use std::sync::Arc;

use bevy_math::{Affine3A, Mat4, Vec3};
use bevy_shape::Aabb3d;
use planecast::{Mesh, Shape, Transform};

use crate::geometry::{Geometry, transformed};
use crate::skin::Pose;

#[derive(Debug)]
pub struct Instance {
    pub geometry: Arc<Geometry>,
    /// It has every joint that moves a vertex.
    pub pose: Option<Pose>,
    pub transform: Affine3A,
    pub layers: u32,
    pub is_two_sided: bool,
}

impl Instance {
    /// Whether [`Instance::shape`] has nothing to build or skin.
    pub fn is_ready(&self) -> bool {
        self.pose.is_none() && self.geometry.is_built()
    }

    /// `None` if a transform is not finite, when Bevy draws nothing either.
    ///
    /// `skinned` is the entity's last pose, whose BVH fits this one better than the bind pose's does.
    pub fn shape(&self, skinned: &mut Option<Mesh>) -> Option<Shape> {
        let transform = Transform::from_matrix(Mat4::from(self.transform).to_cols_array()).ok()?;
        let mut mesh = self.geometry.mesh()?;
        if self.pose.is_some() {
            let posed = |(vertex, &at): (usize, &Vec3)| self.skinning(vertex).transform_point3(at);
            let vertices = self.geometry.surface.positions.iter().enumerate().map(posed);
            let refitted = skinned.as_ref().unwrap_or(mesh).with_vertices(vertices).ok()?;
            mesh = skinned.insert(refitted);
        }
        Some(mesh.placed(transform).with_layers(self.layers).with_two_sided(self.is_two_sided))
    }

    /// A box in the world that the shape lies in.
    pub fn bounds(&self) -> Option<Aabb3d> {
        let bounds =
            self.pose.as_ref().map_or(self.geometry.bounds, |it| it.bounds(&self.geometry));
        Some(transformed(&bounds?, &self.transform))
    }

    /// What the pose does to one vertex.
    pub fn skinning(&self, vertex: usize) -> Affine3A {
        match (&self.pose, &self.geometry.surface.influences) {
            (Some(pose), Some(influences)) => pose.blend(influences[vertex]),
            _ => Affine3A::IDENTITY,
        }
    }
}

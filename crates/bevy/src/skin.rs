//! Linear blend skinning, as Bevy's vertex shader does it.

use bevy_math::{Affine3A, Mat3A, Vec3, Vec3A};
use bevy_shape::{Aabb3d, BoundingVolume};

use crate::geometry::transformed;
use crate::surface::Influences;

/// Where a skeleton's joints are in one frame.
#[derive(Debug, PartialEq)]
pub struct Pose {
    /// From the mesh's space to the pose's own.
    joints: Vec<Affine3A>,
}

impl Pose {
    /// `joints` lead from the mesh's space to the world. With the pose comes its place in the world,
    /// at the joint `root`. That keeps vertices small far from zero, and does any mirroring so that
    /// triangles keep their fronts.
    pub fn new(mut joints: Vec<Affine3A>, root: usize) -> (Self, Affine3A) {
        let Affine3A { matrix3, translation } = joints[root];
        let side = if matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
        let place =
            Affine3A { matrix3: Mat3A::from_diagonal(Vec3::new(side, 1.0, 1.0)), translation };
        let from_world = place.inverse();
        joints.iter_mut().for_each(|joint| *joint = from_world * *joint);
        (Self { joints }, place)
    }

    /// A vertex is a weighted mean of where its joints take it, so it stays among their boxes.
    pub fn bounds(&self, joint_bounds: impl Iterator<Item = Option<Aabb3d>>) -> Option<Aabb3d> {
        joint_bounds
            .zip(&self.joints)
            .filter_map(|(bounds, joint)| Some(transformed(&bounds?, joint)))
            .reduce(|a, b| a.merge(&b))
    }

    pub fn blend(&self, influences: Influences) -> Affine3A {
        let (mut matrix3, mut translation) = (Mat3A::ZERO, Vec3A::ZERO);
        for (joint, weight) in influences.iter() {
            matrix3 += self.joints[joint].matrix3 * weight;
            translation += self.joints[joint].translation * weight;
        }
        Affine3A { matrix3, translation }
    }
}

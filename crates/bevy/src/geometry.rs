//! One version of a mesh asset, whose BVH is built by whoever needs it first.

use std::sync::{Arc, OnceLock};

use bevy_math::{Affine3A, Vec3, Vec3A};
use bevy_shape::{Aabb3d, BoundingVolume};
use planecast::Mesh;

use crate::surface::Surface;

#[derive(Debug)]
pub struct Geometry {
    pub surface: Surface,
    /// `None` if it has no vertex.
    pub bounds: Option<Aabb3d>,
    /// For each joint, a box around the vertices that it moves, if it moves any.
    pub joint_bounds: Vec<Option<Aabb3d>>,
    /// An earlier version with the same triangles, whose BVH needs only a refit.
    founder: Option<Arc<Geometry>>,
    mesh: OnceLock<Option<Mesh>>,
}

impl Geometry {
    pub fn new(surface: Surface, previous: Option<Arc<Self>>) -> Self {
        let founder = previous.map(|it| it.founder.clone().unwrap_or(it)).filter(|it| {
            it.surface.positions.len() == surface.positions.len()
                && it.surface.triangles == surface.triangles
        });
        let (mut bounds, mut joint_bounds) = (None, Vec::new());
        surface.positions.iter().for_each(|&position| include(&mut bounds, position));
        for (&position, influences) in
            surface.positions.iter().zip(surface.influences.iter().flatten())
        {
            for (joint, _) in influences.iter() {
                joint_bounds.resize(joint_bounds.len().max(joint + 1), None);
                include(&mut joint_bounds[joint], position);
            }
        }
        Self { surface, bounds, joint_bounds, founder, mesh: OnceLock::new() }
    }

    /// Builds it, or waits for the thread that is doing so.
    pub fn mesh(&self) -> Option<&Mesh> {
        let build = || {
            let positions = self.surface.positions.iter().copied();
            let mesh = match &self.founder {
                Some(founder) => founder.mesh()?.with_vertices(positions),
                None => Mesh::new(positions, self.surface.triangles.iter().copied()),
            };
            mesh.inspect_err(|error| log::warn!("a mesh cannot be hit by rays: {error}")).ok()
        };
        self.mesh.get_or_init(build).as_ref()
    }

    pub fn is_built(&self) -> bool {
        self.mesh.get().is_some()
    }

    pub fn is_refit(&self) -> bool {
        self.founder.is_some()
    }
}

fn include(bounds: &mut Option<Aabb3d>, point: Vec3) {
    let point = Aabb3d { min: point.into(), max: point.into() };
    *bounds = Some(bounds.map_or(point, |it| it.merge(&point)));
}

/// A box around what `transform` makes of `bounds`, padded for the rounding of both.
pub fn transformed(bounds: &Aabb3d, transform: &Affine3A) -> Aabb3d {
    let stretch = transform.matrix3.abs();
    let (centre, half) =
        (transform.transform_point3a(bounds.center()), stretch * bounds.half_size());
    let reach = stretch * bounds.center().abs() + half + transform.translation.abs();
    let half = half + Vec3A::splat(1e-5 * reach.max_element());
    Aabb3d { min: centre - half, max: centre + half }
}

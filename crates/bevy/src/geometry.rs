//! One version of a mesh asset, whose BVH is built by whoever needs it first.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bevy_math::{Affine3A, Vec3, Vec3A};
use bevy_shape::{Aabb3d, BoundingVolume};
use planecast::Mesh;

use crate::build_pool;
use crate::surface::Surface;

#[derive(Debug)]
pub struct Geometry {
    pub surface: Surface,
    /// `None` if it has no vertex.
    pub bounds: Option<Aabb3d>,
    /// For each joint, a box around the vertices that it moves, if it moves any.
    pub joint_bounds: Vec<Option<Aabb3d>>,
    /// Until it is built: an earlier version with the same triangles, whose BVH needs only a refit.
    forebear: Mutex<Option<Arc<Geometry>>>,
    mesh: OnceLock<Option<Mesh>>,
}

impl Geometry {
    pub fn new(surface: Surface, previous: Option<Arc<Self>>) -> Self {
        // The latest that is built, so that one which was worn out and built anew is not built again.
        let forebear =
            previous.map(|it| it.forebear().clone().unwrap_or(Arc::clone(&it))).filter(|it| {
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
        Self { surface, bounds, joint_bounds, forebear: forebear.into(), mesh: OnceLock::new() }
    }

    /// Builds it, or waits for the thread that is doing so.
    pub fn mesh(&self) -> Option<&Mesh> {
        self.mesh.get_or_init(|| build_pool::run(self.builder())).as_ref()
    }

    /// Nobody can be waiting for it, so this needs no other thread.
    pub fn build_here(&mut self) {
        self.mesh = OnceLock::from(self.builder()());
    }

    /// Waits for the forebear, so that the build itself waits for nothing.
    fn builder(&self) -> impl FnOnce() -> Option<Mesh> + Send {
        let forebear = self.forebear().take();
        let earlier = forebear.and_then(|it| it.mesh().cloned());
        move || {
            let positions = self.surface.positions.iter().copied();
            let mesh = match earlier {
                Some(earlier) => earlier.with_vertices(positions),
                None => Mesh::new(positions, self.surface.triangles.iter().copied()),
            };
            mesh.inspect_err(|error| log::warn!("a mesh cannot be hit by rays: {error}")).ok()
        }
    }

    pub fn is_built(&self) -> bool {
        self.mesh.get().is_some()
    }

    pub fn is_refit(&self) -> bool {
        self.forebear().is_some()
    }

    fn forebear(&self) -> MutexGuard<'_, Option<Arc<Self>>> {
        self.forebear.lock().unwrap_or_else(PoisonError::into_inner)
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

#[cfg(test)]
mod tests {
    use bevy_shape::Cuboid;

    use super::*;

    #[test]
    fn a_refit_starts_from_the_latest_build_and_then_lets_it_go() {
        let after = |previous: Option<&Arc<Geometry>>| {
            let surface = Surface::read(&Cuboid::default().into()).unwrap();
            Arc::new(Geometry::new(surface, previous.cloned()))
        };
        let built = after(Some(&after(None)));
        built.mesh();
        let latest = after(Some(&after(Some(&built))));
        assert!(Arc::ptr_eq(latest.forebear().as_ref().unwrap(), &built));
        latest.mesh();
        assert_eq!(Arc::strong_count(&built), 1);
    }
}

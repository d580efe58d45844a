//! What every model format is read into: surfaces, and their instances.

use std::path::PathBuf;
use std::sync::Arc;

use super::limits::{bytes_to_build, check_limit};
use crate::geometry::Affine;
use crate::geometry::FAR;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::memory::check_room;
use crate::io::warning::Warning;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;

pub struct Contents {
    pub file: String,
    pub surfaces: Vec<Surface>,
    pub instances: Vec<Instance>,
    pub warnings: Vec<Warning>,
    /// Those that were opened for its buffers.
    pub other_files: Vec<PathBuf>,
}

pub struct Instance {
    pub name: Option<Arc<str>>,
    pub surface: usize,
    pub affine: Affine,
}

impl Contents {
    pub fn new(file: String) -> Self {
        Self {
            file,
            surfaces: Vec::new(),
            instances: Vec::new(),
            warnings: Vec::new(),
            other_files: Vec::new(),
        }
    }

    pub fn single(
        file: String,
        vertices: Vertices,
        triangles: Vec<[u32; 3]>,
        quota: &Quota,
    ) -> Result<Self, Error> {
        let surface = surface(vertices, triangles, quota).map_err(|it| Error::new(&file, it))?;
        let instance = Instance { name: None, surface: 0, affine: Affine::IDENTITY };
        Ok(Self { surfaces: vec![surface], instances: vec![instance], ..Self::new(file) })
    }

    /// Every instance's triangles in order, as one surface.
    pub fn merged(mut self, quota: &Quota) -> Result<(Surface, Vec<Warning>), Error> {
        let surface = match &self.instances[..] {
            [only] if only.affine == Affine::IDENTITY => self.surfaces.swap_remove(only.surface),
            _ => self.merge(quota).map_err(|problem| Error::new(&self.file, problem))?,
        };
        Ok((surface, self.warnings))
    }

    fn merge(&self, quota: &Quota) -> Result<Surface, Problem> {
        let parts = || self.instances.iter().map(|it| (&self.surfaces[it.surface], &it.affine));
        let total = |size: fn(&Surface) -> usize| {
            parts().fold(0, |sum: usize, (surface, _)| sum.saturating_add(size(surface)))
        };
        let (vertex_count, count) = (total(|it| it.vertices.len()), total(|it| it.triangles.len()));
        check_limit(count, quota.most_triangles(), "triangles when its instances are merged")?;
        check_limit(vertex_count, quota.most_vertices(), "vertices when its instances are merged")?;

        check_room(bytes_to_build(vertex_count.saturating_mul(3), count, 0))?;

        let is_far = parts().any(|(surface, affine)| reaches_far(surface, affine));
        let mut vertices = Vertices::with_capacity(is_far, vertex_count);
        let mut triangles = Vec::with_capacity(count);
        for (surface, affine) in parts() {
            let first = vertices.len() as u32;
            for run in quota.stop().ranges(surface.vertices.len()) {
                run?.for_each(|it| vertices.push(affine.apply(surface.vertices.get(it as u32))));
            }
            // A mirrored instance's front stays outside, as it does in a scene.
            let order = if affine.is_mirrored() { [0, 2, 1] } else { [0, 1, 2] };
            for run in quota.stop().runs(&surface.triangles) {
                triangles.extend(run?.iter().map(|it| order.map(|i| first + it[i])));
            }
        }
        if vertices.clear_non_finite(&triangles, quota.stop())?.is_some() {
            return Err(
                "a node takes a vertex beyond the range of f32; scale the model down".into()
            );
        }
        surface(vertices, triangles, quota)
    }
}

/// Refuses one that there will be no memory to build.
pub fn surface(
    vertices: Vertices,
    triangles: Vec<[u32; 3]>,
    quota: &Quota,
) -> Result<Surface, Problem> {
    check_room(bytes_to_build(vertices.len(), triangles.len(), 0))?;
    Ok(Surface::until(vertices, triangles, quota.stop())?)
}

fn reaches_far(surface: &Surface, affine: &Affine) -> bool {
    surface.bounds.placed(affine).radius_about([0.0; 3]) > FAR
}

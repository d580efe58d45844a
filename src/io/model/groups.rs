//! Runs of an OBJ file's triangles, each under one name.

use std::sync::Arc;

use super::contents::{Contents, Instance};
use super::limits::{MAX_SHAPES, bytes_to_build, check_limit};
use crate::geometry::Affine;
use crate::io::error::Problem;
use crate::io::memory::{check_room, reserve};
use crate::stop::Stop;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;

/// Each run's first triangle and name.
#[derive(Default)]
pub struct Groups(Vec<(usize, Option<Arc<str>>)>);

impl Groups {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn begin(&mut self, name: &[u8], triangle: usize) -> Result<(), Problem> {
        self.0.pop_if(|(first, _)| *first == triangle);
        reserve(&mut self.0, 1)?;
        self.0.push((triangle, (!name.is_empty()).then(|| String::from_utf8_lossy(name).into())));
        check_limit(self.0.len(), MAX_SHAPES, "objects")
    }

    /// One shape for each run that has triangles. Those before the first run have no name.
    pub fn split(
        self,
        file: String,
        vertices: &Vertices,
        triangles: &[[u32; 3]],
        stop: Stop<'_>,
    ) -> Result<Contents, Problem> {
        check_room(bytes_to_build(vertices.len(), triangles.len(), self.0.len()))?;
        let mut contents = Contents::new(file);
        let ends = self.0.iter().map(|&(first, _)| first).chain([triangles.len()]);
        for ((first, name), end) in [(0, None)].iter().chain(&self.0).zip(ends) {
            if *first == end {
                continue;
            }
            let surface = contents.surfaces.len();
            let own = stop.map(&triangles[*first..end], |&it| it)?;
            contents.surfaces.push(Surface::of_triangles(vertices, own, stop)?);
            contents.instances.push(Instance {
                name: name.clone(),
                surface,
                affine: Affine::IDENTITY,
            });
        }
        Ok(contents)
    }
}

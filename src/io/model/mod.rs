//! Reads the triangles of model files.

// Each module imports only from those above it.
mod cache;
mod effort;
mod limits;

mod ears;

mod polygon;
mod skipped;
mod statement;

mod contents;
mod faces;

mod groups;
mod listing;
mod stl_text;

mod gltf;
mod obj;
mod off;
mod ply;
mod stl;

#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

pub use cache::cached;
pub use contents::Contents;
pub use limits::{bytes_to_build, check_limit};

use super::error::{Error, Problem};
use super::folder::Folder;
use super::foreign;
use super::input::{Input, Quota};
use super::memory::check_room;
use super::stream::Stream;
use super::terrain::Terrain;
use super::warning::Warning;
use crate::stop::{Cancelled, Stop};
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;
use crate::{Mesh, Origin};

/// The formats, as messages list them.
pub const EXTENSIONS: &str = ".gltf, .glb, .ply, .off, .obj, .stl, .tif or .asc";

/// What a model file or a raster holds, from [`Reader::model`](super::Reader::model). Clones share the data.
#[derive(Clone, Debug)]
pub struct Model {
    body: Body,
    warnings: Arc<[Warning]>,
    other_files: Arc<[PathBuf]>,
}

#[derive(Clone, Debug)]
enum Body {
    Triangles {
        mesh: Mesh,
        origin: Origin,
        /// The file's own vertices, if the mesh's differ. A scene may need them about another origin.
        unrounded: Option<Arc<Vertices>>,
    },
    /// With the file's name.
    Raster(Terrain, String),
}

/// A model as a scene file's `path` takes it.
#[derive(Clone)]
pub enum Loaded<T> {
    Triangles(T),
    Raster(Terrain),
}

impl Model {
    pub(super) fn new(contents: Contents, origin: Origin, quota: &Quota) -> Result<Self, Error> {
        let (file, other_files) = (contents.file.clone(), contents.other_files[..].into());
        let (surface, warnings) = contents.merged(quota)?;
        let is_exact = matches!(surface.vertices, Vertices::Single(_)) && origin == Origin::ZERO;
        let copy = || -> Result<_, Problem> {
            // A vertex in f64 takes twice what a rounded one does.
            check_room(bytes_to_build(3 * surface.vertices.len(), surface.triangles.len(), 0))?;
            Ok(Arc::new(surface.vertices.copied(quota.stop())?))
        };
        let unrounded = (!is_exact).then(copy).transpose().map_err(|it| Error::new(&file, it))?;
        let mesh = surface
            .into_mesh(origin, quota.stop())
            .map_err(|it| Error::new(&file, it.to_string()))?;
        let body = Body::Triangles { mesh, origin, unrounded };
        Ok(Self { body, warnings: warnings.into(), other_files })
    }

    pub(super) fn of_raster(terrain: Terrain, file: String) -> Self {
        let (warnings, other_files) = (terrain.warnings.clone(), terrain.other_files.clone());
        Self { body: Body::Raster(terrain, file), warnings, other_files }
    }

    /// All its objects as one mesh. Triangles keep the file's order, degenerate ones included, so
    /// that a hit's `primitive` finds its face.
    ///
    /// # Errors
    /// For a raster, which only a scene can hold.
    pub fn to_mesh(&self) -> Result<Mesh, Error> {
        match &self.body {
            Body::Triangles { mesh, .. } => Ok(mesh.clone()),
            Body::Raster(_, file) => {
                Err(Error::new(file, "a raster is a heightfield, and no mesh; read it as a scene"))
            }
        }
    }

    /// The number of its triangles. A raster has two for each cell.
    pub fn triangle_count(&self) -> usize {
        match &self.body {
            Body::Triangles { mesh, .. } => mesh.triangle_count(),
            Body::Raster(terrain, _) => terrain.mesh.triangle_count(),
        }
    }

    /// The number of its vertices, or of its samples.
    pub fn vertex_count(&self) -> usize {
        match &self.body {
            Body::Triangles { mesh, .. } => mesh.vertices().len(),
            Body::Raster(terrain, _) => terrain.mesh.vertex_count(),
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        match &self.body {
            // It may also keep its vertices in f64.
            Body::Triangles { mesh, .. } => mesh.host_bytes() + 2 * size_of_val(mesh.vertices()),
            Body::Raster(terrain, _) => terrain.mesh.0.pieces[0].mesh.host_bytes(),
        }
    }

    /// What was skipped in the file. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The files that were read besides the input: a glTF model's buffers, or a raster's .prj and .tfw.
    pub fn other_files(&self) -> &[PathBuf] {
        &self.other_files
    }

    pub(super) fn to_loaded(&self, stop: Stop<'_>) -> Result<Loaded<Surface>, Cancelled> {
        let (mesh, origin, unrounded) = match &self.body {
            Body::Triangles { mesh, origin, unrounded } => (mesh, *origin, unrounded),
            Body::Raster(terrain, _) => return Ok(Loaded::Raster(terrain.clone())),
        };
        let vertices = match unrounded {
            Some(vertices) => vertices.copied(stop)?,
            None => Vertices::Single(stop.map(mesh.vertices(), |&it| it)?),
        };
        let surface = Surface::until(vertices, stop.map(mesh.triangles(), |&it| it)?, stop)?;
        Ok(Loaded::Triangles(Surface { built: Some((origin, mesh.clone())), ..surface }))
    }
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        let body = Body::Triangles { mesh, origin: Origin::ZERO, unrounded: None };
        Self { body, warnings: Arc::default(), other_files: Arc::default() }
    }
}

#[derive(Clone, Copy)]
enum Format {
    Gltf,
    Obj,
    Off,
    Ply,
    Stl,
}

fn format_of<R>(input: &Input<R>) -> Option<Format> {
    use Format::{Gltf, Obj, Off, Ply, Stl};
    input.format([
        ("gltf", Gltf),
        ("glb", Gltf),
        ("ply", Ply),
        ("obj", Obj),
        ("off", Off),
        ("stl", Stl),
    ])
}

/// Whether [`read`] knows this input's extension.
pub fn is_model<R>(input: &Input<R>) -> bool {
    format_of(input).is_some()
}

/// With no `folder`, no other file is opened.
pub fn read(
    input: Input<impl Read>,
    folder: Option<&Folder>,
    splits_objects: bool,
) -> Result<Contents, Error> {
    let name = input.name.clone();
    let Some(format) = format_of(&input) else {
        let error = Error::new(&name, format!("a mesh file must end in {EXTENSIONS}"));
        return Err(foreign::reworded(error, foreign::Format::by_name(&name)));
    };
    let folder = folder.map(|it| it.around(&input));
    foreign::read_or_identify(Stream::open(input)?, |input| match format {
        Format::Gltf => gltf::read(input, folder.as_ref()),
        Format::Obj => obj::read(input, splits_objects),
        Format::Off => off::read(input),
        Format::Ply => ply::read(input),
        Format::Stl => stl::read(input),
    })
}

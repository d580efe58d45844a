//! Reads the triangles of model files.

// Each module imports only from those above it.
mod cache;
mod limits;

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
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use cache::cached;
pub use contents::Contents;
pub use limits::check_limit;

use super::error::Error;
use super::foreign;
use super::input::{Input, Quota};
use super::stream::Stream;
use super::warning::Warning;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;
use crate::{Mesh, Origin};

/// The formats, as messages list them.
pub const EXTENSIONS: &str = ".gltf, .glb, .ply, .off, .obj or .stl";

/// What a model file holds, from [`Reader::model`](super::Reader::model). Clones share the data.
#[derive(Clone, Debug)]
pub struct Model {
    mesh: Mesh,
    origin: Origin,
    /// The file's own vertices, if the mesh's differ. A scene may need them about another origin.
    unrounded: Option<Arc<Vertices>>,
    warnings: Arc<[Warning]>,
    other_files: Arc<[PathBuf]>,
}

impl Model {
    pub(super) fn new(contents: Contents, origin: Origin, quota: Quota) -> Result<Self, Error> {
        let (file, other_files) = (contents.file.clone(), contents.other_files[..].into());
        let (surface, warnings) = contents.merged(quota)?;
        let is_exact = matches!(surface.vertices, Vertices::Single(_)) && origin == Origin::ZERO;
        let unrounded = (!is_exact).then(|| Arc::new(surface.vertices.clone()));
        let mesh = surface.into_mesh(origin).map_err(|it| Error::new(&file, it.to_string()))?;
        Ok(Self { mesh, origin, unrounded, warnings: warnings.into(), other_files })
    }

    /// All its objects as one mesh. Triangles keep the file's order, degenerate ones included, so
    /// that a hit's `primitive` finds its face.
    ///
    /// # Errors
    /// None at present: [`Reader::model`](super::Reader::model) refuses what one mesh cannot hold.
    pub fn to_mesh(&self) -> Result<Mesh, Error> {
        Ok(self.mesh.clone())
    }

    /// What was skipped in the file. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The files that were read besides the input: a glTF model's buffers.
    pub fn other_files(&self) -> &[PathBuf] {
        &self.other_files
    }

    pub(super) fn to_surface(&self) -> Surface {
        let rounded = || Vertices::Single(self.mesh.vertices().to_vec());
        let vertices = self.unrounded.as_deref().map_or_else(rounded, Vertices::clone);
        let built = Some((self.origin, self.mesh.clone()));
        Surface { built, ..Surface::new(vertices, self.mesh.triangles().to_vec()) }
    }
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        Self {
            mesh,
            origin: Origin::ZERO,
            unrounded: None,
            warnings: Arc::default(),
            other_files: Arc::default(),
        }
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
    folder: Option<&Path>,
    splits_objects: bool,
) -> Result<Contents, Error> {
    let name = input.name.clone();
    let Some(format) = format_of(&input) else {
        let error = Error::new(&name, format!("a mesh file must end in {EXTENSIONS}"));
        return Err(foreign::reworded(error, foreign::Format::by_name(&name)));
    };
    let folder = input.folder_within(folder);
    foreign::read_or_identify(Stream::open(input)?, |input| match format {
        Format::Gltf => gltf::read(input, folder.as_deref()),
        Format::Obj => obj::read(input, splits_objects),
        Format::Off => off::read(input),
        Format::Ply => ply::read(input),
        Format::Stl => Ok(Contents::single(name, stl::read(input)?)),
    })
}

//! Reads the triangles of .obj and .stl files.

mod obj;
mod stl;
#[cfg(test)]
mod tests;
mod triangles;

use std::io::Read;

use super::error::Error;
use super::input::Input;
use super::stream::Stream;
use crate::Mesh;

/// What a model file holds, from [`Reader::model`](super::Reader::model). Clones share the data.
#[derive(Clone, Debug)]
pub struct Model {
    mesh: Mesh,
}

impl Model {
    /// All its objects as one mesh. Triangles keep the file's order, degenerate ones included, so
    /// that a hit's `primitive` finds its face.
    ///
    /// # Errors
    /// If the objects together are more than one mesh can hold, which is never so for .obj or .stl.
    pub fn to_mesh(&self) -> Result<Mesh, Error> {
        Ok(self.mesh.clone())
    }
}

impl From<Mesh> for Model {
    fn from(mesh: Mesh) -> Self {
        Self { mesh }
    }
}

/// Whether [`read`] knows this input's extension.
pub fn is_model<R>(input: &Input<R>) -> bool {
    input.has_extension("obj") || input.has_extension("stl")
}

pub fn read(input: Input<impl Read>) -> Result<Model, Error> {
    let (name, is_obj) = (input.name.clone(), input.has_extension("obj"));
    if !is_model(&input) {
        return Err(Error::new(&name, "a mesh file must end in .obj or .stl"));
    }
    let input = Stream::open(input)?;
    if input.head().is_empty() {
        return Err(input.refuse("the file is empty"));
    }
    let (vertices, triangles) = if is_obj { obj::read(input)? } else { stl::read(input)? };
    Mesh::new(vertices, triangles).map(Model::from).map_err(|it| Error::new(&name, it.to_string()))
}

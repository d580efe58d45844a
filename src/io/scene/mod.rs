//! Reads a scene from JSON, or from one model.

// Each module imports only from those above it.
mod bounds;
mod placement;

mod origin;

mod draft;

mod json;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use draft::{Draft, Entry, Form};
use placement::Placement;

use super::error::Error;
use super::input::Input;
use super::model::{self, Contents};
use super::resolver::Resolver;
use super::warning::Warning;
use crate::{Origin, Scene, ShapeId};

/// What a scene file holds, from [`Reader::scene`](super::Reader::scene).
#[derive(Clone, Debug)]
pub struct SceneFile {
    scene: Scene,
    origin: Origin,
    bounds: Option<[[f64; 3]; 2]>,
    triangle_count: u64,
    names: Vec<Option<Arc<str>>>,
    /// Those that are not zero.
    mesh_origins: BTreeMap<ShapeId, Origin>,
    warnings: Vec<Warning>,
    other_files: Vec<PathBuf>,
}

impl SceneFile {
    /// The shapes. Each one's id is its place in the file, from 0.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The [shapes](Self::scene), and nothing else.
    pub fn into_scene(self) -> Scene {
        self.scene
    }

    /// The point of the file's coordinates that the scene takes as its zero.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The point of a shape's own coordinates that its mesh takes as zero. It was subtracted from
    /// the vertices before they were rounded, and the shape's transform puts it back.
    ///
    /// It is zero for all but meshes far away. A new transform for one must move this point to its
    /// place, and new vertices must be measured from it.
    pub fn mesh_origin(&self, id: ShapeId) -> Origin {
        self.mesh_origins.get(&id).copied().unwrap_or_default()
    }

    /// The least and greatest coordinates of all shapes but planes, as the file has
    /// them. `None` if there are none.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.bounds
    }

    /// The number of triangles, counted once for each instance.
    pub fn triangle_count(&self) -> u64 {
        self.triangle_count
    }

    /// A shape's `name`, or that of its glTF node or OBJ object. It may hold control characters,
    /// so escape it for a terminal.
    pub fn name(&self, id: ShapeId) -> Option<&str> {
        self.names.get(id.index() as usize)?.as_deref()
    }

    /// What was skipped in the file, or in a model that it names. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The files that were read besides the input: each `path`, and each glTF model's buffers.
    /// What a [resolver](super::Reader::with_resolver) gave is not among them.
    pub fn other_files(&self) -> &[PathBuf] {
        &self.other_files
    }
}

/// With no `origin`, the scene chooses its own.
pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    origin: Option<Origin>,
    splits_objects: bool,
) -> Result<SceneFile, Error> {
    if !model::is_model(&input) {
        return json::read(input, resolver, origin);
    }
    let quota = input.quota;
    let Contents { file, surfaces, instances, warnings, other_files } =
        model::read(input, resolver.folder(), splits_objects)?;
    let refuse = |error: crate::Error| Error::new(&file, error.to_string());
    let mut draft =
        Draft { surfaces, warnings, other_files, entries: Vec::with_capacity(instances.len()) };
    for instance in instances {
        let placement = Placement::from_affine(instance.affine).map_err(refuse)?;
        let form = Form::Mesh { surface: instance.surface, placement };
        draft.entries.push(Entry {
            form,
            name: instance.name,
            layers: None,
            order: None,
            is_two_sided: false,
        });
    }
    draft.build(&file, origin, quota, |_, error| refuse(error))
}

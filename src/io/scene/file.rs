//! What is read from a scene file or a model.

use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use crate::io::warning::Warning;
use crate::{Origin, Scene, ShapeId, World};

/// A [`World`], which it dereferences to, from [`Reader::world`](crate::io::Reader::world). Each shape's
/// id is its place in the file, from 0.
#[derive(Clone, Debug)]
pub struct WorldFile {
    pub(super) world: World,
    pub(super) warnings: Vec<Warning>,
    pub(super) other_files: Vec<PathBuf>,
}

impl WorldFile {
    /// The world, and nothing else.
    pub fn into_world(self) -> World {
        self.world
    }

    /// What was skipped in the file, or in a model that it names. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The files that were read besides the input: each `path`, and each glTF model's buffers.
    /// What a [resolver](crate::io::Reader::with_resolver) gave is not among them.
    pub fn other_files(&self) -> &[PathBuf] {
        &self.other_files
    }
}

impl Deref for WorldFile {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for WorldFile {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

/// A file as one f32 [`Scene`], from [`Reader::scene`](crate::io::Reader::scene). It dereferences to
/// the same file as a world, which has its origin, bounds, names and warnings.
#[derive(Clone, Debug)]
pub struct SceneFile(pub(in crate::io) WorldFile);

impl SceneFile {
    /// The shapes, measured from the world's [origin](World::origin).
    pub fn scene(&self) -> &Scene {
        self.main_site().1
    }

    /// The [shapes](Self::scene), and nothing else.
    pub fn into_scene(self) -> Scene {
        self.scene().clone()
    }

    /// The point of a shape's own coordinates that its mesh takes as zero. It was subtracted from
    /// the vertices before they were rounded, and the shape's transform puts it back.
    ///
    /// It is zero for all but meshes far away. A new transform for one must move this point to its
    /// place, and new vertices must be measured from it.
    pub fn mesh_origin(&self, id: ShapeId) -> Origin {
        self.mesh(id).map_or(Origin::ZERO, |mesh| mesh.0.pieces[0].zero)
    }
}

impl Deref for SceneFile {
    type Target = WorldFile;

    fn deref(&self) -> &WorldFile {
        &self.0
    }
}

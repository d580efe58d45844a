//! Edits of a world, in the words of a scene file.

use std::io::Read;
use std::sync::Arc;

use super::draft::{Draft, Form, Origins, triangles_in_a_copy};
use super::file::WorldFile;
use super::shape::entry;
use crate::io::error::Error;
use crate::io::input::{Input, Quota};
use crate::io::json::{Document, Object};
use crate::io::memory::check_room;
use crate::io::model::bytes_to_build;
use crate::io::model::check_limit;
use crate::io::resolver::{ModelCache, Resolver};
use crate::io::warning::Warning;
use crate::{ShapeId, World, WorldMesh, WorldShape};

const EXPECTED: &str =
    r#"an edit is {"add": [shape], "remove": [id], "shapes": [{"id": 0, "position": [1, 2, 3]}]}"#;

pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    world: &World,
) -> Result<WorldFile, Error> {
    let (file, quota) = (input.name.clone(), input.quota.clone());
    let document = Document::read(input, EXPECTED)?;
    let root = document.root("edit")?;
    root.allow_only(&[&["add", "shapes", "remove"]])?;
    let list = |key| root.optional::<Vec<_>>(key).map(Option::unwrap_or_default);
    let mut editor = Editor {
        world: world.clone(),
        models: ModelCache::new(resolver, quota.clone()),
        file,
        quota,
        draft: Draft::default(),
        meshes: Vec::new(),
        triangles: 0,
        shapes: 0,
    };
    for (index, value) in list("add")?.into_iter().enumerate() {
        let object = root.child(format!("`add`, item {index}"), value)?;
        let shape = editor.shape(&object, None)?;
        editor.world.add(shape).map_err(|error| object.locate(error))?;
    }
    for (index, value) in list("shapes")?.into_iter().enumerate() {
        let object = root.child(format!("`shapes`, item {index}"), value)?;
        let id = ShapeId::new(object.required("id")?);
        let object = object.renamed(id.to_string());
        let old = editor.world.shape(id).map_err(|error| object.locate(error))?.clone();
        let shape = editor.shape(&object, Some(&old))?;
        editor.world.replace(id, shape).map_err(|error| object.locate(error))?;
    }
    let mut removed: Vec<u32> = root.optional("remove")?.unwrap_or_default();
    removed.sort_unstable();
    removed.dedup();
    // A clip comes before the rectangles that it clips.
    for id in removed.into_iter().rev().map(ShapeId::new) {
        editor.check_cancelled()?;
        editor.world.remove(id).map_err(|error| match error {
            crate::Error::Invalid { problem, .. } => {
                root.refuse("remove", format!("names {id}, which {problem}"))
            }
            other => root.locate(other),
        })?;
    }
    let Editor { world, draft, models, .. } = editor;
    Ok(WorldFile { world, warnings: draft.warnings, other_files: models.opened })
}

struct Editor<'a> {
    world: World,
    file: String,
    quota: Quota,
    models: ModelCache<'a>,
    /// Its surfaces wait to become `meshes`.
    draft: Draft,
    meshes: Vec<WorldMesh>,
    /// What has counted against the quota.
    triangles: usize,
    shapes: usize,
}

impl Editor<'_> {
    fn check_cancelled(&self) -> Result<(), Error> {
        self.quota.stop().check().map_err(|it| Error::new(&self.file, it))
    }

    /// The shape that `object` describes, with whatever it leaves out taken from an `old` one.
    fn shape(
        &mut self,
        object: &Object<'_>,
        old: Option<&WorldShape>,
    ) -> Result<WorldShape, Error> {
        self.check_cancelled()?;
        let origins = Origins { rebasing: self.world.rebasing(), is_one: false };
        let entry = entry((object, old), &mut self.draft, &mut self.models, origins)?;
        if let Some(surface) = self.draft.take_surface() {
            let (triangles, vertices) = (surface.triangles.len(), surface.vertices.len());
            // It may have kept all of an old mesh's vertices.
            self.count(triangles_in_a_copy(triangles, vertices), 0)?;
            if surface.built.is_none() {
                check_room(bytes_to_build(vertices, triangles, 1))
                    .map_err(|it| Error::new(&self.file, it))?;
            }
            let (stop, affine) = (self.quota.stop(), entry.placement.affine());
            let clusters = self.world.clusters(&surface, stop).map_err(crate::Error::from);
            let mesh = clusters.and_then(|it| self.world.mesh_of(it, surface, &affine, stop));
            let mesh = mesh.map_err(|error| object.locate(error))?;
            let doubt = mesh.doubt().map(|it| Warning::new(&self.file, None, it.to_owned()));
            self.draft.warnings.extend(doubt);
            self.meshes.push(mesh);
        }
        if let Form::Raster(terrain) = &entry.form {
            self.draft.warn_of(terrain);
        }
        let shape = entry.into_shape(&self.meshes);
        let is_copied = |it: &&WorldMesh| shape.placement.flattens() && it.heightfield().is_none();
        let copied = shape.mesh().filter(is_copied);
        let copied =
            copied.map_or(0, |it| triangles_in_a_copy(it.triangle_count(), it.vertex_count()));
        let pieces = match (shape.mesh(), old.map(WorldShape::mesh)) {
            (Some(new), Some(Some(old))) if Arc::ptr_eq(&new.0, &old.0) => 0,
            (Some(new), _) => new.0.pieces.len(),
            (None, old) => usize::from(old.is_none()),
        };
        self.count(copied, pieces)?;
        shape.mesh().inspect(|mesh| mesh.prepare_until(&shape.placement, self.quota.stop()));
        self.check_cancelled().map(|()| shape)
    }

    fn count(&mut self, triangles: usize, shapes: usize) -> Result<(), Error> {
        (self.triangles, self.shapes) = (self.triangles + triangles, self.shapes + shapes);
        check_limit(self.triangles, self.quota.most_triangles(), "new triangles")
            .and_then(|()| check_limit(self.shapes, self.quota.most_shapes(), "new shapes"))
            .map_err(|problem| Error::new(&self.file, problem))
    }
}

#[cfg(test)]
mod tests;

//! What a `path` in a scene file stands for.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::{Cause, Error, Problem};
use super::folder::Folder;
use super::input::{Input, Quota};
use super::model::{self, Loaded, Model, cached, check_limit};
use super::raster::{self, SAMPLES_FOR_A_TRIANGLE};
use super::terrain::Terrain;
use super::warning::Warning;
use crate::world::surface::Surface;

type Lookup<'a> = dyn Fn(&str) -> Result<Model, Cause> + Send + Sync + 'a;

#[derive(Clone, Default)]
pub enum Resolver<'a> {
    #[default]
    Refuse,
    Folder(Folder),
    Custom(Arc<Lookup<'a>>),
}

impl Resolver<'_> {
    /// That of a scene file. Files in memory have no folder but the scene's own.
    pub fn of_scene<R>(&self, input: &Input<R>) -> Self {
        match self {
            Self::Folder(folder) if folder.is_in_memory() => Self::Folder(folder.around(input)),
            other => other.clone(),
        }
    }

    /// `None` if no file may be opened.
    pub fn folder(&self) -> Option<&Folder> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Refuse | Self::Custom(_) => None,
        }
    }
}

impl fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refuse => f.write_str("Refuse"),
            Self::Folder(folder) => folder.fmt(f),
            Self::Custom(_) => f.write_str("Custom"),
        }
    }
}

/// The models that one scene names, each loaded once.
pub struct ModelCache<'a> {
    resolver: &'a Resolver<'a>,
    quota: Quota,
    /// By the file itself, however its path is spelt.
    files: HashMap<PathBuf, Loaded<usize>>,
    /// By the exact text, since only the caller knows what it means.
    names: HashMap<String, Loaded<usize>>,
    /// What the models take of the quota.
    triangles: usize,
    /// The models' files and their buffers.
    pub opened: Vec<PathBuf>,
}

impl<'a> ModelCache<'a> {
    pub fn new(resolver: &'a Resolver<'a>, quota: Quota) -> Self {
        Self {
            resolver,
            quota,
            files: HashMap::new(),
            names: HashMap::new(),
            triangles: 0,
            opened: Vec::new(),
        }
    }

    /// Refuses to go on once the models together are past the quota, or the read is cancelled.
    pub fn check(&self) -> Result<(), Problem> {
        self.quota.stop().check()?;
        check_limit(self.triangles, self.quota.triangles, "triangles")
    }

    /// The raster at `path`, or the number that `keep` gave the model there when it was first asked for.
    pub fn get(
        &mut self,
        path: &str,
        keep: impl FnOnce(Surface, &[Warning]) -> usize,
    ) -> Result<Loaded<usize>, Cause> {
        match self.resolver {
            Resolver::Refuse => {
                Err("no other file may be read here; give `vertices` and `triangles`, or `heights`"
                    .into())
            }
            Resolver::Folder(folder) => {
                // A scene saved on Windows should load anywhere.
                let path = folder.path.join(path.replace('\\', "/"));
                let cannot_read = |error| Error::cannot_read(&path.display().to_string(), error);
                cached(&mut self.files, folder.canonical(&path).map_err(cannot_read)?, || {
                    let input = folder.open(&path).within(&self.quota);
                    self.opened.push(path.clone());
                    if let Some(format) = raster::format_of(&input) {
                        let terrain = Terrain::read(format, input, Some(folder))?;
                        self.opened.extend_from_slice(&terrain.other_files);
                        self.triangles += terrain.mesh.vertex_count() / SAMPLES_FOR_A_TRIANGLE;
                        return Ok(Loaded::Raster(terrain));
                    }
                    let contents = model::read(input, Some(folder), false)?;
                    self.opened.extend_from_slice(&contents.other_files);
                    let (surface, warnings) = contents.merged(&self.quota)?;
                    self.triangles += surface.triangles.len();
                    Ok(Loaded::Triangles(keep(surface, &warnings)))
                })
                .cloned()
            }
            Resolver::Custom(lookup) => cached(&mut self.names, path.to_owned(), || {
                let model = lookup(path)?;
                Ok(match model.to_loaded(self.quota.stop())? {
                    Loaded::Triangles(surface) => {
                        self.triangles += surface.triangles.len();
                        Loaded::Triangles(keep(surface, model.warnings()))
                    }
                    Loaded::Raster(terrain) => Loaded::Raster(terrain),
                })
            })
            .cloned(),
        }
    }
}

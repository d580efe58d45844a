//! What a `path` in a scene file stands for.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::error::{Cause, Error};
use super::input::Input;
use super::model::{self, Model, Surface};
use super::warning::Warning;

type Lookup<'a> = dyn Fn(&str) -> Result<Model, Cause> + Send + Sync + 'a;

#[derive(Clone, Default)]
pub enum Resolver<'a> {
    #[default]
    Refuse,
    Folder(PathBuf),
    Custom(Arc<Lookup<'a>>),
}

impl fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refuse => f.write_str("Refuse"),
            Self::Folder(folder) => f.debug_tuple("Folder").field(folder).finish(),
            Self::Custom(_) => f.write_str("Custom"),
        }
    }
}

/// The models that one scene names, each loaded once.
pub struct ModelCache<'a> {
    resolver: &'a Resolver<'a>,
    /// By the file itself, however its path is spelt.
    files: HashMap<PathBuf, usize>,
    /// By the exact text, since only the caller knows what it means.
    names: HashMap<String, usize>,
}

impl<'a> ModelCache<'a> {
    pub fn new(resolver: &'a Resolver<'a>) -> Self {
        Self { resolver, files: HashMap::new(), names: HashMap::new() }
    }

    /// The number that `keep` gave the model at `path`, when it was first asked for.
    pub fn get(
        &mut self,
        path: &str,
        keep: impl FnOnce(Surface, &[Warning]) -> usize,
    ) -> Result<usize, Cause> {
        match self.resolver {
            Resolver::Refuse => {
                Err("no other file may be read here; give `vertices` and `triangles`".into())
            }
            Resolver::Folder(folder) => {
                // A scene saved on Windows should load anywhere.
                let path = folder.join(path.replace('\\', "/"));
                let cannot_read = |error| Error::cannot_read(&path.display().to_string(), error);
                get_or_load(self.files.entry(path.canonicalize().map_err(cannot_read)?), || {
                    let (surface, warnings) = model::read(Input::file(&path), false)?.merged()?;
                    Ok(keep(surface, &warnings))
                })
            }
            Resolver::Custom(lookup) => get_or_load(self.names.entry(path.to_owned()), || {
                let model = lookup(path)?;
                Ok(keep(model.to_surface(), model.warnings()))
            }),
        }
    }
}

fn get_or_load<K>(
    entry: Entry<'_, K, usize>,
    load: impl FnOnce() -> Result<usize, Cause>,
) -> Result<usize, Cause> {
    Ok(match entry {
        Entry::Occupied(entry) => *entry.get(),
        Entry::Vacant(entry) => *entry.insert(load()?),
    })
}

//! Where the files that a model or a scene names are found: on disk, or in memory.

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Cursor, ErrorKind, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::input::Input;

pub trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

#[derive(Clone, Default)]
pub struct Folder {
    pub path: PathBuf,
    /// What stands in for the disk, by [plain] paths.
    files: Option<Arc<HashMap<PathBuf, Bytes>>>,
}

#[derive(Clone)]
struct Bytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Folder {
    pub fn on_disk(path: PathBuf) -> Self {
        Self { path, files: None }
    }

    pub fn in_memory(files: impl Iterator<Item = (PathBuf, Vec<u8>)>) -> Self {
        let files = files.map(|(path, bytes)| (plain(&path), Bytes(bytes.into())));
        Self { path: PathBuf::new(), files: Some(Arc::new(files.collect())) }
    }

    /// Where the files that belong to `input` lie: beside it, or here if it is no file.
    pub fn around<R>(&self, input: &Input<R>) -> Self {
        Self {
            path: input.folder.as_ref().unwrap_or(&self.path).clone(),
            files: self.files.clone(),
        }
    }

    pub fn is_in_memory(&self) -> bool {
        self.files.is_some()
    }

    /// The one spelling of a path, with no link in it.
    pub fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        match self.files {
            Some(_) => Ok(plain(path)),
            None => Path::new(".").join(path).canonicalize(),
        }
    }

    /// The size of a file, or `None` if it is not a regular one. Opening a pipe would wait for a writer.
    pub fn size(&self, path: &Path) -> io::Result<Option<u64>> {
        match self.held(path) {
            Some(bytes) => bytes.map(|it| Some(it.0.len() as u64)),
            None => path.metadata().map(|it| it.is_file().then_some(it.len())),
        }
    }

    pub fn open(&self, path: &Path) -> Input<Box<dyn Source>> {
        match self.held(path) {
            Some(bytes) => Input::at(path, bytes.map(|it| (Box::new(Cursor::new(it)) as _, true))),
            None => Input::file_as(path, |file| Box::new(file) as _),
        }
    }

    /// `None` if its files are on disk.
    fn held(&self, path: &Path) -> Option<io::Result<Bytes>> {
        let missing =
            || io::Error::new(ErrorKind::NotFound, "it is not among the files that were given");
        Some(self.files.as_ref()?.get(&plain(path)).cloned().ok_or_else(missing))
    }
}

impl fmt::Debug for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Folder").field(&self.path).finish()
    }
}

/// The path with no `.`, and no `..` that can be undone.
fn plain(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
        plain
    })
}

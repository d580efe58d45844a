//! Bytes with a name, as the caller gives them.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::file::{is_regular_file, open_file};
use crate::CancelToken;
use crate::stop::Stop;

/// Bytes for a [`Reader`](super::Reader), with the name that messages call them by. The name's
/// extension also gives a model's format.
///
/// It needs no buffering. A failure to open or measure it is reported when it is read.
pub struct Input<R> {
    pub(super) name: String,
    pub(super) reader: io::Result<R>,
    pub(super) extent: Option<Extent<R>>,
    /// Where it lies, if it was opened here as a file.
    pub(super) folder: Option<PathBuf>,
    pub(super) quota: Quota,
}

/// What the caller allows one read, where that is less than the formats' own limits.
#[derive(Clone, Debug)]
pub(super) struct Quota {
    pub triangles: usize,
    pub shapes: usize,
    pub cancel: CancelToken,
}

impl Default for Quota {
    fn default() -> Self {
        Self { triangles: usize::MAX, shapes: usize::MAX, cancel: CancelToken::new() }
    }
}

impl Quota {
    pub fn stop(&self) -> Stop<'_> {
        Stop::on(&self.cancel)
    }
}

/// Where an input lies in a reader that can seek.
pub(super) struct Extent<R> {
    pub start: u64,
    pub size: u64,
    /// Kept here, so that the parsers need not ask every reader for `Seek`.
    pub seek: fn(&mut R, SeekFrom) -> io::Result<u64>,
}

impl<R: Read> Input<R> {
    /// A stream, which is read once from front to back.
    pub fn new(name: impl Into<String>, reader: R) -> Self {
        Self {
            name: name.into(),
            reader: Ok(reader),
            extent: None,
            folder: None,
            quota: Quota::default(),
        }
    }

    /// The rest of `reader`, such as a [`Cursor`](io::Cursor). Unlike a stream, it may be a .npy
    /// table in Fortran order, and is refused at once if its size belies its header.
    pub fn seekable(name: impl Into<String>, mut reader: R) -> Self
    where
        R: Seek,
    {
        match Extent::measure(&mut reader) {
            Ok(extent) => Self { extent: Some(extent), ..Self::new(name, reader) },
            Err(error) => Self::failed(name.into(), error),
        }
    }

    fn failed(name: String, error: io::Error) -> Self {
        Self { name, reader: Err(error), extent: None, folder: None, quota: Quota::default() }
    }
}

impl Input<File> {
    /// Opens a file, a named pipe or a device, whose name is `path`.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::file_as(path.as_ref(), |file| file)
    }
}

impl<R: Read + Seek> Input<R> {
    pub(super) fn file_as(path: &Path, wrap: impl FnOnce(File) -> R) -> Self {
        let opened = open_file(path, File::options().read(true)).map(|file| {
            let can_seek = is_regular_file(&file);
            (wrap(file), can_seek)
        });
        Self::at(path, opened)
    }

    /// What was `opened` at `path`, and whether it can seek.
    pub(super) fn at(path: &Path, opened: io::Result<(R, bool)>) -> Self {
        let name = path.display().to_string();
        let input = match opened {
            Ok((file, true)) => Self::seekable(name, file),
            Ok((stream, false)) => Self::new(name, stream),
            Err(error) => Self::failed(name, error),
        };
        Self { folder: path.parent().map(Path::to_owned), ..input }
    }
}

impl<R> Input<R> {
    pub(super) fn within(self, quota: &Quota) -> Self {
        Self { quota: quota.clone(), ..self }
    }

    pub(super) fn has_extension(&self, extension: &str) -> bool {
        has_extension(&self.name, extension)
    }

    /// The format that goes with its extension.
    pub(super) fn format<T>(
        &self,
        known: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Option<T> {
        known.into_iter().find(|(extension, _)| self.has_extension(extension)).map(|(_, it)| it)
    }
}

/// Whether the name ends in `.extension`, in any letter case.
pub(super) fn has_extension(name: &str, extension: &str) -> bool {
    Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

impl<R> fmt::Debug for Input<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<R: Seek> Extent<R> {
    fn measure(reader: &mut R) -> io::Result<Self> {
        let start = reader.stream_position()?;
        let size = reader.seek(SeekFrom::End(0))?.saturating_sub(start);
        reader.seek(SeekFrom::Start(start))?;
        Ok(Self { start, size, seek: R::seek })
    }
}

//! What every file reader shares: opening, counting bytes, and splitting text into lines.

mod lines;
#[cfg(test)]
pub mod testing;

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub use lines::{Lines, utf16_encoding};

use crate::failure::Failure;

/// How much of a file is looked at to tell its format.
const HEAD_BYTES: u64 = 1024;

/// A file or standard input, whose first bytes can be looked at before it is read.
pub struct Input {
    name: String,
    head: io::Cursor<Vec<u8>>,
    /// `None` is standard input.
    file: Option<File>,
    progress: Progress,
}

/// A live view of how much of an input has been read.
#[derive(Clone, Debug)]
pub struct Progress {
    read: Arc<AtomicU64>,
    total: Option<u64>,
}

impl Progress {
    pub fn bytes_read(&self) -> u64 {
        self.read.load(Ordering::Relaxed)
    }

    /// The input's size, which a pipe does not have.
    pub fn total_bytes(&self) -> Option<u64> {
        self.total
    }
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let is_stdin = path == Path::new("-");
        let name = if is_stdin { "standard input".to_owned() } else { path.display().to_string() };
        let cannot_read = |error| Failure::cannot_read(&name, error);

        let mut file = (!is_stdin).then(|| File::open(path)).transpose().map_err(cannot_read)?;
        let metadata = file.as_ref().and_then(|file| file.metadata().ok());
        let total = metadata.filter(|it| it.is_file()).map(|it| it.len());
        let mut head = Vec::new();
        match &mut file {
            Some(file) => file.take(HEAD_BYTES).read_to_end(&mut head),
            None => io::stdin().take(HEAD_BYTES).read_to_end(&mut head),
        }
        .map_err(cannot_read)?;

        let progress = Progress { read: Arc::default(), total };
        Ok(Self { name, head: io::Cursor::new(head), file, progress })
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first kilobyte, or all of a shorter input.
    pub fn head(&self) -> &[u8] {
        self.head.get_ref()
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Refuses the input as a whole.
    pub fn refuse(&self, problem: impl Display) -> Failure {
        Failure::bad_input(format!("{}: {problem}", self.name))
    }

    /// Reads `count` bytes into `bytes`, or fewer at the end of the input. Only bytes that exist
    /// are allocated for, so `count` may come from a file's header.
    pub fn read_up_to(&mut self, count: u64, bytes: &mut Vec<u8>) -> Result<(), Failure> {
        bytes.clear();
        match self.take(count).read_to_end(bytes) {
            Ok(_) => Ok(()),
            Err(error) => Err(Failure::cannot_read(&self.name, error)),
        }
    }

    /// Moves to a byte offset, which only a regular file allows.
    pub fn seek_to(&mut self, offset: u64) -> Result<(), Failure> {
        self.head.set_position(HEAD_BYTES);
        match &mut self.file {
            Some(file) => file.seek(SeekFrom::Start(offset)).map(drop),
            None => Err(io::ErrorKind::NotSeekable.into()),
        }
        .map_err(|error| Failure::cannot_read(&self.name, error))
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A short head has met the end already, and a terminal would wait for a second one.
        let has_more = self.head().len() as u64 == HEAD_BYTES;
        let count = match (self.head.read(buffer)?, &mut self.file) {
            (0, Some(file)) => file.read(buffer)?,
            (0, None) if has_more => io::stdin().read(buffer)?,
            (count, _) => count,
        };
        self.progress.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

/// Whether `path` ends in `.extension`, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Beside a bare name it is `.`, so that a file named `-` in it is never standard input.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Text from a file, made short and printable for a message.
pub fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 48;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}

/// Parses decimal text straight to the nearest f32, `NaN` and `inf` included.
pub fn parse_f32(text: &[u8]) -> Option<f32> {
    str::from_utf8(text).ok()?.parse().ok()
}

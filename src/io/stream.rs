//! An input while it is read: its first bytes, and a count of all that were taken.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::error::{Error, Problem};
use super::input::{Extent, Input, Quota};

/// How much of a file is looked at to tell its format.
pub const HEAD_BYTES: u64 = 1024;
/// Between two looks at the token.
pub const MOST_BYTES_AT_ONCE: usize = 1 << 20;

/// An input whose first bytes can be looked at before it is read.
pub struct Stream<R> {
    name: String,
    head: io::Cursor<Vec<u8>>,
    rest: R,
    /// A short head has met the end already, and a terminal would wait for a second one.
    has_rest: bool,
    extent: Option<Extent<R>>,
    progress: Progress,
    pub(super) quota: Quota,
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

impl<R: Read> Stream<R> {
    pub fn open(Input { name, reader, extent, quota, .. }: Input<R>) -> Result<Self, Error> {
        let cannot_read = |error| Error::cannot_read(&name, error);
        let mut rest = reader.map_err(cannot_read)?;
        let mut head = Vec::new();
        rest.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(cannot_read)?;

        let has_rest = head.len() as u64 == HEAD_BYTES;
        let progress = Progress { read: Arc::default(), total: extent.as_ref().map(|it| it.size) };
        Ok(Self { name, head: io::Cursor::new(head), rest, has_rest, extent, progress, quota })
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
    pub fn refuse(&self, problem: impl Into<Problem>) -> Error {
        Error::new(&self.name, problem)
    }

    /// Reads `count` bytes into `bytes`, or fewer at the end of the input. Only bytes that exist
    /// are allocated for, so `count` may come from a file's header.
    pub fn read_up_to(&mut self, count: u64, bytes: &mut Vec<u8>) -> Result<(), Error> {
        bytes.clear();
        match self.take(count).read_to_end(bytes) {
            Ok(_) => Ok(()),
            Err(error) => Err(Error::cannot_read(&self.name, error)),
        }
    }

    /// Moves to a byte offset, which only an input with a size allows.
    pub fn seek_to(&mut self, offset: u64) -> Result<(), Error> {
        let outcome = self.seek(SeekFrom::Start(offset));
        outcome.map(drop).map_err(|error| Error::cannot_read(&self.name, error))
    }
}

/// Only from the start, as the offsets in a file count.
impl<R> Seek for Stream<R> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let (Some(extent), SeekFrom::Start(offset)) = (&self.extent, place) else {
            return Err(io::ErrorKind::NotSeekable.into());
        };
        self.head.set_position(HEAD_BYTES);
        self.has_rest = true;
        // A damaged file's offset may be more than the system takes.
        (extent.seek)(&mut self.rest, SeekFrom::Start(extent.start + offset.min(extent.size)))?;
        Ok(offset)
    }
}

impl<R: Read> Read for Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.quota.stop().check().map_err(io::Error::other)?;
        let length = buffer.len().min(MOST_BYTES_AT_ONCE);
        let buffer = &mut buffer[..length];
        let count = match self.head.read(buffer)? {
            0 if self.has_rest => loop {
                match self.rest.read(buffer) {
                    // A signal is no fault, and `BufRead` would pass it on as one.
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    outcome => break outcome?,
                }
            },
            count => count,
        };
        self.progress.read.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

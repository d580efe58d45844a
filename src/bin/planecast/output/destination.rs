//! Where output goes: a stream, or a file that is replaced only once it is complete.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use planecast::io::{is_regular_file, open_file};

use crate::failure::Failure;
use crate::paths::{folder_of, is_stream};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
/// A temporary name is 8 bytes longer, and file systems allow 255.
const LONGEST_STAGED_NAME: usize = 247;

/// Dropping it before [`commit`](Self::commit) leaves an existing file as it was.
pub struct Destination {
    name: String,
    sink: Sink,
}

enum Sink {
    /// Standard output, a pipe or a device.
    Stream(Box<dyn Write + Send>),
    /// A stream that gets its bytes at the end, since their beginning is still to change.
    Spooled { spool: File, stream: Box<dyn Write + Send> },
    /// A file that gets its name at the end, by way of the first name in `rename` if there is one.
    Staged { file: AtomicWriteFile, rename: Option<[PathBuf; 2]> },
}

impl Destination {
    /// Opens `path`, or standard output for `-`.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        if is_stream(path) {
            let sink = Sink::Stream(Box::new(io::stdout()));
            return Ok(Self { name: "standard output".to_owned(), sink });
        }
        let name = path.display().to_string();
        let sink = Sink::open(path).map_err(|error| Failure::cannot_write(&name, error))?;
        Ok(Self { name, sink })
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Makes seeking possible on a stream too.
    pub fn seekable(self) -> Result<Self, Failure> {
        let Sink::Stream(stream) = self.sink else {
            return Ok(self);
        };
        let spool =
            tempfile::tempfile().map_err(|it| Failure::cannot_write("a temporary file", it))?;
        Ok(Self { name: self.name, sink: Sink::Spooled { spool, stream } })
    }

    /// Writes the whole content, and commits.
    pub fn save(mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.write_all(bytes).map_err(|error| Failure::cannot_write(&self.name, error))?;
        self.commit()
    }

    pub fn commit(self) -> Result<(), Failure> {
        self.sink.commit().map_err(|error| Failure::cannot_write(&self.name, error))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.writer().flush()
    }
}

impl Seek for Destination {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match &mut self.sink {
            Sink::Stream(_) => Err(io::ErrorKind::NotSeekable.into()),
            Sink::Spooled { spool, .. } => spool.seek(to),
            Sink::Staged { file, .. } => file.seek(to),
        }
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        // Opening it, without truncating, refuses a folder or a read-only file before any work.
        // Appending is for a redirected descriptor. Windows has none, and its pipes refuse it.
        let existing = match open_file(path, OpenOptions::new().write(true).append(cfg!(unix))) {
            Ok(file) if !is_regular_file(&file) => return Ok(Self::Stream(Box::new(file))),
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let (target, permissions) = match (follow_links(path), existing) {
            (Some(target), None) => (target, None),
            (Some(target), Some(old)) => (target, Some(old.metadata()?.permissions())),
            (None, Some(file)) => return Ok(Self::Stream(Box::new(file))),
            (None, None) => return Err(io::ErrorKind::NotFound.into()),
        };
        // `results/` names a folder, but would be taken for the file `results`.
        let name = target.file_name().unwrap_or_default();
        if !target.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes()) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        check_not_held(&target)?;
        let is_long = name.len() > LONGEST_STAGED_NAME;
        let short = || target.with_file_name(format!(".planecast-{}", std::process::id()));
        // On Windows the last step may well fail, and the user must then be told where the file is.
        let rename = (is_long || cfg!(windows)).then(|| [short(), target.clone()]);
        let file = stage(rename.as_ref().map_or(&target, |[short, _]| short))?;
        if let Some(permissions) = permissions {
            // A file system without modes, such as FAT, may refuse; there is then none to keep.
            let _ = file.set_permissions(permissions);
        }
        Ok(Self::Staged { file, rename })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::Spooled { spool, .. } => spool,
            Self::Staged { file, .. } => file,
        }
    }

    fn commit(self) -> io::Result<()> {
        match self {
            Self::Stream(mut stream) => stream.flush(),
            Self::Spooled { mut spool, mut stream } => {
                spool.rewind()?;
                io::copy(&mut spool, &mut stream)?;
                stream.flush()
            }
            Self::Staged { file, rename } => {
                file.commit()?;
                let Some([short, target]) = rename else { return Ok(()) };
                fs::rename(&short, &target).map_err(|error| {
                    let error = check_not_held(&target).err().unwrap_or(error);
                    let kept = format!("{error}. The new file is kept as {}", short.display());
                    io::Error::new(error.kind(), kept)
                })
            }
        }
    }
}

/// Refuses a file that a program has open in a way that stops Windows from replacing it.
#[cfg(windows)]
fn check_not_held(target: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE: u32 = 0x1_0000;
    match open_file(target, OpenOptions::new().access_mode(DELETE)) {
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => Err(error),
        _ => Ok(()),
    }
}

#[cfg(not(windows))]
fn check_not_held(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Opens the file that will replace `target`.
fn stage(target: &Path) -> io::Result<AtomicWriteFile> {
    #[cfg_attr(not(unix), allow(unused_mut, reason = "only Unix has options to set"))]
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    {
        use atomic_write_file::unix::OpenOptionsExt;
        // Either would fail the run on a file system that has no modes or owners.
        options.preserve_mode(false).preserve_owner(false);
    }
    options.open(target)
}

/// The file that `path` leads to, existing or not, so that a link to it stays a link. `None` if it
/// names an open descriptor, as /dev/stdout does: a file behind that is the shell's to manage.
fn follow_links(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let folder = folder_of(&path);
        if folder
            .canonicalize()
            .is_ok_and(|it| it.starts_with("/proc") || it == Path::new("/dev/fd"))
        {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => break,
        }
    }
    Some(path)
}

//! A new file that takes its name only once it is complete.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::{Builder, NamedTempFile, TempPath};

use crate::paths::folder_of;

/// Dropping it removes the file.
pub struct Stage {
    pub file: File,
    /// Linux can keep a file with no name at all, which even a killed run cannot leave behind.
    hidden_name: Option<TempPath>,
}

impl Stage {
    /// `target` is the name that it is to have.
    pub fn beside(target: &Path) -> io::Result<Self> {
        match unnamed::create(folder_of(target)) {
            Ok(file) => Ok(Self { file, hidden_name: None }),
            Err(_) => Self::named(target),
        }
    }

    fn named(target: &Path) -> io::Result<Self> {
        // Not `tempfile_in`, whose files only their owner can read.
        let (file, name) = hide_beside(target, |path| File::create_new(path))?.into_parts();
        Ok(Self { file, hidden_name: Some(name) })
    }

    /// Puts the file at `target` in one step.
    pub fn persist(self, target: &Path) -> io::Result<()> {
        // Waiting for the disk is worth it only when there is an old file to lose.
        if target.exists() {
            self.file.sync_all()?;
        }
        let name = match self.hidden_name {
            Some(name) => name,
            // A link cannot replace a file; only a rename can.
            None => hide_beside(target, |path| unnamed::link(&self.file, path))?.into_temp_path(),
        };
        name.persist(target).map_err(|failed| failed.error)
    }
}

fn hide_beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(".planecast-").suffix(".tmp").make_in(folder_of(target), make)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    pub fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?.into();
        // Without /proc it could never be named.
        std::fs::metadata(handle(&file))?;
        Ok(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;
    use crate::output::tests::with_file;

    #[test]
    fn with_or_without_a_name_it_replaces_the_target_or_leaves_no_trace() {
        for create in [Stage::beside, Stage::named] {
            with_file("a.csv", "old", |target| {
                let state =
                    || (fs::read(target).unwrap(), folder_of(target).read_dir().unwrap().count());
                drop(create(target).unwrap());
                assert_eq!(state(), (b"old".into(), 1));

                let mut stage = create(target).unwrap();
                stage.file.write_all(b"new").unwrap();
                stage.persist(target).unwrap();
                assert_eq!(state(), (b"new".into(), 1));
            });
        }
    }
}

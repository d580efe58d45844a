//! Opening a file, and telling it from a pipe or a device, with the same outcome on every system.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;

const SHARING_VIOLATION: i32 = 32;

/// Opens `path`, and says plainly what Windows' own errors leave unclear.
#[doc(hidden)]
pub fn open_file(path: &Path, options: &OpenOptions) -> io::Result<File> {
    options.open(path).map_err(|error| {
        if !cfg!(windows) {
            error
        } else if error.raw_os_error() == Some(SHARING_VIOLATION) {
            io::Error::new(ErrorKind::ResourceBusy, "another program has it open; close it there")
        } else if error.kind() == ErrorKind::PermissionDenied && path.is_dir() {
            ErrorKind::IsADirectory.into()
        } else {
            error
        }
    })
}

/// Whether it is neither a pipe nor a device.
#[doc(hidden)]
pub fn is_regular_file(file: &File) -> bool {
    // There `is_file` holds for all but folders and links.
    #[cfg(windows)]
    if !winapi_util::file::typ(file).is_ok_and(|it| it.is_disk()) {
        return false;
    }
    file.metadata().is_ok_and(|it| it.is_file())
}

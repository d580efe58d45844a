//! Hands the files on the command line to the library's readers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use planecast::io::{Input, Reader};
use planecast::{Camera, Scene};

use crate::console;
use crate::failure::Failure;
use crate::paths::{folder_of, is_stream};

pub type Table<T> = planecast::io::Table<T, FileOrStdin>;

pub fn scene(path: &Path) -> Result<Scene, Failure> {
    Ok(Reader::new().with_folder(folder_of(path)).scene(open(path)?)?.into_scene())
}

pub fn camera(path: &Path) -> Result<Camera, Failure> {
    Ok(Reader::new().camera(open(path)?)?)
}

/// Opens a table with one of [`Reader`]'s methods, and tells the user of doubts about its header.
pub fn table<T>(
    path: &Path,
    read: fn(&Reader<'static>, Input<FileOrStdin>) -> Result<Table<T>, planecast::io::Error>,
) -> Result<Table<T>, Failure> {
    let table = read(&Reader::new(), open(path)?)?;
    table.warnings().iter().for_each(|doubt| console::tell(format_args!("warning: {doubt}")));
    Ok(table)
}

fn open(path: &Path) -> Result<Input<FileOrStdin>, Failure> {
    if is_stream(path) {
        return Ok(Input::new("standard input", FileOrStdin::Stdin));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| Failure::cannot_read(&name, error))?;
    let is_regular = file.metadata().is_ok_and(|it| it.is_file());
    let input = if is_regular { Input::seekable } else { Input::new };
    Ok(input(name, FileOrStdin::File(file)))
}

pub enum FileOrStdin {
    File(File),
    Stdin,
}

impl Read for FileOrStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Stdin => io::stdin().read(buffer),
        }
    }
}

impl Seek for FileOrStdin {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::File(file) => file.seek(to),
            Self::Stdin => Err(io::ErrorKind::NotSeekable.into()),
        }
    }
}

//! The small files that lie beside a raster under its name, such as its .prj.

use std::cell::RefCell;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::io::error::Error;
use crate::io::folder::Folder;
use crate::io::input::Input;
use crate::io::stream::Stream;
use crate::io::text::decode;

const MAX_BYTES: u64 = 1 << 16;

pub struct Sidecars {
    /// The raster's folder and its own path, if files may be opened.
    raster: Option<(Folder, PathBuf)>,
    pub opened: RefCell<Vec<PathBuf>>,
}

impl Sidecars {
    pub fn of<R>(input: &Input<R>, folder: Option<&Folder>) -> Self {
        let name = Path::new(&input.name).file_name();
        let raster =
            folder.zip(name).map(|(it, name)| (it.clone(), it.around(input).path.join(name)));
        Self { raster, opened: RefCell::default() }
    }

    /// The name and text of the first that exists with one of these extensions.
    pub fn read(&self, extensions: &[&str]) -> Result<Option<(String, String)>, Error> {
        let spellings = extensions.iter().flat_map(|it| [it.to_string(), it.to_uppercase()]);
        let Some((folder, raster)) = &self.raster else { return Ok(None) };
        let mut paths = spellings.map(|it| raster.with_extension(it));
        let is_file = |path: &PathBuf| matches!(folder.size(path), Ok(Some(_)));
        let Some(path) = paths.find(is_file) else { return Ok(None) };
        self.opened.borrow_mut().push(path.clone());
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let mut text = decode(Stream::open(folder.open(&path))?).take(MAX_BYTES);
        text.read_to_end(&mut bytes).map_err(|error| Error::cannot_read(&name, error))?;
        Ok(Some((name, String::from_utf8_lossy(&bytes).into_owned())))
    }
}

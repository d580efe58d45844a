//! The bytes of a model's buffers. One that holds no geometry is never opened.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use data_url::DataUrl;
use gltf::json::Buffer;
use percent_encoding::percent_decode_str;

use super::schema::{item, within};
use crate::io::error::Problem;
use crate::io::text::excerpt;

pub struct Buffers<'a> {
    all: Vec<(&'a Buffer, OnceCell<Vec<u8>>)>,
    /// A .glb's binary chunk.
    chunk: Option<&'a [u8]>,
    /// Where the model lies, if files may be opened.
    folder: Option<&'a Path>,
    opened: RefCell<Vec<PathBuf>>,
}

impl<'a> Buffers<'a> {
    pub fn new(all: &'a [Buffer], chunk: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self {
            all: all.iter().map(|it| (it, OnceCell::new())).collect(),
            chunk,
            folder,
            opened: RefCell::default(),
        }
    }

    /// The files that have been read.
    pub fn into_opened(self) -> Vec<PathBuf> {
        self.opened.into_inner()
    }

    pub fn get(&self, index: usize) -> Result<&[u8], Problem> {
        let (buffer, loaded) = item(&self.all, index, "buffer")?;
        let length = buffer.byte_length.0;
        let bytes = match (&buffer.uri, loaded.get()) {
            (None, _) => self.chunk.filter(|_| index == 0).ok_or("has no `uri`; add one".into()),
            (_, Some(bytes)) => Ok(&bytes[..]),
            (Some(uri), None) => self.load(uri, length).map(|it| &loaded.get_or_init(|| it)[..]),
        };
        let whole = |bytes: &[u8]| check_size(bytes.len() as u64, length);
        let bytes = bytes.and_then(|it| whole(it).map(|()| it)).map_err(within("buffer", index))?;
        Ok(&bytes[..length as usize])
    }

    fn load(&self, uri: &str, length: u64) -> Result<Vec<u8>, Problem> {
        let Ok(url) = DataUrl::process(uri) else {
            let named = |text| format!("{} {text}", excerpt(uri.as_bytes()));
            return self.read_file(uri, length).map_err(|problem| problem.reworded(named));
        };
        Ok(url.decode_to_vec().map_err(|why| format!("has a damaged data URI: {why}"))?.0)
    }

    fn read_file(&self, uri: &str, length: u64) -> Result<Vec<u8>, Problem> {
        let outside = "is outside the model's folder; keep buffers beside or below the model";
        // A model saved on Windows should load anywhere.
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        // By its text first, so that a refusal does not tell which files exist elsewhere.
        if uri.contains(':') || !stays_below(Path::new(&relative)) {
            return Err(outside.into());
        }
        let folder = self.folder.ok_or("is another file, and none may be read here; use a .glb")?;
        let cannot_read =
            |error: io::Error| format!("cannot be read: {error}; keep it with the model");
        let folder = Path::new(".").join(folder).canonicalize().map_err(cannot_read)?;
        let path = folder.join(relative).canonicalize().map_err(cannot_read)?;
        if !path.starts_with(&folder) {
            return Err(outside.into());
        }
        // Opening a named pipe would wait for a writer.
        let metadata = path.metadata().map_err(cannot_read)?;
        if !metadata.is_file() {
            return Err("is not a regular file".into());
        }
        check_size(metadata.len(), length)?;
        let mut bytes = Vec::new();
        let file = File::open(&path).map_err(cannot_read)?;
        self.opened.borrow_mut().push(path);
        file.take(length).read_to_end(&mut bytes).map_err(cannot_read)?;
        Ok(bytes)
    }
}

fn stays_below(path: &Path) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        Component::Prefix(_) | Component::RootDir => None,
    };
    path.components().try_fold(0, step).is_some()
}

fn check_size(size: u64, length: u64) -> Result<(), Problem> {
    if size < length {
        return Err(format!("is truncated at byte {size}; its `byteLength` is {length}").into());
    }
    Ok(())
}

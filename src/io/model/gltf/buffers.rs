//! The bytes of a model's buffers. One that holds no geometry is never opened.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use data_url::DataUrl;
use data_url::forgiving_base64::DecodeError;
use gltf::json::Buffer;
use percent_encoding::percent_decode_str;

use super::schema::{item, within};
use crate::io::error::Problem;
use crate::io::folder::Folder;
use crate::io::memory::reserve;
use crate::io::model::effort::Effort;
use crate::io::model::limits::STEPS_FOR_A_BYTE;
use crate::io::stream::MOST_BYTES_AT_ONCE;
use crate::io::text::excerpt;

type Bytes = Rc<Vec<u8>>;

pub struct Buffers<'a> {
    all: Vec<(&'a Buffer, OnceCell<Bytes>)>,
    /// A .glb's binary chunk.
    chunk: Option<&'a [u8]>,
    /// Where the model lies, if files may be opened.
    folder: Option<&'a Folder>,
    /// The most that has been read of each file, which any number of buffers may name.
    files: RefCell<HashMap<PathBuf, Bytes>>,
    opened: RefCell<Vec<PathBuf>>,
    effort: &'a Effort<'a>,
}

impl<'a> Buffers<'a> {
    pub fn new(
        all: &'a [Buffer],
        chunk: Option<&'a [u8]>,
        folder: Option<&'a Folder>,
        effort: &'a Effort<'a>,
    ) -> Self {
        Self {
            all: all.iter().map(|it| (it, OnceCell::new())).collect(),
            chunk,
            folder,
            files: RefCell::default(),
            opened: RefCell::default(),
            effort,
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

    fn load(&self, uri: &str, length: u64) -> Result<Bytes, Problem> {
        let Ok(url) = DataUrl::process(uri) else {
            let named = |text| format!("{} {text}", excerpt(uri.as_bytes()));
            return self.read_file(uri, length).map_err(|problem| problem.reworded(named));
        };
        let mut bytes = Vec::new();
        reserve(&mut bytes, uri.len())?;
        let mut pieces = 0;
        let decoded = url.decode(|piece| {
            bytes.extend_from_slice(piece);
            pieces += 1;
            self.effort.stop.check_at(pieces)
        });
        match decoded {
            Ok(_) => Ok(bytes.into()),
            Err(DecodeError::WriteError(cancelled)) => Err(cancelled.into()),
            Err(DecodeError::InvalidBase64(why)) => {
                Err(format!("has a damaged data URI: {why}").into())
            }
        }
    }

    fn read_file(&self, uri: &str, length: u64) -> Result<Bytes, Problem> {
        let outside = "is outside the model's folder; keep buffers beside or below the model";
        // A model saved on Windows should load anywhere.
        let relative = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        // By its text first, so that a refusal does not tell which files exist elsewhere.
        if uri.contains(':') || !stays_below(Path::new(&relative)) {
            return Err(outside.into());
        }
        let folder = self.folder.ok_or("is another file, and none may be read here; use a .glb")?;
        let remedy =
            if folder.is_in_memory() { "give both together" } else { "keep it with the model" };
        let cannot_read = |error: io::Error| format!("cannot be read: {error}; {remedy}");
        let home = folder.canonical(&folder.path).map_err(cannot_read)?;
        let path = folder.canonical(&home.join(relative)).map_err(cannot_read)?;
        if !path.starts_with(&home) {
            return Err(outside.into());
        }
        let size = folder.size(&path).map_err(cannot_read)?.ok_or("is not a regular file")?;
        check_size(size, length)?;
        let held = match self.files.borrow().get(&path) {
            Some(bytes) if bytes.len() as u64 >= length => return Ok(Rc::clone(bytes)),
            Some(bytes) => bytes.len(),
            None => {
                self.opened.borrow_mut().push(path.clone());
                0
            }
        };
        // Doubling keeps the sum of ever longer buffers in step with the file.
        let wanted = length.max(2 * held as u64).min(size);
        let file = folder.open(&path).reader.map_err(cannot_read)?;
        let (mut file, mut bytes) = (file.take(wanted), Vec::new());
        reserve(&mut bytes, usize::try_from(wanted).unwrap_or(usize::MAX))?;
        while (&mut file)
            .take(MOST_BYTES_AT_ONCE as u64)
            .read_to_end(&mut bytes)
            .map_err(cannot_read)?
            > 0
        {
            self.effort.stop.check()?;
        }
        self.effort.earn(bytes.len().saturating_sub(held), STEPS_FOR_A_BYTE);
        let bytes = Rc::new(bytes);
        self.files.borrow_mut().insert(path, Rc::clone(&bytes));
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

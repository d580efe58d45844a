//! The meshes and scenes that the server holds, and the memory that they take.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError, RwLock};

use axum::http::StatusCode;
use planecast::io::{self, Model, Reader, Warning, WorldFile};
use planecast::{Service, World};

use crate::name::Name;
use crate::problem::{Problem, Result};

/// The most that reading and building take for each triangle, and for each shape.
pub const TRIANGLE_BYTES: usize = 160;
const SHAPE_BYTES: usize = 640;

pub struct Store {
    pub meshes: Shelf<StoredMesh>,
    pub scenes: Shelf<Version>,
    limit: usize,
    used: Arc<AtomicUsize>,
    versions: AtomicU64,
}

pub struct StoredMesh {
    pub model: Model,
    pub charge: Charge,
}

/// A scene between two edits. A request keeps one from start to end.
#[derive(Clone)]
pub struct Version {
    pub world: World,
    /// No other version of any scene has it.
    pub number: u64,
    /// All the versions that come from one file share it.
    _charge: Arc<Charge>,
    /// The copies that moves have needed, by flattening meshes.
    pub copies: HashMap<u32, Arc<Charge>>,
}

/// Some stored bytes. They count until the last request that uses them has ended.
pub struct Charge {
    pub bytes: usize,
    used: Arc<AtomicUsize>,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.used.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

impl Store {
    pub fn new(limit: usize) -> Self {
        let (meshes, scenes) = (Shelf::new("mesh"), Shelf::new("scene"));
        Self { meshes, scenes, limit, used: Arc::default(), versions: AtomicU64::new(1) }
    }

    pub fn used_bytes(&self) -> usize {
        self.used.load(Ordering::Relaxed)
    }

    pub fn charge(&self, bytes: usize) -> Result<Charge> {
        let add = |used: usize| used.checked_add(bytes).filter(|&total| total <= self.limit);
        match self.used.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add) {
            Ok(_) => Ok(Charge { bytes, used: Arc::clone(&self.used) }),
            Err(_) => Err(self.full(format!("it needs {bytes} bytes"))),
        }
    }

    fn full(&self, cause: String) -> Problem {
        Problem::too_large(format!(
            "{cause}. Meshes and scenes hold {} of {} bytes; for more room, delete some or raise \
             --max-stored-bytes",
            self.used_bytes(),
            self.limit
        ))
    }

    /// Has `read` use a reader that stops at what there is room for.
    fn read<'a, T>(&self, read: impl FnOnce(Reader<'a>) -> Result<T, io::Error>) -> Result<T> {
        let room = self.limit.saturating_sub(self.used_bytes());
        let reader = Reader::new().with_max_triangles(room / TRIANGLE_BYTES);
        read(reader.with_max_shapes(room / SHAPE_BYTES)).map_err(|error| match error.kind() {
            io::ErrorKind::TooLarge => self.full(error.to_string()),
            _ => error.into(),
        })
    }

    pub fn read_mesh(
        &self,
        read: impl FnOnce(Reader<'_>) -> Result<Model, io::Error>,
    ) -> Result<StoredMesh> {
        let model = self.read(read)?;
        Ok(StoredMesh { charge: self.charge(SHAPE_BYTES + model.bytes())?, model })
    }

    /// Also makes the service ready for it.
    pub fn read_scene<'a>(
        &self,
        service: &Service,
        read: impl FnOnce(Reader<'a>) -> Result<WorldFile, io::Error>,
    ) -> Result<(Version, Vec<Warning>)> {
        let file = self.read(read)?;
        let (charge, warnings) = (self.charge(file.bytes())?.into(), file.warnings().to_vec());
        let world = file.into_world();
        service.prepare(world.main_site().1);
        service.warm_up(world.main_site().1);
        Ok((
            Version { world, number: self.next_number(), _charge: charge, copies: HashMap::new() },
            warnings,
        ))
    }

    pub fn next_number(&self) -> u64 {
        self.versions.fetch_add(1, Ordering::Relaxed)
    }
}

/// Things by name.
pub struct Shelf<T> {
    kind: &'static str,
    items: RwLock<HashMap<Name, Arc<T>>>,
}

impl<T> Shelf<T> {
    fn new(kind: &'static str) -> Self {
        Self { kind, items: RwLock::default() }
    }

    pub fn find(&self, name: &str) -> Option<Arc<T>> {
        self.items.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }

    pub fn get(&self, name: &Name) -> Result<Arc<T>> {
        self.find(name.as_str()).ok_or_else(|| self.missing(name))
    }

    /// Returns what it replaces.
    pub fn put(&self, name: Name, item: Arc<T>) -> Option<Arc<T>> {
        self.items.write().unwrap_or_else(PoisonError::into_inner).insert(name, item)
    }

    /// Returns false if `old` is no longer there.
    pub fn swap(&self, name: &Name, old: &Arc<T>, new: Arc<T>) -> bool {
        let mut items = self.items.write().unwrap_or_else(PoisonError::into_inner);
        items.get_mut(name).filter(|it| Arc::ptr_eq(it, old)).map(|it| *it = new).is_some()
    }

    pub fn remove(&self, name: &Name) -> Result<Arc<T>> {
        let removed = self.items.write().unwrap_or_else(PoisonError::into_inner).remove(name);
        removed.ok_or_else(|| self.missing(name))
    }

    fn missing(&self, name: &Name) -> Problem {
        Problem::new(
            StatusCode::NOT_FOUND,
            format!("there is no {} `{name}`; PUT it first", self.kind),
        )
    }
}

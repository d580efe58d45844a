//! The meshes and scenes that the server holds, within the memory that they may take.

// Each module imports only from those above it.
mod ledger;

mod meshes;
mod version;

mod scenes;

use axum::http::StatusCode;
use planecast::World;
use planecast::io::{self, Model, Reader};

use crate::name::Name;
use crate::problem::{Problem, Result};
use ledger::Ledger;
use meshes::Meshes;
pub use meshes::StoredMesh;
use scenes::Scenes;
pub use version::Version;

/// The most that reading and building take for each triangle, and for each shape.
pub const TRIANGLE_BYTES: usize = 160;
const SHAPE_BYTES: usize = 640;

pub struct Store {
    pub meshes: Meshes,
    pub scenes: Scenes,
    limit: usize,
    used: Ledger,
}

impl Store {
    pub fn new(limit: usize, kept_versions: usize) -> Self {
        Self {
            meshes: Meshes::default(),
            scenes: Scenes::new(kept_versions),
            limit,
            used: Ledger::default(),
        }
    }

    pub fn used_bytes(&self) -> usize {
        self.used.bytes()
    }

    /// What something new may take. Earlier versions would make way for it.
    pub fn room(&self) -> usize {
        (self.limit + self.scenes.past.bytes()).saturating_sub(self.used_bytes())
    }

    /// A reader that stops before it takes more than `bytes`.
    pub fn reader<'a>(bytes: usize) -> Reader<'a> {
        Reader::new()
            .with_max_triangles(bytes / TRIANGLE_BYTES)
            .with_max_shapes(bytes / SHAPE_BYTES)
    }

    /// For the error of a reader that had all the room.
    pub fn refusal(&self, error: io::Error) -> Problem {
        if error.kind() == io::ErrorKind::TooLarge { self.full(error) } else { error.into() }
    }

    pub fn admit_mesh(&self, model: Model) -> Result<StoredMesh> {
        let charge = self.used.charge(SHAPE_BYTES + model.bytes());
        self.make_room(0).map(|()| StoredMesh { model, charge })
    }

    /// A version may be as large as the `earlier` one that it is edited from, however full the store is.
    pub fn admit_scene(&self, world: World, earlier: Option<&Version>) -> Result<Version> {
        let version = Version::new(world, earlier, &self.used);
        self.make_room(earlier.map_or(0, |it| it.bytes_beyond(&version))).map(|()| version)
    }

    /// Gives up earlier versions until all is within the limit, but for some `leaving` bytes. None is given
    /// up in vain.
    pub fn make_room(&self, leaving: usize) -> Result<()> {
        let mut excess = self.used_bytes().saturating_sub(self.limit + leaving);
        if let lack @ 1.. = excess.saturating_sub(self.scenes.past.bytes()) {
            return Err(self.full(format!("it needs {lack} bytes more than there is room for")));
        }
        // One that a cast still holds is freed later, so the ledger cannot tell when to stop.
        while excess > 0
            && let Some(evicted) = self.scenes.evict()
        {
            excess = excess.saturating_sub(evicted.charge.bytes);
        }
        Ok(())
    }

    fn full(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::too_large(format!(
            "{cause}. Meshes and scenes may hold {} bytes; for more room, delete some or raise \
             --max-stored-bytes",
            self.limit
        ))
    }
}

fn missing(kind: &str, name: &Name) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, format!("there is no {kind} `{name}`; PUT it first"))
}

//! A world that many threads cast at and edit.

use std::sync::{Mutex, PoisonError, RwLock};

use super::workers::Workers;
use crate::error::{Error, Result};
use crate::scene::ShapeId;
use crate::world::{Placement, World};

/// A [`World`] behind a handle. Every reader sees it as it was between two edits.
///
/// It is edited in place, since an edited clone would copy a table of all its shapes. So take
/// [snapshots](Self::snapshot) for long work, which then holds no edit up.
#[derive(Debug)]
pub struct SharedWorld {
    current: RwLock<World>,
    /// Keeps other edits from being lost while a [replacement](Self::replace) is made.
    editing: Mutex<()>,
}

impl SharedWorld {
    /// Shares `world`.
    pub fn new(world: World) -> Self {
        Self { current: world.into(), editing: Mutex::default() }
    }

    /// Looks at it briefly, as for one ray. Edits wait meanwhile.
    #[inline]
    pub fn read<T>(&self, look: impl FnOnce(&World) -> T) -> T {
        look(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The world as it is now, which later edits leave alone.
    pub fn snapshot(&self) -> World {
        self.read(World::clone)
    }

    /// Makes a quick edit, which gives shapes these `placements`, or changes the one that is `unmoved`.
    /// It stays on the calling thread unless it may have to build a [flattened](Placement::flattens) mesh.
    ///
    /// # Errors
    /// That of `edit`, which must then have changed nothing, and those of [`Workers::run`].
    pub fn edit<T: Send>(
        &self,
        workers: &Workers,
        placements: impl IntoIterator<Item = Placement>,
        unmoved: Option<ShapeId>,
        edit: impl FnOnce(&mut World) -> Result<T> + Send,
    ) -> Result<T> {
        let _editing = self.editing.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = unmoved.and_then(|id| self.read(|world| Some(world.get(id)?.placement)));
        let flattens = placements.into_iter().chain(kept).any(|it| it.flattens());
        // The workers may be busy for long, so it locks only once it has one. Readers need none.
        let edit = || edit(&mut self.current.write().unwrap_or_else(PoisonError::into_inner));
        if flattens { workers.run(edit)? } else { edit() }
    }

    /// Has the workers `make` another version, and then puts that in its place. Casts go on meanwhile.
    ///
    /// # Errors
    /// That of `make`, and those of [`Workers::run`].
    pub fn replace<T: Send, E: From<Error> + Send>(
        &self,
        workers: &Workers,
        make: impl FnOnce(&World) -> Result<(World, T), E> + Send,
    ) -> Result<T, E> {
        let _editing = self.editing.lock().unwrap_or_else(PoisonError::into_inner);
        let old = self.snapshot();
        let (new, outcome) = workers.run(|| make(&old))??;
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = new;
        Ok(outcome)
    }
}

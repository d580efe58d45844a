//! Lets a cache tell scenes apart, see which came from which, and learn when they are gone.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::stamped::Stamp;

/// The snapshots back that a scene remembers.
const GENERATIONS: usize = 8;

/// Stands for a scene and its clones until one of them is edited. It is set once a descendant has
/// taken over their copy on a device.
pub(crate) type Token = AtomicBool;

#[derive(Debug)]
pub(crate) struct Identity {
    /// Shared by a scene and all its relatives, which are likely to have much in common.
    pub lineage: Arc<Stamp>,
    /// Its own token, then its parent's, and so on.
    pub line: Vec<Arc<Token>>,
}

impl Default for Identity {
    fn default() -> Self {
        Self { lineage: Arc::new(Stamp::new()), line: vec![Arc::default()] }
    }
}

/// A store is cloned only to be edited, so the clone is a child.
impl Clone for Identity {
    fn clone(&self) -> Self {
        let line = [Arc::default()].into_iter().chain(self.line.iter().take(GENERATIONS).cloned());
        Self { lineage: Arc::clone(&self.lineage), line: line.collect() }
    }
}

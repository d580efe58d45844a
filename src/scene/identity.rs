//! Lets a cache tell scenes apart, see which are related, and learn when they are gone.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::stamped::Stamp;

#[derive(Debug)]
pub(crate) struct Identity {
    /// Shared by a scene and its clones, which are likely to have much in common.
    pub lineage: Arc<Stamp>,
    /// Shared only until one of them is edited. It is set once a relative has taken over this
    /// scene's copy on a device.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a device needs it"))]
    pub was_displaced: Arc<AtomicBool>,
}

impl Default for Identity {
    fn default() -> Self {
        Self { lineage: Arc::new(Stamp::new()), was_displaced: Arc::default() }
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self { lineage: Arc::clone(&self.lineage), was_displaced: Arc::default() }
    }
}

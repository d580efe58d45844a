//! What every scene query is cast at.

use std::sync::OnceLock;

use planecast::verify::Reference;
use planecast::{Query, Scene};

/// A scene and what is asked of it.
pub struct SceneQuery {
    pub scene: Scene,
    pub query: Query,
    reference: OnceLock<Reference>,
}

impl SceneQuery {
    pub fn new(scene: Scene, query: Query) -> Self {
        Self { scene, query, reference: OnceLock::new() }
    }

    /// Built on first use, so only with `--verify`.
    pub fn reference(&self) -> &Reference {
        self.reference.get_or_init(|| Reference::new(&self.scene))
    }
}

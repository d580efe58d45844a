//! A scene as the reference holds it: as it once was, and what has changed since.

use std::sync::{Arc, OnceLock};

use super::candidate::Label;
use super::layer::{ClippedPanel, Layer, find};
use crate::geometry::ballot::Openness;
use crate::scene::{ShapeId, ShapeTable};

/// Once one shape in this many has changed, the base is made anew.
const SHAPES_FOR_A_CHANGE: usize = 16;

#[derive(Clone, Default)]
pub struct Model {
    pub shapes: ShapeTable,
    base: Arc<(ShapeTable, Layer)>,
    /// In order, the ids of the shapes that differ from the base's.
    changed: Vec<ShapeId>,
    recent: Arc<Layer>,
    has_transparent: OnceLock<bool>,
}

impl Model {
    /// The model of other shapes. It shares all that it can with this one.
    pub fn updated(&self, shapes: &ShapeTable) -> Self {
        let (earlier, shapes) = ([&*self.recent, &self.base.1], shapes.clone());
        let changed = self.base.0.differences(&shapes);
        if changed.len() > shapes.len() / SHAPES_FOR_A_CHANGE {
            let base = Arc::new((shapes.clone(), Layer::new(shapes.iter(), earlier)));
            return Self { shapes, base, ..Self::default() };
        }
        let recent =
            Layer::new(changed.iter().filter_map(|&id| Some((id, shapes.get(id)?))), earlier);
        let (base, recent) = (Arc::clone(&self.base), Arc::new(recent));
        Self { shapes, base, changed, recent, has_transparent: OnceLock::new() }
    }

    /// Each with the ids in it that no longer hold.
    pub fn layers(&self) -> [(&Layer, &[ShapeId]); 2] {
        [(&self.base.1, &self.changed), (&self.recent, &[])]
    }

    pub fn openness(&self) -> Openness {
        let instances = self.layers().into_iter().flat_map(|(layer, stale)| {
            layer
                .instances
                .iter()
                .filter(|(label, _)| stale.binary_search(&ShapeId::new(label.id)).is_err())
        });
        instances.map(|(_, it)| it.mesh.0.shells().openness).max().unwrap_or_default()
    }

    pub fn has_transparent(&self) -> bool {
        *self.has_transparent.get_or_init(|| self.shapes.iter().any(|(_, it)| it.is_transparent()))
    }

    pub fn rect(&self, id: ShapeId) -> Option<&ClippedPanel> {
        self.find(id, |layer| &layer.rects)
    }

    pub fn find<T>(&self, id: ShapeId, list: fn(&Layer) -> &[(Label, T)]) -> Option<&T> {
        find(
            list(if self.changed.binary_search(&id).is_ok() { &self.recent } else { &self.base.1 }),
            id,
        )
    }
}

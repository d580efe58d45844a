//! A scene as the reference holds it: as it once was, and what has changed since.

use std::sync::Arc;

use super::approx::{Approx, ULP};
use super::beam::Beam;
use super::candidate::Label;
use super::layer::{ClippedPanel, Layer, find};
use super::normal;
use super::plane::Equation;
use crate::geometry::ballot::Openness;
use crate::scene::{Hit, ShapeId, ShapeTable};

/// Once one shape in this many has changed, the base is made anew.
const SHAPES_FOR_A_CHANGE: usize = 16;

#[derive(Clone, Default)]
pub struct Model {
    pub shapes: ShapeTable,
    base: Arc<(ShapeTable, Layer)>,
    /// In order, the ids of the shapes that differ from the base's.
    changed: Vec<ShapeId>,
    recent: Arc<Layer>,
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
        Self { shapes, base: Arc::clone(&self.base), changed, recent: Arc::new(recent) }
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

    pub fn rect(&self, id: ShapeId) -> Option<&ClippedPanel> {
        self.find(id, |layer| &layer.rects)
    }

    fn find<T>(&self, id: ShapeId, list: fn(&Layer) -> &[(Label, T)]) -> Option<&T> {
        find(
            list(if self.changed.binary_search(&id).is_ok() { &self.recent } else { &self.base.1 }),
            id,
        )
    }

    /// The normal of the surface that a beam's hit names, at any length.
    pub fn normal(&self, beam: &Beam, hit: &Hit) -> Option<[Approx; 3]> {
        let id = hit.shape()?;
        let plane =
            self.find(id, |layer| &layer.planes).or_else(|| Some(&self.rect(id)?.panel.plane));
        if let Some(&Equation([x, y, z, _])) = plane {
            return Some([x, y, z]);
        }
        if let Some(solid) = self.find(id, |layer| &layer.solids) {
            let sizes = solid.sizes().of_collider(beam, 0.0);
            let beam = beam.localized(&solid.rows, &solid.position);
            let ends = beam.is_decidable().then(|| solid.ends(&beam, sizes)).flatten();
            let anything = [Approx { value: 1.0, error: f64::INFINITY }; 3];
            let normal =
                |ends: [_; 2]| solid.normal(&ends[usize::from(!hit.is_front())], hit.primitive());
            return Some(ends.map_or(anything, normal));
        }
        let instance = self.find(id, |layer| &layer.instances)?;
        let blur = if instance.is_baked { ULP } else { 0.0 };
        Some(normal::of_triangle(instance.mesh.corners(hit.primitive())?, blur, &instance.rows))
    }
}

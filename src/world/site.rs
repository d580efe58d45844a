//! Shapes that lie near one another, as an f32 scene about an origin of their own.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::part::Part;
use super::shape::WorldShape;
use crate::error::Result;
use crate::geometry::double::{self, widen};
use crate::geometry::{Aabb, FAR, Origin};
use crate::scene::stamped::Stamp;
use crate::scene::{Hit, Scene, ShapeId};
use crate::verify::Reference;

/// A ray that starts within this many radii of a site is cast as it is. It then errs by 2⁻¹⁶ radii.
const NEAR_RADII: f64 = 256.0;

#[derive(Clone, Debug)]
pub struct Site {
    pub origin: Origin,
    /// Its shapes have the world's ids. So it holds at most one piece of any mesh.
    pub scene: Scene,
    /// Whether the scene holds the world's planes too.
    pub has_planes: bool,
    /// All that has come to it, as one part with the least of their limits. Moves within it do not
    /// widen that, or a shape that travels would take its site along without end.
    pub span: Part,
    /// For each piece of a cut mesh, its triangles' numbers in the whole.
    numbers: BTreeMap<ShapeId, Arc<[u32]>>,
    /// Snapshots share it.
    reference: Arc<Mutex<Option<Built>>>,
}

/// The last reference that was built, and the scene's revision then.
type Built = (Stamp, Arc<Reference>);

impl Site {
    pub fn new(origin: Origin, span: Part, has_planes: bool) -> Self {
        let (scene, numbers, reference) = Default::default();
        Self { origin, scene, has_planes, span, numbers, reference }
    }

    /// Whether its origin is near enough for `part`.
    pub fn suits(&self, part: &Part) -> bool {
        match (part.is_empty(), self.span.is_empty()) {
            (true, _) => true,
            (_, true) => part.origin() == self.origin,
            _ => part.distance(self.origin) <= part.reach(&self.span.bounds),
        }
    }

    /// Whether it has grown to surround zero, and needs no origin of its own after all.
    pub fn could_be_at_zero(&self) -> bool {
        let (gaps, origin) = (self.span.gaps(Origin::ZERO), self.origin.position());
        self.origin != Origin::ZERO
            && self.span.bounds.radius_about([0.0; 3]) <= self.span.limit.min(FAR)
            && (0..3).all(|axis| origin[axis] == 0.0 || gaps[axis] == 0.0)
    }

    /// Adds or replaces the `index`th part of a shape.
    pub fn put(
        &mut self,
        id: ShapeId,
        shape: &WorldShape,
        index: usize,
        part: &Part,
    ) -> Result<()> {
        let has_moved = self.scene.get(id).is_some() && !self.span.is_empty();
        self.scene.insert(id, shape.rounded(index, self.origin))?;
        let bounds =
            if has_moved { self.span.bounds } else { self.span.bounds.union(&part.bounds) };
        self.span = Part { bounds, limit: self.span.limit.min(part.limit) };
        match shape.mesh().and_then(|it| it.0.pieces[index].numbers.clone()) {
            Some(numbers) => self.numbers.insert(id, numbers),
            None => self.numbers.remove(&id),
        };
        Ok(())
    }

    pub fn remove(&mut self, id: ShapeId) -> Result<()> {
        self.scene.remove(id)?;
        self.numbers.remove(&id);
        Ok(())
    }

    /// Whether it holds nothing but planes.
    pub fn is_vacant(&self) -> bool {
        self.scene.len() == self.scene.store().planes.len()
    }

    /// Stands for the share of a world's hits that lie here.
    pub fn weight(&self) -> usize {
        self.scene.len() + self.scene.store().meshes.packs
    }

    /// In the world, a box around all that a ray can hit here but planes, with room to spare.
    pub fn surroundings(&self) -> Aabb {
        let bounds = self.local_bounds();
        let margin = double::max_abs(bounds.size()) / 8.0 + bounds.radius_about([0.0; 3]) / 4096.0;
        let corners = bounds.corners().into_iter().flatten();
        let in_world = Aabb::around(corners.map(|it| double::add(it, self.origin.position())));
        if in_world.corners().is_some() { in_world.grown(margin) } else { in_world }
    }

    /// How far from the origin a ray may start, and still be cast as it is.
    pub fn zone(&self) -> f64 {
        match self.local_bounds().radius_about([0.0; 3]) {
            0.0 => FAR,
            radius => (NEAR_RADII * radius).min(FAR).max(4.0 * radius),
        }
    }

    /// The most by which rounding in this site moves a `t`, for a ray that does not graze.
    pub fn slack(&self) -> f64 {
        64.0 * f64::from(f32::EPSILON) * self.local_bounds().radius_about([0.0; 3])
    }

    fn local_bounds(&self) -> Aabb {
        let bounds = self.scene.store().tree().nodes[0].bounds();
        Aabb { min: widen(bounds.min), max: widen(bounds.max) }
    }

    pub fn has_cut_meshes(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Gives a hit on a piece of a mesh the number that its triangle has in the whole.
    #[inline]
    pub fn renumber(&self, hit: &mut Hit) {
        if let Some(numbers) = hit.shape().and_then(|id| self.numbers.get(&id)) {
            hit.primitive = numbers.get(hit.primitive as usize).copied().unwrap_or(hit.primitive);
        }
    }

    /// What judges casts in its scene. After an edit it is updated, not built anew.
    pub fn reference(&self) -> Arc<Reference> {
        let lock = || self.reference.lock().unwrap_or_else(PoisonError::into_inner);
        let (revision, kept) = (self.scene.store().revision, lock().clone());
        let mut reference = match kept {
            Some((then, reference)) if then == revision => return reference,
            Some((_, old)) => Arc::unwrap_or_clone(old),
            None => Reference::new(&Scene::new()),
        };
        // Outside the lock, since rayon may run another cast on this thread meanwhile.
        reference.update(&self.scene);
        Arc::clone(&lock().insert((revision, reference.into())).1)
    }
}

//! A query on a scene, and what it makes of one ray and one shape.

use super::collect::Collector;
use crate::geometry::{Crossing, Ray};
use crate::scene::bvh::{EMPTY, LEAF, Node};
use crate::scene::record::{ShapeKind, ShapeRecord};
use crate::scene::{Hit, Query, Store};

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub store: &'a Store,
    pub nodes: &'a [Node],
    pub query: Query,
}

impl<'a> Search<'a> {
    pub fn new(store: &'a Store, query: &Query) -> Self {
        Self { store, nodes: &store.tree().nodes, query: *query }
    }

    /// Whether any shape in the tree is on the query's layers.
    #[inline(always)]
    pub fn has_tree(&self) -> bool {
        self.nodes[0].summary.layers & self.query.mask() != 0
    }

    /// The slot of the tree's only shape, if that is a mesh.
    #[inline(always)]
    pub fn lone_mesh(&self) -> Option<u32> {
        let [link, EMPTY, EMPTY, EMPTY] = self.nodes[0].links else { return None };
        let slot = (LEAF..EMPTY).contains(&link).then_some(link & !LEAF)?;
        matches!(self.store.records[slot as usize].kind, ShapeKind::Mesh).then_some(slot)
    }

    /// Whether the query drops a shape's back faces.
    #[inline(always)]
    pub fn culls(&self, shape: &ShapeRecord) -> bool {
        self.query.cull_back() & (shape.is_two_sided == 0)
    }

    /// Kept out of line, so that scenes without colliders keep their loops tight.
    #[inline(never)]
    pub fn offer_collider(
        &self,
        shape: &ShapeRecord,
        ray: &Ray,
        range: [f32; 2],
        found: &mut impl Collector,
    ) {
        let is_box = matches!(shape.kind, ShapeKind::Box);
        let Some(ends) = shape.collider_frame().crossings(is_box, ray) else { return };
        for (crossing, primitive) in ends {
            if takes(&crossing, range, self.culls(shape)) {
                found.offer_on_body(Hit::from_crossing(shape.id, shape.order, primitive, crossing));
            }
        }
        found.leave_body();
    }

    #[inline(always)]
    pub fn hit_rect(&self, shape: &ShapeRecord, ray: &Ray, range: [f32; 2]) -> Option<Hit> {
        let crossing = shape.rect().crossing(ray, &shape.rect().padded)?;
        let counts = takes(&crossing, range, self.culls(shape)) && self.passes_clips(shape, ray);
        counts.then(|| Hit::from_crossing(shape.id, shape.order, 0, crossing))
    }

    #[inline(always)]
    pub fn passes_clips(&self, shape: &ShapeRecord, ray: &Ray) -> bool {
        let mut slot = shape.clip;
        while slot != ShapeRecord::NO_CLIP {
            let clip = &self.store.records[slot as usize];
            if clip.rect().crossing(ray, &clip.rect().unpadded).is_none() {
                return false;
            }
            slot = clip.clip;
        }
        true
    }
}

/// Whether a crossing is within the range, and on a face that is not culled.
#[inline(always)]
pub fn takes(crossing: &Crossing, [t_min, t_max]: [f32; 2], culls: bool) -> bool {
    (crossing.t >= t_min) & (crossing.t <= t_max) & (crossing.front | !culls)
}

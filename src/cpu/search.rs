//! A query on a scene, and what it makes of one ray and one shape.

use super::collect::Collector;
use crate::cancel::{CancelToken, Lookout};
use crate::geometry::{Crossing, Ends, Ray};
use crate::scene::bvh::{EMPTY, LEAF, Node};
use crate::scene::record::{PlaneRecord, ShapeKind, ShapeRecord};
use crate::scene::{Hit, Meeting, Query, Scene, Store};

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub store: &'a Store,
    pub nodes: &'a [Node],
    pub query: Query,
    pub cancel: Option<&'a CancelToken>,
}

impl<'a> Search<'a> {
    pub fn new(scene: &'a Scene, query: &Query) -> Self {
        let store = scene.store();
        Self { store, nodes: &store.tree().nodes, query: *query, cancel: scene.cancel.as_ref() }
    }

    /// For one thread. A traversal that it stops leaves answers that mean nothing.
    pub fn lookout(&self) -> Lookout<'a> {
        Lookout::new(self.cancel)
    }

    /// Those that the query meets.
    pub fn planes(&self) -> &'a [PlaneRecord] {
        if self.query.skips_planes { &[] } else { &self.store.planes }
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
        self.query.culls(shape.material)
    }

    /// Kept out of line, so that scenes without colliders keep their loops tight.
    #[inline(never)]
    pub fn offer_collider<C: Collector>(
        &self,
        shape: &ShapeRecord,
        ray: (&Ray, Ends),
        range: [f32; 2],
        found: &mut C,
    ) {
        let (frame, is_box) = (shape.collider_frame(), matches!(shape.kind, ShapeKind::Box));
        let Some((crossings, meeting)) = frame.meet(is_box, ray, C::TAKES_NEAR_MISSES) else {
            return;
        };
        for (crossing, primitive) in crossings.into_iter().flatten() {
            if takes(&crossing, range, self.culls(shape)) {
                let hit = Hit::from_crossing(shape.id, shape.order, primitive, crossing);
                match meeting {
                    Meeting::Hit => found.offer_on_body(hit),
                    Meeting::NearMiss => found.offer_near_miss(hit),
                }
            }
        }
        found.leave_body();
    }

    #[inline(always)]
    pub fn hit_rect(
        &self,
        shape: &ShapeRecord,
        (ray, ends): (&Ray, Ends),
        range: [f32; 2],
    ) -> Option<Hit> {
        let crossing = shape.rect().crossing(ray, &shape.rect().padded)?;
        let counts =
            takes(&crossing, range, self.culls(shape)) && self.keeps_rect(shape, (ray, ends));
        counts.then(|| Hit::from_crossing(shape.id, shape.order, 0, crossing))
    }

    /// Whether a ray that crosses a rectangle passes its clips, and has no open end on it.
    #[inline(always)]
    pub fn keeps_rect(&self, shape: &ShapeRecord, (ray, ends): (&Ray, Ends)) -> bool {
        !shape.rect().holds_an_end(ray, ends) && self.passes_clips(shape, ray)
    }

    #[inline(always)]
    fn passes_clips(&self, shape: &ShapeRecord, ray: &Ray) -> bool {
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

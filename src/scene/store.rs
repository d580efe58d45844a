//! A scene's contents in the arrays that traversal reads, kept in step as shapes come and go.

use std::sync::OnceLock;

use super::bvh::{Occupant, Summary, Tree};
use super::identity::Identity;
use super::lazy_tree::LazyTree;
use super::mesh_table::MeshTable;
use super::record::{Body, Packed, PlaneRecord, ShapeRecord};
use super::shape_table::{Entry, ShapeTable};
use super::stamped::{Stamp, Stamped};
use super::{Geometry, Mesh, Shape, ShapeId};
use crate::blocks::join;
use crate::geometry::Transform;

/// What only the host knows about a record.
#[derive(Clone, Debug, Default)]
pub(crate) struct Slot {
    occupant: Option<Occupant>,
    /// The mesh that rays meet, which may be a baked copy.
    pub mesh: Option<Mesh>,
    is_transparent: bool,
}

/// What a shape that is about to move will be.
pub(super) struct Move {
    pub body: Body,
    pub slot: u32,
    pub summary: Summary,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    pub shapes: ShapeTable,
    pub(super) next_id: u32,
    pub planes: Stamped<PlaneRecord>,
    pub records: Stamped<ShapeRecord>,
    pub meshes: MeshTable,
    /// Those of them that some transparent shape places. An exposure needs their shells alone.
    pub transparent_meshes: MeshTable,
    pub slots: Vec<Slot>,
    free_slots: Vec<u32>,
    tree: LazyTree,
    /// How many shapes are colliders, and how many are two-sided. Without any, kernels are simpler.
    pub colliders: usize,
    pub two_sided: usize,
    /// How many let some light through. Without any, an exposure is a sum.
    pub transparent: usize,
    /// Found when a question about distance needs it, and forgotten at every edit.
    pub(super) stretched: OnceLock<Vec<(ShapeId, u32)>>,
    /// Changes with every edit.
    pub revision: Stamp,
    pub identity: Identity,
}

impl Store {
    pub fn tree(&self) -> &Tree {
        self.tree.get(self.slots.len(), |slot| self.slots[slot as usize].occupant)
    }

    /// With one node and no mesh, rays have no traversal to share.
    pub fn is_deep(&self) -> bool {
        self.tree().nodes.len() > 1 || self.meshes.nodes > 0
    }

    /// Whether its tree has shapes that could abut.
    pub fn has_seams(&self) -> bool {
        self.slots.len() - self.free_slots.len() > 1
    }

    pub(super) fn discard_tree(&mut self) {
        self.tree = LazyTree::default();
    }

    /// The mesh of the instance in `slot`.
    #[inline]
    pub fn mesh(&self, slot: u32) -> &Mesh {
        self.slots[slot as usize].mesh.as_ref().expect("an instance's slot holds its mesh")
    }

    /// Adds the shape, or replaces the one with this id.
    pub(super) fn put(&mut self, id: ShapeId, shape: Shape, packed: Packed) {
        let old = self.shapes.remove(id);
        let mut kept_slot = None;
        if let Some(old) = &old {
            self.count(&old.shape, -1);
            if is_plane(&old.shape) == is_plane(&shape) {
                kept_slot = Some(old.slot);
            } else {
                self.vacate(old);
            }
        }
        self.count(&shape, 1);
        let clip_users = old.map_or(0, |old| old.clip_users);
        match packed {
            Packed::Plane(record) => {
                let slot = kept_slot.unwrap_or(self.planes.len() as u32);
                self.planes.put(slot as usize, record);
                self.shapes.insert(id, Entry { shape, slot, clip_users });
            }
            Packed::Bounded(record, body) => {
                let slot = kept_slot.unwrap_or_else(|| self.vacant_slot());
                self.records.put(slot as usize, record);
                self.shapes.insert(id, Entry { shape, slot, clip_users });
                self.place(id, None, &body);
            }
        }
    }

    /// Gives a shape that is no plane the `body` that was worked out for it, perhaps at a new transform.
    pub(super) fn place(&mut self, id: ShapeId, transform: Option<&Transform>, body: &Body) {
        let Entry { shape, slot, .. } = self.shapes.entry_mut(id).expect("the id was checked");
        transform.into_iter().for_each(|transform| shape.geometry.move_to(transform));
        self.records.edit_as(*slot as usize, self.revision).body = body.words;
        self.tree.note(*slot, self.slots.len());

        let (summary, is_transparent) = (summary_of(shape), shape.is_transparent());
        let slot = &mut self.slots[*slot as usize];
        slot.occupant = body.bounds.map(|bounds| Occupant { bounds, summary });
        let mesh = body.baked.as_ref().or(shape.geometry.mesh());
        let is_same = mesh.map(|it| it.0.id) == slot.mesh.as_ref().map(|it| it.0.id);
        if !is_same || is_transparent != slot.is_transparent {
            mesh.into_iter().for_each(|new| self.meshes.acquire(new));
            mesh.filter(|_| is_transparent).inspect(|new| self.transparent_meshes.acquire(new));
            let new = Slot { mesh: mesh.cloned(), is_transparent, ..*slot };
            let old = std::mem::replace(slot, new);
            self.release(old);
        }
    }

    fn release(&mut self, old: Slot) {
        let Some(mesh) = &old.mesh else { return };
        self.meshes.release(mesh);
        if old.is_transparent {
            self.transparent_meshes.release(mesh);
        }
    }

    /// Has `place` make the `moves`, while another thread takes them into the tree if that is up to
    /// date. The two take about as long, and the next cast would have to refit on one thread.
    pub(super) fn refit_beside<'a>(
        &mut self,
        moves: impl DoubleEndedIterator<Item = &'a Move> + Send,
        place: impl FnOnce(&mut Self) + Send,
    ) {
        let Some(mut tree) = self.tree.take_ready() else { return place(self) };
        let mut is_done = vec![false; self.slots.len()];
        let last =
            moves.rev().filter(|it| !std::mem::replace(&mut is_done[it.slot as usize], true));
        let changes = last.map(|&Move { ref body, slot, summary }| {
            (slot, body.bounds.map(|bounds| Occupant { bounds, summary }))
        });
        join(true, || tree.update(changes), || place(self));
        self.tree = tree.into();
    }

    pub(super) fn take(&mut self, id: ShapeId) -> Option<Shape> {
        let entry = self.shapes.remove(id)?;
        self.count(&entry.shape, -1);
        self.vacate(&entry);
        Some(entry.shape)
    }

    /// Counts a shape in or out.
    fn count(&mut self, shape: &Shape, change: i32) {
        if let Some(clip) = shape.clip().and_then(|clip| self.shapes.entry_mut(clip)) {
            clip.clip_users = clip.clip_users.saturating_add_signed(change);
        }
        let is_collider = matches!(shape.geometry(), Geometry::Collider(..));
        for (count, is_one) in [
            (&mut self.colliders, is_collider),
            (&mut self.two_sided, shape.is_two_sided()),
            (&mut self.transparent, shape.is_transparent()),
        ] {
            *count = count.saturating_add_signed(change as isize * isize::from(is_one));
        }
    }

    fn vacant_slot(&mut self) -> u32 {
        self.free_slots.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        })
    }

    fn vacate(&mut self, entry: &Entry) {
        let slot = entry.slot as usize;
        if is_plane(&entry.shape) {
            self.planes.swap_remove(slot);
            let moved = self.planes.get(slot).and_then(|it| self.shapes.entry_mut(ShapeId(it.id)));
            if let Some(moved) = moved {
                moved.slot = entry.slot;
            }
        } else {
            let old = std::mem::take(&mut self.slots[slot]);
            self.release(old);
            // A device that passes through this state may let the mesh go, and must then be told
            // of its new place if it goes back to a snapshot that has it.
            self.records.edit(slot);
            self.tree.note(entry.slot, self.slots.len());
            self.free_slots.push(entry.slot);
        }
    }
}

pub(super) fn summary_of(shape: &Shape) -> Summary {
    Summary { layers: shape.layers(), order: shape.order() }
}

fn is_plane(shape: &Shape) -> bool {
    matches!(shape.geometry(), Geometry::Plane(_))
}

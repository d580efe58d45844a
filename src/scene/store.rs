//! A scene's contents in the arrays that traversal reads, kept in step as shapes come and go.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::bvh::{Item, Tree};
use super::mesh_table::MeshTable;
use super::record::{Packed, PlaneRecord, ShapeRecord};
use super::stamped::{Stamp, Stamped};
use super::{Geometry, Mesh, Shape, ShapeId};
use crate::geometry::Bounds;

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub shape: Shape,
    /// The shape's index in `planes` or in `records`.
    pub slot: u32,
    /// How many rectangles name this one as their clip.
    pub clip_users: u32,
}

/// What only the host knows about a record.
#[derive(Clone, Debug, Default)]
pub(super) struct Slot {
    pub bounds: Option<Bounds>,
    pub mesh: Option<Mesh>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    pub(super) entries: BTreeMap<ShapeId, Entry>,
    pub(super) next_id: u32,
    pub planes: Stamped<PlaneRecord>,
    pub records: Stamped<ShapeRecord>,
    pub meshes: MeshTable,
    slots: Vec<Slot>,
    free_slots: Vec<u32>,
    /// Built when first needed, so that adding many shapes costs one build.
    tree: OnceLock<Tree>,
    /// Changes with every edit.
    pub revision: Stamp,
    /// Shared by a scene and its clones, which are likely to have much in common.
    pub lineage: Stamp,
}

impl Store {
    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| {
            let item = |(slot, index): (&Slot, u32)| Some(Item { bounds: slot.bounds?, index });
            let items = self.slots.iter().zip(0..).filter_map(item).collect();
            Tree::build(items, |slot| self.records[slot as usize].summary())
        })
    }

    /// With one node and no mesh, rays have no traversal to share.
    pub fn is_deep(&self) -> bool {
        self.tree().nodes.len() > 1 || self.meshes.end().nodes > 0
    }

    pub(super) fn discard_tree(&mut self) {
        self.tree.take();
    }

    /// The mesh of the instance in `slot`.
    #[inline]
    pub fn mesh(&self, slot: u32) -> &Mesh {
        self.slots[slot as usize].mesh.as_ref().expect("an instance's slot holds its mesh")
    }

    /// Adds the shape, or replaces the one with this id.
    pub(super) fn put(&mut self, id: ShapeId, shape: Shape, packed: Packed) {
        let old = self.entries.remove(&id);
        let mut kept_slot = None;
        if let Some(old) = &old {
            self.count_clip_user(&old.shape, -1);
            if is_plane(&old.shape) == is_plane(&shape) {
                kept_slot = Some(old.slot);
            } else {
                self.vacate(old);
            }
        }
        let slot = match packed {
            Packed::Plane(record) => {
                let slot = kept_slot.unwrap_or(self.planes.len() as u32);
                self.planes.put(slot as usize, record);
                slot
            }
            Packed::Bounded(record, contents) => {
                let slot = kept_slot.unwrap_or_else(|| self.vacant_slot());
                self.fill(slot, record, contents);
                slot
            }
        };
        self.count_clip_user(&shape, 1);
        let clip_users = old.map_or(0, |old| old.clip_users);
        self.entries.insert(id, Entry { shape, slot, clip_users });
    }

    pub(super) fn take(&mut self, id: ShapeId) -> Option<Shape> {
        let entry = self.entries.remove(&id)?;
        self.count_clip_user(&entry.shape, -1);
        self.vacate(&entry);
        Some(entry.shape)
    }

    fn count_clip_user(&mut self, shape: &Shape, change: i32) {
        if let Some(clip) = shape.clip().and_then(|clip| self.entries.get_mut(&clip)) {
            clip.clip_users = clip.clip_users.saturating_add_signed(change);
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
            let moved = self.planes.get(slot).and_then(|p| self.entries.get_mut(&ShapeId(p.id)));
            if let Some(moved) = moved {
                moved.slot = entry.slot;
            }
        } else {
            self.fill(entry.slot, self.records[slot], Slot::default());
            self.free_slots.push(entry.slot);
        }
    }

    fn fill(&mut self, slot: u32, mut record: ShapeRecord, contents: Slot) {
        if let Some(mesh) = &contents.mesh {
            record.set_mesh_offset(self.meshes.acquire(mesh));
        }
        self.records.put(slot as usize, record);
        if let Some(tree) = self.tree.get_mut() {
            let records = &self.records;
            tree.update(slot, contents.bounds, |slot| records[slot as usize].summary());
            if tree.is_worn() {
                self.discard_tree();
            }
        }
        if let Some(mesh) = std::mem::replace(&mut self.slots[slot as usize], contents).mesh {
            self.meshes.release(&mesh);
            // Waiting for as many gaps as slots pays for the pass over the slots.
            if self.meshes.excess_gaps() > self.slots.len() {
                self.close_mesh_gaps();
            }
        }
    }

    fn close_mesh_gaps(&mut self) {
        self.meshes = MeshTable::default();
        for (index, slot) in self.slots.iter().enumerate() {
            if let Some(mesh) = &slot.mesh {
                self.records.edit(index).set_mesh_offset(self.meshes.acquire(mesh));
            }
        }
    }
}

fn is_plane(shape: &Shape) -> bool {
    matches!(shape.geometry(), Geometry::Plane(_))
}

//! One scene's own arrays on a device, and which scene they are a copy of.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak};

use super::heap::Heap;
use super::meshes::{Meshes, Uses};
use super::sizes::{BUFFERS, QUAD, own_arrays};
use super::{Residency, SceneBuffer, SceneOffsets, Write, write};
use crate::scene::Store;
use crate::scene::identity::{Identity, Token};
use crate::scene::record::{MeshFrame, ShapeRecord};
use crate::scene::stamped::{Stamp, Stamps};

#[derive(Debug, Default)]
struct Array {
    range: Range<u64>,
    held: Stamps,
}

#[derive(Debug, Default)]
pub struct SceneCopy {
    lineage: Weak<Stamp>,
    owner: Weak<Token>,
    /// Nodes, planes and shapes.
    arrays: [Array; 3],
    plane_count: u32,
    pub meshes: Uses,
    /// Of each buffer, its meshes included.
    pub needs: [u64; 2],
}

impl SceneCopy {
    /// How far this copy is from being `store`'s own, if `store` may take it.
    ///
    /// Most ancestors are snapshots that are never cast at again, so their copies pass down. One that
    /// is cast at again gets another, and keeps it.
    pub fn distance_to(&self, store: &Store) -> Option<usize> {
        let Identity { lineage, line } = &store.identity;
        if self.lineage.as_ptr() != Arc::as_ptr(lineage) {
            return None;
        }
        let Some(owner) = self.owner.upgrade() else { return Some(usize::MAX) };
        let generation = line.iter().position(|token| Arc::ptr_eq(token, &owner))?;
        (generation == 0 || !owner.load(Ordering::Relaxed)).then_some(generation)
    }

    pub fn handed_to(self, store: &Store) -> Self {
        let Identity { lineage, line } = &store.identity;
        if let Some(old) = self.owner.upgrade().filter(|old| !Arc::ptr_eq(old, &line[0])) {
            old.store(true, Ordering::Relaxed);
        }
        Self { lineage: Arc::downgrade(lineage), owner: Arc::downgrade(&line[0]), ..self }
    }

    /// Whether its scene and all of that one's relatives are gone.
    pub fn is_abandoned(&self) -> bool {
        self.lineage.strong_count() == 0
    }

    pub fn release(self, heaps: &mut [Heap; 2], meshes: &mut Meshes) {
        for (buffer, array) in BUFFERS.into_iter().zip(self.arrays) {
            heaps[buffer as usize].free(array.range);
        }
        meshes.release(self.meshes);
    }

    /// Moves each array that the scene has outgrown, and leaves it room to grow.
    pub fn make_room(&mut self, store: &Store, residency: &mut Residency) -> Option<()> {
        for (array, (buffer, bytes)) in self.arrays.iter_mut().zip(own_arrays(store)) {
            let (heap, bytes) = (&mut residency.heaps[buffer as usize], buffer.rounded(bytes));
            if array.range.start + bytes > array.range.end {
                heap.free(std::mem::take(array).range);
                let slack = (bytes / 4).min((heap.ceiling() - self.needs[buffer as usize]) / 3);
                array.range =
                    residency.allocate(buffer, bytes + slack - slack % buffer.alignment())?;
            }
        }
        Some(())
    }

    /// What differs from `store`. The copy then counts as up to date.
    pub fn changes<'a>(
        &mut self,
        store: &'a Store,
        meshes: &Meshes,
    ) -> [(SceneBuffer, Vec<Write<'a>>); 3] {
        self.plane_count = store.planes.len() as u32;
        let ([nodes, planes, shapes], tree) = (&mut self.arrays, &store.tree().nodes);
        let new_nodes = tree.changes(&mut nodes.held).into_iter();
        let new_planes = store.planes.changes(&mut planes.held).into_iter();
        let new_shapes = store.records.changes(&mut shapes.held).into_iter();
        [
            (BUFFERS[0], new_nodes.map(|it| write(nodes.range.start, tree, it)).collect()),
            (
                BUFFERS[1],
                new_planes.map(|it| write(planes.range.start, &store.planes, it)).collect(),
            ),
            (
                BUFFERS[2],
                new_shapes.map(|it| linked(shapes.range.start, store, it, meshes)).collect(),
            ),
        ]
    }

    pub fn offsets(&self) -> SceneOffsets {
        let [nodes, planes, shapes] =
            self.arrays.each_ref().map(|it| (it.range.start / QUAD) as u32);
        SceneOffsets { nodes, planes, shapes, plane_count: self.plane_count }
    }
}

/// Some records, each told where on the device its mesh is.
fn linked<'a>(start: u64, store: &'a Store, slots: Range<usize>, meshes: &Meshes) -> Write<'a> {
    let (offset, mut bytes) = write(start, &store.records, slots.clone());
    for (index, slot) in store.slots[slots].iter().enumerate() {
        if let Some(mesh) = &slot.mesh {
            let at = index * size_of::<ShapeRecord>() + offset_of!(MeshFrame, first_quads);
            let [nodes, packs] = meshes.first_quads(mesh);
            let words = [
                nodes,
                packs,
                mesh.0.tree().root(true) | mesh.0.field().map_or(0, |_| MeshFrame::IS_FIELD),
            ];
            bytes.to_mut()[at..][..size_of_val(&words)].copy_from_slice(bytemuck::bytes_of(&words));
        }
    }
    (offset, bytes)
}

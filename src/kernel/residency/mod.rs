//! What a device's two scene buffers hold and where, and so what must be uploaded to cast at a scene.
//!
//! Each buffer is a heap. A scene has three arrays of its own there, and a mesh has two however many
//! scenes place it. When a heap may grow no further, the scene unused for longest makes way.

mod copy;
mod heap;
mod meshes;
mod sizes;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::{NoUninit, cast_slice};

pub use sizes::{QUAD, SceneBuffer, SceneOffsets, part_size, scene_bytes};

use crate::error::Result;
use crate::scene::stamped::Stamp;
use crate::scene::{Mesh, Store};
use copy::SceneCopy;
use heap::Heap;
use meshes::Meshes;

/// What each buffer may hold beyond its largest scene: other scenes, and gaps.
const SPARE_BYTES: u64 = 256 << 20;

/// Bytes, and the offset that they go to.
pub type Write<'a> = (u64, Cow<'a, [u8]>);

/// The way from what the buffers held to what a scene needs.
#[derive(Debug, Default)]
pub struct Upload<'a> {
    /// Whether all that they held is given up.
    pub starts_afresh: bool,
    /// In lots that each fit one binding.
    pub writes: Vec<(SceneBuffer, Vec<Write<'a>>)>,
}

#[derive(Debug, Default)]
pub struct Residency {
    /// If not, each scene takes the last one's place.
    keeps_many: bool,
    heaps: [Heap; 2],
    meshes: Meshes,
    /// With the last one used at the end.
    copies: Vec<SceneCopy>,
}

impl Residency {
    pub fn for_many_scenes() -> Self {
        Self { keeps_many: true, ..Self::default() }
    }

    pub fn clear(&mut self) {
        *self = Self { keeps_many: self.keeps_many, ..Self::default() };
    }

    pub fn size(&self, buffer: SceneBuffer) -> u64 {
        self.heaps[buffer as usize].size()
    }

    /// Those of the scene that was last updated.
    pub fn offsets(&self) -> SceneOffsets {
        self.copies.last().map(SceneCopy::offsets).unwrap_or_default()
    }

    /// The meshes of a resident scene, each with the quad at which its packs begin.
    pub fn places(&self, store: &Store) -> Vec<(u32, Mesh)> {
        store.meshes.iter().map(|mesh| (self.meshes.first_quads(mesh)[1], mesh.clone())).collect()
    }

    /// Changes whenever a mesh is given a place.
    pub fn placings(&self) -> Stamp {
        self.meshes.placings
    }

    /// Makes a scene resident. After an error, nothing has changed.
    pub fn update<'a>(&mut self, store: &'a Store, binding_limit: u64) -> Result<Upload<'a>> {
        let (needs, part) = (scene_bytes(store, binding_limit)?, part_size(binding_limit));
        if let Some(upload) = self.try_update(store, needs, part) {
            return Ok(upload);
        }
        self.clear();
        let upload = self
            .try_update(store, needs, part)
            .expect("a scene that fits finds room in empty heaps");
        Ok(Upload { starts_afresh: true, ..upload })
    }

    /// `None` if gaps leave no room, or the buffers are now far too large. They must then be cleared.
    fn try_update<'a>(
        &mut self,
        store: &'a Store,
        needs: [u64; 2],
        part: u64,
    ) -> Option<Upload<'a>> {
        let mut copy = self.take_copy(store);
        copy.needs = needs;
        let missing = self.meshes.exchange(&mut copy.meshes, store);
        for copy in self.copies.extract_if(.., |copy| copy.is_abandoned()) {
            copy.release(&mut self.heaps, &mut self.meshes);
        }
        for (buffer, heap) in self.heaps.iter_mut().enumerate() {
            let largest =
                self.copies.iter().fold(needs[buffer], |most, it| most.max(it.needs[buffer]));
            // Nothing but one scene's own size may bring in a second binding.
            heap.set_ceiling(largest.next_multiple_of(part).min(largest + SPARE_BYTES))?;
        }

        let mut writes = [Vec::new(), Vec::new()];
        let missing = self.meshes.take_over_from_relatives(missing, &mut writes);
        self.meshes.free_unused(&mut self.heaps);
        copy.make_room(store, self)?;
        for mesh in missing {
            let [nodes, packs] = meshes::sizes(mesh);
            let ranges = [
                self.allocate(SceneBuffer::Nodes, nodes)?,
                self.allocate(SceneBuffer::Primitives, packs)?,
            ];
            self.meshes.insert(mesh, ranges, &mut writes);
        }
        let of_meshes = SceneBuffer::ALL.into_iter().zip(writes);
        let mut writes: Vec<_> =
            copy.changes(store, &self.meshes).into_iter().chain(of_meshes).collect();
        writes.retain(|(_, writes)| !writes.is_empty());
        self.copies.push(copy);
        Some(Upload { starts_afresh: false, writes })
    }

    /// The copy that is likely to differ least from `store`, and that no other scene will miss.
    fn take_copy(&mut self, store: &Store) -> SceneCopy {
        let distance =
            |copy: &SceneCopy| if self.keeps_many { copy.distance_to(store) } else { Some(0) };
        let distances =
            self.copies.iter().enumerate().filter_map(|(index, it)| Some((distance(it)?, index)));
        let copy = distances.min().map(|(_, index)| self.copies.remove(index));
        copy.unwrap_or_default().handed_to(store)
    }

    fn allocate(&mut self, buffer: SceneBuffer, bytes: u64) -> Option<Range<u64>> {
        loop {
            let range = self.heaps[buffer as usize].allocate(bytes);
            if range.is_some() || self.copies.is_empty() {
                return range;
            }
            self.copies.remove(0).release(&mut self.heaps, &mut self.meshes);
            self.meshes.free_unused(&mut self.heaps);
        }
    }
}

/// Puts some `items` in their place in the array at `start`.
fn write<T: NoUninit>(start: u64, items: &[T], range: Range<usize>) -> Write<'_> {
    (start + (range.start * size_of::<T>()) as u64, cast_slice(&items[range]).into())
}

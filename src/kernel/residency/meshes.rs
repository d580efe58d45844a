//! The meshes on a device, each held once for all the scenes that place it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::heap::Heap;
use super::sizes::QUAD;
use super::{Write, write};
use crate::scene::bvh::Node;
use crate::scene::mesh::{Kin, Pages};
use crate::scene::stamped::Stamp;
use crate::scene::{Mesh, Store, TrianglePack};

#[derive(Debug)]
struct Resident {
    /// Of its nodes and its packs, as are `pages`.
    ranges: [Range<u64>; 2],
    pages: [Pages; 2],
    kin: Kin,
    users: usize,
}

/// The meshes that one scene's copy uses.
#[derive(Debug, Default)]
pub struct Uses {
    ids: HashSet<Stamp>,
    revision: Stamp,
}

#[derive(Debug, Default)]
pub struct Meshes {
    residents: HashMap<Stamp, Resident>,
    /// Those whose last user has let go.
    unused: Vec<Resident>,
    pub placings: Stamp,
}

pub fn sizes(mesh: &Mesh) -> [u64; 2] {
    mesh.0.device_sizes().map(|bytes| bytes as u64)
}

impl Meshes {
    /// Makes `uses` those of `store`, and returns the meshes that have yet to be given a place.
    pub fn exchange<'a>(&mut self, uses: &mut Uses, store: &'a Store) -> Vec<&'a Mesh> {
        if uses.revision == store.meshes.revision {
            return Vec::new();
        }
        let ids = store.meshes.iter().map(|mesh| mesh.0.id).collect();
        let is_missing = |mesh: &&Mesh| {
            self.residents.get_mut(&mesh.0.id).map(|resident| resident.users += 1).is_none()
        };
        let missing = store.meshes.iter().filter(is_missing).collect();
        self.release(std::mem::replace(uses, Uses { ids, revision: store.meshes.revision }));
        missing
    }

    pub fn release(&mut self, uses: Uses) {
        for id in uses.ids {
            let resident = self.residents.get_mut(&id).expect("a mesh in use is resident");
            resident.users -= 1;
            if resident.users == 0 {
                self.unused.extend(self.residents.remove(&id));
            }
        }
    }

    /// Puts each deformed mesh where an unused one of its strand is, or else of its family, and
    /// returns the others.
    pub fn take_over_from_relatives<'a>(
        &mut self,
        mut missing: Vec<&'a Mesh>,
        writes: &mut [Vec<Write<'a>>; 2],
    ) -> Vec<&'a Mesh> {
        for key in [|it: &Kin| it.strand, |it: &Kin| it.family] {
            let mut unused: HashMap<Stamp, Vec<Resident>> = HashMap::new();
            self.unused.drain(..).for_each(|it| unused.entry(key(&it.kin)).or_default().push(it));
            missing.retain(|&mesh| {
                let Some(old) = unused.get_mut(&key(&mesh.0.kin)).and_then(Vec::pop) else {
                    return true;
                };
                let items = [size_of::<Node>(), size_of::<TrianglePack>()];
                for (i, [array, _]) in mesh.0.device_arrays().into_iter().enumerate() {
                    let changes = mesh.0.pages[i].changes(&old.pages[i], array.len() / items[i]);
                    let bytes =
                        changes.into_iter().map(|it| it.start * items[i]..it.end * items[i]);
                    writes[i].extend(bytes.map(|it| write(old.ranges[i].start, array, it)));
                }
                self.settle(mesh, old.ranges);
                false
            });
            self.unused.extend(unused.into_values().flatten());
        }
        missing
    }

    pub fn insert<'a>(
        &mut self,
        mesh: &'a Mesh,
        ranges: [Range<u64>; 2],
        writes: &mut [Vec<Write<'a>>; 2],
    ) {
        for (i, [first, second]) in mesh.0.device_arrays().into_iter().enumerate() {
            let parts = [(ranges[i].start, first), (ranges[i].start + first.len() as u64, second)];
            let parts = parts.into_iter().filter(|(_, bytes)| !bytes.is_empty());
            writes[i].extend(parts.map(|(offset, bytes)| (offset, bytes.into())));
        }
        self.settle(mesh, ranges);
    }

    fn settle(&mut self, Mesh(mesh): &Mesh, ranges: [Range<u64>; 2]) {
        self.placings = Stamp::new();
        let (pages, kin) = (mesh.pages.clone(), mesh.kin);
        self.residents.insert(mesh.id, Resident { ranges, pages, kin, users: 1 });
    }

    pub fn free_unused(&mut self, heaps: &mut [Heap; 2]) {
        for (buffer, heap) in heaps.iter_mut().enumerate() {
            // In order, so that neighbours merge at once and the list of gaps stays short.
            self.unused.sort_unstable_by_key(|it| it.ranges[buffer].start);
            self.unused.iter().for_each(|it| heap.free(it.ranges[buffer].clone()));
        }
        self.unused.clear();
    }

    /// Where a resident mesh's nodes and packs begin.
    pub fn first_quads(&self, mesh: &Mesh) -> [u32; 2] {
        self.residents[&mesh.0.id].ranges.each_ref().map(|range| (range.start / QUAD) as u32)
    }
}

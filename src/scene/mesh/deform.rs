//! New vertices for a mesh's triangles: its tree keeps its shape, and only the boxes are fitted anew.
//!
//! Every triangle takes its corners from the one list of vertices, as in a build, so what was
//! watertight stays so.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytemuck::{NoUninit, cast_slice};
use rayon::prelude::*;

use super::{Mesh, MeshData, TrianglePack, centre_of, check_vertices};
use crate::error::{Flaw, Result};
use crate::geometry::vector::sub;
use crate::scene::bvh::{Child, EMPTY, LEAF, Node};
use crate::scene::stamped::Stamp;

/// A tree that has become this many times as loose as when it was built is built again.
const WEAR: f64 = 2.0;
const PACKS_IN_A_TASK: usize = 1 << 11;
/// The nodes or packs that share a stamp.
const PAGE: usize = 16;

/// Where a mesh came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kin {
    /// The id of the mesh that was built. All of a family have trees of one shape.
    pub family: Stamp,
    /// The id of the first in its chain of deformations, which is one character's over time.
    pub strand: Stamp,
}

impl Mesh {
    /// The same triangles on new vertices, as for a skinned or simulated mesh. This one stays as it is.
    ///
    /// It refits the BVH, which takes a small part of the time of [`Mesh::new`], and builds it again
    /// only if the vertices have moved beyond recognition. When the result takes this mesh's place
    /// in a scene, a device is sent only the parts that differ.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a non-finite vertex, or another number of them.
    pub fn with_vertices(
        &self,
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
    ) -> Result<Self> {
        self.deformed(vertices.into_iter().map(Into::into)).map_err(|flaw| flaw.of("mesh"))
    }

    pub(in crate::scene) fn deformed(
        &self,
        vertices: impl Iterator<Item = [f32; 3]>,
    ) -> Result<Self, Flaw> {
        let (old, expected) = (&*self.0, self.vertices().len());
        let vertices: Vec<[f32; 3]> = vertices.take(expected + 1).collect();
        if vertices.len() != expected {
            let found =
                if vertices.len() > expected { "more".into() } else { vertices.len().to_string() };
            let problem = format!(
                "are {found}, but the mesh has {expected}; pass one for each, or make a new mesh"
            );
            return Err(Flaw::new("vertices", problem));
        }
        check_vertices(&vertices)?;

        let (triangles, centre) =
            (Arc::clone(&old.triangles), centre_of(&vertices, &old.triangles));
        let corners =
            |index: u32| triangles[index as usize].map(|i| sub(vertices[i as usize], centre));
        let packs = map_packs(&old.packs, |pack| TrianglePack::new(pack.indices, corners));
        let nodes = refit(&old.nodes, &packs);
        if looseness(&nodes, &packs) > WEAR * old.built_looseness {
            return Ok(Self::build(vertices, triangles));
        }
        let id = Stamp::new();
        let pages = [
            old.pages[0].after(&old.nodes, &nodes, id),
            old.pages[1].after(&old.packs, &packs, id),
        ];
        let strand = if old.id == old.kin.family { id } else { old.kin.strand };
        let (kin, built_looseness, baked) =
            (Kin { strand, ..old.kin }, old.built_looseness, Mutex::default());
        Ok(Self(Arc::new(MeshData {
            id,
            kin,
            vertices,
            triangles,
            centre,
            height: old.height,
            nodes,
            packs,
            pages,
            built_looseness,
            baked,
        })))
    }
}

fn refit(nodes: &[Node], packs: &[TrianglePack]) -> Vec<Node> {
    // The same boxes as a build gives, so that what has not moved is not uploaded.
    let of_pack = |pack: &TrianglePack| {
        (1..4).fold(pack.bounds(0), |all, lane| all.union(&pack.bounds(lane)))
    };
    let (leaves, mut nodes) = (map_packs(packs, of_pack), nodes.to_vec());
    for index in (0..nodes.len()).rev() {
        for (lane, link) in nodes[index].links.into_iter().enumerate() {
            let bounds = match link {
                EMPTY => continue,
                LEAF.. => leaves[(link & !LEAF) as usize],
                _ => nodes[link as usize].bounds(),
            };
            nodes[index].set_child(lane, Child { link, bounds });
        }
    }
    nodes
}

/// A small mesh is spared the trip to the pool.
fn map_packs<T: Send>(
    packs: &[TrianglePack],
    map: impl Fn(&TrianglePack) -> T + Send + Sync,
) -> Vec<T> {
    match packs.len() <= PACKS_IN_A_TASK {
        true => packs.iter().map(map).collect(),
        false => packs.par_iter().with_min_len(PACKS_IN_A_TASK).map(map).collect(),
    }
}

/// The area of a tree's nodes over that of some of its triangles' boxes, which no build could shrink.
pub(super) fn looseness(nodes: &[Node], packs: &[TrianglePack]) -> f64 {
    let triangles: f64 = packs.iter().map(|pack| pack.bounds(0).half_area()).sum();
    let nodes: f64 = nodes[1..].iter().map(|node| node.bounds().half_area()).sum();
    nodes / triangles.max(f64::MIN_POSITIVE)
}

/// For each page of a mesh's nodes or packs, the mesh that last changed it. Within one family, equal
/// stamps mean equal contents. A mesh that was built has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pages(Option<Arc<[Stamp]>>);

impl Pages {
    fn get(&self, page: usize) -> Stamp {
        self.0.as_ref().map_or(Stamp::default(), |stamps| stamps[page])
    }

    fn after<T: NoUninit>(&self, old: &[T], new: &[T], stamp: Stamp) -> Self {
        let pages = old.chunks(PAGE).zip(new.chunks(PAGE)).enumerate();
        let is_same = |old: &[T], new: &[T]| cast_slice::<T, u8>(old) == cast_slice::<T, u8>(new);
        Self(Some(
            pages
                .map(|(page, (old, new))| if is_same(old, new) { self.get(page) } else { stamp })
                .collect(),
        ))
    }

    /// The ranges of `len` items that differ from those of a relative.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a device needs it"))]
    pub fn changes(&self, other: &Self, len: usize) -> Vec<Range<usize>> {
        let changed: Vec<usize> =
            (0..len.div_ceil(PAGE)).filter(|&page| self.get(page) != other.get(page)).collect();
        let range = |run: &[usize]| run[0] * PAGE..len.min((run[0] + run.len()) * PAGE);
        changed.chunk_by(|a, b| a + 1 == *b).map(range).collect()
    }
}

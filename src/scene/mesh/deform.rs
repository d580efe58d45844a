//! New vertices for a mesh's triangles: its tree keeps its shape, and only the boxes are fitted anew.
//!
//! Every triangle takes its corners from the one list of vertices, as in a build, so what was
//! watertight stays so.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::{NoUninit, cast_slice};

use super::{Form, Listed, Mesh, MeshData, centre_of, check_vertices};
use crate::error::{Flaw, Result};
use crate::geometry::vector::sub;
use crate::scene::stamped::Stamp;
use crate::stop::Stop;

/// A tree that has become this many times as loose as when it was built is built again.
const WEAR: f64 = 2.0;
/// The nodes or packs that share a stamp.
const PAGE: usize = 16;

/// Where a mesh came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kin {
    /// All of a family have trees of one shape. A mesh that was built has its own id here.
    pub family: Stamp,
    /// The id of the first in its chain of deformations, which is one character's over time.
    pub strand: Stamp,
    /// The family of those that are deformed from it. It is another if they lose a split tree.
    heirs: Stamp,
}

impl Kin {
    pub(super) fn founded_by(id: Stamp, has_split_tree: bool) -> Self {
        Self { family: id, strand: id, heirs: if has_split_tree { Stamp::new() } else { id } }
    }
}

impl Mesh {
    /// The same triangles on new vertices, as for a skinned or simulated mesh. This one stays as it is.
    ///
    /// It refits the BVH, which takes a small part of the time of [`Mesh::new`], and builds it again
    /// only if the vertices have moved beyond recognition. When the result takes this mesh's place
    /// in a scene, a device is sent only the parts that differ.
    ///
    /// [`Mesh::new`] cuts up the boxes of long triangles where that pays. Those cuts are lost, so
    /// such a mesh casts more slowly once deformed, and is sent whole the first time.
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
        let (MeshData { kin, pages, shells, .. }, old) = (&*self.0, self.listed());
        let expected = old.vertices.len();
        let vertices: Vec<[f32; 3]> = vertices.take(expected + 1).collect();
        if vertices.len() != expected {
            let found =
                if vertices.len() > expected { "more".into() } else { vertices.len().to_string() };
            let problem = format!(
                "are {found}, but the mesh has {expected}; pass one for each, or make a new mesh"
            );
            return Err(Flaw::new("vertices", problem));
        }
        let stop = Stop::NEVER;
        check_vertices(&vertices, stop)?;

        let (triangles, centre) =
            (Arc::clone(&old.triangles), centre_of(&vertices, &old.triangles, stop)?);
        let corners =
            |index: u32| triangles[index as usize].map(|i| sub(vertices[i as usize], centre));
        let tree = old.tree.refitted(corners);
        if tree.looseness(stop)? > WEAR * old.built_looseness {
            return Ok(Self::build(vertices, triangles, stop)?);
        }
        let id = Stamp::new();
        let pages = [
            pages[0].after(old.tree.whole(), &tree.nodes, id),
            pages[1].after(&old.tree.packs, &tree.packs, id),
        ];
        let lasting = shells.get().filter(|it| it.is_lasting);
        let strand = if self.0.id == kin.family { id } else { kin.strand };
        Ok(Self(Arc::new(MeshData {
            id,
            kin: Kin { family: kin.heirs, strand, ..*kin },
            pages,
            form: Form::Listed(Listed { vertices, triangles, centre, tree, ..*old }),
            baked: Mutex::default(),
            shells: lasting.cloned().map(OnceLock::from).unwrap_or_default(),
        })))
    }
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
    #[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
    pub fn changes(&self, other: &Self, len: usize) -> Vec<Range<usize>> {
        let changed: Vec<usize> =
            (0..len.div_ceil(PAGE)).filter(|&page| self.get(page) != other.get(page)).collect();
        let range = |run: &[usize]| run[0] * PAGE..len.min((run[0] + run.len()) * PAGE);
        changed.chunk_by(|a, b| a + 1 == *b).map(range).collect()
    }
}

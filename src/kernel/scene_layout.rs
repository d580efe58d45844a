//! Where a scene's five arrays lie in its two buffers, which `shaders/scene_buffers.wgsl` binds.
//!
//! Sharing buffers leaves the kernels bindings to spare, and lets one loop read either kind of tree.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result};
use crate::scene::bvh::Node;
use crate::scene::{Store, TrianglePack};

/// Arrays start at multiples of a node's size, so that no node straddles two cache lines.
const ALIGNMENT: u64 = size_of::<Node>() as u64;
const QUAD: u64 = size_of::<[u32; 4]>() as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneArray {
    SceneNodes,
    MeshNodes,
    Shapes,
    Planes,
    Packs,
}

impl SceneArray {
    /// The array's size, if it fits in one binding of `limit` bytes.
    fn size(self, store: &Store, limit: u64) -> Result<u64> {
        let end = store.meshes.end();
        let (what, len, item) = match self {
            Self::SceneNodes => ("the scene's tree", store.tree().nodes.len(), size_of::<Node>()),
            Self::MeshNodes => ("the meshes' trees", end.nodes as usize, size_of::<Node>()),
            Self::Shapes => ("the scene's shapes", size_of_val(&*store.records), 1),
            Self::Planes => ("the scene's planes", size_of_val(&*store.planes), 1),
            Self::Packs => ("the meshes' triangles", end.packs as usize, size_of::<TrianglePack>()),
        };
        fitting(what, len as u64 * item as u64, limit)
    }
}

fn fitting(what: &'static str, needed: u64, limit: u64) -> Result<u64> {
    if needed > limit { Err(Error::TooLarge { what, needed, limit }) } else { Ok(needed) }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneBuffer {
    Nodes,
    Primitives,
}

impl SceneBuffer {
    /// In the order of their bindings.
    pub const ALL: [Self; 2] = [Self::Nodes, Self::Primitives];

    pub fn arrays(self) -> &'static [SceneArray] {
        match self {
            // Trees are smaller than what they hold, so the planes find most space beside them.
            Self::Nodes => &[SceneArray::SceneNodes, SceneArray::MeshNodes, SceneArray::Planes],
            Self::Primitives => &[SceneArray::Shapes, SceneArray::Packs],
        }
    }

    fn contents(self) -> &'static str {
        match self {
            Self::Nodes => "all of the scene's trees and planes",
            Self::Primitives => "all of the scene's shapes and triangles",
        }
    }
}

/// Twin of the struct in `shaders/params.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SceneOffsets {
    pub mesh_nodes: u32,
    pub planes: u32,
    pub packs: u32,
    pub padding: u32,
}

/// The bytes that are set aside for each array.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SceneLayout([Range<u64>; 5]);

impl SceneLayout {
    /// The most bytes in one part of a buffer, on a device with that limit on a binding.
    pub fn part_size(binding_limit: u64) -> u64 {
        // The shaders count quads in a u32.
        binding_limit.min(QUAD << 31) / QUAD * QUAD
    }

    /// This layout, with each buffer that `store` has outgrown laid out anew.
    ///
    /// Each array must fit in one binding, and each buffer in two.
    pub fn grown_for(&self, store: &Store, binding_limit: u64) -> Result<Self> {
        let mut grown = self.clone();
        for buffer in SceneBuffer::ALL.into_iter().rev() {
            let mut sizes = Vec::new();
            for &array in buffer.arrays() {
                // Never nothing: a binding must have a size, and only the scene's root may lie at 0.
                let size = array.size(store, binding_limit)?.max(1).next_multiple_of(ALIGNMENT);
                sizes.push((array, size));
            }
            if sizes.iter().any(|&(array, size)| self[array].start + size > self[array].end) {
                grown.lay_out(buffer, &sizes, Self::part_size(binding_limit))?;
            }
        }
        Ok(grown)
    }

    /// Leaves each array room to grow, as far as that takes no further binding.
    fn lay_out(
        &mut self,
        buffer: SceneBuffer,
        sizes: &[(SceneArray, u64)],
        part: u64,
    ) -> Result<()> {
        let total = fitting(buffer.contents(), sizes.iter().map(|(_, size)| size).sum(), 2 * part)?;
        let spare = (total.next_multiple_of(part) - total) / sizes.len() as u64;
        let mut start = 0;
        for &(array, size) in sizes {
            // A small array that grows must not move a large one often.
            let slack = (size / 4).max(total / 64).min(spare) / ALIGNMENT * ALIGNMENT;
            self.0[array as usize] = start..start + size + slack;
            start += size + slack;
        }
        Ok(())
    }

    pub fn size(&self, buffer: SceneBuffer) -> u64 {
        buffer.arrays().last().map_or(0, |&last| self[last].end)
    }

    pub fn offsets(&self) -> SceneOffsets {
        let first_quad = |array: SceneArray| (self[array].start / QUAD) as u32;
        SceneOffsets {
            mesh_nodes: first_quad(SceneArray::MeshNodes),
            planes: first_quad(SceneArray::Planes),
            packs: first_quad(SceneArray::Packs),
            padding: 0,
        }
    }
}

impl std::ops::Index<SceneArray> for SceneLayout {
    type Output = Range<u64>;

    fn index(&self, array: SceneArray) -> &Range<u64> {
        &self.0[array as usize]
    }
}

//! A scene's two buffers, which `shaders/scene_buffers.wgsl` binds, and what it needs of each.
//!
//! Sharing buffers leaves the kernels bindings to spare, and lets one loop read either kind of tree.

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result};
use crate::scene::Store;
use crate::scene::bvh::Node;

pub const QUAD: u64 = size_of::<[u32; 4]>() as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneBuffer {
    /// Trees of both kinds. They are smaller than what they hold, so planes find most space here too.
    Nodes,
    /// Shapes and packs of triangles.
    Primitives,
}

impl SceneBuffer {
    /// In the order of their bindings.
    pub const ALL: [Self; 2] = [Self::Nodes, Self::Primitives];

    /// The bytes that an array takes. No node may straddle two cache lines.
    pub(super) fn rounded(self, bytes: u64) -> u64 {
        bytes.max(1).next_multiple_of(self.alignment())
    }

    pub(super) fn alignment(self) -> u64 {
        match self {
            Self::Nodes => size_of::<Node>() as u64,
            Self::Primitives => QUAD,
        }
    }
}

/// The quads at which a scene's own arrays start. Twin of the struct in `shaders/params.wgsl`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SceneOffsets {
    pub nodes: u32,
    pub planes: u32,
    pub shapes: u32,
    pub plane_count: u32,
}

/// The most bytes in one part of a buffer, on a device with that limit on a binding.
pub fn part_size(binding_limit: u64) -> u64 {
    // The shaders count quads in a u32.
    binding_limit.min(QUAD << 31) / QUAD * QUAD
}

/// The buffers of a scene's own arrays: its nodes, its planes and its shapes.
pub(super) const BUFFERS: [SceneBuffer; 3] =
    [SceneBuffer::Nodes, SceneBuffer::Nodes, SceneBuffer::Primitives];

/// The buffer and the bytes of each of a scene's own arrays.
pub(super) fn own_arrays(store: &Store) -> [(SceneBuffer, u64); 3] {
    let (nodes, planes, shapes) = (&*store.tree().nodes, &*store.planes, &*store.records);
    let bytes = [size_of_val(nodes), size_of_val(planes), size_of_val(shapes)];
    std::array::from_fn(|index| (BUFFERS[index], bytes[index] as u64))
}

/// The bytes that a scene needs of each buffer, if each kind of array fits in one binding, and each
/// buffer in two.
pub fn scene_bytes(store: &Store, binding_limit: u64) -> Result<[u64; 2]> {
    let fitting = |what: &'static str, needed: u64, limit: u64| match needed > limit {
        true => Err(Error::TooLarge { what, needed, limit }),
        false => Ok(needed),
    };
    let [nodes, planes, shapes] = own_arrays(store);
    let own = |what, (buffer, bytes): (SceneBuffer, u64)| {
        fitting(what, bytes, binding_limit).map(|bytes| buffer.rounded(bytes))
    };
    let shared = |what, buffer: SceneBuffer| {
        fitting(what, store.meshes.device_sizes[buffer as usize] as u64, binding_limit)
    };
    let primitives = own("the scene's shapes", shapes)?
        + shared("the meshes' triangles", SceneBuffer::Primitives)?;
    let trees = own("the scene's tree", nodes)?
        + shared("the meshes' trees", SceneBuffer::Nodes)?
        + own("the scene's planes", planes)?;
    let both_parts = 2 * part_size(binding_limit);
    let primitives = fitting("all of the scene's shapes and triangles", primitives, both_parts)?;
    Ok([fitting("all of the scene's trees and planes", trees, both_parts)?, primitives])
}

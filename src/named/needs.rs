//! The most memory that a build takes, for bindings that must refuse one before it aborts.

use crate::scene::Heightfield;

/// For building a mesh, or deforming one. It lies a little above the peaks of smooth meshes and of
/// loose triangles.
pub fn mesh_bytes(vertices: usize, triangles: usize) -> usize {
    // The third term is the split tree, which has a budget.
    let terms = [(vertices, 40), (triangles, 112), (triangles.min(1 << 14), 384)];
    terms.iter().fold(2048, |sum, &(count, bytes)| count.saturating_mul(bytes).saturating_add(sum))
}

/// For building a heightfield. One past the limit on samples needs nothing, since it is refused.
pub fn heightfield_bytes(samples: usize) -> usize {
    if samples > Heightfield::MOST_SAMPLES { 0 } else { samples.saturating_mul(6) }
}

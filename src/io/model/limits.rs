//! How much a model may hold. `docs/reference/limits.md` states these.

use crate::io::error::Problem;
use crate::io::input::Quota;

/// Reading and building a mesh of this size takes up to 40 GB.
const MAX_TRIANGLES: usize = 1 << 28;
/// STL has three for each triangle.
pub const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// This many take about 10 GB.
pub const MAX_SHAPES: usize = 1 << 24;
/// This many take 1 GB, however little text they are.
pub const MAX_NODES: usize = 1 << 22;
/// The zeros of a glTF accessor with no buffer view, which cost the file nothing.
pub const MAX_UNSTORED_ITEMS: usize = 1 << 16;
/// Morph targets in use, or joints, that move one vertex.
pub const MAX_INFLUENCES: usize = 256;
pub const MAX_PLY_HEADER_BYTES: usize = 1 << 20;
pub const MAX_CONCAVE_CORNERS: usize = 1 << 15;
/// What each instance may repeat of its node's name, and what all may repeat beyond that.
pub const NAME_BYTES_FOR_AN_INSTANCE: usize = 256;
pub const SPARE_NAME_BYTES: usize = 1 << 20;

/// The [effort](super::effort) that a glTF model earns by a byte of its files, and by a triangle.
pub const STEPS_FOR_A_BYTE: u64 = 64;
pub const STEPS_FOR_A_TRIANGLE: u64 = 256;
/// And that a large concave face earns by each corner.
pub const STEPS_FOR_A_CORNER: u64 = 1024;

/// About the most that building takes, beside the lists that it is given.
pub fn bytes_to_build(vertices: usize, triangles: usize, shapes: usize) -> usize {
    let parts = [(vertices, 12), (triangles, 112), (shapes, 1024)];
    parts.iter().fold(0, |sum, (count, bytes)| count.saturating_mul(*bytes).saturating_add(sum))
}

/// What the compressed vertices and indices of this many `triangles` may decode to. That is 128 bytes
/// for each corner, which holds every attribute of a skinned vertex, and a little for unused vertices.
pub fn most_decoded_bytes(triangles: usize) -> usize {
    triangles.saturating_mul(3 * 128).saturating_add(1 << 20)
}

impl Quota {
    pub fn most_triangles(&self) -> usize {
        self.triangles.min(MAX_TRIANGLES)
    }

    pub fn most_vertices(&self) -> usize {
        3 * self.most_triangles()
    }

    pub fn most_shapes(&self) -> usize {
        self.shapes.min(MAX_SHAPES)
    }
}

#[inline]
pub fn check_limit(count: usize, limit: usize, items: &str) -> Result<(), Problem> {
    if count > limit {
        let problem = format!("a mesh file is limited to {limit} {items}; split or simplify it");
        return Err(Problem::too_large(problem));
    }
    Ok(())
}

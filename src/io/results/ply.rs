//! The rows that have a point, as a binary point cloud with their shapes and normals.

use crate::named::{Column, Field, Points, Scalar};

fn is_kept(names: &[&str]) -> bool {
    ["x", "shape", "nx"].contains(&names[0])
}

/// Has the same length for any number of `vertices`, so that can be filled in once it is known.
pub fn header(fields: &[Field], points: Points, vertices: u64) -> Vec<u8> {
    let described = |it: &Field| {
        let kind = match it.scalar(points) {
            Scalar::F64 => "double",
            Scalar::F32 => "float",
            _ => "uint",
        };
        it.names.iter().map(move |name| format!("property {kind} {name}\n"))
    };
    let properties: String =
        fields.iter().filter(|it| is_kept(it.names)).flat_map(described).collect();
    let vertices = vertices.to_string();
    let padding = " ".repeat(u64::MAX.to_string().len() - vertices.len());
    let start = format!("ply\nformat binary_little_endian 1.0\ncomment planecast{padding} hits\n");
    format!("{start}element vertex {vertices}\n{properties}end_header\n").into_bytes()
}

/// Returns whether the row is a vertex.
pub fn encode(columns: &[Column], row: usize, bytes: &mut Vec<u8>) -> bool {
    let kept = columns.iter().filter(|it| is_kept(it.names));
    let has_point = kept.clone().next().is_some_and(|points| points.cell(row, 0).is_some());
    if has_point {
        super::npy::encode(kept, row, bytes);
    }
    has_point
}

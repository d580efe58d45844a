//! The rows that have a point, as a binary point cloud with their shapes and normals.

use super::npy;
use super::points::Points;
use super::row::{Cells, Row, columns};

const KEPT: [&str; 7] = ["x", "y", "z", "shape", "nx", "ny", "nz"];

/// Has the same length for any number of `vertices`, so that can be filled in once it is known.
pub fn header<R: Row>(vertices: u64, points: Points) -> Vec<u8> {
    let property = |(name, code): (&str, &str)| match code {
        "<f8" => format!("property double {name}\n"),
        "<f4" => format!("property float {name}\n"),
        _ => format!("property uint {name}\n"),
    };
    let kept = columns::<R>(points).into_iter().filter(|(name, _)| KEPT.contains(name));
    let (properties, vertices) = (kept.map(property).collect::<String>(), vertices.to_string());
    let padding = " ".repeat(u64::MAX.to_string().len() - vertices.len());
    let start = format!("ply\nformat binary_little_endian 1.0\ncomment planecast{padding} hits\n");
    format!("{start}element vertex {vertices}\n{properties}end_header\n").into_bytes()
}

/// Returns whether the row is a vertex.
pub fn encode(row: &impl Row, points: &Points, bytes: &mut Vec<u8>) -> bool {
    let mut vertex = Vertex { record: npy::Record { bytes, points }, has_point: false };
    row.cells(&mut vertex);
    vertex.has_point
}

/// The point comes before the other cells that are kept.
struct Vertex<'a> {
    record: npy::Record<'a>,
    has_point: bool,
}

impl Cells for Vertex<'_> {
    fn u64(&mut self, _: &str, _: u64) {}

    fn flag(&mut self, _: &str, _: Option<bool>) {}

    fn u32(&mut self, name: &'static str, value: Option<u32>) {
        if self.has_point && KEPT.contains(&name) {
            self.record.u32(name, value);
        }
    }

    fn f32(&mut self, name: &'static str, value: Option<f32>) {
        if self.has_point && KEPT.contains(&name) {
            self.record.f32(name, value);
        }
    }

    fn point(&mut self, point: Option<[f32; 3]>) {
        self.has_point = point.is_some();
        if self.has_point {
            self.record.point(point);
        }
    }
}

//! The exact bounds of a scene, without moving every vertex of each instance.

use std::array::from_fn;

use super::bvh::{Child, LEAF};
use super::mesh::MeshData;
use super::{Geometry, Scene};
use crate::geometry::double::{self, Vector, box_reach, widen};

impl Scene {
    /// The least and the greatest corner of the box around all shapes but planes, if there are any.
    ///
    /// It is worked out in f64 on each call. A rectangle's padding plays no part, nor does a vertex
    /// that no triangle uses.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        // How far the shapes reach along −x, −y, −z, +x, +y and +z.
        let mut reaches = [f64::NEG_INFINITY; 6];
        for (_, shape) in self.iter() {
            let Some(transform) = shape.transform() else { continue };
            let (columns, position) = (transform.columns(), widen(transform.position()));
            for (side, known) in reaches.iter_mut().enumerate() {
                let (axis, sign) = (side % 3, if side < 3 { -1.0 } else { 1.0 });
                let (direction, shift) = (columns.map(|it| sign * it[axis]), sign * position[axis]);
                let least = *known - shift;
                let reach = reach_of(shape.geometry(), direction, least);
                *known = if reach > least { reach + shift } else { *known };
            }
        }
        // Subtracting from zero leaves no negative zeros.
        reaches[0].is_finite().then(|| [from_fn(|i| 0.0 - reaches[i]), from_fn(|i| reaches[3 + i])])
    }
}

/// The greatest dot product of `direction` with a local point, if that is above `least`.
fn reach_of(geometry: &Geometry, direction: Vector, least: f64) -> f64 {
    match geometry {
        Geometry::Plane(_) => least,
        Geometry::Rect(rect) => {
            let [left, bottom, right, top] = rect.area([0.0; 4]);
            box_reach([[left, bottom, 0.0], [right, top, 0.0]], direction)
        }
        Geometry::Collider(collider, _) => collider.reach(direction),
        Geometry::Mesh(mesh, _) if mesh.triangles().is_empty() => least,
        Geometry::Mesh(mesh, _) => {
            let shift = double::dot(direction, widen(mesh.0.centre));
            let reach = tree_reach(&mesh.0, 0, direction, least - shift);
            if reach > least - shift { reach + shift } else { least }
        }
    }
}

/// Takes the most promising child first, and passes over those that cannot beat `least`.
fn tree_reach(mesh: &MeshData, link: u32, direction: Vector, least: f64) -> f64 {
    if link & LEAF != 0 {
        let corners = mesh.tree.packs[(link & !LEAF) as usize].triangles().flatten();
        return corners.map(|corner| double::dot(direction, widen(corner))).fold(least, f64::max);
    }
    let hope =
        |it: Child| (box_reach([it.bounds.min, it.bounds.max].map(widen), direction), it.link);
    let children = mesh.tree.nodes[link as usize].children().map(hope);
    let mut hopeful: Vec<_> = children.filter(|&(most, _)| most > least).collect();
    hopeful.sort_by(|a, b| b.0.total_cmp(&a.0));
    hopeful.into_iter().fold(least, |least, (most, link)| {
        if most > least { tree_reach(mesh, link, direction, least) } else { least }
    })
}

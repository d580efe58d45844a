//! The exact bounds of a scene, without moving every vertex of each instance.

use super::bvh::{Child, LEAF, Nodes};
use super::mesh::{AnyTree, Packs};
use super::{Geometry, Heightfield, Scene};
use crate::geometry::double::{self, Vector, box_reach, widen};
use crate::geometry::{Aabb, Affine};

impl Scene {
    /// The least and the greatest corner of the box around all shapes but planes, if there are any.
    ///
    /// It is worked out in f64 on each call. A rectangle's padding plays no part, nor does a vertex
    /// that no triangle uses.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        let mut bounds = Aabb::EMPTY;
        for (_, shape) in self.iter() {
            let Some(transform) = shape.transform() else { continue };
            let (columns, translation) = (transform.columns(), widen(transform.position()));
            shape.geometry().grow(&mut bounds, &Affine { columns, translation });
        }
        bounds.corners()
    }
}

impl Geometry {
    /// Has `bounds` hold this, were it placed by `affine` and not by its own transform.
    pub(crate) fn grow(&self, bounds: &mut Aabb, affine: &Affine) {
        for (sign, corner) in [(-1.0, &mut bounds.min), (1.0, &mut bounds.max)] {
            for (axis, known) in corner.iter_mut().enumerate() {
                let least = sign * (*known - affine.translation[axis]);
                let reach = reach_of(self, double::scale(affine.row(axis), sign), least);
                if reach > least {
                    // Adding zero leaves no negative zeros.
                    *known = affine.translation[axis] + sign * reach + 0.0;
                }
            }
        }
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
        Geometry::Mesh(mesh, _) | Geometry::Heightfield(Heightfield(mesh), _) => {
            let (tree, shift) = (mesh.0.tree(), double::dot(direction, widen(mesh.0.centre())));
            let reach = tree_reach(tree, tree.root(false), direction, least - shift);
            if reach > least - shift { reach + shift } else { least }
        }
    }
}

/// Takes the most promising child first, and passes over those that cannot beat `least`.
fn tree_reach(tree: AnyTree<'_>, link: u32, direction: Vector, least: f64) -> f64 {
    if link & LEAF != 0 {
        let pack = tree.pack(link & !LEAF);
        let corners = pack.triangles().flatten();
        return corners.map(|corner| double::dot(direction, widen(corner))).fold(least, f64::max);
    }
    let hope =
        |it: Child| (box_reach([it.bounds.min, it.bounds.max].map(widen), direction), it.link);
    let node = tree.node(link);
    let children = node.children().map(hope);
    let mut hopeful: Vec<_> = children.filter(|&(most, _)| most > least).collect();
    hopeful.sort_by(|a, b| b.0.total_cmp(&a.0));
    hopeful.into_iter().fold(least, |least, (most, link)| {
        if most > least { tree_reach(tree, link, direction, least) } else { least }
    })
}

//! Some of a scene's shapes as the reference holds them, under a tree of their own.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::approx::{Approx, largest};
use super::candidate::Label;
use super::collider::Solid;
use super::plane::Equation;
use super::rect::Panel;
use super::tiles::Tiles;
use super::tree::{Extent, SLACK, Tree};
use crate::geometry::Transform;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::vector::sub;
use crate::scene::stamped::Stamp;
use crate::scene::{self, Geometry, Heightfield, Mesh, Pose, Shape, ShapeId};

const TRIANGLES_IN_A_LEAF: usize = 4;

/// By the mesh's family, and then its id.
type MeshTrees = BTreeMap<(Stamp, Stamp), Arc<Tree>>;

/// Each list is in order of id. The tree numbers the rectangles, the instances and the solids in turn.
#[derive(Default)]
pub struct Layer {
    pub planes: Vec<(Label, Equation)>,
    pub rects: Vec<(Label, ClippedPanel)>,
    pub instances: Vec<(Label, Instance)>,
    pub solids: Vec<(Label, Solid)>,
    pub tree: Tree,
    mesh_trees: MeshTrees,
}

pub struct ClippedPanel {
    pub panel: Panel,
    pub clip: Option<ShapeId>,
}

pub struct Instance {
    pub mesh: Mesh,
    pub tree: Arc<Tree>,
    pub rows: [[Approx; 3]; 3],
    pub position: [Approx; 3],
    /// Whether `mesh` is a copy, whose vertices were rounded.
    pub is_baked: bool,
    /// Whether it stands where its vertices are, so that placing it rounded nothing.
    pub is_in_place: bool,
}

impl Layer {
    /// `shapes` are in order of id. No mesh's tree is built again if an `earlier` layer has it.
    pub fn new<'a>(
        shapes: impl Iterator<Item = (ShapeId, &'a Shape)>,
        earlier: [&Self; 2],
    ) -> Self {
        let (mut layer, mut extents) = (Self::default(), [vec![], vec![], vec![]]);
        for (id, shape) in shapes {
            let label = Label::new(id, shape);
            match shape.geometry() {
                &Geometry::Plane(plane) => layer.planes.push((label, plane.into())),
                Geometry::Rect(rect) => {
                    layer.rects.push((
                        label,
                        ClippedPanel { panel: Panel::new(rect), clip: shape.clip() },
                    ));
                    extents[0].push(placed(
                        Extent::around(rect.corners()),
                        widen(rect.transform().position()),
                    ));
                }
                Geometry::Mesh(mesh, transform)
                | Geometry::Heightfield(Heightfield(mesh), transform) => {
                    if let Some((instance, extent)) = layer.instance(mesh, transform, earlier) {
                        layer.instances.push((label, instance));
                        extents[1].push(extent);
                    }
                }
                Geometry::Collider(collider, transform) => {
                    if let Some(pose @ Pose { position, reach, .. }) =
                        Pose::new(collider, transform)
                    {
                        layer.solids.push((label, Solid::new(&pose, collider.is_box())));
                        let extent = Extent::around([
                            double::sub(position, reach),
                            double::add(position, reach),
                        ]);
                        extents[2].push(extent.grown(4.0 * SLACK * largest(reach)));
                    }
                }
            }
        }
        let extents = extents.concat();
        Self { tree: Tree::new(extents.len(), 1, |index| extents[index as usize]), ..layer }
    }

    fn instance(
        &mut self,
        given: &Mesh,
        transform: &Transform,
        earlier: [&Self; 2],
    ) -> Option<(Instance, Extent)> {
        let mut instance = scene::Instance::new(given, transform).ok()??;
        let (is_baked, is_in_place) = (instance.baked.is_some(), instance.is_in_place());
        let mesh = instance.baked.take().unwrap_or_else(|| given.clone());
        let tree = self
            .mesh_trees
            .entry((mesh.0.kin.family, mesh.0.id))
            .or_insert_with(|| tree_of(&mesh, earlier));
        let local = tree.extent()?;
        let corners = local.grown(SLACK * local.magnitude()).corners();
        let extent = placed(
            Extent::around(corners.map(|corner| instance.to_world(corner))),
            instance.position,
        );
        let rows = instance.inverse_rows.map(|row| row.map(|value| Approx::exact(value).stored()));
        let position = instance.position.map(Approx::narrowed);
        Some((
            Instance { mesh, tree: Arc::clone(tree), rows, position, is_baked, is_in_place },
            extent,
        ))
    }
}

pub fn find<T>(items: &[(Label, T)], id: ShapeId) -> Option<&T> {
    Some(&items[items.binary_search_by_key(&id.index(), |(label, _)| label.id).ok()?].1)
}

/// Allows for rounding at the scale of a shape's position, which may be far from its surface.
fn placed(extent: Extent, position: Vector) -> Extent {
    extent.grown(SLACK * largest(position))
}

/// From the centre of the mesh, as its instances are placed.
pub fn corners_of(mesh: &Mesh, triangle: u32) -> [[f32; 3]; 3] {
    mesh.corners(triangle).expect("a tree holds it").map(|vertex| sub(vertex, mesh.0.centre()))
}

/// The tree that an earlier layer has for this mesh, or a relative's refitted, or else a new one.
fn tree_of(mesh: &Mesh, earlier: [&Layer; 2]) -> Arc<Tree> {
    let (family, trees) = (mesh.0.kin.family, earlier.map(|layer| &layer.mesh_trees));
    if let Some(own) = trees.iter().find_map(|trees| trees.get(&(family, mesh.0.id))) {
        return Arc::clone(own);
    }
    let next = |trees: &&'_ MeshTrees| {
        trees
            .range((family, Stamp::default())..)
            .next()
            .map(|(key, tree)| (key.0, Arc::clone(tree)))
    };
    let extent_of = |triangle| Extent::around(corners_of(mesh, triangle).map(widen));
    Arc::new(match trees.iter().filter_map(next).find(|(other, _)| *other == family) {
        Some((_, relative)) => relative.refitted(extent_of),
        None => match Tiles::of(mesh) {
            Some(tiles) => Tree::over_tiles(tiles),
            None => Tree::new(mesh.triangle_count(), TRIANGLES_IN_A_LEAF, extent_of),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::verify::model::Model;

    #[test]
    fn an_edit_keeps_the_other_shapes_and_every_meshs_tree() {
        let (vertices, triangles) = crate::bench::closed_mesh(100);
        let (mesh, mut scene) = (Mesh::new(vertices, triangles).unwrap(), Scene::new());
        let ids = [(); 100].map(|()| scene.add(mesh.placed(Transform::IDENTITY)).unwrap());
        let first = Model::default().updated(&scene.store().shapes);
        let tree = &first.layers()[0].0.instances[0].1.tree;
        for (moved, expected) in [(1, [100, 1]), (50, [100, 0])] {
            ids[..moved]
                .iter()
                .for_each(|&id| scene.set_transform(id, Transform::at([1.0; 3])).unwrap());
            let later = first.updated(&scene.store().shapes);
            let layers = later.layers().map(|(layer, _)| layer);
            assert_eq!(layers.map(|layer| layer.instances.len()), expected);
            assert_eq!(std::ptr::eq(layers[0], first.layers()[0].0), moved == 1);
            assert!(
                layers.iter().flat_map(|it| &it.instances).all(|it| Arc::ptr_eq(&it.1.tree, tree))
            );
        }
    }
}

//! A world as Python's plain values. Users store these, so a change needs a new version in
//! `_scene.py`, and a migration.

use std::collections::{BTreeMap, HashMap};

use planecast::{Collider, Geometry, Mesh, Origin, Plane, Rect, Shape, ShapeId, Transform};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::OrRaise;
use crate::world::World;

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct PickledWorld {
    origin: [f64; 3],
    is_origin_given: bool,
    early_planes: Option<BTreeMap<u32, [f64; 4]>>,
    next_id: u32,
    /// The bytes of each one's vertices and triangles. Its tree is built anew.
    meshes: Vec<(Vec<u8>, Vec<u8>)>,
    shapes: Vec<PickledShape>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct PickledShape {
    id: u32,
    kind: String,
    sizes: Vec<f32>,
    /// Its place among the meshes, and what was subtracted from its vertices.
    mesh: Option<(usize, [f64; 3])>,
    /// A matrix, or a position, a rotation and a scale, since the two round differently.
    transform: Vec<f32>,
    layers: u32,
    order: i32,
    clip: Option<u32>,
    is_two_sided: bool,
}

impl PickledWorld {
    pub fn new(world: &World) -> Self {
        let (mut meshes, mut places) = (Vec::new(), HashMap::new());
        let mut place_of = |mesh: &Mesh| {
            let (vertices, triangles) = (mesh.vertices(), mesh.triangles());
            *places.entry((vertices.as_ptr(), triangles.as_ptr())).or_insert_with(|| {
                meshes.push((
                    bytemuck::cast_slice(vertices).to_vec(),
                    bytemuck::cast_slice(triangles).to_vec(),
                ));
                meshes.len() - 1
            })
        };
        let pickle = |(id, shape): (ShapeId, &Shape)| {
            let (id, (kind, sizes)) = (id.index(), kind_and_sizes(shape.geometry()));
            PickledShape {
                id,
                kind: kind.to_owned(),
                sizes,
                mesh: match shape.geometry() {
                    Geometry::Mesh(mesh, _) => {
                        Some((place_of(mesh), world.mesh_origin(id).position()))
                    }
                    _ => None,
                },
                transform: numbers_of(shape.transform().unwrap_or_default()),
                layers: shape.layers(),
                order: shape.order(),
                clip: shape.clip().map(ShapeId::index),
                is_two_sided: shape.is_two_sided(),
            }
        };
        let shapes = world.scene.iter().map(pickle).collect();
        let numbered = |planes: &BTreeMap<ShapeId, [f64; 4]>| {
            planes.iter().map(|(id, &plane)| (id.index(), plane)).collect()
        };
        Self {
            origin: world.origin.position(),
            is_origin_given: world.is_origin_given,
            early_planes: world.early_planes.as_ref().map(numbered),
            next_id: world.next_id,
            meshes,
            shapes,
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.meshes.iter().map(|(_, triangles)| triangles.len() / size_of::<[u32; 3]>()).sum()
    }

    pub fn build(self) -> PyResult<World> {
        let build = |(vertices, triangles): (Vec<u8>, Vec<u8>)| {
            let vertices: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&vertices);
            Mesh::new(vertices, bytemuck::pod_collect_to_vec(&triangles)).or_raise()
        };
        let meshes = self.meshes.into_iter().map(build).collect::<PyResult<Vec<_>>>()?;
        let with_ids = |planes: BTreeMap<u32, [f64; 4]>| {
            planes.into_iter().map(|(id, plane)| (ShapeId::new(id), plane)).collect()
        };
        let mut world = World {
            origin: Origin::new(self.origin).or_raise()?,
            is_origin_given: self.is_origin_given,
            early_planes: self.early_planes.map(with_ids),
            ..World::default()
        };
        for pickled in self.shapes {
            let transform = transform_of(&pickled.transform)?;
            let (shape, zero) = match pickled.mesh {
                Some((place, zero)) => {
                    (meshes.get(place).ok_or_else(damaged)?.placed(transform), zero)
                }
                None => (shape_of(&pickled.kind, &pickled.sizes, transform)?, [0.0; 3]),
            };
            let shape = (shape.with_layers(pickled.layers).with_order(pickled.order))
                .with_clip(pickled.clip.map(ShapeId::new))
                .with_two_sided(pickled.is_two_sided);
            skip_to(&mut world, pickled.id)?;
            world.insert(shape, Origin::new(zero).or_raise()?)?;
        }
        skip_to(&mut world, self.next_id)?;
        Ok(world)
    }
}

/// Uses up the ids of shapes that were removed.
fn skip_to(world: &mut World, id: u32) -> PyResult<()> {
    while world.next_id < id {
        let filler = world.insert(Plane::from_raw([0.0, 0.0, 1.0], 0.0).into(), Origin::ZERO)?;
        world.remove(filler.index())?;
    }
    Ok(())
}

fn kind_and_sizes(geometry: &Geometry) -> (&'static str, Vec<f32>) {
    match *geometry {
        Geometry::Plane(plane) => ("plane", [&plane.normal()[..], &[plane.distance()]].concat()),
        Geometry::Rect(rect) => {
            ("rect", [&rect.size()[..], &rect.pivot(), &rect.padding()].concat())
        }
        Geometry::Collider(Collider::Sphere { radius }, _) => ("sphere", vec![radius]),
        Geometry::Collider(Collider::Capsule { radius, height }, _) => {
            ("capsule", vec![radius, height])
        }
        Geometry::Collider(Collider::Box { size }, _) => ("box", size.to_vec()),
        _ => ("mesh", Vec::new()),
    }
}

/// Any shape but a mesh.
pub fn shape_of(kind: &str, sizes: &[f32], transform: Transform) -> PyResult<Shape> {
    Ok(match (kind, sizes) {
        ("plane", &[x, y, z, distance]) => Plane::from_raw([x, y, z], distance).into(),
        ("rect", &[width, height]) => Rect::new([width, height]).with_transform(transform).into(),
        ("rect", &[width, height, x, y, left, bottom, right, top]) => {
            let rect = Rect::new([width, height]).with_pivot([x, y]);
            rect.with_padding([left, bottom, right, top]).with_transform(transform).into()
        }
        ("sphere", &[radius]) => Collider::Sphere { radius }.placed(transform),
        ("capsule", &[radius, height]) => Collider::Capsule { radius, height }.placed(transform),
        ("box", &[x, y, z]) => Collider::Box { size: [x, y, z] }.placed(transform),
        _ => return Err(damaged()),
    })
}

fn numbers_of(transform: Transform) -> Vec<f32> {
    match Transform::from_matrix(transform.matrix()) == Ok(transform) {
        true => transform.matrix().to_vec(),
        false => [&transform.position()[..], &transform.rotation(), &transform.scale()].concat(),
    }
}

fn transform_of(numbers: &[f32]) -> PyResult<Transform> {
    match *numbers {
        [x, y, z, qx, qy, qz, qw, sx, sy, sz] => {
            Ok(Transform::at([x, y, z]).with_rotation([qx, qy, qz, qw]).with_scale([sx, sy, sz]))
        }
        _ => Transform::from_matrix(numbers.try_into().map_err(|_| damaged())?).or_raise(),
    }
}

fn damaged() -> PyErr {
    PyValueError::new_err("the pickled scene is damaged; pickle it again")
}

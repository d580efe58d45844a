use bevy_ecs::entity::Entity;
use bevy_math::{Mat3A, Vec2, Vec3, Vec3A};
use planecast::{Contact, Hit, Ray, Scene};

use crate::instance::Instance;

/// Where a ray met an entity's mesh.
///
/// A pointer event's `HitData` has one too: `hit.extra_as::<MeshHit>()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshHit {
    /// The entity that has the mesh.
    pub entity: Entity,
    /// How far along the ray it is, in lengths of the ray's direction, or how far from a point.
    pub distance: f32,
    /// The point in the world. It lies on the triangle, so another ray can leave from it.
    pub point: Vec3,
    /// The unit normal of the front in the world, blended from the vertices' if the mesh has them.
    /// A sphere cast's runs from the contact to the centre.
    pub normal: Vec3,
    /// Whether the ray met the triangle's front.
    pub is_front: bool,
    /// The triangle's place in its mesh.
    pub triangle_index: usize,
    /// The weights of the triangle's three vertices.
    pub barycentric_coords: Vec3,
    /// The texture coordinates, if the mesh has `ATTRIBUTE_UV_0`.
    pub uv: Option<Vec2>,
}

impl MeshHit {
    pub(crate) fn new(
        entity: Entity,
        instance: &Instance,
        scene: &Scene,
        ray: &Ray,
        hit: &Hit,
    ) -> Self {
        let (surface, triangle_index) = (&instance.geometry.surface, hit.primitive() as usize);
        let [u, v] = hit.uv();
        let weights = [1.0 - u - v, u, v];
        let corners =
            || surface.triangles[triangle_index].map(|it| it as usize).into_iter().zip(weights);

        let smooth_normal =
            surface.normals.as_ref().filter(|_| hit.contact() != Contact::Sphere).and_then(
                |normals| {
                    let turned = |(vertex, weight): (usize, f32)| {
                        let matrix = instance.transform.matrix3 * instance.skinning(vertex).matrix3;
                        weight
                            * (normal_matrix(&matrix)
                                * Vec3A::from(instance.morphed_normal(vertex, normals[vertex])))
                    };
                    corners().map(turned).sum::<Vec3A>().try_normalize().map(Vec3::from)
                },
            );
        Self {
            entity,
            distance: hit.t(),
            point: scene.point_at(ray, hit).unwrap_or_default().into(),
            normal: smooth_normal
                .or_else(|| scene.normal_at(ray, hit).map(Vec3::from))
                .unwrap_or_default(),
            is_front: hit.is_front(),
            triangle_index,
            barycentric_coords: weights.into(),
            uv: surface
                .uvs
                .as_ref()
                .map(|uvs| corners().map(|(it, weight)| weight * uvs[it]).sum()),
        }
    }
}

/// The inverse transpose but for its scale. Made of cofactors, it exists for a flattened mesh too.
fn normal_matrix(matrix: &Mat3A) -> Mat3A {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = *matrix;
    let outwards = if matrix.determinant() < 0.0 { -1.0 } else { 1.0 };
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * outwards
}

//! A workload's scene as a plain list of surfaces, each known by its index.

use bevy_math::{DQuat, DVec3, Quat, Vec2, Vec3};
use planecast::{Geometry, Hit, Mesh, Plane, Ray, Rect, Scene, ShapeId};

use crate::trial::Found;

/// The built-in scenes hold one kind of shape, with centred pivots, no scale, and meshes unmoved.
pub enum Surfaces {
    Planes(Vec<Plane>),
    Rects(Vec<Rect>),
    Mesh(Mesh),
}

impl Surfaces {
    pub fn of(scene: &Scene) -> Self {
        let (mut planes, mut rects) = (Vec::new(), Vec::new());
        for (_, shape) in scene.iter() {
            match shape.geometry() {
                Geometry::Plane(plane) => planes.push(*plane),
                Geometry::Rect(rect) => rects.push(*rect),
                Geometry::Mesh(mesh, _) => return Self::Mesh(mesh.clone()),
                other => unreachable!("no workload has {other:?}"),
            }
        }
        if rects.is_empty() { Self::Planes(planes) } else { Self::Rects(rects) }
    }

    /// Every triangle, with the index of its surface.
    pub fn triangles(&self) -> Vec<(u32, [[f32; 3]; 3])> {
        let count = match self {
            Self::Planes(_) => 0,
            Self::Rects(rects) => rects.len(),
            Self::Mesh(mesh) => mesh.triangles().len(),
        };
        let of_surface = |index| self.triangles_of(index).into_iter().map(move |it| (index, it));
        (0..count as u32).flat_map(of_surface).collect()
    }

    /// A rectangle is split along the same diagonal as a quad of Embree's.
    pub fn triangles_of(&self, index: u32) -> Vec<[[f32; 3]; 3]> {
        match self {
            Self::Planes(_) => vec![],
            Self::Rects(rects) => {
                let [a, b, c, d] = corners(&rects[index as usize]);
                vec![[a, b, d], [c, d, b]]
            }
            Self::Mesh(mesh) => vec![triangle(mesh, index)],
        }
    }

    /// The unit normal of the surface's front.
    pub fn normal(&self, index: u32) -> DVec3 {
        match self {
            Self::Planes(planes) => wide(planes[index as usize].normal()).normalize(),
            Self::Rects(rects) => pose(&rects[index as usize]).1 * DVec3::NEG_Z,
            Self::Mesh(mesh) => {
                let [a, b, c] = triangle(mesh, index).map(wide);
                (b - a).cross(c - a).normalize()
            }
        }
    }

    /// An answer as a hit for `verify`. Peers are asked for neither uv nor face, so those are
    /// worked out here, from the exact crossing held within the surface's bounds.
    pub fn hit(&self, ray: &Ray, Found { t, index }: Found) -> Hit {
        let (origin, direction) = (wide(ray.origin()), wide(ray.direction()));
        let normal = self.normal(index);
        let crossing_from = |point: DVec3| {
            origin - point + direction * ((point - origin).dot(normal) / direction.dot(normal))
        };
        let (shape, primitive, uv) = match self {
            Self::Planes(_) => (index, 0, [0.0; 2]),
            Self::Rects(rects) => {
                let (position, rotation) = pose(&rects[index as usize]);
                let half = Vec2::from(rects[index as usize].size()).as_dvec2() / 2.0;
                let local = (rotation.inverse() * crossing_from(position)).truncate();
                (index, 0, local.clamp(-half, half).to_array())
            }
            Self::Mesh(mesh) => {
                let [a, b, c] = triangle(mesh, index).map(wide);
                let (point, area) = (crossing_from(a), (b - a).cross(c - a).length());
                let parts = [point.cross(c - a), (b - a).cross(point)];
                (0, index, parts.map(|part| (part.dot(normal) / area).clamp(0.0, 1.0)))
            }
        };
        let is_front = direction.dot(normal) < 0.0;
        Hit::new(ShapeId::new(shape), primitive, t, uv.map(|value| value as f32), is_front)
    }
}

/// In order around the rectangle, each rounded once.
pub fn corners(rect: &Rect) -> [[f32; 3]; 4] {
    let (position, rotation) = pose(rect);
    let [x, y] = rect.size().map(|side| f64::from(side) / 2.0);
    [(-x, -y), (x, -y), (x, y), (-x, y)]
        .map(|(x, y)| (position + rotation * DVec3::new(x, y, 0.0)).as_vec3().to_array())
}

pub fn wide(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

fn pose(rect: &Rect) -> (DVec3, DQuat) {
    let transform = rect.transform();
    (wide(transform.position()), Quat::from_array(transform.rotation()).as_dquat().normalize())
}

fn triangle(mesh: &Mesh, index: u32) -> [[f32; 3]; 3] {
    mesh.triangles()[index as usize].map(|vertex| mesh.vertices()[vertex as usize])
}

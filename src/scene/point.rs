//! Where a hit is. The `t` of a ray from afar is too coarse to say, so its point is moved onto the surface.

use super::{Contact, Geometry, Heightfield, Hit, Scene};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::{Collider, Plane, Ray};

/// Below this cosine with the normal, moving a point along its ray would take it far.
const GRAZING: f64 = 1.0 / 16.0;
/// What f64 may leave of a weight that is zero.
const LEAST_WEIGHT: f64 = -1e-9;

/// The plane of a surface near some point, in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facet {
    pub anchor: Vector,
    /// Of length 1.
    pub normal: Vector,
}

impl Facet {
    pub fn new([anchor, normal]: [Vector; 2]) -> Option<Self> {
        let length = double::length(normal);
        (length > 0.0).then(|| Self { anchor, normal: normal.map(|it| it / length) })
    }

    pub fn of_plane(plane: &Plane) -> Option<Self> {
        Self::of_equation(widen(plane.normal()), plane.distance().into())
    }

    pub fn of_equation(normal: Vector, distance: f64) -> Option<Self> {
        let share = -distance / double::dot(normal, normal);
        Self::new([double::scale(normal, share), normal])
    }

    pub fn of_triangle(corners: [Vector; 3]) -> Option<Self> {
        Self::new([corners[0], double::triangle_normal(corners)])
    }

    pub fn height(&self, point: Vector) -> f64 {
        double::dot(self.normal, double::sub(point, self.anchor))
    }

    /// Moves `point` into the plane: along the ray where it can, so that the coordinates which the
    /// ray does not change keep their bits.
    pub fn settle(&self, point: Vector, direction: Vector) -> Vector {
        let Self { anchor, normal } = *self;
        let is_steep = double::dot(normal, direction).abs() > GRAZING * double::length(direction);
        let way = if is_steep { direction } else { normal };
        let shift = double::scale(way, self.height(point) / double::dot(normal, way));
        let mut point = double::sub(point, shift);
        // A level surface leaves no trace of the shift's own rounding.
        let is_level =
            |&axis: &usize| normal[(axis + 1) % 3] == 0.0 && normal[(axis + 2) % 3] == 0.0;
        (0..3).filter(is_level).for_each(|axis| point[axis] = anchor[axis] + 0.0);
        point
    }
}

impl Scene {
    /// Where `ray` hit, or `None` for a miss.
    ///
    /// Unlike [`Ray::point_at`], it lies on the surface to within its own rounding however far the
    /// ray came. So another ray can leave from it, and a segment can end at it.
    ///
    /// For a sphere cast it is the point of contact. For a [closest point](crate::ask::Closest), `ray`
    /// is any that starts at the point which was asked about.
    pub fn point_at(&self, ray: &Ray, hit: &Hit) -> Option<[f32; 3]> {
        self.locate(ray, hit).map(narrow)
    }

    pub(super) fn locate(&self, ray: &Ray, hit: &Hit) -> Option<Vector> {
        if hit.contact() != Contact::Ray {
            return self.contact_point(ray, hit);
        }
        let (entry, direction) = (self.store.shapes.entry(hit.shape()?)?, widen(ray.direction()));
        let rough = double::add(widen(ray.origin()), double::scale(direction, hit.t.into()));
        let settle = |point, facet: Option<Facet>| Some(facet?.settle(point, direction));
        let record = || self.store.records.get(entry.slot as usize);
        match entry.shape.geometry() {
            Geometry::Plane(plane) => settle(rough, Facet::of_plane(plane)),
            Geometry::Rect(_) => settle(rough, Facet::of_plane(&record()?.rect().plane)),
            Geometry::Mesh(mesh, transform)
            | Geometry::Heightfield(Heightfield(mesh), transform) => {
                let corners =
                    mesh.corners(hit.primitive)?.map(widen).map(transform.local_to_world());
                let point = settle(rough, Facet::of_triangle(corners));
                point.filter(|&it| holds(corners, it)).or_else(|| Some(blend(corners, hit.uv())))
            }
            Geometry::Collider(Collider::Box { .. }, _) => {
                let (frame, face) = (record()?.collider_frame(), hit.primitive);
                let plane = (face < 6).then(|| frame.face_plane(face))?;
                Some(frame.clamped_to_face(face, settle(rough, Facet::new(plane))?))
            }
            Geometry::Collider(..) => {
                // Newton's method, which a small sphere needs if the ray came from afar.
                let frame = record()?.collider_frame();
                let step = |point, _| settle(point, Facet::new(frame.tangent_plane(point)));
                (0..4).try_fold(rough, step).or(Some(rough))
            }
        }
    }
}

/// Whether a point in a triangle's plane is within it.
fn holds(corners @ [a, b, c]: [Vector; 3], point: Vector) -> bool {
    let normal = double::triangle_normal(corners);
    let least = LEAST_WEIGHT * double::dot(normal, normal);
    [[point, b, c], [a, point, c], [a, b, point]]
        .into_iter()
        .all(|part| double::dot(double::triangle_normal(part), normal) >= least)
}

fn blend([a, b, c]: [Vector; 3], [u, v]: [f32; 2]) -> Vector {
    let towards = |corner, weight: f32| double::scale(double::sub(corner, a), weight.into());
    double::add(a, double::add(towards(b, u), towards(c, v)))
}

//! Where a hit is. The `t` of a ray from afar is too coarse to say, so its point is moved onto the surface.

use super::{Contact, Geometry, Hit, PlacedMesh, Scene};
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
        settle([self.anchor, self.normal], point, direction)
    }
}

/// [`Facet::settle`] for a normal of any length but zero.
#[inline(always)]
fn settle([anchor, normal]: [Vector; 2], point: Vector, direction: Vector) -> Vector {
    let (climb, square) = (double::dot(normal, direction), double::dot(normal, normal));
    let is_steep = climb * climb > GRAZING * GRAZING * square * double::dot(direction, direction);
    let (way, rise) = if is_steep { (direction, climb) } else { (normal, square) };
    let height = double::dot(normal, double::sub(point, anchor));
    let mut point = double::sub(point, double::scale(way, height / rise));
    // A level surface leaves no trace of the shift's own rounding.
    let [x, y, z] = normal.map(|it| it == 0.0);
    for (axis, is_level) in [y & z, z & x, x & y].into_iter().enumerate() {
        point[axis] = if is_level { anchor[axis] + 0.0 } else { point[axis] };
    }
    point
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
        let rough = rough(ray, hit);
        let settle = |point, facet: Option<Facet>| Some(facet?.settle(point, direction));
        let record = || self.store.records.get(entry.slot as usize);
        match entry.shape.geometry() {
            Geometry::Plane(plane) => settle(rough, Facet::of_plane(plane)),
            Geometry::Rect(_) => settle(rough, Facet::of_plane(&record()?.rect().plane)),
            mesh @ (Geometry::Mesh(..) | Geometry::Heightfield(..)) => {
                PlacedMesh::of(mesh)?.locate(ray, hit)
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

impl PlacedMesh<'_> {
    /// Where a ray hit it.
    #[inline(always)]
    pub fn locate(&self, ray: &Ray, hit: &Hit) -> Option<Vector> {
        let (corners, direction) = (self.corners(hit.primitive)?, widen(ray.direction()));
        let normal = double::triangle_normal(corners);
        let point = settle([corners[0], normal], rough(ray, hit), direction);
        let is_sound = normal != [0.0; 3] && holds(corners, normal, point);
        Some(if is_sound { point } else { blend(corners, hit.uv()) })
    }
}

#[inline(always)]
fn rough(ray: &Ray, hit: &Hit) -> Vector {
    double::add(widen(ray.origin()), double::scale(widen(ray.direction()), hit.t.into()))
}

/// Whether a point in a triangle's plane is within it.
#[inline(always)]
fn holds([a, b, c]: [Vector; 3], normal: Vector, point: Vector) -> bool {
    let least = LEAST_WEIGHT * double::dot(normal, normal);
    let is_in = |part| double::dot(double::triangle_normal(part), normal) >= least;
    is_in([point, b, c]) & is_in([a, point, c]) & is_in([a, b, point])
}

fn blend([a, b, c]: [Vector; 3], [u, v]: [f32; 2]) -> Vector {
    let towards = |corner, weight: f32| double::scale(double::sub(corner, a), weight.into());
    double::add(a, double::add(towards(b, u), towards(c, v)))
}

//! The normals of hits, worked out on the host in f64.

use super::record::ShapeRecord;
use super::{Contact, Geometry, Hit, PlacedMesh, Scene};
use crate::geometry::double::{self, Vector, narrow, widen};
use crate::geometry::{Collider, Crossing, Ray};

impl Scene {
    /// The unit normal in the world of the front of the surface that `ray` hit, or `None` for a miss.
    ///
    /// Negate it when [`Hit::is_front`] is false to get the side that the ray met. A sphere cast's
    /// normal runs from the contact to the sphere's centre, whichever side that is on.
    pub fn normal_at(&self, ray: &Ray, hit: &Hit) -> Option<[f32; 3]> {
        if hit.contact() == Contact::Ray {
            return self.unit_normal(Some(ray), hit);
        }
        let side = if hit.contact() == Contact::Sphere && !hit.is_front() { -1.0 } else { 1.0 };
        match self.contact_normal(ray, hit) {
            Some(normal) => Some(narrow(double::unit(normal))),
            None => Some(self.unit_normal(None, hit)?.map(|it| side * it)),
        }
    }

    /// [`Scene::normal_at`] without the ray. It is `None` on a sphere or a capsule too, and for a
    /// sphere cast, where a hit alone does not say which way the normal points.
    pub fn normal(&self, hit: &Hit) -> Option<[f32; 3]> {
        self.unit_normal(None, hit).filter(|_| hit.contact() != Contact::Sphere)
    }

    fn unit_normal(&self, ray: Option<&Ray>, hit: &Hit) -> Option<[f32; 3]> {
        let entry = self.store.shapes.entry(hit.shape()?)?;
        let frame = || self.store.records.get(entry.slot as usize).map(ShapeRecord::collider_frame);
        let normal: Vector = match entry.shape.geometry() {
            Geometry::Plane(plane) => widen(plane.normal()),
            Geometry::Rect(rect) => double::scale(rect.frame().axes()[2], -1.0),
            mesh @ (Geometry::Mesh(..) | Geometry::Heightfield(..)) => {
                PlacedMesh::of(mesh)?.normal(hit.primitive)?
            }
            Geometry::Collider(Collider::Box { .. }, _) => frame()?.face_normal(hit.primitive)?,
            Geometry::Collider(..) => {
                let crossing = Crossing { t: hit.t, uv: hit.uv(), front: hit.is_front() };
                frame()?.round_normal(ray?, &crossing)
            }
        };
        rounded_unit(normal)
    }
}

impl PlacedMesh<'_> {
    /// [`Scene::normal_at`] for any hit on it but a sphere's.
    #[inline(always)]
    pub fn normal_at(&self, hit: &Hit) -> Option<[f32; 3]> {
        rounded_unit(self.normal(hit.primitive)?)
    }
}

#[inline(always)]
fn rounded_unit(normal: Vector) -> Option<[f32; 3]> {
    let length = double::length(normal);
    (length > 0.0).then(|| narrow(double::scale(normal, length.recip())))
}

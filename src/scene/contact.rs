//! Where a sphere's hit or a closest point lies. It is worked out again from the centre, in f64, since
//! `uv` is too coarse for a large triangle.

use super::{Contact, Geometry, Hit, Scene};
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::{Piece, Ray};

impl Scene {
    /// The point of a hit that is not a ray's.
    pub(super) fn contact_point(&self, ray: &Ray, hit: &Hit) -> Option<Vector> {
        let centre = centre(ray, hit);
        Some(double::add(centre, self.touched(centre, hit)?.foot().at))
    }

    /// Its normal, at any length. That of a flat face is left to the caller.
    pub(super) fn contact_normal(&self, ray: &Ray, hit: &Hit) -> Option<Vector> {
        let piece = self.touched(centre(ray, hit), hit)?;
        let (foot, is_sphere) = (piece.foot(), hit.contact() == Contact::Sphere);
        // A rounded `t` may carry a very small sphere's centre through the surface.
        let blur = f64::from(f32::EPSILON * hit.t) * double::length(widen(ray.direction()));
        match piece {
            _ if is_sphere && foot.gap.abs() > blur => Some(double::scale(foot.at, -1.0)),
            Piece::Capsule { .. } => Some(piece.normal()),
            _ => None,
        }
    }

    /// The piece that a hit is on, as it is seen from `centre`.
    #[inline]
    fn touched(&self, centre: Vector, hit: &Hit) -> Option<Piece> {
        let geometry = self.get(hit.shape()?)?.geometry();
        if let Geometry::Mesh(mesh, transform) = geometry {
            let corners = mesh.corners(hit.primitive)?.map(widen).map(transform.local_to_world());
            return Some(Piece::Triangle(corners).seen_from(centre));
        }
        let mut best = (f64::INFINITY, None);
        geometry.for_each_piece(centre, |piece, _| {
            let gap = piece.foot().gap;
            if gap < best.0 {
                best = (gap, Some(piece));
            }
        });
        best.1
    }
}

fn centre(ray: &Ray, hit: &Hit) -> Vector {
    double::add(widen(ray.origin()), double::scale(widen(ray.direction()), hit.travel().into()))
}

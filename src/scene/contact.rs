//! Where a sphere's hit or a closest point lies. Unless its `uv` tells that well enough, it is worked out
//! again from the centre, in f64.

use super::{Contact, Geometry, Hit, Mesh, Scene};
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::matrix::{self, Matrix};
use crate::geometry::{Affine, Piece, Ray};

/// A `uv` is fine enough on a triangle of up to this many times the point's own coordinates.
const LARGEST_BLENDED: f64 = 4.0;

/// A mesh with its way into the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedMesh<'a> {
    mesh: &'a Mesh,
    placement: Affine,
    /// Takes a triangle's normal into the world. That of a mirrored mesh keeps pointing outwards.
    for_normals: Matrix,
    /// The square of its largest scale.
    gain: f64,
}

impl<'a> PlacedMesh<'a> {
    pub fn of(geometry: &'a Geometry) -> Option<Self> {
        let (mesh, transform) = geometry.placed_mesh()?;
        let (columns, translation) = (transform.columns(), widen(transform.position()));
        let gain = double::max_abs(columns.map(square));
        let outwards = if transform.is_mirrored() { -1.0 } else { 1.0 };
        let for_normals = matrix::cofactors(&columns).map(|it| double::scale(it, outwards));
        Some(Self { mesh, placement: Affine { columns, translation }, for_normals, gain })
    }

    #[inline(always)]
    fn own_corners(&self, triangle: u32) -> Option<[Vector; 3]> {
        let [a, b, c] = self.mesh.corners(triangle)?;
        Some([widen(a), widen(b), widen(c)])
    }

    #[inline(always)]
    pub fn corners(&self, triangle: u32) -> Option<[Vector; 3]> {
        let ([a, b, c], it) = (self.own_corners(triangle)?, &self.placement);
        Some([it.apply(a), it.apply(b), it.apply(c)])
    }

    /// That of a triangle's front, at any length.
    #[inline(always)]
    pub fn normal(&self, triangle: u32) -> Option<Vector> {
        Some(double::along(&self.for_normals, double::triangle_normal(self.own_corners(triangle)?)))
    }

    /// The point at a hit's `uv`, unless the rounding of that would show.
    #[inline(always)]
    pub fn blend(&self, hit: &Hit) -> Option<Vector> {
        let [a, b, c] = self.own_corners(hit.primitive)?;
        let first = double::scale(double::sub(b, a), hit.u.into());
        let second = double::scale(double::sub(c, a), hit.v.into());
        let point = self.placement.apply(double::add(a, double::add(first, second)));
        let way = self.gain * (square(first) + square(second));
        (way <= LARGEST_BLENDED.powi(2) * square(point)).then_some(point)
    }
}

#[inline(always)]
fn square(vector: Vector) -> f64 {
    double::dot(vector, vector)
}

impl Scene {
    /// The point of a hit that is not a ray's.
    pub(super) fn contact_point(&self, ray: &Ray, hit: &Hit) -> Option<Vector> {
        let centre = centre(ray, hit);
        let blended = || PlacedMesh::of(self.get(hit.shape()?)?.geometry())?.blend(hit);
        blended().or_else(|| Some(double::add(centre, self.touched(centre, hit)?.foot().at)))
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
            _ if is_sphere && hit.t > 0.0 => {
                let climb = double::dot(piece.normal(), widen(ray.direction()));
                (climb != 0.0).then(|| double::scale(piece.normal(), -climb.signum()))
            }
            _ => None,
        }
    }

    /// The piece that a hit is on, as it is seen from `centre`.
    #[inline]
    fn touched(&self, centre: Vector, hit: &Hit) -> Option<Piece> {
        let geometry = self.get(hit.shape()?)?.geometry();
        if let Some(mesh) = PlacedMesh::of(geometry) {
            return Some(Piece::Triangle(mesh.corners(hit.primitive)?).seen_from(centre));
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

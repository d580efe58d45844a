//! Shapes as convex pieces in f64, for questions about distance.

use std::array::from_fn;

use super::point::Facet;
use super::{Geometry, Query, Scene, ShapeId, Store};
use crate::error::{Flaw, Result};
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::matrix::{self, Matrix};
use crate::geometry::{Collider, Piece, Transform};

/// The squares of a round shape's axes may differ by this share. The rest is put down to rounding.
const MOST_UNEVEN: f64 = 1.0 / (1 << 17) as f64;

impl Geometry {
    /// Calls `visit` with each piece as it is seen from `point`, and its primitive. A mesh has none here.
    #[inline]
    pub(crate) fn for_each_piece(&self, point: Vector, mut visit: impl FnMut(Piece, u32)) {
        let mut quad = |[a, b, c, d]: [Vector; 4], primitive| {
            visit(Piece::Triangle([a, b, c]), primitive);
            visit(Piece::Triangle([a, c, d]), primitive);
        };
        match self {
            Self::Mesh(..) | Self::Heightfield(..) => {}
            Self::Plane(plane) => {
                if let Some(facet @ Facet { normal, .. }) = Facet::of_plane(plane) {
                    visit(Piece::Plane { normal, height: facet.height(point) }, 0);
                }
            }
            Self::Rect(rect) => {
                let [a, b, d, c] = rect.corners().map(|it| double::sub(it, point));
                let back = double::dot(double::triangle_normal([a, b, c]), rect.frame().axes()[2]);
                quad(if back > 0.0 { [a, d, c, b] } else { [a, b, c, d] }, 0);
            }
            Self::Collider(collider, transform) => {
                let (columns, extents) = (transform.columns(), collider.extents());
                let centre = double::sub(widen(transform.position()), point);
                let place = |local| double::add(centre, double::along(&columns, local));
                if !collider.is_box() {
                    let ends = [-1.0, 1.0].map(|side| place([0.0, side * extents[1], 0.0]));
                    let radius = extents[0] * double::length(columns[0]);
                    return visit(Piece::Capsule { ends, radius }, 0);
                }
                let corners: [Vector; 8] = from_fn(|corner| {
                    place(from_fn(|i| if corner >> i & 1 == 0 { -extents[i] } else { extents[i] }))
                });
                for face in 0..6 {
                    let [out, x, y] = from_fn(|i| 1 << ((face / 2 + i) % 3));
                    let is_turned = (face % 2 == 0) != transform.is_mirrored();
                    let (x, y) = if is_turned { (y, x) } else { (x, y) };
                    quad([0, x, x + y, y].map(|it| corners[face % 2 * out + it]), face as u32);
                }
            }
        }
    }

    /// Whether it is a box with `point` in it. A capsule's piece tells that by itself.
    #[inline]
    pub(crate) fn is_box_around(&self, point: Vector) -> bool {
        let Self::Collider(collider @ Collider::Box { .. }, transform) = self else { return false };
        let offset = double::sub(point, widen(transform.position()));
        let rows = matrix::inverse_rows(&transform.columns());
        rows.iter()
            .zip(collider.extents())
            .all(|(&row, most)| double::dot(row, offset).abs() < most)
    }

    /// Whether it is a sphere or a capsule that is no longer round.
    pub(crate) fn is_stretched(&self) -> bool {
        matches!(self, Self::Collider(collider, transform) if !collider.is_box() && !is_even(transform))
    }
}

fn is_even(transform: &Transform) -> bool {
    let columns: Matrix = transform.columns();
    let square = double::dot(columns[0], columns[0]);
    (0..3).flat_map(|i| (i..3).map(move |j| (i, j))).all(|(i, j)| {
        let expected = if i == j { square } else { 0.0 };
        (double::dot(columns[i], columns[j]) - expected).abs() <= MOST_UNEVEN * square
    })
}

impl Store {
    /// The stretched shapes, each with its layers.
    fn stretched(&self) -> &[(ShapeId, u32)] {
        self.stretched.get_or_init(|| {
            let shapes = self.shapes.iter().filter(|(_, it)| it.geometry().is_stretched());
            shapes.map(|(id, shape)| (id, shape.layers())).collect()
        })
    }
}

impl Scene {
    /// Refuses a question about distance if it would need that to an ellipsoid.
    pub(crate) fn check_for(&self, query: &Query) -> Result<()> {
        if query.is_of_rays() || self.store.colliders == 0 {
            return Ok(());
        }
        let stretched = self.store.stretched().iter().find(|it| it.1 & query.mask() != 0);
        stretched.map_or(Ok(()), |&(id, _)| {
            let problem = format!(
                "of {id} is uneven, and a stretched sphere or capsule has no distances; scale it \
                 alike on every axis, give its rotation seven digits, make it a mesh, or leave it \
                 out by one mask for the whole query"
            );
            Err(Flaw::new("scale", problem).of("scene"))
        })
    }
}

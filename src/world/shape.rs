//! A shape in f64, and the f32 shapes that stand for it.

use std::sync::Arc;

use super::mesh::WorldMesh;
use super::part::Part;
use super::placement::Placement;
use crate::geometry::{Aabb, Collider, Origin, Rect, Transform};
use crate::scene::{Geometry, Shape, ShapeId};

/// The surface of a [`WorldShape`]. Each is hit as its [`Geometry`] is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WorldGeometry {
    /// The endless plane n·x + d = 0, as `[nx, ny, nz, d]`. It takes no placement.
    Plane([f64; 4]),
    /// A rectangle. The shape's placement stands in for its transform.
    Rect(Rect),
    /// A sphere, a capsule or a box.
    Collider(Collider),
    /// Triangles, or a heightfield.
    Mesh(WorldMesh),
}

impl WorldGeometry {
    /// Any geometry but a mesh, by its `type` in a scene file and its numbers.
    pub fn of_kind(kind: &str, sizes: &[f64]) -> Option<Self> {
        let rounded = Vec::from_iter(sizes.iter().map(|&size| size as f32));
        Some(match (kind, &rounded[..]) {
            ("plane", _) => Self::Plane(sizes.try_into().ok()?),
            ("rect", &[width, height]) => Rect::new([width, height]).into(),
            ("rect", &[width, height, x, y, left, bottom, right, top]) => {
                Rect::new([width, height])
                    .with_pivot([x, y])
                    .with_padding([left, bottom, right, top])
                    .into()
            }
            ("sphere", &[radius]) => Collider::Sphere { radius }.into(),
            ("capsule", &[radius, height]) => Collider::Capsule { radius, height }.into(),
            ("box", &[x, y, z]) => Collider::Box { size: [x, y, z] }.into(),
            _ => return None,
        })
    }
}

/// A [`Shape`] of a [`World`](super::World).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldShape {
    /// Its surface.
    pub geometry: WorldGeometry,
    /// Where it is.
    pub placement: Placement,
    /// See [`Shape::with_layers`].
    pub layers: u32,
    /// See [`Shape::with_order`].
    pub order: i32,
    /// See [`Shape::with_clip`].
    pub clip: Option<ShapeId>,
    /// See [`Shape::with_two_sided`].
    pub is_two_sided: bool,
    /// See [`Shape::with_transmittance`].
    pub transmittance: f32,
    /// Any text. A file's may hold control characters, so escape it for a terminal.
    pub name: Option<Arc<str>>,
}

impl WorldShape {
    /// A shape on layer 1, with no name.
    pub fn new(geometry: impl Into<WorldGeometry>, placement: Placement) -> Self {
        let geometry = geometry.into();
        Self {
            geometry,
            placement,
            layers: 1,
            order: 0,
            clip: None,
            is_two_sided: false,
            transmittance: 0.0,
            name: None,
        }
    }

    /// Its mesh, if it is one.
    pub fn mesh(&self) -> Option<&WorldMesh> {
        if let WorldGeometry::Mesh(mesh) = &self.geometry { Some(mesh) } else { None }
    }

    pub(super) fn plane(&self) -> Option<[f64; 4]> {
        if let WorldGeometry::Plane(plane) = self.geometry { Some(plane) } else { None }
    }

    /// One for each piece of a mesh, none for a plane, and otherwise one.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let affine = self.placement.affine();
        let Some(mesh) = self.mesh() else {
            let mut bounds = Aabb::EMPTY;
            self.grow(&mut bounds);
            return Vec::from_iter(self.plane().is_none().then(|| Part::new(bounds, 0)));
        };
        let pieces = mesh.0.pieces.iter();
        pieces.map(|it| Part::new(it.core.placed(&affine), it.mesh.triangle_count())).collect()
    }

    /// Has `bounds` hold it.
    pub(super) fn grow(&self, bounds: &mut Aabb) {
        let affine = self.placement.affine();
        match self.mesh() {
            Some(mesh) => mesh.0.pieces.iter().for_each(|piece| piece.grow(bounds, &affine)),
            None => self.rounded(0, Origin::ZERO).geometry().grow(bounds, &affine),
        }
    }

    /// One of its [parts](Self::parts), in a scene at `origin`.
    pub(super) fn rounded(&self, part: usize, origin: Origin) -> Shape {
        let transform = |zero| self.placement.transform(zero, origin);
        self.like(match &self.geometry {
            &WorldGeometry::Plane([x, y, z, d]) => Geometry::Plane(origin.plane([x, y, z], d)),
            WorldGeometry::Rect(rect) => {
                Geometry::Rect(rect.with_transform(transform(Origin::ZERO)))
            }
            WorldGeometry::Collider(it) => Geometry::Collider(*it, transform(Origin::ZERO)),
            WorldGeometry::Mesh(mesh) => {
                let piece = &mesh.0.pieces[part];
                piece.mesh.geometry(transform(piece.zero))
            }
        })
    }

    /// `geometry` with this shape's layers, order, clip and material.
    pub(super) fn like(&self, geometry: Geometry) -> Shape {
        let shape = Shape::from(geometry).with_layers(self.layers).with_order(self.order);
        let shape = shape.with_clip(self.clip).with_two_sided(self.is_two_sided);
        shape.with_transmittance(self.transmittance)
    }
}

impl From<WorldGeometry> for WorldShape {
    fn from(geometry: WorldGeometry) -> Self {
        Self::new(geometry, Placement::IDENTITY)
    }
}

impl From<Rect> for WorldGeometry {
    fn from(rect: Rect) -> Self {
        Self::Rect(rect.with_transform(Transform::IDENTITY))
    }
}

impl From<Collider> for WorldGeometry {
    fn from(collider: Collider) -> Self {
        Self::Collider(collider)
    }
}

impl From<WorldMesh> for WorldGeometry {
    fn from(mesh: WorldMesh) -> Self {
        Self::Mesh(mesh)
    }
}

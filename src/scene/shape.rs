use std::fmt;

use bytemuck::bytes_of;

use super::{Heightfield, Mesh};
use crate::geometry::{Collider, Plane, Rect, Transform};

/// Names a shape in its scene. Ids count from 0 in order of insertion and are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShapeId(pub(crate) u32);

impl ShapeId {
    /// The id with this number.
    pub const fn new(index: u32) -> Self {
        Self(index)
    }

    /// The id's number: how many shapes were added before this one.
    pub const fn index(self) -> u32 {
        self.0
    }
}

impl fmt::Display for ShapeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shape {}", self.0)
    }
}

/// The surface of a [`Shape`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Geometry {
    /// An infinite plane, used as given. It is hit at `t > 0`.
    Plane(Plane),
    /// A rectangle. It is hit at `t >= 0`.
    Rect(Rect),
    /// A mesh and where it is placed. It is hit at `t >= 0`.
    Mesh(Mesh, Transform),
    /// A heightfield and where it is placed. It is hit as its mesh would be.
    Heightfield(Heightfield, Transform),
    /// A sphere, a capsule or a box, and where it is placed. It is hit at `t >= 0`.
    Collider(Collider, Transform),
}

impl Geometry {
    pub(crate) fn mesh(&self) -> Option<&Mesh> {
        self.placed_mesh().map(|(mesh, _)| mesh)
    }

    /// That of a heightfield too.
    #[inline]
    pub(crate) fn placed_mesh(&self) -> Option<(&Mesh, &Transform)> {
        match self {
            Self::Mesh(mesh, at) | Self::Heightfield(Heightfield(mesh), at) => Some((mesh, at)),
            _ => None,
        }
    }

    /// A plane stays where it is.
    pub(super) fn move_to(&mut self, transform: &Transform) {
        match self {
            Self::Plane(_) => {}
            Self::Rect(rect) => *rect = rect.with_transform(*transform),
            Self::Mesh(_, old) | Self::Heightfield(_, old) | Self::Collider(_, old) => {
                *old = *transform
            }
        }
    }
}

impl Collider {
    /// A shape that puts this collider at `transform`, which may mirror, stretch or shear it.
    ///
    /// One that is flattened on one axis keeps its area, and on two it cannot be hit.
    pub fn placed(self, transform: Transform) -> Shape {
        Geometry::Collider(self, transform).into()
    }
}

/// A plane, a rectangle, or a placed mesh, heightfield or collider, with its layers, draw order and clip.
///
/// ```
/// use planecast::{Rect, Scene, Shape};
///
/// let mut scene = Scene::new();
/// let window = scene.add(Rect::new([300.0, 200.0]))?;
/// scene.add(Shape::from(Rect::new([300.0, 900.0])).with_order(1).with_clip(window))?;
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Shape {
    pub(super) geometry: Geometry,
    layers: u32,
    order: i32,
    clip: Option<ShapeId>,
    is_two_sided: bool,
    transmittance: f32,
}

impl Shape {
    /// Sets the layer bits that a query's mask is tested against. The default is 1.
    #[must_use]
    pub fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the draw order: larger is on top. The default is 0.
    #[must_use]
    pub fn with_order(self, order: i32) -> Self {
        Self { order, ..self }
    }

    /// Lets a rectangle be hit only where the ray also hits the unpadded area of an earlier one,
    /// and that one's clip in turn, whatever their layers or facing.
    #[must_use]
    pub fn with_clip(self, clip: impl Into<Option<ShapeId>>) -> Self {
        Self { clip: clip.into(), ..self }
    }

    /// Lets its back faces be hit even by a query that culls them, as for a leaf or a fence.
    #[must_use]
    pub fn with_two_sided(self, is_two_sided: bool) -> Self {
        Self { is_two_sided, ..self }
    }

    /// Sets the share of light that passes through it, from 0 to 1. The default is 0.
    ///
    /// Only an exposure heeds it. To every other question the shape is as solid as before.
    #[must_use]
    pub fn with_transmittance(self, transmittance: f32) -> Self {
        Self { transmittance, ..self }
    }

    /// The share of light that passes through it.
    pub fn transmittance(&self) -> f32 {
        self.transmittance
    }

    pub(crate) fn is_transparent(&self) -> bool {
        self.transmittance > 0.0
    }

    /// Whether no query culls its back faces.
    pub fn is_two_sided(&self) -> bool {
        self.is_two_sided
    }

    /// The surface.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The layer bits.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// The draw order.
    pub fn order(&self) -> i32 {
        self.order
    }

    /// The rectangle that clips this one.
    pub fn clip(&self) -> Option<ShapeId> {
        self.clip
    }

    /// Where the shape is. A plane has no transform.
    pub fn transform(&self) -> Option<Transform> {
        match &self.geometry {
            Geometry::Plane(_) => None,
            Geometry::Rect(rect) => Some(rect.transform()),
            Geometry::Mesh(_, at) | Geometry::Heightfield(_, at) | Geometry::Collider(_, at) => {
                Some(*at)
            }
        }
    }

    /// Whether the two are equal in every way. Meshes must be clones of one.
    pub(super) fn is(&self, other: &Self) -> bool {
        let is_alike = match (&self.geometry, &other.geometry) {
            (Geometry::Plane(a), Geometry::Plane(b)) => bytes_of(a) == bytes_of(b),
            (Geometry::Rect(a), Geometry::Rect(b)) => a == b,
            (Geometry::Collider(a, at), Geometry::Collider(b, bt)) => a == b && at == bt,
            (a, b) => a
                .placed_mesh()
                .zip(b.placed_mesh())
                .is_some_and(|((a, at), (b, bt))| a.0.id == b.0.id && at == bt),
        };
        let settings =
            |it: &Self| (it.layers, it.order, it.clip, it.is_two_sided, it.transmittance);
        is_alike && settings(self) == settings(other)
    }
}

impl From<Geometry> for Shape {
    fn from(geometry: Geometry) -> Self {
        Self { geometry, layers: 1, order: 0, clip: None, is_two_sided: false, transmittance: 0.0 }
    }
}

impl From<Plane> for Shape {
    fn from(plane: Plane) -> Self {
        Geometry::Plane(plane).into()
    }
}

impl From<Rect> for Shape {
    fn from(rect: Rect) -> Self {
        Geometry::Rect(rect).into()
    }
}

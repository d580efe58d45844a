use std::fmt;

use super::Mesh;
use crate::geometry::{Plane, Rect, Transform};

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
}

/// A plane, a rectangle or a placed mesh, with its layers, draw order and clip.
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

    /// Where a rectangle or a mesh is. A plane has no transform.
    pub fn transform(&self) -> Option<Transform> {
        match &self.geometry {
            Geometry::Plane(_) => None,
            Geometry::Rect(rect) => Some(rect.transform()),
            Geometry::Mesh(_, transform) => Some(*transform),
        }
    }
}

impl From<Geometry> for Shape {
    fn from(geometry: Geometry) -> Self {
        Self { geometry, layers: 1, order: 0, clip: None }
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

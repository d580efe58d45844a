//! Where a user puts a shape, in f64, and where that is in a scene that has an origin.

use glam::{DAffine3, DMat3, DMat4, DVec3, DVec4};
use planecast::{Geometry, Origin, Scene, Shape, Transform};
use pyo3::prelude::*;

use crate::errors::{OrRaise, invalid};

/// Unit axes that span less volume than this have no inverse in f32.
const LEAST_VOLUME: f64 = 1e-7;
/// Unit axes that span less than this may have a scene build a copy of the mesh.
const SKEWED_VOLUME: f64 = 0.1;

/// From a shape's own coordinates to the world's.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement(DAffine3);

impl Placement {
    pub const IDENTITY: Self = Self(DAffine3::IDENTITY);

    pub fn new(columns: Option<[f64; 16]>) -> PyResult<Self> {
        let Some(columns) = columns else { return Ok(Self::IDENTITY) };
        if let Some(value) = columns.iter().find(|&&value| !(value as f32).is_finite()) {
            let problem = format!("holds {value:e}; use finite numbers that float32 can hold");
            return Err(invalid("transform", problem));
        }
        let matrix = DMat4::from_cols_array(&columns);
        if !matrix.row(3).abs_diff_eq(DVec4::W, 1e-6) {
            let problem =
                "does not end in the row 0, 0, 0, 1; the translation goes in its last column";
            return Err(invalid("transform", problem));
        }
        let placement = Self(DAffine3::from_mat4(matrix));
        if placement.volume() < LEAST_VOLUME {
            return Err(invalid("transform", "is singular; give it three independent axes"));
        }
        Ok(placement)
    }

    /// A scene's own transform, so that its world is the scene's coordinates.
    pub fn of(transform: &Transform) -> Self {
        Self(DAffine3::from_mat4(DMat4::from_cols_array(&transform.matrix().map(f64::from))))
    }

    fn volume(&self) -> f64 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.0.matrix3.col(axis).normalize_or_zero());
        DMat3::from_cols(x, y, z).determinant().abs()
    }

    pub fn is_skewed(&self) -> bool {
        self.volume() < SKEWED_VOLUME
    }

    pub fn apply(&self, point: impl Into<DVec3>) -> DVec3 {
        self.0.transform_point3(point.into())
    }

    /// The transform in a scene at `origin`, for a shape whose points were measured from `zero`.
    pub fn transform(&self, zero: Origin, origin: Origin) -> PyResult<Transform> {
        let translation = self.apply(zero.position());
        if self.0.matrix3 == DMat3::IDENTITY {
            return Ok(Transform::at(origin.point(translation)));
        }
        origin.transform(DMat4::from(DAffine3 { translation, ..self.0 }).to_cols_array()).or_raise()
    }

    /// Undoes [`Placement::transform`], and gives the columns.
    pub fn in_world(&self, zero: Origin, origin: Origin) -> [f64; 16] {
        let translation =
            self.apply(-DVec3::from(zero.position())) + DVec3::from(origin.position());
        DMat4::from(DAffine3 { translation, ..self.0 }).to_cols_array()
    }
}

/// The least and the greatest corner of a box, unless it is empty.
#[derive(Clone, Copy)]
pub struct Bounds(pub Option<[DVec3; 2]>);

impl Bounds {
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let join = |[a, b]: [DVec3; 2], [c, d]: [DVec3; 2]| [a.min(c), b.max(d)];
        Self(points.into_iter().map(|point| [point; 2]).reduce(join))
    }

    pub fn of(shape: &Shape) -> PyResult<Self> {
        let mut alone = Scene::new();
        alone.add(shape.clone()).or_raise()?;
        Ok(Self(alone.bounds().map(|corners| corners.map(DVec3::from))))
    }

    pub fn corners(self) -> impl Iterator<Item = DVec3> {
        let corner = |[low, high]: [DVec3; 2], bits: usize| {
            DVec3::from([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]))
        };
        (0..8).filter_map(move |bits| Some(corner(self.0?, bits)))
    }

    pub fn map(self, place: impl Fn(DVec3) -> DVec3) -> Self {
        Self::around(self.corners().map(place))
    }

    /// Zero, unless the box lies far away for its size.
    pub fn origin(self) -> Origin {
        Origin::near(self.corners())
    }
}

/// `geometry` with the layers, order, clip and sides of `shape`.
pub fn like(shape: &Shape, geometry: Geometry) -> Shape {
    Shape::from(geometry)
        .with_layers(shape.layers())
        .with_order(shape.order())
        .with_clip(shape.clip())
        .with_two_sided(shape.is_two_sided())
}

pub fn moved(shape: &Shape, transform: Transform) -> PyResult<Shape> {
    let geometry = match shape.geometry() {
        Geometry::Rect(rect) => Geometry::Rect(rect.with_transform(transform)),
        Geometry::Mesh(mesh, _) => Geometry::Mesh(mesh.clone(), transform),
        &Geometry::Collider(collider, _) => Geometry::Collider(collider, transform),
        _ => return Err(is_a_plane()),
    };
    Ok(like(shape, geometry))
}

pub fn is_a_plane() -> PyErr {
    invalid("id", "is a plane, which has no transform; to move it, add another instead")
}

use std::array::from_fn;

use super::double::{self, Vector, narrow, widen};
use super::{Plane, Ray, Transform};
use crate::error::{Flaw, Result};

/// Nearer to zero than this, f32 steps by less than half a millimetre in metres.
pub(crate) const FAR: f64 = 4096.0;

/// The point of an f64 world that a scene takes as its zero.
///
/// At a UTM northing, f32 steps by half a metre. Subtract an origin from every position *before*
/// it is rounded, and that precision is kept. Directions, sizes and `t` stay as they are. A
/// [`World`](crate::World) does all this by itself.
///
/// ```
/// use planecast::{Caster, Mesh, Origin, Query, Scene, Transform};
///
/// let roof = [[431_250.27, 5_412_780.71, 12.0], [431_250.47, 5_412_780.71, 12.0], [431_250.27, 5_412_780.91, 12.0]];
/// let origin = Origin::near(roof);
/// assert_eq!(origin.position(), [431_250.0, 5_412_781.0, 0.0]);
///
/// let mut scene = Scene::new();
/// scene.add(Mesh::new(roof.map(|v| origin.point(v)), [[0, 1, 2]])?.placed(Transform::IDENTITY))?;
/// let ray = origin.ray([431_250.3, 5_412_780.75, 15.0], [0.0, 0.0, -1.0]);
/// let hit = Caster::new()?.nearest(&scene, &Query::new(), &[ray])?[0];
/// assert!((origin.world_point(ray.point_at(hit.t()))[1] - 5_412_780.75).abs() < 1e-6);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin(Vector);

impl Origin {
    /// The world's own zero, which changes nothing.
    pub const ZERO: Self = Self([0.0; 3]);

    /// An origin at this point of the world.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is not finite.
    pub fn new(position: impl Into<[f64; 3]>) -> Result<Self> {
        let position = position.into();
        if !position.iter().all(|value| value.is_finite()) {
            let problem = format!("is {position:?}; use finite numbers");
            return Err(Flaw::new("position", problem).of("origin"));
        }
        Ok(Self(position))
    }

    /// `position` must be finite.
    pub(crate) const fn at(position: Vector) -> Self {
        Self(position)
    }

    /// The origin for a scene that spans these points, which may be just its bounds' two corners.
    ///
    /// It is a round number near their centre on each axis where they lie wholly further from zero
    /// than both 4,096 and their own length, and 0 on the others. Non-finite values are ignored.
    pub fn near(points: impl IntoIterator<Item = impl Into<[f64; 3]>>) -> Self {
        let mut ranges = [[f64::INFINITY, f64::NEG_INFINITY]; 3];
        for point in points {
            for ([low, high], value) in ranges.iter_mut().zip(point.into()) {
                if value.is_finite() {
                    (*low, *high) = (low.min(value), high.max(value));
                }
            }
        }
        Self(ranges.map(|[low, high]| {
            let (length, distance) = (high - low, low.max(-high));
            if length >= 0.0 && distance > length.max(FAR) {
                let unit = 10.0_f64.powi(length.max(1.0).log10() as i32);
                (low.midpoint(high) / unit).round() * unit
            } else {
                0.0
            }
        }))
    }

    /// Where it is in the world.
    #[inline]
    pub fn position(&self) -> [f64; 3] {
        self.0
    }

    /// A point of the world, in the scene.
    #[inline]
    pub fn point(&self, world: impl Into<[f64; 3]>) -> [f32; 3] {
        narrow(double::sub(world.into(), self.0))
    }

    /// A point of the scene, in the world.
    #[inline]
    pub fn world_point(&self, point: impl Into<[f32; 3]>) -> [f64; 3] {
        double::add(widen(point.into()), self.0)
    }

    /// A ray from a point of the world. The direction is normalised.
    #[inline]
    pub fn ray(&self, start: impl Into<[f64; 3]>, direction: impl Into<[f32; 3]>) -> Ray {
        Ray::from_raw(self.point(start), double::rounded_unit(widen(direction.into())))
    }

    /// The world's plane n·x + d = 0, used as given.
    #[inline]
    pub fn plane(&self, normal: impl Into<[f64; 3]>, distance: f64) -> Plane {
        let normal = normal.into();
        // Adding nothing would still change the sign of a zero.
        let moved =
            if *self == Self::ZERO { distance } else { distance + double::dot(normal, self.0) };
        Plane::from_raw(narrow(normal), moved as f32)
    }

    /// The transform of a column-major matrix that places a shape in the world.
    ///
    /// # Errors
    /// Those of [`Transform::from_matrix`].
    pub fn transform(&self, matrix: [f64; 16]) -> Result<Transform> {
        let shift = |index: usize| if (12..15).contains(&index) { self.0[index - 12] } else { 0.0 };
        Transform::from_matrix(from_fn(|index| (matrix[index] - shift(index)) as f32))
    }

    /// A column-major view matrix of the world, for [`Camera::matrices`](crate::Camera::matrices).
    pub fn view(&self, view: [f64; 16]) -> [f32; 16] {
        let shift = |row: usize| double::dot(from_fn(|column| view[4 * column + row]), self.0);
        from_fn(|index| (view[index] + index.checked_sub(12).map_or(0.0, shift)) as f32)
    }
}

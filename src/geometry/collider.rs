use super::double::{self, Vector, widen};
use crate::error::Flaw;

/// An exact, closed surface around its own zero, with its front outside.
///
/// It is hit at `t >= 0`, from inside too, so a ray that passes through has an entry and an exit.
///
/// ```
/// use planecast::{Collider, Query, Ray, Scene, Transform};
///
/// let mut scene = Scene::new();
/// scene.add(Collider::Capsule { radius: 0.5, height: 2.0 }.placed(Transform::at([0.0, 1.0, 0.0])))?;
/// let down = Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0]);
/// assert_eq!(scene.raycast(&down, &Query::new(), |_, _| true)?.map(|hit| hit.t()), Some(3.0));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Collider {
    /// A sphere.
    Sphere {
        /// The distance from its centre to its surface.
        radius: f32,
    },
    /// A shaft along y, with half a sphere on each end.
    Capsule {
        /// That of the shaft and of the caps.
        radius: f32,
        /// From tip to tip, as in Unity. Below twice the radius, it makes a sphere.
        height: f32,
    },
    /// A box. A hit's [`primitive`](crate::Hit::primitive) is its face: 0 to 5 for −x, +x, −y, +y,
    /// −z and +z.
    Box {
        /// Its whole length on each axis.
        size: [f32; 3],
    },
}

impl Collider {
    pub(crate) fn check(&self) -> Result<(), Flaw> {
        let check = |field: &'static str, sizes: &[f32]| {
            Flaw::check_finite(field, sizes)?;
            match sizes.iter().find(|&&size| size < 0.0) {
                Some(size) => Err(Flaw::new(field, format!("holds {size}; use 0 or more"))),
                None => Ok(()),
            }
        };
        match *self {
            Self::Sphere { radius } => check("radius", &[radius]),
            Self::Capsule { radius, height } => {
                check("radius", &[radius]).and_then(|()| check("height", &[height]))
            }
            Self::Box { size } => check("size", &size),
        }
    }

    pub(crate) fn is_box(&self) -> bool {
        matches!(self, Self::Box { .. })
    }

    /// Half of a box's size. Otherwise the radius, half of the shaft, and the radius again.
    pub(crate) fn extents(&self) -> Vector {
        let round = |radius: f32, height: f32| {
            let radius = f64::from(radius);
            [radius, (0.5 * f64::from(height) - radius).max(0.0), radius]
        };
        match *self {
            Self::Sphere { radius } => round(radius, 0.0),
            Self::Capsule { radius, height } => round(radius, height),
            Self::Box { size } => double::scale(widen(size), 0.5),
        }
    }

    /// The greatest dot product of `direction` with a point of the collider.
    pub(crate) fn reach(&self, direction: Vector) -> f64 {
        let extents @ [radius, shaft, _] = self.extents();
        match self.is_box() {
            true => double::dot(direction.map(f64::abs), extents),
            false => radius * double::length(direction) + shaft * direction[1].abs(),
        }
    }
}

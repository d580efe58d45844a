use bytemuck::{Pod, Zeroable};

use super::vector::{add, normalize, scale};

/// A half-line: an origin and a direction, 24 bytes, laid out as Unity's `Ray`.
///
/// ```
/// let ray = planecast::Ray::new([0.0, 5.0, 0.0], [0.0, -2.0, 0.0]);
/// assert_eq!(ray.direction(), [0.0, -1.0, 0.0]);
/// assert_eq!(ray.point_at(3.0), [0.0, 2.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Ray {
    origin: [f32; 3],
    direction: [f32; 3],
}

impl Ray {
    /// Normalises `direction` as Unity does: one that is zero, tiny, huge or NaN becomes zero.
    #[inline]
    pub fn new(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self::from_raw(origin, normalize(direction))
    }

    /// Stores both vectors as given. A hit's `t` then counts lengths of `direction`.
    #[inline]
    pub fn from_raw(origin: impl Into<[f32; 3]>, direction: impl Into<[f32; 3]>) -> Self {
        Self { origin: origin.into(), direction: direction.into() }
    }

    /// Where the ray starts.
    #[inline]
    pub fn origin(&self) -> [f32; 3] {
        self.origin
    }

    /// The stored direction.
    #[inline]
    pub fn direction(&self) -> [f32; 3] {
        self.direction
    }

    /// Moves the start of the ray.
    pub fn set_origin(&mut self, origin: impl Into<[f32; 3]>) {
        self.origin = origin.into();
    }

    /// Turns the ray, normalising as [`Ray::new`] does.
    pub fn set_direction(&mut self, direction: impl Into<[f32; 3]>) {
        self.direction = normalize(direction);
    }

    /// `origin + direction * t`, for any `t`: Unity's `GetPoint`.
    #[inline]
    pub fn point_at(&self, t: f32) -> [f32; 3] {
        add(self.origin, scale(self.direction, t))
    }

    /// Whether every component is finite and the direction is not zero. Other rays may be cast,
    /// but hit nothing in a scene.
    #[inline]
    pub fn is_valid(&self) -> bool {
        let components: &[f32; 6] = bytemuck::cast_ref(self);
        components.iter().fold(true, |all, value| all & value.is_finite())
            && self.direction != [0.0; 3]
    }
}

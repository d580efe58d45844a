use bytemuck::{Pod, Zeroable};

use super::Ray;
use super::vector::{cross, dot, negate, normalize, scale, sub};

/// Eight times the smallest subnormal. A ray is parallel when `|direction · normal|` is below it.
pub(crate) const PARALLEL_LIMIT: f32 = f32::from_bits(8);

/// The points `x` where `normal · x + distance = 0`: 16 bytes, laid out as Unity's `Plane`.
///
/// Mind the sign: the plane y = 3 with normal +y has a `distance` of −3.
///
/// ```
/// use planecast::{Plane, Ray};
///
/// let floor = Plane::from_normal_and_point([0.0, 1.0, 0.0], [0.0, 3.0, 0.0]);
/// assert_eq!(floor.distance(), -3.0);
/// assert_eq!(floor.raycast(&Ray::new([0.0, 5.0, 0.0], [0.0, -1.0, 0.0])), Some(2.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Plane {
    normal: [f32; 3],
    distance: f32,
}

impl Plane {
    /// Stores the equation as given.
    #[inline]
    pub fn from_raw(normal: impl Into<[f32; 3]>, distance: f32) -> Self {
        Self { normal: normal.into(), distance }
    }

    /// Normalises `normal`. As in Unity, `distance` is not rescaled with it.
    pub fn from_normal_and_distance(normal: impl Into<[f32; 3]>, distance: f32) -> Self {
        Self::from_raw(normalize(normal), distance)
    }

    /// The plane through `point`, with `normal` normalised.
    pub fn from_normal_and_point(normal: impl Into<[f32; 3]>, point: impl Into<[f32; 3]>) -> Self {
        let normal = normalize(normal);
        Self::from_raw(normal, -dot(normal, point))
    }

    /// The plane through three points, with its normal along `(b − a) × (c − a)`.
    ///
    /// A triangle of area 5e-6 or less gives a zero normal, which no ray hits.
    pub fn from_points(
        a: impl Into<[f32; 3]>,
        b: impl Into<[f32; 3]>,
        c: impl Into<[f32; 3]>,
    ) -> Self {
        let a = a.into();
        Self::from_normal_and_point(cross(sub(b.into(), a), sub(c.into(), a)), a)
    }

    /// The stored normal.
    #[inline]
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// The signed distance of the world's origin from the plane.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// Stores `normal` without normalising it.
    pub fn set_normal(&mut self, normal: impl Into<[f32; 3]>) {
        self.normal = normal.into();
    }

    /// Stores `distance`.
    pub fn set_distance(&mut self, distance: f32) {
        self.distance = distance;
    }

    /// [`Plane::from_normal_and_point`] in place: Unity's `SetNormalAndPosition`.
    pub fn set_normal_and_point(
        &mut self,
        normal: impl Into<[f32; 3]>,
        point: impl Into<[f32; 3]>,
    ) {
        *self = Self::from_normal_and_point(normal, point);
    }

    /// [`Plane::from_points`] in place: Unity's `Set3Points`.
    pub fn set_points(
        &mut self,
        a: impl Into<[f32; 3]>,
        b: impl Into<[f32; 3]>,
        c: impl Into<[f32; 3]>,
    ) {
        *self = Self::from_points(a, b, c);
    }

    /// Unity's `Translate`, which **moves the plane by −`translation`**. See [`Plane::move_by`].
    pub fn translate(&mut self, translation: impl Into<[f32; 3]>) {
        self.distance += dot(self.normal, translation);
    }

    /// Unity's static `Translate`: a copy **moved by −`translation`**, its normal normalised again.
    #[must_use]
    pub fn translated(mut self, translation: impl Into<[f32; 3]>) -> Self {
        self.translate(translation);
        Self::from_normal_and_distance(self.normal, self.distance)
    }

    /// Moves every point of the plane by +`offset`.
    pub fn move_by(&mut self, offset: impl Into<[f32; 3]>) {
        self.distance -= dot(self.normal, offset);
    }

    /// Makes the plane face the other way.
    pub fn flip(&mut self) {
        *self = Self::from_raw(negate(self.normal), -self.distance);
    }

    /// A copy that faces the other way, its normal normalised again.
    #[must_use]
    pub fn flipped(self) -> Self {
        Self::from_normal_and_distance(negate(self.normal), -self.distance)
    }

    /// The signed distance of `point`, positive on the side that the normal points to.
    pub fn distance_to_point(&self, point: impl Into<[f32; 3]>) -> f32 {
        dot(self.normal, point) + self.distance
    }

    /// The point of the plane nearest to `point`, if the normal has length 1.
    pub fn closest_point(&self, point: impl Into<[f32; 3]>) -> [f32; 3] {
        let point = point.into();
        sub(point, scale(self.normal, self.distance_to_point(point)))
    }

    /// Unity's `GetSide`. A point on the plane is on the negative side.
    pub fn is_on_positive_side(&self, point: impl Into<[f32; 3]>) -> bool {
        self.distance_to_point(point) > 0.0
    }

    /// Whether two points are on one side. False if either distance is NaN.
    pub fn same_side(&self, a: impl Into<[f32; 3]>, b: impl Into<[f32; 3]>) -> bool {
        let (a, b) = (self.distance_to_point(a), self.distance_to_point(b));
        (a > 0.0 && b > 0.0) || (a <= 0.0 && b <= 0.0)
    }

    /// The `enter` of Unity's `Raycast`: positive for a hit on either face (+∞ included), 0 for a
    /// parallel ray, and negative, ±0 or NaN for any other miss.
    #[inline]
    pub fn enter(&self, ray: &Ray) -> f32 {
        self.crossing(ray).map_or(0.0, |(t, _)| t)
    }

    /// How far along `ray` the plane is, if it is ahead. A ray that starts on the plane misses.
    #[inline]
    pub fn raycast(&self, ray: &Ray) -> Option<f32> {
        Some(self.enter(ray)).filter(|&enter| enter > 0.0)
    }

    /// Where the ray's line crosses, and whether it meets the front. `None` if it is parallel.
    #[inline]
    pub(crate) fn crossing(&self, ray: &Ray) -> Option<(f32, bool)> {
        let approach = dot(ray.direction(), self.normal);
        if approach.abs() < PARALLEL_LIMIT {
            return None;
        }
        // Not -(dot + distance), which changes the sign of some zeros.
        let gap = -dot(ray.origin(), self.normal) - self.distance;
        Some((gap / approach, approach < 0.0))
    }
}

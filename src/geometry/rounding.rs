//! What counts as on a surface. Twin of `shaders/rounding.wgsl`; docs/reference/accuracy.md derives it.
//!
//! Every tolerance is [`ROUNDING`] times a *size*: the sum, on one axis, of the magnitudes that were
//! rounded on the way to a coordinate.

use std::array::from_fn;

use super::double::{self, Vector};
use super::vector::{dot, max_abs};
use super::{Plane, Ray};

/// Four roundings of a size, in either direction.
pub const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// The share of the largest size that every axis has. It covers f64's rounding of a coordinate that
/// should be zero.
pub const NOISE: f32 = 1.0 / 1024.0;

/// To an exposure, two crossings of open shells are one if each has a barycentric weight under the
/// first of these, and their `t`s are within the second of their size.
pub const SEAM_WIDTH: f32 = 1.0 / 4096.0;
pub const SEAM_DEPTH: f32 = 4.0 * ROUNDING;

/// Shapes that abut are rounded apart, so an inside test moves a point by these shares of its
/// coordinates, out of the crack. They point to the side that owns an exact face.
pub const OFF_SEAMS: [f32; 3] = [4.0 * f32::EPSILON, 3.0 * f32::EPSILON, -3.0 * f32::EPSILON];

#[inline]
pub fn off_seams(point: [f32; 3]) -> [f32; 3] {
    from_fn(|i| point[i] + point[i].abs() * OFF_SEAMS[i])
}

/// The ends of a ray at which it does not hit a surface that it lies on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OpenEnds {
    #[default]
    Neither = 0,
    Start = 1,
    /// Those of a segment.
    Both = 2,
}

/// One ray's open ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ends {
    pub open: OpenEnds,
    /// The `t` of a segment's end. It is 0 unless both ends are open.
    pub length: f32,
}

impl Ends {
    #[inline]
    pub fn new(open: OpenEnds, length: f32) -> Self {
        Self { open, length: if open == OpenEnds::Both { length } else { 0.0 } }
    }

    /// Whether `test` holds at the `t` of any.
    #[inline]
    pub fn any(self, mut test: impl FnMut(f32) -> bool) -> bool {
        match self.open {
            OpenEnds::Neither => false,
            OpenEnds::Start => test(0.0),
            OpenEnds::Both => test(0.0) || test(self.length),
        }
    }
}

/// The sizes of the point at `t`, measured from a shape's `position`.
#[inline]
pub fn sizes_at(ray: &Ray, t: f32, position: [f32; 3]) -> [f32; 3] {
    from_fn(|i| (ray.origin()[i] - position[i]).abs() + ray.direction()[i].abs() * t)
}

/// The same in the world, with the rounding of the position and of a point near it.
#[inline]
pub fn placed_sizes_at(ray: &Ray, t: f32, position: [f32; 3]) -> [f32; 3] {
    let sizes = sizes_at(ray, t, position);
    let sizes: [f32; 3] = from_fn(|i| sizes[i] + 0.5 * position[i].abs());
    sizes.map(|size| size + NOISE * max_abs(sizes))
}

/// The sizes of a vector once these rows have turned it.
#[inline]
pub fn turn_sizes(rows: &[[f32; 4]; 3], sizes: [f32; 3]) -> [f32; 3] {
    rows.map(|[x, y, z, _]| dot([x.abs(), y.abs(), z.abs()], sizes))
}

/// How far a point is beyond any edge of a triangle, along its plane. It is at most 0 within them.
pub fn gap_to_edges(corners: [Vector; 3], point: Vector) -> f64 {
    let normal = double::triangle_normal(corners);
    let beyond = |from: usize| {
        let outwards = double::cross(double::sub(corners[(from + 1) % 3], corners[from]), normal);
        let size: f64 = outwards.iter().map(|it| it.abs()).sum();
        double::dot(outwards, double::sub(point, corners[from])) / size
    };
    beyond(0).max(beyond(1)).max(beyond(2))
}

impl Plane {
    /// Whether an open end of `ray` lies on it. A rectangle's plane was made from its `position`.
    #[inline]
    pub(crate) fn holds_an_end(&self, ray: &Ray, ends: Ends, position: [f32; 3]) -> bool {
        ends.any(|t| {
            let own = placed_sizes_at(ray, t, [0.0; 3]);
            let margins: [f32; 3] = from_fn(|i| ROUNDING * (own[i] + 0.5 * position[i].abs()));
            let height = dot(ray.point_at(t), self.normal()) + self.distance();
            height.abs() <= dot(self.normal().map(f32::abs), margins)
        })
    }
}

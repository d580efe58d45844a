//! Whether an open end of a ray lies on a surface, which the ray then passes over.
//!
//! A kernel's tolerance is four roundings of the sizes involved, and its own arithmetic may spend
//! three. So an end within one is surely on the surface, and one beyond sixteen is surely off it.

use std::array::from_fn;

use super::approx::{Approx, Span, Truth, largest};
use super::beam::Beam;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::rounding;

pub const ROUNDING: f64 = rounding::ROUNDING as f64;
const NOISE: f64 = rounding::NOISE as f64;
/// Below this a device may flush a tolerance to zero.
const LEAST_MARGIN: f64 = 1e-34;
/// A triangle that is thinner than this for its length has no sure normal in f32.
const SLIVER: f64 = 1.0 / 4096.0;

/// Whether a `height` is within a kernel's `margin`.
pub fn is_within(height: f64, margin: f64) -> Truth {
    Truth::new(
        height.abs() <= margin / 4.0 && margin > LEAST_MARGIN,
        height.abs() > 4.0 * margin + LEAST_MARGIN,
    )
}

/// The way from the world into a shape's space, as it magnifies rounding.
pub struct Sizes<'a> {
    pub rows: &'a [[Approx; 3]; 3],
    pub position: &'a [Approx; 3],
}

impl Sizes<'_> {
    /// Those of a beam's point at `t`, from the shape's position, in the world.
    pub fn at(&self, beam: &Beam, t: f64) -> Vector {
        from_fn(|i| {
            (beam.origin[i].value - self.position[i].value).abs()
                + beam.direction[i].value.abs() * t
        })
    }

    /// Those that the position adds, in the world.
    pub fn placement(&self) -> Vector {
        self.position.map(|it| 0.5 * it.value.abs())
    }

    pub fn turned(&self, sizes: Vector) -> Vector {
        self.rows.map(|row| double::dot(row.map(|it| it.value.abs()), sizes))
    }

    /// Those of a collider's point at `t`, in its space.
    pub fn of_collider(&self, beam: &Beam, t: f64) -> Vector {
        self.turned(with_noise(double::add(self.at(beam, t), self.placement())))
    }
}

fn with_noise(sizes: Vector) -> Vector {
    sizes.map(|size| size + NOISE * largest(sizes))
}

/// For a plane, or that of a rectangle at `position`.
pub fn on_plane(beam: &Beam, [x, y, z, distance]: [Approx; 4], position: Vector) -> Truth {
    let normal = [x.value, y.value, z.value];
    beam.at_any_end(|t| {
        let own =
            with_noise(from_fn(|i| beam.origin[i].value.abs() + beam.direction[i].value.abs() * t));
        let sizes = from_fn(|i| own[i] + 0.5 * position[i].abs());
        let height = double::dot(normal, beam.point_at(t)) + distance.value;
        is_within(height, ROUNDING * double::dot(normal.map(f64::abs), sizes))
    })
}

/// An open end in a mesh's space.
pub struct EndPoint {
    pub t: f64,
    pub at: Vector,
    /// The sizes that a kernel's arithmetic rounds at, and those of the placement, which it does not.
    pub sizes: [Vector; 2],
    /// The largest component of the ray's direction.
    pub speed: f64,
}

impl EndPoint {
    /// Whether it lies in the plane of a triangle that the ray crosses within `span`, and in its
    /// outline. With no span, the distance is that of the triangle.
    pub fn lies_in(&self, corners: [[f32; 3]; 3], span: Option<Span>) -> [Truth; 2] {
        let wide = corners.map(widen);
        let extreme = |pick: fn(f64, f64) -> f64| -> Vector {
            from_fn(|i| pick(pick(wide[0][i], wide[1][i]), wide[2][i]))
        };
        let (min, max) = (extreme(f64::min), extreme(f64::max));
        let [low, high] = [min, max].map(|side| double::sub(side, self.at));
        let (reach, side): (Vector, _) =
            (from_fn(|i| high[i].max(-low[i])), largest(double::sub(max, min)));
        let noise = NOISE * (largest(self.at) + largest(reach));
        let [own, placement] = [from_fn(|i| self.sizes[0][i] + reach[i] + noise), self.sizes[1]];

        let normal = double::triangle_normal(wide);
        let across =
            |sizes: Vector| ROUNDING * double::dot(normal.map(f64::abs), sizes) / largest(normal);
        let height = double::dot(normal, double::sub(wide[0], self.at)).abs() / largest(normal);
        let along =
            span.map_or(f64::INFINITY, |it| self.speed * (it.high - self.t).max(self.t - it.low));
        let distance = (along + SLIVER * side).min(largest(reach));
        let tilt = across(from_fn(|i| max[i].max(-min[i]))) * distance * side / largest(normal);
        let is_sure =
            is_within((height - 0.75 * across(placement)).max(0.0), across(own)) == Truth::Yes;
        let is_off = is_within(height, across(double::add(own, placement)) + tilt) == Truth::No;

        let gap = (0..3).fold(0.0, |gap, i| low[i].max(-high[i]).max(gap));
        let is_sliver = largest(normal) <= SLIVER * side * side;
        let gap = if is_sliver { gap } else { rounding::gap_to_edges(wide, self.at).max(gap) };
        let sizes = from_fn(|i| self.sizes[0][i] + reach[i] + placement[i]);
        [Truth::new(is_sure && !is_sliver, is_off), is_within(gap, 4.0 * ROUNDING * largest(sizes))]
    }
}

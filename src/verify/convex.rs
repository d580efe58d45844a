//! Distances to convex shapes in f64, found in other ways than the backends'.

use crate::geometry::double::{Vector, add, cross, dot, length, scale, sub};

/// What f64 may leave of a distance that is zero, as a share of the lengths in it.
const NOISE: f64 = 1e-12;
/// Each step at least halves the way left, even to a surface that is only grazed.
const MOST_STEPS: usize = 128;

/// All within `radius` of the hull of some triangles. A capsule has one, with two corners alike.
pub struct Convex<'a> {
    pub triangles: &'a [[Vector; 3]],
    pub radius: f64,
    /// Whether the triangles close around a box, all wound alike.
    pub is_box: bool,
}

impl Convex<'_> {
    /// The distance from its surface, which is negative within it.
    pub fn gap(&self, point: Vector) -> f64 {
        self.gap_and_way(point).0
    }

    /// With the way to `point` from the closest of the triangles.
    fn gap_and_way(&self, point: Vector) -> (f64, Vector) {
        let ways = self.triangles.iter().map(|it| from_triangle(it, point));
        let way = ways.min_by(|a, b| dot(*a, *a).total_cmp(&dot(*b, *b))).unwrap_or_default();
        let side = |&[a, b, c]: &[Vector; 3]| dot(cross(sub(b, a), sub(c, a)), sub(point, a));
        let is_within = self.is_box
            && [1.0, -1.0].iter().any(|sign| self.triangles.iter().all(|it| sign * side(it) > 0.0));
        (if is_within { -length(way) } else { length(way) - self.radius }, way)
    }

    /// The least `t` at which `start + direction * t` is within `reach` of the solid, or infinity.
    ///
    /// The distance along a line is convex, so Newton's method comes up to it and never passes it.
    pub fn entry(&self, start: Vector, direction: Vector, reach: f64) -> f64 {
        let size = self.triangles[0].iter().map(|&it| length(sub(it, start))).fold(0.0, f64::max);
        let mut t = 0.0;
        for _ in 0..MOST_STEPS {
            let (gap, way) = self.gap_and_way(add(start, scale(direction, t)));
            if gap - reach <= NOISE * size {
                return t;
            }
            let approach = -dot(way, direction) / length(way);
            t += (gap - reach) / approach;
            if !(approach > 0.0 && t.is_finite()) {
                break;
            }
        }
        f64::INFINITY
    }
}

/// The way to `point` from the closest point of a triangle.
fn from_triangle(&[a, b, c]: &[Vector; 3], point: Vector) -> Vector {
    let (edges, normal) = ([[a, b], [b, c], [c, a]], cross(sub(b, a), sub(c, a)));
    let longest = edges.iter().map(|&[p, q]| dot(sub(q, p), sub(q, p))).fold(0.0, f64::max);
    // A narrower one is as good as its edges, and has no normal that can be trusted.
    let is_over = length(normal) > 1e-8 * longest
        && edges.iter().all(|&[p, q]| dot(cross(sub(q, p), sub(point, p)), normal) >= 0.0);
    if is_over {
        return scale(normal, dot(sub(point, a), normal) / dot(normal, normal));
    }
    let from_edge = |[p, q]: [Vector; 2]| {
        let (edge, way) = (sub(q, p), sub(point, p));
        let share = dot(way, edge) / dot(edge, edge);
        sub(way, scale(edge, if share > 0.0 { share.min(1.0) } else { 0.0 }))
    };
    let ways = edges.map(from_edge);
    ways.into_iter().min_by(|a, b| dot(*a, *a).total_cmp(&dot(*b, *b))).unwrap_or_default()
}

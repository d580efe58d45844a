//! The closest point of a surface, and where a moving sphere first touches it. Twin of
//! `shaders/proximity.wgsl`, but in f64.
//!
//! Everything is measured from the point, or from the sphere's centre as it starts. Projections are by
//! Gram–Schmidt, whose result is exact for corners that have moved by their rounding. So a sliver or a
//! triangle with no area needs no case of its own.

use std::array::from_fn;
use std::hint::select_unpredictable as pick;

use super::double::{Vector, add, cross, dot, length, max_abs, scale, sub};
use super::rounding::ROUNDING;

/// More than f64 leaves of a distance that is zero, as a share of the coordinates.
const NOISE: f64 = 1.0 / (1u64 << 44) as f64;

/// A convex part of a shape.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    /// Its normal is of length 1, and the point is `height` above it.
    Plane {
        normal: Vector,
        height: f64,
    },
    Triangle([Vector; 3]),
    Capsule {
        ends: [Vector; 2],
        radius: f64,
    },
}

/// The point of a piece that is closest.
#[derive(Clone, Copy, Debug)]
pub struct Foot {
    pub at: Vector,
    /// It is negative within a capsule.
    pub gap: f64,
    /// The weights of a triangle's second and third corner.
    pub uv: [f64; 2],
}

impl Foot {
    /// Whether the point is on the piece's front, given how far along its normal the foot is.
    #[inline(always)]
    pub fn is_on_the_front(&self, depth: f64) -> bool {
        (depth <= 0.0) | (self.gap == 0.0)
    }
}

impl Piece {
    #[inline]
    pub fn foot(&self) -> Foot {
        match *self {
            Self::Plane { normal, height } => {
                Foot { at: scale(normal, -height), gap: height.abs(), uv: [0.0; 2] }
            }
            Self::Triangle(ref corners) => on_triangle(corners),
            Self::Capsule { ends: [a, b], radius } => {
                let on_axis = on_segment(a, b).0;
                let (gap, outwards) = (length(on_axis) - radius, outwards(on_axis, sub(b, a)));
                Foot { at: add(on_axis, scale(outwards, radius)), gap, uv: [0.0; 2] }
            }
        }
    }

    /// Of its front at the foot. A triangle's has any length, and the others' are of length 1.
    #[inline]
    pub fn normal(&self) -> Vector {
        match *self {
            Self::Plane { normal, .. } => normal,
            Self::Triangle([a, b, c]) => cross(sub(b, a), sub(c, a)),
            Self::Capsule { ends: [a, b], .. } => outwards(on_segment(a, b).0, sub(b, a)),
        }
    }

    /// The piece as it is seen from `point`.
    #[inline]
    pub fn seen_from(&self, point: Vector) -> Self {
        match *self {
            Self::Plane { normal, height } => {
                Self::Plane { normal, height: height + dot(normal, point) }
            }
            Self::Triangle([a, b, c]) => {
                Self::Triangle([sub(a, point), sub(b, point), sub(c, point)])
            }
            Self::Capsule { ends: [a, b], radius } => {
                Self::Capsule { ends: [sub(a, point), sub(b, point)], radius }
            }
        }
    }

    /// Its largest coordinate on each axis.
    pub fn sizes(&self) -> Vector {
        match *self {
            Self::Plane { normal, height } => normal.map(|it| (it * height).abs()),
            Self::Triangle(corners) => from_fn(|i| max_abs(corners.map(|it| it[i]))),
            Self::Capsule { ends: [a, b], radius } => {
                from_fn(|i| a[i].abs().max(b[i].abs()) + radius)
            }
        }
    }

    /// The least `t` at which a sphere whose centre is at `direction * t` touches it, if that is no
    /// more than `limit`. A capsule is solid.
    #[inline]
    pub fn first_touch(&self, direction: Vector, radius: f64, limit: f64) -> Option<f64> {
        let t = match *self {
            Self::Plane { height, .. } if height.abs() <= radius => 0.0,
            Self::Plane { normal, height } => {
                let approach = -dot(normal, direction) * height.signum();
                // A plane has no end, so the rounding of a direction along it would lead into it.
                let drift =
                    f64::from(ROUNDING) * dot(normal.map(f64::abs), direction.map(f64::abs));
                (approach > drift).then(|| (height.abs() - radius) / approach)?
            }
            Self::Triangle(ref corners) => touch_triangle(corners, direction, radius, limit),
            Self::Capsule { ends: ends @ [_, b], radius: own } => match own + radius {
                both if passes_wide_of(ends, direction, both) => return None,
                both if gap_to_capsule(ends, both) <= 0.0 => 0.0,
                both => touch_edge(ends, direction, both).min(touch_point(b, direction, both)),
            },
        };
        (t <= limit).then_some(t)
    }
}

/// The distance to a capsule's surface, which is negative within it.
#[inline(always)]
pub fn gap_to_capsule([a, b]: [Vector; 2], radius: f64) -> f64 {
    let axis = sub(a, b);
    length(sub(a, scale(axis, split(a, axis).0.clamp(0.0, 1.0)))) - radius
}

/// The unit vector from a point on a capsule's axis to zero.
#[inline(always)]
fn outwards(on_axis: Vector, axis: Vector) -> Vector {
    let mut way = scale(on_axis, -1.0);
    if dot(way, way) <= NOISE * NOISE * dot(axis, axis) {
        // From the axis, any way out is as good as another.
        let ways = [cross(axis, [0.0, 0.0, 1.0]), cross(axis, [1.0, 0.0, 0.0])];
        way = ways.into_iter().find(|&it| it != [0.0; 3]).unwrap_or([1.0, 0.0, 0.0]);
    }
    scale(way, length(way).recip())
}

/// The share of `axis` that `v` has, and the rest of `v`.
#[inline(always)]
fn split(v: Vector, axis: Vector) -> (f64, Vector) {
    let share = dot(v, axis) / (dot(axis, axis) + f64::MIN_POSITIVE);
    (share, sub(v, scale(axis, share)))
}

#[inline(always)]
fn either(is_first: bool, a: Vector, b: Vector) -> Vector {
    [pick(is_first, a[0], b[0]), pick(is_first, a[1], b[1]), pick(is_first, a[2], b[2])]
}

/// The closest point, and its share of the way from `a` to `b`. Both triangles at an edge get the same
/// bits, and so do all those at a corner, so that they tie.
#[inline(always)]
fn on_segment(a: Vector, b: Vector) -> (Vector, f64) {
    let is_swapped =
        (b[0] < a[0]) | (b[0] == a[0]) & ((b[1] < a[1]) | (b[1] == a[1]) & (b[2] < a[2]));
    let (a, b) = (either(is_swapped, b, a), either(is_swapped, a, b));
    let (share, between) = split(a, sub(a, b));
    let point = either(share <= 0.0, a, either(share >= 1.0, b, between));
    let share = pick(share <= 0.0, 0.0, pick(share >= 1.0, 1.0, share));
    (point, pick(is_swapped, 1.0 - share, share))
}

/// The weights of the closest point of a triangle's plane.
#[inline(always)]
fn weights(&[a, b, c]: &[Vector; 3]) -> [f64; 2] {
    let (base, side) = (sub(b, a), sub(c, a));
    let ((lean, altitude), (along, rest)) = (split(side, base), split(a, base));
    let v = -split(rest, altitude).0;
    [-along - lean * v, v]
}

/// It has no branch, so that a loop over many triangles becomes SIMD with the same bits.
#[inline(always)]
pub fn on_triangle(corners @ &[a, b, c]: &[Vector; 3]) -> Foot {
    let [u, v] = weights(corners);
    let on_face = add(a, add(scale(sub(b, a), u), scale(sub(c, a), v)));
    let ((ab, along_ab), (bc, along_bc), (ca, along_ca)) =
        (on_segment(a, b), on_segment(b, c), on_segment(c, a));
    // Until the end, a gap is squared.
    let foot = |at: Vector, uv| Foot { at, gap: dot(at, at), uv };
    let better = |is_first: bool, x: Foot, y: Foot| Foot {
        at: either(is_first, x.at, y.at),
        gap: pick(is_first, x.gap, y.gap),
        uv: [pick(is_first, x.uv[0], y.uv[0]), pick(is_first, x.uv[1], y.uv[1])],
    };
    let (first, second) = (foot(ab, [along_ab, 0.0]), foot(bc, [1.0 - along_bc, along_bc]));
    let (best, third) =
        (better(first.gap <= second.gap, first, second), foot(ca, [0.0, 1.0 - along_ca]));
    let best = better(best.gap <= third.gap, best, third);
    let best = better((u > 0.0) & (v > 0.0) & (u + v < 1.0), foot(on_face, [u, v]), best);
    Foot { gap: pick(best.gap <= NOISE * NOISE * dot(a, a), 0.0, best.gap.sqrt()), ..best }
}

/// Each of these is infinite for a miss.
fn touch_triangle(corners @ &[a, b, c]: &[Vector; 3], way: Vector, radius: f64, limit: f64) -> f64 {
    // Even a sphere of no size must not slip between a face and its edges.
    let edge_radius = radius.max(NOISE * (dot(a, a) + dot(b, b) + dot(c, c)).sqrt());
    let Foot { at, gap, .. } = on_triangle(corners);
    if gap <= edge_radius {
        return 0.0;
    }
    // All of the triangle lies beyond the plane through its foot.
    if (gap - edge_radius) * gap > dot(at, way) * limit * (1.0 + NOISE) {
        return f64::INFINITY;
    }
    let normal = cross(sub(b, a), split(sub(c, a), sub(b, a)).1);
    let depth = dot(normal, a);
    let approach = dot(normal, way) * depth.signum();
    // One that rests on the face may be within it by rounding.
    let t = (depth.abs() - radius * length(normal)).max(0.0) / approach;
    let centre = scale(way, t);
    let [u, v] = weights(&[sub(a, centre), sub(b, centre), sub(c, centre)]);
    if approach > 0.0 && u >= 0.0 && v >= 0.0 && u + v <= 1.0 {
        return t;
    }
    let touch = |edge| match passes_wide_of(edge, way, edge_radius) {
        true => f64::INFINITY,
        false => touch_edge(edge, way, edge_radius),
    };
    touch([a, b]).min(touch([b, c])).min(touch([c, a]))
}

/// Whether the centre's line is plainly further than `radius` from an edge's. It spares most divisions.
#[inline(always)]
fn passes_wide_of([a, b]: [Vector; 2], way: Vector, radius: f64) -> bool {
    const PLAINLY: f64 = 1e-12;
    let (edge, across) = (sub(b, a), cross(way, sub(b, a)));
    let (gap, square) = (dot(across, a), dot(across, across));
    (gap * gap > square * (1.001 * radius * radius + PLAINLY * dot(a, a)))
        & (square > PLAINLY * dot(way, way) * dot(edge, edge))
}

/// Of an edge and its first end.
#[inline]
fn touch_edge([a, b]: [Vector; 2], way: Vector, radius: f64) -> f64 {
    let ((start, beside), (climb, across)) = (split(a, sub(b, a)), split(way, sub(b, a)));
    let t = touch_point(beside, across, radius);
    let on_side = if (0.0..=1.0).contains(&(climb * t - start)) { t } else { f64::INFINITY };
    on_side.min(touch_point(a, way, radius))
}

/// It goes back from the nearest approach, so that nothing large is squared however far that is.
#[inline]
fn touch_point(point: Vector, way: Vector, radius: f64) -> f64 {
    let (nearest, miss) = split(point, way);
    let back = ((radius * radius - dot(miss, miss)) / dot(way, way)).sqrt();
    if back >= 0.0 && nearest > 0.0 { (nearest - back).max(0.0) } else { f64::INFINITY }
}

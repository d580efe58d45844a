//! The bound on `ShearedRay::crossing`.
//!
//! Seen along the ray, a triangle is three points around the origin. All rounding before the signs
//! amounts to moving those points, each within a small box, and the signs themselves are exact. So
//! the answer can change only if an edge passes through such a box placed on the origin.

use std::array::from_fn;

use super::approx::{DIVISION, FLUSH, Span, Truth, ULP, greater, largest, lesser};
use super::beam::Beam;
use super::candidate::Contact;
use super::ends::ROUNDING;
use crate::geometry::double::{Vector, widen};

/// How far the shear can move a vertex on each axis, as a share of |vertex| + |origin|: four
/// roundings in its differences, one in its product and the slope's division, rounded up.
const SHEAR: f64 = 10.0 * ULP;
/// Weights may come from rounded edge functions, as if from vertices moved by this share of the
/// triangle's projected size. That changes `t`, `u` and `v`, but no sign.
const WEIGHTS: f64 = 128.0 * ULP;
/// The roundings of normalising the weights, or of interpolating with them.
const BLEND: f64 = 8.0 * ULP;
/// Below this share of its size squared, a projected area is too small to divide by even in f64.
const EDGE_ON: f64 = 1e-9;

/// The view along a beam, in a mesh's space.
pub struct Sight {
    /// The axes that become x, y and depth.
    axes: [usize; 3],
    origin: Vector,
    slope: [f64; 2],
    speed: f64,
    /// How far a vertex can move: this, `SHEAR` of its own size, and `spread` of its depth.
    blur: f64,
    spread: f64,
    stretch: f64,
    /// On each of `axes`: the origin's size as edges see it, its error, and the slope's.
    sizes: Vector,
    errors: [Vector; 2],
}

/// A vertex as seen along the ray, and how far rounding can move it on each of the mesh's axes.
#[derive(Clone, Copy)]
struct Corner {
    x: f64,
    y: f64,
    depth: f64,
    blur: f64,
    /// On each of the sight's axes, the size that a near miss is measured by.
    sizes: Vector,
}

/// A triangle that the ray may cross.
pub struct Sighting {
    pub contact: Contact,
    /// Whether rounding can put the ray on either side of the edge from each corner to the next.
    pub near: [bool; 3],
    /// The other edges' part in the count of front crossings less back ones.
    pub winding: i32,
}

impl Sight {
    pub fn new(beam: &Beam, sizes: Vector) -> Self {
        let (origin, direction) = (beam.origin.map(|v| v.value), beam.direction.map(|v| v.value));
        let main = direction.iter().position(|v| v.abs() == largest(direction)).unwrap_or(2);
        let (axes, speed) = ([(main + 1) % 3, (main + 2) % 3, main], direction[main]);
        Self {
            axes,
            origin,
            slope: from_fn(|i| direction[axes[i]] / speed),
            speed,
            blur: beam.width() + SHEAR * (largest(origin) + beam.width()) + 8.0 * FLUSH,
            // A slope that is flushed turns the ray as well.
            spread: beam.spread() * (1.0 + SHEAR) + FLUSH,
            stretch: beam.stretch,
            sizes: axes.map(|axis| sizes[axis]),
            errors: [
                axes.map(|axis| beam.origin[axis].error),
                axes.map(|axis| beam.direction[axis].error / speed.abs()),
            ],
        }
    }

    #[inline]
    fn corner(&self, vertex: [f32; 3]) -> Corner {
        let vertex = widen(vertex);
        let [x, y, depth] = from_fn(|i| vertex[self.axes[i]] - self.origin[self.axes[i]]);
        let blur = self.blur + SHEAR * largest(vertex);
        Corner {
            x: x - self.slope[0] * depth,
            y: y - self.slope[1] * depth,
            depth,
            blur: blur + self.spread * (depth.abs() + blur),
            sizes: [self.sizes[0] + x.abs(), self.sizes[1] + y.abs(), self.sizes[2] + depth.abs()],
        }
    }

    /// The half-sides of the box within which a vertex with this `blur` is seen.
    #[inline]
    fn radii(&self, blur: f64) -> [f64; 2] {
        [blur * (1.0 + self.slope[0].abs()), blur * (1.0 + self.slope[1].abs())]
    }

    /// `None` is a certain miss.
    #[inline]
    pub fn look(&self, [a, b, c]: [[f32; 3]; 3]) -> Option<Sighting> {
        let corners = [self.corner(a), self.corner(b), self.corner(c)];
        let (mut near, mut turns) = ([false; 3], 0);
        for i in 0..3 {
            let (from, to) = (corners[i], corners[(i + 1) % 3]);
            near[i] = touches_box(from, to, self.radii(greater(from.blur, to.blur)));
            turns += if near[i] { 0 } else { turn(from, to) };
        }
        let is_clear = near == [false; 3];
        let grown = corners.map(|it| Corner { blur: it.blur + ROUNDING * largest(it.sizes), ..it });
        let is_close = |[from, to]: [Corner; 2]| {
            touches_box(from, to, self.radii(greater(from.blur, to.blur)))
        };
        // A triangle with a repeated vertex has no area however it is rounded.
        if (is_clear && turns == 0 && !edges(grown).any(is_close)) || a == b || b == c || c == a {
            return None;
        }
        let winding = if self.speed > 0.0 { -turns } else { turns };
        let contact = if is_clear && turns != 0 {
            Contact { inside: Truth::Yes, front: (winding > 0).into(), ..self.measure(corners) }
        } else {
            let contact = self.measure(grown);
            let is_sure =
                contact.front != Truth::Maybe && edges(corners).any(|it| self.must_touch(it));
            Contact {
                inside: Truth::new(false, is_clear),
                near: Truth::new(is_sure, false),
                ..contact
            }
        };
        Some(Sighting { contact, near, winding })
    }

    /// Whether an edge is no further from the ray than placing it may have moved it. That is an eighth
    /// of a kernel's margin, and the rest is for its arithmetic, unless that is unusually rough.
    fn must_touch(&self, [from, to]: [Corner; 2]) -> bool {
        let (depth, [origin, slope]) = (greater(from.depth.abs(), to.depth.abs()), self.errors);
        let margins: Vector = from_fn(|i| ROUNDING * greater(from.sizes[i], to.sizes[i]));
        let seen = |v: Vector| [0, 1].map(|i| v[i] + self.slope[i].abs() * v[2]);
        let ([x, y], [stray_x, stray_y]) =
            (seen(margins), seen(from_fn(|i| origin[i] + slope[i] * depth)));
        let is_in_range = (1e-15..1e15).contains(&largest([from.x, from.y, to.x]).max(to.y.abs()));
        is_in_range
            && stray_x <= 2.0 * x
            && stray_y <= 2.0 * y
            && touches_box(from, to, [x / 8.0, y / 8.0])
    }

    /// The weights of a hit give a point of the true triangle that is seen within the box. Weights
    /// and depth are affine in that point, so each strays by its gradient times the box.
    fn measure(&self, [a, b, c]: [Corner; 3]) -> Contact {
        let blur = largest([a.blur, b.blur, c.blur]);
        let size = greater(largest([a.x, b.x, c.x]), largest([a.y, b.y, c.y]));
        let [ab, ac] = [b, c].map(|to| [to.x - a.x, to.y - a.y]);
        let area = ab[0] * ac[1] - ab[1] * ac[0];

        // Each side of the parallelogram can change by two radii.
        let [rx, ry] = self.radii(2.0 * blur);
        let area_error =
            rx * (ab[1].abs() + ac[1].abs() + ry) + ry * (ab[0].abs() + ac[0].abs() + rx);
        let facing = if self.speed > 0.0 { -area } else { area };
        let front = Truth::new(facing > area_error, facing < -area_error);

        let [rx, ry] = self.radii(blur + WEIGHTS * (size + 2.0 * blur));
        let interpolate = |at_a: f64, at_b: f64, at_c: f64| {
            let (low, high) =
                (lesser(at_a, lesser(at_b, at_c)), greater(at_a, greater(at_b, at_c)));
            if area.abs() <= EDGE_ON * size * size {
                return (at_a, Span { low, high });
            }
            let (to_b, to_c) = (at_b - at_a, at_c - at_a);
            let per_x = (to_b * ac[1] - to_c * ab[1]) / area;
            let per_y = (to_c * ab[0] - to_b * ac[0]) / area;
            let value = at_a - per_x * a.x - per_y * a.y;
            let error = rx * per_x.abs() + ry * per_y.abs();
            (value, Span { low: value - error, high: value + error }.within(Span { low, high }))
        };
        let uv = [interpolate(0.0, 1.0, 0.0), interpolate(0.0, 0.0, 1.0)];
        let (depth, depths) = interpolate(a.depth, b.depth, c.depth);
        let depths = depths.widened(blur + BLEND * largest([a.depth, b.depth, c.depth]));
        let (one_end, other_end) = (depths.low / self.speed, depths.high / self.speed);
        let span = Span { low: lesser(one_end, other_end), high: greater(one_end, other_end) };
        Contact {
            inside: Truth::Maybe,
            near: Truth::No,
            front,
            t: depth / self.speed,
            span: span.stretched(DIVISION + self.stretch).widened(FLUSH),
            uv: uv.map(|(_, span)| span.widened(BLEND)),
        }
    }
}

fn edges([a, b, c]: [Corner; 3]) -> impl Iterator<Item = [Corner; 2]> {
    [[a, b], [b, c], [c, a]].into_iter()
}

/// Whether an edge meets the box around the origin: no side of either separates them.
#[inline]
fn touches_box(from: Corner, to: Corner, [rx, ry]: [f64; 2]) -> bool {
    let overlaps = |a: f64, b: f64, radius: f64| lesser(a, b) <= radius && greater(a, b) >= -radius;
    let radius = rx * (to.y - from.y).abs() + ry * (to.x - from.x).abs();
    (from.x * to.y - from.y * to.x).abs() <= radius
        && overlaps(from.x, to.x, rx)
        && overlaps(from.y, to.y, ry)
}

/// How an edge crosses the positive x axis: 1 anticlockwise, −1 clockwise, or 0. Around a closed
/// loop these add up to its winding number.
#[inline]
fn turn(from: Corner, to: Corner) -> i32 {
    let rise = i32::from(to.y > 0.0) - i32::from(from.y > 0.0);
    if f64::from(rise) * (from.x * to.y - from.y * to.x) > 0.0 { rise } else { 0 }
}

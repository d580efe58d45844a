//! The bound on a collider's crossings. It follows `shaders/collider.wgsl`, and shares no code with it.
//!
//! All rounding amounts to moving the surface by a small margin and sliding the ray along itself. So
//! an honest entry lies between the entries into a grown collider and a shrunken one, and an exit too.

use std::array::from_fn;

use super::approx::{Approx, DIVISION, FLUSH, Span, Truth, ULP, largest};
use super::beam::Beam;
use super::candidate::Contact;
use super::ends::{ROUNDING, Sizes, is_within};
use crate::geometry::double::{self, Vector};
use crate::scene::Pose;

/// Sliding a ray to beside the collider moves each coordinate by this share of the way: a division,
/// a product and a difference, rounded up.
const SLIDE: f64 = 6.0 * ULP;
/// What turning the line and solving for its ends can move the surface by, as a share of the sum of
/// the extents.
const SOLVE: f64 = 32.0 * ULP;

#[derive(Clone)]
pub struct Solid {
    pub is_box: bool,
    pub rows: [[Approx; 3]; 3],
    pub position: [Approx; 3],
    axes: [[Approx; 3]; 3],
    extents: Vector,
}

/// One end of a line's way through a collider.
pub struct End {
    pub contact: Contact,
    /// A bit for each primitive that it may be reported on.
    pub primitives: u8,
    /// Where it is in the collider's space, and how far from there it may be found.
    point: Vector,
    blur: f64,
}

impl Solid {
    pub fn new(pose: &Pose, is_box: bool) -> Self {
        let stored = |row: Vector| row.map(|value| Approx::exact(value).stored());
        let [x, y] = [0, 1].map(|i| stored(pose.axes[i]));
        let z = from_fn(|i| {
            Approx::dot([x[(i + 1) % 3], -x[(i + 2) % 3]], [y[(i + 2) % 3], y[(i + 1) % 3]])
        });
        let (rows, position) = (pose.rows.map(stored), pose.position.map(Approx::narrowed));
        Self { is_box, rows, position, axes: [x, y, z], extents: pose.extents }
    }

    pub fn sizes(&self) -> Sizes<'_> {
        Sizes { rows: &self.rows, position: &self.position }
    }

    fn turn(&self, v: Vector) -> Vector {
        self.axes.map(|axis| double::dot(axis.map(|it| it.value), v))
    }

    /// A kernel's margins after the second leg, for these `sizes` after the first.
    fn margins(&self, sizes: Vector) -> Vector {
        let mixed = self.axes.map(|axis| double::dot(axis.map(|it| it.value.abs()), sizes));
        double::scale(double::add(mixed, self.extents), ROUNDING)
    }

    /// Whether the localised beam's point at `t` lies on the surface, and whether it then stays above or
    /// within that part of it as far as `other`.
    pub fn lies_on(&self, beam: &Beam, (t, sizes): (f64, Vector), other: Span) -> [Truth; 2] {
        let (point @ [x, y, z], margins) = (self.turn(beam.point_at(t)), self.margins(sizes));
        let ways = [other.low, other.high]
            .map(|it| double::scale(self.turn(beam.direction.map(|v| v.value)), it - t));
        // On a round collider the normal itself is in doubt.
        let against = |outwards: Vector, height: f64, doubt: f64| {
            let margin = double::dot(outwards.map(f64::abs), margins);
            let [a, b] = ways.map(|way| {
                [-1.0, 1.0]
                    .map(|side| double::dot(outwards, way) + side * doubt * double::length(way))
            });
            let is_on = is_within(height, margin) & Truth::new(doubt < 0.1, false);
            [is_on, is_on & Truth::new(a[0].min(b[0]) >= -margin, a[1].max(b[1]) < -16.0 * margin)]
        };
        if !self.is_box {
            let [radius, shaft, _] = self.extents;
            let outwards = [x, y - y.clamp(-shaft, shaft), z];
            let length = double::length(outwards);
            if length == 0.0 {
                return [Truth::new(false, radius > 4.0 * double::length(margins)); 2];
            }
            return against(
                outwards.map(|it| it / length),
                length - radius,
                4.0 * double::length(margins) / length,
            );
        }
        let beside = |axis: usize| {
            is_within((point[axis].abs() - self.extents[axis]).max(0.0), margins[axis])
        };
        let face = |face: usize| {
            let (axis, side) = (face / 2, if face % 2 == 1 { 1.0 } else { -1.0 });
            against(
                from_fn(|i| if i == axis { side } else { 0.0 }),
                side * point[axis] - self.extents[axis],
                0.0,
            )
        };
        let either = (0..6).map(face).fold([Truth::No; 2], |[a, b], [c, d]| [a | c, b | d]);
        either.map(|it| it & beside(0) & beside(1) & beside(2))
    }

    /// The entry and the exit of a decidable beam that is already localised, and whose origin has these
    /// `sizes`. `None` is a certain miss.
    pub fn ends(&self, beam: &Beam, sizes: Vector) -> Option<[End; 2]> {
        let (origin, direction) = (beam.origin.map(|v| v.value), beam.direction.map(|v| v.value));
        let (speed, size) = (largest(direction), self.extents.iter().sum::<f64>());
        let main = direction.iter().position(|v| v.abs() == speed)?;
        let step = direction.map(|v| v / speed);
        let depth = origin[main] * step[main];

        // How far each coordinate may stray before the ray is past the collider.
        let longest = (beam.origin[main].size() + size) / (speed - beam.direction[main].error);
        let strays: Vector = from_fn(|i| {
            let (start, along) = (beam.origin[i], beam.direction[i]);
            let flushed = FLUSH * (4.0 + longest * speed);
            start.error
                + longest * along.error
                + SLIDE * (start.size() + longest * along.size())
                + flushed
        });
        let sideways =
            (0..3).filter(|&i| i != main).map(|i| strays[i] + step[i].abs() * strays[main]);
        let margin = sideways.sum::<f64>() + SOLVE * size;

        let line = [double::sub(origin, double::scale(step, depth)), step].map(|v| self.turn(v));
        // Twice, since a capsule's shaft and its caps may each fall short of their seam.
        let inner = self.chord(line, [-2.0 * margin; 3]);
        let inside = Truth::new(inner.is_some(), self.chord(line, [margin; 3]).is_none());

        // A near miss is found on a collider that has grown further.
        let seen =
            |v: Vector| from_fn(|i| if i == main { 0.0 } else { v[i] + step[i].abs() * v[main] });
        let growth = self.margins(seen(sizes));
        let margin = if inner.is_some() { margin } else { margin + 2.0 * double::length(growth) };
        let outer = self.chord(line, [margin; 3])?;
        let errors: Vector = from_fn(|i| beam.origin[i].error + longest * beam.direction[i].error);
        let is_smooth = largest(growth) < if self.is_box { 0.1 } else { 0.25 * self.extents[0] }
            && (0..3).all(|i| errors[i] <= 2.0 * ROUNDING * (sizes[i] + size));
        let least = if self.is_box { growth } else { [double::length(growth); 3] };
        let is_beside = |chord: Span| {
            let [x, y, z] =
                double::add(line[0], double::scale(line[1], chord.low.midpoint(chord.high)));
            let outwards = [x, y - y.clamp(-self.extents[1], self.extents[1]), z].map(f64::abs);
            let length = double::length(outwards);
            self.is_box
                || (length - self.extents[0]) * length <= double::dot(outwards, growth) / 8.0
        };
        let must_touch =
            is_smooth && self.chord(line, least.map(|it| it / 8.0)).is_some_and(is_beside);
        let near = Truth::new(inner.is_none() && must_touch, inner.is_some());
        let middle = outer.low.midpoint(outer.high);
        let exact = self.chord(line, [0.0; 3]).unwrap_or(Span { low: middle, high: middle });
        let reaches = inner.map_or([outer; 2], |inner| {
            [Span { high: inner.low, ..outer }, Span { low: inner.high, ..outer }]
        });
        Some([(true, reaches[0], exact.low), (false, reaches[1], exact.high)].map(
            |(front, reach, s)| {
                let t = |s: f64| (s - depth) / speed;
                let span =
                    Span { low: t(reach.low), high: t(reach.high) }.widened(strays[main] / speed);
                let point_at = |s: f64| double::add(line[0], double::scale(line[1], s));
                End {
                    contact: Contact {
                        inside,
                        near,
                        front: front.into(),
                        t: t(s),
                        // The difference, the division, and keeping an exit apart from its entry.
                        span: span
                            .stretched(DIVISION + 5.0 * ULP + beam.stretch)
                            .widened(4.0 * FLUSH),
                        uv: [Approx::ZERO.span(); 2],
                    },
                    primitives: self.primitives_near([reach.low, reach.high].map(point_at), margin),
                    point: point_at(s),
                    blur: 2.0 * margin + (reach.high - reach.low) * double::length(line[1]),
                }
            },
        ))
    }

    /// The outward normal at an end, at any length.
    pub fn normal(&self, end: &End, primitive: u32) -> [Approx; 3] {
        let ([x, y, z], shaft) = (end.point, self.extents[1]);
        let side = if primitive % 2 == 1 { 1.0 } else { -1.0 };
        let local = match self.is_box {
            true => from_fn(|i| Approx::exact(if i as u32 == primitive / 2 { side } else { 0.0 })),
            false => {
                [x, y - y.clamp(-shaft, shaft), z].map(|value| Approx { value, error: end.blur })
            }
        };
        let turn_back = |v: [Approx; 3], rows: &[[Approx; 3]; 3]| {
            from_fn(|i| Approx::dot(v, rows.map(|row| row[i])))
        };
        turn_back(turn_back(local, &self.axes), &self.rows)
    }

    /// The faces that a stretch of the line comes within `margin` of.
    fn primitives_near(&self, ends: [Vector; 2], margin: f64) -> u8 {
        let is_near = |&face: &usize| {
            let (axis, side) = (face / 2, if face % 2 == 1 { 1.0 } else { -1.0 });
            ends.iter().any(|end| side * end[axis] >= self.extents[axis] - margin)
        };
        if self.is_box { (0..6).filter(is_near).map(|face| 1 << face).sum() } else { 1 }
    }

    /// The stretch of a line that is within the collider, once that has grown by `margins`. A round
    /// one takes the first.
    fn chord(&self, [point, step]: [Vector; 2], margins: Vector) -> Option<Span> {
        let some = |span: Span| (span.low < span.high).then_some(span);
        let slab = |axis: usize, extent: f64| match step[axis] {
            _ if extent <= 0.0 => None,
            0.0 => (point[axis].abs() < extent).then_some(Span::ANY),
            step => {
                let [a, b] = [-extent, extent].map(|side| (side - point[axis]) / step);
                Some(Span { low: a.min(b), high: a.max(b) })
            }
        };
        if self.is_box {
            let narrow = |span: Span, axis| {
                some(span.within(slab(axis, self.extents[axis] + margins[axis])?))
            };
            return (0..3).try_fold(Span::ANY, narrow);
        }
        let (radius, shaft) = ((self.extents[0] + margins[0]).max(0.0), self.extents[1]);
        let round = |point: Vector, step: Vector| match double::dot(step, step) {
            ..1e-200 => (double::length(point) < radius).then_some(Span::ANY),
            a => {
                let moment = double::cross(point, step);
                let (b, root) = (
                    double::dot(point, step),
                    (a * radius * radius - double::dot(moment, moment)).sqrt(),
                );
                some(Span { low: (-b - root) / a, high: (-b + root) / a })
            }
        };
        let tube = round([point[0], 0.0, point[2]], [step[0], 0.0, step[2]]);
        let middle = tube.zip(slab(1, shaft)).and_then(|(tube, slab)| some(tube.within(slab)));
        let caps = [-shaft, shaft].map(|y| round(double::sub(point, [0.0, y, 0.0]), step));
        let hull = |a: Span, b: Span| Span { low: a.low.min(b.low), high: a.high.max(b.high) };
        caps.into_iter().chain([middle]).flatten().reduce(hull)
    }
}

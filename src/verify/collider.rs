//! The bound on a collider's crossings. It follows `shaders/collider.wgsl`, and shares no code with it.
//!
//! All rounding amounts to moving the surface by a small margin and sliding the ray along itself. So
//! an honest entry lies between the entries into a grown collider and a shrunken one, and an exit too.

use std::array::from_fn;

use super::approx::{Approx, DIVISION, FLUSH, Span, Truth, ULP, largest};
use super::beam::Beam;
use super::candidate::Contact;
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

    /// The entry and the exit of a decidable beam that is already localised. `None` is a certain miss.
    pub fn ends(&self, beam: &Beam) -> Option<[End; 2]> {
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

        let turn = |v: Vector| self.axes.map(|axis| double::dot(axis.map(|it| it.value), v));
        let line = [double::sub(origin, double::scale(step, depth)), step].map(turn);
        let outer = self.chord(line, margin)?;
        // Twice, since a capsule's shaft and its caps may each fall short of their seam.
        let inner = self.chord(line, -2.0 * margin);
        let middle = outer.low.midpoint(outer.high);
        let exact = self.chord(line, 0.0).unwrap_or(Span { low: middle, high: middle });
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
                        inside: Truth::new(inner.is_some(), false),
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

    /// The stretch of a line that is within the collider, once that has grown by `margin`.
    fn chord(&self, [point, step]: [Vector; 2], margin: f64) -> Option<Span> {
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
            let narrow =
                |span: Span, axis| some(span.within(slab(axis, self.extents[axis] + margin)?));
            return (0..3).try_fold(Span::ANY, narrow);
        }
        let (radius, shaft) = ((self.extents[0] + margin).max(0.0), self.extents[1]);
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

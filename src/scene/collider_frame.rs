//! Where a ray enters and leaves a collider. Twin of `shaders/collider.wgsl`, but in f64.
//!
//! The ray is first slid along itself to beside the collider, so that nothing large is ever squared.
//! Each test then finds one stretch of the line, which is why an entry never lacks its exit.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::pose::Pose;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::{Crossing, Ray, matrix};

/// A step below this takes a ray nowhere within the collider.
pub const PARALLEL: f32 = 1.0 / (1u64 << 30) as f32;
/// An exit's `t` is at least this many times its entry's, so that the two sort in order.
pub const APART: f32 = 1.0 + 2.0 * f32::EPSILON;

/// A [`Pose`] as a record holds it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ColliderFrame {
    /// Each is followed by one coordinate of the position.
    rows: [[f32; 4]; 3],
    /// The first two, each followed by its extent.
    axes: [[f32; 4]; 2],
    last_extent: f32,
    padding: u32,
}

/// A ray in a collider's space. It is at `point + step * s` when `t` is `(s - depth) / speed`.
struct Line {
    point: Vector,
    step: Vector,
    depth: f64,
    speed: f64,
}

/// The `s` at which a line enters and leaves, each with its face.
type Chord = [(f64, u32); 2];

impl ColliderFrame {
    pub(super) fn new(pose: &Pose) -> Self {
        let with = |row: Vector, last: f64| [row[0], row[1], row[2], last].map(|it| it as f32);
        Self {
            rows: from_fn(|i| with(pose.rows[i], pose.position[i])),
            axes: from_fn(|i| with(pose.axes[i], pose.extents[i])),
            last_extent: pose.extents[2] as f32,
            padding: 0,
        }
    }

    /// The entry and the exit of a valid ray's whole line, each with its primitive.
    pub fn crossings(&self, is_box: bool, ray: &Ray) -> Option<[(Crossing, u32); 2]> {
        let line = self.line(ray);
        let [entry, exit] =
            if is_box { line.in_box(self.extents()) } else { line.in_capsule(self.extents()) }?;
        let near = line.t(entry.0);
        let far = line.t(exit.0).max(near * APART + f32::MIN_POSITIVE);
        let crossing = |t: f32, front: bool| Crossing { t: t + 0.0, uv: [0.0; 2], front };
        Some([(crossing(near, true), entry.1), (crossing(far, false), exit.1)])
    }

    /// The outward normal in the world of a box's face, at any length.
    pub fn face_normal(&self, face: u32) -> Option<Vector> {
        let axis = *matrix::IDENTITY.get(face as usize / 2)?;
        Some(self.to_world(double::scale(axis, if face % 2 == 1 { 1.0 } else { -1.0 })))
    }

    /// The same where a ray crosses a capsule. It is solved again, since on a small, far one the
    /// rounding of `t` would turn it.
    pub fn round_normal(&self, ray: &Ray, crossing: &Crossing) -> Vector {
        let (line, extents @ [_, shaft, _]) = (self.line(ray), self.extents());
        let s = match line.in_capsule(extents) {
            Some([entry, exit]) => {
                if crossing.front {
                    entry.0
                } else {
                    exit.0
                }
            }
            None => f64::from(crossing.t) * line.speed + line.depth,
        };
        let [x, y, z] = double::add(line.point, double::scale(line.step, s));
        self.to_world([x, y - y.clamp(-shaft, shaft), z])
    }

    fn line(&self, ray: &Ray) -> Line {
        let offset = double::sub(widen(ray.origin()), widen(self.rows.map(|row| row[3])));
        let [origin, direction] =
            [offset, widen(ray.direction())].map(|v| self.rows().map(|row| double::dot(row, v)));
        let longer = |best: usize, i: usize| {
            if direction[i].abs() > direction[best].abs() { i } else { best }
        };
        let main = (1..3).fold(0, longer);
        let speed = direction[main].abs();
        let step = direction.map(|it| it / speed);
        let depth = origin[main] * step[main];
        let [point, step] = [double::sub(origin, double::scale(step, depth)), step]
            .map(|v| self.axes().map(|axis| double::dot(axis, v)));
        Line { point, step, depth, speed }
    }

    fn to_world(self, normal: Vector) -> Vector {
        double::along(&self.rows(), double::along(&self.axes(), normal))
    }

    fn rows(&self) -> [Vector; 3] {
        self.rows.map(|[x, y, z, _]| widen([x, y, z]))
    }

    fn axes(&self) -> [Vector; 3] {
        let [x, y] = self.axes.map(|[x, y, z, _]| widen([x, y, z]));
        [x, y, double::cross(x, y)]
    }

    fn extents(&self) -> Vector {
        widen([self.axes[0][3], self.axes[1][3], self.last_extent])
    }
}

impl Line {
    fn t(&self, s: f64) -> f32 {
        ((s - self.depth) / self.speed) as f32
    }

    fn in_box(&self, extents: Vector) -> Option<Chord> {
        let [mut entry, mut exit] = [(f64::NEG_INFINITY, 0), (f64::INFINITY, 0)];
        for (axis, extent) in extents.into_iter().enumerate() {
            let [near, far] = self.in_slab(axis, extent)?;
            let face = 2 * axis as u32 + u32::from(self.step[axis] < 0.0);
            entry = if near > entry.0 { (near, face) } else { entry };
            exit = if far < exit.0 { (far, face ^ 1) } else { exit };
        }
        (entry.0 < exit.0).then_some([entry, exit])
    }

    /// A capsule is convex, so its stretch runs from the first of its parts' to the last. No part
    /// has to decide which side of a seam the ray is on.
    fn in_capsule(&self, [radius, shaft, _]: Vector) -> Option<Chord> {
        let ([x, y, z], [dx, _, dz]) = (self.point, self.step);
        if shaft == 0.0 {
            return in_ball(self.point, self.step, radius).map(|ends| ends.map(|s| (s, 0)));
        }
        let mut hull = [f64::INFINITY, f64::NEG_INFINITY];
        if dx * dx + dz * dz >= f64::from(PARALLEL * PARALLEL) {
            // What misses the endless tube misses the caps too, and most that hit it need no cap.
            let [near, far] = in_ball([x, 0.0, z], [dx, 0.0, dz], radius)?;
            match self.in_slab(1, shaft) {
                Some([low, high]) if low <= near && far <= high => {
                    return Some([(near, 0), (far, 0)]);
                }
                Some([low, high]) if low < far && near < high => {
                    hull = [near.max(low), far.min(high)]
                }
                _ => {}
            }
        }
        for y in [y - shaft, y + shaft] {
            if let Some([near, far]) = in_ball([x, y, z], self.step, radius) {
                hull = [hull[0].min(near), hull[1].max(far)];
            }
        }
        (hull[0] < hull[1]).then_some(hull.map(|s| (s, 0)))
    }

    /// A line that runs in the lower side is inside, and one in the upper side is not.
    fn in_slab(&self, axis: usize, extent: f64) -> Option<[f64; 2]> {
        let (at, step) = (self.point[axis], self.step[axis]);
        if step.abs() >= f64::from(PARALLEL) {
            let ahead = extent.copysign(step);
            return Some([(-ahead - at) / step, (ahead - at) / step]);
        }
        (-extent..extent).contains(&at).then_some([f64::NEG_INFINITY, f64::INFINITY])
    }
}

/// From the line's nearest point to the centre, as in Haines et al., "Precision Improvements for
/// Ray/Sphere Intersection", 2019.
fn in_ball(point: Vector, step: Vector, radius: f64) -> Option<[f64; 2]> {
    let inverse = double::dot(step, step).recip();
    let middle = -double::dot(point, step) * inverse;
    let nearest = double::add(point, double::scale(step, middle));
    let room = radius * radius - double::dot(nearest, nearest);
    (room > 0.0).then(|| (room * inverse).sqrt()).map(|half| [middle - half, middle + half])
}

//! Where a ray enters and leaves a collider. Twin of `shaders/collider.wgsl`, but in f64.
//!
//! The ray is first slid along itself to beside the collider, so that nothing large is ever squared.
//! Each test then finds one stretch of the line, which is why an entry never lacks its exit.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::Meeting;
use super::pose::Pose;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::rounding::{ROUNDING, placed_sizes_at, turn_sizes};
use crate::geometry::vector::max_abs;
use crate::geometry::{Crossing, Ends, Ray, matrix};

/// A step below this takes a ray nowhere within the collider.
pub const PARALLEL: f32 = 1.0 / (1u64 << 30) as f32;
/// An exit's `t` is at least this many times its entry's, so that the two sort in order.
pub const APART: f32 = 1.0 + 2.0 * f32::EPSILON;
/// A collider's extents are below 2, so a point with a larger coordinate is not on it.
pub const BEYOND_REACH: f32 = 8.0;

/// A [`Pose`] as a record holds it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ColliderFrame {
    /// Each is followed by one coordinate of the position.
    rows: [[f32; 4]; 3],
    /// The first two, each followed by its extent.
    axes: [[f32; 4]; 2],
    last_extent: f32,
    /// The most that the rows make of a size.
    gain: f32,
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

/// Why a line has no chord.
#[derive(Clone, Copy, PartialEq)]
enum Miss {
    Clear,
    /// It may pass within the margin that was given.
    Close,
}

/// A ray's entry and exit, each with its primitive, unless an open end of the ray lies there.
pub type Crossings = [Option<(Crossing, u32)>; 2];

impl ColliderFrame {
    pub(super) fn new(pose: &Pose) -> Self {
        let with = |row: Vector, last: f64| [row[0], row[1], row[2], last].map(|it| it as f32);
        Self {
            rows: from_fn(|i| with(pose.rows[i], pose.position[i])),
            axes: from_fn(|i| with(pose.axes[i], pose.extents[i])),
            last_extent: pose.extents[2] as f32,
            gain: pose
                .rows
                .iter()
                .map(|row| row.iter().map(|it| it.abs()).sum())
                .fold(0.0, f64::max) as f32,
        }
    }

    /// Where a valid ray's whole line meets it.
    pub fn meet(
        &self,
        is_box: bool,
        (ray, ends): (&Ray, Ends),
        takes_near_misses: bool,
    ) -> Option<(Crossings, Meeting)> {
        let (line, extents) = (self.line(ray), self.extents());
        // No margin below is larger.
        let size = max_abs(ray.origin()) + 1.5 * max_abs(self.position());
        let most = f64::from(8.0 * ROUNDING * (self.gain * size + 2.0));
        let chord =
            if is_box { line.in_box(extents, most) } else { line.in_capsule(extents, most) };
        let (chord @ [entry, exit], meeting) = match chord {
            Ok(chord) => (chord, Meeting::Hit),
            Err(Miss::Close) if takes_near_misses => {
                (self.near_miss(is_box, ray, &line)?, Meeting::NearMiss)
            }
            Err(_) => return None,
        };
        let mut is_left = [false; 2];
        ends.any(|t| {
            let s = line.depth + f64::from(t) * line.speed;
            if s.abs() < f64::from(BEYOND_REACH) + most {
                let margins = self.mixed(self.margins(ray, t));
                let (own, other) = if t == 0.0 { (0, 1) } else { (1, 0) };
                let (is_on, stays) = line.lies_on(is_box, extents, margins, [s, chord[other].0]);
                is_left[own] |= is_on;
                is_left[other] |= is_on && (stays || meeting == Meeting::NearMiss);
            }
            false
        });
        let near = line.t(entry.0);
        let far = line.t(exit.0).max(near * APART + f32::MIN_POSITIVE);
        let crossing = |t: f32, front: bool| Crossing { t: t + 0.0, uv: [0.0; 2], front };
        let both = [(crossing(near, true), entry.1), (crossing(far, false), exit.1)];
        Some((from_fn(|end| (!is_left[end]).then_some(both[end])), meeting))
    }

    /// The chord of the collider once rounding has grown it, with the growth taken off its ends.
    #[cold]
    fn near_miss(&self, is_box: bool, ray: &Ray, line: &Line) -> Option<Chord> {
        // Along the ray a margin changes nothing, so that of its main axis goes to the others.
        let (own, step) = (
            self.margins(ray, 0.0),
            self.rows().map(|it| double::dot(it, widen(ray.direction())).abs() / line.speed),
        );
        let main = step.iter().position(|&it| it == 1.0)?;
        let margins =
            self.mixed(from_fn(|i| if i == main { 0.0 } else { own[i] + step[i] * own[main] }));
        let (extents @ [radius, shaft, _], growth) = (self.extents(), double::length(margins));
        let [entry, exit] = match is_box {
            true => line.in_box(double::add(extents, margins), 0.0),
            false => line.in_capsule([radius + growth, shaft, 0.0], 0.0),
        }
        .ok()?;
        let inset = |face: u32| match is_box {
            true => margins[face as usize / 2] / line.step[face as usize / 2].abs(),
            false => (growth * (2.0 * radius + growth)).sqrt() / double::length(line.step),
        };
        let middle = entry.0.midpoint(exit.0);
        // A round one has grown alike all over, though a squashed one's margins are far from alike.
        let outwards = off_shaft(double::add(line.point, double::scale(line.step, middle)), shaft);
        let length = double::length(outwards);
        if !is_box
            && (length - radius) * length > 2.0 * double::dot(outwards.map(f64::abs), margins)
        {
            return None;
        }
        let near = (entry.0 + inset(entry.1)).min(middle);
        Some([(near, entry.1), ((exit.0 - inset(exit.1)).max(middle), exit.1)])
    }

    /// How far rounding may move the point at `t`, at the end of the first leg.
    fn margins(&self, ray: &Ray, t: f32) -> Vector {
        let sizes = turn_sizes(&self.rows, placed_sizes_at(ray, t, self.position()));
        double::scale(widen(sizes), ROUNDING.into())
    }

    /// Margins at the end of the second leg, with those of the extents.
    fn mixed(&self, margins: Vector) -> Vector {
        let own = double::scale(self.extents(), ROUNDING.into());
        double::add(self.axes().map(|axis| double::dot(axis.map(f64::abs), margins)), own)
    }

    /// The ends of a capsule's axis as they are seen from `point`, and its radius, if it is still round.
    #[inline(always)]
    pub fn capsule(&self, point: Vector) -> ([Vector; 2], f64) {
        let [[.., x], [along @ .., y], [.., z]] = self.rows;
        let (centre, along) = (double::sub(widen([x, y, z]), point), widen(along));
        let per_square = double::dot(along, along).recip();
        let half = double::scale(along, f64::from(self.axes[1][3]) * per_square);
        (
            [double::sub(centre, half), double::add(centre, half)],
            f64::from(self.axes[0][3]) * per_square.sqrt(),
        )
    }

    /// A point in the plane of a box's face, and its outward normal at any length, in the world.
    pub fn face_plane(&self, face: u32) -> [Vector; 2] {
        self.plane(face_axis(face), self.extents()[face as usize / 2])
    }

    /// The same for the plane that touches a capsule next to `point`.
    pub fn tangent_plane(&self, point: Vector) -> [Vector; 2] {
        let [radius, shaft, _] = self.extents();
        let outwards = off_shaft(self.localize(point), shaft);
        let unit = double::scale(outwards, double::length(outwards).recip());
        self.plane(unit, radius + shaft * unit[1].abs())
    }

    /// Moves a point in the plane of a box's face onto that face.
    pub fn clamped_to_face(&self, face: u32, point: Vector) -> Vector {
        let (local, extents) = (self.localize(point), self.extents());
        let mut excess: Vector = from_fn(|i| local[i] - local[i].clamp(-extents[i], extents[i]));
        excess[face as usize / 2] = 0.0;
        let columns = matrix::inverse_rows(&self.rows());
        double::sub(point, double::along(&columns, double::along(&self.axes(), excess)))
    }

    fn plane(&self, outwards: Vector, extent: f64) -> [Vector; 2] {
        let normal = self.to_world(outwards);
        let foot = double::scale(normal, extent / double::dot(normal, normal));
        [double::add(widen(self.position()), foot), normal]
    }

    fn localize(&self, point: Vector) -> Vector {
        let offset = double::sub(point, widen(self.position()));
        let first_leg = self.rows().map(|row| double::dot(row, offset));
        self.axes().map(|axis| double::dot(axis, first_leg))
    }

    /// The outward normal in the world of a box's face, at any length.
    pub fn face_normal(&self, face: u32) -> Option<Vector> {
        (face < 6).then(|| self.to_world(face_axis(face)))
    }

    /// The same where a ray crosses a capsule. It is solved again, since on a small, far one the
    /// rounding of `t` would turn it.
    pub fn round_normal(&self, ray: &Ray, crossing: &Crossing) -> Vector {
        let (line, extents @ [_, shaft, _]) = (self.line(ray), self.extents());
        let s = match line
            .in_capsule(extents, 0.0)
            .ok()
            .or_else(|| self.near_miss(false, ray, &line))
        {
            Some([entry, exit]) => {
                if crossing.front {
                    entry.0
                } else {
                    exit.0
                }
            }
            None => f64::from(crossing.t) * line.speed + line.depth,
        };
        self.to_world(off_shaft(line.at(s), shaft))
    }

    fn line(&self, ray: &Ray) -> Line {
        let offset = double::sub(widen(ray.origin()), widen(self.position()));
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

    fn position(&self) -> [f32; 3] {
        self.rows.map(|row| row[3])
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

    fn at(&self, s: f64) -> Vector {
        double::add(self.point, double::scale(self.step, s))
    }

    /// Whether the point at `s` lies on the surface, and whether the line then stays above or within
    /// that part of it as far as `other`.
    #[cold]
    fn lies_on(
        &self,
        is_box: bool,
        extents @ [radius, shaft, _]: Vector,
        margins: Vector,
        [s, other]: [f64; 2],
    ) -> (bool, bool) {
        let (point, way) = (self.at(s), double::scale(self.step, other - s));
        let against = |outwards: Vector, height: f64| {
            let margin = double::dot(outwards.map(f64::abs), margins);
            let is_on = height.abs() <= margin;
            (is_on, is_on && double::dot(outwards, way) >= -4.0 * margin)
        };
        if !is_box {
            let outwards = off_shaft(point, shaft);
            let length = double::length(outwards);
            return against(double::scale(outwards, length.recip()), length - radius);
        }
        if (0..3).any(|i| point[i].abs() > extents[i] + margins[i]) {
            return (false, false);
        }
        (0..6).map(|face| (face_axis(face), extents[face as usize / 2])).fold(
            (false, false),
            |(is_on, stays), (outwards, extent)| {
                let here = against(outwards, double::dot(outwards, point) - extent);
                (is_on || here.0, stays || here.1)
            },
        )
    }

    fn in_box(&self, extents: Vector, margin: f64) -> Result<Chord, Miss> {
        let [mut entry, mut exit] = [(f64::NEG_INFINITY, 0), (f64::INFINITY, 0)];
        for (axis, extent) in extents.into_iter().enumerate() {
            let [near, far] = (self.in_slab(axis, extent))
                .ok_or_else(|| Miss::close_if(self.point[axis].abs() <= extent + margin))?;
            let face = 2 * axis as u32 + u32::from(self.step[axis] < 0.0);
            entry = if near > entry.0 { (near, face) } else { entry };
            exit = if far < exit.0 { (far, face ^ 1) } else { exit };
        }
        if entry.0 < exit.0 {
            return Ok([entry, exit]);
        }
        let [a, b] = [entry.1, exit.1].map(|face| self.step[face as usize / 2 % 3].abs());
        Err(Miss::close_if((entry.0 - exit.0) * a * b <= margin * (a + b)))
    }

    /// A capsule is convex, so its stretch runs from the first of its parts' to the last. No part
    /// has to decide which side of a seam the ray is on.
    fn in_capsule(&self, [radius, shaft, _]: Vector, margin: f64) -> Result<Chord, Miss> {
        let ([x, y, z], [dx, _, dz]) = (self.point, self.step);
        let in_ball = |point, step| in_ball(point, step, radius, margin);
        if shaft == 0.0 {
            return in_ball(self.point, self.step).map(|ends| ends.map(|s| (s, 0)));
        }
        let (mut hull, mut miss) = ([f64::INFINITY, f64::NEG_INFINITY], Miss::Clear);
        if dx * dx + dz * dz >= f64::from(PARALLEL * PARALLEL) {
            // What misses the endless tube misses the caps too, and most that hit it need no cap.
            let [near, far] = in_ball([x, 0.0, z], [dx, 0.0, dz])?;
            match self.in_slab(1, shaft) {
                Some([low, high]) if low <= near && far <= high => {
                    return Ok([(near, 0), (far, 0)]);
                }
                Some([low, high]) if low < far && near < high => {
                    hull = [near.max(low), far.min(high)]
                }
                _ => {}
            }
        }
        for y in [y - shaft, y + shaft] {
            match in_ball([x, y, z], self.step) {
                Ok([near, far]) => hull = [hull[0].min(near), hull[1].max(far)],
                Err(Miss::Close) => miss = Miss::Close,
                Err(Miss::Clear) => {}
            }
        }
        if hull[0] < hull[1] { Ok(hull.map(|s| (s, 0))) } else { Err(miss) }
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
fn in_ball(point: Vector, step: Vector, radius: f64, margin: f64) -> Result<[f64; 2], Miss> {
    let inverse = double::dot(step, step).recip();
    let middle = -double::dot(point, step) * inverse;
    let nearest = double::add(point, double::scale(step, middle));
    let room = radius * radius - double::dot(nearest, nearest);
    let half = (room > 0.0).then(|| (room * inverse).sqrt());
    let half = half.ok_or_else(|| Miss::close_if(-room <= margin * (2.0 * radius + margin)))?;
    Ok([middle - half, middle + half])
}

impl Miss {
    fn close_if(is_close: bool) -> Self {
        if is_close { Self::Close } else { Self::Clear }
    }
}

/// The way out of a box through one of its faces.
fn face_axis(face: u32) -> Vector {
    double::scale(matrix::IDENTITY[face as usize / 2], if face % 2 == 1 { 1.0 } else { -1.0 })
}

/// The offset of a point from a capsule's shaft.
fn off_shaft([x, y, z]: Vector, shaft: f64) -> Vector {
    [x, y - y.clamp(-shaft, shaft), z]
}

//! Points with the triangles that may be closest to them, settled in f64 several at a time.

use std::hint::select_unpredictable;

use super::seeker::Touch;
use super::space::Space;
use crate::geometry::double::{self, Vector};
use crate::geometry::{Foot, on_triangle};
use crate::scene::TrianglePack;

/// The pairs that wait, at most.
const ROOM: usize = 64;
/// They are settled in whole vectors of this many.
const STEP: usize = 8;

pub struct Pairs {
    len: usize,
    /// By corner and axis.
    corners: [[[f32; ROOM]; 3]; 3],
    points: [[f64; ROOM]; 3],
    /// The lane of each point, and the index of each triangle.
    names: [[u32; 2]; ROOM],
}

impl Pairs {
    pub const EMPTY: Self = Self {
        len: 0,
        corners: [[[0.0; ROOM]; 3]; 3],
        points: [[0.0; ROOM]; 3],
        names: [[0; 2]; ROOM],
    };

    /// Whether so many more fit.
    #[inline(always)]
    pub fn has_room_for(&self, more: usize) -> bool {
        self.len + more <= ROOM
    }

    #[inline(always)]
    pub fn push(&mut self, (lane, point): (usize, &Vector), pack: &TrianglePack, triangle: usize) {
        let at = self.len % ROOM;
        for (axis, &coordinate) in point.iter().enumerate() {
            self.points[axis][at] = coordinate;
            for corner in 0..3 {
                self.corners[corner][axis][at] = pack.corners[corner][axis][triangle];
            }
        }
        (self.names[at], self.len) = ([lane as u32, pack.indices[triangle]], self.len + 1);
    }

    /// Makes each pair its lane's `best`, if it is, and lets them all go.
    #[inline(always)]
    pub fn settle(&mut self, space: &Space, best: &mut [Touch]) {
        let (len, handedness) = (std::mem::take(&mut self.len), space.handedness());
        let (mut gaps, mut us, mut vs, mut depths) =
            ([0.0; ROOM], [0.0; ROOM], [0.0; ROOM], [0.0; ROOM]);
        for at in 0..len.next_multiple_of(STEP).min(ROOM) {
            let ([x, y, z], [a, b, c]) = (&self.points, &self.corners);
            let point = [x[at], y[at], z[at]];
            let corners = [
                space.corner([a[0][at], a[1][at], a[2][at]], point),
                space.corner([b[0][at], b[1][at], b[2][at]], point),
                space.corner([c[0][at], c[1][at], c[2][at]], point),
            ];
            let foot = on_triangle(&corners);
            (gaps[at], [us[at], vs[at]]) = (foot.gap, foot.uv);
            depths[at] = handedness * double::dot(double::triangle_normal(corners), foot.at);
        }
        for (at, &[lane, primitive]) in self.names[..len].iter().enumerate() {
            let foot = Foot { at: [0.0; 3], gap: gaps[at], uv: [us[at], vs[at]] };
            let touch =
                Touch { t: foot.gap, primitive, foot, is_front: foot.is_on_the_front(depths[at]) };
            let best = &mut best[lane as usize];
            *best = *select_unpredictable(best.yields_to(touch.t, primitive), &touch, &*best);
        }
    }
}

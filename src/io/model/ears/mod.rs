//! Ear clipping for large faces, whose work is metered and can be stopped.
//!
//! The earcut crate can be neither. It takes minutes on a large outline that crosses itself, and seconds
//! on some that do not. Here the shortest ear goes first, which keeps each search small.

mod corners;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use corners::{Corners, Point, side};

use super::effort::Effort;
use crate::io::error::Problem;

const EXCESS: &str = "its large faces cross or touch themselves too often; export triangles";

/// What is known of a corner, in the order in which they are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Its triangle has no area, so clipping it changes nothing.
    Flat,
    Convex,
    /// The outline comes back along both its edges. At a bridge to a hole it is an ear. At a passage with
    /// no width it is none, but the ears on either side of that go first and take the passage with them.
    Doubled,
    /// Only an outline that crosses itself runs out of others.
    NoEar,
}

/// Its rank, and the bits of the squared length of the edge that would replace it.
type Turn = (Rank, u64);

struct Clipper<'a> {
    outline: &'a [Point],
    slack: f64,
    /// Each corner's previous and next among those that are left.
    links: Vec<[usize; 2]>,
    /// `None` once it is clipped. An entry in the queue that differs from this is stale.
    turns: Vec<Option<Turn>>,
    queue: BinaryHeap<Reverse<(Turn, usize)>>,
    /// The corners that each one has kept from being ears.
    blocked: Vec<Vec<usize>>,
    corners: Corners,
}

/// The n − 2 triangles of an anticlockwise outline, which may touch itself. They leave no crack
/// even if it crosses itself. A corner within `slack` of a line is taken to lie on it.
pub fn clip(
    outline: &[Point],
    slack: f64,
    effort: &Effort<'_>,
) -> Result<Vec<[usize; 3]>, Problem> {
    let count = outline.len();
    let mut clipper = Clipper {
        outline,
        slack,
        links: (0..count).map(|it| [(it + count - 1) % count, (it + 1) % count]).collect(),
        turns: vec![None; count],
        queue: BinaryHeap::new(),
        blocked: vec![Vec::new(); count],
        corners: Corners::new(outline),
    };
    (0..count).for_each(|corner| clipper.review(corner));
    let mut triangles = Vec::with_capacity(count - 2);
    while triangles.len() < count - 2 {
        let Reverse((turn, corner)) = clipper.queue.pop().expect("every corner has a turn");
        let mut steps = 16;
        if clipper.turns[corner] == Some(turn) {
            triangles.extend(clipper.examine(corner, turn, &mut steps));
        }
        effort.spend(steps, EXCESS)?;
    }
    Ok(triangles)
}

impl Clipper<'_> {
    /// The corner between its neighbours.
    fn triangle(&self, corner: usize) -> [Point; 3] {
        let [previous, next] = self.links[corner];
        [previous, corner, next].map(|it| self.outline[it])
    }

    fn review(&mut self, corner: usize) {
        let [a, b, c] = self.triangle(corner);
        let side = |a, b, c| side(a, b, c, self.slack);
        let rank = match side(a, b, c) {
            _ if side(b, c, a) == 0.0 || side(c, a, b) == 0.0 => Rank::Flat,
            0.0 => Rank::Flat,
            0.0.. => Rank::Convex,
            _ => Rank::NoEar,
        };
        self.enqueue(corner, (rank, ((c[0] - a[0]).powi(2) + (c[1] - a[1]).powi(2)).to_bits()));
    }

    fn enqueue(&mut self, corner: usize, turn: Turn) {
        if self.turns[corner].replace(turn) != Some(turn) {
            self.queue.push(Reverse((turn, corner)));
        }
    }

    fn take(&mut self, corner: usize, frees_others: bool) -> [usize; 3] {
        let [previous, next] = self.links[corner];
        (self.links[previous][1], self.links[next][0], self.turns[corner]) = (next, previous, None);
        self.corners.remove(corner);
        for changed in [previous, corner, next] {
            let blocked = std::mem::take(&mut self.blocked[changed]);
            for other in blocked.into_iter().filter(|_| frees_others).chain([changed]) {
                if self.turns[other].is_some() {
                    self.review(other);
                }
            }
        }
        [previous, corner, next]
    }

    /// Clips the corner, or gives it a later turn.
    fn examine(
        &mut self,
        corner: usize,
        (rank, length): Turn,
        steps: &mut usize,
    ) -> Option<[usize; 3]> {
        let delay = (rank == Rank::Convex).then(|| self.obstacle(corner, steps)).flatten();
        let Some((later, obstacle)) = delay else {
            // Where no ear is left, nothing is gained by a second look at those that were blocked.
            return Some(self.take(corner, rank != Rank::NoEar));
        };
        self.blocked[obstacle].push(corner);
        self.enqueue(corner, (later, length));
        None
    }

    /// Another corner that keeps this convex one from being a sure ear, and what it makes of it.
    fn obstacle(&self, corner: usize, steps: &mut usize) -> Option<(Rank, usize)> {
        let ([previous, next], ear @ [a, b, c]) = (self.links[corner], self.triangle(corner));
        let (mut double, area) = (None, |a, b, c| side(a, b, c, self.slack));
        let intruder = self.corners.find((ear, self.slack), steps, |other| {
            let [before, own, after] = self.triangle(other);
            if own == b && area(a, b, after) == 0.0 && area(b, c, before) == 0.0 {
                double = Some(other);
            }
            // One on the ear's edge is in the way only if an edge of its own leads inside.
            let enters = |end: Point| {
                let sides = [(a, b), (b, c), (c, a)];
                sides.iter().all(|&(p, q)| area(p, q, own) > 0.0 || area(p, q, end) > 0.0)
            };
            ![previous, corner, next].contains(&other) && (enters(before) || enters(after))
        });
        intruder.map(|it| (Rank::NoEar, it)).or(double.map(|it| (Rank::Doubled, it)))
    }
}

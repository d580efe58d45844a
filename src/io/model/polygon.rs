//! Triangles for a polygon that a fan does not cover.

use std::collections::BTreeSet;

use earcut::Earcut;

use super::ears;
use super::effort::Effort;
use super::limits::{MAX_CONCAVE_CORNERS, STEPS_FOR_A_CORNER, check_limit};
use crate::geometry::double::{self, Vector};
use crate::io::error::Problem;
use crate::io::memory::check_room;
use crate::world::vertices::Vertices;

/// A triangle this much lower than it is long is three corners in a line, printed with few digits.
const FLAT: f64 = 2e-6;
/// What the buffers take while they grow.
const BYTES_FOR_A_CORNER: usize = 64;
/// Up to so many corners earcut is quick, whatever the outline.
const MOST_FOR_EARCUT: usize = 64;

/// Buffers that serve one polygon after another.
#[derive(Default)]
pub struct Triangulator {
    earcut: Earcut<f64>,
    corners: Vec<u32>,
    offsets: Vec<Vector>,
    /// The corners on the coordinate plane that shows them best, anticlockwise.
    outline: Vec<[f64; 2]>,
}

impl Triangulator {
    /// Replaces a fan that folds over itself with as many triangles that do not.
    pub fn mend(
        &mut self,
        fan: &mut [[u32; 3]],
        vertices: &Vertices,
        effort: &Effort<'_>,
    ) -> Result<(), Problem> {
        check_room(fan.len().saturating_mul(BYTES_FOR_A_CORNER))?;
        self.corners.clear();
        self.corners.extend(fan[0][..2].iter().chain(fan.iter().map(|[_, _, last]| last)));
        if !self.project(vertices) {
            return Ok(());
        }
        let mut folded = self.folded_area((1..=fan.len()).map(|corner| [0, corner, corner + 1]));
        if folded == 0.0 {
            return Ok(());
        }
        check_limit(self.corners.len(), MAX_CONCAVE_CORNERS, "corners in a concave face")?;
        let (corners, extent) = (
            self.outline.len(),
            self.offsets.iter().copied().map(double::max_abs).fold(0.0, f64::max),
        );
        // Rounding makes an outline cross itself where it was meant to touch, so a second try allows for that.
        for slack in [0.0, FLAT * extent] {
            effort.stop.check()?;
            let triangles = if corners <= MOST_FOR_EARCUT && slack == 0.0 {
                let mut ears = Vec::new();
                self.earcut.earcut_slice::<usize>(&self.outline, &[], &mut ears);
                self.complete(ears.as_chunks().0)
            } else {
                effort.earn(corners, STEPS_FOR_A_CORNER);
                ears::clip(&self.outline, slack, effort)?
            };
            // An outline that truly crosses itself folds however it is cut.
            let left = self.folded_area(triangles.iter().copied());
            if left < folded {
                folded = left;
                for (old, new) in fan.iter_mut().zip(triangles) {
                    *old = new.map(|corner| self.corners[corner]);
                }
            }
            if folded == 0.0 {
                break;
            }
        }
        Ok(())
    }

    /// Fills `outline`, unless the polygon has no area. Dropping an axis keeps lines exactly straight.
    fn project(&mut self, vertices: &Vertices) -> bool {
        let first = vertices.get(self.corners[0]);
        self.offsets.clear();
        self.offsets.extend(self.corners.iter().map(|&it| double::sub(vertices.get(it), first)));
        let areas = self.offsets.windows(2).map(|edge| double::cross(edge[0], edge[1]));
        let normal = areas.fold([0.0; 3], double::add);
        let longer = |a: usize, b: usize| if normal[a].abs() >= normal[b].abs() { a } else { b };
        let axis = longer(longer(0, 1), 2);
        let (x, y, side) = ((axis + 1) % 3, (axis + 2) % 3, normal[axis].signum());
        self.outline.clear();
        self.outline.extend(self.offsets.iter().map(|offset| [offset[x], side * offset[y]]));
        normal[axis] != 0.0
    }

    /// Twice the area, which is negative if it faces against the polygon.
    fn area(&self, triangle: [usize; 3]) -> f64 {
        let [a, b, c] = triangle.map(|corner| self.outline[corner]);
        (b[0] - a[0]) * (c[1] - b[1]) - (b[1] - a[1]) * (c[0] - b[0])
    }

    /// Twice the area of the triangles that face against the polygon.
    fn folded_area(&self, triangles: impl Iterator<Item = [usize; 3]>) -> f64 {
        let is_flat = |[a, b, c]: [usize; 3], area: f64| {
            let edges = [(a, b), (b, c), (c, a)]
                .map(|(p, q)| double::sub(self.offsets[p], self.offsets[q]));
            edges.iter().any(|&edge| area <= FLAT * double::dot(edge, edge))
        };
        let folded = triangles.map(|triangle| (triangle, -self.area(triangle)));
        folded.filter(|&(it, area)| area > 0.0 && !is_flat(it, area)).map(|(_, area)| area).sum()
    }

    /// Adds the triangles of no area that earcut leaves out, at repeated corners and corners in a
    /// line. That makes n − 2, each wound as the polygon is, and leaves no crack along an edge.
    fn complete(&self, ears: &[[usize; 3]]) -> Vec<[usize; 3]> {
        let edges = ears.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let chords: BTreeSet<_> = edges.map(|(a, b)| (a.min(b), a.max(b))).collect();
        let (mut triangles, mut ring) = (Vec::new(), Vec::new());
        let mut open = vec![(0, self.outline.len() - 1)];
        // The chords divide the polygon into cells. Each turn walks round the cell behind one chord.
        while let Some((first, last)) = open.pop() {
            let mut at = first;
            ring.clear();
            ring.push(first);
            while at < last {
                let furthest = if at == first { last - 1 } else { last };
                let chord = chords.range((at, at + 1)..=(at, furthest)).next_back();
                let next = chord.map_or(at + 1, |&(_, end)| end);
                if next > at + 1 {
                    open.push((at, next));
                }
                while let [.., a, b] = ring[..]
                    && self.area([a, b, next]) == 0.0
                {
                    triangles.push([a, b, next]);
                    ring.pop();
                }
                ring.push(next);
                at = next;
            }
            triangles.extend(ring[1..].windows(2).map(|edge| [first, edge[0], edge[1]]));
        }
        triangles
    }
}

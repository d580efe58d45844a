//! Inside tests of a grid in closed solids, a column at a time.
//!
//! The probes of a column all lie on one line, so one ray from below finds the crossings of them all. Only
//! a cell that is within rounding of a crossing is left to a probe of its own.

use std::cell::RefCell;
use std::ops::Range;

use super::collect::{Collector, Interest, NOWHERE};
use super::scene::SceneCast;
use super::wave::TILE;
use crate::blocks::for_each_block;
use crate::geometry::rounding::off_seams;
use crate::geometry::vector::max_abs;
use crate::geometry::{Cells, Rays};
use crate::scene::mesh::{Part, Role};
use crate::scene::{Hit, Mesh};

/// With fewer cells in a column, its ray would cost about as much as their probes.
pub const FEWEST_LAYERS: usize = 4;
/// The cells that a thread takes at a time.
const BLOCK: usize = 1 << 17;
/// It takes a whole strip of tiles, unless that has more columns than this.
const MOST_COLUMNS: usize = 1 << 15;
/// More than a crossing's height and a probe's can differ by, as a share of the scene's coordinates.
const MARGIN: f32 = 1.0 / (1 << 16) as f32;
/// A block with more crossings than this, which take 80 MiB, leaves all its cells to probes.
const MOST_CROSSINGS: usize = 1 << 22;
const NONE: u32 = u32::MAX;

/// Answers for some points, one by one.
pub type Probe<'a> = &'a (dyn Fn(&[[f32; 3]], &mut [bool]) + Sync);

/// The scene must have no open shell, and the query no range.
pub fn fill(cast: &SceneCast<'_>, cells: Cells<'_>, inside: &mut [bool], probe: Probe<'_>) {
    let (store, layers) = (cast.scene.store(), cells.grid.shape()[2]);
    let bounds = store.tree().nodes[0].bounds();
    let size = max_abs(bounds.min).max(max_abs(bounds.max));
    let moved = |point| if store.has_seams() { off_seams(point) } else { point };
    let column = Column {
        heights: (0..layers)
            .map(|k| moved([0.0, 0.0, cells.grid.coordinate(2, k) as f32])[2])
            .collect(),
        floor: (bounds.min[2] - size / 64.0).max(f32::MIN),
        margin: MARGIN * size,
    };
    let width = cells.grid.shape()[1];
    let strip = layers * if width * TILE <= MOST_COLUMNS { width * TILE } else { 1 };
    for_each_block(inside, BLOCK.next_multiple_of(strip), |first, inside| {
        let (start, crossings) = (cells.start + first, RefCell::new(Vec::new()));
        let columns = in_tiles(start / layers..(start + inside.len()).div_ceil(layers), width);
        let foot = |&it: &usize| {
            let [x, y, _] = moved(cells.grid.centre(it * layers).map(|it| it as f32));
            [x, y, column.floor]
        };
        let (feet, mut lasts) =
            (Vec::from_iter(columns.iter().map(foot)), vec![NONE; columns.len()]);
        let start_list = |_| Crossings { all: &crossings, last: NONE };
        cast.collect(Rays::probes(&feet), &mut lasts, start_list, |it| it.last);

        let (crossings, mut own, mut doubtful) = (crossings.into_inner(), Vec::new(), Vec::new());
        inside.fill(false);
        if crossings.len() >= MOST_CROSSINGS {
            lasts.clear();
            doubtful.extend(0..inside.len());
        }
        for (number, last) in columns.into_iter().zip(lasts) {
            let at = |index: u32| crossings.get(index as usize);
            own.clear();
            own.extend(std::iter::successors(at(last), |it| at(it.previous)));
            column.sweep(&mut own, |[from, to], is_sure| {
                let [from, to] = [from, to]
                    .map(|k| (number * layers + k).saturating_sub(start).min(inside.len()));
                if is_sure { inside[from..to].fill(true) } else { doubtful.extend(from..to) }
            });
        }
        doubtful.sort_unstable();
        doubtful.dedup();
        let points = Vec::from_iter(doubtful.iter().map(|&it| cells.point(first + it)));
        let mut found = vec![false; points.len()];
        probe(&points, &mut found);
        doubtful.into_iter().zip(found).for_each(|(cell, is_inside)| inside[cell] = is_inside);
    });
}

/// Some columns of a grid with so many in a row, in squares that suit packets and their groups.
fn in_tiles(columns: Range<usize>, width: usize) -> Vec<usize> {
    let rows = columns.start / width..columns.end.div_ceil(width);
    if rows.len() <= 2 {
        return columns.collect();
    }
    let mut order = Vec::with_capacity(columns.len());
    for top in rows.step_by(TILE) {
        for left in (0..width).step_by(TILE / 2) {
            for row in top..top + TILE {
                let own = row * width + left..row * width + width.min(left + TILE / 2);
                order.extend(own.filter(|it| columns.contains(it)));
            }
        }
    }
    order
}

/// What all columns share.
struct Column {
    /// Those of its cells.
    heights: Vec<f32>,
    /// Where its ray starts.
    floor: f32,
    margin: f32,
}

impl Column {
    #[inline]
    fn cells_below(&self, height: f32) -> usize {
        let (heights, last) = (&self.heights[..], self.heights.len() - 1);
        let guess = (height - heights[0]) / (heights[last] - heights[0]) * last as f32 + 1.0;
        let guess = (guess as usize).min(last + 1);
        let is_right = heights.get(guess).is_none_or(|&it| it >= height)
            && (guess == 0 || heights[guess - 1] < height);
        if is_right { guess } else { heights.partition_point(|&it| it < height) }
    }

    /// From the top down, marks each stretch of cells that is surely inside, or is in doubt.
    fn sweep(&self, crossings: &mut [Crossing], mut mark: impl FnMut([usize; 2], bool)) {
        crossings.sort_unstable_by(|a, b| b.t.total_cmp(&a.t));
        let mut top = self.heights.len();
        let mut solid_shapes = 0;
        for index in 0..crossings.len() {
            let Crossing { t, shape, windings, .. } = crossings[index];
            let under = self.cells_below(self.floor + t - self.margin);
            let is_near = |it: &&f32| **it <= self.floor + t + self.margin;
            let over = under + self.heights[under..].iter().take_while(is_near).count();
            if solid_shapes > 0 && over < top {
                mark([over, top], true);
            }
            if under < over.min(top) {
                mark([under, over.min(top)], false);
            }
            // Each crossing is left with its shape's windings below it.
            let earlier = crossings[..index].iter().rfind(|it| it.shape == shape);
            let above = earlier.map_or([0; 2], |it| it.windings);
            let now = [above[0] + windings[0], above[1] + windings[1]];
            let is_solid = |[solids, cavities]: [i32; 2]| i32::from(solids.abs() > cavities.abs());
            solid_shapes += is_solid(now) - is_solid(above);
            (crossings[index].windings, top) = (now, under);
        }
        if solid_shapes > 0 {
            mark([0, top], false);
        }
    }
}

#[derive(Clone, Copy)]
struct Crossing {
    t: f32,
    shape: u32,
    /// 1 for an exit and −1 for an entry, of a solid or of a cavity.
    windings: [i32; 2],
    /// The one that its ray found before.
    previous: u32,
}

/// One ray's list, among those of a block.
struct Crossings<'a> {
    all: &'a RefCell<Vec<Crossing>>,
    last: u32,
}

impl Crossings<'_> {
    #[inline(always)]
    fn cross(&mut self, hit: Hit, part: Part) {
        let sign = if hit.is_front() == part.is_flipped() { 1 } else { -1 };
        let windings = [Role::Solid, Role::Cavity].map(|it| sign * i32::from(part.role() == it));
        let mut all = self.all.borrow_mut();
        let previous = std::mem::replace(&mut self.last, all.len() as u32);
        all.push(Crossing { t: hit.t, shape: hit.shape, windings, previous });
    }
}

impl Collector for Crossings<'_> {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;
    const TAKES_NEAR_MISSES: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::Every
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.all.borrow().len() < MOST_CROSSINGS { f32::MAX } else { NOWHERE })
    }

    fn offer(&mut self, _: Hit) {}

    fn offer_near_miss(&mut self, _: Hit) {}

    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        self.cross(hit, Part::COLLIDER);
    }

    #[inline(always)]
    fn offer_on_mesh(&mut self, hit: Hit, mesh: &Mesh) {
        self.cross(hit, mesh.0.shells().part(hit.primitive));
    }
}

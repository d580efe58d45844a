//! A field's tree: a quadtree whose boxes follow from their places, but for their least and greatest
//! heights (Tevs, Ihrke and Seidel, "Maximum Mipmaps for Fast, Accurate, and Scalable Dynamic Height
//! Field Rendering", 2008).
//!
//! A node of level 0 has four packs, so 4 × 2 cells, and reads its heights from the samples. Only the
//! levels above it are stored, which takes 4/3 of a byte a cell.
//!
//! A pack's index is its row and its number in that row, side by side. A node's link is the index of its
//! first pack, in which the bit of its level is clear. Setting that bit tells the level.

use std::array::from_fn;
use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};
use prefetch_index::prefetch_index;

use super::Field;
use crate::blocks::{TASK, for_each_block};
use crate::geometry::Bounds;
use crate::scene::bvh::{EMPTY, LEAF, Node, Nodes, Quad, Summary, WIDTH};
use crate::stop::{Cancelled, Stop};

const LEVELS: usize = 32;

/// All that a field is but for its heights. Twin of the quads that `shaders/field.wgsl` reads.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Layout {
    pub columns: u32,
    pub rows: u32,
    /// Where the row begins in a pack's index.
    pub shift: u32,
    root: u32,
    pub spacing: [f32; 2],
    /// 1 if the spacing mirrors it, so that its triangles must be wound the other way to face up.
    is_mirrored: u32,
    /// The largest magnitude of any x or y.
    pub breadth: f32,
    /// The place of each level's first node.
    pub starts: [u32; LEVELS],
}

/// The least and the greatest height under each child of a node. With no triangle, they are inside out.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Spans {
    pub low: [f32; WIDTH],
    pub high: [f32; WIDTH],
}

impl Spans {
    const EMPTY: Self = Self { low: [f32::MAX; WIDTH], high: [f32::MIN; WIDTH] };

    fn whole(&self) -> [f32; 2] {
        [self.low.into_iter().fold(f32::MAX, lesser), self.high.into_iter().fold(f32::MIN, greater)]
    }

    fn include(&mut self, child: usize, [low, high]: [f32; 2]) {
        (self.low[child], self.high[child]) =
            (lesser(self.low[child], low), greater(self.high[child], high));
    }
}

impl Layout {
    pub(super) const NONE: Self = Self {
        columns: 0,
        rows: 0,
        shift: 0,
        root: 0,
        spacing: [0.0; 2],
        is_mirrored: 0,
        breadth: 0.0,
        starts: [0; LEVELS],
    };

    pub(super) fn new([columns, rows]: [u32; 2], spacing: [f32; 2]) -> Self {
        let (width, height) = (columns / 2, rows - 1);
        let mut layout = Self {
            columns,
            rows,
            shift: width.next_power_of_two().ilog2(),
            root: width.max(height).max(4).next_power_of_two() / 2,
            spacing,
            is_mirrored: ((spacing[0] < 0.0) != (spacing[1] < 0.0)).into(),
            breadth: (spacing[0] * columns as f32).abs().max((spacing[1] * rows as f32).abs()),
            ..Self::NONE
        };
        for level in 1..=layout.root.ilog2() {
            let [rows, columns] = layout.nodes_in(level);
            layout.starts[level as usize + 1] = layout.starts[level as usize] + rows * columns;
        }
        layout
    }

    #[inline(always)]
    pub(super) fn is_mirrored(&self) -> bool {
        self.is_mirrored != 0
    }

    /// The row and the column of a pack's first cell.
    #[inline(always)]
    pub fn place(&self, pack: u32) -> [u32; 2] {
        let row = pack.wrapping_shr(self.shift);
        [row, (pack ^ row.wrapping_shl(self.shift)) << 1]
    }

    /// The rows and the columns of a level's nodes. They are even, so that every node has its siblings.
    #[inline(always)]
    fn nodes_in(&self, level: u32) -> [u32; 2] {
        let last = node_at([self.rows.wrapping_sub(2), self.columns.wrapping_sub(2)], level);
        [(last[0] | 1).wrapping_add(1), (last[1] | 1).wrapping_add(1)]
    }

    /// Where the spans are of the node of a level that holds a cell.
    #[inline(always)]
    fn spans_at(&self, cell: [u32; 2], level: u32) -> usize {
        let ([row, column], [_, width]) = (node_at(cell, level), self.nodes_in(level));
        self.starts[level as usize % LEVELS] as usize
            + row as usize * width as usize
            + column as usize
    }
}

/// The row and the column, among the nodes of a level, of the one that holds a cell.
#[inline(always)]
fn node_at([row, column]: [u32; 2], level: u32) -> [u32; 2] {
    [(row >> 1).wrapping_shr(level), (column >> 2).wrapping_shr(level)]
}

/// The level of a node, and the index of its first pack.
#[inline(always)]
pub fn split(link: u32) -> (u32, u32) {
    (link.trailing_zeros(), link & link.wrapping_sub(1))
}

impl Field {
    #[inline(always)]
    pub fn root(&self) -> u32 {
        self.layout.root
    }

    #[inline(always)]
    pub fn height(&self) -> usize {
        self.root().trailing_zeros() as usize + 1
    }

    /// About how many nodes and packs it stands for.
    pub fn lens(&self) -> [usize; 2] {
        let packs = self.triangle_count().div_ceil(4);
        [packs.div_ceil(3), packs]
    }

    /// The least and the greatest height of any triangle. With none, they are inside out.
    pub fn span(&self) -> [f32; 2] {
        self.spans[self.layout.spans_at([0, 0], self.root().ilog2())].whole()
    }

    pub fn is_empty(&self) -> bool {
        let [low, high] = self.span();
        low > high
    }

    /// Works out what is stored, from the bottom up.
    pub(super) fn pyramid(&self, stop: Stop<'_>) -> Result<Vec<Spans>, Cancelled> {
        let (layout, top) = (&self.layout, self.root().ilog2());
        let start = |level: u32| layout.starts[level as usize] as usize;
        let mut all = vec![Spans::EMPTY; start(top + 1)];
        for level in 1..=top {
            let (below, own) = all[..start(level + 1)].split_at_mut(start(level));
            let [_, width] = layout.nodes_in(level);
            let spans_under = |cell: [u32; 2]| match level - 1 {
                0 => self.lowest_spans(cell),
                lower => below[layout.spans_at(cell, lower)],
            };
            for_each_block(own, TASK, |first, block| {
                if stop.check().is_err() {
                    return;
                }
                for (index, spans) in (first as u32..).zip(block) {
                    for child in 0..WIDTH as u32 {
                        let row = (index / width * 2 + child / 2) << level;
                        let column = (index % width * 2 + child % 2) << (level + 1);
                        if row + 1 < layout.rows && column + 1 < layout.columns {
                            spans.include(child as usize, spans_under([row, column]).whole());
                        }
                    }
                }
            });
        }
        stop.check().map(|()| all)
    }

    /// The spans of the four siblings of a level that begin at a cell. The first is the `first`th, and the
    /// others follow as its bits flip.
    #[inline(always)]
    pub fn quarters(&self, cell: [u32; 2], level: u32, first: u32) -> [Spans; WIDTH] {
        let [right, down] = [first & 1, first >> 1 & 1];
        let (start, width) =
            (self.layout.spans_at(cell, level), self.layout.nodes_in(level)[1] as usize);
        let row = |down: u32| {
            self.spans[start + down as usize * width..].first_chunk::<2>().expect("rows are even")
        };
        let (near, far, right) = (row(down), row(down ^ 1), right as usize);
        [near[right], near[right ^ 1], far[right], far[right ^ 1]]
    }

    /// The same for level 0.
    #[cold]
    pub fn ragged_quarters(&self, [row, column]: [u32; 2], first: u32) -> [Spans; WIDTH] {
        [0, 1, 2, 3]
            .map(|it| it ^ first)
            .map(|it| self.lowest_spans([row + (it & 2), column + 4 * (it & 1)]))
    }

    /// The heights under the node of level 1 with this first cell, unless it crosses a border.
    #[inline(always)]
    pub fn block(&self, [row, column]: [u32; 2]) -> Option<[&[f32; 9]; 5]> {
        let width = self.layout.columns as usize;
        let first = row as usize * width + column as usize;
        let rest = self
            .heights
            .get(first..first + 4 * width + 9)
            .filter(|_| column as usize + 8 < width)?;
        let run = |row: usize| rest.get(row * width..)?.first_chunk();
        Some([run(0)?, run(1)?, run(2)?, run(3)?, run(4)?])
    }

    /// Starts loading the [quarters](Self::quarters) of a node.
    #[inline(always)]
    pub fn prefetch_quarters(&self, link: u32) {
        let (layout, (level, first)) = (&self.layout, split(link));
        let cell @ [row, column] = layout.place(first);
        if level == 1 {
            let (width, start) =
                (layout.columns as usize, (row * layout.columns + column) as usize);
            for start in (0..5).map(|row| start + row * width) {
                prefetch_index(&self.heights, start);
                prefetch_index(&self.heights, start + 8);
            }
        } else if level == 3 {
            let (start, width) = (layout.spans_at(cell, 2), layout.nodes_in(2)[1] as usize);
            for step in [0, 1, width, width + 1] {
                prefetch_index(&self.spans, start + step);
            }
        }
    }

    /// Those of the node of level 0 with this first cell.
    #[inline(always)]
    fn lowest_spans(&self, cell @ [row, column]: [u32; 2]) -> Spans {
        let Layout { columns, rows, .. } = self.layout;
        if (column + 4 >= columns) | (row + 2 >= rows) {
            return self.ragged_spans(cell);
        }
        let first = row * columns + column;
        let runs: [[f32; 5]; 3] =
            [self.run(first), self.run(first + columns), self.run(first + 2 * columns)];
        let ([a, b, c], [d, e, f]) =
            (runs.map(|it| from_fn(|i| it[i])), runs.map(|it| from_fn(|i| it[i + 1])));
        let sum = |a, b| each(a, b, |a, b| a + b);
        let total = sum(sum(sum(a, b), sum(c, d)), sum(e, f));
        if total.iter().fold(false, |is_hole, it| is_hole | it.is_nan()) {
            return self.ragged_spans(cell);
        }
        Spans {
            low: extremes([[a, b, c], [d, e, f]], lesser),
            high: extremes([[a, b, c], [d, e, f]], greater),
        }
    }

    /// The same at a border or a hole.
    #[cold]
    fn ragged_spans(&self, [row, column]: [u32; 2]) -> Spans {
        let mut spans = Spans::EMPTY;
        for child in 0..WIDTH as u32 {
            let first = column + child % 2 * 2;
            for triangle in self.triangles_in(row + child / 2, first..first + 2) {
                for sample in self.triangle(triangle) {
                    spans.include(child as usize, [self.heights[sample as usize]; 2]);
                }
            }
        }
        spans
    }

    /// The packs of a node of level 0.
    #[inline(never)]
    pub fn cluster(&self, link: u32) -> Quad {
        self.node(link).links.map(|it| if it == EMPTY { it } else { it & !LEAF })
    }
}

impl<'a> Nodes<'a> for &'a Field {
    #[inline(always)]
    fn node(self, link: u32) -> Cow<'a, Node> {
        let (layout @ &Layout { spacing: [sx, sy], .. }, (level, first)) =
            (&self.layout, split(link));
        let cell @ [row, column] = layout.place(first);
        let (Spans { low, high }, mark) = match level {
            0 => (self.lowest_spans(cell), LEAF),
            _ => (self.spans[layout.spans_at(cell, level)], (link ^ first) >> 1),
        };
        let size = link ^ first;
        let [x0, x1] = sides([column, size << 1, layout.columns], [0.0, 1.0, 0.0, 1.0], sx);
        let [y0, y1] = sides([row, size, layout.rows], [0.0, 0.0, 1.0, 1.0], sy);
        let pad: [f32; WIDTH] = from_fn(|i| {
            let reach = |low: f32, high: f32| greater(-low, high);
            greater(greater(reach(x0[i], x1[i]), reach(y0[i], y1[i])), reach(low[i], high[i]))
                * Bounds::PADDING
        });
        let (less, more) =
            (|side| each(side, pad, |a, b| a - b), |side| each(side, pad, |a, b| a + b));
        let down = size.wrapping_shl(layout.shift);
        let steps = [0, size, down, size | down];
        Cow::Owned(Node {
            sides: [less(x0), less(y0), less(low), more(x1), more(y1), more(high)],
            links: from_fn(|i| if low[i] <= high[i] { first | mark | steps[i] } else { EMPTY }),
            summary: Summary::NOTHING,
            padding: [0; 2],
        })
    }
}

/// On one axis, the least and the greatest coordinate of children of `size` that begin so many `steps`
/// from `start`.
#[inline(always)]
fn sides([start, size, samples]: [u32; 3], steps: [f32; WIDTH], spacing: f32) -> [[f32; WIDTH]; 2] {
    let [start, size, last] =
        [start, size, samples.wrapping_sub(1)].map(|it| it.cast_signed() as f32);
    let first = steps.map(|step| lesser(start + step * size, last));
    let (near, far) =
        (first.map(|it| it * spacing), first.map(|it| lesser(it + size, last) * spacing));
    [each(near, far, lesser), each(near, far, greater)]
}

/// For each pack of a node of level 0, the extreme of its heights. Those are given as three rows without
/// their last samples, and again without their first.
#[inline(always)]
fn extremes(
    [[a, b, c], [d, e, f]]: [[[f32; WIDTH]; 3]; 2],
    pick: impl Fn(f32, f32) -> f32 + Copy,
) -> [f32; WIDTH] {
    let middle = each(b, e, pick);
    let ([p, q, r, s], [w, x, y, z]) =
        (each(each(a, d, pick), middle, pick), each(each(c, f, pick), middle, pick));
    each([p, r, w, y], [q, s, x, z], pick)
}

#[inline(always)]
fn each(a: [f32; WIDTH], b: [f32; WIDTH], join: impl Fn(f32, f32) -> f32) -> [f32; WIDTH] {
    [join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2]), join(a[3], b[3])]
}

// Plain comparisons compile to one instruction.

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

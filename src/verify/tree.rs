//! A plain tree of boxes in f64, split at medians. It shares nothing with the BVH that it checks.

use std::array::from_fn;
use std::ops::ControlFlow;

use super::approx::{FLUSH, Span, ULP, greater, largest, lesser};
use super::beam::Beam;
use super::tiles::Tiles;
use crate::blocks::join;
use crate::geometry::double::Vector;

/// However it is rounded, a hit lies on its ray and within about 30 roundings of its shape, at the
/// scale of the largest coordinates of both. Boxes grow by twice that.
pub const SLACK: f64 = 64.0 * ULP;
/// Smaller subtrees are built on one thread.
const PARALLEL_ITEMS: usize = 1 << 12;

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    min: Vector,
    max: Vector,
}

impl Extent {
    pub fn around(points: impl IntoIterator<Item = Vector>) -> Self {
        let nothing = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };
        points.into_iter().fold(nothing, |all, point| all.union(&Self { min: point, max: point }))
    }

    fn union(&self, other: &Self) -> Self {
        Self {
            min: from_fn(|i| lesser(self.min[i], other.min[i])),
            max: from_fn(|i| greater(self.max[i], other.max[i])),
        }
    }

    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min.map(|v| v - margin), max: self.max.map(|v| v + margin) }
    }

    #[inline]
    pub fn magnitude(&self) -> f64 {
        greater(largest(self.min), largest(self.max))
    }

    pub fn ends(&self) -> [Vector; 2] {
        [self.min, self.max]
    }

    pub fn corners(&self) -> [Vector; 8] {
        from_fn(|corner| from_fn(|i| if corner >> i & 1 == 0 { self.min[i] } else { self.max[i] }))
    }
}

/// A stretch of a beam, made ready for box tests.
#[derive(Clone, Copy)]
pub struct Probe {
    origin: Vector,
    inverse: Vector,
    range: Span,
    /// A box grows by `margin`, and by `share` of its largest coordinate.
    margin: f64,
    share: f64,
}

impl Probe {
    /// Boxes grow by a further `margin`.
    pub fn new(beam: &Beam, range: Span, margin: f64) -> Self {
        let origin = beam.origin.map(|v| v.value);
        // Flushed products bend a very short direction, as errors in its components would.
        let bend = 8.0 * FLUSH / largest(beam.direction.map(|v| v.value));
        let share = SLACK + 4.0 * (beam.spread() + bend) + beam.stretch;
        Self {
            origin,
            inverse: beam.direction.map(|v| 1.0 / if v.value == 0.0 { 1e-200 } else { v.value }),
            range,
            margin: margin + share * largest(origin) + 4.0 * beam.width() + 64.0 * FLUSH,
            share,
        }
    }

    #[inline]
    fn enters(&self, extent: &Extent) -> bool {
        let margin = self.margin + self.share * extent.magnitude();
        let Span { mut low, mut high } = self.range;
        for i in 0..3 {
            let a = (extent.min[i] - margin - self.origin[i]) * self.inverse[i];
            let b = (extent.max[i] + margin - self.origin[i]) * self.inverse[i];
            (low, high) = (greater(low, lesser(a, b)), lesser(high, greater(a, b)));
        }
        low <= high
    }
}

/// The tree is complete, so it needs no links: a node is followed by its two subtrees.
#[derive(Clone, Default)]
pub struct Tree {
    nodes: Vec<Extent>,
    items: Vec<u32>,
    leaf_size: usize,
    /// If its items are these, it offers their triangles.
    tiles: Option<Tiles>,
}

/// The centre of an item, which need only be rough, and its index.
type Item = ([f32; 3], u32);

impl Tree {
    pub fn new(len: usize, leaf_size: usize, extent_of: impl Fn(u32) -> Extent + Sync) -> Self {
        let item = |index| {
            let Extent { min, max } = extent_of(index);
            (from_fn(|i| (0.5 * (min[i] + max[i])) as f32), index)
        };
        let mut items: Vec<Item> = (0..len as u32).map(item).collect();
        let mut nodes = vec![Extent::default(); (2 * len.div_ceil(leaf_size)).saturating_sub(1)];
        build(&mut nodes, &mut items, leaf_size, &extent_of);
        Self { nodes, items: items.iter().map(|item| item.1).collect(), leaf_size, tiles: None }
    }

    pub fn over_tiles(tiles: Tiles) -> Self {
        let tree = Self::new(tiles.len(), 1, |tile| tiles.extent(tile));
        Self { tiles: Some(tiles), ..tree }
    }

    /// The same tree, around items that have moved.
    pub fn refitted(&self, extent_of: impl Fn(u32) -> Extent) -> Self {
        let mut tree = self.clone();
        refit(&mut tree.nodes, &self.items, self.leaf_size, &extent_of);
        tree
    }

    /// The box around every item, if there are any.
    pub fn extent(&self) -> Option<&Extent> {
        self.nodes.first()
    }

    /// Offers each item in a leaf that `probe` enters, until `visit` breaks off.
    pub fn visit(
        &self,
        probe: &Probe,
        visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.visit_where(&|extent| probe.enters(extent), visit)
    }

    /// The same for the leaves that pass any test.
    pub fn visit_where(
        &self,
        enters: &impl Fn(&Extent) -> bool,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        traverse(&self.nodes, &self.items, self.leaf_size, enters, &mut |item| match &self.tiles {
            Some(tiles) => tiles.entered(item, enters).try_for_each(&mut visit),
            None => visit(item),
        })
    }
}

/// How many of the leaves under a node, in a subtree of this many nodes, go to the left.
fn left_leaves(nodes: usize) -> usize {
    nodes.div_ceil(2) / 2
}

fn build(
    nodes: &mut [Extent],
    items: &mut [Item],
    leaf_size: usize,
    extent_of: &(impl Fn(u32) -> Extent + Sync),
) {
    let leaves = left_leaves(nodes.len());
    let Some((root, below)) = nodes.split_first_mut() else { return };
    if below.is_empty() {
        *root = items.iter().fold(Extent::around([]), |all, item| all.union(&extent_of(item.1)));
        return;
    }
    let centres = Extent::around(items.iter().map(|item| item.0.map(f64::from)));
    let width = |axis: usize| centres.max[axis] - centres.min[axis];
    let axis = (1..3).fold(0, |best, axis| if width(axis) > width(best) { axis } else { best });
    items.select_nth_unstable_by(leaves * leaf_size, |a, b| a.0[axis].total_cmp(&b.0[axis]));

    let is_large = items.len() > PARALLEL_ITEMS;
    let (left, right) = below.split_at_mut(2 * leaves - 1);
    let (left_items, right_items) = items.split_at_mut(leaves * leaf_size);
    let build_left = || build(left, left_items, leaf_size, extent_of);
    join(is_large, build_left, || build(right, right_items, leaf_size, extent_of));
    *root = left[0].union(&right[0]);
}

fn refit(
    nodes: &mut [Extent],
    items: &[u32],
    leaf_size: usize,
    extent_of: &impl Fn(u32) -> Extent,
) {
    let leaves = left_leaves(nodes.len());
    match nodes {
        [] => {}
        [leaf] => {
            *leaf = items.iter().fold(Extent::around([]), |all, &it| all.union(&extent_of(it)))
        }
        [root, below @ ..] => {
            let (left, right) = below.split_at_mut(2 * leaves - 1);
            refit(left, &items[..leaves * leaf_size], leaf_size, extent_of);
            refit(right, &items[leaves * leaf_size..], leaf_size, extent_of);
            *root = left[0].union(&right[0]);
        }
    }
}

fn traverse(
    nodes: &[Extent],
    items: &[u32],
    leaf_size: usize,
    enters: &impl Fn(&Extent) -> bool,
    visit: &mut impl FnMut(u32) -> ControlFlow<()>,
) -> ControlFlow<()> {
    match nodes {
        [root, ..] if !enters(root) => ControlFlow::Continue(()),
        [] | [_] => items.iter().try_for_each(|&item| visit(item)),
        [_, below @ ..] => {
            let leaves = left_leaves(nodes.len());
            let (left, right) = below.split_at(2 * leaves - 1);
            let (left_items, right_items) = items.split_at(leaves * leaf_size);
            traverse(left, left_items, leaf_size, enters, visit)?;
            traverse(right, right_items, leaf_size, enters, visit)
        }
    }
}

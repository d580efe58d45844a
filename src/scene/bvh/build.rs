//! Top-down construction by the binned surface area heuristic (Wald, "On fast Construction of
//! SAH-based Bounding Volume Hierarchies", 2007).
//!
//! Bottom-up clustering, as in the obvhs crate, merges one pair in each pass when boxes coincide or
//! are evenly spaced. That is what stacked UI looks like, and it takes quadratic time and gives a
//! tree as deep as the stack. Here such boxes are split at the median.

use super::{Child, LEAF, Node, WIDTH};
use crate::geometry::Bounds;

const BINS: usize = 16;
/// Below this depth only median splits are made, which bounds the depth and the build time.
const MAX_HEURISTIC_DEPTH: usize = 20;

/// Something to put in a tree.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    pub bounds: Bounds,
    pub index: u32,
}

/// Builds a tree whose root is node 0 and whose parents come before their children.
///
/// `make_leaf` is given 1 to `leaf_size` items and returns the leaf's index.
pub fn build(
    items: &mut [Item],
    leaf_size: usize,
    make_leaf: impl FnMut(&[Item]) -> u32,
) -> Vec<Node> {
    let mut builder = Builder { nodes: Vec::new(), leaf_size, make_leaf };
    builder.node(Group::new(items), 0);
    builder.nodes
}

struct Builder<MakeLeaf> {
    nodes: Vec<Node>,
    leaf_size: usize,
    make_leaf: MakeLeaf,
}

struct Group<'a> {
    items: &'a mut [Item],
    bounds: Bounds,
}

impl<'a> Group<'a> {
    fn new(items: &'a mut [Item]) -> Self {
        let bounds = items.iter().fold(Bounds::EMPTY, |all, item| all.union(&item.bounds));
        Self { items, bounds }
    }
}

impl<MakeLeaf: FnMut(&[Item]) -> u32> Builder<MakeLeaf> {
    fn node(&mut self, group: Group<'_>, depth: usize) -> u32 {
        let index = self.nodes.len();
        self.nodes.push(Node::new(&[]));
        for (lane, Group { items, bounds }) in self.divide(group, depth).into_iter().enumerate() {
            let link = match items.len() {
                0 => continue,
                len if len <= self.leaf_size => LEAF | (self.make_leaf)(items),
                _ => self.node(Group { items, bounds }, depth + 1),
            };
            self.nodes[index].set_child(lane, Child { link, bounds });
        }
        index as u32
    }

    /// Splits the part that rays most often enter, until there are enough parts to fill a node.
    fn divide<'a>(&self, group: Group<'a>, depth: usize) -> Vec<Group<'a>> {
        let by_heuristic = depth < MAX_HEURISTIC_DEPTH;
        let priority = |part: &Group<'_>| {
            let len = part.items.len();
            // A part that would just fill a node of its own is best left whole.
            let fills_a_node = len > (WIDTH - 1) * self.leaf_size && len <= WIDTH * self.leaf_size;
            if by_heuristic && !fills_a_node {
                part.bounds.half_area() * len as f64
            } else {
                -1.0 / len as f64
            }
        };
        let mut parts = Vec::with_capacity(WIDTH);
        parts.push(group);
        while parts.len() < WIDTH {
            let splittable = (0..parts.len()).filter(|&i| parts[i].items.len() > self.leaf_size);
            let chosen =
                splittable.max_by(|&a, &b| priority(&parts[a]).total_cmp(&priority(&parts[b])));
            let Some(chosen) = chosen else { break };
            let items = parts.swap_remove(chosen).items;
            let middle = self.split(items, by_heuristic);
            let (left, right) = items.split_at_mut(middle);
            parts.extend([Group::new(left), Group::new(right)]);
        }
        parts
    }

    /// Reorders `items` into two groups, neither empty, and returns where the second starts.
    fn split(&self, items: &mut [Item], by_heuristic: bool) -> usize {
        let centres = Bounds::around(items.iter().map(|item| item.bounds.centre()));
        if by_heuristic && let Some(middle) = self.split_by_area(items, &centres) {
            return middle;
        }
        let extent = |axis: &usize| centres.max[*axis] - centres.min[*axis];
        let axis = (0..3).max_by(|a, b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
        let middle = items.len().div_ceil(self.leaf_size) / 2 * self.leaf_size;
        items.select_nth_unstable_by(middle, |a, b| {
            let by_centre = a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]);
            by_centre.then(a.index.cmp(&b.index))
        });
        middle
    }

    /// `None` if the centres are too close together to be told apart.
    fn split_by_area(&self, items: &mut [Item], centres: &Bounds) -> Option<usize> {
        let scale = [0, 1, 2].map(|axis| BINS as f32 / (centres.max[axis] - centres.min[axis]));
        let bin_of = |item: &Item, axis: usize| {
            let position = (item.bounds.centre()[axis] - centres.min[axis]) * scale[axis];
            (position as u8 as usize).min(BINS - 1)
        };
        let mut bins = [[Bin::EMPTY; BINS]; 3];
        for item in items.iter() {
            for (axis, bins) in bins.iter_mut().enumerate() {
                bins[bin_of(item, axis)].add(&Bin { bounds: item.bounds, count: 1 });
            }
        }

        let cost = |bin: &Bin| bin.bounds.half_area() * bin.count.div_ceil(self.leaf_size) as f64;
        let (mut best, mut lowest) = (None, f64::INFINITY);
        for (axis, bins) in bins.iter().enumerate() {
            let mut from_here = *bins;
            for cut in (1..BINS - 1).rev() {
                let rest = from_here[cut + 1];
                from_here[cut].add(&rest);
            }
            let mut before = Bin::EMPTY;
            for cut in (1..BINS).filter(|&cut| bins[cut - 1].count > 0 && from_here[cut].count > 0)
            {
                before.add(&bins[cut - 1]);
                let total = cost(&before) + cost(&from_here[cut]);
                if total < lowest {
                    (best, lowest) = (Some((axis, cut)), total);
                }
            }
        }

        let (axis, cut) = best?;
        let mut middle = 0;
        for index in 0..items.len() {
            let goes_first = bin_of(&items[index], axis) < cut;
            items.swap(index, middle);
            middle += usize::from(goes_first);
        }
        Some(middle)
    }
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    #[inline]
    fn add(&mut self, other: &Self) {
        self.bounds = self.bounds.union(&other.bounds);
        self.count += other.count;
    }
}

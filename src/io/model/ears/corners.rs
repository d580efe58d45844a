//! Finds the corners of an outline that lie in a triangle: a k-d tree from which corners are taken.

use std::ops::Range;

pub type Point = [f64; 2];

const LEAF_SIZE: usize = 8;

/// Twice the area, which is positive if they run anticlockwise.
#[inline]
pub fn area(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The same, or 0 if `c` is within about `slack` of the line through the others.
#[inline]
pub fn side(a: Point, b: Point, c: Point, slack: f64) -> f64 {
    let area = area(a, b, c);
    if area.abs() <= slack * ((b[0] - a[0]).abs() + (b[1] - a[1]).abs()) { 0.0 } else { area }
}

/// The least and the greatest corner of a box.
fn bounds(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    let empty = [[f64::MAX; 2], [f64::MIN; 2]];
    points.into_iter().fold(empty, |[[left, bottom], [right, top]], [x, y]| {
        [[left.min(x), bottom.min(y)], [right.max(x), top.max(y)]]
    })
}

pub struct Corners {
    /// Each with its number. A leaf's are side by side, and those that are left come first.
    sorted: Vec<(Point, usize)>,
    /// The root is node 1, and the children of node n are 2n and 2n + 1.
    nodes: Vec<Node>,
    /// Each corner's leaf.
    leaves: Vec<usize>,
}

#[derive(Clone, Default)]
struct Node {
    bounds: [Point; 2],
    first: usize,
    /// How many corners are left under it.
    len: usize,
    is_leaf: bool,
}

impl Corners {
    pub fn new(outline: &[Point]) -> Self {
        let mut tree = Self {
            sorted: outline.iter().copied().zip(0..).collect(),
            nodes: vec![Node::default(); 2 * outline.len().div_ceil(LEAF_SIZE).next_power_of_two()],
            leaves: vec![0; outline.len()],
        };
        tree.build(1, 0..outline.len());
        tree
    }

    fn build(&mut self, node: usize, range: Range<usize>) {
        let (own, len) = (&mut self.sorted[range.clone()], range.len());
        let (bounds @ [low, high], is_leaf) = (bounds(own.iter().map(|it| it.0)), len <= LEAF_SIZE);
        self.nodes[node] = Node { bounds, first: range.start, len, is_leaf };
        if is_leaf {
            return own.iter().for_each(|&(_, corner)| self.leaves[corner] = node);
        }
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        own.select_nth_unstable_by(len / 2, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        self.build(2 * node, range.start..range.start + len / 2);
        self.build(2 * node + 1, range.start + len / 2..range.end);
    }

    pub fn remove(&mut self, corner: usize) {
        let mut node = self.leaves[corner];
        let own = &mut self.sorted[self.nodes[node].first..][..self.nodes[node].len];
        let at = own.iter().position(|it| it.1 == corner).expect("a corner is taken once");
        own.swap(at, own.len() - 1);
        while node > 0 {
            self.nodes[node].len -= 1;
            node /= 2;
        }
    }

    /// A corner that `is_sought`, within an anticlockwise triangle or on its edge. Adds to `steps`.
    pub fn find(
        &self,
        (triangle @ [a, b, c], slack): ([Point; 3], f64),
        steps: &mut usize,
        mut is_sought: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let (edges, [least, most]) = ([(a, b), (b, c), (c, a)], bounds(triangle));
        // Rounding keeps the order of areas, so a box's innermost corner speaks for all within it.
        let meets = |[low, high]: [Point; 2]| {
            (0..2).all(|axis| low[axis] <= most[axis] + slack && high[axis] >= least[axis] - slack)
                && edges.iter().all(|&(from, to)| {
                    let x = if to[1] > from[1] { low[0] } else { high[0] };
                    let y = if to[0] > from[0] { high[1] } else { low[1] };
                    side(from, to, [x, y], slack) >= 0.0
                })
        };
        let mut index: usize = 1;
        loop {
            let Node { bounds, first, len, is_leaf } = self.nodes[index];
            *steps += 1;
            if len > 0 && meets(bounds) {
                if !is_leaf {
                    index *= 2;
                    continue;
                }
                *steps += len;
                let mut own = self.sorted[first..][..len].iter();
                if let Some(found) = own.find(|&&(at, it)| meets([at; 2]) && is_sought(it)) {
                    return Some(found.1);
                }
            }
            // On to the right sibling of the nearest node that has one.
            index = (index + 1) >> index.trailing_ones();
            if index == 1 {
                return None;
            }
        }
    }
}

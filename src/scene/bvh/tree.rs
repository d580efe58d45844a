//! A scene's own tree, which follows its shapes as they come, go and move.
//!
//! A full node splits and hands a sibling to its parent, as in a B-tree. The tree therefore gains
//! depth only at the root, and stays logarithmic in whatever order shapes arrive.

use super::{Child, EMPTY, Item, LEAF, Node, Summary, WIDTH, build};
use crate::geometry::Bounds;
use crate::scene::stamped::Stamped;

const ROOT: u32 = 0;

#[derive(Clone, Copy, Debug)]
struct Leaf {
    parent: u32,
    /// Whether it was placed by insertion, not by the build.
    inserted: bool,
}

impl Leaf {
    const ABSENT: Self = Self { parent: EMPTY, inserted: false };
}

#[derive(Clone, Debug)]
pub struct Tree {
    /// The root is first, and leaves are slots of shapes.
    pub nodes: Stamped<Node>,
    parents: Vec<u32>,
    leaves: Vec<Leaf>,
    free_nodes: Vec<u32>,
    built_leaves: usize,
    inserted_leaves: usize,
}

impl Tree {
    pub fn build(mut items: Vec<Item>, summary_of: impl Fn(u32) -> Summary) -> Self {
        let mut nodes = build(&mut items, 1, |leaf| leaf[0].index);
        for index in (0..nodes.len()).rev() {
            nodes[index].summary = summarize(&nodes[index], &nodes, &summary_of);
        }
        let mut tree = Self {
            parents: vec![EMPTY; nodes.len()],
            nodes: nodes.into(),
            leaves: Vec::new(),
            free_nodes: Vec::new(),
            built_leaves: items.len(),
            inserted_leaves: 0,
        };
        (0..tree.nodes.len() as u32).for_each(|index| tree.adopt_children(index));
        tree
    }

    /// Whether so much was placed piecemeal that a new build would pay for itself.
    pub fn is_worn(&self) -> bool {
        self.inserted_leaves > self.built_leaves / 2 + 16
    }

    /// Gives the shape in `slot` a new box, or takes it out if it has none.
    pub fn update(
        &mut self,
        slot: u32,
        bounds: Option<Bounds>,
        summary_of: impl Fn(u32) -> Summary,
    ) {
        let (link, parent) = (LEAF | slot, self.leaf(slot).parent);
        if parent != EMPTY {
            let stays = bounds.filter(|new| self.node(parent).bounds().contains(new));
            self.replace_child(
                parent,
                link,
                stays.map_or(Child::NONE, |bounds| Child { link, bounds }),
            );
            self.refit(parent, &summary_of);
            if stays.is_some() {
                return;
            }
            self.leaf(slot).parent = EMPTY;
        }
        if let Some(bounds) = bounds {
            self.insert(Child { link, bounds }, &summary_of);
            let first_time = !std::mem::replace(&mut self.leaf(slot).inserted, true);
            self.inserted_leaves += usize::from(first_time);
        }
    }

    fn insert(&mut self, mut child: Child, summary_of: &impl Fn(u32) -> Summary) {
        let mut index = self.best_parent(&child.bounds);
        while self.node(index).lane_of(EMPTY).is_none() {
            let mut children: Vec<Child> = self.node(index).children().chain([child]).collect();
            let middle = sort_for_split(&mut children);
            child = self.new_node(&children[middle..], summary_of);
            if index == ROOT {
                let first = self.new_node(&children[..middle], summary_of);
                self.write(ROOT, &[first], summary_of);
            } else {
                let first = self.write(index, &children[..middle], summary_of);
                index = self.parents[index as usize];
                self.replace_child(index, first.link, first);
            }
        }
        self.replace_child(index, EMPTY, child);
        self.adopt_children(index);
        self.refit(index, summary_of);
    }

    /// Follows the children that would grow least, down to the parent of a leaf.
    fn best_parent(&self, bounds: &Bounds) -> u32 {
        let cost = |child: &Child| {
            let area = child.bounds.union(bounds).half_area();
            (area - child.bounds.half_area()) + area / WIDTH as f64
        };
        let mut index = ROOT;
        loop {
            match self.node(index).children().min_by(|a, b| cost(a).total_cmp(&cost(b))) {
                Some(child) if child.link & LEAF == 0 => index = child.link,
                _ => return index,
            }
        }
    }

    /// Brings the boxes and summaries from `index` up to the root up to date, and drops nodes
    /// that have no children left.
    fn refit(&mut self, mut index: u32, summary_of: &impl Fn(u32) -> Summary) {
        loop {
            let summary = summarize(self.node(index), &self.nodes, summary_of);
            if summary != self.node(index).summary {
                self.nodes.edit(index as usize).summary = summary;
            }
            if index == ROOT {
                return;
            }
            let mut child = Child { link: index, bounds: self.node(index).bounds() };
            if self.node(index).links == [EMPTY; WIDTH] {
                self.free_nodes.push(index);
                child = Child::NONE;
            }
            let parent = self.parents[index as usize];
            self.replace_child(parent, index, child);
            index = parent;
        }
    }

    fn new_node(&mut self, children: &[Child], summary_of: &impl Fn(u32) -> Summary) -> Child {
        let index = self.free_nodes.pop().unwrap_or_else(|| {
            self.parents.push(EMPTY);
            self.nodes.len() as u32
        });
        self.write(index, children, summary_of)
    }

    fn write(
        &mut self,
        index: u32,
        children: &[Child],
        summary_of: &impl Fn(u32) -> Summary,
    ) -> Child {
        let mut node = Node::new(children);
        node.summary = summarize(&node, &self.nodes, summary_of);
        self.nodes.put(index as usize, node);
        self.adopt_children(index);
        Child { link: index, bounds: node.bounds() }
    }

    /// Writes only if something differs, since every write is uploaded.
    fn replace_child(&mut self, index: u32, link: u32, child: Child) {
        let node = self.node(index);
        if let Some(lane) = node.lane_of(link).filter(|&lane| node.child(lane) != child) {
            self.nodes.edit(index as usize).set_child(lane, child);
        }
    }

    fn adopt_children(&mut self, index: u32) {
        for link in self.node(index).links.into_iter().filter(|&link| link != EMPTY) {
            match link & LEAF {
                0 => self.parents[link as usize] = index,
                _ => self.leaf(link & !LEAF).parent = index,
            }
        }
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn leaf(&mut self, slot: u32) -> &mut Leaf {
        let slot = slot as usize;
        if slot >= self.leaves.len() {
            self.leaves.resize(slot + 1, Leaf::ABSENT);
        }
        &mut self.leaves[slot]
    }
}

fn summarize(node: &Node, nodes: &[Node], summary_of: &impl Fn(u32) -> Summary) -> Summary {
    let summary = |child: Child| match child.link & LEAF {
        0 => nodes[child.link as usize].summary,
        _ => summary_of(child.link & !LEAF),
    };
    node.children().map(summary).fold(Summary::NOTHING, Summary::union)
}

/// Orders an overfull node's children along the best axis, and returns where to cut them.
fn sort_for_split(children: &mut [Child]) -> usize {
    let sort = |children: &mut [Child], axis: usize| {
        children.sort_by(|a, b| a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]));
    };
    let area = |part: &[Child]| Node::new(part).bounds().half_area();
    let (mut best, mut lowest) = ((0, WIDTH / 2), f64::INFINITY);
    for axis in 0..3 {
        sort(children, axis);
        for middle in [WIDTH / 2, WIDTH / 2 + 1] {
            let total = area(&children[..middle]) + area(&children[middle..]);
            if total < lowest {
                (best, lowest) = ((axis, middle), total);
            }
        }
    }
    sort(children, best.0);
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary_of(slot: u32) -> Summary {
        Summary { layers: 1 << (slot % 32), order: slot as i32 }
    }

    fn cube(x: f32) -> Bounds {
        Bounds { min: [x, 0.0, 0.0], max: [x + 1.0, 1.0, 1.0] }
    }

    /// Checks every box and summary below `index`, collects the leaves, and returns the depth.
    fn audit(tree: &Tree, index: u32, leaves: &mut Vec<(u32, Bounds)>) -> usize {
        let node = tree.node(index);
        assert_eq!(node.summary, summarize(node, &tree.nodes, &summary_of));
        let depths = node.children().map(|child| {
            if child.link & LEAF != 0 {
                leaves.push((child.link & !LEAF, child.bounds));
                return 0;
            }
            assert_eq!(child.bounds, tree.node(child.link).bounds());
            audit(tree, child.link, leaves)
        });
        1 + depths.max().unwrap_or(0)
    }

    #[test]
    fn stacks_rows_and_spirals_stay_shallow_when_built_and_when_inserted() {
        let layouts: [fn(u32) -> f32; 3] = [|_| 0.0, |i| i as f32, |i| 1.004f32.powi(i as i32)];
        for position in layouts {
            let items = (0..20_000).map(|index| Item { bounds: cube(position(index)), index });
            let built = Tree::build(items.clone().collect(), summary_of);
            let mut grown = Tree::build(Vec::new(), summary_of);
            items.for_each(|item| grown.update(item.index, Some(item.bounds), summary_of));
            for tree in [built, grown] {
                let mut leaves = Vec::new();
                let depth = audit(&tree, ROOT, &mut leaves);
                assert!(depth <= 24, "depth {depth}");
                assert_eq!(leaves.len(), 20_000);
            }
        }
    }

    #[test]
    fn random_edits_keep_every_shape_in_one_leaf_and_memory_flat() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut boxes: Vec<_> = (0..300).map(|i| Some(cube(i as f32))).collect();
        let items = (0..300).map(|index| Item { bounds: cube(index as f32), index }).collect();
        let mut tree = Tree::build(items, summary_of);
        for step in 0..100_000 {
            let slot = random.u32(..300);
            boxes[slot as usize] = (random.u8(..4) > 0).then(|| cube(random.f32() * 300.0));
            tree.update(slot, boxes[slot as usize], summary_of);
            if step % 500 == 0 {
                let mut leaves = Vec::new();
                assert!(audit(&tree, ROOT, &mut leaves) <= 14);
                leaves.sort_by_key(|leaf| leaf.0);
                let expected: Vec<_> =
                    (0..).zip(&boxes).filter_map(|(i, b)| Some((i, (*b)?))).collect();
                assert_eq!(leaves, expected);
            }
        }
        assert!(tree.nodes.len() < 600, "{} nodes", tree.nodes.len());
    }
}

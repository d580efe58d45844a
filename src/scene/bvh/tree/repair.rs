//! Measures how far each subtree has worn, and builds those again that are past use.

use super::{Branch, ROOT, Tree};
use crate::scene::bvh::{Child, EMPTY, Item, LEAF, build};

/// A subtree with up to this many shapes is a patch: quick to build, so it is let wear less.
const PATCH: u32 = 256;
/// How many times its least cost a patch may reach, and a larger subtree.
const PATCH_WEAR: f32 = 1.2;
const WEAR: f32 = 1.3;
/// A subtree is kept until this share of its shapes are newcomers. A few far bullets could
/// otherwise swing its cost, and have it built on every tick.
const LEAST_TURNOVER: u32 = 16;

/// What a subtree holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub leaves: u32,
    pub height: u16,
    /// That of its root.
    pub area: f32,
    /// The area of the nodes below its root, which is in proportion to the steps that rays take.
    pub cost: f32,
}

impl Census {
    pub const LEAF: Self = Self { leaves: 1, height: 0, area: 0.0, cost: 0.0 };
    pub const CHILDLESS: Self = Self { leaves: 0, height: 1, ..Self::LEAF };

    pub fn include(&mut self, child: &Self) {
        self.leaves += child.leaves;
        self.height = self.height.max(child.height + 1);
        self.cost += child.area + child.cost;
    }

    /// A generous height for this many leaves.
    pub fn balanced_height(&self) -> u16 {
        3 + 3 * self.leaves.max(1).ilog2() as u16 / 4
    }
}

impl Tree {
    /// Makes the whole tree anew.
    pub(super) fn plant(&mut self, items: &mut [Item]) {
        self.nodes = build(items).into();
        self.branches = vec![Branch::default(); self.nodes.len()];
        self.free_nodes = Vec::new();
        (0..self.nodes.len() as u32).rev().for_each(|index| self.renew(index));
    }

    /// Ends an update below `index`. Returns whether anything there was built again.
    pub(super) fn repair(&mut self, index: u32) -> bool {
        let is_patch = self.branch(index).census.leaves <= PATCH;
        let mut has_changed = false;
        for link in self.node(index).links {
            has_changed |= !is_patch && self.is_touched(link) && self.repair(link);
        }
        if has_changed {
            self.take_stock(index, &self.node(index).bounds());
        }
        let branch = &mut self.branches[index as usize];
        let Census { leaves, cost, .. } = branch.census;
        branch.least_cost = branch.least_cost.min(cost);
        let is_worn = cost > branch.least_cost * if is_patch { PATCH_WEAR } else { WEAR }
            && branch.arrivals > leaves / LEAST_TURNOVER;
        if is_worn {
            self.rebuild(index);
        }
        has_changed || is_worn
    }

    /// Past this a subtree is built again, as in a scapegoat tree. So the depth stays logarithmic
    /// in whatever order shapes arrive.
    pub(super) fn most_height(&self, index: u32) -> u16 {
        let branch = self.branch(index);
        branch.census.balanced_height().max(branch.built_height + 1)
    }

    /// Builds a subtree again, in the nodes that it had.
    pub(super) fn rebuild(&mut self, index: u32) {
        let mut items = Vec::with_capacity(self.branch(index).census.leaves as usize);
        for lane in 0..self.node(index).links.len() {
            self.dismantle(self.node(index).child(lane), &mut items);
        }
        let nodes = build(&mut items);
        let mut places = vec![index];
        places.extend((1..nodes.len()).map(|_| self.new_node()));
        for (mut node, &place) in nodes.into_iter().zip(&places).rev() {
            node.links =
                node.links.map(|link| if link < LEAF { places[link as usize] } else { link });
            self.nodes.put(place as usize, node);
            self.renew(place);
        }
    }

    /// Frees the nodes of a subtree, and gathers its shapes.
    pub(super) fn dismantle(&mut self, Child { link, bounds }: Child, items: &mut Vec<Item>) {
        match link {
            EMPTY => {}
            ROOT..LEAF => {
                let node = *self.node(link);
                node.children().for_each(|child| self.dismantle(child, items));
                self.free_nodes.push(link);
            }
            _ => items.push(Item::new(bounds, link & !LEAF)),
        }
    }
}

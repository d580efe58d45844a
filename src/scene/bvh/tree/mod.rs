//! A scene's own tree, which follows its shapes as they come, go and move.
//!
//! An update has three steps, and each visits only the paths to the shapes that changed:
//!
//! 1. Boxes are refitted. A node that has swollen gives up the children that strayed.
//! 2. Those and any new shapes are [inserted](insert) where they add least area.
//! 3. A subtree that has worn out all the same is [built again](repair).

mod insert;
mod repair;
#[cfg(test)]
mod tests;

use super::node::around;
use super::{Child, EMPTY, Item, LEAF, Node, Summary, WIDTH};
use crate::geometry::Bounds;
use crate::scene::stamped::{Stamp, Stamped};
use repair::Census;

const ROOT: u32 = 0;
/// A node has swollen once it has this many times the least area that it had.
const SWELLING: f32 = 3.0;

/// A shape, as the tree sees it.
#[derive(Clone, Copy, Debug)]
pub struct Occupant {
    pub bounds: Bounds,
    pub summary: Summary,
}

impl Occupant {
    const NONE: Self = Self { bounds: Bounds::EMPTY, summary: Summary::NOTHING };
}

#[derive(Clone, Copy, Debug)]
struct Leaf {
    parent: u32,
    occupant: Occupant,
}

/// What only the host knows about a node.
#[derive(Clone, Copy, Debug, Default)]
struct Branch {
    parent: u32,
    /// The last update that changed anything below it.
    touched_by: Stamp,
    census: Census,
    /// The rest are since it was built.
    least_area: f32,
    least_cost: f32,
    built_height: u16,
    /// The shapes that were inserted below it.
    arrivals: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The root is first, and leaves are slots of shapes.
    pub nodes: Stamped<Node>,
    branches: Vec<Branch>,
    leaves: Vec<Leaf>,
    free_nodes: Vec<u32>,
    /// That of the update under way.
    stamp: Stamp,
}

impl Tree {
    pub fn build(occupants: impl Iterator<Item = (u32, Occupant)>) -> Self {
        let mut tree = Self::default();
        let item = |(index, occupant): (u32, Occupant)| {
            tree.leaf(index).occupant = occupant;
            Item::new(occupant.bounds, index)
        };
        let mut items: Vec<Item> = occupants.map(item).collect();
        tree.plant(&mut items);
        tree
    }

    /// The most nodes on any way down.
    pub fn height(&self) -> usize {
        self.branch(ROOT).census.height.into()
    }

    /// Gives each slot its new occupant, or empties it. No slot may come twice.
    pub fn update(&mut self, changes: impl Iterator<Item = (u32, Option<Occupant>)>) {
        let mut homeless = Vec::new();
        self.stamp = Stamp::new();
        for (slot, occupant) in changes {
            let (link, leaf) = (LEAF | slot, self.leaf(slot));
            let parent = leaf.parent;
            leaf.occupant = occupant.unwrap_or(Occupant::NONE);
            if parent == EMPTY {
                homeless.extend(occupant.map(|it| Child { link, bounds: it.bounds }));
                continue;
            }
            if occupant.is_none() {
                leaf.parent = EMPTY;
                self.replace_child(parent, link, Child::NONE);
            }
            self.touch(parent);
        }
        self.refit(ROOT, &mut homeless);

        // Building takes less time for each shape than inserting does, and leaves no spare nodes.
        let kept = self.branch(ROOT).census.leaves as usize;
        if homeless.len() > kept / 2 + 16 || self.free_nodes.len() > kept + 16 {
            let mut items = Vec::new();
            for child in self.node(ROOT).children().chain(homeless).collect::<Vec<_>>() {
                self.dismantle(child, &mut items);
            }
            return self.plant(&mut items);
        }
        homeless.into_iter().for_each(|child| self.insert(child));
        self.repair(ROOT);
    }

    fn touch(&mut self, mut index: u32) {
        while std::mem::replace(&mut self.branches[index as usize].touched_by, self.stamp)
            != self.stamp
        {
            index = self.branch(index).parent;
        }
    }

    fn is_touched(&self, link: u32) -> bool {
        link & LEAF == 0 && self.branch(link).touched_by == self.stamp
    }

    /// Brings a touched subtree up to date, and gives what its parent should hold in its place.
    fn refit(&mut self, index: u32, homeless: &mut Vec<Child>) -> Child {
        let mut children = [Child::NONE; WIDTH];
        for (lane, link) in self.node(index).links.into_iter().enumerate() {
            children[lane] = match link {
                EMPTY => continue,
                LEAF.. => {
                    Child { link, bounds: self.leaves[(link & !LEAF) as usize].occupant.bounds }
                }
                _ if self.is_touched(link) => self.refit(link, homeless),
                _ => self.node(index).child(lane),
            };
            if children[lane].link != link {
                self.adopt(index, children[lane].link);
            }
        }
        let mut bounds = around(&children);
        if index != ROOT {
            while area_of(&bounds) > SWELLING * self.branch(index).least_area
                && count(&children) > 1
            {
                let lane = furthest_out(&children);
                homeless.push(std::mem::replace(&mut children[lane], Child::NONE));
                bounds = around(&children);
            }
            if count(&children) <= 1 {
                self.free_nodes.push(index);
                return children.into_iter().find(|it| it.link != EMPTY).unwrap_or(Child::NONE);
            }
        }
        if (0..WIDTH).any(|lane| self.node(index).child(lane) != children[lane]) {
            let node = self.nodes.edit_as(index as usize, self.stamp);
            (0..WIDTH).for_each(|lane| node.set_child(lane, children[lane]));
        }
        self.take_stock(index, &bounds);
        Child { link: index, bounds }
    }

    /// Works out a node's summary and census from its children's.
    fn take_stock(&mut self, index: u32, bounds: &Bounds) {
        let area = area_of(bounds);
        let (mut summary, mut census) = (Summary::NOTHING, Census::CHILDLESS);
        for link in self.node(index).links.into_iter().filter(|&link| link != EMPTY) {
            summary = summary.union(match link & LEAF {
                0 => self.node(link).summary,
                _ => self.leaves[(link & !LEAF) as usize].occupant.summary,
            });
            census.include(&self.census(link));
        }
        if summary != self.node(index).summary {
            self.nodes.edit(index as usize).summary = summary;
        }
        let branch = &mut self.branches[index as usize];
        (branch.census, branch.least_area) =
            (Census { area, ..census }, branch.least_area.min(area));
    }

    /// Takes a node as it now is for the measure of its later wear.
    fn renew(&mut self, index: u32) {
        let bounds = self.node(index).bounds();
        self.node(index).links.into_iter().for_each(|link| self.adopt(index, link));
        self.take_stock(index, &bounds);
        let branch = &mut self.branches[index as usize];
        (branch.least_area, branch.least_cost) = (branch.census.area, branch.census.cost);
        (branch.built_height, branch.arrivals) = (branch.census.height, 0);
    }

    fn new_node(&mut self) -> u32 {
        let index = self.free_nodes.pop().unwrap_or_else(|| {
            self.nodes.put(self.nodes.len(), Node::new(&[]));
            self.branches.push(Branch::default());
            self.nodes.len() as u32 - 1
        });
        self.branches[index as usize] = Branch::default();
        index
    }

    /// Writes only if something differs, since every write is uploaded.
    #[inline]
    fn replace_child(&mut self, index: u32, link: u32, child: Child) {
        let node = self.node(index);
        if let Some(lane) = node.lane_of(link).filter(|&lane| node.child(lane) != child) {
            self.nodes.edit(index as usize).set_child(lane, child);
        }
    }

    fn adopt(&mut self, parent: u32, link: u32) {
        match link {
            EMPTY => {}
            ..LEAF => self.branches[link as usize].parent = parent,
            _ => self.leaves[(link & !LEAF) as usize].parent = parent,
        }
    }

    fn census(&self, link: u32) -> Census {
        if link & LEAF == 0 { self.branch(link).census } else { Census::LEAF }
    }

    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    fn branch(&self, index: u32) -> &Branch {
        &self.branches[index as usize]
    }

    fn leaf(&mut self, slot: u32) -> &mut Leaf {
        let slot = slot as usize;
        if slot >= self.leaves.len() {
            self.leaves.resize(slot + 1, Leaf { parent: EMPTY, occupant: Occupant::NONE });
        }
        &mut self.leaves[slot]
    }
}

/// Finite, with room to add up many.
#[inline]
fn area_of(bounds: &Bounds) -> f32 {
    (bounds.half_area() as f32).min(1e28)
}

#[inline]
fn count(children: &[Child; WIDTH]) -> usize {
    children.iter().filter(|child| child.link != EMPTY).count()
}

/// The lane without whose child a node would be smallest.
fn furthest_out(children: &[Child; WIDTH]) -> usize {
    let area_without = |lane: usize| {
        let mut others = *children;
        others[lane] = Child::NONE;
        (area_of(&around(&others)), lane)
    };
    let lanes = (0..WIDTH).filter(|&lane| children[lane].link != EMPTY);
    lanes.map(area_without).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, lane)| lane)
}

//! Finds a shape or a subtree its place, by branch and bound on the area that it would add (Bittner,
//! Hapala and Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies", 2013).

use super::{ROOT, Tree, area_of};
use crate::scene::bvh::{Child, EMPTY, LEAF, Node, WIDTH};

/// The nodes after which a search takes what it has. Where boxes coincide, no bound would end it.
const PATIENCE: u32 = 32;

struct Search {
    newcomer: Child,
    /// The best place so far: a node, and its child to pair up with, which may be an empty lane.
    place: (u32, Child),
    cost: f32,
    visits: u32,
}

impl Tree {
    pub(super) fn insert(&mut self, newcomer: Child) {
        let place = (ROOT, Child::NONE);
        let mut search = Search { newcomer, place, cost: f32::INFINITY, visits: 0 };
        self.explore(ROOT, 0.0, u16::MAX, &mut search);

        let arrivals = self.census(newcomer.link).leaves;
        let (mut index, partner) = search.place;
        if partner.link == EMPTY {
            self.replace_child(index, EMPTY, newcomer);
        } else {
            let pair = self.new_node();
            self.nodes.put(pair as usize, Node::new(&[partner, newcomer]));
            self.replace_child(index, partner.link, Child { link: pair, ..partner });
            self.adopt(index, pair);
            index = pair;
        }
        self.renew(index);
        self.touch(index);
        loop {
            let bounds = self.node(index).bounds();
            self.take_stock(index, &bounds);
            self.branches[index as usize].arrivals += arrivals;
            if self.branch(index).census.height > self.most_height(index) {
                self.rebuild(index);
            }
            if index == ROOT {
                return;
            }
            let parent = self.branch(index).parent;
            self.replace_child(parent, index, Child { link: index, bounds });
            index = parent;
        }
    }

    /// `growth` is the area that the way down to this node adds, and `room` the height that its
    /// ancestors allow it.
    fn explore(&self, index: u32, growth: f32, room: u16, search: &mut Search) {
        search.visits += 1;
        let node = self.node(index);
        if node.lane_of(EMPTY).is_some() {
            (search.place, search.cost) = ((index, Child::NONE), growth);
            return;
        }
        let room = room.min(self.most_height(index)).saturating_sub(1);
        let mut ways = [(f32::INFINITY, 0.0, EMPTY); WIDTH];
        for (way, child) in ways.iter_mut().zip(node.children()) {
            let area = area_of(&child.bounds.union(&search.newcomer.bounds));
            let (is_leaf, census) = (child.link & LEAF != 0, self.census(child.link));
            let may_sink = is_leaf || census.height < room.min(census.balanced_height());
            if may_sink && growth + area < search.cost {
                (search.place, search.cost) = ((index, child), growth + area);
            }
            if !is_leaf {
                *way = (growth + (area - area_of(&child.bounds)), area, child.link);
            }
        }
        ways.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for (growth, _, link) in ways {
            if growth < search.cost && (search.visits < PATIENCE || search.cost.is_infinite()) {
                self.explore(link, growth, room, search);
            }
        }
    }
}

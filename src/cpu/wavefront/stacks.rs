//! A traversal stack for each ray of a wave, advanced with no branch on what a ray meets.
//!
//! A step tests the children of a ray's node, pushes those that it enters, and pops one link. A link
//! to a node keeps the ray in `at_node`, and one to a leaf moves it to `at_leaf`. The empty link at
//! the bottom of its stack puts it in neither list, which ends its traversal.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x4, mask32x16, u32x4, u32x16};

use super::list::RayList;
use crate::cpu::child_order;
use crate::cpu::columns::{Column, RaySet, WAVE};
use crate::cpu::lanes::{MAX_LANES, load_quads};
use crate::cpu::slabs::Slabs;
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDE, WIDTH, most_deferred, prefetch};

/// Trees with more nodes than this do not stay in a core's cache, with their leaves.
pub const CACHED_NODES: usize = 1 << 10;

/// A kind of tree, and how rays go down it.
pub trait Step: Copy + Default {
    /// The most links that one step pushes.
    const MOST_CHILDREN: usize;

    /// The link to start at, and the most steps down from there, given a tree's own root and height.
    #[inline(always)]
    fn start(self, root: u32, height: usize) -> (u32, usize) {
        (root, height)
    }

    /// Starts loading what a step from `link` will read.
    fn prefetch(self, link: u32);

    fn step<S: Simd>(
        simd: S,
        stacks: &mut Stacks<Self>,
        slabs: &Slabs,
        t_max: &Column<f32>,
        sorts: bool,
    );
}

/// It is several loops, since a processor overlaps more turns of a short loop.
impl Step for &[Node] {
    const MOST_CHILDREN: usize = WIDTH;

    #[inline(always)]
    fn prefetch(self, link: u32) {
        prefetch(self, link as usize);
    }

    #[inline(always)]
    fn step<S: Simd>(
        simd: S,
        stacks: &mut Stacks<Self>,
        slabs: &Slabs,
        t_max: &Column<f32>,
        sorts: bool,
    ) {
        if sorts {
            stacks.test_children::<S, true>(simd, slabs, t_max);
            stacks.sort_children(simd);
            stacks.push_children::<S, true>(simd);
        } else {
            stacks.test_children::<S, false>(simd, slabs, t_max);
            stacks.push_children::<S, false>(simd);
        }
    }
}

#[derive(Default)]
pub struct Stacks<N: Step> {
    /// The stacks end to end, each `depth` long. An empty link lies at the bottom of each.
    links: Vec<u32>,
    /// For each link, the [key](child_order::keys) that says where the ray enters its box.
    keys: Vec<i32>,
    depth: usize,
    /// The index just above each ray's top.
    tops: Column<u32>,
    pub trees: Column<N>,
    /// The link that each ray is at.
    places: Column<u32>,
    pub at_node: RayList,
    pub at_leaf: RayList,
    opened: Opened,
}

/// What the loops of one step hand on about each node, in the order of `at_node`.
#[derive(Default)]
struct Opened {
    keys: Column<[i32; WIDTH]>,
    links: Column<[u32; WIDTH]>,
    /// Which [shuffle](child_order::shuffle) puts the children in their order on the stack.
    orders: Column<u32>,
    /// How many children the ray enters.
    counts: Column<u32>,
}

impl<N: Step> Stacks<N> {
    /// Puts a ray at the root of its tree.
    #[inline(always)]
    pub fn put(&mut self, ray: usize, tree: N, root: u32) {
        (self.trees[ray], self.places[ray]) = (tree, root);
    }

    /// Starts `rays` from there. None of their trees is taller than `height`, and no other ray may be
    /// under way.
    #[inline(always)]
    pub fn start(&mut self, rays: RaySet, height: usize) {
        // One entry is the empty link. The rest is rounded up, since pruning writes whole vectors.
        let depth = 1 + most_deferred(N::MOST_CHILDREN, height).next_multiple_of(MAX_LANES);
        let (depth, stacks) = (depth.max(self.depth), WAVE - rays.0.leading_zeros() as usize);
        if self.depth < depth || self.links.len() < stacks * depth {
            (self.links, self.keys) = (vec![EMPTY; stacks * depth], vec![0; stacks * depth]);
            self.depth = depth;
        }
        let mut at_node = self.at_node.appender();
        for ray in rays.iter() {
            self.tops[ray] = (ray * self.depth + 1) as u32;
            at_node.push_if(ray, true);
        }
    }

    /// The index of the node or the leaf that a ray is at.
    #[inline(always)]
    pub fn place(&self, ray: usize) -> usize {
        (self.places[ray] & !LEAF) as usize
    }

    /// Whether to step before visiting leaves. A pass over leaves has the larger fixed cost, so it
    /// waits until it has twice as many rays as a step would.
    #[inline(always)]
    pub fn wants_a_step(&self) -> bool {
        2 * self.at_node.len() > self.at_leaf.len()
    }

    /// Takes each ray that is at a node to its next place. The scene's tree and the meshes' trees share
    /// one copy of it.
    #[inline(never)]
    pub fn step<S: Simd>(&mut self, simd: S, slabs: &Slabs, t_max: &Column<f32>, sorts: bool) {
        simd.vectorize(
            #[inline(always)]
            || N::step(simd, self, slabs, t_max, sorts),
        );
    }

    /// A step in which `open` gives a ray's sixteen children, furthest first: where it enters each, their
    /// links, and which it does enter.
    #[inline(always)]
    pub fn step_wide<S: Simd>(
        &mut self,
        open: impl Fn(usize, N, u32) -> (f32x16<S>, u32x16<S>, mask32x16<S>),
    ) {
        let Self { links, keys, tops, trees, places, at_node, at_leaf, .. } = self;
        let (links, mut at_leaf) = (&mut links[..], at_leaf.appender());
        let keys = &mut keys[..links.len()];
        for ray in at_node.iter() {
            let ((entry, children, entered), top) =
                (open(ray, trees[ray], places[ray]), tops[ray] as usize);
            children.compress(entered).store_slice(&mut links[top..top + WIDE]);
            entry.to_bits().cast_signed().compress(entered).store_slice(&mut keys[top..top + WIDE]);
            tops[ray] = top as u32 + entered.to_bitmask().count_ones();
        }
        at_node.retain(
            #[inline(always)]
            |ray| {
                let link = pop(links, &mut tops[ray], &mut places[ray]);
                at_leaf.push_if(ray, (LEAF..EMPTY).contains(&link));
                link < LEAF
            },
        );
    }

    /// Moves `rays` on from the leaves that they were at.
    #[inline(always)]
    pub fn move_on(&mut self, rays: &RayList) {
        let (links, mut at_leaf, mut at_node) =
            (&self.links[..], self.at_leaf.appender(), self.at_node.appender());
        for ray in rays.iter() {
            let link = pop(links, &mut self.tops[ray], &mut self.places[ray]);
            at_leaf.push_if(ray, (LEAF..EMPTY).contains(&link));
            at_node.push_if(ray, link < LEAF);
        }
    }

    /// Drops the links that a ray would enter beyond `t_max`, which needs the keys of sorted steps.
    /// Doing so at each hit, which is rare, spares a test at each step.
    #[inline(always)]
    pub fn prune<S: Simd>(&mut self, simd: S, ray: usize, t_max: f32) {
        let (lanes, top) = (S::f32s::LEN, self.tops[ray] as usize);
        // The stack is compacted in place, a vector at a time: read at `next`, written at `kept`.
        let [mut next, mut kept] = [ray * self.depth + 1; 2];
        loop {
            let keys = S::i32s::from_slice(simd, &self.keys[next..next + lanes]);
            let links = S::u32s::from_slice(simd, &self.links[next..next + lanes]);
            let in_stack = S::i32s::from_fn(simd, |lane| lane as i32).simd_lt((top - next) as i32);
            let keeps = child_order::entries::<S>(keys).simd_le(t_max) & in_stack;
            keys.compress(keeps).store_slice(&mut self.keys[kept..kept + lanes]);
            links.compress(keeps).store_slice(&mut self.links[kept..kept + lanes]);
            (next, kept) = (next + lanes, kept + keeps.to_bitmask().count_ones() as usize);
            if next >= top {
                return self.tops[ray] = kept as u32;
            }
        }
    }

    /// Drops all that a ray has yet to visit, if it `is_done`.
    #[inline(always)]
    pub fn abandon_if(&mut self, ray: usize, is_done: bool) {
        self.tops[ray] =
            select_unpredictable(is_done, (ray * self.depth + 1) as u32, self.tops[ray]);
    }

    /// Starts loading the nodes of the next step, so that they arrive together.
    #[inline(always)]
    pub fn prefetch_nodes(&self) {
        self.at_node.iter().for_each(|ray| self.trees[ray].prefetch(self.places[ray]));
    }
}

impl Stacks<&[Node]> {
    #[inline(always)]
    fn test_children<S: Simd, const SORTS: bool>(
        &mut self,
        simd: S,
        slabs: &Slabs,
        t_max: &Column<f32>,
    ) {
        let Opened { keys, links, orders, counts } = &mut self.opened;
        for (index, ray) in (0..WAVE).zip(self.at_node.iter()) {
            let node = &self.trees[ray][self.places[ray] as usize];
            let (entry, entered) = slabs.one_enters(simd, node, ray, t_max[ray]);
            links[index] = node.links;
            if SORTS {
                keys[index] = child_order::keys(entry, entered).to_array();
            } else {
                let entered = entered.to_bitmask() as u32;
                (orders[index], counts[index]) =
                    (child_order::by_lane(entered), entered.count_ones());
            }
        }
    }

    #[inline(always)]
    fn sort_children<S: Simd>(&mut self, simd: S) {
        let Opened { keys, orders, counts, .. } = &mut self.opened;
        for group in 0..self.at_node.len().div_ceil(S::f32s::LEN) {
            let quads = bytemuck::cast_slice(&keys.0[group * S::f32s::LEN % WAVE..]);
            let [a, b, c, d] = load_quads(simd, quads);
            let [a, b, c, d]: [S::i32s; 4] = [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()];
            // The key of a child that is not entered is negative, so it shifts to −1, and others to 0.
            counts
                .store(group, ((a >> 31) + (b >> 31) + (c >> 31) + (d >> 31) + 4).cast_unsigned());
            orders.store(group, child_order::orders_of::<S>([a, b, c, d]).cast_unsigned());
        }
    }

    #[inline(always)]
    fn push_children<S: Simd, const SORTS: bool>(&mut self, simd: S) {
        let Self { links, keys, tops, places, at_node, at_leaf, opened, .. } = self;
        let (links, mut index) = (&mut links[..], 0);
        let (keys, mut at_leaf) = (&mut keys[..links.len()], at_leaf.appender());
        at_node.retain(
            #[inline(always)]
            |ray| {
                let (top, shuffle) =
                    (tops[ray] as usize, child_order::shuffle(simd, opened.orders[index]));
                // All four links are written, the entered ones first, and the top rises past only those.
                u32x4::simd_from(simd, opened.links[index])
                    .swizzle_dyn(shuffle)
                    .store_slice(&mut links[top..top + WIDTH]);
                if SORTS {
                    i32x4::simd_from(simd, opened.keys[index])
                        .swizzle_dyn(shuffle)
                        .store_slice(&mut keys[top..top + WIDTH]);
                }
                tops[ray] = top as u32 + opened.counts[index];
                let link = pop(links, &mut tops[ray], &mut places[ray]);
                at_leaf.push_if(ray, (LEAF..EMPTY).contains(&link));
                index += 1;
                link < LEAF
            },
        );
    }
}

#[inline(always)]
fn pop(links: &[u32], top: &mut u32, place: &mut u32) -> u32 {
    *top -= 1;
    *place = links[*top as usize];
    *place
}

//! The places that each ray of a group has yet to visit.
//!
//! One ray's traversal waits on every load and mispredicts about one branch in each step. So rays take
//! one step each in turn, and a step has no branch: the processor overlaps many of them.

use std::hint::select_unpredictable;

use bytemuck::{NoUninit, cast_slice};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4, u8x16, u32x4};
use prefetch_index::prefetch_index;

use super::lanes::{MAX_LANES, set_bits};
use super::slabs::Slabs;
use crate::scene::bvh::{EMPTY, LEAF, Node, WIDTH};

/// The bits of the `t` at which the ray enters a subtree, and the subtree's link.
type Entry = [u32; 2];

/// Lies under each stack, so that a ray with nothing left finds an empty link on top.
const BOTTOM: Entry = [0, EMPTY];
const ROOT: Entry = [0, 0];

pub struct Stacks {
    /// The lanes' stacks end to end, each `depth` long.
    entries: Vec<Entry>,
    depth: usize,
    /// The index in `entries` of each lane's top.
    tops: [usize; MAX_LANES],
    /// The lanes whose top is a node, and those whose top is a leaf.
    at_node: u64,
    at_leaf: u64,
}

impl Stacks {
    pub fn new() -> Self {
        Self { entries: Vec::new(), depth: 0, tops: [0; MAX_LANES], at_node: 0, at_leaf: 0 }
    }

    /// Puts `lanes` at the root, and the others at their end.
    #[inline(always)]
    pub fn start(&mut self, lanes: u64) {
        if self.depth == 0 {
            self.deepen();
        }
        for lane in set_bits(lanes) {
            self.tops[lane] = lane * self.depth + 1;
            self.entries[self.tops[lane]] = ROOT;
        }
        (self.at_node, self.at_leaf) = (lanes, 0);
    }

    /// Steps through nodes until most of the rays that have any left are at leaves. Returns those
    /// lanes, which wait there until [`Stacks::leave`].
    ///
    /// `tree_of` gives a lane's nodes and leaves, and `t_max_in` the largest `t` that matters to
    /// it in a node.
    #[inline(always)]
    pub fn run_to_leaves<'a, S: Simd, Leaf: NoUninit>(
        &mut self,
        slabs: &Slabs<S>,
        tree_of: impl Fn(usize) -> (&'a [Node], &'a [Leaf]),
        t_max_in: impl Fn(usize, &Node) -> f32,
    ) -> u64 {
        while self.at_node.count_ones() > self.at_leaf.count_ones() {
            let (mut at_node, mut at_leaf) = (0, self.at_leaf);
            for lane in set_bits(self.at_node) {
                if self.tops[lane] + WIDTH > (lane + 1) * self.depth {
                    self.deepen();
                }
                let top = self.tops[lane];
                let (nodes, leaves) = tree_of(lane);
                let node = &nodes[self.entries[top][1] as usize];
                let (entry, entered) = slabs.one_enters(node, lane, t_max_in(lane, node));
                write_farthest_first(
                    node,
                    entry,
                    entered,
                    self.entries[top..top + WIDTH].as_flattened_mut(),
                );
                self.tops[lane] = top + entered.to_bitmask().count_ones() as usize - 1;
                self.classify(lane, &mut at_node, &mut at_leaf);
                prefetch(nodes, leaves, self.entries[self.tops[lane]][1]);
            }
            (self.at_node, self.at_leaf) = (at_node, at_leaf);
        }
        std::mem::take(&mut self.at_leaf)
    }

    /// The index of the leaf that a lane waits at.
    #[inline(always)]
    pub fn leaf(&self, lane: usize) -> u32 {
        self.entries[self.tops[lane]][1] & !LEAF
    }

    /// Drops what lies beyond `t_max` from under a lane's leaf. Doing so at each hit, which is rare,
    /// spares a test at each step.
    #[inline(always)]
    pub fn prune(&mut self, lane: usize, t_max: f32) {
        let first = lane * self.depth + 1;
        let mut kept = first;
        for index in first..self.tops[lane] {
            let entry = self.entries[index];
            self.entries[kept] = entry;
            kept += usize::from(f32::from_bits(entry[0]) <= t_max);
        }
        self.tops[lane] = kept;
    }

    /// Moves `lanes` on from their leaves.
    #[inline(always)]
    pub fn leave(&mut self, lanes: u64) {
        let (mut at_node, mut at_leaf) = (self.at_node, self.at_leaf);
        for lane in set_bits(lanes) {
            self.tops[lane] -= 1;
            self.classify(lane, &mut at_node, &mut at_leaf);
        }
        (self.at_node, self.at_leaf) = (at_node, at_leaf);
    }

    #[inline(always)]
    fn classify(&self, lane: usize, at_node: &mut u64, at_leaf: &mut u64) {
        let link = self.entries[self.tops[lane]][1];
        *at_node |= u64::from(link < LEAF) << lane;
        *at_leaf |= u64::from((LEAF..EMPTY).contains(&link)) << lane;
    }

    #[cold]
    fn deepen(&mut self) {
        let (old, depth) = (self.depth, 2 * self.depth + 9);
        let mut entries = vec![BOTTOM; MAX_LANES * depth];
        for (lane, top) in self.tops.iter_mut().enumerate() {
            entries[lane * depth..][..old].copy_from_slice(&self.entries[lane * old..][..old]);
            *top += lane * (depth - old);
        }
        (self.entries, self.depth) = (entries, depth);
    }
}

/// Starts loading what a link leads to, so that it arrives while the other rays take their steps.
#[inline(always)]
fn prefetch<Leaf: NoUninit>(nodes: &[Node], leaves: &[Leaf], link: u32) {
    let (bytes, size) = select_unpredictable(
        link < LEAF,
        (cast_slice::<_, u8>(nodes), size_of::<Node>()),
        (cast_slice(leaves), size_of::<Leaf>()),
    );
    let first = ((link & !LEAF) as usize).wrapping_mul(size);
    for offset in [0, 64, size - 1] {
        prefetch_index(bytes, first.wrapping_add(offset));
    }
}

/// Writes four entries, of which the first are the children that were `entered`.
#[inline(always)]
fn write_farthest_first<S: Simd>(
    node: &Node,
    entry: f32x4<S>,
    entered: mask32x4<S>,
    words: &mut [u32],
) {
    let (simd, keys) = (entry.simd, farthest_first(entry, entered));
    let source_bytes = (keys & 3) * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]);
    let links = u32x4::simd_from(simd, node.links).swizzle_dyn(source_bytes.bitcast::<u8x16<S>>());
    let (low, high) = (keys & !3).interleave(links);
    low.store_slice(&mut words[..4]);
    high.store_slice(&mut words[4..8]);
}

/// Sorts four children, those that were not `entered` last. A key's lowest two bits are its child.
#[inline(always)]
pub fn farthest_first<S: Simd>(entry: f32x4<S>, entered: mask32x4<S>) -> u32x4<S> {
    let simd = entry.simd;
    // The bits of a distance sort as it does. Its lowest two make way for the child's number.
    let distances = entry.to_bits() & 0x7fff_fffc;
    let mut keys =
        entered.select(distances | u32x4::simd_from(simd, [0, 1, 2, 3]), u32x4::splat(simd, 0));
    let swap_pairs = u8x16::simd_from(simd, [4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11]);
    keys = exchange(keys, keys.swizzle_dyn(swap_pairs), 0b0101);
    keys = exchange(keys, keys.rotate_elements_left::<2>(), 0b0011);
    exchange(keys, keys.reverse(), 0b0011)
}

/// One stage of a sorting network: the lanes in `larger` keep the larger key of each pair.
#[inline(always)]
fn exchange<S: Simd>(keys: u32x4<S>, partners: u32x4<S>, larger: u64) -> u32x4<S> {
    mask32x4::from_bitmask(keys.simd, larger).select(keys.max(partners), keys.min(partners))
}

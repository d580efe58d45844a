//! The places that a packet has yet to visit, and whether going as a packet pays.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::collect::Collector;
use super::slabs::{PacketSlabs, has_children};
use super::stacks::farthest_first;
use crate::scene::bvh::{EMPTY, Node, WIDTH};

/// The most groups that are traced apart before a packet is tried again.
const LONGEST_REST: u32 = 256;
const SHORTEST_REST: u32 = 4;
/// Savings excuse a poor packet among good ones, but not a long run of them.
const MOST_SAVINGS: i64 = 256;

/// A subtree that is put off, and where each ray enters it: infinity if it does not.
#[derive(Clone, Copy)]
struct Deferred<S: Simd> {
    link: u32,
    entries: S::f32s,
}

pub struct PacketStack<S: Simd> {
    simd: S,
    deferred: Vec<Deferred<S>>,
    /// In its place where order does not matter: each link, with a bit for each ray that enters it.
    unsorted: Vec<[u32; 2]>,
    height: usize,
    /// The slot and the leaf that stopped the last packet's last ray. They may well stop this one.
    pub occluder: Option<(u32, u32)>,
    /// What recent packets have saved, in steps of one ray. The root is shared by any rays at all,
    /// so it is no evidence.
    savings: i64,
    /// Groups to go before the next packet, and how many it will be if that one does not pay.
    rest: u32,
    next_rest: u32,
}

impl<S: Simd> PacketStack<S> {
    /// A packet's step costs about as much as this many steps of one ray.
    const BREAK_EVEN_LANES: u32 = if S::f32s::LEN > 8 { 4 } else { 2 };

    pub fn new(simd: S) -> Self {
        Self {
            simd,
            deferred: Vec::new(),
            unsorted: Vec::new(),
            height: 0,
            occluder: None,
            savings: 0,
            rest: 0,
            next_rest: SHORTEST_REST,
        }
    }

    /// Whether the rays in these `lanes` should go as a packet.
    #[inline(always)]
    pub fn is_worth_trying(&mut self, lanes: u64) -> bool {
        let is_rested = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        is_rested && lanes.count_ones() >= Self::BREAK_EVEN_LANES
    }

    /// Defers each child that any ray enters.
    #[inline(always)]
    pub fn descend<C: Collector>(&mut self, slabs: &PacketSlabs<S>, node: &Node, t_max: S::f32s) {
        let children = slabs.enter(node, t_max);
        if C::WANTS_NEAREST_FIRST {
            return self.push_sorted(node, children);
        }
        // Each is written, and kept only if it is entered, which leaves no branch to mispredict.
        if self.unsorted.len() < self.height + WIDTH {
            self.deepen();
        }
        let (places, mut kept) = (&mut self.unsorted[self.height..][..WIDTH], 0);
        for (&link, (_, entered)) in node.links.iter().zip(children) {
            let lanes = entered.to_bitmask() as u32;
            places[kept % WIDTH] = [link, lanes];
            kept += usize::from(lanes != 0);
        }
        self.height += kept;
    }

    /// Puts a link on top of the unsorted ones.
    #[inline(always)]
    pub fn push(&mut self, link: u32, lanes: u64) {
        if self.unsorted.len() == self.height {
            self.deepen();
        }
        self.unsorted[self.height] = [link, lanes as u32];
        self.height += 1;
    }

    #[cold]
    fn deepen(&mut self) {
        self.unsorted.resize(2 * self.height + WIDTH, [0; 2]);
    }

    /// With the nearest on top.
    #[inline(always)]
    fn push_sorted(&mut self, node: &Node, children: [(S::f32s, S::mask32s); WIDTH]) {
        let never = S::f32s::splat(self.simd, f32::INFINITY);
        let (mut entries, mut nearest) = ([never; WIDTH], [0.0; WIDTH]);
        for child in 0..WIDTH {
            let (entry, entered) = children[child];
            entries[child] = entered.select(entry, never);
            nearest[child] = entries[child].reduce_min();
        }
        let nearest = f32x4::simd_from(self.simd, nearest);
        let entered = nearest.simd_lt(f32::INFINITY) & has_children(self.simd, node);
        // All four are pushed and the rest cut off, which leaves no branch to mispredict.
        let len = self.deferred.len() + entered.to_bitmask().count_ones() as usize;
        let keys = farthest_first(nearest, entered).to_array();
        let deferred = |key: u32| {
            let child = key as usize % WIDTH;
            Deferred { link: node.links[child], entries: entries[child] }
        };
        self.deferred.extend_from_slice(&[
            deferred(keys[0]),
            deferred(keys[1]),
            deferred(keys[2]),
            deferred(keys[3]),
        ]);
        self.deferred.truncate(len);
    }

    /// The next link that any ray enters within `t_max`, and the lanes of those rays. If there is
    /// none, the packet has ended, and is judged.
    #[inline(always)]
    pub fn next<C: Collector>(&mut self, t_max: S::f32s) -> Option<(u32, u64)> {
        while let Some((link, active)) = self.pop::<C>(t_max) {
            if (active != 0) & (link != EMPTY) {
                self.savings += i64::from(active.count_ones()) - i64::from(Self::BREAK_EVEN_LANES);
                return Some((link, active));
            }
        }
        (self.rest, self.next_rest) = match self.savings >= 0 {
            true => (0, SHORTEST_REST),
            false => (self.next_rest, (4 * self.next_rest).min(LONGEST_REST)),
        };
        self.savings = self.savings.clamp(0, MOST_SAVINGS);
        None
    }

    #[inline(always)]
    fn pop<C: Collector>(&mut self, t_max: S::f32s) -> Option<(u32, u64)> {
        if C::WANTS_NEAREST_FIRST {
            let Deferred { link, entries } = self.deferred.pop()?;
            return Some((link, entries.simd_le(t_max).to_bitmask()));
        }
        self.height = self.height.checked_sub(1)?;
        let [link, lanes] = self.unsorted[self.height];
        Some((link, u64::from(lanes) & t_max.simd_ge(0.0).to_bitmask()))
    }
}

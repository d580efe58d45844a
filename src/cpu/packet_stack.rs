//! The places that a packet has yet to visit, and whether going as a packet pays.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;

use super::slabs::{Slabs, has_children};
use super::stacks::farthest_first;
use crate::scene::bvh::{Node, WIDTH};

/// The most groups that are traced apart before a packet is tried again.
const LONGEST_REST: u32 = 256;
const SHORTEST_REST: u32 = 4;

/// A subtree that is put off, and where each ray enters it: infinity if it does not.
struct Deferred<S: Simd> {
    link: u32,
    entries: S::f32s,
}

pub struct PacketStack<S: Simd> {
    simd: S,
    deferred: Vec<Deferred<S>>,
    /// The packet's steps, and the rays that took part in each. The root is shared by any rays at
    /// all, so it is no evidence.
    steps: u64,
    busy_lanes: u64,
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
            steps: 0,
            busy_lanes: 0,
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

    /// Defers each child that any ray enters, with the nearest on top.
    #[inline(always)]
    pub fn descend(&mut self, slabs: &Slabs<S>, node: &Node, t_max: S::f32s) {
        let never = S::f32s::splat(self.simd, f32::INFINITY);
        let (mut entries, mut nearest) = ([never; WIDTH], [0.0; WIDTH]);
        for child in 0..WIDTH {
            let (entry, entered) = slabs.all_enter(node, child, t_max);
            entries[child] = entered.select(entry, never);
            nearest[child] = entries[child].reduce_min();
        }
        let nearest = f32x4::simd_from(self.simd, nearest);
        let entered = nearest.simd_lt(f32::INFINITY) & has_children(self.simd, node);
        // All four are pushed and the rest cut off, which leaves no branch to mispredict.
        let len = self.deferred.len() + entered.to_bitmask().count_ones() as usize;
        let keys = farthest_first(nearest, entered).to_array();
        self.deferred.extend(keys.iter().map(|&key| {
            let child = key as usize % WIDTH;
            Deferred { link: node.links[child], entries: entries[child] }
        }));
        self.deferred.truncate(len);
    }

    /// The next link that any ray enters within `t_max`, and the lanes of those rays. If there is
    /// none, the packet has ended, and is judged.
    #[inline(always)]
    pub fn next(&mut self, t_max: S::f32s) -> Option<(u32, u64)> {
        while let Some(Deferred { link, entries }) = self.deferred.pop() {
            let active = entries.simd_le(t_max).to_bitmask();
            if active != 0 {
                self.steps += 1;
                self.busy_lanes += u64::from(active.count_ones());
                return Some((link, active));
            }
        }
        (self.rest, self.next_rest) =
            match self.busy_lanes >= self.steps * u64::from(Self::BREAK_EVEN_LANES) {
                true => (0, SHORTEST_REST),
                false => (self.next_rest, (4 * self.next_rest).min(LONGEST_REST)),
            };
        (self.steps, self.busy_lanes) = (0, 0);
        None
    }
}

//! Whether going as a packet pays.

use crate::cpu::columns::RaySet;

// What each step costs, in cycles, as estimated from profiles with AVX2.
const ONE_RAY_IN_A_BOX: i64 = 32;
const PACKET_AT_A_BOX: i64 = 35;
const GROUP_AT_A_BOX: i64 = 10;
const GROUP_IN_A_NODE: i64 = 30;
const GROUP_IN_A_PACK: i64 = 70;
const GROUP_INTO_A_MESH: i64 = 120;
/// What trials that fail may add to each wave that goes apart: a few hundredths of its own cost.
const TOLERABLE_LOSS: i64 = 500;
const LONGEST_REST: i64 = 1 << 9;
/// Savings excuse a poor packet among good ones, but not a long run of them.
const MOST_SAVINGS: i64 = 1 << 16;

pub struct Savings {
    /// What recent packets took less than their rays would have apart.
    balance: i64,
    /// The waves that go apart before the next packet.
    pub rest: u32,
}

impl Savings {
    pub fn new(rest: u32) -> Self {
        Self { balance: 0, rest }
    }

    #[inline(always)]
    pub fn has_any(&self) -> bool {
        self.balance > 0
    }

    /// Counts one wave of the rest, if that is not over.
    #[inline(always)]
    pub fn allows_a_trial(&mut self) -> bool {
        let is_rested = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        is_rested
    }

    /// Counts a box that some `groups` were tested against, and that some `rays` entered.
    #[inline(always)]
    pub fn add_box(&mut self, groups: usize, rays: RaySet) {
        self.balance += i64::from(rays.len()) * ONE_RAY_IN_A_BOX
            - groups as i64 * GROUP_AT_A_BOX
            - PACKET_AT_A_BOX;
    }

    /// Counts a node whose children were all tested against some `groups`, which hold some `rays`.
    #[inline(always)]
    pub fn add_node(&mut self, groups: usize, rays: RaySet) {
        self.balance += i64::from(rays.len()) * ONE_RAY_IN_A_BOX
            - groups as i64 * GROUP_IN_A_NODE
            - PACKET_AT_A_BOX;
    }

    #[inline(always)]
    pub fn add_pack(&mut self, groups: usize) {
        self.balance -= groups as i64 * GROUP_IN_A_PACK;
    }

    /// Counts the way into a mesh, for `groups` whose other rays would not have had to take it.
    #[inline(always)]
    pub fn add_mesh(&mut self, groups: usize) {
        self.balance -= groups as i64 * GROUP_INTO_A_MESH;
    }

    /// Ends a traversal that was no trial.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.balance = 0;
    }

    /// Judges a packet that has ended.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.rest = (-self.balance / TOLERABLE_LOSS).clamp(0, LONGEST_REST) as u32;
        self.balance = self.balance.clamp(0, MOST_SAVINGS);
    }
}

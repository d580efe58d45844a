//! Whether going as a packet pays.

/// The most packets whose rays go apart before another is tried.
const LONGEST_REST: u32 = 64;
const SHORTEST_REST: u32 = 1;
/// Savings excuse a poor packet among good ones, but not a long run of them.
const MOST_SAVINGS: i64 = 1 << 15;

// What each step costs, roughly in cycles. They were measured with AVX2.
const ONE_RAY_IN_A_BOX: i64 = 20;
const PACKET_AT_A_BOX: i64 = 35;
const GROUP_AT_A_BOX: i64 = 10;
const GROUP_IN_A_PACK: i64 = 70;

pub struct Savings {
    /// What recent packets took less than their rays would have apart.
    balance: i64,
    /// Packets to pass over before the next, and how many it will be if that one does not pay.
    rest: u32,
    next_rest: u32,
}

impl Default for Savings {
    fn default() -> Self {
        Self { balance: 0, rest: 0, next_rest: SHORTEST_REST }
    }
}

impl Savings {
    #[inline(always)]
    pub fn allows_a_packet(&mut self) -> bool {
        let is_rested = self.rest == 0;
        self.rest = self.rest.saturating_sub(1);
        is_rested
    }

    /// Counts a box that some `groups` were tested against, and that some `rays` entered.
    #[inline(always)]
    pub fn add_box(&mut self, groups: u32, rays: u32) {
        self.balance +=
            i64::from(rays) * ONE_RAY_IN_A_BOX - i64::from(groups) * GROUP_AT_A_BOX - PACKET_AT_A_BOX;
    }

    #[inline(always)]
    pub fn add_pack(&mut self, groups: u32) {
        self.balance -= i64::from(groups) * GROUP_IN_A_PACK;
    }

    /// Judges a packet that has ended.
    #[inline(always)]
    pub fn settle(&mut self) {
        (self.rest, self.next_rest) = match self.balance >= 0 {
            true => (0, SHORTEST_REST),
            false => (self.next_rest, (4 * self.next_rest).min(LONGEST_REST)),
        };
        self.balance = self.balance.clamp(0, MOST_SAVINGS);
    }
}

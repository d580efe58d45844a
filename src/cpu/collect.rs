//! Where a traversal puts the hits that it finds.

use fearless_simd::prelude::*;

use crate::scene::Hit;

/// Less than any `t`.
pub const NOWHERE: f32 = -1.0;

/// Which of a ray's hits on one mesh a collector needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Interest {
    /// Any one, and any `Hit` may stand for it.
    Any,
    First,
    /// All of them, and none twice.
    Every,
}

impl Interest {
    #[inline(always)]
    pub fn allows_repeats(self) -> bool {
        self != Self::Every
    }
}

/// What code that all collectors share has to know of one.
#[derive(Clone, Copy)]
pub struct Wish {
    pub interest: Interest,
    pub nearest_first: bool,
}

pub trait Collector {
    /// Whether it must be offered every plane that a ray hits. If not, SIMD finds just the first.
    const NEEDS_EVERY_PLANE: bool;
    /// Whether a hit can rule out farther ones, so that it pays to search near boxes first.
    const WANTS_NEAREST_FIRST: bool;

    fn interest(&self) -> Interest;
    /// The draw order, if it counts, and then the `t` that a hit must match in order to matter.
    fn horizon(&self) -> (Option<i32>, f32);
    fn offer(&mut self, hit: Hit);

    /// The hits on one body, which is a placed mesh or a collider, come with no other between them.
    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        self.offer(hit);
    }

    /// Follows the last hit on a body.
    #[inline(always)]
    fn leave_body(&mut self) {}

    /// The largest `t` at which a hit whose draw order is at most `order` could still matter.
    #[inline(always)]
    fn t_max_for(&self, order: i32) -> f32 {
        match self.horizon() {
            (Some(best), _) if order > best => f32::MAX,
            (Some(best), _) if order < best => NOWHERE,
            (_, t) => t,
        }
    }
}

/// [`Collector::horizon`] for each lane.
pub struct HorizonLanes<S: Simd> {
    pub t: S::f32s,
    pub t_max: S::f32s,
    /// `None` if draw order limits nothing.
    pub order: Option<S::i32s>,
}

impl<S: Simd> HorizonLanes<S> {
    #[inline(always)]
    pub fn new(simd: S, t_max: S::f32s, found: &[impl Collector]) -> Self {
        let found = &found[..S::f32s::LEN];
        let t = S::f32s::from_fn(simd, |lane| found[lane].horizon().1).min(t_max);
        let mut order = None;
        if found[0].horizon().0.is_some() {
            order = Some(S::i32s::from_fn(simd, |lane| found[lane].horizon().0.unwrap_or(0)));
        }
        Self { t, t_max, order }
    }

    /// [`Collector::t_max_for`] for each lane, within its range.
    #[inline(always)]
    pub fn t_max_for(&self, order: i32) -> S::f32s {
        let Some(best) = self.order else { return self.t };
        let unless_above = best.simd_eq(order).select(self.t, self.t.min(NOWHERE));
        best.simd_lt(order).select(self.t_max, unless_above)
    }
}

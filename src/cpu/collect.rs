//! Where a traversal puts the hits that it finds.

use fearless_simd::prelude::*;

use crate::scene::{Hit, Mesh, Sort};

/// Less than any `t`.
pub const NOWHERE: f32 = -1.0;

/// Which of a ray's hits on one mesh a collector needs.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    pub near_misses: bool,
}

pub trait Collector {
    /// Whether it must be offered every plane that a ray hits. If not, SIMD finds just the first.
    const NEEDS_EVERY_PLANE: bool;
    /// Whether a hit can rule out farther ones, so that it pays to search near boxes first.
    const WANTS_NEAREST_FIRST: bool;
    /// Whether edges are closed to it.
    const TAKES_NEAR_MISSES: bool = true;

    fn interest(&self) -> Interest;
    /// The draw order, if it counts, and then the `t` that a hit must match in order to matter.
    fn horizon(&self) -> (Option<i32>, f32);
    fn offer(&mut self, hit: Hit);
    /// Offers a point that the ray only passes within rounding of.
    fn offer_near_miss(&mut self, hit: Hit);

    /// The hits on one body, which is a placed mesh or a collider, come with no other between them.
    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        self.offer(hit);
    }

    #[inline(always)]
    fn offer_on_mesh(&mut self, hit: Hit, _: &Mesh) {
        self.offer_on_body(hit);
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

/// What stands in for the hits of a list or a count that has none: the first near miss on a front, and
/// the first on a back. So a border counts once, and a silhouette twice.
#[derive(Clone, Copy, Default)]
pub struct NearMisses([Hit; 2]);

impl NearMisses {
    /// A query that takes one hit on each shape keeps only the first.
    pub fn offer(&mut self, hit: Hit, sort: Sort, per_shape: bool) {
        let kept = &mut self.0[usize::from(!hit.is_front() && !per_shape)];
        *kept = std::cmp::min_by(*kept, hit, |a, b| sort.compare(a, b));
    }

    /// Moves them to a list that is empty, and drops them otherwise.
    #[inline(always)]
    pub fn fill(&mut self, hits: &mut Vec<Hit>) {
        if self.0.iter().any(Hit::is_hit) {
            let kept = std::mem::take(self).0.into_iter().filter(Hit::is_hit);
            hits.extend(kept.take(if hits.is_empty() { 2 } else { 0 }));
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

//! Where a traversal puts the hits that it finds.

use crate::scene::Hit;

/// Less than any `t`.
pub const NOWHERE: f32 = -1.0;

pub trait Collector {
    /// Whether it must be offered every plane that a ray hits. If not, SIMD finds just the first.
    const NEEDS_EVERY_PLANE: bool;

    /// The draw order, if it counts, and then the `t` that a hit must match in order to matter.
    fn horizon(&self) -> (Option<i32>, f32);
    fn offer(&mut self, hit: Hit);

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

impl Collector for Vec<Hit> {
    const NEEDS_EVERY_PLANE: bool = true;

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, f32::MAX)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        self.push(hit);
    }
}

//! What each kind of query does with the hits it is offered. Twin of `shaders/collect.wgsl`.

use crate::scene::{Hit, Sort};

/// Less than any `t`.
pub const NOWHERE: f32 = -1.0;

pub trait Collector {
    /// The draw order, if it counts, and then the `t` that a hit must match in order to matter.
    fn horizon(&self) -> (Option<i32>, f32);
    fn offer(&mut self, hit: Hit);

    /// The largest `t` at which a hit whose draw order is at most `order` could still matter.
    #[inline(always)]
    fn reach(&self, order: i32) -> f32 {
        match self.horizon() {
            (Some(best), _) if order > best => f32::MAX,
            (Some(best), _) if order < best => NOWHERE,
            (_, t) => t,
        }
    }
}

pub struct Nearest {
    pub sort: Sort,
    pub best: Hit,
}

impl Collector for Nearest {
    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        ((self.sort == Sort::Draw).then_some(self.best.order), self.best.t)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        if self.sort.compare(&hit, &self.best).is_lt() {
            self.best = hit;
        }
    }
}

pub struct Any(pub bool);

impl Collector for Any {
    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.0 { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {
        self.0 = true;
    }
}

impl Collector for Vec<Hit> {
    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, f32::MAX)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        self.push(hit);
    }
}

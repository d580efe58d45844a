//! Looks at a few rays of a slice before it runs, since the last slice's time says nothing of them.

use std::cell::Cell;

use crate::cancel::Lookout;
use crate::cpu::collect::{Collector, Interest};
use crate::cpu::scalar;
use crate::geometry::{Ends, Rays};
use crate::job::{All, Count, FirstHit, Inside, QueryInfo, QueryKind};
use crate::scene::{Hit, Query, Scene};

/// The rays of a slice that are looked at. Each stands for a stretch, and lies near its end.
const PROBES: usize = 32;
/// How near. At the very end, all might have one direction of a fan.
const JITTER: usize = 251;
/// The effort of making a ray and storing its answer, and of one plane. A box's is 1.
const RAY: f64 = 2.0;
const PLANE: f64 = 0.25;

/// How many of `len` rays fit in an `allowance` of effort, and the effort of those. At least one does.
pub fn affordable(len: usize, allowance: f64, effort_of: impl Fn(usize) -> f64) -> (usize, f64) {
    let (stretch, mut spent) = (len.div_ceil(PROBES), 0.0);
    for (probe, start) in (0..len).step_by(stretch).enumerate() {
        let rays = stretch.min(len - start);
        let each = effort_of(start + rays - 1 - 37 * probe % JITTER.min(rays));
        if spent + each * rays as f64 > allowance {
            let fitting = (((allowance - spent) / each) as usize).max(usize::from(start == 0));
            return (start + fitting, spent + each * fitting as f64);
        }
        spent += each * rays as f64;
    }
    (len, spent)
}

/// About how much work one ray is.
pub fn of_ray(
    scene: &Scene,
    query: &Query,
    kind: &QueryInfo,
    rays: &Rays<'_>,
    (index, lookout): (usize, &Lookout<'_>),
) -> f64 {
    let ((ray, end), store) = (rays.with_t_max(index), scene.store());
    let filter = rays.filter(index).within(&query.filter());
    let wants_one = ![All::INFO, Count::INFO, Inside::INFO].contains(&kind);
    let wanted = if wants_one { 1 } else { query.kept(usize::MAX) };
    let mut meter = Meter { nearest: FirstHit::new(query.sort()), wanted, steps: Cell::new(0) };
    if ray.is_valid() {
        let (search, filter) =
            (scalar::Search::new(scene, query), filter.with_t_max(end.min(filter.t_max)));
        scalar::traverse(
            (&search, lookout),
            (&ray, Ends::default(), &filter),
            &mut |_| true,
            &mut meter,
        );
    }
    RAY + PLANE * store.planes.len() as f64 + meter.steps.get() as f64
}

/// Counts the boxes that a traversal asks about, and the hits that it finds.
struct Meter {
    nearest: FirstHit,
    /// The hits after which the query has no use for further ones.
    wanted: usize,
    steps: Cell<u64>,
}

impl Collector for Meter {
    const NEEDS_EVERY_PLANE: bool = false;
    const WANTS_NEAREST_FIRST: bool = true;

    fn interest(&self) -> Interest {
        Interest::Every
    }

    fn horizon(&self) -> (Option<i32>, f32) {
        self.steps.update(|steps| steps + 1);
        self.nearest.horizon()
    }

    fn offer_near_miss(&mut self, _: Hit) {}

    fn offer(&mut self, hit: Hit) {
        self.steps.update(|steps| steps + 4);
        self.wanted = self.wanted.saturating_sub(1);
        if self.wanted == 0 {
            self.nearest.offer(hit);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_ends_where_its_allowance_does() {
        assert_eq!(affordable(3200, 1e4, |_| 2.0), (3200, 6400.0));
        assert_eq!(affordable(3200, 1e3, |_| 2.0), (500, 1000.0));
        assert_eq!(affordable(3200, 1e4, |ray| if ray < 1000 { 1.0 } else { 1e3 }), (1009, 1e4));
        assert!(affordable(4096, 1e4, |ray| if ray % 64 < 32 { 1e3 } else { 1.0 }).0 < 1000);
        assert_eq!(affordable(5, 1.0, |_| 1e6), (1, 1e6));
    }
}

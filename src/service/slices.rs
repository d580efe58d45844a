//! Runs a large request a slice at a time, so that other requests can go between the slices.

use std::borrow::{Borrow, BorrowMut};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::effort;
use crate::cpu::Method;
use crate::engine::{Cast, Check, Engine, Fallback, Run};
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::{Answers, AnyResults, Job, Target, TypedTarget};

/// What a slice should take, check included: several round trips, yet a small part of a frame.
const SLICE_TIME: Duration = Duration::from_millis(2);

/// The effort that a slice may take before any has been timed, and a quarter of it however slow they are.
const FIRST_ALLOWANCE: f64 = (1 << 19) as f64;

/// The most rays that run in one piece before anything is known of their cost.
fn first_len(job: &Job<'_>) -> usize {
    match job.target {
        Target::Planes(..) => 1 << 15,
        // Every ray meets every plane, and a traversal of the tree is worth a few hundred.
        Target::Scene(scene, ..) => ((1 << 20) / (scene.store().planes.len() + 256)).max(64),
    }
}

pub fn needs_slicing(job: &Job<'_>) -> bool {
    job.rays.len() > first_len(job)
}

/// The slices of one request that have run. They run in order, one at a time.
pub struct Progress<A: Answers + ?Sized> {
    results: A::Owned,
    run: Run,
    pub(super) done: usize,
    next_len: usize,
    /// The effort at which the next slice is cut short.
    allowance: f64,
}

impl<A: Answers + ?Sized> Progress<A> {
    pub fn new(job: &Job<'_>) -> Result<Self> {
        let results = A::allocate(job.rays.len())?;
        Ok(Self {
            results,
            run: Run::default(),
            done: 0,
            next_len: first_len(job),
            allowance: FIRST_ALLOWANCE,
        })
    }

    /// Runs the next slice. Returns whether that was the last.
    pub fn advance(
        &mut self,
        engine: &Engine,
        target: impl TypedTarget<Answers = A>,
        rays: Rays<'_>,
    ) -> Result<bool> {
        let (job, start) = (Job { target: target.untyped(), rays }, Instant::now());
        let rest = rays.slice(self.done..rays.len());
        let planned = rest.chunk_len(self.next_len);
        let (most, effort) = match job.target {
            Target::Scene(scene, query, kind) if scene.store().is_deep() => {
                effort::affordable(planned, self.allowance, |ray| {
                    effort::of_ray(scene, &query, kind, &rest, ray)
                })
            }
            _ => (planned, 0.0),
        };
        // A device takes no less time over fewer rays than this.
        let fewest = if self.run.gpu_rays > 0 { planned.min(first_len(&job) / 4) } else { 1 };
        let len = rest.chunk_len(most.max(fewest));
        let range = self.done..self.done + len;
        let (own_target, own_rays) = (target.slice(range.clone()), rays.slice(range.clone()));
        let (answers, run): (&mut A, _) = (self.results.borrow_mut(), &mut self.run);

        if run.fallback == Some(Fallback::WrongResult) {
            own_target.cast(Method::Simd, own_rays, answers.part(range.clone()))?;
            run.cpu_rays += range.len();
        } else {
            // In a place of its own, since a slice that is redone clears its lists.
            let mut own = A::allocate(range.len())?;
            let mut order = engine.order(own_target.batch(own_rays, own.borrow_mut()));
            order.check = share_of(order.check, &range, rays.len());
            run.append(range.start, engine.fulfil(order)?);
            answers.part(range.clone()).fill_from(own.borrow());
            if run.fallback == Some(Fallback::WrongResult) {
                // The earlier slices came from the same device, so the CPU starts over.
                answers.reset();
                (run.gpu_rays, run.cpu_rays, run.unfinished_rays, self.done) = (0, 0, 0, 0);
                return Ok(false);
            }
            if let Target::Scene(_, query, _) = job.target {
                query.check_total_hits(answers.listed_hits())?;
            }
        }
        self.done = range.end;
        let (taken, aim) = (start.elapsed(), if most < planned { most } else { self.next_len });
        self.next_len = next_len(aim, taken, first_len(&job));
        // Half as much again as fits, so that it does not cut slices that are merely like the last.
        // Cheap rays overstate the speed of costly ones, so it too may grow only by steps.
        let growth = 1.5 * SLICE_TIME.div_duration_f64(taken).min(2.0);
        self.allowance = (growth * effort * len as f64 / most as f64).max(FIRST_ALLOWANCE / 4.0);
        Ok(self.done == rays.len())
    }

    pub fn into_cast(self) -> Cast<AnyResults> {
        Cast { results: Box::new(self.results), run: self.run }
    }
}

/// Aims at [`SLICE_TIME`]. The bounds keep a slow round trip from shrinking slices to nothing, and
/// a stretch of cheap rays, such as sky, from growing one that the next stretch makes very long.
fn next_len(len: usize, taken: Duration, first_len: usize) -> usize {
    let growth = SLICE_TIME.div_duration_f64(taken).min(2.0);
    ((len as f64 * growth) as usize).clamp(first_len / 4, first_len * 64)
}

/// The part of a request's check that falls to `range`.
fn share_of(check: Check, range: &Range<usize>, len: usize) -> Check {
    let Check::Sampled(size) = check else { return check };
    let up_to = |ray: usize| (size as u128 * ray as u128 / len as u128) as usize;
    Check::Sampled(up_to(range.end) - up_to(range.start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_follow_the_time_that_they_take_within_bounds() {
        assert_eq!(next_len(8000, 4 * SLICE_TIME, 1000), 2000);
        assert_eq!(next_len(8000, Duration::ZERO, 1000), 16_000);
        assert_eq!(next_len(8000, 1000 * SLICE_TIME, 1000), 250);
        assert_eq!(next_len(60_000, Duration::ZERO, 1000), 64_000);
    }
}

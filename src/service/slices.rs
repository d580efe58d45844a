//! Runs a large request a slice at a time, so that other requests can go between the slices.

use std::borrow::{Borrow, BorrowMut};
use std::ops::Range;
use std::time::Instant;

use super::pace::Pace;
use crate::cpu::Method;
use crate::engine::{Cast, Check, Engine, Fallback, Run};
use crate::error::{Error, Result};
use crate::geometry::Rays;
use crate::job::{Answers, AnyResults, Job, Target, TypedTarget};

/// The slices of one request that have run. They run in order, one at a time.
pub struct Progress<A: Answers + ?Sized> {
    results: A::Owned,
    run: Run,
    pub(super) done: usize,
}

impl<A: Answers + ?Sized> Progress<A> {
    pub fn new(job: &Job<'_>) -> Result<Self> {
        Ok(Self { results: A::allocate(job.rays.len())?, run: Run::default(), done: 0 })
    }

    /// Runs the next slice, unless its token stops that. Returns whether it was the last.
    pub fn advance(
        &mut self,
        (engine, pace): (&Engine, &mut Pace),
        target: impl TypedTarget<Answers = A>,
        rays: Rays<'_>,
    ) -> Result<bool> {
        let (job, start) = (Job { target: target.untyped(), rays }, Instant::now());
        let plan = pace.plan(&job.slice(self.done..rays.len()), self.run.gpu_rays > 0);
        match self.cast(engine, (target, rays), self.done..self.done + plan.len) {
            Ok(()) => pace.note(&plan, start.elapsed()),
            Err(Error::Cancelled {}) => {
                pace.note_overrun();
                return Ok(false);
            }
            Err(error) => return Err(error),
        }
        Ok(self.done == rays.len())
    }

    fn cast(
        &mut self,
        engine: &Engine,
        (target, rays): (impl TypedTarget<Answers = A>, Rays<'_>),
        range: Range<usize>,
    ) -> Result<()> {
        let (own_target, own_rays) = (target.slice(range.clone()), rays.slice(range.clone()));
        let (answers, run): (&mut A, _) = (self.results.borrow_mut(), &mut self.run);
        // In a place of its own, since a slice that is redone or stopped leaves its lists unsound.
        let mut own = A::allocate(range.len())?;
        if run.fallback == Some(Fallback::WrongResult) {
            own_target.cast(Method::Simd, own_rays, own.borrow_mut())?;
            run.cpu_rays += range.len();
        } else {
            let mut order = engine.order(own_target.batch(own_rays, own.borrow_mut()));
            order.check = share_of(order.check, &range, rays.len());
            run.append(range.start, engine.fulfil(order)?);
            if run.fallback == Some(Fallback::WrongResult) {
                // The earlier slices came from the same device, so the CPU starts over.
                answers.reset();
                (run.gpu_rays, run.cpu_rays, run.unfinished_rays, self.done) = (0, 0, 0, 0);
                return Ok(());
            }
        }
        if let Target::Scene(_, query, _) = target.untyped() {
            query.check_total_hits(answers.listed_hits() + A::listed_hits(own.borrow()))?;
        }
        self.done = range.end;
        answers.part(range).fill_from(own.borrow())
    }

    pub fn into_cast(self) -> Cast<AnyResults> {
        Cast { results: Box::new(self.results), run: self.run }
    }
}

/// The part of a request's check that falls to `range`.
fn share_of(check: Check, range: &Range<usize>, len: usize) -> Check {
    let Check::Sampled(size) = check else { return check };
    let up_to = |ray: usize| (size as u128 * ray as u128 / len as u128) as usize;
    Check::Sampled(up_to(range.end) - up_to(range.start))
}

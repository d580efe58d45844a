//! What a check found.

use std::fmt;
use std::ops::Range;

use super::approx::Span;
use crate::blocks::reduce_blocks;
use crate::error::Error;
use crate::geometry::{Plane, Ray, RayGen, Rays};

/// How many wrong rays a report describes.
const DESCRIBED: usize = 8;

/// The outcome of a check: a verdict for each ray, counted, and the first wrong rays in full.
///
/// Print it for a readable summary. The default is the report on no rays, which passes.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Report {
    agreed: usize,
    borderline: usize,
    undecidable: usize,
    wrong: usize,
    largest_error: f64,
    bound_used: f64,
    first_wrong: Vec<WrongRay>,
    error: Option<Error>,
}

impl Report {
    /// Whether the results could be checked and none is wrong.
    pub fn passed(&self) -> bool {
        self.wrong == 0 && self.error.is_none()
    }

    /// Whether at least half of the rays had one right answer to be held to.
    ///
    /// If not, [`Report::passed`] says little: f32 is too coarse for the scene, most often since it
    /// lies far from zero. A [`World`](crate::World) mends that.
    pub fn is_conclusive(&self) -> bool {
        self.error.is_none() && self.borderline + self.undecidable <= self.agreed + self.wrong
    }

    /// The number of rays judged: the sum of the four counts.
    pub fn rays(&self) -> usize {
        self.agreed + self.borderline + self.undecidable + self.wrong
    }

    /// Rays that have one right answer, and whose result is that answer within its error bound.
    pub fn agreed(&self) -> usize {
        self.agreed
    }

    /// Rays for which rounding allows more than one answer, and whose result is one of them.
    pub fn borderline(&self) -> usize {
        self.borderline
    }

    /// Rays for which f32 promises nothing, since it may overflow or divide by next to nothing.
    pub fn undecidable(&self) -> usize {
        self.undecidable
    }

    /// Rays whose result no honest f32 arithmetic can give.
    pub fn wrong(&self) -> usize {
        self.wrong
    }

    /// The largest relative error of `t` against f64, among the rays that agreed.
    ///
    /// It is large where a ray grazes a surface or starts next to one. A check of bits gives 0.
    pub fn largest_error(&self) -> f64 {
        self.largest_error
    }

    /// The largest share of its own error bound that a ray which agreed used up, from 0 to 1.
    pub fn bound_used(&self) -> f64 {
        self.bound_used
    }

    /// The first few wrong rays, in order.
    pub fn first_wrong(&self) -> &[WrongRay] {
        &self.first_wrong
    }

    /// Why results could not be checked at all: a list of the wrong length, or a bad query.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Adds the report on the rays that follow these. Their indices continue from [`Report::rays`].
    pub fn append(&mut self, next: Report) {
        self.append_from(self.rays(), next);
    }

    /// Adds the report on rays whose indices count from `base`.
    pub fn append_from(&mut self, base: usize, next: Report) {
        let wanted = DESCRIBED - self.first_wrong.len();
        let renumbered = |wrong: WrongRay| WrongRay { index: base + wrong.index, ..wrong };
        self.first_wrong.extend(next.first_wrong.into_iter().take(wanted).map(renumbered));
        self.agreed += next.agreed;
        self.borderline += next.borderline;
        self.undecidable += next.undecidable;
        self.wrong += next.wrong;
        self.largest_error = self.largest_error.max(next.largest_error);
        self.bound_used = self.bound_used.max(next.bound_used);
        self.error = self.error.take().or(next.error);
    }

    /// Counts the rays that it lacks of `rays` as agreed: they were seen in f64 to miss everything.
    pub(crate) fn fill_up(&mut self, rays: usize) {
        self.agreed += rays.saturating_sub(self.rays());
    }

    /// After checking a sample whose ray `i` was ray `original[i]`, restores those numbers.
    pub(crate) fn renumber(&mut self, original: &[usize]) {
        for wrong in &mut self.first_wrong {
            wrong.index = original.get(wrong.index).copied().unwrap_or(wrong.index);
        }
    }

    pub(super) fn refusal(error: Error) -> Self {
        Self { error: Some(error), ..Self::default() }
    }

    /// Has `judge` count each block of `0..rays` in order, with the blocks spread over all threads.
    pub(super) fn of_blocks(
        rays: usize,
        size: usize,
        judge: impl Fn(Range<usize>, &mut Self) + Sync,
    ) -> Self {
        let of_block = |block| {
            let mut report = Self::default();
            judge(block, &mut report);
            report
        };
        let merge = |mut report: Self, next| {
            report.append(next);
            report
        };
        reduce_blocks(0..rays, size, of_block, merge).unwrap_or_default()
    }

    #[inline]
    pub(super) fn count(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Agrees { error, bound_used } => {
                self.agreed += 1;
                self.largest_error = self.largest_error.max(error);
                self.bound_used = self.bound_used.max(bound_used);
            }
            Verdict::Borderline => self.borderline += 1,
            Verdict::Undecidable => self.undecidable += 1,
        }
    }

    /// Counts this many more rays as wrong, for the fault of the last.
    pub(super) fn count_more_wrong(&mut self, rays: usize) {
        self.wrong += rays;
    }

    /// Counts the next ray as wrong. It is `rays[index]`, and `describe` is called only if needed.
    #[cold]
    pub(super) fn count_wrong(
        &mut self,
        rays: &Rays<'_>,
        index: usize,
        plane: Option<Plane>,
        describe: impl FnOnce() -> Fault,
    ) {
        if self.first_wrong.len() < DESCRIBED {
            let point = match rays.ray_gen {
                RayGen::Points(_, points) => Some(points[index]),
                RayGen::Pixels(_, grid) => Some(grid.centre(index)),
                _ => None,
            };
            let (ray, fault) = (rays.at(index), describe());
            self.first_wrong.push(WrongRay { index: self.rays(), ray, point, plane, fault });
        }
        self.wrong += 1;
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { agreed, borderline, undecidable, wrong, .. } = self;
        let outcome = match (self.passed(), self.is_conclusive()) {
            (false, _) => "FAILED",
            (true, false) => "inconclusive",
            (true, true) => "passed",
        };
        let (rays, plural) = (self.rays(), if self.rays() == 1 { "" } else { "s" });
        write!(
            f,
            "{outcome}: {rays} ray{plural}, {agreed} agreed, {borderline} borderline, \
             {undecidable} undecidable, {wrong} wrong"
        )?;
        if let Some(error) = &self.error {
            write!(f, "\nnot checked: {error}")?;
        }
        if self.largest_error > 0.0 {
            let (error, percent) = (self.largest_error, (100.0 * self.bound_used).ceil());
            write!(f, "\nlargest relative error {error:.1e}; at most {percent}% of a bound used")?;
        }
        self.first_wrong.iter().try_for_each(|wrong| write!(f, "\n{wrong}"))?;
        match wrong - self.first_wrong.len() {
            0 => Ok(()),
            more => write!(f, "\nand {more} more"),
        }
    }
}

/// A ray whose result is wrong, with what is needed to cast it again.
#[derive(Clone, Debug, PartialEq)]
pub struct WrongRay {
    index: usize,
    ray: Ray,
    point: Option<[f32; 2]>,
    plane: Option<Plane>,
    fault: Fault,
}

impl WrongRay {
    /// The ray's place in its batch, from 0.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The ray. That of a point, a pixel, a segment or a fan is as the host makes it.
    pub fn ray(&self) -> Ray {
        self.ray
    }

    /// The screen point, or the centre of the physical pixel, that the ray was made from.
    pub fn point(&self) -> Option<[f32; 2]> {
        self.point
    }

    /// The ray's plane, in a plane batch.
    pub fn plane(&self) -> Option<Plane> {
        self.plane
    }

    /// Why the result is wrong, in words.
    pub fn reason(&self) -> &str {
        self.fault.reason
    }

    /// The result, in words.
    pub fn found(&self) -> &str {
        &self.fault.found
    }

    /// What would have been right, in words.
    pub fn allowed(&self) -> &str {
        &self.fault.allowed
    }
}

impl fmt::Display for WrongRay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "ray {}: {}", self.index, self.reason())?;
        writeln!(f, "  found    {}", self.found())?;
        writeln!(f, "  allowed  {}", self.allowed())?;
        write!(f, "  ray      from {:?} along {:?}", self.ray.origin(), self.ray.direction())?;
        if let Some(point) = self.point {
            write!(f, "\n  point    {point:?}")?;
        }
        if let Some(plane) = self.plane {
            write!(f, "\n  plane    normal {:?}, distance {:?}", plane.normal(), plane.distance())?;
        }
        Ok(())
    }
}

/// What is wrong with one result.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub reason: &'static str,
    pub found: String,
    pub allowed: String,
}

/// What can be said of a result that is not wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Agrees { error: f64, bound_used: f64 },
    Borderline,
    Undecidable,
}

impl Verdict {
    /// Agreement with nothing to measure.
    pub const CERTAIN: Self = Self::Agrees { error: 0.0, bound_used: 0.0 };

    /// The verdict on a ray from those on two of its hits.
    pub fn worst(self, other: Self) -> Self {
        match (self, other) {
            (Self::Agrees { error, bound_used }, Self::Agrees { error: e, bound_used: b }) => {
                Self::Agrees { error: error.max(e), bound_used: bound_used.max(b) }
            }
            (Self::Undecidable, _) | (_, Self::Undecidable) => Self::Undecidable,
            _ => Self::Borderline,
        }
    }

    /// Agreement of a `found` that lies in `span`, around `truth`.
    #[inline]
    pub fn measured(found: f32, truth: f64, span: Span) -> Self {
        let error = f64::from(found) - truth;
        if error == 0.0 {
            return Self::CERTAIN;
        }
        let bound = if error > 0.0 { span.high } else { span.low } - truth;
        Self::Agrees { error: (error / truth).abs(), bound_used: error / bound }
    }
}

//! Reusing and checking a path's output, which is allocated before the clock starts.

use super::row::Findings;
use crate::caster::Checker;
use crate::job::{Answers, Job, Results};
use crate::scene::Hit;

impl Results {
    /// The place for a new run's answers.
    pub fn next_run(&mut self) -> Answers<'_> {
        let mut answers = self.answers();
        answers.reset();
        answers
    }

    /// Removes what earlier runs wrote, and keeps the memory.
    pub fn erase(&mut self) {
        match self {
            Self::Enter(enter) => enter.fill(f32::NAN),
            Self::Nearest(hits) => hits.fill(Hit::MISS),
            Self::Any(hits) => hits.iter_mut().for_each(|hit| *hit = !*hit),
            Self::All(lists) => lists.clear(),
        }
    }

    pub fn check(&mut self, job: &Job<'_>, checker: &Checker, unfinished: usize) -> Findings {
        let report = checker.check(job, &self.answers());
        let (checked, wrong) = report.as_ref().map_or((0, 0), |it| (it.rays(), it.wrong()));
        Findings { checked, wrong, unfinished, report }
    }
}

//! A path's output, allocated before the clock starts.

use super::row::Findings;
use crate::caster::Checker;
use crate::job::{Answers, Job, Question, Target};
use crate::scene::{Hit, HitLists};

#[derive(Debug)]
pub enum Results {
    Enter(Vec<f32>),
    Nearest(Vec<Hit>),
    Any(Vec<bool>),
    /// It grows to its size in the warm-up.
    All(HitLists),
}

impl Results {
    pub fn new(job: &Job<'_>) -> Self {
        let len = job.rays.len();
        match job.target {
            Target::Planes(..) => Self::Enter(vec![0.0; len]),
            Target::Scene(_, _, Question::Nearest) => Self::Nearest(vec![Hit::MISS; len]),
            Target::Scene(_, _, Question::Any) => Self::Any(vec![false; len]),
            Target::Scene(_, _, Question::All) => Self::All(HitLists::new()),
        }
    }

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

    fn answers(&mut self) -> Answers<'_> {
        match self {
            Self::Enter(enter) => Answers::Enter(enter),
            Self::Nearest(hits) => Answers::Nearest(hits),
            Self::Any(hits) => Answers::Any(hits),
            Self::All(lists) => Answers::All(lists),
        }
    }
}

//! A cast as plain data, for whichever backend runs it.

use std::ops::Range;

use crate::error::Result;
use crate::geometry::{Planes, Rays};
use crate::scene::{Hit, HitLists, Query, Scene};

/// How a GPU evaluates a plane batch. The CPU always gives the exact bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// The device's own f32 arithmetic, within the bound that [`verify`](crate::verify) checks.
    #[default]
    Fast,
    /// Integer arithmetic that gives the CPU's bits on every driver, at several times the work.
    Exact,
}

/// What a scene is asked. The values are those of `QUERY` in `shaders/collect.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Nearest = 0,
    Any = 1,
    All = 2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target<'a> {
    Planes(Planes<'a>, Precision),
    Scene(&'a Scene, Query, Question),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Job<'a> {
    pub target: Target<'a>,
    pub rays: Rays<'a>,
}

impl Job<'_> {
    pub fn check(&self) -> Result<()> {
        match self.target {
            Target::Planes(planes, _) => planes.check_length(self.rays.len()),
            Target::Scene(_, query, _) => query.check(),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let target = match self.target {
            Target::Planes(planes, precision) => {
                Target::Planes(planes.slice(range.clone()), precision)
            }
            scene @ Target::Scene(..) => scene,
        };
        Self { target, rays: self.rays.slice(range) }
    }
}

/// Where a job's answers go. Its kind must be the one that the job's target asks for.
#[derive(Debug)]
pub(crate) enum Answers<'a> {
    Enter(&'a mut [f32]),
    Nearest(&'a mut [Hit]),
    Any(&'a mut [bool]),
    /// Empty at first, and appended to in the order of the rays.
    All(&'a mut HitLists),
}

impl Answers<'_> {
    /// The place for the answers of some of the rays.
    pub fn slice(&mut self, range: Range<usize>) -> Answers<'_> {
        match self {
            Self::Enter(enter) => Answers::Enter(&mut enter[range]),
            Self::Nearest(hits) => Answers::Nearest(&mut hits[range]),
            Self::Any(hits) => Answers::Any(&mut hits[range]),
            Self::All(lists) => Answers::All(lists),
        }
    }

    /// Makes ready for the job to be run again.
    pub fn reset(&mut self) {
        if let Self::All(lists) = self {
            lists.clear();
        }
    }
}

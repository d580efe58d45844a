//! A cast as plain data, for whichever backend runs it.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::error::{Error, Flaw, Result};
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

    /// Backends see to this themselves. It is for results that are put together from slices.
    pub fn check_total_hits(&self, results: &Results) -> Result<()> {
        match (self.target, results) {
            (Target::Scene(_, query, _), Results::All(lists)) => {
                query.check_total_hits(lists.hits().len())
            }
            _ => Ok(()),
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

/// Owns what [`Answers`] borrows.
#[derive(Debug)]
pub(crate) enum Results {
    Enter(Vec<f32>),
    Nearest(Vec<Hit>),
    Any(Vec<bool>),
    All(HitLists),
}

impl Results {
    /// Room for the answers of a job of bounded size.
    pub fn new(job: &Job<'_>) -> Self {
        let len = job.rays.len();
        match job.target {
            Target::Planes(..) => Self::Enter(vec![0.0; len]),
            Target::Scene(_, _, Question::Nearest) => Self::Nearest(bytemuck::zeroed_vec(len)),
            Target::Scene(_, _, Question::Any) => Self::Any(vec![false; len]),
            Target::Scene(_, _, Question::All) => Self::All(HitLists::new()),
        }
    }

    /// Room for the answers of any job.
    pub fn try_new(job: &Job<'_>) -> Result<Self> {
        let len = job.rays.len();
        Ok(match Self::new(&job.slice(0..0)) {
            Self::Enter(_) => Self::Enter(room_for(len)?),
            Self::Nearest(_) => Self::Nearest(room_for(len)?),
            Self::Any(_) => Self::Any(room_for(len)?),
            Self::All(mut lists) => {
                lists.try_reserve_rays(len).map_err(|_| no_room_for(len))?;
                Self::All(lists)
            }
        })
    }

    pub fn answers(&mut self) -> Answers<'_> {
        match self {
            Self::Enter(enter) => Answers::Enter(enter),
            Self::Nearest(hits) => Answers::Nearest(hits),
            Self::Any(hits) => Answers::Any(hits),
            Self::All(lists) => Answers::All(lists),
        }
    }

    /// Copies the answers of `rays` to the place for just that many.
    pub fn copy_to(&self, rays: Range<usize>, answers: &mut Answers<'_>) {
        match (self, answers) {
            (Self::Enter(from), Answers::Enter(to)) => to.copy_from_slice(&from[rays]),
            (Self::Nearest(from), Answers::Nearest(to)) => to.copy_from_slice(&from[rays]),
            (Self::Any(from), Answers::Any(to)) => to.copy_from_slice(&from[rays]),
            (Self::All(from), Answers::All(to)) => {
                rays.for_each(|ray| to.push(&from[ray], from.is_truncated(ray)));
            }
            _ => unreachable!("only jobs of one kind are merged or sliced"),
        }
    }
}

/// A place for each ray's result. Pixels cost nothing to ask for, so they can be too many.
pub(crate) fn room_for<T: Zeroable>(rays: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(rays).map_err(|()| no_room_for(rays))
}

pub(crate) fn no_room_for(rays: usize) -> Error {
    let problem = format!("are {rays}, and their results do not fit in memory; split them");
    Flaw::new("rays", problem).of("cast")
}

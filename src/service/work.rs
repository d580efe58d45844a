//! A job and its answers as values that can cross threads.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::error::{Flaw, Result};
use crate::geometry::{OwnedPlanes, OwnedRays};
use crate::job::{Answers, Job, Precision, Question, Target};
use crate::scene::{Hit, HitLists, Query, Scene};

/// What the service keeps for any request: its entry in the queue, its channel and its `Run`.
const BOOKKEEPING_BYTES: usize = 512;
/// The length assumed of each ray's list, since the true one is not known beforehand.
const EXPECTED_HITS: u32 = 8;

/// Owns what a [`Job`] borrows.
#[derive(Clone, Debug)]
pub struct Work {
    pub target: OwnedTarget,
    pub rays: OwnedRays,
}

#[derive(Clone, Debug)]
pub enum OwnedTarget {
    Planes(OwnedPlanes, Precision),
    Scene(Scene, Query, Question),
}

impl Work {
    pub fn job(&self) -> Job<'_> {
        let target = match &self.target {
            OwnedTarget::Planes(planes, precision) => {
                Target::Planes(planes.as_planes(), *precision)
            }
            OwnedTarget::Scene(scene, query, question) => Target::Scene(scene, *query, *question),
        };
        Job { target, rays: self.rays.as_rays() }
    }

    pub fn len(&self) -> usize {
        self.rays.as_rays().len()
    }

    /// The memory that the request and its results take. A scene is shared, so it is left out.
    pub fn bytes(&self) -> usize {
        let (planes, result) = match &self.target {
            OwnedTarget::Planes(planes, _) => (planes.heap_bytes(), size_of::<f32>()),
            OwnedTarget::Scene(_, _, Question::Nearest) => (0, size_of::<Hit>()),
            OwnedTarget::Scene(_, _, Question::Any) => (0, size_of::<bool>()),
            OwnedTarget::Scene(_, query, Question::All) => {
                let hits = query.max_hits().map_or(EXPECTED_HITS, |most| most.min(EXPECTED_HITS));
                (0, hits as usize * size_of::<Hit>() + size_of::<usize>() + size_of::<bool>())
            }
        };
        let inputs = BOOKKEEPING_BYTES + self.rays.heap_bytes() + planes;
        inputs.saturating_add(result.saturating_mul(self.len()))
    }
}

/// Owns what [`Answers`] borrows.
#[derive(Debug)]
pub enum Results {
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

    /// Room for the answers of any job. Pixels cost nothing to ask for, so they can be too many.
    pub fn try_new(job: &Job<'_>) -> Result<Self> {
        fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>> {
            bytemuck::try_zeroed_vec(len).map_err(|()| {
                let problem =
                    format!("are {len}, and their results do not fit in memory; split them");
                Flaw::new("rays", problem).of("request")
            })
        }
        let len = job.rays.len();
        Ok(match Self::new(&job.slice(0..0)) {
            Self::Enter(_) => Self::Enter(zeroed(len)?),
            Self::Nearest(_) => Self::Nearest(zeroed(len)?),
            Self::Any(_) => Self::Any(zeroed(len)?),
            lists @ Self::All(_) => lists,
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

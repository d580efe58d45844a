//! A job and its answers as values that can cross threads.

use crate::geometry::{OwnedPlanes, OwnedRays};
use crate::job::{Job, Precision, Question, Target};
use crate::scene::{Hit, Query, Scene};

/// What the service keeps for any request: its entry in the queue, its channel and its `Run`.
const BOOKKEEPING_BYTES: usize = 512;
/// The length assumed of each ray's list, since the true one is not known beforehand.
const EXPECTED_HITS: usize = 8;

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
                let hits = query.kept(EXPECTED_HITS);
                (0, hits * size_of::<Hit>() + size_of::<usize>() + size_of::<bool>())
            }
        };
        let inputs = BOOKKEEPING_BYTES + self.rays.heap_bytes() + planes;
        inputs.saturating_add(result.saturating_mul(self.len()))
    }
}

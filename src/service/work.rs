//! A job as a value that can cross threads.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::pace::Pace;
use super::slices::Progress;
use crate::cancel::CancelToken;
use crate::engine::{Cast, Engine};
use crate::error::Result;
use crate::geometry::{OwnedPlanes, OwnedRays};
use crate::job::{Answers, AnyResults, Job, PlaneTarget, Precision, Question, Target, TypedTarget};
use crate::scene::Scene;

/// What the service keeps for any request: its entry in the queue, its channel and its `Run`.
const BOOKKEEPING_BYTES: usize = 512;
/// The length assumed of each ray's list, since the true one is not known beforehand.
const EXPECTED_HITS: usize = 8;

/// A request of any kind.
pub trait Work: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn job(&self) -> Job<'_>;

    fn len(&self) -> usize {
        self.job().rays.len()
    }

    /// The memory that the request and its results take. A scene is shared, so it is left out.
    fn bytes(&self) -> usize;

    fn set_precision(&mut self, precision: Precision);

    /// Replaces the token that stops its casts.
    fn set_cancel_token(&mut self, token: CancelToken);

    /// Runs the next slice, and gives the results if that was the last.
    fn advance(&mut self, engine: &Engine, pace: &mut Pace) -> Result<Option<Cast<AnyResults>>>;

    /// The same request, not yet begun.
    fn duplicate(&self) -> Box<dyn Work>;

    /// Lets go of the target, and keeps what may be slow to free.
    fn into_bulk(self: Box<Self>) -> Box<dyn Send>;
}

impl fmt::Debug for dyn Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Work").field("rays", &self.len()).finish_non_exhaustive()
    }
}

pub fn new(target: impl OwnedTarget, rays: OwnedRays) -> Box<dyn Work> {
    Box::new(TypedWork { target, rays, progress: None })
}

struct TypedWork<T: OwnedTarget> {
    target: T,
    rays: OwnedRays,
    /// Set once the first slice has run.
    progress: Option<Box<Progress<T::Answers>>>,
}

impl<T: OwnedTarget> Work for TypedWork<T> {
    fn job(&self) -> Job<'_> {
        Job { target: self.target.untyped(), rays: self.rays.as_rays() }
    }

    fn bytes(&self) -> usize {
        let hits = match self.target.untyped() {
            Target::Planes(..) => 0,
            Target::Scene(_, query, _) => query.kept(EXPECTED_HITS),
        };
        let inputs = BOOKKEEPING_BYTES + self.rays.heap_bytes() + self.target.heap_bytes();
        inputs.saturating_add(T::Answers::bytes_per_ray(hits).saturating_mul(self.len()))
    }

    fn set_precision(&mut self, precision: Precision) {
        self.target.set_precision(precision);
    }

    fn set_cancel_token(&mut self, token: CancelToken) {
        self.target.set_cancel_token(token);
    }

    fn advance(&mut self, engine: &Engine, pace: &mut Pace) -> Result<Option<Cast<AnyResults>>> {
        let mut progress = match self.progress.take() {
            Some(progress) => progress,
            None => Box::new(Progress::new(&self.job())?),
        };
        if progress.advance((engine, pace), self.target.typed(), self.rays.as_rays())? {
            return Ok(Some(progress.into_cast()));
        }
        self.progress = Some(progress);
        Ok(None)
    }

    fn duplicate(&self) -> Box<dyn Work> {
        new(self.target.clone(), self.rays.clone())
    }

    fn into_bulk(self: Box<Self>) -> Box<dyn Send> {
        Box::new((self.rays, self.progress))
    }
}

/// Owns what a [`TypedTarget`] borrows.
pub trait OwnedTarget: Clone + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    type Answers: Answers + ?Sized;

    fn typed(&self) -> impl TypedTarget<Answers = Self::Answers>;

    fn untyped(&self) -> Target<'_>;

    fn heap_bytes(&self) -> usize {
        0
    }

    fn set_precision(&mut self, _: Precision) {}

    fn set_cancel_token(&mut self, _: CancelToken) {}
}

#[derive(Clone)]
pub struct OwnedPlaneTarget(pub OwnedPlanes, pub Precision);

impl OwnedTarget for OwnedPlaneTarget {
    type Answers = [f32];

    fn typed(&self) -> impl TypedTarget<Answers = [f32]> {
        PlaneTarget { planes: self.0.as_planes(), precision: self.1 }
    }

    fn untyped(&self) -> Target<'_> {
        Target::Planes(self.0.as_planes(), self.1)
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }

    fn set_precision(&mut self, precision: Precision) {
        self.1 = precision;
    }
}

#[derive(Clone)]
pub struct OwnedSceneTarget<Q>(pub Scene, pub Q);

impl<Q: Question> OwnedTarget for OwnedSceneTarget<Q> {
    type Answers = Q::Answers;

    fn typed(&self) -> impl TypedTarget<Answers = Q::Answers> {
        Q::of(&self.0, self.1.query())
    }

    fn untyped(&self) -> Target<'_> {
        Target::Scene(&self.0, Q::own(self.1.query()), Q::INFO)
    }

    fn set_cancel_token(&mut self, token: CancelToken) {
        self.0.cancel = Some(token);
    }
}

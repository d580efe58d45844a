use std::fmt;

use super::work::{self, OwnedPlaneTarget, OwnedSceneTarget, OwnedTarget, Work};
use super::{Response, Service};
use crate::geometry::{OwnedPlanes, OwnedRays, Rays};
use crate::job::{Answers, AnyResults, Precision, Question, queries as ask};
use crate::scene::{Query, Scene};

/// A cast that owns all that it needs, for a [`Service`](super::Service) to answer with a `T`.
///
/// It holds a snapshot of its scene, which later edits do not reach. Taking one is free, but
/// editing a scene while a request still holds it copies the scene, meshes excepted.
#[must_use]
pub struct Request<T> {
    pub(super) work: Box<dyn Work>,
    pub(super) unwrap: Unwrap<T>,
    /// `None` for the service's.
    pub(super) precision: Option<Precision>,
}

/// Gives results their type back. It is a pointer so that `T` needs no bounds where it is called.
pub(super) type Unwrap<T> = fn(AnyResults) -> T;

impl Request<Vec<f32>> {
    /// Asks what [`Caster::cast_plane`](crate::Caster::cast_plane) answers.
    pub fn plane(planes: impl Into<OwnedPlanes>, rays: impl Into<OwnedRays>) -> Self {
        // The service that takes the request sets the precision.
        Self::of(OwnedPlaneTarget(planes.into(), Precision::default()), rays.into())
    }

    /// Chooses this request's arithmetic on a GPU, in place of the service's.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }
}

impl<T> Request<T> {
    /// Asks any [question](crate::ask) about a scene.
    pub fn new(
        scene: &Scene,
        question: impl Question<Output = T>,
        input: impl Into<OwnedRays>,
    ) -> Self {
        Self::of(OwnedSceneTarget(scene.clone(), question), input.into())
    }

    fn of<A: Answers<Given = T> + ?Sized>(
        target: impl OwnedTarget<Answers = A>,
        rays: OwnedRays,
    ) -> Self {
        let unwrap = |it: AnyResults| A::give(*it.downcast().expect("the target gives an `A`"));
        Self { work: work::new(target, rays), unwrap, precision: None }
    }

    /// The rays to be cast.
    pub fn rays(&self) -> Rays<'_> {
        self.work.job().rays
    }
}

impl<T> Clone for Request<T> {
    fn clone(&self) -> Self {
        Self { work: self.work.duplicate(), ..*self }
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("rays", &self.work.len()).finish_non_exhaustive()
    }
}

impl Service {
    /// Casts [`Request::plane`].
    pub fn cast_plane(
        &self,
        planes: impl Into<OwnedPlanes>,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<f32>> {
        self.cast(Request::plane(planes, rays))
    }
}

macro_rules! shorthand {
    ($name:ident, $question:ident) => {
        impl Service {
            #[doc = concat!("Casts a request for [`ask::", stringify!($question), "`](crate::ask::", stringify!($question), ").")]
            pub fn $name(
                &self,
                scene: &Scene,
                query: &Query,
                rays: impl Into<OwnedRays>,
            ) -> Response<<ask::$question as Question>::Output> {
                self.cast(Request::new(scene, ask::$question(*query), rays))
            }
        }
    };
}
crate::job::shorthands!(shorthand);

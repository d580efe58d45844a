use std::fmt;

use super::work::{OwnedTarget, Work};
use crate::geometry::{OwnedPlanes, OwnedRays, Rays};
use crate::job::{Precision, Question, Results};
use crate::scene::{Hit, HitLists, Query, Scene};

/// A cast that owns all that it needs, for a [`Service`](super::Service) to answer with a `T`.
///
/// It holds a snapshot of its scene, which later edits do not reach. Taking one is free, but
/// editing a scene while a request still holds it copies the scene, meshes excepted.
#[derive(Clone)]
#[must_use]
pub struct Request<T> {
    pub(super) work: Box<Work>,
    pub(super) unwrap: Unwrap<T>,
}

/// Takes out the kind of results that the request asked for.
pub(super) type Unwrap<T> = fn(Results) -> Option<T>;

impl Request<Vec<f32>> {
    /// Asks what [`Caster::cast_plane`](crate::Caster::cast_plane) answers.
    pub fn plane(planes: impl Into<OwnedPlanes>, rays: impl Into<OwnedRays>) -> Self {
        // The service that takes the request sets the precision.
        let target = OwnedTarget::Planes(planes.into(), Precision::default());
        Self::new(target, rays.into(), |results| match results {
            Results::Enter(enter) => Some(enter),
            _ => None,
        })
    }
}

impl Request<Vec<Hit>> {
    /// Asks what [`Caster::nearest`](crate::Caster::nearest) answers.
    pub fn nearest(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        let target = OwnedTarget::Scene(scene.clone(), *query, Question::Nearest);
        Self::new(target, rays.into(), |results| match results {
            Results::Nearest(hits) => Some(hits),
            _ => None,
        })
    }
}

impl Request<Vec<bool>> {
    /// Asks what [`Caster::any`](crate::Caster::any) answers.
    pub fn any(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        let target = OwnedTarget::Scene(scene.clone(), *query, Question::Any);
        Self::new(target, rays.into(), |results| match results {
            Results::Any(hits) => Some(hits),
            _ => None,
        })
    }
}

impl Request<HitLists> {
    /// Asks what [`Caster::all`](crate::Caster::all) answers.
    pub fn all(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        let target = OwnedTarget::Scene(scene.clone(), *query, Question::All);
        Self::new(target, rays.into(), |results| match results {
            Results::All(lists) => Some(lists),
            _ => None,
        })
    }
}

impl<T> Request<T> {
    fn new(target: OwnedTarget, rays: OwnedRays, unwrap: Unwrap<T>) -> Self {
        Self { work: Box::new(Work { target, rays }), unwrap }
    }

    /// The rays to be cast.
    pub fn rays(&self) -> Rays<'_> {
        self.work.rays.as_rays()
    }
}

impl<T> fmt::Debug for Request<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("rays", &self.work.len()).finish_non_exhaustive()
    }
}

use std::fmt;

use super::work::{self, OwnedPlaneTarget, OwnedSceneTarget, OwnedTarget, Work};
use super::{Response, Service};
use crate::geometry::{OwnedPlanes, OwnedRays, Rays};
use crate::job::{
    All, Answers, Any, AnyResults, Count, Inside, Nearest, NearestWithNormals, Precision, Sums,
};
use crate::scene::sum::Totals;
use crate::scene::{Hit, HitLists, Query, Scene, Sum};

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
        Self::new(OwnedPlaneTarget(planes.into(), Precision::default()), rays.into())
    }

    /// Chooses this request's arithmetic on a GPU, in place of the service's.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision: Some(precision), ..self }
    }
}

impl Request<Vec<Hit>> {
    /// Asks what [`Caster::nearest`](crate::Caster::nearest) answers.
    pub fn nearest(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<Nearest>::new(scene, query), rays.into())
    }
}

impl Request<Vec<bool>> {
    /// Asks what [`Caster::any`](crate::Caster::any) answers.
    pub fn any(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<Any>::new(scene, query), rays.into())
    }

    /// Asks what [`Caster::inside`](crate::Caster::inside) answers.
    pub fn inside(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<Inside>::new(scene, query), rays.into())
    }
}

impl Request<HitLists> {
    /// Asks what [`Caster::all`](crate::Caster::all) answers.
    pub fn all(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<All>::new(scene, query), rays.into())
    }
}

impl Request<Vec<(Hit, [f32; 3])>> {
    /// Asks what [`Caster::nearest_with_normals`](crate::Caster::nearest_with_normals) answers.
    pub fn nearest_with_normals(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<NearestWithNormals>::new(scene, query), rays.into())
    }
}

impl Request<Vec<u32>> {
    /// Asks what [`Caster::count`](crate::Caster::count) answers.
    pub fn count(scene: &Scene, query: &Query, rays: impl Into<OwnedRays>) -> Self {
        Self::new(OwnedSceneTarget::<Count>::new(scene, query), rays.into())
    }
}

impl Request<Vec<Sum>> {
    /// Asks what [`Caster::sum`](crate::Caster::sum) answers.
    pub fn sum(scene: &Scene, query: &Query, fan: impl Into<OwnedRays>) -> Self {
        let work = work::new(OwnedSceneTarget::<Sums>::new(scene, query), fan.into());
        Self { work, unwrap: |results| downcast::<Totals>(results).sums, precision: None }
    }
}

fn downcast<T: 'static>(results: AnyResults) -> T {
    *results.downcast().expect("the target gives a `T`")
}

impl<T> Request<T> {
    fn new(target: impl OwnedTarget<Answers: Answers<Owned = T>>, rays: OwnedRays) -> Self
    where
        T: 'static,
    {
        Self { work: work::new(target, rays), unwrap: downcast, precision: None }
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

/// A shorthand for each kind of request.
impl Service {
    /// Casts [`Request::plane`].
    pub fn cast_plane(
        &self,
        planes: impl Into<OwnedPlanes>,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<f32>> {
        self.cast(Request::plane(planes, rays))
    }

    /// Casts [`Request::nearest`].
    pub fn nearest(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<Hit>> {
        self.cast(Request::nearest(scene, query, rays))
    }

    /// Casts [`Request::any`].
    pub fn any(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<bool>> {
        self.cast(Request::any(scene, query, rays))
    }

    /// Casts [`Request::all`].
    pub fn all(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<HitLists> {
        self.cast(Request::all(scene, query, rays))
    }

    /// Casts [`Request::nearest_with_normals`].
    pub fn nearest_with_normals(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<(Hit, [f32; 3])>> {
        self.cast(Request::nearest_with_normals(scene, query, rays))
    }

    /// Casts [`Request::count`].
    pub fn count(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<u32>> {
        self.cast(Request::count(scene, query, rays))
    }

    /// Casts [`Request::inside`].
    pub fn inside(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<OwnedRays>,
    ) -> Response<Vec<bool>> {
        self.cast(Request::inside(scene, query, rays))
    }

    /// Casts [`Request::sum`].
    pub fn sum(
        &self,
        scene: &Scene,
        query: &Query,
        fan: impl Into<OwnedRays>,
    ) -> Response<Vec<Sum>> {
        self.cast(Request::sum(scene, query, fan))
    }
}

//! The blocking front door.

mod builder;
mod raycast;
#[cfg(test)]
mod tests;
#[cfg(web_device)]
mod web;

use std::borrow::{BorrowMut, Cow};
use std::sync::Arc;

pub use builder::CasterBuilder;
#[cfg(web_device)]
pub use web::WebCaster;

use crate::adapter::Adapter;
use crate::cancel::CancelToken;
use crate::engine::{Cast, Engine, Run};
use crate::error::Result;
use crate::geometry::{Planes, Rays};
use crate::job::{Answers, PlaneTarget, Precision, Question, TypedTarget, queries as ask};
use crate::scene::{Query, Scene};

/// Casts batches of rays and waits for the results.
///
/// Make one and keep it: it holds the device, its buffers and the scenes last cast against. Clones
/// share all that, and any number of threads may cast at once.
///
/// ```
/// use planecast::{Backend, Caster, Query, Ray, Rect, Scene, Transform};
///
/// let mut scene = Scene::new();
/// let panel = scene.add(Rect::new([2.0, 2.0]).with_transform(Transform::at([0.0, 0.0, 5.0])))?;
///
/// let caster = Caster::builder().backend(Backend::Cpu).build()?;
/// let hits = caster.nearest(&scene, &Query::new(), &[Ray::new([0.0; 3], [0.0, 0.0, 1.0])])?;
/// assert_eq!((hits[0].shape(), hits[0].t()), (Some(panel), 5.0));
/// assert_eq!(hits.run().cpu_rays(), 1);
/// # Ok::<(), planecast::Error>(())
/// ```
///
/// # Errors
/// Every cast returns [`Error::LengthMismatch`](crate::Error::LengthMismatch) if a list does not have one item for each ray, and
/// [`Error::Invalid`](crate::Error::Invalid) for a bad query or more rays than memory has room to answer. A cast for all
/// hits may return [`Error::TooManyHits`](crate::Error::TooManyHits). With [`Backend::Gpu`] any cast may also return
/// [`Error::TooLarge`](crate::Error::TooLarge), [`Error::OutOfMemory`](crate::Error::OutOfMemory) or [`Error::DeviceFailed`](crate::Error::DeviceFailed); after the last two, the
/// next cast opens a new device. After an error, the caller's buffer holds nothing of use.
///
/// [`Backend::Gpu`]: crate::Backend::Gpu
#[derive(Clone, Debug)]
pub struct Caster {
    engine: Arc<Engine>,
    precision: Precision,
    cancel: Option<CancelToken>,
}

impl Caster {
    /// A caster on [`Backend::Auto`](crate::Backend::Auto). It opens a GPU only once the work would
    /// pay for that.
    ///
    /// # Errors
    /// None today: with no GPU, it uses the CPU.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts a caster with other options.
    pub fn builder() -> CasterBuilder {
        CasterBuilder::default()
    }

    /// The adapter that casts may run on. On [`Backend::Auto`](crate::Backend::Auto), this opens it
    /// if it is not open.
    pub fn adapter(&self) -> Option<Adapter> {
        self.engine.adapter()
    }

    /// A clone whose casts in scenes stop once `token` is cancelled, even within a ray, and return
    /// [`Error::Cancelled`](crate::Error::Cancelled). A GPU first ends the chunk that it has begun.
    #[must_use]
    pub fn with_cancel_token(&self, token: CancelToken) -> Self {
        Self { cancel: Some(token), ..self.clone() }
    }

    /// Answers any [question](crate::ask) about a scene.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast<'a, Q: Question>(
        &self,
        scene: &Scene,
        question: Q,
        input: impl Into<Rays<'a>>,
    ) -> Result<Cast<Q::Output>> {
        self.allocating(Q::of(&self.snapshot(scene), question.query()), input.into())
    }

    /// [`Caster::cast`] into the caller's memory: a slice with a place for each ray, or
    /// [`HitLists`](crate::HitLists), whose contents it replaces.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast_into<'a, Q: Question>(
        &self,
        scene: &Scene,
        question: Q,
        input: impl Into<Rays<'a>>,
        answers: &mut Q::Answers,
    ) -> Result<Run> {
        self.filling(Q::of(&self.snapshot(scene), question.query()), input.into(), answers)
    }

    /// Unity's `enter` for each ray: above 0 for a hit, 0 if it is parallel, and negative or NaN
    /// for other misses.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast_plane<'a>(
        &self,
        planes: impl Into<Planes<'a>>,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<f32>>> {
        self.allocating(self.plane_target(planes.into()), rays.into())
    }

    /// [`Caster::cast_plane`] into the caller's buffer, which saves allocating one.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast_plane_into<'a>(
        &self,
        planes: impl Into<Planes<'a>>,
        rays: impl Into<Rays<'a>>,
        enter: &mut [f32],
    ) -> Result<Run> {
        self.filling(self.plane_target(planes.into()), rays.into(), enter)
    }

    fn snapshot<'a>(&self, scene: &'a Scene) -> Cow<'a, Scene> {
        let mut scene = Cow::Borrowed(scene);
        if self.cancel.is_some() {
            scene.to_mut().cancel.clone_from(&self.cancel);
        }
        scene
    }

    fn plane_target<'a>(&self, planes: Planes<'a>) -> PlaneTarget<'a> {
        PlaneTarget { planes, precision: self.precision }
    }

    fn allocating<A: Answers + ?Sized>(
        &self,
        target: impl TypedTarget<Answers = A>,
        rays: Rays<'_>,
    ) -> Result<Cast<A::Given>> {
        let mut results = A::allocate(rays.len())?;
        let run = self.engine.run(target.batch(rays, results.borrow_mut()))?;
        Ok(Cast { results: A::give(results), run })
    }

    pub(crate) fn filling<T: TypedTarget>(
        &self,
        target: T,
        rays: Rays<'_>,
        answers: &mut T::Answers,
    ) -> Result<Run> {
        answers.prepare(rays.len())?;
        self.engine.run(target.batch(rays, answers))
    }
}

macro_rules! shorthand {
    ($name:ident, $question:ident) => {
        impl Caster {
            #[doc = concat!("Casts [`ask::", stringify!($question), "`](crate::ask::", stringify!($question), ").")]
            ///
            /// # Errors
            /// See [`Caster`].
            pub fn $name<'a>(
                &self,
                scene: &Scene,
                query: &Query,
                rays: impl Into<Rays<'a>>,
            ) -> Result<Cast<<ask::$question as Question>::Output>> {
                self.cast(scene, ask::$question(*query), rays)
            }
        }
    };
}
crate::job::shorthands!(shorthand);

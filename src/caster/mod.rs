//! The blocking front door.

mod builder;
mod raycast;

use std::borrow::BorrowMut;
use std::sync::Arc;

use rayon::prelude::*;

pub use builder::CasterBuilder;

use crate::adapter::Adapter;
use crate::engine::{Cast, Engine, Run};
use crate::error::{Error, Result};
use crate::geometry::{Planes, Rays};
use crate::job::{
    All, Answers, Any, Count, Inside, Nearest, NearestWithNormals, PlaneTarget, Precision,
    QueryKind, Sums, TypedTarget, too_many_rays,
};
use crate::scene::{Hit, HitLists, Query, Scene, Sum};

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
/// Every cast returns [`Error::LengthMismatch`] if a list does not have one item for each ray, and
/// [`Error::Invalid`] for a bad query or more rays than memory has room to answer. A cast for all
/// hits may return [`Error::TooManyHits`]. With [`Backend::Gpu`] any cast may also return
/// [`Error::TooLarge`], [`Error::OutOfMemory`] or [`Error::DeviceFailed`]; after the last two, the
/// next cast opens a new device. After an error, the caller's buffer holds nothing of use.
///
/// [`Backend::Gpu`]: crate::Backend::Gpu
#[derive(Clone, Debug)]
pub struct Caster {
    engine: Arc<Engine>,
    precision: Precision,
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
        self.cast(self.plane_target(planes.into()), rays.into())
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
        self.cast_into(self.plane_target(planes.into()), rays.into(), enter)
    }

    /// The point in the world where each ray hits, or `None` for a miss.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast_plane_points<'a>(
        &self,
        planes: impl Into<Planes<'a>>,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<Option<[f32; 3]>>>> {
        let (rays, mut points) = (rays.into(), Vec::new());
        points.try_reserve_exact(rays.len()).map_err(|_| too_many_rays(rays.len()))?;
        let Cast { results: enter, run } = self.cast_plane(planes, rays)?;
        let point = |(ray, &t): (usize, &f32)| (t > 0.0).then(|| rays.at(ray).point_at(t));
        points.par_extend(enter.par_iter().enumerate().with_min_len(1 << 14).map(point));
        Ok(Cast { results: points, run })
    }

    /// Each ray's first hit in the query's order, or [`Hit::MISS`].
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn nearest<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<Hit>>> {
        self.cast(Nearest::of(scene, *query), rays.into())
    }

    /// [`Caster::nearest`] into the caller's buffer.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn nearest_into<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        hits: &mut [Hit],
    ) -> Result<Run> {
        self.cast_into(Nearest::of(scene, *query), rays.into(), hits)
    }

    /// [`Caster::nearest`], with each hit's [`Scene::normal_at`]. A miss has zeros.
    ///
    /// For the hits of lists, use [`Scene::normal_at`].
    ///
    /// # Errors
    /// See [`Caster`].
    #[allow(clippy::type_complexity, reason = "an alias would hide what it gives")]
    pub fn nearest_with_normals<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<(Hit, [f32; 3])>>> {
        self.cast(NearestWithNormals::of(scene, *query), rays.into())
    }

    /// Whether each ray hits anything. It stops at the first hit found, so it is the fastest query.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn any<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<bool>>> {
        self.cast(Any::of(scene, *query), rays.into())
    }

    /// [`Caster::any`] into the caller's buffer.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn any_into<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        hits: &mut [bool],
    ) -> Result<Run> {
        self.cast_into(Any::of(scene, *query), rays.into(), hits)
    }

    /// Every hit of each ray, sorted, coplanar ones included: Unity's `RaycastAll`. Nothing is cut
    /// unless the query sets `max_hits`.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn all<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<HitLists>> {
        self.cast(All::of(scene, *query), rays.into())
    }

    /// [`Caster::all`] into the caller's lists, whose contents it replaces and whose memory it reuses.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn all_into<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        lists: &mut HitLists,
    ) -> Result<Run> {
        let rays = rays.into();
        lists.clear();
        lists.try_reserve_rays(rays.len()).map_err(|_| too_many_rays(rays.len()))?;
        self.engine.run(All::of(scene, *query).batch(rays, lists))
    }

    /// How many hits each ray has. No list is made, and the query's `max_hits` caps nothing.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn count<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<u32>>> {
        self.cast(Count::of(scene, *query), rays.into())
    }

    /// [`Caster::count`] into the caller's buffer.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn count_into<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        counts: &mut [u32],
    ) -> Result<Run> {
        self.cast_into(Count::of(scene, *query), rays.into(), counts)
    }

    /// Whether each ray starts inside a mesh or a collider, as a person looking at it would say. To
    /// ask it of points, pass [`Rays::probes`].
    ///
    /// Solids that overlap are their union, a shell within another of its mesh is a cavity, and holes
    /// change nothing. Planes, rectangles and open sheets enclose nothing. The query's mask chooses the
    /// shapes, and it must not cull. With a range or a segment, the answer is whether the two ends lie
    /// on different sides.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn inside<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<bool>>> {
        self.cast(Inside::of(scene, *query), rays.into())
    }

    /// [`Caster::inside`] into the caller's buffer.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn inside_into<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        inside: &mut [bool],
    ) -> Result<Run> {
        self.cast_into(Inside::of(scene, *query), rays.into(), inside)
    }

    /// For each origin of a [fan](Rays::fan), how many of its rays hit anything, and their weight.
    ///
    /// No ray's own answer is kept, and sums do not depend on the order in which rays are cast.
    ///
    /// ```
    /// use planecast::{Caster, FanDirections, FanOrigin, Plane, Query, Rays, Scene, Sum};
    ///
    /// let mut scene = Scene::new();
    /// scene.add(Plane::from_raw([0.0, 0.0, 1.0], 0.0))?;
    /// let sensors = [FanOrigin::at([0.0, 0.0, 1.0]), FanOrigin::at([0.0, 0.0, -1.0])];
    /// let sun = FanDirections::weighted([([0.0, 0.0, 1.0], 2.5), ([0.0, 1.0, 1.0], 0.5)])?;
    /// let shade = Caster::new()?.sum(&scene, &Query::new(), Rays::fan(&sensors, &sun)?)?;
    /// assert_eq!(*shade, [Sum::new(0, 0.0), Sum::new(2, 3.0)]);
    /// # Ok::<(), planecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// See [`Caster`]. Rays that are no fan are [`Error::Invalid`].
    pub fn sum<'a>(
        &self,
        scene: &Scene,
        query: &Query,
        fan: impl Into<Rays<'a>>,
    ) -> Result<Cast<Vec<Sum>>> {
        let Cast { results, run } = self.cast(Sums::of(scene, *query), fan.into())?;
        Ok(Cast { results: results.sums, run })
    }

    fn plane_target<'a>(&self, planes: Planes<'a>) -> PlaneTarget<'a> {
        PlaneTarget { planes, precision: self.precision }
    }

    fn cast<A: Answers + ?Sized>(
        &self,
        target: impl TypedTarget<Answers = A>,
        rays: Rays<'_>,
    ) -> Result<Cast<A::Owned>> {
        let mut results = A::allocate(rays.len())?;
        let run = self.engine.run(target.batch(rays, results.borrow_mut()))?;
        Ok(Cast { results, run })
    }

    fn cast_into<T>(
        &self,
        target: impl TypedTarget<Answers = [T]>,
        rays: Rays<'_>,
        answers: &mut [T],
    ) -> Result<Run> {
        Error::check_length("places for results", rays.len(), answers.len())?;
        self.engine.run(target.batch(rays, answers))
    }
}

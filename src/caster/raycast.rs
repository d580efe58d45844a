//! One ray, on the calling thread, with no `Caster`.

use crate::cancel::Lookout;
use crate::cpu::collect::Collector;
use crate::cpu::ledger::Ledger;
use crate::cpu::lists::{EveryHit, FirstHits, ListCollector, drops_hits};
use crate::cpu::{near, scalar};
use crate::error::Result;
use crate::geometry::{Ends, Ray, Rays};
use crate::job::FirstHit;
use crate::scene::{Hit, HitLists, Query, Scene, Shape, ShapeId};

impl Scene {
    /// One ray's first hit in the query's order, among the shapes that `filter` accepts.
    ///
    /// It gives the bits of [`Caster::nearest`](crate::Caster::nearest) on the CPU, which is quicker
    /// for many rays. It allocates nothing, unless the scene was edited since it was last cast at.
    /// `filter` is asked at most once about each shape, and only about those that the ray may hit.
    ///
    /// ```
    /// use planecast::{Collider, Query, Ray, Scene, Transform};
    ///
    /// let mut scene = Scene::new();
    /// let ball = Collider::Sphere { radius: 1.0 };
    /// let me = scene.add(ball.placed(Transform::IDENTITY))?;
    /// let you = scene.add(ball.placed(Transform::at([5.0, 0.0, 0.0])))?;
    ///
    /// let gaze = Ray::new([0.0; 3], [1.0, 0.0, 0.0]);
    /// let hit = scene.raycast(&gaze, &Query::new(), |id, _| id != me)?.expect("you are in sight");
    /// assert_eq!((hit.shape(), hit.t()), (Some(you), 4.0));
    /// assert_eq!(scene.normal_at(&gaze, &hit), Some([-1.0, 0.0, 0.0]));
    /// # Ok::<(), planecast::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a bad query.
    pub fn raycast(
        &self,
        ray: &Ray,
        query: &Query,
        mut filter: impl FnMut(ShapeId, &Shape) -> bool,
    ) -> Result<Option<Hit>> {
        let mut accepts = |id: ShapeId| self.get(id).is_some_and(|shape| filter(id, shape));
        first_hit(self, ray, query, &mut accepts)
    }

    /// The same for every hit, with the bits of [`Caster::all`](crate::Caster::all). The ray's list
    /// replaces what `lists` held.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for a bad query, and
    /// [`Error::TooManyHits`](crate::Error::TooManyHits).
    pub fn raycast_all(
        &self,
        ray: &Ray,
        query: &Query,
        mut filter: impl FnMut(ShapeId, &Shape) -> bool,
        lists: &mut HitLists,
    ) -> Result<()> {
        let mut accepts = |id: ShapeId| self.get(id).is_some_and(|shape| filter(id, shape));
        every_hit(self, ray, query, &mut accepts, lists)
    }
}

type Accepts<'a> = &'a mut dyn FnMut(ShapeId) -> bool;

/// Not generic, so that each caller's closure does not compile a traversal of its own.
fn first_hit(scene: &Scene, ray: &Ray, query: &Query, accepts: Accepts<'_>) -> Result<Option<Hit>> {
    query.check()?;
    let mut nearest = FirstHit::new(query.sort());
    if query.is_of_rays() {
        collect(scene, ray, query, accepts, &mut nearest);
    } else {
        scene.check_for(query)?;
        let seeker = near::Seeker::new(query, &Rays::from(&[*ray]), 0);
        let search = (&scalar::Search::new(scene, query), &Lookout::new(None));
        near::cast(search, &seeker, accepts, &mut nearest);
    }
    Ok(Some(nearest.hit()).filter(Hit::is_hit))
}

fn every_hit(
    scene: &Scene,
    ray: &Ray,
    query: &Query,
    accepts: Accepts<'_>,
    lists: &mut HitLists,
) -> Result<()> {
    query.check()?;
    query.refuse_spheres()?;
    lists.clear();
    let ledger = &Ledger::new(query, 0);
    ledger.add(if drops_hits(query) {
        let mut found = FirstHits::new(ledger);
        collect(scene, ray, query, accepts, &mut found);
        found.finish(lists)?
    } else {
        let mut found = EveryHit::new(ledger);
        collect(scene, ray, query, accepts, &mut found);
        found.finish(lists)?
    })
}

#[inline]
fn collect(
    scene: &Scene,
    ray: &Ray,
    query: &Query,
    accepts: Accepts<'_>,
    found: &mut impl Collector,
) {
    let ends = Ends::new(Rays::from(&[*ray]).open_ends(query.touching()), 0.0);
    let search = (&scalar::Search::new(scene, query), &Lookout::new(None));
    scalar::cast(search, (ray, ends, &query.filter()), accepts, found);
}

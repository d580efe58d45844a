//! Merges hits, and keeps what is needed to say where each lies.

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};
use std::fmt;

use super::legs::Leg;
use super::trail::{Arrivals, Trail};
use super::trip::{Trip, Values, WorldQuestion};
use crate::blocks::{TASK, for_each_block, map_indices};
use crate::engine::Cast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::{All, Answers, Closest, Inside, Nearest, Overlaps};
use crate::scene::{Hit, HitLists, Query, Scene, Sort};
use crate::verify::{Reference, Report};
use crate::world::World;
use crate::world::locate::Arrival;

/// The hits of a cast in a [`World`], as rows: each ray's first hit, or all hits, ray after ray.
pub struct WorldHits<'a> {
    hits: Hits<'a>,
    world: World,
    trail: Trail<'a>,
}

enum Hits<'a> {
    Nearest(Values<'a, Hit>),
    All(HitLists),
}

impl WorldHits<'_> {
    /// The rows. A `t` is measured from its ray's own start, and only a first hit can be a miss.
    pub fn hits(&self) -> &[Hit] {
        match &self.hits {
            Hits::Nearest(hits) => hits,
            Hits::All(lists) => lists.hits(),
        }
    }

    /// The same rows by ray, if all hits were asked for.
    pub fn lists(&self) -> Option<&HitLists> {
        if let Hits::All(lists) = &self.hits { Some(lists) } else { None }
    }

    /// Where a row's hit lies: see [`Scene::point_at`]. It is `None` for a miss.
    pub fn point(&self, row: usize) -> Option<[f64; 3]> {
        self.locate(row, World::point_at)
    }

    /// Where a ray can leave a row's hit from: see [`Scene::spawn_at`].
    pub fn spawn(&self, row: usize) -> Option<[f64; 3]> {
        self.locate(row, World::spawn_at)
    }

    /// The normal of a row's hit: see [`Scene::normal_at`].
    pub fn normal(&self, row: usize) -> Option<[f32; 3]> {
        self.locate(row, World::normal_at)
    }

    /// The world as it was when the rays were cast.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// How the hits were reached.
    pub fn arrivals(&self) -> Arrivals<'_> {
        self.trail.through(self.lists()).arrivals()
    }

    /// What tells their arrivals once the rays and the rows' memory are gone, for a caller that works
    /// out points later. Only pixels and fans have one, since it need not store their rays.
    pub fn trail(&self) -> Option<Trail<'static>> {
        self.trail.through(self.lists()).detached()
    }

    /// The rows and their arrivals, for a caller that turns each hit into a record of its own.
    pub fn split(&mut self) -> (&mut [Hit], Arrivals<'_>) {
        match &mut self.hits {
            Hits::Nearest(hits) => (hits, self.trail.arrivals()),
            Hits::All(lists) => {
                let arrivals = self.trail.through(Some(lists)).arrivals();
                (lists.hits_mut(), arrivals)
            }
        }
    }

    fn locate<T>(&self, row: usize, find: fn(&World, &Arrival, &Hit) -> Option<T>) -> Option<T> {
        let hit = self.hits().get(row).filter(|hit| hit.is_hit())?;
        find(self.world(), &self.arrivals().get(row, hit), hit)
    }
}

/// A hit with its `t` from the ray's own start, before that is rounded.
type Found = (f64, Hit);

impl Leg<'_, '_> {
    /// A few rays stay on the calling thread, however many hits they have.
    fn renumber(&self, hits: &mut [Hit]) {
        if let Some(site) = self.site.filter(|it| it.has_cut_meshes()) {
            let block = if self.rays.as_rays().len() <= TASK { usize::MAX } else { TASK };
            for_each_block(hits, block, |_, hits| {
                hits.iter_mut().for_each(|hit| site.renumber(hit))
            });
        }
    }

    fn found(&self, hit: &Hit, slide: f64) -> Found {
        let t = (self.counted(slide) + f64::from(hit.t)) as f32;
        (slide + f64::from(hit.t), Hit { t: t.min(f32::MAX), ..*hit })
    }
}

/// The first number is 0 for a hit at home.
fn t_of(&(t, hit): &Found) -> f64 {
    if t == 0.0 { hit.t.into() } else { t }
}

fn compare(sort: Sort, a: &Found, b: &Found) -> Ordering {
    let by_order = if sort == Sort::Draw { b.1.order.cmp(&a.1.order) } else { Ordering::Equal };
    by_order.then(t_of(a).total_cmp(&t_of(b))).then_with(|| sort.compare(&a.1, &b.1))
}

impl World {
    /// Whether `a` comes first by its order alone. A shape may lie in a plane and be met in another leg,
    /// so that their `t`s differ by rounding.
    fn wins_a_tie(&self, a: &Found, b: &Found) -> bool {
        let slack = || {
            let [of_a, of_b] = [a, b].map(|it| self.0.shapes.entry(it.1.shape()?)?.sites.first());
            let at_home =
                [a, b].map(|it| if it.0 == 0.0 { 8.0 * f32::EPSILON * it.1.t } else { 0.0 });
            Some(self.0.sites[of_a.xor(of_b)?].slack() + f64::from(at_home[0] + at_home[1]))
        };
        a.1.order > b.1.order
            && (a.0 != 0.0 || b.0 != 0.0)
            && slack().is_some_and(|slack| (t_of(a) - t_of(b)).abs() <= slack)
    }

    fn comes_first(&self, sort: Sort, a: &Found, b: &Found) -> bool {
        self.wins_a_tie(a, b) || (compare(sort, a, b).is_lt() && !self.wins_a_tie(b, a))
    }

    /// Makes one ray's hits from several legs its list. Returns whether `max_hits` cut that.
    fn join(&self, list: &mut Vec<Found>, query: &Query) -> bool {
        list.sort_by(|a, b| compare(query.sort(), a, b));
        for mut at in 1..list.len() {
            while at > 0 && self.wins_a_tie(&list[at], &list[at - 1]) {
                list.swap(at, at - 1);
                at -= 1;
            }
        }
        if query.per_shape() {
            let mut seen = HashSet::new();
            list.retain(|(_, hit)| seen.insert(hit.shape));
        }
        list.drain(query.kept(list.len())..).next().is_some()
    }
}

impl WorldQuestion for Nearest {
    type InWorld<'a> = WorldHits<'a>;

    async fn answer<'a>(
        trip: &mut Trip<'a, '_>,
        lent: Option<&'a mut [u8]>,
    ) -> Result<WorldHits<'a>> {
        let (home, mut exact_t) = (trip.home(), Vec::new());
        let mut hits = trip.cast_at_home::<Self, _>(home.as_ref(), Hit::MISS, lent).await?;
        home.iter().for_each(|leg| leg.renumber(&mut hits));
        for chunk in trip.chunks(home.as_ref()) {
            for visit in trip.visits(chunk, home.as_ref()) {
                let leg = trip.leg(&visit, &|ray| hits[ray].t);
                let mut own = trip.cast::<Self>(&leg).await?;
                leg.renumber(&mut own);
                for (&(ray, slide), hit) in
                    leg.picks.iter().zip(&own).filter(|(_, hit)| hit.is_hit())
                {
                    if exact_t.is_empty() {
                        exact_t = vec![0.0; hits.len()];
                    }
                    let new = leg.found(hit, slide);
                    if !hits[ray].is_hit()
                        || trip.world.comes_first(
                            trip.query.sort(),
                            &new,
                            &(exact_t[ray], hits[ray]),
                        )
                    {
                        (exact_t[ray], hits[ray]) = new;
                    }
                }
            }
        }
        let trail = Trail::new(&trip.rays, home, exact_t);
        Ok(WorldHits { hits: Hits::Nearest(hits), world: trip.world.clone(), trail })
    }

    fn check_leg(
        self,
        reference: &Reference,
        scene: &Scene,
        rays: Rays<'_>,
        hits: &[Hit],
    ) -> Report {
        if !self.0.is_of_rays() {
            return reference.check(self, rays, hits);
        }
        let normal =
            |at: usize| (hits[at], scene.normal_at(&rays.at(at), &hits[at]).unwrap_or_default());
        reference.check(self.with_normals(), rays, &map_indices(hits.len(), TASK, normal))
    }
}

impl WorldQuestion for All {
    type InWorld<'a> = WorldHits<'a>;

    /// Lists have no length that a caller could know, so nothing is lent.
    async fn answer<'a>(trip: &mut Trip<'a, '_>, _: Option<&'a mut [u8]>) -> Result<WorldHits<'a>> {
        let (home, query, len) = (trip.home(), trip.query, trip.rays.len());
        let mut lists = HitLists::new();
        if let Some(leg) = &home {
            lists = trip.cast::<Self>(leg).await?;
            leg.renumber(lists.hits_mut());
        }
        // Each list is cut as it grows, so they never hold much more than the result will.
        let (mut others, mut total) = (HashMap::<usize, (Vec<Found>, bool)>::new(), 0);
        for chunk in trip.chunks(home.as_ref()) {
            for visit in trip.visits(chunk, home.as_ref()) {
                let leg = trip.leg(&visit, &|_| f32::MAX);
                let mut own = trip.cast::<Self>(&leg).await?;
                leg.renumber(own.hits_mut());
                for (at, &(ray, slide)) in
                    leg.picks.iter().enumerate().filter(|it| !own[it.0].is_empty())
                {
                    let (list, is_cut) = others.entry(ray).or_default();
                    total -= list.len();
                    list.extend(own[at].iter().map(|hit| leg.found(hit, slide)));
                    *is_cut |= own.is_truncated(at);
                    *is_cut |= query.kept(list.len()) < list.len() && trip.world.join(list, &query);
                    total += list.len();
                }
                query.check_total_hits(total)?;
            }
        }
        let mut exact_t = Vec::new();
        if home.is_none() || !others.is_empty() {
            let mut merged = HitLists::allocate(len)?;
            for ray in 0..len {
                let (mut list, is_cut) = others.remove(&ray).unwrap_or_default();
                list.extend(lists.get(ray).into_iter().flatten().map(|&hit| (0.0, hit)));
                let is_cut =
                    trip.world.join(&mut list, &query) || is_cut || lists.is_truncated(ray);
                merged.reserve_hits(list.len())?;
                merged.push(&Vec::from_iter(list.iter().map(|it| it.1)), is_cut);
                exact_t.extend(list.iter().map(|it| it.0));
            }
            query.check_total_hits(exact_t.len())?;
            lists = merged;
        }
        let trail = Trail::new(&trip.rays, home, exact_t);
        Ok(WorldHits { hits: Hits::All(lists), world: trip.world.clone(), trail })
    }

    fn check_leg(
        self,
        reference: &Reference,
        scene: &Scene,
        rays: Rays<'_>,
        lists: &HitLists,
    ) -> Report {
        if !self.0.is_of_rays() {
            return reference.check(self, rays, lists);
        }
        let of_ray = |(ray, hits): (usize, _)| {
            let ray = rays.at(ray);
            <[Hit]>::iter(hits).map(move |hit| scene.normal_at(&ray, hit).unwrap_or_default())
        };
        reference.all_with_normals(
            &self.0,
            rays,
            lists,
            &Vec::from_iter(lists.iter().enumerate().flat_map(of_ray)),
        )
    }
}

/// The figure in the trip's query is all that sets these apart.
macro_rules! answered_as {
    ($name:ident, $other:ident) => {
        impl WorldQuestion for $name {
            type InWorld<'a> = WorldHits<'a>;

            async fn answer<'a>(
                trip: &mut Trip<'a, '_>,
                lent: Option<&'a mut [u8]>,
            ) -> Result<WorldHits<'a>> {
                $other::answer(trip, lent).await
            }
        }
    };
}
answered_as!(Closest, Nearest);
answered_as!(Overlaps, All);

impl<'a> Trip<'a, '_> {
    /// [`Closest`] points, each with a `t` that is negative if its point is [`Inside`].
    pub(crate) async fn make_signed(
        self,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Cast<WorldHits<'a>>> {
        let (points, query) = (self.rays.endless(), self.query.of_sign());
        let signs = Trip::new(self.world, self.runner, points, query, self.verifies);
        let (mut near, inside) =
            (self.make::<Closest>(lent).await?, signs.make::<Inside>(None).await?);
        for (hit, _) in near.results.split().0.iter_mut().zip(&*inside.results).filter(|it| *it.1) {
            hit.t = if hit.is_hit() { -hit.t } else { hit.t };
        }
        if inside.run.report().is_some_and(|it| !it.passed()) {
            near.run.report = inside.run.report;
        }
        Ok(near)
    }
}

impl fmt::Debug for WorldHits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WorldHits").field(&self.hits()).finish()
    }
}

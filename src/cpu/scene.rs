//! Scene queries, shared out between threads and taken one wave of rays at a time.

mod points;

use std::sync::atomic::AtomicU32;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::bundles::{Context, planner};
use super::collect::Collector;
use super::columns::WAVE;
use super::fan_order::{self, FanOrder};
use super::ledger::Ledger;
use super::lists::{EveryHit, FirstHits, ListCollector, drops_hits};
use super::near::packet::RUN;
use super::near::{self, Seeker};
use super::scene_planes::ScenePlanes;
use super::search::Search;
use super::tiles::{self, Tiled};
use super::traverse::Traverser;
use super::wave::{Places, TILE, Wave};
use super::{Method, scalar, sums};
use crate::blocks::{for_each_block, map_tasks, thread_count};
use crate::cancel::Lookout;
use crate::error::{Error, Result};
use crate::geometry::{Ends, Fan, RayFilter, RayGen, Rays};
use crate::scene::sum::Totals;
use crate::scene::{Figure, Hit, HitLists, Query, Scene, ShuffledLists};

/// Rays in one task, unless they are sorted.
const BLOCK: usize = 1 << 11;
const SMALLEST_BLOCK: usize = 1 << 9;
/// Fewer rays than this are cast one by one, sooner than a wave could be set up.
const FEWEST_FOR_A_WAVE: usize = 8;
/// Rays for each thread whose lists are held apart before they are joined.
const RAYS_IN_A_ROUND: usize = 1 << 17;

/// A checked query, ready to run on any rays.
#[allow(missing_debug_implementations, reason = "only the crate itself has one")]
pub struct SceneCast<'a> {
    method: Method,
    level: Level,
    pub scene: &'a Scene,
    search: Search<'a>,
    filter: RayFilter,
    planes: ScenePlanes,
    /// See [`Traverser::new`].
    rest: AtomicU32,
}

impl<'a> SceneCast<'a> {
    pub fn new(scene: &'a Scene, query: &Query, method: Method) -> Self {
        Self {
            method,
            level: Level::new(),
            scene,
            search: Search::new(scene, query),
            filter: query.filter(),
            planes: ScenePlanes::new(scene.store(), query),
            rest: AtomicU32::new(0),
        }
    }

    pub fn query(&self) -> &Query {
        &self.search.query
    }

    /// The same cast with another query.
    pub fn asking(&self, query: &Query) -> Self {
        Self::new(self.scene, query, self.method)
    }

    pub fn is_one_by_one(&self) -> bool {
        self.method == Method::OneByOne
    }

    /// Appends each ray's list to `lists`.
    pub fn lists(&self, rays: Rays<'_>, lists: &mut HitLists) -> Result<()> {
        let ledger = &Ledger::new(self.query(), lists.hits().len());
        match drops_hits(self.query()) {
            true => self.lists_by::<FirstHits<'_>>(rays, lists, ledger),
            false => self.lists_by::<EveryHit<'_>>(rays, lists, ledger),
        }
    }

    fn lists_by<'l, C: ListCollector<'l>>(
        &self,
        rays: Rays<'_>,
        lists: &mut HitLists,
        ledger: &'l Ledger<'l>,
    ) -> Result<()> {
        if self.goes_one_by_one(&rays) {
            let (mut found, lookout) = (C::new(ledger), self.search.lookout());
            return (0..rays.len()).try_for_each(|index| {
                self.collect_one((&rays, index), &lookout, &mut found);
                ledger.add(found.finish(lists)?)
            });
        }
        let cast = |rays: Rays<'_>, lists: &mut HitLists| match self.query().is_of_rays() {
            true => {
                dispatch!(self.level, simd => self.lists_in_order::<_, C>(simd, rays, lists, ledger))
            }
            false => self.lists_near::<C>(rays, lists, ledger),
        };
        let size = self.block_len(&rays);
        if rays.len() <= size && self.query().is_of_rays() {
            return cast(rays, lists);
        }
        let round_len = RAYS_IN_A_ROUND * thread_count();
        let mut parts = Vec::new();
        for round in rays.chunks(round_len) {
            let blocks: Vec<Rays<'_>> = round.chunks(size).collect();
            parts.resize_with(blocks.len(), ShuffledLists::default);
            let outcomes = map_tasks(parts.iter_mut().zip(blocks).collect(), |(part, rays)| {
                let tiled = self.tiled(rays);
                part.lists.clear();
                cast(tiled.as_ref().map_or(rays, Tiled::rays), &mut part.lists)?;
                part.places =
                    tiled.map_or_else(|| (0..rays.len() as u32).collect(), |tiled| tiled.places);
                Ok(())
            });
            outcomes.into_iter().collect::<Result<()>>()?;
            lists.append_shuffled(&parts)?;
        }
        Ok(())
    }

    fn goes_one_by_one(&self, rays: &Rays<'_>) -> bool {
        self.is_one_by_one()
            || rays.len() < FEWEST_FOR_A_WAVE
            || self.query().figure() == Figure::Sphere
    }

    fn collect_one(
        &self,
        (rays, index): (&Rays<'_>, usize),
        lookout: &Lookout<'_>,
        found: &mut impl Collector,
    ) {
        if !self.query().is_of_rays() {
            let seeker = Seeker::new(self.query(), rays, index);
            return near::cast((&self.search, lookout), &seeker, &mut |_| true, found);
        }
        let ((ray, end), filter) =
            (rays.with_t_max(index), rays.filter(index).within(&self.filter));
        let filter = filter.with_t_max(end.min(filter.t_max));
        let ends = Ends::new(rays.open_ends(self.query().touching()), end);
        scalar::cast((&self.search, lookout), (&ray, ends, &filter), &mut |_| true, found);
    }

    /// Rays in one task. The more points are sorted together, the closer their neighbours are.
    fn block_len(&self, rays: &Rays<'_>) -> usize {
        // Even counting the threads would start rayon's pool.
        if rays.len() <= SMALLEST_BLOCK {
            return SMALLEST_BLOCK;
        }
        let share = rays.len() / (2 * thread_count());
        let is_deep = self.search.store.is_deep();
        match rays.ray_gen {
            _ if self.query().figure().is_still() => {
                share.clamp(SMALLEST_BLOCK, tiles::MOST_POINTS)
            }
            RayGen::Points(..) | RayGen::Probes(_) | RayGen::Cells(_)
                if share >= tiles::FEWEST_POINTS =>
            {
                share.min(tiles::MOST_POINTS)
            }
            RayGen::Fan(fan) if share >= tiles::FEWEST_POINTS && is_deep => {
                let width = fan.directions.len();
                match width <= tiles::MOST_POINTS {
                    true => share.min(tiles::MOST_POINTS).next_multiple_of(width),
                    false => BLOCK,
                }
            }
            RayGen::Pixels(_, grid) if is_deep && share >= grid.columns as usize * TILE => {
                BLOCK.next_multiple_of(grid.columns as usize * TILE)
            }
            // A game's few thousand rays must keep every thread busy too.
            _ if is_deep => share.next_multiple_of(WAVE).clamp(SMALLEST_BLOCK, BLOCK),
            _ => BLOCK,
        }
    }

    fn tiled(&self, rays: Rays<'_>) -> Option<Tiled> {
        match rays.ray_gen {
            _ if self.query().figure().is_still() => {
                (rays.len() > RUN).then(|| Tiled::neighbours(&rays))
            }
            _ if rays.len() < tiles::FEWEST_POINTS || !self.search.store.is_deep() => None,
            RayGen::Points(camera, points) => Some(Tiled::points(camera, points, rays.filters)),
            RayGen::Probes(points) => {
                Some(Tiled::probes(&self.search.nodes[0].bounds(), points, rays.filters))
            }
            RayGen::Fan(fan) if fan.has_whole_rows() => {
                Some(Tiled::fan(&fan, rays.filters, &self.order(&fan)))
            }
            _ => None,
        }
    }

    fn order<'f>(&self, fan: &Fan<'f>) -> FanOrder<'f> {
        // A packet's rays need to be close where they start more than a device's do.
        FanOrder::new(fan, WAVE, fan_order::reach(self.search.store, self.query()) / 2.0)
    }

    /// Appends the sums of a fan to `totals`, given a query that says whether each ray hits.
    pub fn sums(&self, rays: Rays<'_>, totals: &mut Totals, any: fn(&Self, Rays<'_>, &mut [bool])) {
        let any = |rays: Rays<'_>, hits: &mut [bool]| any(self, rays, hits);
        match self.bundles(&rays).and_then(|context| planner::sums(&context, rays, &any)) {
            Some(sums) => totals.append_whole_rows(sums),
            None => sums::add_up(rays, totals, |fan| self.order(fan), any),
        }
    }

    /// Appends the exposures of a fan to `totals`, given a query that finds what each ray transmits.
    pub fn exposures(
        &self,
        rays: Rays<'_>,
        totals: &mut Totals<f32>,
        transmit: fn(&Self, Rays<'_>, &mut [f32]),
    ) {
        let transmit = |rays: Rays<'_>, shares: &mut [f32]| transmit(self, rays, shares);
        match self.bundles(&rays).and_then(|context| planner::exposures(context, rays, &transmit)) {
            Some(exposures) => totals.append_whole_rows(exposures),
            None => {
                sums::expose((rays, self.query().facing()), totals, |fan| self.order(fan), transmit)
            }
        }
    }

    /// Finds whether each ray hits anything, given a query that does so on one thread.
    pub fn any(&self, rays: Rays<'_>, hits: &mut [bool], any: fn(&Self, Rays<'_>, &mut [bool])) {
        if let Some(rounds) = planner::rounds_of_sights(rays) {
            return rounds.for_each(|it| self.any(rays.slice(it.clone()), &mut hits[it], any));
        }
        let plain = |rays: Rays<'_>, hits: &mut [bool]| any(self, rays, hits);
        if !self.bundles(&rays).is_some_and(|context| planner::any(&context, rays, hits, &plain)) {
            self.share_out(rays, hits, any);
        }
    }

    /// Answers with what `finish` makes of each ray's first hit, given a query that does so on one thread.
    pub fn first_hits<T: Copy + Send + Sync>(
        &self,
        rays: Rays<'_>,
        answers: &mut [T],
        finish: impl Fn(Hit) -> T + Sync,
        cast: impl Fn(&Self, Rays<'_>, &mut [T]) + Sync,
    ) {
        let plain = |rays: Rays<'_>, answers: &mut [T]| cast(self, rays, answers);
        let bundles = self.bundles(&rays);
        if !bundles
            .is_some_and(|context| planner::first_hits(&context, rays, answers, (finish, &plain)))
        {
            self.share_out(rays, answers, cast);
        }
    }

    /// What the fast paths need, unless none could pay.
    fn bundles(&self, rays: &Rays<'_>) -> Option<Context<'_>> {
        let context = || Context::new(self.level, self.search, &self.planes);
        (self.method == Method::Simd
            && self.query().is_of_rays()
            && planner::is_worth_asking(&self.search, &self.planes, rays))
        .then(context)
    }

    /// Runs a query that has one answer for each ray on all threads, given one that runs it on one.
    pub fn share_out<T: Copy + Send + Sync>(
        &self,
        rays: Rays<'_>,
        answers: &mut [T],
        cast: impl Fn(&Self, Rays<'_>, &mut [T]) + Sync,
    ) {
        if self.method == Method::OneByOne {
            return cast(self, rays, answers);
        }
        if self.query().figure().is_still() && rays.len() > RUN {
            return self.share_out_points(rays, answers, &cast);
        }
        for_each_block(answers, self.block_len(&rays), |first, answers| {
            let rays = rays.slice(first..first + answers.len());
            let Some(tiled) = self.tiled(rays) else { return cast(self, rays, answers) };
            let mut sorted = vec![answers[0]; answers.len()];
            cast(self, tiled.rays(), &mut sorted);
            answers
                .iter_mut()
                .zip(tiled.places)
                .for_each(|(answer, place)| *answer = sorted[place as usize]);
        });
    }

    /// Finds one answer for each ray, on this thread. `start` is given the ray's first plane, or a
    /// miss if its collector is to be offered the planes.
    pub fn collect<T, C: Collector>(
        &self,
        rays: Rays<'_>,
        answers: &mut [T],
        start: impl Fn(Hit) -> C,
        finish: impl Fn(&C) -> T,
    ) {
        if !self.goes_one_by_one(&rays) && self.query().figure().is_still() {
            let done = |index: usize, found: &mut C| {
                answers[index] = finish(&std::mem::replace(found, start(Hit::MISS)));
                Ok(())
            };
            return self.collect_near(rays, || start(Hit::MISS), done).unwrap_or_default();
        }
        if !self.goes_one_by_one(&rays) {
            return dispatch!(self.level, simd => self.collect_in_order(simd, rays, answers, &start, &finish));
        }
        let lookout = self.search.lookout();
        for (index, answer) in answers.iter_mut().enumerate() {
            let mut found = start(Hit::MISS);
            self.collect_one((&rays, index), &lookout, &mut found);
            *answer = finish(&found);
        }
    }

    #[inline(always)]
    fn collect_in_order<S: Simd, T, C: Collector>(
        &self,
        simd: S,
        rays: Rays<'_>,
        answers: &mut [T],
        start: impl Fn(Hit) -> C,
        finish: impl Fn(&C) -> T,
    ) {
        if !self.search.has_tree() && !C::NEEDS_EVERY_PLANE && rays.filters.is_none() {
            let (mut wave, lookout) = (Wave::default(), self.search.lookout());
            for (places, answers) in Places::cut(&rays, false).zip(answers.chunks_mut(WAVE)) {
                if lookout.stops_before(self.planes.len()) {
                    return;
                }
                wave.load(simd, &places, &rays, self.query());
                for (group, answers) in answers.chunks_mut(S::f32s::LEN).enumerate() {
                    let first = self.planes.first(simd, (&wave, group));
                    for (lane, answer) in answers.iter_mut().enumerate() {
                        *answer = finish(&start(self.planes.hit(&first, lane)));
                    }
                }
            }
            return;
        }
        let mut traverser = Traverser::new(self.search, &self.rest);
        let mut found: [C; WAVE] = std::array::from_fn(|_| start(Hit::MISS));
        for places in Places::cut(&rays, self.search.store.is_deep()) {
            if traverser.lookout.stops_before(self.planes.len()) {
                return;
            }
            places.prefetch(answers);
            let wave = &mut traverser.wave;
            wave.load(simd, &places, &rays, self.query());
            for (group, found) in places.groups::<S, C>(&mut found) {
                if C::NEEDS_EVERY_PLANE || rays.filters.is_some() || self.planes.is_empty() {
                    for found in &mut *found {
                        *found = start(Hit::MISS);
                    }
                    self.planes.offer_all(simd, (wave, group), found);
                } else {
                    let first = self.planes.first(simd, (wave, group));
                    for (lane, found) in found.iter_mut().enumerate() {
                        *found = start(self.planes.hit(&first, lane));
                    }
                }
            }
            traverser.traverse(simd, &mut found);
            places.for_each(
                #[inline(always)]
                |ray, place| answers[place] = finish(&found[ray % WAVE]),
            );
        }
    }

    #[inline(always)]
    fn lists_in_order<'l, S: Simd, C: ListCollector<'l>>(
        &self,
        simd: S,
        rays: Rays<'_>,
        lists: &mut HitLists,
        ledger: &'l Ledger<'l>,
    ) -> Result<()> {
        let (mut traverser, mut lot) = (Traverser::new(self.search, &self.rest), 0);
        let mut found: [C; WAVE] = std::array::from_fn(|_| C::new(ledger));
        for places in Places::cut(&rays, false) {
            if traverser.lookout.stops_before(self.planes.len()) {
                return Err(Error::Cancelled {});
            }
            traverser.wave.load(simd, &places, &rays, self.query());
            for (group, found) in places.groups::<S, C>(&mut found) {
                self.planes.offer_all(simd, (&traverser.wave, group), found);
            }
            traverser.traverse(simd, &mut found);
            for found in &mut found[..places.len()] {
                ledger.add_to_lot(&mut lot, found.finish(lists)?)?;
            }
        }
        ledger.add(lot)
    }
}

#[cfg(test)]
mod tests;

//! Scene queries: planes are tested across rays, and trees across each node's children.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::collect::{Any, Collector, NOWHERE, Nearest};
use super::for_each_block;
use super::lanes::{RayLanes, RayLoader};
use super::scene_planes::ScenePlanes;
use super::traverse::Walker;
use crate::geometry::Rays;
use crate::scene::{Hit, HitLists, Query, Scene, Store};

/// Rays in one task.
const BLOCK: usize = 1 << 10;
/// Tasks whose lists are held apart before they are joined.
const BLOCKS_IN_A_ROUND: usize = 256;

/// A checked query, ready to run on any rays.
pub struct SceneCast<'a> {
    level: Level,
    store: &'a Store,
    query: Query,
    planes: ScenePlanes,
}

impl<'a> SceneCast<'a> {
    pub fn new(scene: &'a Scene, query: &Query) -> Self {
        let store = scene.store();
        // Built here, or every thread but one would sit waiting for it.
        store.tree();
        Self { level: Level::new(), store, query: *query, planes: ScenePlanes::new(store, query) }
    }

    pub fn nearest(&self, rays: Rays<'_>, hits: &mut [Hit]) {
        let sort = self.query.sort();
        self.first_hits(rays, hits, |best| Nearest { sort, best }, |found| found.best);
    }

    pub fn any(&self, rays: Rays<'_>, hits: &mut [bool]) {
        self.first_hits(rays, hits, |first| Any(first.is_hit()), |found| found.0);
    }

    /// Appends each ray's list to `lists`.
    pub fn all(&self, rays: Rays<'_>, lists: &mut HitLists) {
        if rays.len() <= BLOCK {
            return dispatch!(self.level, simd => self.all_block(simd, rays, lists));
        }
        let mut parts = vec![HitLists::new(); BLOCKS_IN_A_ROUND];
        for round in rays.chunks(BLOCK * BLOCKS_IN_A_ROUND) {
            let blocks: Vec<Rays<'_>> = round.chunks(BLOCK).collect();
            parts.par_iter_mut().zip(&blocks).for_each(|(part, &rays)| {
                part.clear();
                dispatch!(self.level, simd => self.all_block(simd, rays, part));
            });
            parts[..blocks.len()].iter().for_each(|part| lists.append(part));
        }
    }

    /// The nearest hits with no batching: ray by ray and plane by plane, on this thread.
    pub fn nearest_one_by_one(&self, rays: Rays<'_>, hits: &mut [Hit]) {
        let mut walker = Walker::new(self.store, &self.query);
        for (index, hit) in hits.iter_mut().enumerate() {
            let mut found = Nearest { sort: self.query.sort(), best: Hit::MISS };
            self.collect_one(&mut walker, &rays, index, &mut found);
            *hit = found.best;
        }
    }

    /// As [`SceneCast::nearest_one_by_one`], for all hits.
    pub fn all_one_by_one(&self, rays: Rays<'_>, lists: &mut HitLists) {
        let (mut walker, mut found) = (Walker::new(self.store, &self.query), Vec::new());
        for index in 0..rays.len() {
            self.collect_one(&mut walker, &rays, index, &mut found);
            self.finish_list(&mut found, lists);
        }
    }

    fn collect_one(
        &self,
        walker: &mut Walker<'_>,
        rays: &Rays<'_>,
        index: usize,
        found: &mut impl Collector,
    ) {
        let (ray, reach) = rays.with_reach(index);
        let t_max = reach.min(self.t_max());
        if ray.is_valid() {
            self.planes.hits(&ray, t_max).for_each(|hit| found.offer(hit));
            dispatch!(Level::baseline(), simd => walker.walk(simd, &ray, t_max, found));
        }
    }

    /// Runs a query that needs only the first of the planes: `start` is given that hit.
    fn first_hits<T: Send, C: Collector>(
        &self,
        rays: Rays<'_>,
        answers: &mut [T],
        start: impl Fn(Hit) -> C + Sync,
        finish: impl Fn(C) -> T + Sync,
    ) {
        for_each_block(answers, BLOCK, |first, answers| {
            let rays = rays.slice(first..first + answers.len());
            dispatch!(self.level, simd => self.first_hits_block(simd, rays, answers, &start, &finish));
        });
    }

    #[inline(always)]
    fn first_hits_block<S: Simd, T, C: Collector>(
        &self,
        simd: S,
        rays: Rays<'_>,
        answers: &mut [T],
        start: impl Fn(Hit) -> C,
        finish: impl Fn(C) -> T,
    ) {
        let (loader, mut walker) = (RayLoader::new(simd), Walker::new(self.store, &self.query));
        let needs_walk = !walker.is_idle();
        for (group, answers) in answers.chunks_mut(S::f32s::LEN).enumerate() {
            let lanes = loader.load(&rays, group * S::f32s::LEN);
            let t_max = self.t_max_of(simd, &lanes);
            let first_planes = self.planes.first(simd, &lanes, t_max);
            for (lane, answer) in answers.iter_mut().enumerate() {
                let mut found = start(self.planes.hit(&first_planes, lane));
                if needs_walk && t_max[lane] >= 0.0 {
                    walker.walk(simd, &lanes.ray(lane), t_max[lane], &mut found);
                }
                *answer = finish(found);
            }
        }
    }

    #[inline(always)]
    fn all_block<S: Simd>(&self, simd: S, rays: Rays<'_>, lists: &mut HitLists) {
        let (loader, mut walker) = (RayLoader::new(simd), Walker::new(self.store, &self.query));
        let mut found = Vec::new();
        for group in rays.ranges(S::f32s::LEN) {
            let lanes = loader.load(&rays, group.start);
            let t_max = self.t_max_of(simd, &lanes);
            for lane in 0..group.len() {
                if t_max[lane] >= 0.0 {
                    let ray = lanes.ray(lane);
                    found.extend(self.planes.hits(&ray, t_max[lane]));
                    walker.walk(simd, &ray, t_max[lane], &mut found);
                }
                self.finish_list(&mut found, lists);
            }
        }
    }

    /// Sorts and cuts one ray's hits, and moves them to `lists`.
    fn finish_list(&self, found: &mut Vec<Hit>, lists: &mut HitLists) {
        let sort = self.query.sort();
        found.sort_unstable_by(|a, b| sort.compare(a, b));
        let kept = self.query.max_hits().map_or(found.len(), |max| found.len().min(max as usize));
        lists.push(&found[..kept], kept < found.len());
        found.clear();
    }

    /// The query's `t_max`, made finite so that an infinite `t` misses.
    fn t_max(&self) -> f32 {
        self.query.t_max().min(f32::MAX)
    }

    /// The end of each ray's range, which is negative for a ray that can hit nothing.
    #[inline(always)]
    fn t_max_of<S: Simd>(&self, simd: S, rays: &RayLanes<S>) -> S::f32s {
        rays.is_valid().select(rays.reach.min(self.t_max()), S::f32s::splat(simd, NOWHERE))
    }
}

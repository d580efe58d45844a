//! Scene queries, shared out between threads and taken one SIMD group of rays at a time.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::collect::{Collector, NOWHERE};
use super::lanes::{MAX_LANES, RayLanes, RayLoader};
use super::packet::GroupTraverser;
use super::scene_planes::ScenePlanes;
use super::tiles::{self, Tiled};
use super::traverse::{Group, Search};
use super::{Method, for_each_block, scalar};
use crate::error::Result;
use crate::geometry::{RayGen, Rays};
use crate::scene::{Hit, HitLists, Query, Scene, ShuffledLists};

/// Rays in one task, unless they are sorted.
const BLOCK: usize = 1 << 11;
/// Rays for each thread whose lists are held apart before they are joined.
const RAYS_IN_A_ROUND: usize = 1 << 17;
/// A thread adds its hits to the shared total in lots of this many, so that threads seldom meet.
const HITS_IN_A_LOT: usize = 1 << 14;

/// A checked query, ready to run on any rays.
pub struct SceneCast<'a> {
    method: Method,
    level: Level,
    search: Search<'a>,
    planes: ScenePlanes,
}

impl<'a> SceneCast<'a> {
    pub fn new(scene: &'a Scene, query: &Query, method: Method) -> Self {
        let store = scene.store();
        Self {
            method,
            level: Level::new(),
            search: Search::new(store, query),
            planes: ScenePlanes::new(store, query),
        }
    }

    pub fn query(&self) -> &Query {
        &self.search.query
    }

    /// Appends each ray's list to `lists`.
    pub fn lists(&self, rays: Rays<'_>, lists: &mut HitLists) -> Result<()> {
        if self.method == Method::OneByOne {
            let mut found = Vec::new();
            for index in 0..rays.len() {
                self.collect_one(&rays, index, &mut found);
                self.finish_list(&mut found, lists);
            }
            return Ok(());
        }
        let total = AtomicUsize::new(lists.hits().len());
        let cast = |rays: Rays<'_>, lists: &mut HitLists| dispatch!(self.level, simd => self.lists_in_order(simd, rays, lists, &total));
        let size = self.block_len(&rays);
        if rays.len() <= size {
            return cast(rays, lists);
        }
        let round_len = RAYS_IN_A_ROUND * rayon::current_num_threads();
        let mut parts = vec![ShuffledLists::default(); round_len.min(rays.len()).div_ceil(size)];
        for round in rays.chunks(round_len) {
            let blocks: Vec<Rays<'_>> = round.chunks(size).collect();
            parts.par_iter_mut().zip(&blocks).try_for_each(|(part, &rays)| -> Result<()> {
                let tiled = self.tiled(rays);
                part.lists.clear();
                cast(tiled.as_ref().map_or(rays, Tiled::rays), &mut part.lists)?;
                part.places =
                    tiled.map_or_else(|| (0..rays.len() as u32).collect(), |tiled| tiled.places);
                Ok(())
            })?;
            lists.append_shuffled(&parts[..blocks.len()]);
        }
        Ok(())
    }

    fn collect_one(&self, rays: &Rays<'_>, index: usize, found: &mut impl Collector) {
        let (ray, t_max) = rays.with_t_max(index);
        let t_max = t_max.min(self.t_max());
        if ray.is_valid() {
            self.planes.hits(&ray, t_max).for_each(|hit| found.offer(hit));
            if self.has_tree() {
                scalar::traverse(&self.search, &ray, t_max, found);
            }
        }
    }

    /// Whether any rectangle or mesh is on the query's layers.
    fn has_tree(&self) -> bool {
        self.search.wants(self.search.nodes[0].summary.layers)
    }

    /// Rays in one task. The more points are sorted together, the closer their neighbours are.
    fn block_len(&self, rays: &Rays<'_>) -> usize {
        let share = rays.len() / (2 * rayon::current_num_threads());
        match rays.0 {
            RayGen::Points(..) if share >= tiles::FEWEST_POINTS => share.min(tiles::MOST_POINTS),
            _ => BLOCK,
        }
    }

    fn tiled<'r>(&self, rays: Rays<'r>) -> Option<Tiled<'r>> {
        // With one node there is no traversal to share.
        (self.search.nodes.len() > 1).then(|| Tiled::new(rays))?
    }

    /// Runs a query that has one answer for each ray. `start` is given the ray's first plane, or a
    /// miss if its collector needs every plane.
    pub fn collect<T: Copy + Send, C: Collector>(
        &self,
        rays: Rays<'_>,
        answers: &mut [T],
        start: impl Fn(Hit) -> C + Sync,
        finish: impl Fn(&C) -> T + Sync,
    ) {
        if self.method == Method::OneByOne {
            for (index, answer) in answers.iter_mut().enumerate() {
                let mut found = start(Hit::MISS);
                self.collect_one(&rays, index, &mut found);
                *answer = finish(&found);
            }
            return;
        }
        let cast = |rays: Rays<'_>, answers: &mut [T]| {
            dispatch!(self.level, simd => self.collect_in_order(simd, rays, answers, &start, &finish));
        };
        for_each_block(answers, self.block_len(&rays), |first, answers| {
            let rays = rays.slice(first..first + answers.len());
            let Some(tiled) = self.tiled(rays) else { return cast(rays, answers) };
            let mut sorted = vec![answers[0]; answers.len()];
            cast(tiled.rays(), &mut sorted);
            answers
                .iter_mut()
                .zip(tiled.places)
                .for_each(|(answer, place)| *answer = sorted[place as usize]);
        });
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
        let (loader, mut traverser) =
            (RayLoader::new(simd), GroupTraverser::new(simd, self.search));
        let mut found: [C; MAX_LANES] = std::array::from_fn(|_| start(Hit::MISS));
        for (group, answers) in answers.chunks_mut(S::f32s::LEN).enumerate() {
            let lanes = loader.load(&rays, group * S::f32s::LEN);
            let t_max = self.t_max_of(simd, &lanes, answers.len());
            if C::NEEDS_EVERY_PLANE {
                for (lane, found) in found.iter_mut().enumerate().take(answers.len()) {
                    *found = start(Hit::MISS);
                    self.planes
                        .hits(&lanes.ray(lane), t_max[lane])
                        .for_each(|hit| found.offer(hit));
                }
            } else {
                let first_planes = self.planes.first(simd, &lanes, t_max);
                if !self.has_tree() {
                    for (lane, answer) in answers.iter_mut().enumerate() {
                        *answer = finish(&start(self.planes.hit(&first_planes, lane)));
                    }
                    continue;
                }
                for (lane, found) in found.iter_mut().enumerate().take(S::f32s::LEN) {
                    *found = start(self.planes.hit(&first_planes, lane));
                }
            }
            traverser.traverse(&mut Group { rays: &lanes, t_max, found: &mut found });
            answers.iter_mut().zip(&found).for_each(|(answer, found)| *answer = finish(found));
        }
    }

    /// `total` counts the hits that all threads have kept.
    #[inline(always)]
    fn lists_in_order<S: Simd>(
        &self,
        simd: S,
        rays: Rays<'_>,
        lists: &mut HitLists,
        total: &AtomicUsize,
    ) -> Result<()> {
        let (loader, mut traverser) =
            (RayLoader::new(simd), GroupTraverser::new(simd, self.search));
        let mut found: [Vec<Hit>; MAX_LANES] = Default::default();
        let mut counted = lists.hits().len();
        for group in rays.ranges(S::f32s::LEN) {
            let lanes = loader.load(&rays, group.start);
            let t_max = self.t_max_of(simd, &lanes, group.len());
            traverser.traverse(&mut Group { rays: &lanes, t_max, found: &mut found });
            for (lane, found) in found.iter_mut().enumerate().take(group.len()) {
                found.extend(self.planes.hits(&lanes.ray(lane), t_max[lane]));
                self.finish_list(found, lists);
            }
            let lot = lists.hits().len() - counted;
            if lot >= HITS_IN_A_LOT || group.end == rays.len() {
                counted += lot;
                self.search
                    .query
                    .check_total_hits(total.fetch_add(lot, Ordering::Relaxed) + lot)?;
            }
        }
        Ok(())
    }

    /// Sorts and cuts one ray's hits, and moves them to `lists`.
    fn finish_list(&self, found: &mut Vec<Hit>, lists: &mut HitLists) {
        let sort = self.search.query.sort();
        found.sort_unstable_by(|a, b| sort.compare(a, b));
        let kept = self.search.query.kept(found.len());
        lists.push(&found[..kept], kept < found.len());
        found.clear();
    }

    /// The query's `t_max`, made finite so that an infinite `t` misses.
    fn t_max(&self) -> f32 {
        self.search.query.t_max().min(f32::MAX)
    }

    /// The end of the range of each of `len` rays. It is negative in lanes that can hit nothing.
    #[inline(always)]
    fn t_max_of<S: Simd>(&self, simd: S, rays: &RayLanes<S>, len: usize) -> S::f32s {
        let live = rays.is_valid() & S::mask32s::from_bitmask(simd, (1 << len) - 1);
        live.select(rays.t_max.min(self.t_max()), S::f32s::splat(simd, NOWHERE))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Any, Nearest, QueryKind};
    use crate::testing::{awkward, bumpy_ball};
    use crate::{Camera, Mesh, Plane, Ray, Rect, Shape, Sort, Transform};

    fn cluttered() -> Scene {
        let mut random = fastrand::Rng::with_seed(1);
        let (vertices, triangles) = bumpy_ball(1, 4, 5);
        let (ball, mut scene) = (Mesh::new(vertices, triangles).unwrap(), Scene::new());
        let mut last_rect = None;
        for index in 0..200 {
            let mut next = || 10.0 * random.f32() - 5.0;
            let place = Transform::at([next(), next(), next()]).with_rotation([
                next(),
                next(),
                next(),
                next(),
            ]);
            let rect = Shape::from(Rect::new([3.0, 2.0]).with_transform(place));
            let shape = match index % 50 {
                0 => Plane::from_raw([next(), next(), next()], next()).into(),
                1..4 => ball.placed(place),
                4..20 => rect.with_clip(last_rect),
                _ => rect,
            };
            let id = scene.add(shape.with_order(index % 3).with_layers(1 << (index % 4))).unwrap();
            last_rect = if index % 50 > 20 { Some(id) } else { last_rect };
        }
        scene
    }

    #[test]
    fn packets_and_sorted_points_give_the_hits_of_single_rays_at_every_simd_level() {
        let (scene, camera) = (
            cluttered(),
            Camera::unity([0.0, 0.0, 67.0, 41.0]).position([0.0, 0.0, -9.0]).far(12.0),
        );
        let (camera, mut random) = (camera.build().unwrap(), fastrand::Rng::with_seed(2));
        let mut points: Vec<[f32; 2]> = awkward(3, 500);
        let enough_to_sort = 2 * rayon::current_num_threads() * tiles::FEWEST_POINTS;
        points.extend((0..enough_to_sort).map(|_| [70.0 * random.f32(), 41.0 * random.f32()]));
        let scattered: Vec<Ray> =
            (0..2500).map(|_| bytemuck::cast([0; 6].map(|_| 9.0 * random.f32() - 4.5))).collect();
        let narrow =
            Query::new().with_mask(0b1011).with_cull_back(true).with_t_min(0.5).with_t_max(10.0);

        for rays in
            [Rays::points(&camera, &points), Rays::pixels(&camera).unwrap(), (&scattered).into()]
        {
            for query in [Query::new(), Query::new().with_sort(Sort::Draw), narrow.with_max_hits(2)]
            {
                let mut cast = SceneCast::new(&scene, &query, Method::OneByOne);
                let (mut first, mut lists) = (vec![Hit::MISS; rays.len()], HitLists::new());
                Nearest::cast(&cast, rays, &mut first).unwrap();
                cast.lists(rays, &mut lists).unwrap();
                assert!(first.iter().filter(|hit| hit.is_hit()).count() > rays.len() / 5);
                for level in crate::cpu::levels() {
                    (cast.method, cast.level) = (Method::Simd, level);
                    let (mut nearest, mut any, mut all) =
                        (vec![Hit::MISS; rays.len()], vec![false; rays.len()], HitLists::new());
                    Nearest::cast(&cast, rays, &mut nearest).unwrap();
                    Any::cast(&cast, rays, &mut any).unwrap();
                    cast.lists(rays, &mut all).unwrap();
                    let mut counts = vec![0; rays.len()];
                    cast.collect(rays, &mut counts, |_| Vec::new(), |hits| query.kept(hits.len()));
                    assert!(
                        counts.into_iter().eq(lists.iter().map(<[_]>::len)),
                        "{level:?}, {query:?}"
                    );
                    assert!(nearest == first && all == lists, "{level:?}, {query:?}");
                    assert!(
                        any.into_iter().eq(first.iter().map(Hit::is_hit)),
                        "{level:?}, {query:?}"
                    );
                }
            }
        }
    }
}

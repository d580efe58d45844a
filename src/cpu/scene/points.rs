//! Questions about what is near points, shared out between threads and taken one run of points at a time.

use super::{SMALLEST_BLOCK, SceneCast};
use crate::blocks::{TASK, for_each_block, map_indices};
use crate::cpu::collect::Collector;
use crate::cpu::ledger::Ledger;
use crate::cpu::lists::ListCollector;
use crate::cpu::near::packet::{RUN, Searcher};
use crate::cpu::tiles::{MOST_POINTS, Tiled};
use crate::error::Result;
use crate::geometry::{RayGen, Rays};
use crate::scene::HitLists;

/// The points that are held in order at once. It bounds the memory that they take.
const POINTS_IN_A_ROUND: usize = 1 << 20;
const CELLS_IN_A_ROUND: usize = 1 << 18;
/// The more points are sorted together, the closer those of a packet are, and the less it does. Beyond so
/// many for each leaf, sorting costs more than that saves.
const POINTS_FOR_A_LEAF: usize = 64;

impl SceneCast<'_> {
    pub(super) fn share_out_points<T: Copy + Send + Sync>(
        &self,
        points: Rays<'_>,
        answers: &mut [T],
        cast: &(dyn Fn(&Self, Rays<'_>, &mut [T]) + Sync),
    ) {
        let leaves = self.search.store.meshes.packs + self.search.store.records.len();
        let (round, most) = match points.ray_gen {
            // They lie together already.
            RayGen::Cells(_) => (CELLS_IN_A_ROUND, MOST_POINTS),
            _ => (POINTS_IN_A_ROUND, leaves.saturating_mul(POINTS_FOR_A_LEAF).max(MOST_POINTS)),
        };
        for (round, answers) in points.chunks(round).zip(answers.chunks_mut(round)) {
            let share = answers.len().div_ceil(answers.len().div_ceil(most));
            for_each_block(answers, share, |first, answers| {
                let tiled = Tiled::neighbours(&round.slice(first..first + answers.len()));
                let mut sorted = map_indices(answers.len(), TASK, |_| answers[0]);
                for_each_block(&mut sorted, SMALLEST_BLOCK, |first, sorted| {
                    cast(self, tiled.rays().slice(first..first + sorted.len()), sorted);
                });
                for_each_block(answers, TASK, |first, answers| {
                    let places = answers.iter_mut().zip(&tiled.places[first..]);
                    places.for_each(|(answer, &place)| *answer = sorted[place as usize]);
                });
            });
        }
    }

    /// Hands on the collector of each point in turn, once it has all its hits. `done` must clear it.
    pub(super) fn collect_near<C: Collector>(
        &self,
        points: Rays<'_>,
        start: impl Fn() -> C,
        mut done: impl FnMut(usize, &mut C) -> Result<()>,
    ) -> Result<()> {
        let mut searcher = Searcher::new(self.level, self.search);
        let mut found: [C; RUN] = std::array::from_fn(|_| start());
        for run in points.ranges(RUN) {
            searcher.run(&points.slice(run.clone()), &mut |lane, hit| {
                found[lane].offer(hit);
                found[lane].horizon().1
            });
            run.zip(&mut found).try_for_each(|(index, found)| done(index, found))?;
        }
        Ok(())
    }

    pub(super) fn lists_near<'l, C: ListCollector<'l>>(
        &self,
        points: Rays<'_>,
        lists: &mut HitLists,
        ledger: &'l Ledger<'l>,
    ) -> Result<()> {
        let mut lot = 0;
        let done = |_, found: &mut C| ledger.add_to_lot(&mut lot, found.finish(lists)?);
        self.collect_near(points, || C::new(ledger), done)?;
        ledger.add(lot)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::cluttered;
    use super::*;
    use crate::cpu::{Method, levels};
    use crate::job::{Closest, Overlaps, QueryKind, SignedDistances};
    use crate::testing::{awkward, bumpy_ball};
    use crate::{Collider, Grid, Hit, Mesh, Positions, Query, RayFilter, Scene, Transform};

    /// With no level, the points go one by one.
    fn answers(
        scene: &Scene,
        points: Rays<'_>,
        level: Option<fearless_simd::Level>,
    ) -> (Vec<Hit>, Vec<u32>, HitLists) {
        let cast = |query: Query| {
            let single = SceneCast::new(scene, &query, Method::OneByOne);
            let Some(level) = level else { return single };
            SceneCast { level, method: Method::Simd, ..single }
        };
        let (mut closest, mut signed) = (vec![Hit::MISS; points.len()], vec![0.0; points.len()]);
        let (query, mut overlaps) = (Query::new().with_radius(0.5), HitLists::new());
        Closest::cast(&cast(Closest::own(Query::new())), points, &mut closest).unwrap();
        SignedDistances::cast(&cast(SignedDistances::own(Query::new())), points, &mut signed)
            .unwrap();
        Overlaps::cast(&cast(Overlaps::own(query)), points, &mut overlaps).unwrap();
        (closest, bytemuck::cast_vec(signed), overlaps)
    }

    #[test]
    fn packets_give_the_answers_of_single_points_at_every_simd_level() {
        let ((vertices, triangles), mut random) =
            (bumpy_ball(1, 12, 12), fastrand::Rng::with_seed(1));
        let (ball, mut solids) = (Mesh::new(vertices.clone(), triangles).unwrap(), Scene::new());
        let askew = Transform::at([2.0, 1.0, 0.0]).with_rotation([0.1, 0.2, 0.3, 0.9]);
        solids.add(ball.placed(Transform::IDENTITY)).unwrap();
        solids.add(ball.placed(askew.with_scale([-1.0, 0.5, 2.0]))).unwrap();
        solids.add(Collider::Box { size: [1.0, 2.0, 6.0] }.placed(askew)).unwrap();

        let mut points: Vec<[f32; 3]> = [vertices, awkward(1, 100)].concat();
        points.extend((0..701).map(|_| [(); 3].map(|()| 6.0 * random.f32() - 3.0)));
        let filter = |_| RayFilter { t_max: random.f32(), ignore: 1, ..RayFilter::new() };
        let filters = Vec::from_iter(points.iter().map(filter));
        let (points, grid) =
            (Rays::from(Positions(&points)), Grid::new([-2.0; 3], [3.0; 3], [7, 9, 11]).unwrap());
        for scene in [solids, cluttered()] {
            for points in [points, points.with_filters(&filters).unwrap(), Rays::from(&grid)] {
                let expected = answers(&scene, points, None);
                assert!(expected.2.hits().len() > points.len() / 10);
                for level in levels() {
                    assert!(answers(&scene, points, Some(level)) == expected, "{level:?}");
                }
            }
        }
    }
}

//! Pairs of a ray and a triangle, lined up to take the exact test a group at a time.

use fearless_simd::prelude::*;

use crate::cpu::columns::{Column, RaySet, Vectors};
use crate::cpu::sheared_lanes::ShearedColumns;
use crate::cpu::visits::Visits;
use crate::geometry::Crossing;
use crate::scene::TrianglePack;

#[derive(Default)]
pub struct Trials {
    rays: ShearedColumns,
    range: [Column<f32>; 2],
    /// All bits are set where back faces are culled.
    culls: Column<i32>,
    corners: [Vectors; 3],
    primitives: Column<u32>,
    /// The outcomes: `t` and both weights, and a bit for each that met the front.
    crossings: Vectors,
    fronts: RaySet,
}

impl Trials {
    #[inline(always)]
    pub fn set(
        &mut self,
        trial: usize,
        (visits, ray): (&Visits, usize),
        (pack, triangle): (&TrianglePack, usize),
        culls: bool,
    ) {
        let sheared = visits.sheared.get(ray, visits.main_axis[ray]);
        let [a, b, c] = pack.corners_for(&sheared, triangle);
        self.rays.copy(trial, &visits.sheared, ray);
        self.range[0][trial] = visits.slabs.t_min[ray];
        self.range[1][trial] = visits.t_max[ray];
        self.culls[trial] = -i32::from(culls);
        self.corners[0].set(trial, a);
        self.corners[1].set(trial, b);
        self.corners[2].set(trial, c);
        self.primitives[trial] = pack.indices[triangle];
    }

    /// Runs the first `len`, and returns those that found a hit which the query takes, and those
    /// that are [doubtful](crate::cpu::sheared_lanes::CrossingLanes::doubtful).
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, len: usize) -> [RaySet; 2] {
        let ([a, b, c], [t_min, t_max], mut hits) = (&self.corners, &self.range, RaySet::default());
        let mut doubtful = RaySet::default();
        self.fronts = RaySet::default();
        for group in 0..len.div_ceil(S::f32s::LEN) {
            let corners = [a.load(simd, group), b.load(simd, group), c.load(simd, group)];
            let lanes = (1 << (len - group * S::f32s::LEN).min(S::f32s::LEN)) - 1;
            let crossings = self.rays.load(simd, group).crossings(&corners, lanes);
            let range = [t_min.load(simd, group), t_max.load(simd, group)];
            let culls = S::mask32s::from_vector(self.culls.load(simd, group));
            hits.add::<S>(group, crossings.taken(range, culls).to_bitmask());
            doubtful.add::<S>(group, crossings.doubtful);
            self.fronts.add::<S>(group, crossings.front.to_bitmask());
            self.crossings.store::<S>(group, [crossings.t, crossings.uv[0], crossings.uv[1]]);
        }
        [hits, doubtful]
    }

    #[inline(always)]
    pub fn hit(&self, trial: usize) -> (u32, Crossing) {
        let [t, u, v] = self.crossings.get(trial);
        (self.primitives[trial], Crossing { t, uv: [u, v], front: self.fronts.0 >> trial & 1 != 0 })
    }
}

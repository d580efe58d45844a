//! Rays inside placed meshes, each in its own mesh's space.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::collect::{Collector, Interest, NOWHERE};
use super::columns::{Column, RayColumns};
use super::findings::Findings;
use super::lanes::{RayLanes, dot, set_bits, splat3};
use super::sheared_lanes::{CrossingLanes, ShearedColumns};
use super::slabs::Slabs;
use crate::geometry::Crossing;
use crate::scene::record::{MeshFrame, ShapeRecord};

const NO_TRIANGLE: u32 = u32::MAX;

/// Takes a ray's hit on a triangle, and returns how far the ray has yet to look.
pub type Offer<'a> = &'a mut dyn FnMut(usize, (u32, Crossing)) -> f32;

/// What a query wants of the meshes that it meets.
#[derive(Clone, Copy)]
pub struct Wish {
    pub interest: Interest,
    pub nearest_first: bool,
}

impl Wish {
    pub fn of<C: Collector>(collector: &C) -> Self {
        Self { interest: collector.interest(), nearest_first: C::WANTS_NEAREST_FIRST }
    }
}

#[derive(Default)]
pub struct Visits {
    pub slabs: Slabs,
    pub sheared: ShearedColumns,
    pub main_axis: Column<u32>,
    /// Negative for a ray that is in no mesh, or is done with it.
    pub t_max: Column<f32>,
    /// Unless every hit is wanted, the first so far. It is at `t_max`.
    primitive: Column<u32>,
    uv: [Column<f32>; 2],
    front: Column<i32>,
}

impl Visits {
    /// Takes those of a group that want `shape` into it. Returns a bit for each that goes.
    #[inline(always)]
    pub fn enter<S: Simd>(
        &mut self,
        simd: S,
        findings: &Findings<'_, impl Collector>,
        shape: &ShapeRecord,
        (group, lanes): (usize, u64),
    ) -> u64 {
        let (wave, filters) = (findings.wave, findings.wave.filters(simd, group));
        let local = localize(simd, shape.mesh_frame(), &wave.rays.load(simd, group));
        let lanes = lanes & filters.wanting(shape.layers, shape.id);
        let t_max = findings.t_maxes_for(simd, group, shape.order);
        self.start(simd, (group, lanes), &local, [filters.t_min, t_max])
    }

    /// The same for rays that are `local` already, and whose `t_max` has been set.
    #[inline(always)]
    pub fn enter_as_they_are<S: Simd>(
        &mut self,
        simd: S,
        (local, t_min): (&RayColumns, &Column<f32>),
        (group, lanes): (usize, u64),
    ) -> u64 {
        let range = [t_min.load(simd, group), self.t_max.load(simd, group)];
        self.start(simd, (group, lanes), &local.load(simd, group), range)
    }

    #[inline(always)]
    fn start<S: Simd>(
        &mut self,
        simd: S,
        (group, lanes): (usize, u64),
        local: &RayLanes<S>,
        [t_min, t_max]: [S::f32s; 2],
    ) -> u64 {
        let live = S::mask32s::from_bitmask(simd, lanes) & local.is_valid() & t_max.simd_ge(0.0);
        self.t_max.store(group, live.select(t_max, S::f32s::splat(simd, NOWHERE)));
        self.slabs.store(group, local, t_min);
        self.main_axis.store(group, self.sheared.store(simd, group, local).numbers());
        self.primitive.store(group, S::u32s::splat(simd, NO_TRIANGLE));
        live.to_bitmask()
    }

    /// Keeps a ray's hit, or passes it on if every one is wanted. It must be within the ray's range.
    #[inline(always)]
    pub fn take(&mut self, ray: usize, hit: (u32, Crossing), interest: Interest, offer: Offer<'_>) {
        let (primitive, Crossing { t, uv, front }) = hit;
        match interest {
            Interest::Every => self.t_max[ray] = offer(ray, hit),
            Interest::Any => self.stop_if(ray, true),
            Interest::First if t < self.t_max[ray] || primitive < self.primitive[ray] => {
                (self.t_max[ray], self.primitive[ray], self.front[ray]) =
                    (t, primitive, front.into());
                [self.uv[0][ray], self.uv[1][ray]] = uv;
            }
            Interest::First => {}
        }
    }

    /// Ends the search of a ray that wants any hit, if it has one.
    #[inline(always)]
    pub fn stop_if(&mut self, ray: usize, is_hit: bool) {
        self.t_max[ray] = select_unpredictable(is_hit, NOWHERE, self.t_max[ray]);
        self.primitive[ray] = select_unpredictable(is_hit, 0, self.primitive[ray]);
    }

    /// The same for each lane of a group.
    #[inline(always)]
    pub fn stop<S: Simd>(&mut self, simd: S, group: usize, are_hit: S::mask32s) {
        let (t_max, primitive) = (self.t_max.load(simd, group), self.primitive.load(simd, group));
        self.t_max.store(group, are_hit.select(S::f32s::splat(simd, NOWHERE), t_max));
        self.primitive.store(group, are_hit.select(S::u32s::splat(simd, 0), primitive));
    }

    /// [`Visits::take`] for the lanes of a group that are `taken`.
    #[inline(always)]
    pub fn take_all<S: Simd>(
        &mut self,
        simd: S,
        (group, taken): (usize, S::mask32s),
        (primitive, crossings): (u32, &CrossingLanes<S>),
        interest: Interest,
        offer: Offer<'_>,
    ) {
        match interest {
            Interest::Every => {
                for lane in set_bits(taken.to_bitmask()) {
                    let ray = group * S::f32s::LEN + lane;
                    self.t_max[ray] = offer(ray, (primitive, crossings.get(lane)));
                }
            }
            Interest::Any => self.stop(simd, group, taken),
            Interest::First => {
                let (t_max, kept): (_, S::u32s) = (self.t_max.load(simd, group), self.primitive.load(simd, group));
                let wins = taken & (crossings.t.simd_lt(t_max) | kept.simd_gt(primitive));
                self.t_max.store(group, wins.select(crossings.t, t_max));
                self.primitive.store(group, wins.select(S::u32s::splat(simd, primitive), kept));
                for (column, new) in self.uv.iter_mut().zip(crossings.uv) {
                    column.store(group, wins.select(new, column.load(simd, group)));
                }
                let front = wins.select(crossings.front.to_vector(), self.front.load(simd, group));
                self.front.store(group, front);
            }
        }
    }

    /// Ends the visits of those `lanes` of a group, to the shapes that `shape_of` gives each ray.
    #[inline(always)]
    pub fn leave<'a, S: Simd>(
        &self,
        simd: S,
        findings: &mut Findings<'_, impl Collector>,
        (group, lanes): (usize, u64),
        interest: Interest,
        shape_of: impl Fn(usize) -> &'a ShapeRecord,
    ) {
        let has_hit = self.primitive.load::<S, S::u32s>(simd, group).simd_ne(NO_TRIANGLE);
        let keeps_first = interest != Interest::Every;
        let lanes = if keeps_first { lanes & has_hit.to_bitmask() } else { lanes };
        for lane in set_bits(lanes) {
            let ray = group * S::f32s::LEN + lane;
            let (uv, front) = ([self.uv[0][ray], self.uv[1][ray]], self.front[ray] != 0);
            let first = (self.primitive[ray], Crossing { t: self.t_max[ray], uv, front });
            findings.leave_mesh(ray, shape_of(ray), keeps_first.then_some(first));
        }
    }
}

/// [`MeshFrame::localize`] for each lane, with the same bits.
#[inline(always)]
fn localize<S: Simd>(simd: S, frame: &MeshFrame, rays: &RayLanes<S>) -> RayLanes<S> {
    let ([a, b, c], [x, y, z]) = (&frame.rows, rays.origin);
    let (offset, d) = ([x - a[3], y - b[3], z - c[3]], &rays.direction);
    let [a, b, c] = &[splat3(simd, a), splat3(simd, b), splat3(simd, c)];
    RayLanes {
        origin: [dot(a, &offset), dot(b, &offset), dot(c, &offset)],
        direction: [dot(a, d), dot(b, d), dot(c, d)],
        t_max: rays.t_max,
    }
}

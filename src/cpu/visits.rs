//! Rays inside placed meshes, each in its own mesh's space.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::collect::{Interest, NOWHERE};
use super::columns::{Column, RayColumns, RaySet};
use super::findings::{Findings, Firsts};
use super::lanes::{RayLanes, dot, set_bits, splat3};
use super::sheared_lanes::{CrossingLanes, ShearedColumns};
use super::slabs::Slabs;
use crate::geometry::Crossing;
use crate::scene::Hit;
use crate::scene::record::{MeshFrame, ShapeRecord};

const NO_TRIANGLE: u32 = u32::MAX;

/// Takes a ray's hit on a triangle, and returns how far the ray has yet to look.
pub type Offer<'a> = &'a mut dyn FnMut(usize, (u32, Crossing)) -> f32;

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
    /// Takes those of `rays` that want `shape` into it, and returns them.
    #[inline(always)]
    pub fn enter<S: Simd>(
        &mut self,
        simd: S,
        findings: &Findings<'_>,
        shape: &ShapeRecord,
        rays: RaySet,
    ) -> RaySet {
        let (wave, mut inside) = (findings.wave, RaySet::default());
        for group in rays.groups::<S>() {
            let filters = wave.filters(simd, group);
            let local = localize(simd, shape.mesh_frame(), &wave.rays.load(simd, group));
            let lanes = rays.lanes::<S>(group) & filters.wanting(shape.layers, shape.id);
            let range = [filters.t_min, findings.t_maxes_for(simd, group, shape.order)];
            inside.add::<S>(group, self.start(simd, (group, lanes), &local, range));
        }
        inside
    }

    /// The same for rays that are each in their own mesh's space, and whose `t_max` has been set.
    #[inline(always)]
    pub fn enter_as_they_are<S: Simd>(
        &mut self,
        simd: S,
        local: &RayColumns,
        t_min: &Column<f32>,
        rays: RaySet,
    ) -> RaySet {
        let mut inside = RaySet::default();
        for group in rays.groups::<S>() {
            let (lanes, local) = (rays.lanes::<S>(group), local.load(simd, group));
            let range = [t_min.load(simd, group), self.t_max.load(simd, group)];
            inside.add::<S>(group, self.start(simd, (group, lanes), &local, range));
        }
        inside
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
        self.slabs.store(simd, group, local, t_min);
        self.main_axis.store(group, self.sheared.store(simd, group, local).numbers());
        self.primitive.store(group, S::u32s::splat(simd, NO_TRIANGLE));
        live.to_bitmask()
    }

    /// Keeps a ray's hit, or passes it on if every one is wanted. It must have been within the ray's
    /// range, which may have shrunk since.
    #[inline(always)]
    pub fn take(&mut self, ray: usize, hit: (u32, Crossing), interest: Interest, offer: Offer<'_>) {
        let (primitive, Crossing { t, uv, front }) = hit;
        match interest {
            _ if t > self.t_max[ray] => {}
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
        (primitive, crossings): (S::u32s, &CrossingLanes<S>),
        interest: Interest,
        offer: Offer<'_>,
    ) {
        match interest {
            Interest::Every => {
                for lane in set_bits(taken.to_bitmask()) {
                    let ray = group * S::f32s::LEN + lane;
                    self.t_max[ray] = offer(ray, (primitive[lane], crossings.get(lane)));
                }
            }
            Interest::Any => self.stop(simd, group, taken),
            Interest::First => {
                let (t_max, kept): (_, S::u32s) =
                    (self.t_max.load(simd, group), self.primitive.load(simd, group));
                let wins = taken & (crossings.t.simd_lt(t_max) | kept.simd_gt(primitive));
                self.t_max.store(group, wins.select(crossings.t, t_max));
                self.primitive.store(group, wins.select(primitive, kept));
                for (column, new) in self.uv.iter_mut().zip(crossings.uv) {
                    column.store(group, wins.select(new, column.load(simd, group)));
                }
                let front = wins.select(crossings.front.to_vector(), self.front.load(simd, group));
                self.front.store(group, front);
            }
        }
    }

    /// Ends the visits of `rays` to the shapes in their `slots`.
    #[inline(always)]
    pub fn leave<S: Simd>(
        &self,
        simd: S,
        findings: &mut Findings<'_>,
        rays: RaySet,
        (records, slots): (&[ShapeRecord], &Column<u32>),
    ) {
        if findings.wish.interest == Interest::Every {
            return findings.leave_meshes(rays, None);
        }
        let mut with_hits = RaySet::default();
        for group in rays.groups::<S>() {
            let primitives: S::u32s = self.primitive.load(simd, group);
            with_hits.add::<S>(group, primitives.simd_ne(NO_TRIANGLE).to_bitmask());
        }
        if !with_hits.is_empty() {
            findings.leave_meshes(with_hits, Some(Firsts { visits: self, records, slots }));
        }
    }

    /// The hit that a ray has kept, on `shape`.
    #[inline(always)]
    pub fn first_hit(&self, ray: usize, shape: &ShapeRecord) -> Hit {
        let uv = [self.uv[0][ray], self.uv[1][ray]];
        let crossing = Crossing { t: self.t_max[ray], uv, front: self.front[ray] != 0 };
        Hit::from_crossing(shape.id, shape.order, self.primitive[ray], crossing)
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

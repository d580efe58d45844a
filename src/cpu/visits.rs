//! The state of a wave's rays inside placed meshes, which packets and wavefronts share.
//!
//! A visit is one ray's search of one mesh. [`Visits::enter`] takes the ray into the mesh's space,
//! where `t` means the same. [`Visits::take`] then keeps its nearest hit in columns, so that
//! [`Visits::leave`] calls the collector only once. A query for every hit gets each as it is found.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::collect::{Interest, NOWHERE};
use super::columns::{Column, RayColumns, RaySet, Vectors};
use super::findings::{Findings, Firsts, TriangleHits};
use super::lanes::{RayLanes, dot, max_abs, set_bits, splat3};
use super::search::{Search, takes};
use super::sheared_lanes::{CrossingLanes, ShearedColumns};
use super::slabs::Slabs;
use super::wave::Wave;
use crate::geometry::{Crossing, OpenEnds};
use crate::scene::record::{MeshFrame, ShapeRecord};
use crate::scene::{Hit, Margins, Meeting, Mesh, MeshRay, TrianglePack};

const NO_TRIANGLE: u32 = u32::MAX;

/// The placed meshes that a wave's rays are in, and where their hits go.
pub struct Hosts<'a, 'w> {
    pub search: &'a Search<'a>,
    pub findings: &'a mut Findings<'w>,
    pub slots: &'a Column<u32>,
}

impl<'a> Hosts<'a, '_> {
    #[inline(always)]
    fn of(&self, ray: usize) -> (&'a ShapeRecord, &'a Mesh) {
        let (store, slot) = (self.search.store, self.slots[ray]);
        (&store.records[slot as usize], store.mesh(slot))
    }

    /// Offers a ray its hit on a triangle, and returns how far it has yet to look.
    #[inline(never)]
    fn offer(&mut self, ray: usize, hit: (u32, Crossing)) -> f32 {
        self.findings.offer_triangle(ray, self.of(ray), hit)
    }
}

#[derive(Default)]
pub struct Visits {
    pub slabs: Slabs,
    pub sheared: ShearedColumns,
    pub main_axis: Column<u32>,
    /// As in [`Margins`].
    pub slack: Column<f32>,
    /// Negative for a ray that is in no mesh, or is done with it.
    pub t_max: Column<f32>,
    /// Unless every hit is wanted, the first so far. It is at `t_max`.
    kept: TriangleHits,
}

impl Visits {
    /// Starts a visit to `shape` for those of `rays` that may hit it, and returns them.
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
            let (frame, world) = (shape.mesh_frame(), wave.rays.load(simd, group));
            let local = localize(simd, frame, &world);
            let margins = margins(
                simd,
                frame,
                (wave.open_ends, wave.length.load(simd, group)),
                [&world, &local],
            );
            let lanes = rays.lanes::<S>(group) & filters.wanting(shape.layers, shape.id);
            let t_max = findings.t_maxes_for(simd, group, shape.order);
            inside
                .add::<S>(group, self.start(simd, (wave, group, lanes), (&local, margins), t_max));
        }
        inside
    }

    /// Starts visits for rays that are already in their meshes' spaces, and whose `t_max` is set.
    #[inline(always)]
    pub fn enter_as_they_are<S: Simd>(
        &mut self,
        simd: S,
        (local, margins): (&RayColumns, &Vectors),
        wave: &Wave,
        rays: RaySet,
    ) -> RaySet {
        let mut inside = RaySet::default();
        for group in rays.groups::<S>() {
            let (lanes, local) = (rays.lanes::<S>(group), local.load(simd, group));
            let ([blur, slack, reach], t_max) =
                (margins.load(simd, group), self.t_max.load(simd, group));
            let local = (&local, Margins { blur, slack, reach });
            inside.add::<S>(group, self.start(simd, (wave, group, lanes), local, t_max));
        }
        inside
    }

    #[inline(always)]
    fn start<S: Simd>(
        &mut self,
        simd: S,
        (wave, group, lanes): (&Wave, usize, u64),
        (local, margins): (&RayLanes<S>, Margins<S::f32s>),
        t_max: S::f32s,
    ) -> u64 {
        let live = S::mask32s::from_bitmask(simd, lanes) & local.is_valid() & t_max.simd_ge(0.0);
        self.t_max.store(group, live.select(t_max, S::f32s::splat(simd, NOWHERE)));
        self.slabs.store(simd, group, local, wave.t_min.load(simd, group), Some(margins.blur));
        let axes = self.sheared.store(simd, group, local, (margins, wave.length.load(simd, group)));
        self.main_axis.store(group, axes.numbers());
        self.slack.store(group, margins.slack);
        self.kept.primitive.store(group, S::u32s::splat(simd, NO_TRIANGLE));
        live.to_bitmask()
    }

    /// Keeps a ray's hit, or passes it on if every one is wanted. It must have been within the ray's
    /// range, which may have shrunk since.
    #[inline(always)]
    pub fn take(
        &mut self,
        ray: usize,
        hit: (u32, Crossing),
        interest: Interest,
        hosts: &mut Hosts<'_, '_>,
    ) {
        let ((primitive, Crossing { t, uv, front }), kept) = (hit, &mut self.kept);
        match interest {
            _ if t > self.t_max[ray] => {}
            Interest::Every => self.t_max[ray] = hosts.offer(ray, hit),
            Interest::Any => self.stop_if(ray, true),
            // A tie goes to the lower index, so the order of traversal does not show.
            Interest::First if t < self.t_max[ray] || primitive < kept.primitive[ray] => {
                (self.t_max[ray], kept.primitive[ray], kept.front[ray]) =
                    (t, primitive, front.into());
                [kept.uv[0][ray], kept.uv[1][ray]] = uv;
            }
            Interest::First => {}
        }
    }

    /// Applies the scalar rules to a ray that passes close to a triangle's edge, or has an end close
    /// to its plane.
    #[inline(never)]
    pub fn settle(
        &mut self,
        ray: usize,
        triangle @ (pack, lane): (&TrianglePack, usize),
        hosts: &mut Hosts<'_, '_>,
    ) {
        let ((shape, mesh), Findings { wave, wish, .. }) = (hosts.of(ray), &*hosts.findings);
        let (range, interest) = ([wave.t_min[ray], wave.t_max[ray]], wish.interest);
        let own =
            MeshRay::new(mesh.0.tree(), shape.mesh_frame(), (&wave.rays.get(ray), wave.ends(ray)));
        match own
            .meet(triangle, wish.near_misses)
            .filter(|it| takes(&it.0, range, hosts.search.culls(shape)))
        {
            Some((crossing, Meeting::Hit)) => {
                self.take(ray, (pack.indices[lane], crossing), interest, hosts)
            }
            Some((crossing, Meeting::NearMiss)) => {
                let hit = Hit::from_crossing(shape.id, shape.order, pack.indices[lane], crossing);
                hosts.findings.offer_near_miss(ray, hit);
                self.stop_if(
                    ray,
                    interest == Interest::Any && hosts.findings.horizons.t[ray] < 0.0,
                );
            }
            None => {}
        }
    }

    /// Ends the search of a ray that wants any hit, if it has one. Triangle 0 stands for that hit.
    #[inline(always)]
    pub fn stop_if(&mut self, ray: usize, is_hit: bool) {
        self.t_max[ray] = select_unpredictable(is_hit, NOWHERE, self.t_max[ray]);
        self.kept.primitive[ray] = select_unpredictable(is_hit, 0, self.kept.primitive[ray]);
    }

    /// [`Visits::stop_if`] for each lane of a group.
    #[inline(always)]
    pub fn stop<S: Simd>(&mut self, simd: S, group: usize, are_hit: S::mask32s) {
        let (t_max, kept) = (self.t_max.load(simd, group), self.kept.primitive.load(simd, group));
        self.t_max.store(group, are_hit.select(S::f32s::splat(simd, NOWHERE), t_max));
        self.kept.primitive.store(group, are_hit.select(S::u32s::splat(simd, 0), kept));
    }

    /// [`Visits::take`] for the lanes of a group that are `taken`.
    #[inline(always)]
    pub fn take_all<S: Simd>(
        &mut self,
        simd: S,
        (group, taken): (usize, S::mask32s),
        (primitive, crossings): (S::u32s, &CrossingLanes<S>),
        interest: Interest,
        hosts: &mut Hosts<'_, '_>,
    ) {
        match interest {
            Interest::Every => {
                for lane in set_bits(taken.to_bitmask()) {
                    let ray = group * S::f32s::LEN + lane;
                    self.t_max[ray] = hosts.offer(ray, (primitive[lane], crossings.get(lane)));
                }
            }
            Interest::Any => self.stop(simd, group, taken),
            Interest::First => {
                let (t_max, kept): (_, S::u32s) =
                    (self.t_max.load(simd, group), self.kept.primitive.load(simd, group));
                let wins = taken & (crossings.t.simd_lt(t_max) | kept.simd_gt(primitive));
                self.t_max.store(group, wins.select(crossings.t, t_max));
                self.kept.primitive.store(group, wins.select(primitive, kept));
                for (column, new) in self.kept.uv.iter_mut().zip(crossings.uv) {
                    column.store(group, wins.select(new, column.load(simd, group)));
                }
                let front = self.kept.front.load(simd, group);
                self.kept.front.store(group, wins.select(crossings.front.to_vector(), front));
            }
        }
    }

    /// Ends the visits of `rays` to the shapes in their `slots`, and offers the hits that were kept.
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
            let primitives: S::u32s = self.kept.primitive.load(simd, group);
            with_hits.add::<S>(group, primitives.simd_ne(NO_TRIANGLE).to_bitmask());
        }
        if !with_hits.is_empty() {
            let firsts = Firsts { t: &self.t_max, hits: &self.kept, records, slots };
            findings.leave_meshes(with_hits, Some(firsts));
        }
    }
}

/// [`MeshFrame::localize`] for each lane, with the same bits.
#[inline(always)]
pub fn localize<S: Simd>(simd: S, frame: &MeshFrame, rays: &RayLanes<S>) -> RayLanes<S> {
    let ([a, b, c], [x, y, z]) = (&frame.rows, rays.origin);
    let (offset, d) = ([x - a[3], y - b[3], z - c[3]], &rays.direction);
    let [a, b, c] = &[splat3(simd, a), splat3(simd, b), splat3(simd, c)];
    RayLanes {
        origin: [dot(a, &offset), dot(b, &offset), dot(c, &offset)],
        direction: [dot(a, d), dot(b, d), dot(c, d)],
        t_max: rays.t_max,
    }
}

/// [`Margins::new`] for each lane.
#[inline(always)]
pub fn margins<S: Simd>(
    simd: S,
    frame: &MeshFrame,
    (open_ends, length): (OpenEnds, S::f32s),
    [world, local]: [&RayLanes<S>; 2],
) -> Margins<S::f32s> {
    let &MeshFrame { rows: [a, b, c], magnitude, gain, placed, is_moved, .. } = frame;
    let ([x, y, z], zero) = (world.origin, S::f32s::splat(simd, 0.0));
    // Rounding grows with the origin's offset, magnified into the mesh, and with the placement.
    let (own, distance) = (max_abs(&[x - a[3], y - b[3], z - c[3]]) * gain, max_abs(&local.origin));
    let (blur, reach) = (own + placed * is_moved, own + (placed + 2.0 * magnitude));
    let reach = match open_ends {
        OpenEnds::Neither => zero,
        // A start that is well beyond the mesh's largest coordinate cannot lie on it.
        OpenEnds::Start => {
            distance.simd_le(reach * Margins::BEYOND + magnitude).select(reach, zero)
        }
        // The far end adds the ray's length.
        OpenEnds::Both => reach + max_abs(&world.direction) * gain * length,
    };
    Margins { blur, slack: (blur + distance + magnitude) * Margins::SLACK, reach }
}

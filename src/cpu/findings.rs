//! What the rays of a wave have found so far, and so how far each has yet to look.

use fearless_simd::prelude::*;

use super::collect::{Collector, HorizonLanes, NOWHERE, Wish};
use super::columns::{Column, RaySet, WAVE};
use super::rect_lanes::RectHits;
use super::search::Search;
use super::wave::Wave;
use crate::cancel::Lookout;
use crate::geometry::{Crossing, Ends, Ray};
use crate::scene::record::ShapeRecord;
use crate::scene::{Hit, Mesh};

/// Each ray's [`Collector::horizon`], within its range.
#[derive(Default)]
pub struct Horizons {
    pub t: Column<f32>,
    order: Column<i32>,
}

impl Horizons {
    #[inline(always)]
    fn set(&mut self, wave: &Wave, ray: usize, (order, t): (i32, f32)) {
        let end = wave.t_max[ray];
        (self.t[ray], self.order[ray]) = (if t < end { t } else { end }, order);
    }
}

/// A wave's collectors with their type hidden, so that all queries share one copy of the traversal.
/// Methods that take one ray return that ray's horizon.
pub trait Collectors {
    /// Also says whether draw order limits the search.
    fn start(&self, wave: &Wave, horizons: &mut Horizons) -> (Wish, bool);
    fn offer(&mut self, ray: usize, shape: &ShapeRecord, crossing: &Crossing) -> (i32, f32);
    fn offer_group(
        &mut self,
        wave: &Wave,
        horizons: &mut Horizons,
        shape: &ShapeRecord,
        hits: &RectHits<'_>,
    );
    fn offer_triangle(
        &mut self,
        ray: usize,
        on: (&ShapeRecord, &Mesh),
        hit: &(u32, Crossing),
    ) -> (i32, f32);
    fn offer_near_miss(&mut self, ray: usize, hit: Hit) -> (i32, f32);
    fn offer_collider(
        &mut self,
        ray: usize,
        search: &Search<'_>,
        shape: &ShapeRecord,
        line: (&Ray, Ends, [f32; 2]),
    ) -> (i32, f32);
    /// Ends the visits of `rays` to their meshes. Each is first offered its hit in `firsts`.
    fn leave_meshes(
        &mut self,
        wave: &Wave,
        horizons: &mut Horizons,
        rays: RaySet,
        firsts: Option<Firsts<'_>>,
    );
}

/// A hit on a triangle for each ray, without its `t`.
#[derive(Default)]
pub struct TriangleHits {
    pub primitive: Column<u32>,
    pub uv: [Column<f32>; 2],
    pub front: Column<i32>,
}

/// Each ray's first hit on the mesh that it is in.
#[derive(Clone, Copy)]
pub struct Firsts<'a> {
    pub t: &'a Column<f32>,
    pub hits: &'a TriangleHits,
    pub records: &'a [ShapeRecord],
    pub slots: &'a Column<u32>,
}

impl Firsts<'_> {
    #[inline(always)]
    fn hit(&self, ray: usize) -> Hit {
        let TriangleHits { primitive, uv: [u, v], front } = self.hits;
        let shape = &self.records[self.slots[ray] as usize];
        let crossing = Crossing { t: self.t[ray], uv: [u[ray], v[ray]], front: front[ray] != 0 };
        Hit::from_crossing(shape.id, shape.order, primitive[ray], crossing)
    }
}

#[inline(always)]
fn tell<C: Collector>(
    collectors: &mut [C; WAVE],
    ray: usize,
    tell: impl FnOnce(&mut C),
) -> (i32, f32) {
    let collector = &mut collectors[ray % WAVE];
    tell(collector);
    horizon(collector)
}

#[inline(always)]
fn horizon(collector: &impl Collector) -> (i32, f32) {
    let (order, t) = collector.horizon();
    (order.unwrap_or(0), t)
}

impl<C: Collector> Collectors for [C; WAVE] {
    fn start(&self, wave: &Wave, horizons: &mut Horizons) -> (Wish, bool) {
        (0..WAVE).for_each(|ray| horizons.set(wave, ray, horizon(&self[ray])));
        let wish = Wish {
            interest: self[0].interest(),
            nearest_first: C::WANTS_NEAREST_FIRST,
            near_misses: C::TAKES_NEAR_MISSES,
        };
        (wish, self[0].horizon().0.is_some())
    }

    #[inline(always)]
    fn offer(&mut self, ray: usize, shape: &ShapeRecord, crossing: &Crossing) -> (i32, f32) {
        tell(self, ray, |it| it.offer(Hit::from_crossing(shape.id, shape.order, 0, *crossing)))
    }

    fn offer_group(
        &mut self,
        wave: &Wave,
        horizons: &mut Horizons,
        shape: &ShapeRecord,
        hits: &RectHits<'_>,
    ) {
        for (ray, crossing) in hits.iter() {
            horizons.set(wave, ray, self.offer(ray, shape, &crossing));
        }
    }

    fn offer_triangle(
        &mut self,
        ray: usize,
        (shape, mesh): (&ShapeRecord, &Mesh),
        &(primitive, crossing): &(u32, Crossing),
    ) -> (i32, f32) {
        let hit = Hit::from_crossing(shape.id, shape.order, primitive, crossing);
        tell(self, ray, |it| it.offer_on_mesh(hit, mesh))
    }

    fn offer_near_miss(&mut self, ray: usize, hit: Hit) -> (i32, f32) {
        tell(self, ray, |it| it.offer_near_miss(hit))
    }

    fn offer_collider(
        &mut self,
        ray: usize,
        search: &Search<'_>,
        shape: &ShapeRecord,
        (line, ends, range): (&Ray, Ends, [f32; 2]),
    ) -> (i32, f32) {
        tell(self, ray, |it| search.offer_collider(shape, (line, ends), range, it))
    }

    fn leave_meshes(
        &mut self,
        wave: &Wave,
        horizons: &mut Horizons,
        rays: RaySet,
        firsts: Option<Firsts<'_>>,
    ) {
        for ray in rays.iter() {
            let horizon = tell(
                self,
                ray,
                #[inline(always)]
                |it| {
                    if let Some(firsts) = firsts {
                        it.offer_on_body(firsts.hit(ray));
                    }
                    it.leave_body();
                },
            );
            horizons.set(wave, ray, horizon);
        }
    }
}

pub struct Findings<'w> {
    pub wave: &'w Wave,
    pub horizons: &'w mut Horizons,
    collectors: &'w mut dyn Collectors,
    /// Whether draw order limits the search.
    pub by_order: bool,
    pub wish: Wish,
    pub lookout: &'w Lookout<'w>,
}

impl<'w> Findings<'w> {
    #[inline(always)]
    pub fn new(
        wave: &'w Wave,
        horizons: &'w mut Horizons,
        collectors: &'w mut dyn Collectors,
        lookout: &'w Lookout<'w>,
    ) -> Self {
        let (wish, by_order) = collectors.start(wave, horizons);
        Self { wave, horizons, wish, collectors, by_order, lookout }
    }

    /// Offers a ray its hit on a rectangle.
    #[inline(always)]
    pub fn offer(&mut self, ray: usize, shape: &ShapeRecord, crossing: &Crossing) {
        self.horizons.set(self.wave, ray, self.collectors.offer(ray, shape, crossing));
    }

    #[inline(always)]
    pub fn offer_group(&mut self, shape: &ShapeRecord, hits: &RectHits<'_>) {
        self.collectors.offer_group(self.wave, self.horizons, shape, hits);
    }

    /// Offers a ray one of its hits on a mesh, and returns how far it has yet to look there.
    #[inline(always)]
    pub fn offer_triangle(
        &mut self,
        ray: usize,
        on: (&ShapeRecord, &Mesh),
        hit: (u32, Crossing),
    ) -> f32 {
        self.horizons.set(self.wave, ray, self.collectors.offer_triangle(ray, on, &hit));
        self.t_max_for(ray, on.0.order)
    }

    pub fn offer_near_miss(&mut self, ray: usize, hit: Hit) {
        self.horizons.set(self.wave, ray, self.collectors.offer_near_miss(ray, hit));
    }

    #[inline(always)]
    pub fn offer_collider(&mut self, ray: usize, search: &Search<'_>, shape: &ShapeRecord) {
        let range = [self.wave.t_min[ray], self.t_max_for(ray, shape.order)];
        let horizon = self.collectors.offer_collider(
            ray,
            search,
            shape,
            (&self.wave.rays.get(ray), self.wave.ends(ray), range),
        );
        self.horizons.set(self.wave, ray, horizon);
    }

    #[inline(always)]
    pub fn leave_meshes(&mut self, rays: RaySet, firsts: Option<Firsts<'_>>) {
        self.collectors.leave_meshes(self.wave, self.horizons, rays, firsts);
    }

    /// [`Collector::t_max_for`], within the ray's range.
    #[inline(always)]
    pub fn t_max_for(&self, ray: usize, order: i32) -> f32 {
        let (t, best) = (self.horizons.t[ray], self.horizons.order[ray]);
        match self.by_order {
            true if order > best => self.wave.t_max[ray],
            true if order < best => NOWHERE,
            _ => t,
        }
    }

    /// The same for a group.
    #[inline(always)]
    pub fn t_maxes_for<S: Simd>(&self, simd: S, group: usize, order: i32) -> S::f32s {
        let t = self.horizons.t.load(simd, group);
        if !self.by_order {
            return t;
        }
        let (t_max, best) =
            (self.wave.t_max.load(simd, group), self.horizons.order.load(simd, group));
        HorizonLanes::<S> { t, t_max, order: Some(best) }.t_max_for(order)
    }
}

//! What the rays of a wave have found so far, and so how far each has yet to look.

use fearless_simd::prelude::*;

use super::collect::{Collector, HorizonLanes, NOWHERE, Wish};
use super::columns::{Column, WAVE};
use super::wave::Wave;
use crate::geometry::Crossing;
use crate::scene::Hit;
use crate::scene::record::ShapeRecord;

/// Each ray's [`Collector::horizon`], within its range.
#[derive(Default)]
pub struct Horizons {
    pub t: Column<f32>,
    order: Column<i32>,
}

pub struct Findings<'w, C> {
    pub wave: &'w Wave,
    pub horizons: &'w mut Horizons,
    collectors: &'w mut [C; WAVE],
    /// Whether draw order limits the search.
    pub by_order: bool,
    pub wish: Wish,
}

impl<'w, C: Collector> Findings<'w, C> {
    #[inline(always)]
    pub fn new(wave: &'w Wave, horizons: &'w mut Horizons, collectors: &'w mut [C; WAVE]) -> Self {
        let by_order = collectors[0].horizon().0.is_some();
        let wish =
            Wish { interest: collectors[0].interest(), nearest_first: C::WANTS_NEAREST_FIRST };
        let mut findings = Self { wave, horizons, wish, collectors, by_order };
        (0..WAVE).for_each(|ray| findings.tell(ray, |_| {}));
        findings
    }

    /// Hands one ray's collector to `tell`, and notes its horizon afterwards.
    #[inline(always)]
    pub fn tell(&mut self, ray: usize, tell: impl FnOnce(&mut C)) {
        let collector = &mut self.collectors[ray % WAVE];
        tell(collector);
        let ((order, t), end) = (collector.horizon(), self.wave.t_max[ray]);
        self.horizons.t[ray] = if t < end { t } else { end };
        self.horizons.order[ray] = order.unwrap_or(0);
    }

    /// Offers a ray one of its hits on a mesh, and returns how far it has yet to look there.
    #[inline(always)]
    pub fn offer_triangle(
        &mut self,
        ray: usize,
        shape: &ShapeRecord,
        (primitive, crossing): (u32, Crossing),
    ) -> f32 {
        let hit = Hit::from_crossing(shape.id, shape.order, primitive, crossing);
        self.tell(ray, |collector| collector.offer_on_body(hit));
        self.t_max_for(ray, shape.order)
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

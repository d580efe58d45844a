//! What the rays of a wave have found so far, and so how far each has yet to look.

use fearless_simd::prelude::*;

use super::collect::{Collector, HorizonLanes, NOWHERE};
use super::columns::Column;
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
    collectors: &'w mut [C],
    /// Whether draw order limits the search.
    pub by_order: bool,
}

impl<'w, C: Collector> Findings<'w, C> {
    #[inline(always)]
    pub fn new(wave: &'w Wave, horizons: &'w mut Horizons, collectors: &'w mut [C]) -> Self {
        let (len, by_order) = (collectors.len(), collectors[0].horizon().0.is_some());
        let mut findings = Self { wave, horizons, collectors, by_order };
        (0..len).for_each(|ray| findings.tell(ray, |_| {}));
        findings
    }

    /// Hands one ray's collector to `tell`, and notes its horizon afterwards.
    #[inline(always)]
    pub fn tell(&mut self, ray: usize, tell: impl FnOnce(&mut C)) {
        let collector = &mut self.collectors[ray];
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

    /// Ends a ray's visit to a mesh, where it may have kept back its `first` hit.
    #[inline(always)]
    pub fn leave_mesh(&mut self, ray: usize, shape: &ShapeRecord, first: Option<(u32, Crossing)>) {
        self.tell(ray, #[inline(always)] |collector| {
            if let Some((primitive, at)) = first {
                collector.offer_on_body(Hit::from_crossing(shape.id, shape.order, primitive, at));
            }
            collector.leave_body();
        });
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
        let (t_max, best) = (self.wave.t_max.load(simd, group), self.horizons.order.load(simd, group));
        HorizonLanes::<S> { t, t_max, order: Some(best) }.t_max_for(order)
    }
}

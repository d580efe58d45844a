//! The kinds of scene query. Twin of `shaders/collect.wgsl`.

use super::answers::Answer;
use super::{Hits, QueryKind};
#[cfg(feature = "gpu")]
use super::{Readback, SceneTarget, readback::convert};
use crate::cpu::collect::{Collector, NOWHERE};
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::scene::{Hit, HitLists, Query, Sort};
use crate::verify::{Reference, Report};

/// A ray's first hit in the query's order.
pub struct Nearest {
    sort: Sort,
    best: Hit,
}

impl QueryKind for Nearest {
    type Answers = [Hit];

    const ID: u8 = 0;
    const HITS: Hits = Hits::One;
    const HAS_COUNTS: bool = false;
    const COST: f64 = 1.0;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, hits: &mut [Hit]) -> Result<()> {
        let sort = cast.query().sort();
        cast.collect(rays, hits, |best| Self { sort, best }, |found| found.best);
        Ok(())
    }

    #[cfg(feature = "gpu")]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        hits: &mut [Hit],
    ) -> Result<usize> {
        let values = bytemuck::cast_slice(from.values());
        let unfinished = convert(values, hits, |&hit| hit, Hit::is_unfinished);
        target.finish(from, &unfinished, rays, hits)
    }

    fn judge(by: &Reference, query: &Query, rays: Rays<'_>, hits: &[Hit]) -> Report {
        by.nearest(query, rays, hits)
    }
}

impl Collector for Nearest {
    const NEEDS_EVERY_PLANE: bool = false;

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        ((self.sort == Sort::Draw).then_some(self.best.order), self.best.t)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        if self.sort.compare(&hit, &self.best).is_lt() {
            self.best = hit;
        }
    }
}

impl Answer for Hit {
    fn erased(self) -> Self {
        Self::MISS
    }
}

/// Whether a ray hits anything.
pub struct Any(bool);

impl QueryKind for Any {
    type Answers = [bool];

    const ID: u8 = 1;
    const HITS: Hits = Hits::None;
    const HAS_COUNTS: bool = true;
    const COST: f64 = 1.0;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, hits: &mut [bool]) -> Result<()> {
        cast.collect(rays, hits, |first| Self(first.is_hit()), |found| found.0);
        Ok(())
    }

    #[cfg(feature = "gpu")]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        hits: &mut [bool],
    ) -> Result<usize> {
        let is_unfinished = |&count: &u32| count == Hit::COUNT_UNFINISHED;
        let unfinished = convert(from.counts(), hits, |&count| count != 0, is_unfinished);
        target.finish(from, &unfinished, rays, hits)
    }

    fn judge(by: &Reference, query: &Query, rays: Rays<'_>, hits: &[bool]) -> Report {
        by.any(query, rays, hits)
    }
}

impl Collector for Any {
    const NEEDS_EVERY_PLANE: bool = false;

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.0 { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {
        self.0 = true;
    }
}

impl Answer for bool {
    fn erased(self) -> Self {
        !self
    }
}

/// Every hit of a ray, sorted.
pub struct All;

impl QueryKind for All {
    type Answers = HitLists;

    const ID: u8 = 2;
    const HITS: Hits = Hits::List;
    const HAS_COUNTS: bool = true;
    const COST: f64 = 2.5;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, lists: &mut HitLists) -> Result<()> {
        cast.lists(rays, lists)
    }

    #[cfg(feature = "gpu")]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        lists: &mut HitLists,
    ) -> Result<usize> {
        from.lists(target, rays, lists)
    }

    fn judge(by: &Reference, query: &Query, rays: Rays<'_>, lists: &HitLists) -> Report {
        by.all(query, rays, lists)
    }
}

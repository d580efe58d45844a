//! How many hits a ray has.

use crate::cpu::collect::{Collector, Interest, NOWHERE};
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::answers::Answer;
use crate::job::kind::question;
use crate::job::{Output, PerRay, QueryKind, Scalar};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::Hit;
use crate::verify::{Report, Trial};

question! {
    /// How many hits each ray has. No list is made, and the query's `max_hits` caps nothing.
    Count -> Vec<u32>
}

impl QueryKind for Count {
    type Answers = [u32];

    const ID: u8 = 3;
    const COUNTS: Option<Output> = Some(Output::word("counts"));
    const COST: f64 = 1.5;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [u32]) -> Result<()> {
        let per_shape = cast.query().per_shape();
        let start = |_| Counter { per_shape, count: 0, on_body: 0, near_misses: 0 };
        cast.share_out(rays, answers, |cast, rays, counts| {
            cast.collect(rays, counts, start, Counter::total)
        });
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut [u32],
    ) -> Result<usize> {
        target.read_counts(from, rays, answers, |count| count)
    }

    fn judge(trial: &Trial<'_>, answers: &[u32]) -> Report {
        trial.count(answers)
    }
}

impl PerRay for Count {
    type Value = u32;

    const NAME: &str = "count";
    const HELP: &str = "How many hits each ray has";
    const COLUMN: &str = "count";
    const SCALAR: Scalar = Scalar::U32;
    const SETTINGS: &[&str] = &["per_shape"];
    const OF_LIST: Option<fn(&[Hit]) -> u32> = Some(|hits| hits.len() as u32);
    const NOTHING: u32 = 0;

    fn merge(kept: u32, found: u32, _: f64) -> u32 {
        kept.saturating_add(found)
    }
}

impl Answer for u32 {
    fn erased(self) -> Self {
        !self
    }
}

struct Counter {
    per_shape: bool,
    count: u32,
    on_body: u32,
    /// A bit for each of the [near misses](crate::cpu::collect::NearMisses) that a list would keep.
    near_misses: u8,
}

impl Counter {
    fn total(&self) -> u32 {
        if self.count > 0 { self.count } else { self.near_misses.count_ones() }
    }
}

impl Collector for Counter {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        if self.per_shape { Interest::Any } else { Interest::Every }
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.per_shape && self.on_body > 0 { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {
        self.count += 1;
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        self.near_misses |= 1 << u8::from(!hit.is_front() && !self.per_shape);
    }

    #[inline(always)]
    fn offer_on_body(&mut self, _: Hit) {
        self.on_body += 1;
    }

    #[inline(always)]
    fn leave_body(&mut self) {
        let on_body = std::mem::take(&mut self.on_body);
        self.count =
            self.count.saturating_add(if self.per_shape { on_body.min(1) } else { on_body });
    }
}

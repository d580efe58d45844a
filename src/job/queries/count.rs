//! How many hits a ray has, and what that says of where it starts.

use crate::cpu::collect::{Collector, Interest, NOWHERE};
use crate::cpu::scene::SceneCast;
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::job::answers::Answer;
use crate::job::{Counts, Hits, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::{Hit, Query};
use crate::verify::{Report, Trial};

/// The length of a ray's whole list.
pub struct Count;

impl QueryKind for Count {
    type Answers = [u32];

    const ID: u8 = 3;
    const HITS: Hits = Hits::None;
    const COUNTS: Counts = Counts::PerRay;
    const COST: f64 = 1.5;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [u32]) -> Result<()> {
        let rule = if cast.query().per_shape() { Rule::PerShape } else { Rule::PerHit };
        cast.share_out(rays, answers, |cast, rays, counts| rule.count(cast, rays, counts));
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

impl Answer for u32 {
    fn erased(self) -> Self {
        !self
    }
}

/// Whether a ray crosses some one mesh or collider an odd number of times.
pub struct Inside;

impl QueryKind for Inside {
    type Answers = [bool];

    const ID: u8 = 4;
    const HITS: Hits = Hits::None;
    const COUNTS: Counts = Counts::PerRay;
    const COST: f64 = 1.5;

    fn check(query: &Query, _: bool) -> Result<(), Flaw> {
        if query.cull_back() {
            return Err(Flaw::new(
                "cull_back",
                "is set, but an inside test needs both faces; unset it",
            ));
        }
        Ok(())
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [bool]) -> Result<()> {
        cast.share_out(rays, answers, |cast, rays, answers| {
            let mut odd_bodies = vec![0; answers.len()];
            Rule::OddBody.count(cast, rays, &mut odd_bodies);
            answers.iter_mut().zip(odd_bodies).for_each(|(answer, odd)| *answer = odd != 0);
        });
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut [bool],
    ) -> Result<usize> {
        target.read_counts(from, rays, answers, |count| count != 0)
    }

    fn judge(trial: &Trial<'_>, answers: &[bool]) -> Report {
        trial.inside(answers)
    }
}

/// What adds one to a count.
#[derive(Clone, Copy, PartialEq)]
enum Rule {
    PerHit,
    PerShape,
    /// The first mesh or collider that is crossed an odd number of times.
    OddBody,
}

impl Rule {
    fn count(self, cast: &SceneCast<'_>, rays: Rays<'_>, counts: &mut [u32]) {
        cast.collect(rays, counts, |_| Counter { rule: self, count: 0, on_body: 0 }, |it| it.count);
    }
}

struct Counter {
    rule: Rule,
    count: u32,
    on_body: u32,
}

impl Collector for Counter {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        if self.rule == Rule::PerShape { Interest::Any } else { Interest::Every }
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        let has_enough = match self.rule {
            Rule::PerHit => false,
            Rule::PerShape => self.on_body > 0,
            Rule::OddBody => self.count > 0,
        };
        (None, if has_enough { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {
        self.count += u32::from(self.rule != Rule::OddBody);
    }

    #[inline(always)]
    fn offer_on_body(&mut self, _: Hit) {
        self.on_body += 1;
    }

    #[inline(always)]
    fn leave_body(&mut self) {
        let on_body = std::mem::take(&mut self.on_body);
        self.count = self.count.saturating_add(match self.rule {
            Rule::PerHit => on_body,
            Rule::PerShape => on_body.min(1),
            Rule::OddBody => on_body % 2,
        });
    }
}

//! Whether a ray hits anything.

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
    /// Whether each ray hits anything. It stops at the first hit found, so it is the fastest question.
    Any -> Vec<bool>
}

struct Found(bool);

impl Any {
    pub(super) fn cast_on_this_thread(cast: &SceneCast<'_>, rays: Rays<'_>, hits: &mut [bool]) {
        cast.collect(rays, hits, |first| Found(first.is_hit()), |found| found.0);
    }
}

impl QueryKind for Any {
    type Answers = [bool];

    const ID: u8 = 1;
    const COUNTS: Option<Output> = Some(Output::word("found"));
    const COST: f64 = 1.0;
    const SWEEPS: bool = true;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, hits: &mut [bool]) -> Result<()> {
        cast.any(rays, hits, Self::cast_on_this_thread);
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        hits: &mut [bool],
    ) -> Result<usize> {
        target.read_counts(from, rays, hits, |count| count != 0)
    }

    fn judge(trial: &Trial<'_>, hits: &[bool]) -> Report {
        trial.any(hits)
    }
}

impl PerRay for Any {
    type Value = bool;

    const NAME: &str = "any";
    const HELP: &str = "Whether each ray hits anything";
    const COLUMN: &str = "hit";
    const SCALAR: Scalar = Scalar::Flag;
    const SETTINGS: &[&str] = &["sum", "radius"];
    const NOTHING: bool = false;

    fn merge(kept: bool, found: bool, _: f64) -> bool {
        kept | found
    }
}

impl Collector for Found {
    const NEEDS_EVERY_PLANE: bool = false;
    const WANTS_NEAREST_FIRST: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::Any
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, if self.0 { NOWHERE } else { f32::MAX })
    }

    #[inline(always)]
    fn offer(&mut self, _: Hit) {
        self.0 = true;
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        self.offer(hit);
    }
}

impl Answer for bool {
    fn erased(self) -> Self {
        !self
    }
}

//! How far away a ray's first hit is.

use super::nearest::FirstHit;
use crate::cpu::collect::Collector;
use crate::cpu::scene::SceneCast;
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::job::kind::question;
use crate::job::{Output, PerRay, QueryKind, Scalar};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::{Hit, Query, Sort};
use crate::verify::{Report, Trial};

question! {
    /// The `t` of each ray's nearest hit, or infinity for a miss. A GPU sends back 4 bytes a ray.
    Ranges -> Vec<f32>
}

impl QueryKind for Ranges {
    type Answers = [f32];

    const ID: u8 = 6;
    const COUNTS: Option<Output> = Some(Output::word("ranges"));
    const COST: f64 = 1.0;
    const SWEEPS: bool = true;

    fn check(query: &Query) -> Result<(), Flaw> {
        match query.sort() {
            Sort::Distance => Ok(()),
            Sort::Draw => Err(Flaw::new(
                "sort",
                "is by draw order, which a range has none of; ask for the nearest hit",
            )),
        }
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, ranges: &mut [f32]) -> Result<()> {
        let range = |hit: Hit| if hit.is_hit() { hit.t } else { Self::NOTHING };
        let start = |on_a_plane| {
            let mut first = FirstHit::new(Sort::Distance);
            first.offer(on_a_plane);
            first
        };
        cast.first_hits(rays, ranges, range, |cast, rays, ranges| {
            cast.collect(rays, ranges, start, |first| range(first.hit()));
        });
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        ranges: &mut [f32],
    ) -> Result<usize> {
        target.read_counts(from, rays, ranges, f32::from_bits)
    }

    fn judge(trial: &Trial<'_>, ranges: &[f32]) -> Report {
        trial.ranges(ranges)
    }
}

impl PerRay for Ranges {
    type Value = f32;

    const NAME: &str = "range";
    const HELP: &str = "How far away each ray's first hit is, or inf";
    const COLUMN: &str = "t";
    const SCALAR: Scalar = Scalar::F32;
    const SETTINGS: &[&str] = &["radius"];
    const NOTHING: f32 = f32::INFINITY;

    fn merge(kept: f32, found: f32, slide: f64) -> f32 {
        let t = (slide + f64::from(found)) as f32;
        if found.is_finite() { kept.min(t).min(f32::MAX) } else { kept }
    }
}

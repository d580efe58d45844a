//! How many of each origin's rays hit anything, and their weight.

use super::Any;
use crate::cpu::scene::SceneCast;
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::job::{Counts, Hits, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget, TypedTarget};
use crate::scene::Query;
use crate::scene::sum::Totals;
#[cfg(own_device)]
use crate::scene::sum::{DeviceTotal, Total};
use crate::verify::{Report, Trial};

pub struct Sums;

impl QueryKind for Sums {
    type Answers = Totals;

    const ID: u8 = 5;
    const HITS: Hits = Hits::None;
    const COUNTS: Counts = Counts::PerOrigin;
    const COST: f64 = 0.5;

    fn check(_: &Query, is_fan: bool) -> Result<(), Flaw> {
        let problem = "are not a fan, but a sum is over each origin of one; make them with `fan`";
        if is_fan { Ok(()) } else { Err(Flaw::new("rays", problem)) }
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, totals: &mut Totals) -> Result<()> {
        cast.sums(rays, totals, Any::cast_on_this_thread);
        Ok(())
    }

    /// An origin with an unfinished ray has all of its rays cast again.
    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        totals: &mut Totals,
    ) -> Result<usize> {
        let Some(fan) = rays.as_fan() else { return Ok(0) };
        let written: &[DeviceTotal] = bytemuck::cast_slice(from.counts());
        let (mut exact, mut on_cpu) = (written.iter().map(Total::from).collect::<Vec<_>>(), 0);
        let rows: Vec<usize> =
            (0..written.len()).filter(|&i| written[i].is_unfinished != 0).collect();
        let mut redone = Totals::default();
        if let Some(&first) = rows.first() {
            let again = fan.gather(rays.filters, &rows);
            on_cpu = from.finish(&mut *target.batch(again.as_rays(), &mut redone))?;
            // Only a part of one row, which is alone in its chunk, has yet to be added to.
            exact[first] = redone.first();
        }
        let mut own = Totals::new(&exact, fan.ends_within_a_row());
        rows.iter().zip(redone.sums).for_each(|(&row, sum)| own.sums[row] = sum);
        totals.append(&own);
        Ok(on_cpu)
    }

    fn judge(trial: &Trial<'_>, totals: &Totals) -> Report {
        trial.sum(&totals.sums)
    }
}

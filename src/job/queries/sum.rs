//! How many of each origin's rays hit anything, and their weight.

use super::Any;
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::answers::Answer;
use crate::job::kind::question;
use crate::job::{Input, Output, Per, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget, TypedTarget};
use crate::scene::Sum;
#[cfg(own_device)]
use crate::scene::sum::Total;
use crate::scene::sum::{DeviceTotal, Totals};
use crate::verify::{Report, Trial};

question! {
    /// For each origin of a [fan](Rays::fan), how many of its rays hit anything, and their weight.
    ///
    /// No ray's own answer is kept, and sums do not depend on the order in which rays are cast.
    Sums -> Vec<Sum>
}

impl QueryKind for Sums {
    type Answers = Totals;

    const ID: u8 = 5;
    const INPUT: Input = Input::Fan;
    const COUNTS: Option<Output> =
        Some(Output { name: "totals", stride: size_of::<DeviceTotal>(), per: Per::Origin });
    const COST: f64 = 0.5;
    const SWEEPS: bool = true;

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

    fn judge(trial: &Trial<'_>, sums: &[Sum]) -> Report {
        trial.sum(sums)
    }
}

impl Answer for Sum {
    fn erased(self) -> Self {
        Self::new(!self.hits(), f32::NAN)
    }
}

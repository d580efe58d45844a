//! How many of each origin's rays hit anything, and their weight.

use super::Any;
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::answers::Answer;
use crate::job::kind::question;
use crate::job::{Input, Output, Per, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::Sum;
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

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        totals: &mut Totals,
    ) -> Result<usize> {
        target.read_totals(from, rays, totals)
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

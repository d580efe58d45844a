//! Every hit of a ray, sorted.

use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::kind::question;
use crate::job::{Output, Per, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::HitLists;
use crate::verify::{Report, Trial};

question! {
    /// Every hit of each ray, sorted, coplanar ones included: Unity's `RaycastAll`. Nothing is cut
    /// unless the query sets `max_hits`.
    All -> HitLists
}

impl QueryKind for All {
    type Answers = HitLists;

    const ID: u8 = 2;
    const HITS: Option<Output> = Some(Output { per: Per::ListedHit, ..Output::HIT });
    const COUNTS: Option<Output> = Some(Output::word("counts"));
    const COST: f64 = 2.5;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, lists: &mut HitLists) -> Result<()> {
        cast.lists(rays, lists)
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        lists: &mut HitLists,
    ) -> Result<usize> {
        from.lists(target, rays, lists)
    }

    fn judge(trial: &Trial<'_>, lists: &HitLists) -> Report {
        trial.all(lists, None)
    }
}

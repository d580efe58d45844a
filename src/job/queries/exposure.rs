//! How much light reaches each origin of a fan.

use super::Any;
use crate::cpu::scene::SceneCast;
use crate::cpu::transmission::Transmission;
use crate::error::{Flaw, Result};
use crate::geometry::{Facing, Rays};
use crate::job::kind::question;
use crate::job::{Input, Output, QueryKind, Sums};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget};
use crate::scene::Query;
use crate::scene::sum::Totals;
use crate::verify::{Report, Trial};

question! {
    /// For each origin of a [fan](Rays::fan), the sum over its directions of weight × facing × transmitted.
    ///
    /// *Transmitted* is the share of light that gets past every shape: the product of their
    /// [transmittances](crate::Shape::with_transmittance), once for each stretch within a closed shell or
    /// a collider, and once for each crossing of anything else.
    ///
    /// *Facing* is 1, unless it is asked [`with_normals`](Self::with_normals) or
    /// [`with_cosine`](Self::with_cosine). The directions are then fixed in the world, and each origin's
    /// [normal](crate::FanOrigin::facing) says which of them are above its surface.
    ///
    /// ```
    /// use planecast::{Caster, Collider, FanDirections, FanOrigin, Rays, Scene, Transform, ask};
    ///
    /// let mut scene = Scene::new();
    /// let glass = Collider::Box { size: [2.0; 3] }.placed(Transform::at([0.0, 0.0, 5.0]));
    /// scene.add(glass.with_transmittance(0.6))?;
    ///
    /// let sun = FanDirections::weighted([([0.0, 0.0, 1.0], 1000.0)])?;
    /// let sensors = [1.0, -1.0].map(|up| FanOrigin::at([0.0; 3]).facing([0.0, 0.0, up]));
    /// let fan = Rays::fan(&sensors, &sun)?;
    /// assert_eq!(*Caster::new()?.cast(&scene, ask::Exposure::new().with_cosine(), fan)?, [600.0, 0.0]);
    /// # Ok::<(), planecast::Error>(())
    /// ```
    Exposure -> Vec<f32>
}

impl Exposure {
    /// Counts only the directions that are above each origin's surface.
    #[must_use]
    pub const fn with_normals(self) -> Self {
        Self(self.0.with_facing(Facing::Above))
    }

    /// Counts only those, each by its cosine with the normal, as for irradiance.
    #[must_use]
    pub const fn with_cosine(self) -> Self {
        Self(self.0.with_facing(Facing::Cosine))
    }

    /// Finds the share of light that each ray transmits, on this thread.
    pub(crate) fn transmit(cast: &SceneCast<'_>, rays: Rays<'_>, shares: &mut [f32]) {
        let store = cast.scene.store();
        if store.transparent == 0 {
            let mut hits = vec![false; shares.len()];
            Any::cast_on_this_thread(cast, rays, &mut hits);
            return shares.iter_mut().zip(hits).for_each(|(share, hit)| *share = (!hit).into());
        }
        let mut found = vec![Transmission::new(store); shares.len()];
        cast.collect(rays, &mut found, |_| Transmission::new(store), Transmission::clone);
        for (index, (share, found)) in shares.iter_mut().zip(found).enumerate() {
            *share = found.share(|| rays.at(index));
        }
    }
}

impl QueryKind for Exposure {
    type Answers = Totals<f32>;

    const ID: u8 = 7;
    const INPUT: Input = Input::Fan;
    const COUNTS: Option<Output> = Sums::COUNTS;
    const COST: f64 = Sums::COST;

    fn check(query: &Query) -> Result<(), Flaw> {
        let problem = "is set, but both faces of a shape cast shadows; unset it";
        if query.cull_back() { Err(Flaw::new("cull_back", problem)) } else { Ok(()) }
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, totals: &mut Totals<f32>) -> Result<()> {
        cast.exposures(rays, totals, Self::transmit);
        Ok(())
    }

    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        totals: &mut Totals<f32>,
    ) -> Result<usize> {
        target.read_totals(from, rays, totals)
    }

    fn judge(trial: &Trial<'_>, exposures: &[f32]) -> Report {
        trial.exposure(exposures)
    }
}

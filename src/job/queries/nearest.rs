//! A ray's first hit, with or without its normal.

use crate::blocks::for_each_block;
use crate::cpu::collect::{Collector, Interest};
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::answers::Answer;
use crate::job::kind::question;
use crate::job::{Answers, Output, QueryKind};
#[cfg(own_device)]
use crate::job::{Readback, SceneTarget, readback::convert};
use crate::scene::{Hit, Scene, Sort};
use crate::verify::{Report, Trial};

question! {
    /// Each ray's first hit in the query's order, or [`Hit::MISS`].
    Nearest -> Vec<Hit>
}

impl Nearest {
    /// Asks for each hit's normal too.
    pub const fn with_normals(self) -> NearestWithNormals {
        NearestWithNormals(self.0)
    }
}

/// Collects a ray's first hit.
pub struct FirstHit {
    sort: Sort,
    best: Hit,
}

impl FirstHit {
    pub fn new(sort: Sort) -> Self {
        Self { sort, best: Hit::MISS }
    }

    #[inline(always)]
    pub fn hit(&self) -> Hit {
        self.best.unlagged()
    }
}

impl QueryKind for Nearest {
    type Answers = [Hit];

    const ID: u8 = 0;
    const HITS: Option<Output> = Some(Output::HIT);
    const COST: f64 = 1.0;
    const SWEEPS: bool = true;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, hits: &mut [Hit]) -> Result<()> {
        let sort = cast.query().sort();
        cast.first_hits(
            rays,
            hits,
            |hit| hit,
            |cast, rays, hits| {
                cast.collect(rays, hits, |best| FirstHit { sort, best }, FirstHit::hit);
            },
        );
        Ok(())
    }

    #[cfg(own_device)]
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

    fn judge(trial: &Trial<'_>, hits: &[Hit]) -> Report {
        trial.nearest(hits.len(), |ray| (&hits[ray], None))
    }
}

impl Collector for FirstHit {
    const NEEDS_EVERY_PLANE: bool = false;
    const WANTS_NEAREST_FIRST: bool = true;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::First
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        ((self.sort == Sort::Draw).then_some(self.best.order), self.best.t)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        let is_plainly_first = (self.sort == Sort::Distance) & (hit.t < self.best.t);
        if is_plainly_first || self.sort.compare(&hit, &self.best).is_lt() {
            self.best = hit;
        }
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        self.offer(hit.lagged());
    }
}

impl Answer for Hit {
    fn erased(self) -> Self {
        Self::MISS
    }
}

question! {
    /// [`Nearest`], with each hit's [`Scene::normal_at`]. A miss has zeros.
    ///
    /// The host works out the normals, in f64. That is quicker than carrying them over the bus.
    NearestWithNormals -> Vec<(Hit, [f32; 3])>
}

type HitAndNormal = (Hit, [f32; 3]);

impl QueryKind for NearestWithNormals {
    type Answers = [HitAndNormal];

    const ID: u8 = Nearest::ID;
    const HITS: Option<Output> = Nearest::HITS;
    const COST: f64 = Nearest::COST;
    const SWEEPS: bool = true;

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut [HitAndNormal]) -> Result<()> {
        add_normals(cast.scene, rays, answers, |hits| Nearest::cast(cast, rays, hits))
    }

    #[cfg(own_device)]
    fn read(
        SceneTarget { scene, query, .. }: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut [HitAndNormal],
    ) -> Result<usize> {
        add_normals(scene, rays, answers, |hits| {
            Nearest::read(Nearest::of(scene, query), from, rays, hits)
        })
    }

    fn judge(trial: &Trial<'_>, answers: &[HitAndNormal]) -> Report {
        trial.nearest(answers.len(), |ray| (&answers[ray].0, Some(&answers[ray].1)))
    }
}

fn add_normals<T>(
    scene: &Scene,
    rays: Rays<'_>,
    answers: &mut [HitAndNormal],
    cast: impl FnOnce(&mut [Hit]) -> Result<T>,
) -> Result<T> {
    let mut hits = <[Hit]>::allocate(answers.len())?;
    let outcome = cast(&mut hits)?;
    for_each_block(answers, 1 << 11, |first, answers| {
        for (index, answer) in (first..).zip(answers) {
            let normal =
                hits[index].is_hit().then(|| scene.normal_at(&rays.at(index), &hits[index]));
            *answer = (hits[index], normal.flatten().unwrap_or_default());
        }
    });
    Ok(outcome)
}

impl Answer for HitAndNormal {
    fn erased(self) -> Self {
        (Hit::MISS, [0.0; 3])
    }
}

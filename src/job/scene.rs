//! What a kind of scene query must provide, and what all kinds share.

use std::marker::PhantomData;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

#[cfg(own_device)]
use super::answers::Answer;
#[cfg(own_device)]
use super::readback::{Readback, convert};
use super::results::{self, Results};
use super::{Answers, References, Target, TypedTarget};
use crate::cpu::Method;
use crate::cpu::scene::SceneCast;
use crate::error::{Flaw, Result};
use crate::geometry::Rays;
use crate::scene::{Query, Scene};
use crate::verify::{Report, Sample, Trial};

/// One thing that a scene can be asked. The kinds are in `queries/`.
pub trait QueryKind: Sized + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    type Answers: Answers + ?Sized;

    /// The value of `QUERY` in `shaders/collect.wgsl`. Kinds that share it share their kernel.
    const ID: u8;
    const HITS: Hits;
    const COUNTS: Counts;
    /// The time that it takes, beside that of the nearest hit.
    const COST: f64;
    /// Whether it counts the surface that a ray starts on, whatever the query says.
    const ALWAYS_TOUCHES: bool = false;

    const INFO: &'static QueryInfo = &QueryInfo {
        id: Self::ID,
        hits: Self::HITS,
        counts: Self::COUNTS,
        check: Self::check,
        cost: Self::COST,
        allocate: |scene, query, rays, capacity| {
            results::allocate(Self::of(scene, query), rays, capacity)
        },
    };

    /// Refuses what this kind cannot answer, given the query and whether the rays are a fan.
    fn check(_: &Query, _is_fan: bool) -> Result<(), Flaw> {
        Ok(())
    }

    fn cast(cast: &SceneCast<'_>, rays: Rays<'_>, answers: &mut Self::Answers) -> Result<()>;

    /// Returns how many rays the CPU had to finish.
    #[cfg(own_device)]
    fn read(
        target: SceneTarget<'_, Self>,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut Self::Answers,
    ) -> Result<usize>;

    fn judge(trial: &Trial<'_>, answers: &Self::Answers) -> Report;

    fn of(scene: &Scene, query: Query) -> SceneTarget<'_, Self> {
        let query = query.with_touching(query.touching() || Self::ALWAYS_TOUCHES);
        SceneTarget { scene, query, kind: PhantomData }
    }
}

/// The hits that a kernel writes for each ray.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hits {
    None,
    One,
    List,
}

impl Hits {
    pub fn per_ray(self, list_len: usize) -> usize {
        match self {
            Self::None => 0,
            Self::One => 1,
            Self::List => list_len,
        }
    }
}

/// What else a kernel writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    None,
    /// A u32 for each ray.
    PerRay,
    /// A [`DeviceTotal`](crate::scene::sum::DeviceTotal) for each origin of a fan.
    PerOrigin,
}

/// A [`QueryKind`] as plain data.
#[derive(Debug)]
pub struct QueryInfo {
    pub id: u8,
    pub hits: Hits,
    pub counts: Counts,
    pub cost: f64,
    check: fn(&Query, bool) -> Result<(), Flaw>,
    pub(super) allocate: Allocate,
}

impl QueryInfo {
    pub fn check(&self, query: &Query, is_fan: bool) -> Result<()> {
        query.check()?;
        (self.check)(query, is_fan).map_err(|flaw| flaw.of("cast"))
    }
}

type Allocate = for<'a> fn(&'a Scene, Query, Rays<'a>, usize) -> Result<Box<dyn Results + 'a>>;

impl PartialEq for QueryInfo {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

pub struct SceneTarget<'a, K> {
    pub scene: &'a Scene,
    pub query: Query,
    kind: PhantomData<K>,
}

impl<K> Clone for SceneTarget<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for SceneTarget<'_, K> {}

impl<K: QueryKind> TypedTarget for SceneTarget<'_, K> {
    type Answers = K::Answers;

    fn untyped(&self) -> Target<'_> {
        Target::Scene(self.scene, self.query, K::INFO)
    }

    fn slice(self, _: Range<usize>) -> Self {
        self
    }

    fn cast(self, method: Method, rays: Rays<'_>, answers: &mut K::Answers) -> Result<()> {
        K::cast(&SceneCast::new(self.scene, &self.query, method), rays, answers)
    }

    #[cfg(own_device)]
    fn read(self, from: &dyn Readback, rays: Rays<'_>, answers: &mut K::Answers) -> Result<usize> {
        K::read(self, from, rays, answers)
    }

    fn judge(self, references: References<'_>, sample: Sample<'_>, answers: &K::Answers) -> Report {
        K::judge(&references(self.scene).trial(&self.query, sample), answers)
    }
}

#[cfg(own_device)]
impl<T: Answer, K: QueryKind<Answers = [T]>> SceneTarget<'_, K> {
    /// Reads a u32 for each ray. Returns how many rays the CPU had to finish.
    pub(super) fn read_counts(
        self,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut [T],
        answer_of: impl Fn(u32) -> T + Sync,
    ) -> Result<usize> {
        let is_unfinished = |&count: &u32| count == crate::scene::Hit::COUNT_UNFINISHED;
        let unfinished = convert(from.counts(), answers, |&count| answer_of(count), is_unfinished);
        self.finish(from, &unfinished, rays, answers)
    }

    /// Has the `unfinished` rays cast again. Returns how many of them the CPU did.
    pub(super) fn finish(
        self,
        from: &dyn Readback,
        unfinished: &[usize],
        rays: Rays<'_>,
        answers: &mut [T],
    ) -> Result<usize> {
        if unfinished.is_empty() {
            return Ok(0);
        }
        let (rays, mut redone) = (rays.gather(unfinished), vec![T::zeroed(); unfinished.len()]);
        let on_cpu = from.finish(&mut *self.batch(rays.as_rays(), &mut redone))?;
        unfinished.iter().zip(redone).for_each(|(&ray, answer)| answers[ray] = answer);
        Ok(on_cpu)
    }
}

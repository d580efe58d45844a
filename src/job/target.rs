//! A scene with the question that it is asked.

use std::marker::PhantomData;
use std::ops::Range;

#[cfg(own_device)]
use super::answers::Answer;
#[cfg(own_device)]
use super::readback::{Readback, convert};
use super::{Answers, QueryKind, Question, References, Target, TypedTarget};
use crate::cancel::CancelToken;
use crate::cpu::Method;
use crate::cpu::scene::SceneCast;
use crate::error::Result;
use crate::geometry::Rays;
#[cfg(own_device)]
use crate::scene::sum::{DeviceTotal, Rounded, Total, Totals};
use crate::scene::{Query, Scene};
use crate::verify::{Reference, Report, Sample};

impl Reference {
    /// Checks the answers to any question.
    pub fn check<'a, Q: Question>(
        &self,
        question: Q,
        input: impl Into<Rays<'a>>,
        answers: &<Q::Answers as Answers>::View,
    ) -> Report {
        Q::judge(&self.trial(&Q::own(question.query()), Sample::all(input)), answers)
    }
}

#[allow(missing_debug_implementations, reason = "only the crate itself has one")]
pub struct SceneTarget<'a, K> {
    pub scene: &'a Scene,
    pub query: Query,
    kind: PhantomData<K>,
}

impl<'a, K> SceneTarget<'a, K> {
    pub(super) fn new(scene: &'a Scene, query: Query) -> Self {
        Self { scene, query, kind: PhantomData }
    }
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
        K::cast(&SceneCast::new(self.scene, &self.query, method), rays, answers)?;
        CancelToken::check(self.scene.cancel.as_ref())
    }

    #[cfg(own_device)]
    fn read(self, from: &dyn Readback, rays: Rays<'_>, answers: &mut K::Answers) -> Result<usize> {
        K::read(self, from, rays, answers)
    }

    fn judge(self, references: References<'_>, sample: Sample<'_>, answers: &K::Answers) -> Report {
        let reference = references(self.scene);
        sample.cancel.into_iter().for_each(CancelToken::rewind);
        K::judge(&reference.trial(&self.query, sample), answers.view())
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

#[cfg(own_device)]
impl<T: Rounded, K: QueryKind<Answers = Totals<T>>> SceneTarget<'_, K> {
    /// Reads a total for each origin. One with an unfinished ray has all of its rays cast again.
    pub(super) fn read_totals(
        self,
        from: &dyn Readback,
        rays: Rays<'_>,
        totals: &mut Totals<T>,
    ) -> Result<usize> {
        let Some(fan) = rays.as_fan() else { return Ok(0) };
        let written: &[DeviceTotal] = bytemuck::cast_slice(from.counts());
        let rows: Vec<usize> =
            (0..written.len()).filter(|&i| written[i].is_unfinished != 0).collect();
        let (mut redone, mut on_cpu) = (Totals::default(), 0);
        if !rows.is_empty() {
            let again = fan.gather(rays.filters, &rows);
            on_cpu = from.finish(&mut *self.batch(again.as_rays(), &mut redone))?;
        }
        // Only a part of one row, which is alone in its chunk, has yet to be added to.
        let exact = |row: usize| match rows.first() == Some(&row) {
            true => redone.first(),
            false => Total::from(&written[row]),
        };
        let mut own = Totals::new(written.len(), exact, fan.ends_within_a_row());
        rows.iter().zip(redone.sums).for_each(|(&row, sum)| own.sums[row] = sum);
        totals.append(&own);
        Ok(on_cpu)
    }
}

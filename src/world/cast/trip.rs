//! One batch on its way through a world's sites.

use std::borrow::Borrow;
use std::ops::{Deref, DerefMut, Range};

use super::legs::{Leg, Visit};
use super::rays::WorldRays;
use crate::blocks::HAS_THREADS;
use crate::caster::Caster;
use crate::engine::{Cast, Run};
use crate::error::{Error, Flaw, Result};
use crate::geometry::Rays;
use crate::job::{Answers, Question, Record};
use crate::scene::{Query, Scene};
use crate::service::{Request, Service};
use crate::verify::{Reference, Report};
use crate::world::World;
use crate::world::part::FURTHEST;

/// The rays whose other legs are worked out at once. It bounds the memory that those take.
pub const CHUNK: usize = 1 << 18;

/// What casts a world's rays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Runner<'a> {
    /// It blocks.
    Caster(&'a Caster),
    /// Its requests are awaited. Rays are rounded, and answers merged, on the task that awaits them.
    Service(&'a Service),
    /// Its device is awaited, in a browser.
    #[cfg(web_device)]
    Web(&'a crate::caster::WebCaster),
}

/// A [`Question`] that a [`World`] answers.
pub trait WorldQuestion: Question {
    /// The answers of a whole batch.
    type InWorld<'a>: Send;

    /// Casts each leg of a trip, and merges their answers. Only the crate itself can make a trip.
    fn answer<'a>(
        trip: &mut Trip<'a, '_>,
        lent: Option<&'a mut [u8]>,
    ) -> impl Future<Output = Result<Self::InWorld<'a>>> + Send;

    /// Checks the answers of one leg.
    fn check_leg(
        self,
        reference: &Reference,
        _: &Scene,
        rays: Rays<'_>,
        answers: &View<Self>,
    ) -> Report {
        reference.check(self, rays, answers)
    }
}

pub type View<Q> = <<Q as crate::job::QueryKind>::Answers as Answers>::View;

/// An answer for each ray or origin, in a `Vec` or in memory that the caller lent.
#[derive(Debug)]
pub enum Values<'a, T> {
    /// The cast's own.
    Owned(Vec<T>),
    /// The caller's.
    Lent(&'a mut [T]),
}

impl<'a, T: Record> Values<'a, T> {
    pub(super) fn borrow(bytes: &'a mut [u8], len: usize) -> Result<&'a mut [T]> {
        if len == 0 && bytes.is_empty() {
            return Ok(&mut []);
        }
        let values: &mut [T] = bytemuck::checked::try_cast_slice_mut(bytes).map_err(|_| {
            Flaw::new("out", "does not hold whole answers of this kind; pass aligned zeros")
                .of("cast")
        })?;
        Error::check_length("places for results", len, values.len()).map(|()| values)
    }

    /// Copies `own` if the caller has lent memory.
    pub(super) fn new(own: Vec<T>, lent: Option<&'a mut [u8]>) -> Result<Self> {
        let Some(bytes) = lent else { return Ok(Self::Owned(own)) };
        let values = Self::borrow(bytes, own.len())?;
        values.copy_from_slice(&own);
        Ok(Self::Lent(values))
    }

    /// Room for `len`, with any contents.
    pub(super) fn room(len: usize, lent: Option<&'a mut [u8]>) -> Result<Self> {
        Ok(match lent {
            Some(bytes) => Self::Lent(Self::borrow(bytes, len)?),
            None => Self::Owned(<[T]>::allocate(len)?),
        })
    }
}

impl<T> Deref for Values<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            Self::Lent(values) => values,
        }
    }
}

impl<T> DerefMut for Values<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Owned(values) => values,
            Self::Lent(values) => values,
        }
    }
}

/// A batch, a world, and what has been cast so far.
#[allow(missing_debug_implementations, reason = "only the crate itself has one")]
pub struct Trip<'a, 'w> {
    pub(super) world: &'w World,
    pub(super) runner: Runner<'w>,
    pub(super) rays: WorldRays<'a>,
    pub(super) query: Query,
    pub(super) verifies: bool,
    pub(super) run: Run,
}

impl<'a, 'w> Trip<'a, 'w> {
    pub(crate) fn new(
        world: &'w World,
        runner: Runner<'w>,
        rays: WorldRays<'a>,
        query: Query,
        verifies: bool,
    ) -> Self {
        Self { world, runner, rays, query, verifies, run: Run::default() }
    }

    pub(crate) async fn make<Q: WorldQuestion>(
        mut self,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Cast<Q::InWorld<'a>>> {
        self.query = Q::own(self.query);
        Q::INFO.check(&self.query, self.rays.is_fan())?;
        let results = Q::answer(&mut self, lent).await?;
        if self.verifies {
            self.run.report.get_or_insert_default().fill_up(self.rays.len());
        }
        Ok(Cast { results, run: self.run })
    }

    pub(super) fn home(&self) -> Option<Leg<'a, 'w>> {
        self.world.home(&self.rays, self.query)
    }

    /// The parts of the batch that may have other legs than `home`.
    pub(super) fn chunks(
        &self,
        home: Option<&Leg<'_, '_>>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        self.chunks_of(CHUNK, home)
    }

    /// The number of a fan's directions, or 1 if it has none.
    pub(super) fn whole_rows(&self) -> Result<usize> {
        let (rays, width) = (&self.rays.range, self.rays.width().max(1));
        if !rays.start.is_multiple_of(width) || !rays.len().is_multiple_of(width) {
            return Err(Flaw::new("rays", "end within an origin's; sum whole origins").of("cast"));
        }
        Ok(width)
    }

    /// As [`chunks`](Self::chunks), but each has whole origins of a fan.
    pub(super) fn chunks_of_rows(
        &self,
        home: Option<&Leg<'_, '_>>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let width = self.rays.width().max(1);
        self.chunks_of((CHUNK / width).max(1) * width, home)
    }

    fn chunks_of(
        &self,
        size: usize,
        home: Option<&Leg<'_, '_>>,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = if self.world.is_all(home) { 0 } else { self.rays.len() };
        (0..len).step_by(size).map(move |first| first..len.min(first + size))
    }

    /// Where some of the batch must go, besides `home`.
    pub(super) fn visits(&self, chunk: Range<usize>, home: Option<&Leg<'_, '_>>) -> Vec<Visit<'w>> {
        match self.query.figure().is_still() {
            true => self.world.visits_of_points(&self.rays, chunk, home),
            false => self.world.visits((&self.rays, &self.query), chunk, home),
        }
    }

    /// `reach` is how near a surface must be to a point to change its answer. Rays have no use for it.
    pub(super) fn leg(
        &self,
        visit: &Visit<'w>,
        reach: &(dyn Fn(usize) -> f32 + Sync),
    ) -> Leg<'a, 'w> {
        match self.query.figure().is_still() {
            true => self.world.leg_of_points(visit, (&self.rays, self.query), reach),
            false => self.world.leg(visit, &self.rays, self.query),
        }
    }

    pub(super) async fn cast<Q: WorldQuestion>(&mut self, leg: &Leg<'_, '_>) -> Result<Q::Output> {
        let Cast { results, run } = match self.runner {
            Runner::Caster(caster) => {
                caster.cast(&leg.scene, Q::about(leg.query), leg.rays.as_rays())?
            }
            Runner::Service(_) if !HAS_THREADS => unreachable!("no service starts without threads"),
            Runner::Service(service) => {
                service
                    .cast(Request::new(&leg.scene, Q::about(leg.query), leg.rays.to_owned_rays()))
                    .await?
            }
            #[cfg(web_device)]
            Runner::Web(caster) => {
                caster.cast(&leg.scene, Q::about(leg.query), leg.rays.as_rays()).await?
            }
        };
        self.note::<Q>(leg, run, Borrow::<View<Q>>::borrow(&results));
        Ok(results)
    }

    /// Each ray's answer at `home`, or `nothing` if there is none.
    pub(super) async fn cast_at_home<Q, T: Record>(
        &mut self,
        home: Option<&Leg<'_, '_>>,
        nothing: T,
        lent: Option<&'a mut [u8]>,
    ) -> Result<Values<'a, T>>
    where
        Q: WorldQuestion<Answers = [T], Output = Vec<T>>,
    {
        match (home, self.runner, lent) {
            (Some(leg), Runner::Caster(caster), Some(bytes)) => {
                let values = Values::borrow(bytes, self.rays.len())?;
                let run = caster.cast_into(
                    &leg.scene,
                    Q::about(leg.query),
                    leg.rays.as_rays(),
                    values,
                )?;
                self.note::<Q>(leg, run, Answers::view(values));
                Ok(Values::Lent(values))
            }
            (Some(leg), _, lent) => Values::new(self.cast::<Q>(leg).await?, lent),
            (None, _, lent) => {
                let mut values = Values::room(self.rays.len(), lent)?;
                values.fill(nothing);
                Ok(values)
            }
        }
    }

    fn note<Q: WorldQuestion>(&mut self, leg: &Leg<'_, '_>, mut run: Run, answers: &View<Q>) {
        if self.verifies {
            let reference =
                leg.site.map_or_else(|| Reference::new(&leg.scene).into(), |it| it.reference());
            run.report = Some(Q::about(leg.query).check_leg(
                &reference,
                &leg.scene,
                leg.rays.as_rays(),
                answers,
            ));
        }
        if let Some(report) = &mut run.report {
            report.renumber(&Vec::from_iter(leg.picks.iter().map(|&(ray, _)| ray)));
        }
        self.run.append(0, run);
    }
}

impl World {
    /// Answers a [question](crate::ask) about the world. Those whose answers are hits give
    /// [`WorldHits`](super::WorldHits), and the others what they do in a scene.
    ///
    /// # Errors
    /// See [`Caster`].
    pub fn cast<'a, Q: WorldQuestion>(
        &self,
        caster: &Caster,
        question: Q,
        rays: WorldRays<'a>,
    ) -> Result<Cast<Q::InWorld<'a>>> {
        pollster::block_on(
            Trip::new(self, Runner::Caster(caster), rays, question.query(), false).make::<Q>(None),
        )
    }

    /// A warning for the user, if the rays are float32 and so far from zero that they have lost digits
    /// which the world has kept.
    pub fn doubt(&self, rays: &WorldRays<'_>) -> Option<String> {
        let limit = || self.0.sites.values().map(|it| it.span.limit).fold(FURTHEST, f64::min);
        self.is_rebased().then(|| rays.doubt(limit()))?
    }
}

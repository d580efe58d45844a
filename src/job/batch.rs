//! Ties a target to the type of its answers, and then hides both types from the backends.

use std::ops::Range;
use std::sync::Arc;

#[cfg(own_device)]
use super::Readback;
use super::{Answers, Job, Target};
use crate::cpu::Method;
use crate::error::Result;
use crate::geometry::Rays;
use crate::scene::Scene;
use crate::verify::{Reference, Report, Sample};

/// Gives a scene's reference, which is dear to build and so is kept between casts.
pub type References<'a> = &'a dyn Fn(&Scene) -> Arc<Reference>;

/// A [`Target`] whose type says what its answers are.
pub trait TypedTarget: Copy + Send {
    type Answers: Answers + ?Sized;

    fn untyped(&self) -> Target<'_>;

    /// The target of some of the rays.
    fn slice(self, rays: Range<usize>) -> Self;

    fn cast(self, method: Method, rays: Rays<'_>, answers: &mut Self::Answers) -> Result<()>;

    #[cfg(own_device)]
    fn read(
        self,
        from: &dyn Readback,
        rays: Rays<'_>,
        answers: &mut Self::Answers,
    ) -> Result<usize>;

    fn judge(
        self,
        references: References<'_>,
        sample: Sample<'_>,
        answers: &Self::Answers,
    ) -> Report;

    fn batch<'a>(self, rays: Rays<'a>, answers: &'a mut Self::Answers) -> Box<dyn Batch + 'a>
    where
        Self: 'a,
    {
        Box::new(TypedBatch { target: self, rays, answers })
    }
}

/// A job and the place for its answers.
pub trait Batch: Send {
    fn job(&self) -> Job<'_>;

    /// Slices must be answered in the order of their rays.
    fn slice(&mut self, rays: Range<usize>) -> Box<dyn Batch + '_>;

    /// Makes ready to be cast again.
    fn reset(&mut self);

    /// The job must have passed its checks. Only too many hits, or its token, can fail it.
    fn cast_on_cpu(&mut self, method: Method) -> Result<()>;

    /// Takes a device's answers. Returns how many rays the CPU had to finish.
    #[cfg(own_device)]
    fn read(&mut self, from: &dyn Readback) -> Result<usize>;

    /// Judges the answers of the rays at `picks`, or of all.
    fn judge(&self, references: References<'_>, picks: Option<&[usize]>) -> Report;
}

struct TypedBatch<'a, T: TypedTarget> {
    target: T,
    rays: Rays<'a>,
    answers: &'a mut T::Answers,
}

impl<T: TypedTarget> Batch for TypedBatch<'_, T> {
    fn job(&self) -> Job<'_> {
        Job { target: self.target.untyped(), rays: self.rays }
    }

    fn slice(&mut self, rays: Range<usize>) -> Box<dyn Batch + '_> {
        let target = self.target.slice(rays.clone());
        target.batch(self.rays.slice(rays.clone()), self.answers.part(rays))
    }

    fn reset(&mut self) {
        self.answers.reset();
    }

    fn cast_on_cpu(&mut self, method: Method) -> Result<()> {
        self.target.cast(method, self.rays, self.answers)
    }

    #[cfg(own_device)]
    fn read(&mut self, from: &dyn Readback) -> Result<usize> {
        self.target.read(from, self.rays, self.answers)
    }

    fn judge(&self, references: References<'_>, picks: Option<&[usize]>) -> Report {
        self.target.judge(
            references,
            Sample { rays: self.rays, picks, cancel: self.job().cancel_token() },
            self.answers,
        )
    }
}

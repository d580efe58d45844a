//! Memory for the answers of a job whose type is not known.

use std::any::Any;
use std::borrow::BorrowMut;
use std::ops::Range;

use super::{Answers, Batch, TypedTarget};
use crate::error::Result;
use crate::geometry::Rays;

/// The [`Answers::Owned`] of some kind.
pub type AnyResults = Box<dyn Any + Send>;

/// What [`Job::allocate`](super::Job::allocate) gives.
pub trait Results: Send {
    /// Some of the job's rays, to be answered from the start of this memory.
    fn batch(&mut self, rays: Range<usize>) -> Box<dyn Batch + '_>;

    /// See [`Answers::erase`].
    fn erase(&mut self);

    fn into_any(self: Box<Self>) -> AnyResults;
}

pub fn allocate<'a, T: TypedTarget + 'a>(
    target: T,
    rays: Rays<'a>,
    capacity: usize,
) -> Result<Box<dyn Results + 'a>> {
    Ok(Box::new(TypedResults { target, rays, answers: T::Answers::allocate(capacity)? }))
}

struct TypedResults<'a, T: TypedTarget> {
    target: T,
    rays: Rays<'a>,
    answers: <T::Answers as Answers>::Owned,
}

impl<T: TypedTarget> Results for TypedResults<'_, T> {
    fn batch(&mut self, rays: Range<usize>) -> Box<dyn Batch + '_> {
        let answers = self.answers.borrow_mut().part(0..rays.len());
        self.target.slice(rays.clone()).batch(self.rays.slice(rays), answers)
    }

    fn erase(&mut self) {
        self.answers.borrow_mut().erase();
    }

    fn into_any(self: Box<Self>) -> AnyResults {
        Box::new(self.answers)
    }
}

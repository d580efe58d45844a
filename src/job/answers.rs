//! The forms that answers take: a value for each ray, a list for each ray, or a sum for each origin.

use std::borrow::BorrowMut;
use std::fmt::Debug;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};

use bytemuck::Zeroable;

use crate::error::{Error, Flaw, Result};
use crate::scene::sum::{Rounded, Totals};
use crate::scene::{Hit, HitLists};

/// A place for the answers of some rays.
pub trait Answers: Send + Sync + 'static {
    /// What a caller is given, and how a check looks at that.
    type Given: Send + 'static;
    type View: ?Sized;
    type Owned: BorrowMut<Self> + Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static;

    /// Pixels cost nothing to ask for, so `rays` can be more than memory holds.
    fn allocate(rays: usize) -> Result<Self::Owned>;

    /// Makes a caller's own memory ready for the answers of so many rays.
    fn prepare(&mut self, rays: usize) -> Result<()>;

    fn give(owned: Self::Owned) -> Self::Given;

    fn view(&self) -> &Self::View;

    /// The memory that one ray's answer takes, if a list has this many hits.
    fn bytes_per_ray(hits: usize) -> usize;

    /// The place for the answers of `rays`. Parts must be answered in the order of their rays.
    fn part(&mut self, rays: Range<usize>) -> &mut Self;

    /// Takes the answers that were cast elsewhere for this [part](Answers::part).
    fn fill_from(&mut self, other: &Self) -> Result<()>;

    /// Makes ready for the rays to be cast again.
    fn reset(&mut self);

    /// Destroys the answers and keeps the memory, so that a benchmark can tell a run that did nothing.
    fn erase(&mut self);

    /// What counts against the query's limit on the total of hits.
    fn listed_hits(&self) -> usize;
}

/// The whole answer of one ray.
pub trait Answer:
    Copy + Zeroable + Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static
{
    /// A value that is wrong for most rays whose answer is `self`.
    fn erased(self) -> Self;
}

impl<T: Answer> Answers for [T] {
    type Given = Vec<T>;
    type View = Self;
    type Owned = Vec<T>;

    fn allocate(rays: usize) -> Result<Vec<T>> {
        bytemuck::try_zeroed_vec(rays).map_err(|()| too_many_rays(rays))
    }

    fn prepare(&mut self, rays: usize) -> Result<()> {
        Error::check_length("places for results", rays, self.len())
    }

    fn give(owned: Vec<T>) -> Vec<T> {
        owned
    }

    fn view(&self) -> &Self {
        self
    }

    fn bytes_per_ray(_: usize) -> usize {
        size_of::<T>()
    }

    fn part(&mut self, rays: Range<usize>) -> &mut Self {
        &mut self[rays]
    }

    fn fill_from(&mut self, other: &Self) -> Result<()> {
        self.copy_from_slice(other);
        Ok(())
    }

    fn reset(&mut self) {}

    fn erase(&mut self) {
        self.iter_mut().for_each(|answer| *answer = answer.erased());
    }

    fn listed_hits(&self) -> usize {
        0
    }
}

/// Lists are appended, so every part of them is the whole.
impl Answers for HitLists {
    type Given = Self;
    type View = Self;
    type Owned = Self;

    fn allocate(rays: usize) -> Result<Self> {
        let mut lists = Self::new();
        lists.prepare(rays).map(|()| lists)
    }

    fn prepare(&mut self, rays: usize) -> Result<()> {
        self.clear();
        self.try_reserve_rays(rays).map_err(|_| too_many_rays(rays))
    }

    fn give(owned: Self) -> Self {
        owned
    }

    fn view(&self) -> &Self {
        self
    }

    fn bytes_per_ray(hits: usize) -> usize {
        hits * size_of::<Hit>() + size_of::<usize>() + size_of::<bool>()
    }

    fn part(&mut self, _: Range<usize>) -> &mut Self {
        self
    }

    fn fill_from(&mut self, other: &Self) -> Result<()> {
        self.append_from(other, 0..other.len())
    }

    fn reset(&mut self) {
        self.clear();
    }

    fn erase(&mut self) {
        self.clear();
    }

    fn listed_hits(&self) -> usize {
        self.hits().len()
    }
}

/// Sums are appended too. They take far less memory than the origins that they are of.
impl<T: Rounded> Answers for Totals<T> {
    type Given = Vec<T>;
    type View = [T];
    type Owned = Self;

    fn allocate(_: usize) -> Result<Self> {
        Ok(Self::default())
    }

    fn prepare(&mut self, _: usize) -> Result<()> {
        self.reset();
        Ok(())
    }

    fn give(owned: Self) -> Vec<T> {
        owned.sums
    }

    fn view(&self) -> &[T] {
        &self.sums
    }

    fn bytes_per_ray(_: usize) -> usize {
        0
    }

    fn part(&mut self, _: Range<usize>) -> &mut Self {
        self
    }

    fn fill_from(&mut self, other: &Self) -> Result<()> {
        self.append(other);
        Ok(())
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn erase(&mut self) {
        self.reset();
    }

    fn listed_hits(&self) -> usize {
        0
    }
}

fn too_many_rays(rays: usize) -> Error {
    let problem = format!("are {rays}, and their results do not fit in memory; split them");
    Flaw::new("rays", problem).of("cast")
}

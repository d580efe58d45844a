use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::error::Error;
use crate::scene::{Hit, HitLists, HitListsIter};
use crate::verify::Report;

/// A cast's results, which it dereferences to, and the story of how it ran.
#[derive(Clone, Debug)]
pub struct Cast<T> {
    pub(crate) results: T,
    pub(crate) run: Run,
}

impl<T> Cast<T> {
    /// What ran where.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The results alone.
    pub fn into_inner(self) -> T {
        self.results
    }
}

impl<T> Deref for Cast<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.results
    }
}

impl<T> DerefMut for Cast<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.results
    }
}

impl<T: IntoIterator> IntoIterator for Cast<T> {
    type Item = T::Item;
    type IntoIter = T::IntoIter;

    fn into_iter(self) -> T::IntoIter {
        self.results.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Cast<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.results.iter()
    }
}

impl<'a> IntoIterator for &'a Cast<HitLists> {
    type Item = &'a [Hit];
    type IntoIter = HitListsIter<'a>;

    fn into_iter(self) -> HitListsIter<'a> {
        self.results.iter()
    }
}

/// What ran where, for one cast.
#[derive(Clone, Debug, Default)]
pub struct Run {
    pub(crate) gpu_rays: usize,
    pub(crate) cpu_rays: usize,
    pub(crate) unfinished_rays: usize,
    pub(crate) fallback: Option<Fallback>,
    pub(crate) report: Option<Report>,
}

impl Run {
    /// The rays whose results came from the GPU.
    pub fn gpu_rays(&self) -> usize {
        self.gpu_rays
    }

    /// The rays whose results came from the CPU, for any reason.
    pub fn cpu_rays(&self) -> usize {
        self.cpu_rays
    }

    /// The rays that the GPU gave up on and the CPU redid. It takes thousands of shapes along one
    /// ray to cause that.
    pub fn unfinished_rays(&self) -> usize {
        self.unfinished_rays
    }

    /// Why work meant for the GPU ran on the CPU, if it did.
    pub fn fallback(&self) -> Option<&Fallback> {
        self.fallback.as_ref()
    }

    /// What the [`Check`](crate::Check) found. After [`Fallback::WrongResult`] it describes the
    /// GPU's results, not the ones that were returned.
    pub fn report(&self) -> Option<&Report> {
        self.report.as_ref()
    }

    /// Adds the run of later rays, whose numbers count from `first`.
    pub fn append(&mut self, first: usize, later: Self) {
        self.gpu_rays += later.gpu_rays;
        self.cpu_rays += later.cpu_rays;
        self.unfinished_rays += later.unfinished_rays;
        if self.fallback.is_none() || later.fallback == Some(Fallback::WrongResult) {
            self.fallback = later.fallback;
        }
        if let Some(report) = later.report {
            self.report.get_or_insert_default().append_from(first, report);
        }
    }
}

/// Why work meant for the GPU ran on the CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fallback {
    /// The device failed, or could not hold the work.
    Failed(Error),
    /// The check found a wrong result.
    WrongResult,
}

impl fmt::Display for Fallback {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(f),
            Self::WrongResult => f.write_str("the GPU gave a wrong result"),
        }
    }
}

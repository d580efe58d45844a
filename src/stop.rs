//! How a read or a build looks at its token, between runs of its items.

use std::ops::Range;

use rayon::prelude::*;

use crate::CancelToken;
use crate::blocks::{HAS_THREADS, map_indices};
use crate::error::{Error, Flaw};

/// So many items, of well under a microsecond each, lie between two looks at the token.
const STRIDE: usize = 1 << 14;
/// And so many blocks of parallel work for each thread.
const BLOCKS_IN_A_ROUND: usize = 16;

/// What work returns that has stopped half done.
#[derive(Debug, thiserror::Error)]
#[error("the work was cancelled before it was done")]
pub struct Cancelled;

/// Only readers build with a token, and they report this under a kind of their own.
impl From<Cancelled> for Flaw {
    fn from(_: Cancelled) -> Self {
        Self::new("token", "was cancelled")
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled {}
    }
}

/// A token, or none for work that always runs to its end.
#[derive(Clone, Copy, Debug)]
pub struct Stop<'a>(Option<&'a CancelToken>);

impl<'a> Stop<'a> {
    pub const NEVER: Self = Self(None);

    pub fn on(token: &'a CancelToken) -> Self {
        Self(Some(token))
    }

    #[inline]
    pub fn check(self) -> Result<(), Cancelled> {
        if self.0.is_some_and(CancelToken::poll) { Err(Cancelled) } else { Ok(()) }
    }

    /// Looks at the token for only a few of a loop's indices.
    #[inline]
    pub fn check_at(self, index: usize) -> Result<(), Cancelled> {
        if index.is_multiple_of(STRIDE) { self.check() } else { Ok(()) }
    }

    /// The items in runs, with a look at the token before each.
    #[inline]
    pub fn runs<T>(self, items: &[T]) -> impl Iterator<Item = Result<&[T], Cancelled>> {
        items.chunks(STRIDE).map(move |run| self.check().map(|()| run))
    }

    /// Likewise the indices below `len`.
    #[inline]
    pub fn ranges(self, len: usize) -> impl Iterator<Item = Result<Range<usize>, Cancelled>> {
        (0..len.div_ceil(STRIDE))
            .map(move |run| self.check().map(|()| run * STRIDE..len.min((run + 1) * STRIDE)))
    }

    /// The index of the first item that `is_sought`.
    pub fn position<T>(
        self,
        items: &[T],
        is_sought: impl Fn(&T) -> bool,
    ) -> Result<Option<usize>, Cancelled> {
        for (number, run) in self.runs(items).enumerate() {
            if let Some(at) = run?.iter().position(&is_sought) {
                return Ok(Some(number * STRIDE + at));
            }
        }
        Ok(None)
    }

    /// What `map` makes of each item, on this thread.
    pub fn map<T, U>(self, items: &[T], map: impl Fn(&T) -> U) -> Result<Vec<U>, Cancelled> {
        let mut all = Vec::with_capacity(items.len());
        for run in self.runs(items) {
            all.extend(run?.iter().map(&map));
        }
        Ok(all)
    }

    /// As [`map_indices`].
    pub fn map_indices<T: Send>(
        self,
        len: usize,
        size: usize,
        map: impl Fn(usize) -> T + Sync,
    ) -> Result<Vec<T>, Cancelled> {
        if !HAS_THREADS {
            return self.check().map(|()| map_indices(len, size, map));
        }
        if self.0.is_none() || len <= size {
            return Ok(map_indices(len, size, map));
        }
        let round = size * BLOCKS_IN_A_ROUND * rayon::current_num_threads();
        let mut all = Vec::with_capacity(len);
        for first in (0..len).step_by(round) {
            self.check()?;
            let indices = (first..len.min(first + round)).into_par_iter();
            all.par_extend(indices.with_min_len(size).map(&map));
        }
        Ok(all)
    }
}

/// Runs work that nothing can cancel.
pub fn to_the_end<T>(work: impl FnOnce(Stop<'static>) -> Result<T, Cancelled>) -> T {
    work(Stop::NEVER).expect("there is no token to cancel")
}

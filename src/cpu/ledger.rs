//! Keeps the lists of a cast within its query's limit, and within memory, while they grow.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::collect::NOWHERE;
use crate::error::{Error, Result};
use crate::scene::{Hit, HitLists, Query};

/// A thread enters finished lists in lots of this many hits, so that threads seldom meet.
const HITS_IN_A_LOT: usize = 1 << 14;

/// The hits that all threads have kept.
pub struct Ledger<'a> {
    pub query: &'a Query,
    hits: AtomicUsize,
    is_out_of_memory: AtomicBool,
}

impl<'a> Ledger<'a> {
    pub fn new(query: &'a Query, hits: usize) -> Self {
        Self { query, hits: hits.into(), is_out_of_memory: false.into() }
    }

    pub fn add(&self, hits: usize) -> Result<()> {
        let total = self.hits.fetch_add(hits, Relaxed) + hits;
        self.query.check_total_hits(total)?;
        if self.is_out_of_memory.load(Relaxed) { Err(Error::no_room_for(total)) } else { Ok(()) }
    }

    /// Adds `hits` to a thread's `lot`, and enters that once it is full.
    #[inline]
    pub fn add_to_lot(&self, lot: &mut usize, hits: usize) -> Result<()> {
        *lot += hits;
        if *lot < HITS_IN_A_LOT { Ok(()) } else { self.add(std::mem::take(lot)) }
    }
}

/// The hits of a ray that is under way. They are entered whenever they need more memory, so the
/// lists of all rays under way take at most twice the limit.
pub struct OpenList<'a> {
    pub hits: Vec<Hit>,
    ledger: &'a Ledger<'a>,
    entered: usize,
    /// How far the ray has to look, which is nowhere once the list may not grow.
    pub horizon: f32,
}

impl<'a> OpenList<'a> {
    pub fn new(ledger: &'a Ledger<'a>) -> Self {
        Self { hits: Vec::new(), ledger, entered: 0, horizon: f32::MAX }
    }

    #[inline(always)]
    pub fn push(&mut self, hit: Hit) {
        if self.hits.len() < self.hits.capacity() || self.grow() {
            self.hits.push(hit);
        }
    }

    #[cold]
    fn grow(&mut self) -> bool {
        let kept = self.ledger.query.kept(self.hits.len());
        let is_allowed = kept == 0 || self.ledger.add(kept - self.entered).is_ok();
        let has_grown = is_allowed && self.hits.try_reserve(1).is_ok();
        self.entered = kept;
        if !has_grown {
            self.ledger.is_out_of_memory.fetch_or(is_allowed, Relaxed);
            self.horizon = NOWHERE;
        }
        has_grown
    }

    /// Fails if the list lacks hits.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.horizon == NOWHERE { self.ledger.add(0) } else { Ok(()) }
    }

    /// Moves the hits to `lists`, and returns how many of them are yet to be entered.
    #[inline]
    pub fn close(&mut self, lists: &mut HitLists, is_cut: bool) -> Result<usize> {
        let len = self.hits.len();
        lists.reserve_hits(len)?;
        lists.push(&self.hits, is_cut);
        self.hits.clear();
        self.hits.shrink_to(HITS_IN_A_LOT);
        Ok(len - std::mem::take(&mut self.entered))
    }
}

//! The collectors that make lists.

use super::collect::{Collector, Interest, NearMisses};
use super::ledger::{Ledger, OpenList};
use crate::error::Result;
use crate::scene::{Hit, HitLists, Query, Sort};

pub trait ListCollector<'a>: Collector {
    fn new(ledger: &'a Ledger<'a>) -> Self;

    /// Moves the ray's list to `lists`, and makes ready for the next ray. Returns how many of its hits
    /// are not yet in the ledger.
    fn finish(&mut self, lists: &mut HitLists) -> Result<usize>;
}

/// Whether a query's lists need [`FirstHits`].
pub fn drops_hits(query: &Query) -> bool {
    // A point is offered only one hit on each shape.
    query.max_hits().is_some() || query.per_shape() && query.is_of_rays()
}

/// Every hit, for a query that drops none.
pub struct EveryHit<'a> {
    list: OpenList<'a>,
    sort: Sort,
    near_misses: NearMisses,
}

impl<'a> ListCollector<'a> for EveryHit<'a> {
    fn new(ledger: &'a Ledger<'a>) -> Self {
        let query = ledger.query;
        Self { list: OpenList::new(ledger), sort: query.sort(), near_misses: NearMisses::default() }
    }

    fn finish(&mut self, lists: &mut HitLists) -> Result<usize> {
        self.list.check()?;
        self.near_misses.fill(&mut self.list.hits);
        self.list.hits.sort_unstable_by(|a, b| self.sort.compare(a, b));
        self.list.close(lists, false)
    }
}

impl Collector for EveryHit<'_> {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = false;

    #[inline(always)]
    fn interest(&self) -> Interest {
        Interest::Every
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        (None, self.list.horizon)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit) {
        self.list.push(hit);
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        self.near_misses.offer(hit, self.sort, false);
    }
}

/// The first `max_hits` hits, or each shape's first.
///
/// Only a hit too many proves that the list is cut, so the search narrows no sooner than that.
pub struct FirstHits<'a> {
    list: OpenList<'a>,
    max_hits: usize,
    sort: Sort,
    per_shape: bool,
    /// Once the list is cut, a hit that all of it comes before or is. Until then, a miss.
    last: Hit,
    first_on_body: Hit,
    near_misses: NearMisses,
}

impl FirstHits<'_> {
    fn cut(&mut self) {
        let sort = self.sort;
        self.last =
            *self.list.hits.select_nth_unstable_by(self.max_hits - 1, |a, b| sort.compare(a, b)).1;
        self.list.hits.truncate(self.max_hits);
    }
}

impl<'a> ListCollector<'a> for FirstHits<'a> {
    fn new(ledger: &'a Ledger<'a>) -> Self {
        let query = ledger.query;
        Self {
            list: OpenList::new(ledger),
            max_hits: query.kept(usize::MAX),
            sort: query.sort(),
            per_shape: query.per_shape(),
            last: Hit::MISS,
            first_on_body: Hit::MISS,
            near_misses: NearMisses::default(),
        }
    }

    fn finish(&mut self, lists: &mut HitLists) -> Result<usize> {
        self.list.check()?;
        self.near_misses.fill(&mut self.list.hits);
        self.list.hits.sort_unstable_by(|a, b| self.sort.compare(a, b));
        let is_cut =
            std::mem::take(&mut self.last).is_hit() || self.list.hits.len() > self.max_hits;
        self.list.hits.truncate(self.max_hits);
        self.list.close(lists, is_cut)
    }
}

impl Collector for FirstHits<'_> {
    const NEEDS_EVERY_PLANE: bool = true;
    const WANTS_NEAREST_FIRST: bool = true;

    #[inline(always)]
    fn interest(&self) -> Interest {
        if self.per_shape { Interest::First } else { Interest::Every }
    }

    #[inline(always)]
    fn horizon(&self) -> (Option<i32>, f32) {
        let by_order = self.sort == Sort::Draw;
        match self.first_on_body {
            _ if self.list.horizon < 0.0 => (by_order.then_some(i32::MAX), self.list.horizon),
            // Within a body, its own draw order is the only one that is asked about.
            first if first.is_hit() => (by_order.then_some(first.order), first.t),
            _ => (by_order.then_some(self.last.order), self.last.t),
        }
    }

    fn offer(&mut self, hit: Hit) {
        if self.sort.compare(&hit, &self.last).is_ge() {
            return;
        }
        self.list.push(hit);
        // Cutting takes linear time, so a long list may overgrow before it is cut again.
        let slack = if self.last.is_hit() { self.max_hits / 4 } else { 0 };
        if self.list.hits.len() - slack > self.max_hits {
            self.cut();
        }
    }

    fn offer_near_miss(&mut self, hit: Hit) {
        self.near_misses.offer(hit, self.sort, self.per_shape);
    }

    #[inline(always)]
    fn offer_on_body(&mut self, hit: Hit) {
        if !self.per_shape {
            self.offer(hit);
        } else if self.sort.compare(&hit, &self.first_on_body).is_lt() {
            self.first_on_body = hit;
        }
    }

    #[inline(always)]
    fn leave_body(&mut self) {
        if self.first_on_body.is_hit() {
            let first = std::mem::take(&mut self.first_on_body);
            self.offer(first);
        }
    }
}

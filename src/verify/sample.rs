//! The rays of a batch that a check looks at.

use super::report::Report;
use crate::cancel::CancelToken;
use crate::geometry::Rays;

#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub rays: Rays<'a>,
    /// Their indices in order, or `None` for all.
    pub picks: Option<&'a [usize]>,
    /// Once it is cancelled, the report means nothing.
    pub cancel: Option<&'a CancelToken>,
}

impl<'a> Sample<'a> {
    pub fn all(rays: impl Into<Rays<'a>>) -> Self {
        Self { rays: rays.into(), picks: None, cancel: None }
    }

    /// Has `judge` count each ray, on all threads. A block of `size` rays shares what `start` makes.
    pub(super) fn report<State>(
        &self,
        size: usize,
        start: impl Fn() -> State + Sync,
        judge: impl Fn(&mut State, usize, &mut Report) + Sync,
    ) -> Report {
        let len = self.picks.map_or(self.rays.len(), <[_]>::len);
        let mut report = Report::of_blocks(len, size, |block, report| {
            let mut state = start();
            for place in block.take_while(|_| !self.cancel.is_some_and(CancelToken::poll)) {
                judge(&mut state, self.picks.map_or(place, |picks| picks[place]), report);
            }
        });
        report.renumber(self.picks.unwrap_or_default());
        report
    }
}

use super::task::Outcome;

/// What a [`Service`](super::Service) has done, and what it holds, at one moment.
///
/// A request is counted before its response is ready.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub(super) requests: u64,
    pub(super) rays: u64,
    pub(super) batches: u64,
    pub(super) cancelled: u64,
    pub(super) fallbacks: u64,
    pub(super) wrong_rays: u64,
    pub(super) queued_requests: usize,
    pub(super) queued_bytes: usize,
    pub(super) waiting_for_room: usize,
}

impl Counters {
    /// Requests answered with results.
    pub fn requests(&self) -> u64 {
        self.requests
    }

    /// The rays of those requests.
    pub fn rays(&self) -> u64 {
        self.rays
    }

    /// Submissions to the GPU, rounds on the CPU, and slices of large requests.
    pub fn batches(&self) -> u64 {
        self.batches
    }

    /// Requests whose response was dropped in time to save some of the work.
    pub fn cancelled(&self) -> u64 {
        self.cancelled
    }

    /// Requests answered with a [`Fallback`](crate::Fallback).
    pub fn fallbacks(&self) -> u64 {
        self.fallbacks
    }

    /// Rays whose first result the check found wrong.
    pub fn wrong_rays(&self) -> u64 {
        self.wrong_rays
    }

    /// The queue's depth: requests that have room, running ones included.
    pub fn queued_requests(&self) -> usize {
        self.queued_requests
    }

    /// The bytes of those requests and of their results.
    pub fn queued_bytes(&self) -> usize {
        self.queued_bytes
    }

    /// Requests that the queue has no room for yet.
    pub fn waiting_for_room(&self) -> usize {
        self.waiting_for_room
    }

    pub(super) fn count(&mut self, outcome: &Outcome) {
        let Ok(cast) = outcome else { return };
        let run = cast.run();
        self.requests += 1;
        self.rays += (run.gpu_rays() + run.cpu_rays()) as u64;
        self.fallbacks += u64::from(run.fallback().is_some());
        self.wrong_rays += run.report().map_or(0, |report| report.wrong() as u64);
    }
}

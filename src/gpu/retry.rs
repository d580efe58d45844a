//! Casting again the rays that an attempt did not finish: on the device with what they lacked, or
//! on the CPU if it has no more to give.

use super::Gpu;
use super::chunks::Needs;
use super::layout::{Attempt, CHUNK_BYTES};
use crate::cpu::Method;
use crate::error::Result;
use crate::job::Batch;
use crate::kernel::{MAX_STEPS, Stack};

/// Each attempt allows this many times the steps of the last, and so takes fewer rays at once.
const STEP_GROWTH: u32 = 16;
/// The places for hits that cross a bus in about the time of a round trip.
const MOST_JOINED_HITS: u64 = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Retry {
    OnDevice(Needs),
    OnCpu,
}

impl Retry {
    /// For a ray that `attempt` gave up on, for lack of steps or of stack.
    pub fn unfinished(attempt: &Attempt) -> Self {
        match (attempt.max_steps, attempt.stack) {
            (MAX_STEPS, Stack::Full) => Self::OnCpu,
            (steps, _) => Self::OnDevice(Needs {
                capacity: Some(attempt.capacity),
                steps: (STEP_GROWTH * steps).min(MAX_STEPS),
                full_stack: true,
            }),
        }
    }

    /// For a list of `len` hits that did not fit in `attempt`.
    pub fn longer(len: u32, attempt: &Attempt) -> Self {
        let (steps, full_stack) = (attempt.max_steps, attempt.stack == Stack::Full);
        let with_capacity =
            |capacity| Self::OnDevice(Needs { capacity: Some(capacity), steps, full_stack });
        len.max(Attempt::PLAIN.capacity)
            .checked_next_power_of_two()
            .map_or(Self::OnCpu, with_capacity)
    }

    /// One retry that serves for all of these, each of which comes with its number of rays, if the
    /// room that it wastes takes less time than a round trip for each.
    pub fn joined(retries: impl IntoIterator<Item = (Self, usize)>) -> Option<Self> {
        let (mut most, mut all_rays) = (Needs::default(), 0);
        for (retry, rays) in retries {
            let Self::OnDevice(needs) = retry else { return None };
            most.capacity = most.capacity.max(needs.capacity);
            most.steps = most.steps.max(needs.steps);
            most.full_stack |= needs.full_stack;
            all_rays += rays as u64;
        }
        (all_rays * u64::from(most.capacity?) <= MOST_JOINED_HITS).then_some(Self::OnDevice(most))
    }

    /// Returns how many of the batch's rays the CPU did.
    pub fn run(self, gpu: &Gpu, batch: &mut dyn Batch) -> Result<usize> {
        let job = batch.job();
        let len = job.rays.len();
        let fits = |capacity| {
            Attempt::with_capacity(capacity).len_within(CHUNK_BYTES, &gpu.limits, &job).is_ok()
        };
        match self {
            // They are few, and a browser's round trip is slow and cannot be waited for here.
            _ if cfg!(web_device) => batch.cast_on_cpu(Method::Simd).map(|()| len),
            Self::OnDevice(needs) if needs.capacity.is_none_or(fits) => gpu.run_with(needs, batch),
            _ => batch.cast_on_cpu(Method::Simd).map(|()| len),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_rays_are_retried_together_with_the_most_that_any_needs() {
        let needing = |capacity, steps, full_stack| {
            Retry::OnDevice(Needs { capacity: Some(capacity), steps, full_stack })
        };
        let [long, slow] = [needing(1024, 256, false), needing(32, 4096, true)];
        assert_eq!(Retry::joined([(long, 1), (slow, 127)]), Some(needing(1024, 4096, true)));
        assert_eq!(Retry::joined([(long, 1), (slow, 128)]), None);
        assert_eq!(Retry::joined([(long, 1), (Retry::OnCpu, 1)]), None);
        assert_eq!(Retry::joined([]), None);
    }
}

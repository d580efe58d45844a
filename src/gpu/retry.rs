//! Casting again the rays that an attempt did not finish: on the device with what they lacked, or
//! on the CPU if it has no more to give.

use super::Gpu;
use super::chunks::Needs;
use super::layout::{Attempt, CHUNK_BYTES};
use crate::cpu::Method;
use crate::error::Result;
use crate::job::Batch;
use crate::kernel::MAX_STEPS;

/// Each attempt allows this many times the steps of the last, and so takes fewer rays at once.
const STEP_GROWTH: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Retry {
    OnDevice(Needs),
    OnCpu,
}

impl Retry {
    /// For a ray that `attempt` gave up on.
    pub fn unfinished(attempt: &Attempt) -> Self {
        match attempt.max_steps {
            MAX_STEPS => Self::OnCpu,
            steps => Self::OnDevice(Needs {
                room: Some(attempt.room),
                steps: (STEP_GROWTH * steps).min(MAX_STEPS),
            }),
        }
    }

    /// For a list of `len` hits that had no room.
    pub fn longer(len: u32) -> Self {
        let with_room = |room| Self::OnDevice(Needs { room: Some(room), steps: 0 });
        len.max(Attempt::PLAIN.room).checked_next_power_of_two().map_or(Self::OnCpu, with_room)
    }

    /// Returns how many of the batch's rays the CPU did.
    pub fn run(self, gpu: &Gpu, batch: &mut dyn Batch) -> Result<usize> {
        let job = batch.job();
        let len = job.rays.len();
        let fits =
            |room| Attempt::with_room(room).len_within(CHUNK_BYTES, &gpu.limits, &job).is_ok();
        match self {
            Self::OnDevice(needs) if needs.room.is_none_or(fits) => gpu.run_with(needs, batch),
            _ => batch.cast_on_cpu(Method::Simd).map(|()| len),
        }
    }
}

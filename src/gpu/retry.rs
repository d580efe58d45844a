//! Casting again the rays that an attempt did not finish: on the device with what they lacked, or
//! on the CPU if it has no more to give.

use super::Gpu;
use super::chunks::Needs;
use super::layout::{Attempt, CHUNK_BYTES};
use crate::cpu;
use crate::error::Result;
use crate::job::{Answers, Job};
use crate::kernel::MAX_STEPS;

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
            _ => Self::OnDevice(Needs { room: Some(attempt.room), all_steps: true }),
        }
    }

    /// For a list of `len` hits that had no room.
    pub fn longer(len: u32) -> Self {
        let with_room = |room| Self::OnDevice(Needs { room: Some(room), all_steps: false });
        len.max(Attempt::PLAIN.room).checked_next_power_of_two().map_or(Self::OnCpu, with_room)
    }

    /// Answers some of the job's `rays`. Returns how many of them the CPU did.
    pub fn run(
        self,
        gpu: &Gpu,
        job: &Job<'_>,
        rays: &[usize],
        answers: &mut Answers<'_>,
    ) -> Result<usize> {
        let rays = job.rays.gather(rays);
        let job = Job { rays: rays.as_rays(), ..*job };
        let fits =
            |room| Attempt::with_room(room).len_within(CHUNK_BYTES, &gpu.limits, &job).is_ok();
        match self {
            Self::OnDevice(needs) if needs.room.is_none_or(fits) => {
                gpu.run_with(needs, &job, answers)
            }
            _ => cpu::run(&job, answers).map(|()| job.rays.len()),
        }
    }
}

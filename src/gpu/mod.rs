//! The backend on a device of the crate's own: chunks, staging and readback around `embed`.
//!
//! [`Gpu::submit`] starts some jobs and returns a [`Ticket`]. [`Gpu::run`] keeps a few tickets in
//! flight, so that the host copies one chunk while the device works on another.

mod device;
mod layout;
mod lists;
mod read;
mod recorder;
mod slot;
pub(crate) mod stages;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use device::adapters;
pub(crate) use layout::Layout;
pub(crate) use read::Finished;

use crate::adapter::Adapter;
use crate::embed::guard::{failed, guarded};
use crate::embed::wgpu;
use crate::error::{Error, Result};
use crate::job::{Answers, Job};
use layout::FIRST_ROOM;
use recorder::Recorder;
use slot::{Mapping, Slot};

/// Chunks in flight: one being filled, one on the device and one being read.
pub(crate) const IN_FLIGHT: usize = 3;
/// A chunk takes well under a second on a GPU, so this much silence means a hung driver.
const TIMEOUT: Duration = Duration::from_secs(120);

/// A device that any number of threads may share. After an error, too many hits aside, it must
/// not be used again.
#[derive(Debug)]
pub(crate) struct Gpu {
    adapter: Adapter,
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    /// Held for every call to the driver: on GL, a thread that waits 6 s for another's call panics.
    /// It is never held across rayon, which may run another cast on the waiting thread.
    recorder: Mutex<Recorder>,
    /// Whether a wait has timed out.
    is_hung: AtomicBool,
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Dropping a queue waits for its work, with no timeout.
        if *self.is_hung.get_mut() {
            std::mem::forget(self.queue.clone());
        }
    }
}

/// A submission in flight. Dropping it abandons the work, and its buffers with it.
#[derive(Debug)]
pub(crate) struct Ticket {
    slot: Slot,
    layout: Layout,
    submission: wgpu::SubmissionIndex,
    mapping: Mapping,
}

impl Gpu {
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The most rays of `job` that one submission can take, or why it can take none.
    pub fn chunk_len(&self, job: &Job<'_>) -> Result<usize> {
        layout::chunk_len(&self.limits, job, FIRST_ROOM)
    }

    /// How many of the first `jobs` one submission can take.
    pub fn how_many_fit(&self, jobs: &[Job<'_>]) -> usize {
        layout::how_many_fit(&self.limits, jobs)
    }

    /// Starts `jobs`, which must fit, in one submission.
    pub fn start(&self, jobs: &[Job<'_>]) -> Result<Ticket> {
        self.submit(jobs, Layout::new(&self.limits, jobs, FIRST_ROOM))
    }

    /// Runs a job of any size in bounded memory. Returns how many rays were redone on the CPU.
    pub fn run(&self, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<usize> {
        self.run_with_room(job, FIRST_ROOM, answers)
    }

    /// `room` is the length of each ray's list on the device, when all hits are asked for.
    fn run_with_room(&self, job: &Job<'_>, room: u32, answers: &mut Answers<'_>) -> Result<usize> {
        let mut chunks = job.rays.ranges(layout::chunk_len(&self.limits, job, room)?);
        let mut in_flight = VecDeque::new();
        let mut redone = 0;
        loop {
            for range in chunks.by_ref().take(IN_FLIGHT - in_flight.len()) {
                let chunk = [job.slice(range.clone())];
                in_flight.push_back((
                    self.submit(&chunk, Layout::new(&self.limits, &chunk, room))?,
                    range,
                ));
            }
            let Some((ticket, range)) = in_flight.pop_front() else { return Ok(redone) };
            redone +=
                self.wait(ticket)?.read(0, &job.slice(range.clone()), &mut answers.slice(range))?;
        }
    }

    /// Starts `jobs` in one submission. `layout` must have been made for them.
    pub fn submit(&self, jobs: &[Job<'_>], layout: Layout) -> Result<Ticket> {
        let mut slot = self.with_device(|recorder| recorder.take_slot(&layout))?;
        slot.fill(jobs, &layout)?;
        self.with_device(|recorder| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            slot.record_upload(&mut encoder, &layout);
            recorder.record_casts(&mut encoder, &slot, jobs, &layout)?;
            slot.record_readback(&mut encoder, &layout);
            let submission =
                self.queue.submit([encoder.finish()]).ok_or_else(|| failed("it was lost"))?;
            Ok(Ticket { mapping: slot.start_mapping(), slot, layout, submission })
        })
    }

    /// Blocks until the ticket's results can be read.
    pub fn wait(&self, ticket: Ticket) -> Result<Finished<'_>> {
        let Ticket { slot, layout, submission, mapping } = ticket;
        self.with_device(|_| {
            self.wait_for(Some(submission))?;
            mapping.wait(TIMEOUT)
        })?;
        Finished::new(self, slot, layout)
    }

    /// Waits for one submission, or for all. It is called from within [`Gpu::with_device`].
    fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        match self.device.poll(wgpu::PollType::Wait { submission_index, timeout: Some(TIMEOUT) }) {
            Ok(_) => Ok(()),
            Err(wgpu::PollError::Timeout) => Err(self.give_up()),
            Err(error) => Err(failed(error)),
        }
    }

    /// Sees that nothing waits for this device again.
    fn give_up(&self) -> Error {
        self.is_hung.store(true, Ordering::Relaxed);
        failed(format_args!("it did not answer in {} seconds", TIMEOUT.as_secs()))
    }

    /// Runs `work` with the device to itself, and with its failures caught.
    fn with_device<T>(&self, work: impl FnOnce(&mut Recorder) -> Result<T>) -> Result<T> {
        let mut recorder = self.recorder();
        if self.is_hung.load(Ordering::Relaxed) {
            return Err(self.give_up());
        }
        guarded(&self.device, || work(&mut recorder))
    }

    fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Loses the device, as a driver reset would.
    #[cfg(test)]
    pub fn destroy(&self) {
        let _exclusive = self.recorder();
        self.device.destroy();
    }
}

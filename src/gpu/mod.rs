//! The backend on a device of the crate's own: chunks, staging and readback around `embed`.
//!
//! [`Gpu::start`] starts some jobs and returns a [`Ticket`]. [`Gpu::run`] keeps a few tickets in
//! flight, so that the host copies one chunk while the device works on another.

#[cfg(native_device)]
mod blocking;
#[cfg(web_device)]
mod browser;
mod chunks;
#[cfg(native_device)]
mod device;
mod directions;
mod layout;
mod lists;
mod opening;
mod pace;
mod read;
mod recorder;
mod retry;
mod scratch;
mod slot;
#[cfg(native_device)]
pub(crate) mod stages;
#[cfg(test)]
mod tests;
mod upload;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

#[cfg(native_device)]
pub use device::adapters;

use crate::adapter::Adapter;
use crate::embed::guard::{failed, guarded};
use crate::embed::wgpu;
use crate::error::{Error, Result};
use crate::job::{Job, Setup, Setups};
#[cfg(native_device)]
use blocking::{Mapping, Submission};
#[cfg(web_device)]
use browser::{Mapping, Submission};
use layout::Layout;
use pace::Pace;
use read::Finished;
use recorder::Recorder;
use slot::Slot;

/// Chunks in flight: one being filled, one on the device and one being read.
const IN_FLIGHT: usize = 3;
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
    /// Held while a submission is recorded and made, but never while one is waited for. Nor is it
    /// held across rayon, which may run another cast on the waiting thread.
    recorder: Mutex<Recorder>,
    pace: Mutex<Pace>,
    setups: Mutex<Setups>,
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
    submission: Submission,
    mapping: Mapping,
    began: Instant,
    setup: Setup,
}

impl Gpu {
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Starts `jobs` in one submission. `layout` must have been made for them.
    fn submit(&self, jobs: &[Job<'_>], layout: Layout) -> Result<Ticket> {
        let (before, mut slot) =
            self.with_device(|recorder| Ok((recorder.setups(), recorder.take_slot(&layout)?)))?;
        slot.fill(jobs, &layout)?;
        self.with_device(|recorder| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            slot.record_upload(&mut encoder, &layout);
            #[cfg(test)]
            recorder.traffic.push(layout.input_end + layout.output_end);
            recorder.record_casts(&mut encoder, &slot, jobs, &layout)?;
            slot.record_readback(&mut encoder, &layout);
            let began = Instant::now();
            let submission = self.send(encoder)?;
            let setup = recorder.setups().since(before);
            self.setups().note(setup);
            Ok(Ticket { mapping: slot.start_mapping(), slot, layout, submission, began, setup })
        })
    }

    /// Blocks until the ticket's results can be read, and are proven to be the kernels' work.
    pub fn wait(&self, ticket: Ticket) -> Result<Finished<'_>> {
        let (load, began, setup) = (ticket.layout.load, ticket.began, ticket.setup);
        let finished = self.land(ticket)?;
        // Again, since a driver may put the work off until now, and hold up later submissions.
        self.setups().note(setup);
        let effort = finished.proven_effort()?;
        self.pace().learn(load, effort, began, Instant::now());
        Ok(finished)
    }

    fn land(
        &self,
        Ticket { slot, layout, submission, mapping, .. }: Ticket,
    ) -> Result<Finished<'_>> {
        self.wait_for(Some(submission))?;
        mapping.wait(TIMEOUT)?;
        Finished::new(self, slot, layout)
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

    fn pace(&self) -> MutexGuard<'_, Pace> {
        self.pace.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn setups(&self) -> MutexGuard<'_, Setups> {
        self.setups.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Loses the device, as a driver reset would.
    #[cfg(test)]
    pub fn destroy(&self) {
        let _exclusive = self.recorder();
        self.device.destroy();
    }
}

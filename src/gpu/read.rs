//! From a finished submission's bytes to the caller's answers.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;

use super::Gpu;
use super::layout::Layout;
use super::lists::DeviceLists;
use super::retry::Retry;
use super::slot::{COPY_BLOCK, Slot, indices};
use crate::cpu::for_each_block;
use crate::embed::guard::failed;
use crate::embed::{COUNT_UNFINISHED, wgpu};
use crate::error::Result;
use crate::job::{Answers, Job, Target};
use crate::kernel::Tally;
use crate::scene::Hit;

/// A submission's results. Dropping it returns the buffers to the pool.
pub struct Finished<'a> {
    // Declared first, so that the view is gone before the lease unmaps its buffer.
    view: wgpu::BufferView,
    lease: Lease<'a>,
    layout: Layout,
    serial: u64,
}

struct Lease<'a> {
    gpu: &'a Gpu,
    slot: Option<Slot>,
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        // The results are already read. If the device fails here, the next submission says so.
        let _ = self.gpu.with_device(|recorder| {
            self.slot.take().into_iter().for_each(|slot| recorder.return_slot(slot));
            Ok(())
        });
    }
}

impl<'a> Finished<'a> {
    pub(super) fn new(gpu: &'a Gpu, slot: Slot, layout: Layout) -> Result<Self> {
        let (view, serial) = (slot.results(&layout)?, slot.serial);
        Ok(Self { view, lease: Lease { gpu, slot: Some(slot) }, layout, serial })
    }

    /// The steps that the kernels report, if every one of them ran to its end.
    pub(super) fn proven_steps(&self) -> Result<u64> {
        if self.tallies().any(|tally| tally.proof != self.serial as u32) {
            return Err(failed(
                "its driver skipped a dispatch or cut one short, as a watchdog may",
            ));
        }
        Ok(self.tallies().map(|tally| u64::from(tally.steps)).sum())
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.layout.jobs.iter().flat_map(|job| self.items(&job.tally))
    }

    /// Gives the answers of the submission's `index`th job, which is `job`.
    ///
    /// Rays that it left unfinished are cast again. Returns how many of them the CPU had to do.
    pub fn read(&self, index: usize, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<usize> {
        let regions = &self.layout.jobs[index];
        let counts: &[u32] = self.items(&regions.counts);
        match (answers, job.target) {
            (Answers::Enter(enter), _) => {
                convert(self.items(&regions.values), enter, |&t| t, |_| false);
                Ok(0)
            }
            (Answers::Nearest(hits), _) => {
                let unfinished =
                    convert(self.items(&regions.values), hits, |&hit| hit, Hit::is_unfinished);
                self.redo(job, &unfinished, hits, |hits| Answers::Nearest(hits))
            }
            (Answers::Any(hits), _) => {
                let unfinished =
                    convert(counts, hits, |&count| count != 0, |&count| count == COUNT_UNFINISHED);
                self.redo(job, &unfinished, hits, |hits| Answers::Any(hits))
            }
            (Answers::All(out), Target::Scene(_, query, _)) => {
                let hits = self.items(&regions.values);
                DeviceLists::new(job, query, self.layout.attempt, hits, counts).complete(
                    self.lease.gpu,
                    job,
                    out,
                )
            }
            (Answers::All(_), Target::Planes(..)) => unreachable!("only scenes give lists"),
        }
    }

    /// Replaces the answers of the unfinished `rays`, and returns how many the CPU gave.
    fn redo<T: Copy + Default>(
        &self,
        job: &Job<'_>,
        rays: &[usize],
        answers: &mut [T],
        wrap: impl Fn(&mut [T]) -> Answers<'_>,
    ) -> Result<usize> {
        if rays.is_empty() {
            return Ok(0);
        }
        let (retry, mut redone) =
            (Retry::unfinished(&self.layout.attempt), vec![T::default(); rays.len()]);
        let on_cpu = retry.run(self.lease.gpu, job, rays, &mut wrap(&mut redone))?;
        rays.iter().zip(redone).for_each(|(&ray, answer)| answers[ray] = answer);
        Ok(on_cpu)
    }

    /// Keeps the buffers for the caller, in place of returning them to the pool.
    pub(super) fn into_slot(self) -> Result<Slot> {
        let Self { view, mut lease, .. } = self;
        drop(view);
        let slot = lease.slot.take().expect("a lease holds its slot until it ends");
        lease.gpu.with_device(|_| {
            slot.unmap_results();
            Ok(slot)
        })
    }

    fn items<T: Pod>(&self, region: &Range<u64>) -> &[T] {
        bytemuck::cast_slice(&self.view[indices(region)])
    }
}

/// Turns the device's results into answers on all threads, and returns the rays that are unfinished.
fn convert<Raw: Sync, Answer: Send>(
    results: &[Raw],
    answers: &mut [Answer],
    answer_of: impl Fn(&Raw) -> Answer + Sync,
    is_unfinished: impl Fn(&Raw) -> bool + Sync,
) -> Vec<usize> {
    let unfinished = Mutex::new(Vec::new());
    for_each_block(answers, COPY_BLOCK / size_of::<Raw>(), |first, answers| {
        let results = &results[first..first + answers.len()];
        answers.iter_mut().zip(results).for_each(|(answer, result)| *answer = answer_of(result));
        // The block is in the cache by now.
        let rays = (first..).zip(results).filter(|(_, result)| is_unfinished(result));
        let mut rays: Vec<usize> = rays.map(|(ray, _)| ray).collect();
        if !rays.is_empty() {
            unfinished.lock().unwrap_or_else(PoisonError::into_inner).append(&mut rays);
        }
    });
    let mut unfinished = unfinished.into_inner().unwrap_or_else(PoisonError::into_inner);
    unfinished.sort_unstable();
    unfinished
}

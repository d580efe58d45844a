//! From a finished submission's bytes to the caller's answers.

use std::ops::Range;

use bytemuck::Pod;

use super::layout::Layout;
use super::slot::{COPY_BLOCK, Slot, indices};
use super::{Gpu, lists};
use crate::cpu::{self, for_each_block};
use crate::embed::{COUNT_UNFINISHED, wgpu};
use crate::error::Result;
use crate::job::{Answers, Job, Target};
use crate::scene::Hit;

/// A submission's results. Dropping it returns the buffers to the pool.
pub struct Finished<'a> {
    // Declared first, so that the view is gone before the lease unmaps its buffer.
    view: wgpu::BufferView,
    lease: Lease<'a>,
    layout: Layout,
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
        let view = slot.results(&layout)?;
        Ok(Self { view, lease: Lease { gpu, slot: Some(slot) }, layout })
    }

    /// Gives the answers of the submission's `index`th job, which is `job`.
    ///
    /// Rays that the device left unfinished are redone on the CPU. Returns how many.
    pub fn read(&self, index: usize, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<usize> {
        let regions = &self.layout.jobs[index];
        let counts: &[u32] = self.items(&regions.counts);
        match (answers, job.target) {
            (Answers::Enter(enter), _) => {
                copy(self.items(&regions.values), enter);
                Ok(0)
            }
            (Answers::Nearest(hits), _) => {
                copy(self.items(&regions.values), hits);
                let unfinished = positions(hits, Hit::is_unfinished);
                redo(job, &unfinished, hits, |hits| Answers::Nearest(hits))
            }
            (Answers::Any(hits), _) => {
                hits.iter_mut().zip(counts).for_each(|(hit, &count)| *hit = count != 0);
                let unfinished = positions(counts, |&count| count == COUNT_UNFINISHED);
                redo(job, &unfinished, hits, |hits| Answers::Any(hits))
            }
            (Answers::All(out), Target::Scene(_, query, _)) => {
                let (hits, room) = (self.items(&regions.values), self.layout.room(&query));
                lists::Attempt { hits, counts, room, query }.complete(self.lease.gpu, job, out)
            }
            (Answers::All(_), Target::Planes(..)) => unreachable!("only scenes give lists"),
        }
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

fn copy<T: Copy + Send + Sync>(from: &[T], to: &mut [T]) {
    for_each_block(to, COPY_BLOCK / size_of::<T>(), |first, block| {
        block.copy_from_slice(&from[first..first + block.len()])
    });
}

fn positions<T>(items: &[T], wanted: impl Fn(&T) -> bool) -> Vec<usize> {
    (0..items.len()).filter(|&index| wanted(&items[index])).collect()
}

/// Replaces the answers of `rays` with the CPU's, and returns how many there were.
fn redo<T: Copy + Default>(
    job: &Job<'_>,
    rays: &[usize],
    answers: &mut [T],
    wrap: impl Fn(&mut [T]) -> Answers<'_>,
) -> Result<usize> {
    if !rays.is_empty() {
        let mut redone = vec![T::default(); rays.len()];
        cpu::run(&Job { rays: job.rays.gather(rays).as_rays(), ..*job }, &mut wrap(&mut redone))?;
        rays.iter().zip(redone).for_each(|(&ray, answer)| answers[ray] = answer);
    }
    Ok(rays.len())
}

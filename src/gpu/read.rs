//! A finished submission's bytes, as each of its jobs sees them.

use std::cell::OnceCell;
use std::ops::Range;

use bytemuck::Pod;

use super::Gpu;
use super::layout::{Layout, Regions};
use super::lists::DeviceLists;
use super::pace::Effort;
use super::retry::Retry;
use super::slot::{Slot, indices};
use crate::embed::guard::failed;
use crate::embed::wgpu;
use crate::error::{Error, Result};
use crate::geometry::Rays;
use crate::job::{All, Batch, Job, QueryKind, Readback, SceneTarget, TypedTarget};
use crate::kernel::Tally;
use crate::scene::HitLists;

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

    /// What the kernels did, if every one of them ran to its end.
    pub(super) fn proven_effort(&self) -> Result<Effort> {
        if self.tallies().any(|tally| tally.proof != self.serial as u32) {
            return Err(failed(
                "its driver skipped a dispatch or cut one short, as a watchdog may",
            ));
        }
        let sum = |field: fn(&Tally) -> u32| self.tallies().map(field).map(u64::from).sum();
        Ok(Effort {
            steps: sum(|it| it.steps),
            plane_tests: sum(|it| it.plane_tests),
            overflows: sum(|it| it.overflows),
        })
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.layout.jobs.iter().flat_map(|job| self.items(&job.tally))
    }

    /// Answers the submission's only job. Returns how many rays the CPU had to finish.
    pub fn read(&self, batch: &mut dyn Batch) -> Result<usize> {
        let rays = 0..batch.job().rays.len();
        batch.read(&Share { finished: self, regions: &self.layout.jobs[0], joined: None, rays })
    }

    /// The submission's `index`th job, which joins the rays of one or more batches.
    pub fn joined<'b>(&'b self, index: usize, job: Job<'b>) -> Joined<'b> {
        Joined { finished: self, regions: &self.layout.jobs[index], job, lists: OnceCell::new() }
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

pub struct Joined<'a> {
    finished: &'a Finished<'a>,
    regions: &'a Regions,
    job: Job<'a>,
    /// Completed once for all the batches, so that their long lists share the further casts. It
    /// comes with the number of rays that the CPU finished.
    lists: OnceCell<Result<(HitLists, usize)>>,
}

impl Joined<'_> {
    /// As [`Finished::read`], for the batch that starts at ray `first`.
    pub fn read(&self, first: usize, batch: &mut dyn Batch) -> Result<usize> {
        let (Self { finished, regions, .. }, rays) = (self, first..first + batch.job().rays.len());
        let joined = (rays.len() < self.job.rays.len()).then_some(self);
        batch.read(&Share { finished, regions, joined, rays })
    }
}

/// One batch's part of what the device wrote for a job.
struct Share<'a> {
    finished: &'a Finished<'a>,
    regions: &'a Regions,
    /// `None` if the batch is the whole job.
    joined: Option<&'a Joined<'a>>,
    rays: Range<usize>,
}

impl Share<'_> {
    fn own_items<T: Pod>(&self, region: &Range<u64>) -> &[T] {
        let items = self.finished.items(region);
        self.joined.map_or(items, |joined| {
            let per_ray = items.len() / joined.job.rays.len();
            &items[per_ray * self.rays.start..per_ray * self.rays.end]
        })
    }
}

impl Readback for Share<'_> {
    fn values(&self) -> &[u8] {
        self.own_items(&self.regions.values)
    }

    fn counts(&self) -> &[u32] {
        self.own_items(&self.regions.counts)
    }

    fn lists(
        &self,
        target: SceneTarget<'_, All>,
        rays: Rays<'_>,
        lists: &mut HitLists,
    ) -> Result<usize> {
        let Self { finished, regions, .. } = self;
        let (gpu, attempt) = (finished.lease.gpu, finished.layout.attempt);
        let (hits, words) = (finished.items(&regions.values), finished.items(&regions.counts));
        let complete = |target: SceneTarget<'_, All>, rays: Rays<'_>, lists: &mut HitLists| {
            DeviceLists::new(target, rays, attempt, hits, words).complete(gpu, lists)
        };
        let Some(joined) = self.joined else { return complete(target, rays, lists) };
        let all_lists = joined.lists.get_or_init(|| {
            let mut all_lists = HitLists::new();
            // If the batches' ranges or masks differ, the joined rays carry those.
            let query = joined.job.query().unwrap_or(target.query);
            let on_cpu = complete(All::of(target.scene, query), joined.job.rays, &mut all_lists)?;
            Ok((all_lists, on_cpu))
        });
        match all_lists {
            Ok((all_lists, 0)) => lists.append_from(all_lists, self.rays.clone()).map(|()| 0),
            // Rare, and the plain way to learn whose rays were unfinished or hit too much.
            Ok(_) | Err(Error::TooManyHits { .. }) => gpu.run(&mut *target.batch(rays, lists)),
            Err(error) => Err(error.clone()),
        }
    }

    fn finish(&self, unfinished: &mut dyn Batch) -> Result<usize> {
        let Finished { lease, layout, .. } = self.finished;
        Retry::unfinished(&layout.attempt).run(lease.gpu, unfinished)
    }
}

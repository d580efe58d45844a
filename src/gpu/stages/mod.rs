//! A job whose data stays on the device, so that upload, kernel and readback can be timed apart.

mod copy;
mod timer;

use std::ops::Range;
use std::time::{Duration, Instant};

pub use copy::CopyShader;

use super::layout::{Attempt, CHUNK_BYTES, Layout};
use super::recorder::Recorder;
use super::slot::Slot;
use super::{Gpu, TIMEOUT, Ticket};
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, CommandEncoder};
use crate::error::Result;
use crate::geometry::{OwnedRays, Rays};
use crate::job::{Batch, Job, Setup, Target};
use timer::Timer;

/// The most input, and the most output, that is kept on the device.
const RESIDENT_BYTES: u64 = 1 << 30;
const LARGEST_PART_BYTES: u64 = 1 << 28;
/// The rays of a scene that are cast beforehand, to learn how many a dispatch has time for.
const PACING_RAYS: usize = 1 << 16;
/// Keeps the unfinished command buffers well below Metal's 4,096.
const PARTS_RECORDED_AHEAD: usize = 256;

/// How a job is divided.
#[derive(Clone, Copy, Debug)]
pub enum Parts {
    /// Few and large, so that a dispatch fills the device.
    ForKernels,
    /// The chunks of a cast, so that the host's copies overlap the device's as they do there.
    ForTransfers,
}

/// How long some dispatches took.
#[derive(Clone, Copy, Debug)]
pub struct KernelTime {
    /// From the first submission until the host knew that the last had ended.
    pub wall: Duration,
    /// Between the device's first and last timestamp, if it has them.
    pub device: Option<Duration>,
}

/// After an error it must not be used again.
#[derive(Debug)]
pub struct Resident<'a> {
    gpu: &'a Gpu,
    job: Job<'a>,
    parts: Vec<Part>,
    timer: Option<Timer>,
}

#[derive(Debug)]
struct Part {
    rays: Range<usize>,
    layout: Layout,
    slot: Slot,
}

impl<'a> Resident<'a> {
    /// Uploads as many of the job's first rays as fit, with lists of `capacity` hits if it asks for all.
    pub fn new(gpu: &'a Gpu, job: &Job<'a>, capacity: u32, parts: Parts) -> Result<Self> {
        let bytes = match parts {
            Parts::ForKernels => LARGEST_PART_BYTES,
            Parts::ForTransfers => CHUNK_BYTES,
        };
        if let Target::Scene(..) = job.target {
            let rays = pacing_rays(job.rays);
            let sample = Job { rays: rays.as_rays(), ..*job };
            gpu.run(&mut *sample.allocate(sample.rays.len())?.batch(0..sample.rays.len()))?;
        }
        let attempt = Attempt { stack: gpu.pace().stack(), ..Attempt::with_capacity(capacity) };
        let part_len = attempt.len_within(bytes, &gpu.limits, job)?.min(gpu.paced_len(job, 0));
        let fitting = (RESIDENT_BYTES / attempt.bytes(job, 1)) as usize;
        let job = job
            .slice(0..job.rays.len().min(fitting).min(part_len.saturating_mul(Timer::MOST_PARTS)));

        let mut resident = gpu.with_device(|_| {
            let part = |rays: Range<usize>| {
                let layout = Layout::new(&gpu.limits, &[job.slice(rays.clone())], attempt);
                Part { rays, slot: Slot::new(&gpu.device, &layout, None), layout }
            };
            let mut parts: Vec<Part> = job.rays.ranges(part_len).map(part).collect();
            let timer = Timer::new(gpu, parts.len());
            for (part, begin) in parts.iter_mut().zip((0..).step_by(2)) {
                part.slot.timestamps = timer.as_ref().map(|timer| (timer.queries.clone(), begin));
            }
            Ok(Self { gpu, job, parts, timer })
        })?;
        resident.upload()?;
        Ok(resident)
    }

    /// The part of the job that is on the device.
    pub fn job(&self) -> Job<'a> {
        self.job
    }

    /// The rays of each dispatch.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.parts.iter().map(|part| part.rays.clone())
    }

    /// Moves the rays from the host's slice to the device, and waits until they are there.
    pub fn upload(&mut self) -> Result<()> {
        let gpu = self.gpu;
        let mut mappings = Vec::new();
        for Part { rays, layout, slot } in &mut self.parts {
            slot.serial += 1;
            slot.fill(&[self.job.slice(rays.clone())], layout)?;
            mappings.push(gpu.with_device(|_| {
                gpu.submit_commands(|encoder| slot.record_upload(encoder, layout))?;
                Ok(slot.start_mapping_upload())
            })?);
        }
        gpu.wait_until_idle()?;
        mappings.into_iter().try_for_each(|mapping| mapping.wait(TIMEOUT))
    }

    /// Runs `job`, which may differ from [`Resident::job`] in nothing that moves its bytes.
    pub fn cast(&self, job: &Job<'_>) -> Result<KernelTime> {
        self.time(|recorder, encoder, part| {
            let jobs = [job.slice(part.rays.clone())];
            recorder.record_casts(encoder, &part.slot, &jobs, &part.layout)
        })
    }

    /// Runs a copy shader in place of the job, which must be a slice of rays against one plane.
    pub fn copy(&self, shader: &CopyShader) -> Result<KernelTime> {
        self.time(|_, encoder, part| {
            shader.record(self.gpu, encoder, &part.slot, &part.layout.jobs[0])
        })
    }

    /// Moves the results to the host's slice. Returns how many rays were redone on the CPU.
    pub fn read_back(&mut self, batch: &mut dyn Batch) -> Result<usize> {
        let gpu = self.gpu;
        let start = |Part { rays, layout, slot }| {
            let submission =
                gpu.submit_commands(|encoder| slot.record_readback(encoder, &layout))?;
            let (mapping, began) = (slot.start_mapping_readback(), Instant::now());
            Ok((rays, Ticket { mapping, slot, layout, submission, began, setup: Setup::None }))
        };
        let tickets: Vec<_> = gpu.with_device(|_| self.parts.drain(..).map(start).collect())?;

        let mut redone = 0;
        for (rays, ticket) in tickets {
            let layout = ticket.layout.clone();
            // No proof is asked for: the copy shaders give none, and every result gets checked.
            let finished = gpu.land(ticket)?;
            redone += finished.read(&mut *batch.slice(rays.clone()))?;
            self.parts.push(Part { rays, layout, slot: finished.into_slot()? });
        }
        Ok(redone)
    }

    /// Zeroes the device's rays, so that only a new upload can give right results.
    pub fn erase_input(&self) -> Result<()> {
        self.erase(|slot| &slot.input)
    }

    /// Zeroes the device's results.
    pub fn erase_output(&self) -> Result<()> {
        self.erase(|slot| &slot.output)
    }

    fn erase(&self, buffer_of: impl Fn(&Slot) -> &wgpu::Buffer) -> Result<()> {
        self.gpu.with_device(|_| {
            self.gpu.submit_commands(|encoder| {
                for part in &self.parts {
                    encoder.clear_buffer(buffer_of(&part.slot), 0, None);
                }
            })
        })?;
        self.gpu.wait_until_idle()
    }

    fn time(
        &self,
        record: impl Fn(&mut Recorder, &mut CommandEncoder, &Part) -> Result<()>,
    ) -> Result<KernelTime> {
        let gpu = self.gpu;
        let mut start = None;
        for parts in self.parts.chunks(PARTS_RECORDED_AHEAD) {
            gpu.with_device(|recorder| {
                let mut recorded = Vec::new();
                for part in parts {
                    let mut encoder = gpu.device.create_command_encoder(&Default::default());
                    record(recorder, &mut encoder, part)?;
                    recorded.push(encoder.finish());
                }
                start.get_or_insert_with(Instant::now);
                // One submission for all of them could outlast a driver's watchdog.
                let mut submissions = recorded.into_iter().map(|it| gpu.queue.submit([it]));
                submissions.try_for_each(|it| it.map(drop).ok_or_else(|| failed("it was lost")))
            })?;
            gpu.wait_until_idle()?;
        }
        let wall = start.map_or(Duration::ZERO, |start| start.elapsed());
        let device = self.timer.as_ref().map(|timer| timer.read(gpu)).transpose()?;
        Ok(KernelTime { wall, device })
    }
}

/// From all over the batch, since a picture's first rows are often sky. A fan stays one.
fn pacing_rays(rays: Rays<'_>) -> OwnedRays {
    if rays.as_fan().is_some() {
        return rays.slice(0..rays.chunk_len(PACING_RAYS)).into();
    }
    let stride = rays.len().div_ceil(PACING_RAYS).max(1);
    let mut picks: Vec<usize> = (0..rays.len()).step_by(stride).collect();
    fastrand::Rng::with_seed(0).shuffle(&mut picks);
    rays.gather(&picks)
}

impl Gpu {
    /// It is called from within [`Gpu::with_device`].
    fn submit_commands(
        &self,
        record: impl FnOnce(&mut CommandEncoder),
    ) -> Result<wgpu::SubmissionIndex> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]).ok_or_else(|| failed("it was lost"))
    }

    fn wait_until_idle(&self) -> Result<()> {
        self.wait_for(None)
    }
}

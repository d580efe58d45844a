//! A job whose data stays on the device, so that upload, kernel and readback can be timed apart.

mod copy;
mod timer;

use std::ops::Range;
use std::time::{Duration, Instant};

pub use copy::CopyShader;

use super::layout::{self, CHUNK_BYTES, Layout};
use super::recorder::Recorder;
use super::slot::Slot;
use super::{Gpu, TIMEOUT, Ticket};
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, CommandEncoder};
use crate::error::Result;
use crate::job::{Answers, Job};
use timer::Timer;

/// The most input, and the most output, that is kept on the device.
const RESIDENT_BYTES: u64 = 1 << 30;
const LARGEST_PART_BYTES: u64 = 1 << 28;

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
    /// Uploads as many of the job's first rays as fit, with lists of `room` hits if it asks for all.
    pub fn new(gpu: &'a Gpu, job: &Job<'a>, room: u32, parts: Parts) -> Result<Self> {
        let bytes = match parts {
            Parts::ForKernels => LARGEST_PART_BYTES,
            Parts::ForTransfers => CHUNK_BYTES,
        };
        let part_len = layout::len_within(bytes, &gpu.limits, job, room)?;
        let [rays, planes, values, counts] = layout::bytes_per_ray(job, room);
        let fitting = RESIDENT_BYTES / (rays + planes).max(values + counts);
        let job = job.slice(0..job.rays.len().min(fitting as usize));

        let mut resident = gpu.with_device(|_| {
            let part = |rays: Range<usize>| {
                let layout = Layout::new(&gpu.limits, &[job.slice(rays.clone())], room);
                Part { rays, slot: Slot::new(&gpu.device, &layout, None), layout }
            };
            let mut parts: Vec<Part> = job.rays.ranges(part_len).map(part).collect();
            let timer = Timer::new(gpu, parts.len());
            for (part, queries) in parts.iter_mut().zip(timer.iter().flat_map(Timer::queries)) {
                part.slot.timestamps = Some(queries.clone());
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
        gpu.with_device(|_| {
            gpu.wait_until_idle()?;
            mappings.into_iter().try_for_each(|mapping| mapping.wait(TIMEOUT))
        })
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
    pub fn read_back(&mut self, answers: &mut Answers<'_>) -> Result<usize> {
        let gpu = self.gpu;
        let start = |Part { rays, layout, slot }| {
            let submission =
                gpu.submit_commands(|encoder| slot.record_readback(encoder, &layout))?;
            Ok((rays, Ticket { mapping: slot.start_mapping_readback(), slot, layout, submission }))
        };
        let tickets: Vec<_> = gpu.with_device(|_| self.parts.drain(..).map(start).collect())?;

        let mut redone = 0;
        for (rays, ticket) in tickets {
            let layout = ticket.layout.clone();
            let finished = gpu.wait(ticket)?;
            let job = self.job.slice(rays.clone());
            redone += finished.read(0, &job, &mut answers.slice(rays.clone()))?;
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
            })?;
            self.gpu.wait_until_idle()
        })
    }

    fn time(
        &self,
        record: impl Fn(&mut Recorder, &mut CommandEncoder, &Part) -> Result<()>,
    ) -> Result<KernelTime> {
        let gpu = self.gpu;
        gpu.with_device(|recorder| {
            let mut recorded = Vec::new();
            for part in &self.parts {
                let mut encoder = gpu.device.create_command_encoder(&Default::default());
                record(recorder, &mut encoder, part)?;
                recorded.push(encoder.finish());
            }
            let start = Instant::now();
            // One submission for all of them could outlast a driver's watchdog.
            for commands in recorded {
                gpu.queue.submit([commands]).ok_or_else(|| failed("it was lost"))?;
            }
            gpu.wait_until_idle()?;
            let wall = start.elapsed();
            let device = self.timer.as_ref().map(|timer| timer.read(gpu)).transpose()?;
            Ok(KernelTime { wall, device })
        })
    }
}

/// Both are called from within [`Gpu::with_device`].
impl Gpu {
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

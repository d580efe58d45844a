//! Cuts jobs into submissions that fit the device's buffers and end in good time.

use std::collections::VecDeque;

use futures::FutureExt;

use super::layout::{Attempt, CHUNK_BYTES, Layout, SERIAL_BYTES};
use super::{Gpu, IN_FLIGHT, Ticket};
use crate::cancel::CancelToken;
use crate::embed::buffers::binding_limit;
use crate::embed::guard::failed;
use crate::embed::passes::pass_count;
use crate::error::{Error, Result};
use crate::job::{Batch, Job, Target};
use crate::kernel::{Contents, Stack};

/// With fewer rays, it is quicker to read their lists back with the gaps in.
const FEWEST_PACKED_RAYS: usize = 1 << 11;
/// The compute passes of a submission. Metal loses a device that has 4,096 command buffers
/// unfinished, and a pass with its copies takes four.
const MOST_PASSES: u32 = 256;

/// What some rays are known to need, from an attempt that did not finish them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Needs {
    pub capacity: Option<u32>,
    pub steps: u32,
    pub full_stack: bool,
}

impl Gpu {
    /// Answers a batch of any size in bounded memory. Returns how many rays the CPU had to finish.
    pub fn run(&self, batch: &mut dyn Batch) -> Result<usize> {
        self.run_with(Needs::default(), batch)
    }

    /// A native device blocks, so its future is ready at once.
    pub(super) fn run_with(&self, needs: Needs, batch: &mut dyn Batch) -> Result<usize> {
        let outcome = self.run_in_chunks(needs, batch).now_or_never();
        outcome.unwrap_or_else(|| Err(failed("a page cannot block on it")))
    }

    pub async fn run_in_chunks(&self, needs: Needs, batch: &mut dyn Batch) -> Result<usize> {
        let mut in_flight = VecDeque::new();
        let (mut started, mut redone) = (0, 0);
        loop {
            let job = batch.job();
            CancelToken::check(job.cancel_token())?;
            while started < job.rays.len() && in_flight.len() < IN_FLIGHT {
                let rest = job.slice(started..job.rays.len());
                let (most, attempt) = self.next_chunk(needs, &rest)?;
                let len = rest.rays.chunk_len(most);
                let chunk = started..started + len;
                in_flight.push_back((
                    self.start_paced(&[job.slice(chunk.clone())], attempt, needs)?,
                    chunk,
                ));
                started += len;
            }
            let Some((ticket, chunk)) = in_flight.pop_front() else { return Ok(redone) };
            #[cfg(web_device)]
            let ticket = ticket.arrived(job.cancel_token()).await;
            redone += self.wait(ticket)?.read(&mut *batch.slice(chunk))?;
        }
    }

    /// How many of the job's rays to cast next, and how.
    fn next_chunk(&self, needs: Needs, job: &Job<'_>) -> Result<(usize, Attempt)> {
        let wanted = job.rays.len().min(self.paced_len(job, needs.steps));
        if needs.capacity.is_none() && wanted >= FEWEST_PACKED_RAYS {
            let packed = Attempt::packed(self.pace().hits_per_ray);
            if let Ok(len) = packed.len_within(CHUNK_BYTES, &self.limits, job) {
                return Ok((wanted.min(len), packed));
            }
        }
        let attempt = needs.capacity.map_or(Attempt::PLAIN, Attempt::with_capacity);
        Ok((wanted.min(attempt.len_within(CHUNK_BYTES, &self.limits, job)?), attempt))
    }

    /// The most rays of `job` that one submission has time for. A plane batch is bound by its bytes.
    pub(super) fn paced_len(&self, job: &Job<'_>, steps: u32) -> usize {
        match job.target {
            Target::Planes(..) => usize::MAX,
            Target::Scene(scene, ..) => self.pace().rays(scene.store().planes.len(), steps),
        }
    }

    /// The most rays of `job` that [`Gpu::start`] can take, or why it can take none.
    pub fn chunk_len(&self, job: &Job<'_>) -> Result<usize> {
        if self.adapter.api == "metal" && passes(job) > MOST_PASSES {
            let [needed, limit] = [passes(job), MOST_PASSES].map(crate::embed::passes::plane_bytes);
            return Err(Error::TooLarge { what: "the scene's planes", needed, limit });
        }
        let len = Attempt::PLAIN.len_within(CHUNK_BYTES, &self.limits, job)?;
        Ok(len.min(self.paced_len(job, 0)))
    }

    /// How many of the first `jobs` together take no more bytes and no more time than one chunk.
    pub fn how_many_fit(&self, jobs: &[Job<'_>]) -> usize {
        let jobs = &jobs[..jobs.len().min(MOST_PASSES as usize)];
        let limit = CHUNK_BYTES.min(binding_limit(&self.limits)).saturating_sub(SERIAL_BYTES);
        let (mut chunks, mut all_passes) = (0.0, 0);
        let layout = Layout::new(&self.limits, jobs, Attempt::PLAIN);
        let fitting = jobs.iter().zip(&layout.jobs).take_while(|(job, regions)| {
            self.chunk_len(job).is_ok_and(|len| {
                chunks += job.rays.len() as f64 / len as f64;
                all_passes += passes(job);
                let end = regions.operands.end.max(regions.tally.end);
                chunks <= 1.0 && all_passes <= MOST_PASSES && end <= limit
            })
        });
        fitting.count()
    }

    /// Starts `jobs`, which must fit, in one submission.
    pub fn start(&self, jobs: &[Job<'_>]) -> Result<Ticket> {
        self.start_paced(jobs, Attempt::PLAIN, Needs::default())
    }

    fn start_paced(&self, jobs: &[Job<'_>], attempt: Attempt, needs: Needs) -> Result<Ticket> {
        let mut layout = Layout::new(&self.limits, jobs, attempt);
        let pace = self.pace();
        layout.attempt.max_steps = pace.max_steps(layout.load).max(needs.steps);
        let suited = |job: &Job<'_>| match job.target {
            Target::Scene(scene, query, _) => {
                Contents::of(scene.store()).suited_stack(pace.stack(), &query)
            }
            Target::Planes(..) => Stack::Full,
        };
        // Each job's plan picks its own stack. A retry must know whether any was short.
        if !needs.full_stack && jobs.iter().any(|job| suited(job) == Stack::Short) {
            layout.attempt.stack = Stack::Short;
        }
        drop(pace);
        self.submit(jobs, layout)
    }
}

fn passes(job: &Job<'_>) -> u32 {
    match job.target {
        Target::Planes(..) => 1,
        Target::Scene(scene, ..) => pass_count(scene.store().planes.len() as u32),
    }
}

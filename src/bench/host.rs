//! The CPU's paths, and any other that casts from the host's slice to the host's slice.

use std::ops::Range;
use std::time::Duration;

use super::rounds::{Entrant, Lap, Trial};
use super::row::Findings;
use super::work::{exactly, floor_rays};
use super::{Path, floor};
use crate::cpu::Method;
use crate::engine::Checker;
use crate::error::Result;
use crate::geometry::RayGen;
use crate::job::{Batch, Job, Results, Target};

/// The ways of running `path`: none if it is not one of the CPU's.
pub fn entrants(
    path: Path,
    job: Job<'_>,
    longest_run: Option<Duration>,
) -> Result<Vec<Entrant<'_>>> {
    Ok(match (path, floor_rays(&job)) {
        (Path::CpuScalar, _) => {
            let job = shortened(exactly(job), longest_run, one_by_one)?;
            vec![whole_cast(path, job, one_by_one)?]
        }
        (Path::Cpu, _) => vec![whole_cast(path, exactly(job), on_all_threads)?],
        (Path::CpuFloor, Some(rays)) => floor::entrants(rays),
        _ => Vec::new(),
    })
}

/// Answers a batch, and returns how many rays a GPU left unfinished.
pub trait Cast: Fn(&mut dyn Batch) -> Result<usize> {}

impl<F: Fn(&mut dyn Batch) -> Result<usize>> Cast for F {}

pub fn whole_cast<'a>(path: Path, job: Job<'a>, cast: impl Cast + 'a) -> Result<Entrant<'a>> {
    batches(path, job, job.rays.len(), cast)
}

/// Each run casts the next `len` rays of `job`. Given the same few again and again, a CPU would
/// learn every branch that they take.
pub fn batches<'a>(
    path: Path,
    job: Job<'a>,
    len: usize,
    cast: impl Cast + 'a,
) -> Result<Entrant<'a>> {
    let (results, rays) = (job.allocate(len)?, job.rays.len());
    Ok(Entrant::new(path, len, Batches { rays, last: 0..len, cast, results, unfinished: 0 }))
}

struct Batches<'a, F> {
    /// Of the whole job.
    rays: usize,
    /// The rays of the last run.
    last: Range<usize>,
    cast: F,
    results: Box<dyn Results + 'a>,
    unfinished: usize,
}

impl<F: Cast> Trial for Batches<'_, F> {
    fn run(&mut self) -> Result<Lap> {
        let (end, len) = (self.last.end, self.last.len());
        self.last = if end + len <= self.rays { end..end + len } else { 0..len };
        let mut batch = self.results.batch(self.last.clone());
        batch.reset();
        Lap::of(|| (self.cast)(&mut *batch).map(|rays| self.unfinished = rays))
    }

    fn erase(&mut self) -> Result<()> {
        self.results.erase();
        Ok(())
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        Ok(Findings::of(&*self.results.batch(self.last.clone()), checker, self.unfinished))
    }
}

/// As many of a scene's first rays as `cast` can take in `longest_run`. Pixels are never cut, since
/// the top rows of a picture do not stand for the rest.
pub fn shortened(job: Job<'_>, longest_run: Option<Duration>, cast: impl Cast) -> Result<Job<'_>> {
    const FIRST_PROBE: usize = 1 << 12;
    let can_be_cut =
        matches!(job.target, Target::Scene(..)) && !matches!(job.rays.ray_gen, RayGen::Pixels(..));
    let Some(longest_run) = longest_run.filter(|_| can_be_cut && job.rays.len() > FIRST_PROBE)
    else {
        return Ok(job);
    };
    let time = |len: usize| {
        let mut results = job.allocate(len)?;
        Lap::of(|| cast(&mut *results.batch(0..len)).map(drop))
    };
    // The first cast builds the tree and compiles the pipeline.
    time(FIRST_PROBE)?;
    let mut len = FIRST_PROBE;
    while len < job.rays.len() && 2 * time(len)?.wall < longest_run {
        len = job.rays.len().min(2 * len);
    }
    Ok(job.slice(0..len))
}

pub fn on_all_threads(batch: &mut dyn Batch) -> Result<usize> {
    batch.cast_on_cpu(Method::Simd).map(|()| 0)
}

fn one_by_one(batch: &mut dyn Batch) -> Result<usize> {
    batch.cast_on_cpu(Method::OneByOne).map(|()| 0)
}

//! The CPU's paths, and any other that casts from the host's slice to the host's slice.

use std::ops::Range;
use std::time::Duration;

use super::rounds::{Entrant, Lap, Trial};
use super::row::Findings;
use super::work::{exactly, floor_rays};
use super::{Path, floor};
use crate::caster::Checker;
use crate::cpu::{self, scene::SceneCast};
use crate::error::Result;
use crate::geometry::{Planes, Source};
use crate::job::{Answers, Job, Results, Target};

/// The ways of running `path`: none if it is not one of the CPU's.
pub fn entrants(
    path: Path,
    job: Job<'_>,
    longest_run: Option<Duration>,
) -> Result<Vec<Entrant<'_>>> {
    Ok(match (path, floor_rays(&job)) {
        (Path::CpuScalar, _) => {
            let job = shortened(exactly(job), longest_run, one_by_one)?;
            vec![whole_cast(path, job, one_by_one)]
        }
        (Path::Cpu, _) => vec![whole_cast(path, exactly(job), on_all_threads)],
        (Path::CpuFloor, Some(rays)) => floor::entrants(rays),
        _ => Vec::new(),
    })
}

/// Runs a job, and returns how many rays a GPU left unfinished.
pub trait Cast: Fn(&Job<'_>, &mut Answers<'_>) -> Result<usize> {}

impl<F: Fn(&Job<'_>, &mut Answers<'_>) -> Result<usize>> Cast for F {}

pub fn whole_cast<'a>(path: Path, job: Job<'a>, cast: impl Cast + 'a) -> Entrant<'a> {
    batches(path, job, job.rays.len(), cast)
}

/// Each run casts the next `len` rays of `job`. Given the same few again and again, a CPU would
/// learn every branch that they take.
pub fn batches<'a>(path: Path, job: Job<'a>, len: usize, cast: impl Cast + 'a) -> Entrant<'a> {
    let results = Results::new(&job.slice(0..len));
    Entrant::new(path, len, Batches { job, batch: 0..len, cast, results, unfinished: 0 })
}

struct Batches<'a, F> {
    job: Job<'a>,
    /// The rays of the last run.
    batch: Range<usize>,
    cast: F,
    results: Results,
    unfinished: usize,
}

impl<F: Cast> Trial for Batches<'_, F> {
    fn run(&mut self) -> Result<Lap> {
        let (end, len) = (self.batch.end, self.batch.len());
        self.batch = if end + len <= self.job.rays.len() { end..end + len } else { 0..len };
        let (job, mut answers) = (self.job.slice(self.batch.clone()), self.results.next_run());
        Lap::of(|| (self.cast)(&job, &mut answers).map(|rays| self.unfinished = rays))
    }

    fn erase(&mut self) -> Result<()> {
        self.results.erase();
        Ok(())
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        Ok(self.results.check(&self.job.slice(self.batch.clone()), checker, self.unfinished))
    }
}

/// As many of a scene's first rays as `cast` can take in `longest_run`. Pixels are never cut, since
/// the top rows of a picture do not stand for the rest.
pub fn shortened(job: Job<'_>, longest_run: Option<Duration>, cast: impl Cast) -> Result<Job<'_>> {
    const FIRST_PROBE: usize = 1 << 12;
    let can_be_cut =
        matches!(job.target, Target::Scene(..)) && !matches!(job.rays.0, Source::Pixels(..));
    let Some(longest_run) = longest_run.filter(|_| can_be_cut && job.rays.len() > FIRST_PROBE)
    else {
        return Ok(job);
    };
    let time = |len: usize| {
        let probe = job.slice(0..len);
        let mut results = Results::new(&probe);
        Lap::of(|| cast(&probe, &mut results.next_run()).map(drop))
    };
    // The first cast builds the tree and compiles the pipeline.
    time(FIRST_PROBE)?;
    let mut len = FIRST_PROBE;
    while len < job.rays.len() && 2 * time(len)?.wall < longest_run {
        len = job.rays.len().min(2 * len);
    }
    Ok(job.slice(0..len))
}

pub fn on_all_threads(job: &Job<'_>, answers: &mut Answers<'_>) -> Result<usize> {
    cpu::run(job, answers).map(|()| 0)
}

fn one_by_one(job: &Job<'_>, answers: &mut Answers<'_>) -> Result<usize> {
    match (job.target, job.rays.0, answers) {
        (Target::Planes(Planes::One(plane), _), Source::Slice(rays), Answers::Enter(enter)) => {
            enter.iter_mut().zip(rays).for_each(|(enter, ray)| *enter = plane.enter(ray));
        }
        (Target::Planes(planes, _), _, Answers::Enter(enter)) => {
            for (index, enter) in enter.iter_mut().enumerate() {
                *enter = planes.at(index).enter(&job.rays.at(index));
            }
        }
        (Target::Scene(scene, query, _), _, Answers::Nearest(hits)) => {
            SceneCast::new(scene, &query).nearest_one_by_one(job.rays, hits);
        }
        (Target::Scene(scene, query, _), _, Answers::All(lists)) => {
            SceneCast::new(scene, &query).all_one_by_one(job.rays, lists);
        }
        _ => unreachable!("no other work has a scalar path"),
    }
    Ok(0)
}

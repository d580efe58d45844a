use super::{Latencies, Path};
use crate::engine::Checker;
use crate::job::Batch;
use crate::verify::Report;

/// What a time was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Clock {
    /// The host's. For a kernel, it includes submitting and waiting.
    Wall,
    /// The device's timestamp queries, which agreed with the host's clock.
    Timestamps,
}

/// One path's time, and what the check of its results found.
#[derive(Clone, Debug)]
pub struct Row {
    pub(super) path: Path,
    pub(super) method: Option<String>,
    pub(super) rays: usize,
    /// In ascending order, and never empty.
    pub(super) times: Vec<f64>,
    pub(super) clock: Clock,
    pub(super) wall_seconds: f64,
    pub(super) share_of_floor: Option<f64>,
    pub(super) latencies: Option<Latencies>,
    pub(super) findings: Findings,
}

/// What a check found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub checked: usize,
    pub wrong: usize,
    pub unfinished: usize,
    pub report: Option<Report>,
}

impl Findings {
    pub fn of(batch: &dyn Batch, checker: &Checker, unfinished: usize) -> Self {
        let report = checker.check(batch);
        let (checked, wrong) = report.as_ref().map_or((0, 0), |it| (it.rays(), it.wrong()));
        Self { checked, wrong, unfinished, report }
    }

    pub fn passed(&self) -> bool {
        self.checked > 0 && self.wrong == 0
    }
}

impl Row {
    /// What was timed.
    pub fn path(&self) -> Path {
        self.path
    }

    /// For a floor, which of the ways that were tried was fastest, in words.
    pub fn method(&self) -> Option<&str> {
        self.method.as_deref()
    }

    /// The rays of one run. They are only the work's first ones for a slow path of a
    /// [quick](super::Bench::quick) run, and for a stage whose data would exceed 1 GiB.
    pub fn rays(&self) -> usize {
        self.rays
    }

    /// The median time of a run.
    pub fn seconds(&self) -> f64 {
        median(&self.times)
    }

    /// The time of every run after the warm-up, in seconds, fastest first.
    pub fn runs(&self) -> &[f64] {
        &self.times
    }

    /// [`Row::rays`] over [`Row::seconds`].
    pub fn rays_per_second(&self) -> f64 {
        self.rays as f64 / self.seconds()
    }

    /// What [`Row::seconds`] was read from.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// The median time of a run by the host's clock.
    pub fn wall_seconds(&self) -> f64 {
        self.wall_seconds
    }

    /// This path's speed over that of its side's floor, if that was timed beside it. At 1, the
    /// arithmetic costs nothing.
    pub fn share_of_floor(&self) -> Option<f64> {
        self.share_of_floor
    }

    /// For a path of [`Bench::service`](super::Bench::service), those of its last turn's requests.
    pub fn latencies(&self) -> Option<&Latencies> {
        self.latencies.as_ref()
    }

    /// Whether the last run's results were checked and none is wrong.
    pub fn passed(&self) -> bool {
        self.findings.passed()
    }

    /// The rays whose results were checked: all, or a sample spread evenly over them.
    pub fn checked_rays(&self) -> usize {
        self.findings.checked
    }

    /// The checked rays whose results are wrong.
    pub fn wrong_rays(&self) -> usize {
        self.findings.wrong
    }

    /// The rays that the GPU gave up on and the CPU redid. A kernel's time leaves that work out.
    pub fn unfinished_rays(&self) -> usize {
        self.findings.unfinished
    }

    /// What [`verify`](crate::verify) found. A floor casts nothing and has no report: its output
    /// is compared bit for bit with a plain loop's.
    pub fn report(&self) -> Option<&Report> {
        self.findings.report.as_ref()
    }
}

pub fn median(sorted: &[f64]) -> f64 {
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
}

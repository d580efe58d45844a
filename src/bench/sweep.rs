//! The CPU against the GPU, over batch size.

use super::host::{batches, on_all_threads};
use super::rounds::{self, Effort};
use super::work::exactly;
use super::{Bench, Path, Row, Work, checker};
use crate::error::Result;

/// Each batch is this many times the one before.
const STEP: usize = 4;
/// A lead smaller than this is a tie, and a tie is not worth a device.
const CLEAR_LEAD: f64 = 1.05;

/// [`Path::Cpu`] and [`Path::GpuEndToEnd`] on ever larger batches of the same work.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(super) rows: Vec<Row>,
}

impl Sweep {
    /// Both paths' rows, smallest batch first. With no adapter there are only the CPU's.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The smallest batch from which the GPU led by at least 5% at every size timed, transfers
    /// included. `None` if it did not lead at the largest.
    pub fn crossover(&self) -> Option<usize> {
        let pairs = self.of(Path::Cpu).rev().zip(self.of(Path::GpuEndToEnd).rev());
        let led = pairs.take_while(|(cpu, gpu)| CLEAR_LEAD * gpu.seconds() <= cpu.seconds());
        led.last().map(|(cpu, _)| cpu.rays())
    }

    pub(super) fn of(&self, path: Path) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows.iter().filter(move |row| row.path() == path)
    }
}

impl Bench {
    /// Times batches of 1, 4, 16 and so on of the work's rays, and then all of them. Each run takes
    /// the rays after the last run's. A [quick](Bench::quick) sweep stops at the first size that
    /// takes a quarter of a second.
    ///
    /// # Errors
    /// As [`Bench::measure`].
    pub fn sweep(&self, work: &Work<'_>) -> Result<Sweep> {
        let effort = Effort {
            rounds: self.effort.rounds.div_ceil(2),
            patience: self.effort.patience / 8,
            ..self.effort
        };
        let checker = checker(&work.job, &effort)?;
        let mut rows = Vec::new();
        for len in batch_sizes(work.job.rays.len()) {
            let mut entrants = vec![batches(Path::Cpu, exactly(work.job), len, on_all_threads)?];
            if let Ok(gpu) = self.device() {
                entrants.push(batches(Path::GpuEndToEnd, work.job, len, |batch| gpu.run(batch))?);
            }
            rows.extend(rounds::run(entrants, &effort, &checker)?);
            let slowest = rows.iter().map(Row::seconds).fold(0.0, f64::max);
            if effort.longest_run.is_some_and(|longest| slowest > longest.as_secs_f64()) {
                break;
            }
        }
        Ok(Sweep { rows })
    }
}

/// The last step is left out where it would land close to `rays`.
fn batch_sizes(rays: usize) -> impl Iterator<Item = usize> {
    let steps = std::iter::successors(Some(1), |len: &usize| len.checked_mul(STEP));
    steps.take_while(move |&len| len <= rays / 2).chain([rays])
}

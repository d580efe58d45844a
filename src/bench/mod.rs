//! Times each path on your own work or on a built-in workload, and checks what it timed.
//!
//! ```
//! use planecast::bench::{Bench, Path, Work};
//! use planecast::{Plane, Ray};
//!
//! let ground = Plane::from_raw([0.0, 1.0, 0.0], 0.0);
//! let rays: Vec<Ray> = (0..1000).map(|i| Ray::new([0.0, 2.0, 0.0], [i as f32, -1.0, 0.0])).collect();
//!
//! let work = Work::plane(&ground, &rays);
//! for row in Bench::new().quick().measure(&work, &[Path::Cpu, Path::GpuEndToEnd])? {
//!     assert!(row.passed());
//!     println!("{}: {:.0} rays a second", row.path(), row.rays_per_second());
//! }
//! # Ok::<(), planecast::Error>(())
//! ```

mod aim;
mod chart;
#[cfg(native_device)]
mod device;
mod floor;
mod host;
mod latencies;
mod path;
mod random;
mod rounds;
mod row;
mod service;
mod sweep;
#[cfg(test)]
mod tests;
mod town;
mod work;
mod workload;

pub use chart::chart;
pub use latencies::Latencies;
pub use path::Path;
pub use random::closed_mesh;
pub use row::{Clock, Row};
pub use service::ServiceTimes;
pub use sweep::Sweep;
pub use work::Work;
pub use workload::Workload;

use crate::adapter::Adapter;
use crate::engine::{Check, Checker, Device};
use crate::error::{Error, Flaw, Result};
use crate::job::{Job, Target};
#[cfg(native_device)]
use crate::{adapter::Wanted, gpu::Gpu};
use rounds::{Effort, Entrant};

/// Times paths against each other. Make one and keep it: it holds the device.
#[derive(Debug)]
pub struct Bench {
    #[cfg(native_device)]
    gpu: Result<Gpu>,
    effort: Effort,
}

impl Default for Bench {
    fn default() -> Self {
        Self::new()
    }
}

impl Bench {
    /// Opens the best adapter, even a software one. With none, only the CPU's paths are timed.
    pub fn new() -> Self {
        Self {
            #[cfg(native_device)]
            gpu: Gpu::open(&Wanted::Any),
            effort: Effort::FULL,
        }
    }

    /// Takes fewer runs. On a scene it also checks only a sample of the results, and gives a slow
    /// path only the first of the rays. A plane batch is still cast and checked in full.
    #[must_use]
    pub fn quick(mut self) -> Self {
        self.effort = Effort::QUICK;
        self
    }

    /// Sets the most rounds after the warm-up, at least 1. Each path takes one turn a round.
    #[must_use]
    pub fn with_rounds(mut self, rounds: usize) -> Self {
        self.effort.rounds = rounds.max(1);
        self
    }

    /// The adapter that the GPU's paths run on.
    ///
    /// # Errors
    /// [`Error::NoAdapter`], which says why there is none and how to get one.
    pub fn adapter(&self) -> Result<&Adapter> {
        self.device().map(Device::adapter)
    }

    fn device(&self) -> Result<&dyn Device> {
        #[cfg(native_device)]
        return Ok(self.gpu.as_ref().map_err(Error::clone)?);
        #[cfg(not(native_device))]
        Err(Error::built_without_gpu())
    }

    /// The threads of [`Path::Cpu`]: those of rayon's current pool.
    pub fn threads(&self) -> usize {
        rayon::current_num_threads()
    }

    /// The instruction set of [`Path::Cpu`], such as `AVX2` or `NEON`.
    pub fn simd(&self) -> &'static str {
        floor::simd_name(fearless_simd::Level::new())
    }

    /// Times `paths` in turn, round after round, and gives a row for each in the same order.
    ///
    /// A path has no row if it does not apply to the work, or needs an adapter and there is none.
    /// A wrong result is no error: see [`Row::passed`].
    ///
    /// # Errors
    /// [`Error::Invalid`] for work with no rays, and the errors of a cast on
    /// [`Backend::Gpu`](crate::Backend::Gpu). After a device fails, make a new `Bench`.
    pub fn measure(&self, work: &Work<'_>, paths: &[Path]) -> Result<Vec<Row>> {
        let checker = checker(&work.job, &self.effort)?;
        rounds::run(self.entrants(work, paths)?, &self.effort, &checker)
    }

    fn entrants<'a>(&'a self, work: &Work<'a>, paths: &[Path]) -> Result<Vec<Entrant<'a>>> {
        let longest_run = self.effort.longest_run;
        #[cfg(native_device)]
        let mut device =
            self.gpu.as_ref().ok().map(|gpu| device::Entrants::new(gpu, work.job, longest_run));
        let mut entrants: Vec<Entrant<'a>> = Vec::new();
        for &path in paths {
            if !work.has_path(path) || entrants.iter().any(|entrant| entrant.path == path) {
                continue;
            }
            entrants.extend(host::entrants(path, work.job, longest_run)?);
            #[cfg(native_device)]
            if let Some(device) = &mut device {
                entrants.extend(device.of(path)?);
            }
        }
        Ok(entrants)
    }
}

/// Refuses a job that cannot be timed, and chooses how much of it is checked.
fn checker(job: &Job<'_>, effort: &Effort) -> Result<Checker> {
    job.check()?;
    if job.rays.is_empty() {
        return Err(Flaw::new("rays", "is empty; pass at least one ray to time").of("benchmark"));
    }
    Ok(Checker::new(match job.target {
        Target::Planes(..) => Check::Full,
        Target::Scene(..) => effort.scene_check,
    }))
}

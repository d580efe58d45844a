//! The GPU's paths.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use super::host::{shortened, whole_cast};
use super::rounds::{Entrant, Lap, Trial};
use super::row::Findings;
use super::work::{exactly, floor_rays};
use super::{Path, floor};
use crate::cpu::Method;
use crate::engine::Checker;
use crate::error::Result;
use crate::geometry::{Plane, Planes};
use crate::gpu::Gpu;
use crate::gpu::stages::{CopyShader, KernelTime, Parts, Resident};
use crate::job::{All, Job, PlaneTarget, Precision, QueryKind, Results, Target, TypedTarget};
use crate::scene::HitLists;

/// Paths take turns, so they can share what they keep on the device.
type Shared<'a> = Rc<RefCell<Resident<'a>>>;

/// Makes the entrants of one job, and only the device's copies that they need.
pub struct Entrants<'a> {
    gpu: &'a Gpu,
    job: Job<'a>,
    /// `None` once the job has been cut to it.
    longest_run: Option<Duration>,
    for_kernels: Option<Shared<'a>>,
    for_transfers: Option<Shared<'a>>,
}

impl<'a> Entrants<'a> {
    pub fn new(gpu: &'a Gpu, job: Job<'a>, longest_run: Option<Duration>) -> Self {
        Self { gpu, job, longest_run, for_kernels: None, for_transfers: None }
    }

    /// The ways of running `path`: none if it is not one of the GPU's.
    pub fn of(&mut self, path: Path) -> Result<Vec<Entrant<'a>>> {
        let gpu = self.gpu;
        let entrant = match path {
            Path::GpuKernel | Path::GpuExact => {
                let (resident, job) = self.resident(Parts::ForKernels)?;
                let job = if path == Path::GpuExact { exactly(job) } else { job };
                Entrant::new(path, job.rays.len(), Kernel { resident, job })
            }
            Path::GpuFloor => {
                let (resident, job) = self.resident(Parts::ForKernels)?;
                let entrant = |shader: CopyShader| {
                    let method = shader.to_string();
                    let trial = Floor { resident: Rc::clone(&resident), shader };
                    Entrant::new(path, job.rays.len(), trial).with_method(method)
                };
                return Ok(CopyShader::all(gpu)?.into_iter().map(entrant).collect());
            }
            Path::GpuUpload => {
                let (resident, job) = self.resident(Parts::ForTransfers)?;
                Entrant::new(path, job.rays.len(), Upload { resident, job })
            }
            Path::GpuReadback => {
                let (resident, job) = self.resident(Parts::ForTransfers)?;
                let trial = Readback { resident, job, results: job.allocate(job.rays.len())? };
                Entrant::new(path, job.rays.len(), trial)
            }
            Path::GpuEndToEnd => whole_cast(path, self.job()?, |batch| gpu.run(batch))?,
            _ => return Ok(Vec::new()),
        };
        Ok(vec![entrant])
    }

    fn job(&mut self) -> Result<Job<'a>> {
        let gpu = self.gpu;
        self.job = shortened(self.job, self.longest_run.take(), |batch| gpu.run(batch))?;
        Ok(self.job)
    }

    fn resident(&mut self, parts: Parts) -> Result<(Shared<'a>, Job<'a>)> {
        let job = self.job()?;
        let place = match parts {
            Parts::ForKernels => &mut self.for_kernels,
            Parts::ForTransfers => &mut self.for_transfers,
        };
        let resident = match place.take() {
            Some(resident) => resident,
            None => Rc::new(Resident::new(self.gpu, &job, list_capacity(&job)?, parts)?.into()),
        };
        let job = resident.borrow().job();
        Ok((Rc::clone(place.insert(resident)), job))
    }
}

/// Enough for the longest list, so that one dispatch does all the work, and for a borderline hit or
/// two that the CPU does not find.
fn list_capacity(job: &Job<'_>) -> Result<u32> {
    let mut longest = 0;
    if let Target::Scene(scene, query, kind) = job.target
        && kind.lists_hits()
    {
        for rays in job.rays.chunks(1 << 16) {
            let mut lists = HitLists::new();
            All::of(scene, query).cast(Method::Simd, rays, &mut lists)?;
            longest = lists.iter().map(<[_]>::len).fold(longest, usize::max);
        }
    }
    Ok(u32::try_from(longest + 2).unwrap_or(u32::MAX))
}

impl From<KernelTime> for Lap {
    fn from(KernelTime { wall, device }: KernelTime) -> Self {
        Self { wall, device }
    }
}

/// Judges the results that are on the device.
fn check_output(resident: &Shared<'_>, job: &Job<'_>, checker: &Checker) -> Result<Findings> {
    let mut results = job.allocate(job.rays.len())?;
    let mut batch = results.batch(0..job.rays.len());
    let unfinished = resident.borrow_mut().read_back(&mut *batch)?;
    Ok(Findings::of(&*batch, checker, unfinished))
}

struct Kernel<'a> {
    resident: Shared<'a>,
    job: Job<'a>,
}

impl Trial for Kernel<'_> {
    fn run(&mut self) -> Result<Lap> {
        self.resident.borrow().cast(&self.job).map(Lap::from)
    }

    fn erase(&mut self) -> Result<()> {
        self.resident.borrow().erase_output()
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        check_output(&self.resident, &self.job, checker)
    }
}

struct Floor<'a> {
    resident: Shared<'a>,
    shader: CopyShader,
}

impl Trial for Floor<'_> {
    fn run(&mut self) -> Result<Lap> {
        self.resident.borrow().copy(&self.shader).map(Lap::from)
    }

    fn erase(&mut self) -> Result<()> {
        self.resident.borrow().erase_output()
    }

    fn check(&mut self, _: &Checker) -> Result<Findings> {
        let mut resident = self.resident.borrow_mut();
        let rays = floor_rays(&resident.job()).unwrap_or_default();
        let mut folded = vec![0; rays.len()];
        // A copy shader's words come back as any plane's results do.
        let target =
            PlaneTarget { planes: Planes::One(Plane::default()), precision: Precision::Fast };
        resident
            .read_back(&mut *target.batch(rays.into(), bytemuck::cast_slice_mut(&mut folded)))?;
        let wrong = resident
            .ranges()
            .map(|part| floor::count_wrong(&rays[part.clone()], self.shader.width(), &folded[part]))
            .sum();
        Ok(Findings { checked: rays.len(), wrong, ..Findings::default() })
    }
}

/// Checked by casting the rays that arrived.
struct Upload<'a> {
    resident: Shared<'a>,
    job: Job<'a>,
}

impl Trial for Upload<'_> {
    fn run(&mut self) -> Result<Lap> {
        Lap::of(|| self.resident.borrow_mut().upload())
    }

    fn erase(&mut self) -> Result<()> {
        self.resident.borrow().erase_input()
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        self.resident.borrow().cast(&self.job)?;
        check_output(&self.resident, &self.job, checker)
    }
}

struct Readback<'a> {
    resident: Shared<'a>,
    job: Job<'a>,
    results: Box<dyn Results + 'a>,
}

impl Trial for Readback<'_> {
    fn run(&mut self) -> Result<Lap> {
        let mut batch = self.results.batch(0..self.job.rays.len());
        Lap::of(|| self.resident.borrow_mut().read_back(&mut *batch).map(drop))
    }

    /// Also puts new results on the device, under a serial number that no staging buffer has seen.
    fn erase(&mut self) -> Result<()> {
        self.results.erase();
        let mut resident = self.resident.borrow_mut();
        resident.upload()?;
        resident.cast(&self.job).map(drop)
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        Ok(Findings::of(&*self.results.batch(0..self.job.rays.len()), checker, 0))
    }
}

//! Chooses a backend for each job, checks the results, and falls back to the CPU.

use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use rayon::prelude::*;

use super::check::Checker;
use super::cost::{Estimate, Experience, Side};
use super::device::DeviceKeeper;
use super::{Backend, Check, Fallback, Order, Run};
use crate::adapter::Adapter;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::job::{Answers, Job};

/// With fewer rays than this in all, several casts are not worth a trip to rayon's pool.
const PARALLEL_RAYS: usize = 1 << 12;

#[derive(Debug)]
pub(crate) struct Engine {
    backend: Backend,
    /// Whether work that fails on the GPU is redone on the CPU, or is the caller's error.
    falls_back: bool,
    pub device: DeviceKeeper,
    checker: Checker,
    experience: Mutex<Experience>,
    /// How many of the GPU's next casts are to have their results spoilt.
    #[cfg(test)]
    pub casts_to_spoil: std::sync::atomic::AtomicUsize,
}

/// Where a job is to run.
pub(crate) enum Route {
    Cpu,
    Gpu(Arc<Gpu>),
    /// It was meant for a GPU, but there is none that can take it.
    Blocked(Error),
}

impl Engine {
    pub fn new(backend: Backend, check: Check, falls_back: bool) -> Result<Self> {
        let device = DeviceKeeper::new(backend == Backend::Gpu);
        if backend == Backend::Gpu {
            device.get(false)?;
        }
        Ok(Self {
            backend,
            falls_back,
            device,
            checker: Checker::new(check),
            experience: Mutex::default(),
            #[cfg(test)]
            casts_to_spoil: 0.into(),
        })
    }

    pub fn adapter(&self) -> Option<Adapter> {
        let gpu = (self.backend != Backend::Cpu).then(|| self.device.get(self.falls_back))?;
        gpu.ok().map(|gpu| gpu.adapter().clone())
    }

    pub fn order<'a>(&self, job: Job<'a>, answers: Answers<'a>) -> Order<'a> {
        Order::new(job, answers, self.checker.check)
    }

    /// Runs a job from start to end.
    pub fn run(&self, job: &Job<'_>, answers: &mut Answers<'_>) -> Result<Run> {
        job.check()?;
        self.fulfil(self.order(*job, answers.slice(0..job.rays.len())))
    }

    /// Runs an order whose job has passed its checks.
    pub fn fulfil(&self, mut order: Order<'_>) -> Result<Run> {
        let route = self.route(&order.job, order.job.rays.len());
        let start = Instant::now();
        match route {
            Route::Cpu => {
                order.cast_on_cpu(None);
                self.learn(&order, Side::Cpu, start);
                self.judge(&mut order);
            }
            Route::Gpu(gpu) => {
                let attempt = order.cast_on_gpu(|job, answers| gpu.run(job, answers));
                let attempt = attempt.map(|()| self.learn(&order, Side::Gpu, start));
                self.settle(&gpu, attempt, slice::from_mut(&mut order))?;
            }
            Route::Blocked(error) => self.fall_back(error, slice::from_mut(&mut order))?,
        }
        order.finish()
    }

    /// Where to run `rays` rays like those of `job`.
    pub fn route(&self, job: &Job<'_>, rays: usize) -> Route {
        let wants_gpu = match self.backend {
            Backend::Cpu => false,
            Backend::Gpu => true,
            Backend::Auto => {
                let (estimate, is_open) =
                    (self.estimate(job, rays), self.device.current().is_some());
                self.experience().choose(&estimate, is_open) == Side::Gpu
            }
        };
        if !wants_gpu || rays == 0 {
            return Route::Cpu;
        }
        match self.device.get(self.falls_back).and_then(|gpu| gpu.chunk_len(job).map(|_| gpu)) {
            Ok(gpu) => Route::Gpu(gpu),
            // A machine with no GPU is nothing to report.
            Err(Error::NoAdapter { .. }) if self.backend == Backend::Auto => Route::Cpu,
            Err(error) => Route::Blocked(error),
        }
    }

    /// The fallback policy, for the orders that shared an `attempt` on `gpu`. If it succeeded,
    /// each has been through [`Order::cast_on_gpu`].
    pub fn settle(
        &self,
        gpu: &Arc<Gpu>,
        attempt: Result<()>,
        orders: &mut [Order<'_>],
    ) -> Result<()> {
        if let Err(error) = attempt {
            self.device.retire(gpu, error.clone());
            return self.fall_back(error, orders);
        }
        #[cfg(test)]
        crate::testing::spoil(&self.casts_to_spoil, orders.iter_mut().map(|o| &mut o.answers));
        if self.checker.check != Check::Off {
            for_each(orders, |order| self.judge(order));
        }
        let mut reports = orders.iter().filter_map(|order| order.run.report.as_ref());
        let Some(wrong) = reports.find(|report| !report.passed()) else {
            self.device.note_success();
            for Order { job, run, .. } in orders {
                run.cpu_rays = run.unfinished_rays;
                run.gpu_rays = job.rays.len() - run.unfinished_rays;
            }
            return Ok(());
        };
        log::error!("{} gave a wrong result, so the CPU redoes the cast: {wrong}", gpu.adapter());
        let detail = "it gave a wrong result".to_owned();
        self.device.retire(gpu, Error::DeviceFailed { detail });
        // A sample that passed proves little about a device that has just been caught out.
        for_each(orders, |order| order.cast_on_cpu(Some(Fallback::WrongResult)));
        Ok(())
    }

    pub fn fall_back(&self, error: Error, orders: &mut [Order<'_>]) -> Result<()> {
        if !self.falls_back {
            return Err(error);
        }
        log::warn!("casting on the CPU, since {error}");
        self.run_on_cpu(orders, Some(Fallback::Failed(error)));
        Ok(())
    }

    pub fn run_on_cpu(&self, orders: &mut [Order<'_>], fallback: Option<Fallback>) {
        for_each(orders, |order| {
            order.cast_on_cpu(fallback.clone());
            self.judge(order);
        });
    }

    fn judge(&self, order: &mut Order<'_>) {
        if order.refusal.is_none() {
            order.run.report = self.checker.check_as(order.check, &order.job, &order.answers);
        }
    }

    fn estimate(&self, job: &Job<'_>, rays: usize) -> Estimate {
        let discrete = self.device.current().is_none_or(|gpu| gpu.adapter().discrete);
        Estimate::new(job, rays, rayon::current_num_threads(), discrete)
    }

    fn learn(&self, Order { job, refusal, .. }: &Order<'_>, side: Side, start: Instant) {
        if self.backend == Backend::Auto && refusal.is_none() {
            let (taken, estimate) = (start.elapsed(), self.estimate(job, job.rays.len()));
            self.experience().learn(&estimate, side, taken);
        }
    }

    fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn for_each<'a>(orders: &mut [Order<'a>], work: impl Fn(&mut Order<'a>) + Send + Sync) {
    let rays: usize = orders.iter().map(|order| order.job.rays.len()).sum();
    if orders.len() > 1 && rays >= PARALLEL_RAYS {
        // The first may build a scene's reference, which every thread would otherwise build too.
        work(&mut orders[0]);
        orders[1..].par_iter_mut().for_each(work);
    } else {
        orders.iter_mut().for_each(work);
    }
}

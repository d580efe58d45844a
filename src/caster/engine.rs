//! Chooses a backend for each job, checks the results, and falls back to the CPU.

use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::check::Checker;
use super::cost::{Estimate, Side};
use super::device::DeviceKeeper;
use super::experience::Experience;
use super::{Backend, Check, Fallback, Order, Run};
use crate::adapter::{Adapter, Wanted};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::job::{Answers, Job, Results};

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
    pub fn new(backend: Backend, wanted: Wanted, check: Check, falls_back: bool) -> Result<Self> {
        let device = DeviceKeeper::new(wanted);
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
        let (job, orders) = (order.job, slice::from_mut(&mut order));
        match self.route(&job, job.rays.len()) {
            Route::Cpu => self.run_on_cpu(orders, None),
            Route::Gpu(gpu) => {
                let start = Instant::now();
                let attempt = orders[0].cast_on_gpu(|job, answers| gpu.run(job, answers));
                self.settle(&gpu, attempt.map(|()| start.elapsed()), orders)?;
            }
            Route::Blocked(error) => self.fall_back(error, orders)?,
        }
        order.finish()
    }

    /// Where to run `rays` rays like those of `job`.
    pub fn route(&self, job: &Job<'_>, rays: usize) -> Route {
        let wants_gpu = match self.backend {
            Backend::Cpu => false,
            Backend::Gpu => true,
            Backend::Auto => {
                let is_open = self.device.current().is_some();
                self.experience().choose(&estimate(job, rays), is_open) == Side::Gpu
            }
        };
        if !wants_gpu || rays == 0 {
            return Route::Cpu;
        }
        match self.device.get(self.falls_back).and_then(|gpu| gpu.chunk_len(job).map(|_| gpu)) {
            Ok(gpu) if self.backend == Backend::Auto => self.audition(gpu, job),
            Ok(gpu) => Route::Gpu(gpu),
            // A machine with no GPU is nothing to report.
            Err(Error::NoAdapter { .. }) if self.backend == Backend::Auto => Route::Cpu,
            Err(error) => Route::Blocked(error),
        }
    }

    /// Times both sides on a sample, before a long job is trusted to a GPU of unknown speed.
    fn audition(&self, gpu: Arc<Gpu>, job: &Job<'_>) -> Route {
        let (len, whole) = (job.rays.len(), estimate(job, job.rays.len()));
        let Some(share) = self.experience().audition_share(&whole) else { return Route::Gpu(gpu) };
        // A picture's first rows are often sky.
        let sample_len = ((len as f64 * share) as usize).max(1);
        let sample = job.slice((len - sample_len) / 2..(len + sample_len) / 2);
        let mut results = Results::new(&sample);
        for side in [Side::Gpu, Side::Gpu, Side::Cpu, Side::Cpu] {
            let (mut order, start) = (self.order(sample, results.answers()), Instant::now());
            order.answers.reset();
            if side == Side::Cpu {
                order.cast_on_cpu(None);
            } else if let Err(error) = order.cast_on_gpu(|job, answers| gpu.run(job, answers)) {
                self.device.retire(&gpu, error.clone());
                return Route::Blocked(error);
            }
            self.learn(side, slice::from_ref(&order), start.elapsed());
        }
        if self.experience().faster(&whole) == Side::Gpu { Route::Gpu(gpu) } else { Route::Cpu }
    }

    /// The fallback policy, for the orders that shared an `attempt` on `gpu`. If it succeeded, it
    /// gives the time that it took, and each order has been through [`Order::cast_on_gpu`].
    pub fn settle(
        &self,
        gpu: &Arc<Gpu>,
        attempt: Result<Duration>,
        orders: &mut [Order<'_>],
    ) -> Result<()> {
        match attempt {
            Ok(taken) => self.learn(Side::Gpu, orders, taken),
            Err(error) => {
                self.device.retire(gpu, error.clone());
                return self.fall_back(error, orders);
            }
        }
        #[cfg(test)]
        crate::testing::spoil(&self.casts_to_spoil, orders.iter_mut().map(|o| &mut o.answers));
        self.judge(orders);
        let mut reports = orders.iter().filter_map(|order| order.run.report.as_ref());
        let Some(wrong) = reports.find(|report| !report.passed()) else {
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
        let start = Instant::now();
        for_each(orders, |order| order.cast_on_cpu(fallback.clone()));
        self.learn(Side::Cpu, orders, start.elapsed());
        self.judge(orders);
    }

    fn judge(&self, orders: &mut [Order<'_>]) {
        if self.checker.check == Check::Off {
            return;
        }
        for_each(orders, |order| {
            if order.refusal.is_none() {
                order.run.report = self.checker.check_as(order.check, &order.job, &order.answers);
            }
        });
    }

    fn learn(&self, side: Side, orders: &[Order<'_>], taken: Duration) {
        if self.backend == Backend::Auto && orders.iter().all(|order| order.refusal.is_none()) {
            let estimates = orders.iter().map(|Order { job, .. }| estimate(job, job.rays.len()));
            self.experience().learn(side, estimates, taken);
        }
    }

    fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn estimate(job: &Job<'_>, rays: usize) -> Estimate {
    Estimate::new(job, rays, rayon::current_num_threads())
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

//! What `Caster` and `Service` share: it chooses a backend for each job, checks the results, and
//! falls back to the CPU.

mod check;
mod cost_model;
mod device;
mod estimate;
#[cfg(all(test, own_device))]
pub mod faulty;
#[cfg(own_device)]
mod gpu;
mod keeper;
mod options;
mod order;
mod record;
mod relay;
mod run;
#[cfg(all(test, own_device))]
mod tests;
#[cfg(web_device)]
mod web;

use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use check::Checker;
pub use cost_model::Timing;
pub use device::{Device, Opener, Submission};
pub use options::{Backend, Check};
pub use order::Order;
pub use run::{Cast, Fallback, Run};

use web_time::Instant;

use crate::adapter::Adapter;
use crate::blocks::{map_tasks, thread_count};
use crate::cancel::CancelToken;
use crate::error::{Error, Result};
use crate::job::{Batch, Job, Target};
use crate::scene::Scene;
use cost_model::CostModel;
use estimate::{Estimate, Side};
use keeper::DeviceKeeper;

/// With fewer rays than this in all, several casts are not worth a trip to rayon's pool.
const PARALLEL_RAYS: usize = 1 << 12;

#[derive(Debug)]
pub struct Engine {
    backend: Backend,
    /// Whether work that fails on the GPU is redone on the CPU, or is the caller's error.
    falls_back: bool,
    device: DeviceKeeper,
    checker: Checker,
    cost_model: Mutex<CostModel>,
}

/// Where a job is to run.
pub enum Route {
    Cpu,
    Gpu(Arc<dyn Device>),
    /// It was meant for a GPU, but there is none that can take it.
    Blocked(Error),
}

impl Engine {
    pub fn new(
        backend: Backend,
        opener: impl Opener + 'static,
        check: Check,
        falls_back: bool,
    ) -> Result<Self> {
        let device = DeviceKeeper::new(opener);
        if backend == Backend::Gpu {
            device.get(false)?;
        }
        Ok(Self {
            backend,
            falls_back,
            device,
            checker: Checker::new(check),
            cost_model: Mutex::default(),
        })
    }

    pub fn adapter(&self) -> Option<Adapter> {
        let gpu = (self.backend != Backend::Cpu).then(|| self.device.get(self.falls_back))?;
        gpu.ok().map(|gpu| gpu.adapter().clone())
    }

    /// Builds what a cast in `scene`, and its check, would first have to.
    pub fn prepare(&self, scene: &Scene) {
        scene.store().tree();
        if self.checker.check != Check::Off {
            self.checker.reference(scene);
        }
    }

    /// Runs a job on the device, if there is one, only for what that compiles and uploads.
    pub fn warm_up(&self, job: &Job<'_>) {
        if self.backend != Backend::Cpu
            && let Ok(gpu) = self.device.get(self.falls_back)
            && let Ok(mut results) = gpu.check_fits(job).and_then(|()| job.allocate(job.rays.len()))
        {
            match self.order(results.batch(0..job.rays.len())).cast_on_gpu(|batch| gpu.run(batch)) {
                Ok(()) => self.cost_model().note_warm_up(&estimate(job, 1)),
                Err(error) => {
                    log::warn!("while warming up, {error}");
                    self.device.retire(&gpu, error);
                }
            }
        }
    }

    pub fn order<'a>(&self, batch: Box<dyn Batch + 'a>) -> Order<'a> {
        Order::new(batch, self.checker.check)
    }

    /// Runs a batch from start to end.
    pub fn run(&self, batch: Box<dyn Batch + '_>) -> Result<Run> {
        batch.job().check()?;
        self.fulfil(self.order(batch))
    }

    /// Runs an order whose job has passed its checks.
    pub fn fulfil(&self, mut order: Order<'_>) -> Result<Run> {
        let (job, rays) = (order.batch.job(), order.len());
        let whole = (self.backend == Backend::Auto).then(|| estimate(&job, rays));
        let is_long = whole.is_some_and(|it| self.cost_model().is_long(&it));
        // A long job's legs choose for themselves, so it needs only a device that is ready.
        let is_ready = |it| self.device.current().is_some() && self.cost_model().is_compiled(&it);
        let route = match is_long && whole.is_some_and(is_ready) {
            true => self.route_to_gpu(&job),
            false => self.route(&job, rays),
        };
        let orders = slice::from_mut(&mut order);
        match route {
            Route::Cpu => self.run_on_cpu(orders, None),
            Route::Gpu(gpu) if is_long => {
                let attempt = self.relay(&*gpu, &mut orders[0]);
                self.settle(&gpu, attempt, orders)?;
            }
            Route::Gpu(gpu) => {
                let (attempt, timing) =
                    timed(&*gpu, || orders[0].cast_on_gpu(|batch| gpu.run(batch)));
                self.land(&gpu, attempt.map(|()| timing), orders)?;
            }
            Route::Blocked(error) => self.fall_back(error, orders)?,
        }
        order.finish()
    }

    /// Where to run `rays` rays like those of `job`.
    pub fn route(&self, job: &Job<'_>, rays: usize) -> Route {
        let wants_gpu = match self.backend {
            _ if rays == 0 => false,
            Backend::Cpu => false,
            Backend::Gpu => true,
            Backend::Auto => {
                build_tree(job);
                let is_open = self.device.current().is_some();
                self.cost_model().choose(&estimate(job, rays), is_open) == Side::Gpu
            }
        };
        if wants_gpu { self.route_to_gpu(job) } else { Route::Cpu }
    }

    fn route_to_gpu(&self, job: &Job<'_>) -> Route {
        match self.device.get(self.falls_back).and_then(|gpu| gpu.check_fits(job).map(|()| gpu)) {
            Ok(gpu) => Route::Gpu(gpu),
            // A machine with no GPU is nothing to report.
            Err(Error::NoAdapter { .. }) if self.backend == Backend::Auto => Route::Cpu,
            Err(error) => Route::Blocked(error),
        }
    }

    /// Nothing more is asked of a device that has failed, nor believed of it.
    pub fn check_in_use(&self, gpu: &Arc<dyn Device>) -> Result<()> {
        match self.device.current() {
            Some(current) if Arc::ptr_eq(&current, gpu) => Ok(()),
            _ => Err(Error::DeviceFailed { detail: "it failed an earlier batch".to_owned() }),
        }
    }

    /// Learns from the orders that shared an `attempt` on `gpu`, and settles them.
    pub fn land(
        &self,
        gpu: &Arc<dyn Device>,
        attempt: Result<Timing>,
        orders: &mut [Order<'_>],
    ) -> Result<()> {
        let attempt = attempt.map(|timing| self.learn(Side::Gpu, orders, timing));
        self.settle(gpu, attempt, orders)
    }

    /// The fallback policy. If the `attempt` on `gpu` succeeded, each order has its answers.
    fn settle(
        &self,
        gpu: &Arc<dyn Device>,
        attempt: Result<()>,
        orders: &mut [Order<'_>],
    ) -> Result<()> {
        if let Err(error) = attempt {
            self.device.retire(gpu, error.clone());
            return self.fall_back(error, orders);
        }
        self.judge(orders);
        let mut reports = orders.iter().filter_map(|order| order.run.report.as_ref());
        let Some(wrong) = reports.find(|report| !report.passed()) else { return Ok(()) };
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
        self.learn(Side::Cpu, orders, start.elapsed().into());
        self.judge(orders);
    }

    fn judge(&self, orders: &mut [Order<'_>]) {
        if self.checker.check == Check::Off {
            return;
        }
        for_each(orders, |order| {
            if order.refusal.is_none() {
                let report = self.checker.check_as(order.check, &*order.batch);
                order.refusal = CancelToken::check(order.batch.job().cancel_token()).err();
                order.run.report = report.filter(|_| order.refusal.is_none());
            }
        });
    }

    fn learn(&self, side: Side, orders: &[Order<'_>], timing: Timing) {
        if self.backend == Backend::Auto && orders.iter().all(|order| order.refusal.is_none()) {
            let estimates = orders.iter().map(|order| estimate(&order.batch.job(), order.len()));
            self.cost_model().learn(side, estimates, timing);
        }
    }

    fn cost_model(&self) -> MutexGuard<'_, CostModel> {
        self.cost_model.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn estimate(job: &Job<'_>, rays: usize) -> Estimate {
    Estimate::new(job, rays, thread_count())
}

/// Either side needs it, so it is built before a clock starts.
fn build_tree(job: &Job<'_>) {
    if let Target::Scene(scene, ..) = job.target {
        scene.store().tree();
    }
}

/// What `work` gives, and its time.
fn timed<T>(gpu: &dyn Device, work: impl FnOnce() -> T) -> (T, Timing) {
    let (setups, start) = (gpu.setups(), Instant::now());
    let outcome = work();
    (outcome, Timing { taken: start.elapsed(), setup: gpu.setups().since(setups) })
}

fn for_each<'a>(orders: &mut [Order<'a>], work: impl Fn(&mut Order<'a>) + Send + Sync) {
    let rays: usize = orders.iter().map(Order::len).sum();
    if orders.len() > 1 && rays >= PARALLEL_RAYS {
        // The first may build a scene's reference, which every thread would otherwise build too.
        work(&mut orders[0]);
        map_tasks(orders[1..].iter_mut().collect(), work);
    } else {
        orders.iter_mut().for_each(work);
    }
}

//! The engine in a browser, where a device is opened and waited for without blocking.

use std::slice;
use std::sync::{Arc, Mutex, PoisonError};

use futures::future::BoxFuture;
use web_time::Instant;

use super::{Backend, Check, Device, Engine, Opener, Route, Run, Timing};
use crate::adapter::Adapter;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::job::Batch;

pub type Awaited<'a> = BoxFuture<'a, Result<usize>>;

/// Hands over a device that is already open, once. No other can be opened in the middle of a cast.
#[derive(Debug)]
struct Opened(Mutex<Result<Arc<dyn Device>>>);

impl Opener for Opened {
    fn open(&self) -> Result<Arc<dyn Device>> {
        let mut held = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let device = held.clone()?;
        *held = Err(Error::DeviceFailed { detail: "it failed an earlier batch".to_owned() });
        Ok(device)
    }
}

impl Engine {
    /// It always falls back, since a page's visitors can do nothing about their devices.
    pub async fn in_browser(backend: Backend, on_loss: impl Fn() + Send + 'static) -> Result<Self> {
        let device = match backend {
            Backend::Cpu => Err(Error::NoAdapter { detail: "the CPU was chosen".to_owned() }),
            _ => Gpu::request(&backend.wanted(), on_loss)
                .await
                .map(|it| Arc::new(it) as Arc<dyn Device>),
        };
        let backend = if device.is_ok() { backend } else { Backend::Cpu };
        let engine = Self::new(backend, Opened(device.into()), Check::Off, true)?;
        // The cost model then knows that the device is open.
        let _ = engine.adapter_in_use();
        Ok(engine)
    }

    pub fn adapter_in_use(&self) -> Result<Adapter> {
        self.device.get(true).map(|gpu| gpu.adapter().clone())
    }

    /// As [`Engine::run`]. A page casts in short blocks, so none is cut into legs.
    pub async fn run_awaited(&self, batch: Box<dyn Batch + '_>) -> Result<Run> {
        batch.job().check()?;
        let mut order = self.order(batch);
        let route = self.route(&order.batch.job(), order.len());
        let orders = slice::from_mut(&mut order);
        match route {
            Route::Cpu => self.run_on_cpu(orders, None),
            Route::Gpu(gpu) => {
                let (setups, start) = (gpu.setups(), Instant::now());
                let outcome = gpu.run_awaited(&mut *orders[0].batch).await;
                let timing = Timing { taken: start.elapsed(), setup: gpu.setups().since(setups) };
                let attempt = orders[0].cast_on_gpu(|_| outcome).and(self.check_in_use(&gpu));
                self.land(&gpu, attempt.map(|()| timing), orders)?;
            }
            Route::Blocked(error) => self.fall_back(error, orders)?,
        }
        order.finish()
    }
}

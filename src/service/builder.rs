use std::sync::Arc;
use std::time::Duration;

use super::Service;
use super::queue::{Limits, Queue};
use super::running::Running;
use super::worker::{Observer, Worker};
use crate::engine::{Backend, Check, Engine, Opener};
use crate::error::{Flaw, Result};
use crate::job::Precision;

/// Sets up a [`Service`]. Start with [`Service::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct ServiceBuilder {
    backend: Backend,
    precision: Precision,
    check: Check,
    limits: Limits,
    observer: Observer,
}

impl Default for ServiceBuilder {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            precision: Precision::default(),
            check: Check::default(),
            limits: Limits {
                queue_bytes: 64 << 20,
                batch_rays: 1 << 16,
                max_delay: Duration::from_millis(1),
            },
            observer: Observer::default(),
        }
    }
}

impl ServiceBuilder {
    /// Chooses where casts run. On any backend, work that fails on a GPU is redone on the CPU.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Chooses the arithmetic of plane batches on a GPU. Scenes always use [`Precision::Fast`].
    pub fn precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Chooses how many of each request's results are checked.
    pub fn check(self, check: Check) -> Self {
        Self { check, ..self }
    }

    /// Bounds the bytes of queued requests and their results. The default is 64 MiB.
    ///
    /// Small requests have one half and large ones the other. A request that is more than half by
    /// itself is let in beside them, one at a time.
    pub fn queue_bytes(mut self, bytes: usize) -> Self {
        self.limits.queue_bytes = bytes;
        self
    }

    /// Stops a batch from gathering more requests at this many rays. The default is 65,536.
    pub fn batch_rays(mut self, rays: usize) -> Self {
        self.limits.batch_rays = rays;
        self
    }

    /// Bounds how long a request is held back for others to join it. The default is 1 ms.
    ///
    /// An idle service holds nothing back.
    pub fn max_delay(mut self, delay: Duration) -> Self {
        self.limits.max_delay = delay;
        self
    }

    /// Has `observe` told the number of requests and of rays in each batch, as for a histogram.
    ///
    /// It runs on the worker, so it must be quick. The slices of large requests are no batches to it.
    pub fn on_batch(self, observe: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { observer: Observer::new(observe), ..self }
    }

    /// Starts the service.
    ///
    /// # Errors
    /// [`Error::NoAdapter`](crate::Error::NoAdapter) for [`Backend::Gpu`] if no device opens,
    /// [`Error::Invalid`](crate::Error::Invalid) for a size of 0 or in a browser, and
    /// [`Error::ServiceStopped`](crate::Error::ServiceStopped) if its threads cannot start.
    pub fn build(self) -> Result<Service> {
        let wanted = self.backend.wanted();
        self.start(wanted, Worker::run)
    }

    pub(super) fn start(
        self,
        opener: impl Opener + 'static,
        run: impl FnOnce(Worker) + Send + 'static,
    ) -> Result<Service> {
        if cfg!(target_family = "wasm") {
            let problem = "is wasm, where it can have no worker thread; use a `Caster`";
            return Err(Flaw::new("platform", problem).of("service"));
        }
        let Limits { queue_bytes, batch_rays, .. } = self.limits;
        for (field, size) in [("queue_bytes", queue_bytes), ("batch_rays", batch_rays)] {
            if size == 0 {
                return Err(Flaw::new(field, "is 0; use 1 or more").of("service"));
            }
        }
        let engine = Arc::new(Engine::new(self.backend, opener, self.check, true)?);
        let queue = Arc::new(Queue::new(self.limits));
        let worker = Worker::new(Arc::clone(&queue), Arc::clone(&engine), self.observer);
        let running = Running::start(move || run(worker), queue, engine)?;
        Ok(Service { running: running.into(), precision: self.precision })
    }
}

//! What the engine asks of a GPU backend.

use std::fmt::Debug;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::Order;
use crate::adapter::Adapter;
use crate::error::Result;
use crate::job::{Batch, Job, Setups};

/// After any error but too many hits, it must not be used again.
pub trait Device: Debug + Send + Sync {
    fn adapter(&self) -> &Adapter;

    fn setups(&self) -> Setups;

    /// Says why the device can take none of the job's rays, if so.
    fn check_fits(&self, job: &Job<'_>) -> Result<()>;

    /// Answers a batch of any size. Returns how many rays the CPU had to finish.
    fn run(&self, batch: &mut dyn Batch) -> Result<usize>;

    /// The same without blocking.
    #[cfg(web_device)]
    fn run_awaited<'a>(&'a self, batch: &'a mut dyn Batch) -> super::web::Awaited<'a>;

    /// How many of the first `jobs` one submission can take.
    fn how_many_fit(&self, jobs: &[Job<'_>]) -> usize;

    /// Starts `jobs`, which must fit, and does not wait for them.
    fn start(self: Arc<Self>, jobs: &[Job<'_>]) -> Result<Box<dyn Submission>>;
}

/// Jobs in flight. Dropping it abandons them.
pub trait Submission: Send {
    /// Waits, and answers the orders. Each job comes with the orders that it joins.
    fn land(self: Box<Self>, jobs: &mut [(Job<'_>, &mut [Order<'_>])]) -> Result<()>;
}

/// Where devices come from.
pub trait Opener: Debug + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn open(&self) -> Result<Arc<dyn Device>>;
}

#[cfg(not(native_device))]
impl Opener for crate::adapter::Wanted {
    fn open(&self) -> Result<Arc<dyn Device>> {
        Err(crate::error::Error::built_without_gpu())
    }
}

//! The crate's own device, as the engine sees it.

use std::sync::Arc;

use super::{Device, Order, Submission};
use crate::adapter::Adapter;
use crate::error::Result;
use crate::gpu::{Gpu, Ticket};
use crate::job::{Batch, Job, Setups};

#[cfg(native_device)]
impl super::Opener for crate::adapter::Wanted {
    fn open(&self) -> Result<Arc<dyn Device>> {
        Ok(Arc::new(Gpu::open(self)?))
    }
}

impl Device for Gpu {
    fn adapter(&self) -> &Adapter {
        self.adapter()
    }

    fn setups(&self) -> Setups {
        *self.setups()
    }

    fn check_fits(&self, job: &Job<'_>) -> Result<()> {
        self.chunk_len(job).map(drop)
    }

    fn run(&self, batch: &mut dyn Batch) -> Result<usize> {
        self.run(batch)
    }

    #[cfg(web_device)]
    fn run_awaited<'a>(&'a self, batch: &'a mut dyn Batch) -> super::web::Awaited<'a> {
        Box::pin(self.run_in_chunks(Default::default(), batch))
    }

    fn how_many_fit(&self, jobs: &[Job<'_>]) -> usize {
        self.how_many_fit(jobs)
    }

    fn start(self: Arc<Self>, jobs: &[Job<'_>]) -> Result<Box<dyn Submission>> {
        Ok(Box::new((Gpu::start(&self, jobs)?, self)))
    }
}

impl Submission for (Ticket, Arc<Gpu>) {
    fn land(self: Box<Self>, jobs: &mut [(Job<'_>, &mut [Order<'_>])]) -> Result<()> {
        let (ticket, gpu) = *self;
        let finished = gpu.wait(ticket)?;
        for (index, (job, orders)) in jobs.iter_mut().enumerate() {
            let (joined, mut first) = (finished.joined(index, *job), 0);
            for order in orders.iter_mut() {
                order.cast_on_gpu(|batch| joined.read(first, batch))?;
                first += order.len();
            }
        }
        Ok(())
    }
}

//! Runs a long job in legs, each on the side that then looks faster.
//!
//! One sample cannot decide it: a GPU's clocks start low, and a picture's first rows are often sky.

use super::cost_model::Trials;
use super::estimate::Side;
use super::{Device, Engine, Order, estimate, timed};
use crate::cpu::Method;
use crate::error::Result;

impl Engine {
    /// An error is the device's.
    pub(super) fn relay(&self, gpu: &dyn Device, order: &mut Order<'_>) -> Result<()> {
        let len = order.len();
        let whole = estimate(&order.batch.job(), len);
        let (mut trials, mut done, mut cpu_rays) = (Trials::default(), 0, 0);
        order.batch.reset();
        order.cast_on_gpu(|batch| {
            let mut unfinished = 0;
            while done < len {
                let (side, share) = self.cost_model().next_leg(&whole, &mut trials);
                let most = ((share * len as f64) as usize).clamp(1, len);
                let rays = batch.job().rays.slice(done..len).chunk_len(most);
                let mut leg = batch.slice(done..done + rays);
                let (outcome, timing) = timed(gpu, || match side {
                    Side::Gpu => gpu.run(&mut *leg).map(|redone| unfinished += redone),
                    Side::Cpu => leg.cast_on_cpu(Method::Simd).map(|()| cpu_rays += rays),
                });
                outcome?;
                self.cost_model().learn(side, [estimate(&leg.job(), rays)].into_iter(), timing);
                done += rays;
            }
            Ok(unfinished)
        })?;
        if order.refusal.is_none() {
            order.run.gpu_rays -= cpu_rays;
            order.run.cpu_rays += cpu_rays;
        }
        Ok(())
    }
}

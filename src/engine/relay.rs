//! Runs a long job in legs, each on the side that then looks faster.
//!
//! One sample cannot decide it: a GPU's clocks start low, and a picture's first rows are often sky.

use super::cost_model::Trials;
use super::estimate::Side;
use super::{Device, Engine, Order, Timing, build_tree, estimate, timed};
use crate::cpu::Method;
use crate::error::Result;
use crate::job::Job;

impl Engine {
    /// An error is the device's.
    pub(super) fn relay(&self, gpu: &dyn Device, order: &mut Order<'_>) -> Result<()> {
        build_tree(&order.batch.job());
        let (whole, mut trials) = (estimate(&order.batch.job(), order.len()), Trials::default());
        let next_leg = || self.cost_model().next_leg(&whole, &mut trials);
        run_in_legs(gpu, order, next_leg, |side, leg, timing| {
            self.cost_model().learn(side, [estimate(leg, leg.rays.len())].into_iter(), timing);
        })
    }
}

/// `next_leg` gives a side and a share of the whole, and `learn` is told of each leg that has run.
pub(super) fn run_in_legs(
    gpu: &dyn Device,
    order: &mut Order<'_>,
    mut next_leg: impl FnMut() -> (Side, f64),
    learn: impl Fn(Side, &Job<'_>, Timing),
) -> Result<()> {
    let (len, mut done, mut cpu_rays) = (order.len(), 0, 0);
    order.batch.reset();
    order.cast_on_gpu(|batch| {
        let mut unfinished = 0;
        while done < len {
            let (side, share) = next_leg();
            let most = ((share * len as f64) as usize).clamp(1, len);
            let rays = batch.job().rays.slice(done..len).chunk_len(most);
            let mut leg = batch.slice(done..done + rays);
            let (outcome, timing) = timed(gpu, || match side {
                Side::Gpu => gpu.run(&mut *leg).map(|redone| unfinished += redone),
                Side::Cpu => leg.cast_on_cpu(Method::Simd).map(|()| cpu_rays += rays),
            });
            outcome?;
            learn(side, &leg.job(), timing);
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

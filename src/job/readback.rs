//! From what a device wrote to answers.

use std::sync::{Mutex, PoisonError};

use super::{All, Batch, SceneTarget};
use crate::blocks::for_each_block;
use crate::error::Result;
use crate::geometry::Rays;
use crate::scene::HitLists;

/// Bytes that one thread copies at a time. One thread alone cannot fill the memory bus.
pub const COPY_BLOCK: usize = 1 << 18;

/// What a device wrote for some rays. Each `usize` returned counts rays that the CPU had to finish.
pub trait Readback {
    /// One `enter` or one hit for each ray, if its kind writes those.
    fn values(&self) -> &[u8];

    /// Its kind's [`Counts`](super::Counts).
    fn counts(&self) -> &[u32];

    /// Appends each ray's whole list, however long.
    fn lists(
        &self,
        target: SceneTarget<'_, All>,
        rays: Rays<'_>,
        lists: &mut HitLists,
    ) -> Result<usize>;

    /// Answers rays that the device gave up on.
    fn finish(&self, unfinished: &mut dyn Batch) -> Result<usize>;
}

/// Turns a device's values into answers on all threads, and returns the rays that are unfinished.
pub fn convert<Raw: Sync, Answer: Send>(
    values: &[Raw],
    answers: &mut [Answer],
    answer_of: impl Fn(&Raw) -> Answer + Sync,
    is_unfinished: impl Fn(&Raw) -> bool + Sync,
) -> Vec<usize> {
    let unfinished = Mutex::new(Vec::new());
    for_each_block(answers, COPY_BLOCK / size_of::<Raw>(), |first, answers| {
        let values = &values[first..first + answers.len()];
        answers.iter_mut().zip(values).for_each(|(answer, value)| *answer = answer_of(value));
        // The block is in the cache by now.
        let rays = (first..).zip(values).filter(|(_, value)| is_unfinished(value));
        let mut rays: Vec<usize> = rays.map(|(ray, _)| ray).collect();
        if !rays.is_empty() {
            unfinished.lock().unwrap_or_else(PoisonError::into_inner).append(&mut rays);
        }
    });
    let mut unfinished = unfinished.into_inner().unwrap_or_else(PoisonError::into_inner);
    unfinished.sort_unstable();
    unfinished
}

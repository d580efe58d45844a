//! A speed, with `verify`'s verdict on the hits that were timed.

use std::time::Duration;

use planecast::verify::{Reference, Report};
use planecast::{Camera, Hit, Rays};
use wasm_bindgen::prelude::*;

use crate::picture::{PIXELS, WIDTH};
use crate::{EVERY_HIT, Result};

/// A browser's clock and its timers are coarse, so a run must last this long to count.
pub const LEAST_TIME: Duration = Duration::from_millis(400);
/// One row in this many is verified.
const ROW_STRIDE: usize = 8;

#[wasm_bindgen(getter_with_clone)]
pub struct Timing {
    pub rays_per_second: f64,
    pub passed: bool,
    pub verdict: String,
}

impl Timing {
    /// `hits` are those of the last of `casts` pictures.
    pub fn new(
        reference: &Reference,
        camera: &Camera,
        hits: &[Hit],
        casts: u32,
        taken: Duration,
    ) -> Result<Self> {
        let mut report = Report::default();
        for (rays, hits) in
            Rays::pixels(camera)?.chunks(WIDTH).zip(hits.chunks(WIDTH)).step_by(ROW_STRIDE)
        {
            report.append(reference.nearest(&EVERY_HIT, rays, hits));
        }
        Ok(Self {
            rays_per_second: PIXELS as f64 * f64::from(casts) / taken.as_secs_f64(),
            passed: report.passed(),
            verdict: report.to_string(),
        })
    }
}

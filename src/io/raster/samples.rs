//! From the numbers that a raster stores to heights.

use crate::io::error::Problem;
use crate::io::input::Quota;
use crate::scene::mesh::field::{LARGEST, LONGEST_SIDE, MOST_SAMPLES};

/// So many take less memory than one triangle of a mesh, and count as one against a quota.
pub const SAMPLES_FOR_A_TRIANGLE: usize = 16;

/// A height is `scale` times its sample, plus `offset`.
#[derive(Clone, Copy)]
pub struct Encoding {
    pub no_data: Option<f64>,
    pub scale: f64,
    pub offset: f64,
}

impl Encoding {
    /// NaN for no-data.
    #[inline]
    pub fn height(&self, sample: f64) -> f32 {
        // In f32, since the mark is often printed with more or fewer digits than the samples have.
        let is_marked = self.no_data.is_some_and(|mark| mark as f32 == sample as f32);
        let height = (sample * self.scale + self.offset) as f32;
        let is_in_range = (sample as f32).abs() < LARGEST && height.abs() < LARGEST;
        if is_in_range && !is_marked { height } else { f32::NAN }
    }
}

/// Refuses a size that has no cell, or too many.
pub fn check_size(columns: usize, rows: usize, quota: &Quota) -> Result<(), Problem> {
    let size = format!("the raster has {columns} by {rows} samples");
    if columns < 2 || rows < 2 {
        return Err(format!("{size}, and a surface needs 2 by 2; export a larger area").into());
    }
    let limit = quota.triangles.saturating_mul(SAMPLES_FOR_A_TRIANGLE).min(MOST_SAMPLES);
    if columns.saturating_mul(rows) > limit {
        return Err(Problem::too_large(format!(
            "{size}, and is limited to {limit} samples; crop it, or coarsen it with `gdalwarp -tr`"
        )));
    }
    if columns.max(rows) > LONGEST_SIDE {
        return Err(Problem::too_large(format!(
            "{size}, and is limited to {LONGEST_SIDE} a side; crop it"
        )));
    }
    Ok(())
}

/// Makes room for `count` more. A header's claim must not end the process.
pub fn reserve(heights: &mut Vec<f32>, count: usize) -> Result<(), Problem> {
    heights.try_reserve_exact(count).map_err(|_| {
        Problem::too_large(format!("there is no memory for {count} heights; crop the raster"))
    })
}

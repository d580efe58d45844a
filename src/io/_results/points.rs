//! Points go back to the world's coordinates as they are written.

use crate::Origin;

/// How a table's `x,y,z` are written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Points {
    /// What rows measure their points from.
    pub origin: Origin,
    /// Whether .npy and .ply hold them as f64.
    pub are_f64: bool,
}

/// `origin + local`, to the fewest decimal places from which subtracting gives `local` again.
pub fn shortest_sum(origin: f64, local: f32) -> f64 {
    const EXACT_INTEGERS: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let sum = origin + f64::from(local);
    // Powers of ten are exact up to 10²², so each quotient is the f64 that its decimal reads as.
    std::iter::successors(Some(1.0), |scale| Some(scale * 10.0))
        .take(23)
        .take_while(|scale| (sum * scale).abs() < EXACT_INTEGERS)
        .map(|scale| (sum * scale).round() / scale)
        .find(|decimal| (decimal - origin) as f32 == local)
        .unwrap_or(sum)
}

//! From a segment to its ray and its length. Twin of `segment_ray` in `shaders/ray_gen.wgsl`.

use crate::geometry::Ray;
use crate::geometry::vector::{magnitude, max_abs, scale, sub};

pub type Segment = [[f32; 3]; 2];

/// The bits of the smallest and the largest power of two whose reciprocal is a normal number.
pub const UNITS: [u32; 2] = [1 << 23, 253 << 23];
/// Less the bits of such a power, it gives the reciprocal's.
pub const RECIPROCAL: u32 = 254 << 23;
pub const EXPONENT: u32 = 255 << 23;

/// A segment of no length has no direction, so its ray is not valid.
#[inline]
pub fn segment_ray([start, end]: Segment) -> (Ray, f32) {
    let offset = sub(end, start);
    // Scaling by a power of two is exact, and keeps the squares in range at any length.
    let unit = (max_abs(offset).to_bits() & EXPONENT).clamp(UNITS[0], UNITS[1]);
    let offset = scale(offset, f32::from_bits(RECIPROCAL - unit));
    let length = magnitude(offset);
    let direction = offset.map(|value| value / length.max(f32::MIN_POSITIVE));
    (Ray::from_raw(start, direction), length * f32::from_bits(unit))
}

//! A ray's direction in the six bytes that a hit has to spare.
//!
//! It tells which side of a wall the ray came from, so it must be nearly as fine as f32.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

const SLOPE_BITS: u32 = 22;
const STEEPEST: f32 = ((1 << (SLOPE_BITS - 1)) - 2) as f32;

/// From the lowest bit: the slopes of the two other axes, the main axis, and its sign.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Heading([u8; 6]);

impl Heading {
    #[inline]
    pub fn new([x, y, z]: [f32; 3]) -> Self {
        let lesser = select_unpredictable(y.abs() >= z.abs(), (1, [y, z, x]), (2, [z, x, y]));
        let (axis, [main, a, b]) =
            select_unpredictable(x.abs() >= lesser.1[0].abs(), (0, [x, y, z]), lesser);
        // A slope is rounded away from zero, so it keeps its sign.
        let bits = |it: f32| {
            let steps =
                (it / main.abs() * STEEPEST) as i32 + i32::from(it > 0.0) - i32::from(it < 0.0);
            u64::from(steps.cast_unsigned()) % (1 << SLOPE_BITS)
        };
        let rest = axis | u64::from(main < 0.0) << 2;
        let [bytes @ .., _, _] =
            (bits(a) | bits(b) << SLOPE_BITS | rest << (2 * SLOPE_BITS)).to_le_bytes();
        Self(bytes)
    }

    #[inline]
    pub fn direction(self) -> [f32; 3] {
        let bits = self.0.iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte));
        let slope = |place: u32| {
            let steps = bits << (64 - place * SLOPE_BITS) >> (64 - SLOPE_BITS);
            (steps as f32 - 0.5 * steps.signum() as f32) / STEEPEST
        };
        let rest = bits >> (2 * SLOPE_BITS);
        let mut direction = [if rest & 4 == 0 { 1.0 } else { -1.0 }, slope(1), slope(2)];
        direction.rotate_right(rest as usize % 4);
        direction
    }
}

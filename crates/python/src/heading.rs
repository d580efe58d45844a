//! A ray's direction in the six bytes that a hit has to spare.
//!
//! It tells which side of a wall the ray came from, so it must be nearly as fine as f32.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

const SLOPE_BITS: u32 = 22;
const STEEPEST: f32 = ((1 << (SLOPE_BITS - 1)) - 2) as f32;
/// Adding it rounds to a whole number, and leaves that in the low bits.
const WHOLE: f32 = (1 << (f32::MANTISSA_DIGITS - 1)) as f32;

/// From the lowest bit: the slopes of the two other axes, the main axis, and its sign.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Heading([u8; 6]);

/// Some directions, by axis, so that the compiler packs several at a time.
pub struct Run([[f32; Run::LEN]; 3]);

impl Run {
    pub const LEN: usize = 64;

    pub fn new() -> Self {
        Self([[0.0; Self::LEN]; 3])
    }

    #[inline]
    pub fn set(&mut self, at: usize, direction: [f32; 3]) {
        self.0.iter_mut().zip(direction).for_each(|(axis, value)| axis[at] = value);
    }

    /// Those of the first `len`.
    #[inline]
    pub fn headings(&self, len: usize) -> impl Iterator<Item = Heading> {
        let ([x, y, z], mut low, mut high) = (&self.0, [0; Self::LEN], [0; Self::LEN]);
        for at in 0..len.next_multiple_of(4).min(Self::LEN) {
            [low[at], high[at]] = pack([x[at], y[at], z[at]]);
        }
        (0..len).map(move |at| Heading::of_words([low[at], high[at]]))
    }
}

/// The low 32 bits of a heading, and the high 16. It has no branch, and no cast from a float.
#[inline(always)]
fn pack([x, y, z]: [f32; 3]) -> [u32; 2] {
    let is_x = (x.abs() >= y.abs()) & (x.abs() >= z.abs());
    let is_y = y.abs() >= z.abs();
    let pick = |for_x: f32, for_y: f32, for_z: f32| {
        select_unpredictable(is_x, for_x, select_unpredictable(is_y, for_y, for_z))
    };
    let main = pick(x, y, z);
    // A slope is rounded away from zero, so it keeps its sign.
    let bits = |it: f32| {
        let rounded = ((it / main).abs() * STEEPEST + 0.5 + WHOLE).to_bits() - WHOLE.to_bits();
        let steps = rounded | u32::from((rounded == 0) & (it != 0.0));
        select_unpredictable(it < 0.0, steps.wrapping_neg(), steps) % (1 << SLOPE_BITS)
    };
    let (a, b) = (bits(pick(y, z, x)), bits(pick(z, x, y)));
    let axis = select_unpredictable(is_x, 0, 2 - u32::from(is_y));
    let rest = axis | u32::from(main < 0.0) << 2;
    [a | b << SLOPE_BITS, b >> (32 - SLOPE_BITS) | rest << (2 * SLOPE_BITS - 32)]
}

impl Heading {
    #[inline]
    pub fn new(direction: [f32; 3]) -> Self {
        Self::of_words(pack(direction))
    }

    #[inline]
    fn of_words([low, high]: [u32; 2]) -> Self {
        let [bytes @ .., _, _] = (u64::from(low) | u64::from(high) << 32).to_le_bytes();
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

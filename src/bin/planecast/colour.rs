//! Colours as linear light, and their sRGB bytes.

use std::array::from_fn;
use std::ops::{Add, Mul};

/// Red, green and blue in linear light, where adding and scaling mean what they should.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Colour(pub [f32; 3]);

impl Colour {
    pub const WHITE: Self = Self([1.0; 3]);

    /// From `0xRRGGBB` in sRGB.
    pub fn hex(rgb: u32) -> Self {
        let [_, bytes @ ..] = rgb.to_be_bytes();
        Self(bytes.map(|byte| match f32::from(byte) / 255.0 {
            low @ ..=0.04045 => low / 12.92,
            high => ((high + 0.055) / 1.055).powf(2.4),
        }))
    }

    /// This colour at `share` 0, and `other` at 1.
    pub fn mix(self, other: Self, share: f32) -> Self {
        self * (1.0 - share) + other * share
    }

    pub fn to_srgb(self) -> [u8; 3] {
        self.0.map(|light| {
            let encoded = match light {
                ..=0.003_130_8 => 12.92 * light,
                _ => 1.055 * light.powf(1.0 / 2.4) - 0.055,
            };
            (255.0 * encoded).round() as u8
        })
    }
}

impl Add for Colour {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + other.0[i]))
    }
}

impl Mul<f32> for Colour {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|light| light * factor))
    }
}

impl Mul for Colour {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] * other.0[i]))
    }
}

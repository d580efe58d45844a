//! What a shape's surface does to rays, in one word. Twin of `take_material` in `shaders/collect.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::Shape;
use crate::error::Flaw;

/// The bits of the transmittance. That is never negative, so its sign says whether the shape is two-sided.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Material(u32);

impl Material {
    pub const TWO_SIDED: u32 = 1 << 31;

    pub fn of(shape: &Shape) -> Result<Self, Flaw> {
        let share = shape.transmittance();
        if !(0.0..=1.0).contains(&share) {
            let problem = format!("is {share}; use the share of light that passes, from 0 to 1");
            return Err(Flaw::new("transmittance", problem));
        }
        let sides = if shape.is_two_sided() { Self::TWO_SIDED } else { 0 };
        Ok(Self(share.abs().to_bits() | sides))
    }

    #[inline]
    pub fn is_two_sided(self) -> bool {
        self.0 & Self::TWO_SIDED != 0
    }

    #[inline]
    pub fn transmittance(self) -> f32 {
        f32::from_bits(self.0 & !Self::TWO_SIDED)
    }

    #[inline]
    pub fn is_transparent(self) -> bool {
        self.transmittance() > 0.0
    }
}

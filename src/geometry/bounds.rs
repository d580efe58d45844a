use std::array::from_fn;

use super::double::{Vector, narrow};
use super::vector::{magnitude, max_abs, sub};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

impl Bounds {
    /// Inside out, so that it vanishes in a union and no ray enters it.
    pub const EMPTY: Self = Self { min: [f32::MAX; 3], max: [f32::MIN; 3] };

    /// A box test must never reject a ray that the shape's own test accepts. The rounding of both
    /// stays under 16 ulps of the largest coordinate involved, so boxes grow by this share of their
    /// own largest coordinate and again by this share of the ray origin's.
    pub const PADDING: f32 = 1.0 / (1 << 19) as f32;

    pub fn around(points: impl IntoIterator<Item = [f32; 3]>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| bounds.union(&Self { min: p, max: p }))
    }

    /// The padded box from a least corner to a greatest, or `None` if it does not fit in f32.
    #[inline]
    pub fn between([low, high]: [Vector; 2]) -> Option<Self> {
        let bounds = Self { min: narrow(low), max: narrow(high) }.padded();
        (0..3).all(|i| bounds.min[i] >= f32::MIN && bounds.max[i] <= f32::MAX).then_some(bounds)
    }

    #[inline]
    pub fn padded(&self) -> Self {
        self.grown(self.padding())
    }

    #[inline]
    pub fn padding(&self) -> f32 {
        max_abs(self.min).max(max_abs(self.max)) * Self::PADDING
    }

    #[inline]
    pub fn grown(&self, by: f32) -> Self {
        Self { min: self.min.map(|v| v - by), max: self.max.map(|v| v + by) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.max[i] && other.min[i] <= self.max[i])
    }

    pub fn contains(&self, other: &Self) -> bool {
        (0..3).all(|i| self.min[i] <= other.min[i] && other.max[i] <= self.max[i])
    }

    pub fn clamped_to(&self, outer: &Self) -> Self {
        let clamp = |corner: [f32; 3]| from_fn(|i| corner[i].max(outer.min[i]).min(outer.max[i]));
        Self { min: clamp(self.min), max: clamp(self.max) }
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        // WebAssembly's engines would branch on each comparison below, and often guess wrong.
        if cfg!(target_family = "wasm") {
            let min = from_fn(|i| other.min[i].min(self.min[i]));
            return Self { min, max: from_fn(|i| other.max[i].max(self.max[i])) };
        }
        // Plain comparisons compile to one instruction; `f32::min` also has NaN to handle.
        Self {
            min: from_fn(|i| if self.min[i] < other.min[i] { self.min[i] } else { other.min[i] }),
            max: from_fn(|i| if self.max[i] > other.max[i] { self.max[i] } else { other.max[i] }),
        }
    }

    #[inline]
    pub fn centre(&self) -> [f32; 3] {
        from_fn(|i| 0.5 * self.min[i] + 0.5 * self.max[i])
    }

    pub fn diagonal(&self) -> f32 {
        magnitude(sub(self.max, self.min))
    }

    /// Half the surface area, which is in proportion to the chance that a random ray enters.
    #[inline]
    pub fn half_area(&self) -> f64 {
        let [x, y, z] = sub(self.max, self.min).map(f64::from);
        x * y + y * z + z * x
    }
}

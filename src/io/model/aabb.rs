//! Bounding boxes in f64.

use crate::geometry::double::{Vector, box_reach};

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: Vector,
    pub max: Vector,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: [f64::INFINITY; 3], max: [f64::NEG_INFINITY; 3] };

    pub fn around(points: impl IntoIterator<Item = Vector>) -> Self {
        let mut bounds = Self::EMPTY;
        points.into_iter().for_each(|point| bounds.grow(point));
        bounds
    }

    #[inline]
    pub fn grow(&mut self, point: Vector) {
        for ((min, max), value) in self.min.iter_mut().zip(&mut self.max).zip(point) {
            *min = if value < *min { value } else { *min };
            *max = if value > *max { value } else { *max };
        }
    }

    /// The least and the greatest corner, unless it is empty.
    pub fn corners(&self) -> Option<[Vector; 2]> {
        (0..3).all(|axis| self.min[axis] <= self.max[axis]).then_some([self.min, self.max])
    }

    /// The greatest dot product of `direction` with a point in the box.
    pub fn reach(&self, direction: Vector) -> f64 {
        box_reach([self.min, self.max], direction)
    }
}

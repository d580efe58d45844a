//! Bounding boxes in f64.

use std::array::from_fn;

use super::Affine;
use super::double::{self, Vector};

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

    pub fn union(mut self, other: &Self) -> Self {
        other.corners().into_iter().flatten().for_each(|corner| self.grow(corner));
        self
    }

    pub fn grown(&self, by: f64) -> Self {
        Self { min: self.min.map(|it| it - by), max: self.max.map(|it| it + by) }
    }

    pub fn centre(&self) -> Vector {
        from_fn(|axis| self.min[axis].midpoint(self.max[axis]))
    }

    pub fn size(&self) -> Vector {
        double::sub(self.max, self.min)
    }

    pub fn longest_axis(&self) -> usize {
        (0..3).max_by(|&a, &b| self.size()[a].total_cmp(&self.size()[b])).unwrap_or(0)
    }

    /// The middle one of its three lengths. Unlike the others, it is telling for a needle and a sheet.
    pub fn breadth(&self) -> f64 {
        let [x, y, z] = self.size();
        x.min(y).max(x.max(y).min(z)).max(0.0)
    }

    /// The largest coordinate of any of its points, measured from `origin`.
    pub fn radius_about(&self, origin: Vector) -> f64 {
        let corners = self.corners().into_iter().flatten();
        corners.map(|it| double::max_abs(double::sub(it, origin))).fold(0.0, f64::max)
    }

    /// The box around its image.
    pub fn placed(&self, affine: &Affine) -> Self {
        let Some(corners) = self.corners() else { return Self::EMPTY };
        let side = |sign: f64| {
            from_fn(|axis| {
                let reach = double::box_reach(corners, double::scale(affine.row(axis), sign));
                affine.translation[axis] + sign * reach
            })
        };
        Self { min: side(-1.0), max: side(1.0) }
    }

    /// The stretch of `t` from 0 on in which a ray is within it.
    pub fn span(&self, start: Vector, direction: Vector) -> Option<[f64; 2]> {
        let (mut entry, mut exit) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let [a, b] = [self.min, self.max].map(|it| (it[axis] - start[axis]) / direction[axis]);
            (entry, exit) = (entry.max(a.min(b)), exit.min(a.max(b)));
        }
        (entry <= exit && entry.is_finite()).then_some([entry, exit])
    }
}

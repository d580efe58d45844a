//! Closes a triangle's edges. Twin of `shaders/near_miss.wgsl`.
//!
//! The triangle test is exact only among vertices that have the same bits in one space. Shapes that
//! abut are rounded apart, so a ray that passes within rounding of an edge hits that edge.

use std::array::from_fn;

use super::double::{self, Vector, widen};
use super::rounding::ROUNDING;
use super::vector::sub;
use super::{Crossing, ShearedRay};

impl ShearedRay {
    /// The first point of the triangle's outline that the ray passes within rounding of. `corners`
    /// and the `sizes` of the ray's origin are in the order of `axes`.
    pub fn near_miss(&self, corners: [[f32; 3]; 3], sizes: [f32; 3]) -> Option<Crossing> {
        let sheared = corners.map(|corner| widen(self.shear(corner)));
        let area = double::triangle_normal(sheared)[2];
        if area == 0.0 {
            return None;
        }
        let plane = self.plane_depth_if_near(corners).map(|it| it.0);
        let offsets = corners.map(|corner| sub(corner, self.origin));
        let on_edge = |from: usize| {
            // The margin depends on the edge alone, so both of its triangles agree.
            let to = (from + 1) % 3;
            let size = |i: usize| sizes[i] + offsets[from][i].abs().max(offsets[to][i].abs());
            let margins = from_fn(|i| ROUNDING * (size(i) + self.slope[i].abs() * size(2)));
            let share = touch([sheared[from], sheared[to]], margins)?;
            let depth = sheared[from][2] + share * (sheared[to][2] - sheared[from][2]);
            // A ray just above a large triangle may pass near an edge well before or after its plane.
            let plane = plane.filter(|it| (it - depth as f32).abs() <= 2.0 * ROUNDING * size(2));
            let (t, mut weights) = (plane.unwrap_or(depth as f32) / self.speed, [0.0; 3]);
            (weights[from], weights[to]) = ((1.0 - share) as f32, share as f32);
            (0.0..=f32::MAX).contains(&t).then(|| Crossing {
                t: t.abs(),
                uv: [weights[1], weights[2]],
                front: (area > 0.0) != (self.speed > 0.0),
            })
        };
        (0..3).filter_map(on_edge).min_by(|a, b| a.t.total_cmp(&b.t))
    }
}

/// How far along a sheared edge it comes closest to the ray, if that is within the margins.
fn touch([from, to]: [Vector; 2], margins: [f32; 2]) -> Option<f64> {
    let overlaps = |i: usize| {
        let margin = f64::from(margins[i]);
        from[i].min(to[i]) <= margin && from[i].max(to[i]) >= -margin
    };
    if !(overlaps(0) && overlaps(1)) {
        return None;
    }
    let scaled = |it: Vector| from_fn(|i| it[i] / f64::from(margins[i].max(f32::MIN_POSITIVE)));
    let ([px, py], [qx, qy]): ([f64; 2], [f64; 2]) = (scaled(from), scaled(to));
    let (dx, dy) = (qx - px, qy - py);
    let share = -(px * dx + py * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE);
    ((px * qy - py * qx).abs() <= dx.abs() + dy.abs()).then(|| share.clamp(0.0, 1.0) + 0.0)
}

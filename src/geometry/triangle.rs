//! The watertight triangle test. Twin of `shaders/triangle.wgsl`.
//!
//! It follows Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (JCGT 2013): shear
//! space so that the ray runs along an axis, then test in 2D. A vertex lands on the same 2D point
//! whichever triangle it is in, and the signs that follow are exact, so neighbours cannot disagree
//! about their shared edge.

use super::double::{self, widen};
use super::vector::{max_abs, sub};
use super::{Crossing, Ray};

/// A triangle is near a ray's origin if it comes within this share of its own furthest depth.
pub(crate) const NEAR: f32 = 0.125;
/// What blending a triangle's depths may err by, as a share of the furthest.
pub(crate) const BLENDING: f32 = 8.0 * f32::EPSILON;

/// A ray with the shear that maps it onto its own main axis.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShearedRay {
    /// The axes that become x, y and depth.
    pub axes: [usize; 3],
    /// The ray's origin on those axes.
    pub origin: [f32; 3],
    pub slope: [f32; 2],
    /// The direction's depth component.
    pub speed: f32,
}

impl ShearedRay {
    /// The `axes` for a main axis.
    #[inline(always)]
    pub fn axes(main_axis: usize) -> [usize; 3] {
        // Unlike numbers from a table, these are known to be in range, which spares bounds checks.
        #[derive(Clone, Copy)]
        enum Axis {
            X,
            Y,
            Z,
        }
        use Axis::{X, Y, Z};
        static AXES: [[Axis; 3]; 4] = [[Y, Z, X], [Z, X, Y], [X, Y, Z], [X, Y, Z]];
        let [x, y, depth] = AXES[main_axis % 4];
        [x as usize, y as usize, depth as usize]
    }

    #[inline]
    pub fn new(ray: &Ray) -> Self {
        let (origin, direction) = (ray.origin(), ray.direction());
        let [x, y, z] = direction.map(f32::abs);
        // Free of branches, since rays in a batch have no pattern to predict.
        let main_axis = usize::from(x < y.max(z)) * (1 + usize::from(y < z));
        let axes = Self::axes(main_axis);
        let speed = direction[axes[2]];
        let slope = [direction[axes[0]] / speed, direction[axes[1]] / speed];
        Self { axes, origin: axes.map(|axis| origin[axis]), slope, speed }
    }

    /// A vertex, given in the order of `axes`, as (x, y, depth) with the ray at x = y = 0.
    #[inline]
    pub fn shear(&self, vertex: [f32; 3]) -> [f32; 3] {
        let [x, y, depth] = sub(vertex, self.origin);
        [x - self.slope[0] * depth, y - self.slope[1] * depth, depth]
    }

    /// Where the ray crosses a triangle, at a finite `t >= 0`. Its `corners` are in the order of `axes`.
    #[inline]
    pub fn crossing(&self, corners: [[f32; 3]; 3]) -> Option<Crossing> {
        let sheared = corners.map(|corner| self.shear(corner));
        let side = Some(Self::side(&sheared)).filter(|&side| side != 0)?;
        self.crossing_on(side, sheared, corners)
    }

    /// Whether the ray is plainly outside a sheared triangle: by an area of `slack` times its span.
    #[inline]
    pub fn passes_by(sheared: &[[f32; 3]; 3], slack: f32) -> bool {
        let ([a, b, c], margin) = (areas(sheared), slack * span(sheared));
        a.max(b).max(c) > margin && a.min(b).min(c) < -margin
    }

    /// 1 or −1, by the way that a sheared triangle winds around the ray, or 0 if the ray is outside.
    #[inline]
    pub fn side(sheared: &[[f32; 3]; 3]) -> i32 {
        let [a, b, c] = sheared.map(widen);
        (edge(b, c).1 + edge(c, a).1 + edge(a, b).1) / 3
    }

    /// The crossing of a triangle that has a [side](Self::side).
    #[inline]
    pub fn crossing_on(
        &self,
        side: i32,
        sheared: [[f32; 3]; 3],
        corners: [[f32; 3]; 3],
    ) -> Option<Crossing> {
        let [a, b, c] = sheared.map(widen);
        let (weight_a, weight_b, weight_c) = (edge(b, c).0, edge(c, a).0, edge(a, b).0);
        let per_area = (weight_a + weight_b + weight_c).recip();
        let (u, v) = ((weight_b * per_area).abs(), (weight_c * per_area).abs());
        // Written from one corner, so that triangles at one depth tie exactly.
        let blended = (a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])) as f32;
        let depth = self.plane_depth_if_near(corners).map_or(blended, |(depth, furthest)| {
            // A grazing ray may meet the plane far outside a triangle that only rounding gave it.
            let (span, [p, q, r]) = (span(&sheared), areas(&sheared).map(f32::abs));
            let is_well_inside = p.min(q).min(r) > (span + furthest) * span * (2.0 * BLENDING);
            let leeway = if is_well_inside { f32::INFINITY } else { furthest * BLENDING };
            depth.max(blended - leeway).min(blended + leeway)
        });
        let t = depth / self.speed;
        (0.0..=f32::MAX).contains(&t).then(|| Crossing {
            t: t.abs(),
            uv: [u as f32, v as f32],
            front: (side > 0) != (self.speed > 0.0),
        })
    }

    /// The depth of the triangle's plane, if the triangle is near. Blending its corners' depths
    /// errs by a share of its size, which may then be more than the whole distance.
    ///
    /// It is kept within the corners' depths, and comes with the furthest of those.
    #[inline]
    pub(super) fn plane_depth_if_near(&self, corners: [[f32; 3]; 3]) -> Option<(f32, f32)> {
        let depths @ [p, q, r] = corners.map(|corner| corner[2] - self.origin[2]);
        let (low, high, furthest) = (p.min(q).min(r), p.max(q).max(r), max_abs(depths));
        if low.max(-high) > NEAR * furthest {
            return None;
        }
        let [a, b, c] = corners.map(widen);
        let normal = double::triangle_normal([a, b, c]);
        // Level triangles then all have the same normal, and tie.
        let normal = normal.map(|value| value / double::max_abs(normal));
        let height = double::dot(normal, double::sub(a, widen(self.origin)));
        let depth = height / double::dot(normal, widen([self.slope[0], self.slope[1], 1.0]));
        depth.is_finite().then(|| ((depth as f32).max(low).min(high), furthest))
    }
}

/// For each sheared corner, twice the signed area between the ray and the opposite edge, rounded.
#[inline]
fn areas([a, b, c]: &[[f32; 3]; 3]) -> [f32; 3] {
    [(b, c), (c, a), (a, b)].map(|(from, to)| from[0] * to[1] - from[1] * to[0])
}

/// The largest sheared x or y.
#[inline]
fn span([a, b, c]: &[[f32; 3]; 3]) -> f32 {
    max_abs([a[0], b[0], c[0]]).max(max_abs([a[1], b[1], c[1]]))
}

/// Twice the signed area between the ray and an edge, and the side of the edge that the ray is on.
///
/// Products of f32s are exact in f64. A ray exactly on the edge is treated as if moved by (ε, ε²),
/// so it belongs to just one of the triangles around an edge or a vertex.
#[inline]
fn edge(from: [f64; 3], to: [f64; 3]) -> (f64, i32) {
    let area = from[0] * to[1] - from[1] * to[0];
    let deciding = match (area, from[1] - to[1]) {
        (0.0, 0.0) => to[0] - from[0],
        (0.0, rise) => rise,
        _ => area,
    };
    (area, i32::from(deciding > 0.0) - i32::from(deciding < 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crossings(ray: Ray, triangles: &[[[f32; 3]; 3]]) -> Vec<Crossing> {
        let ray = ShearedRay::new(&ray);
        triangles
            .iter()
            .filter_map(|t| ray.crossing(t.map(|v| ray.axes.map(|axis| v[axis]))))
            .collect()
    }

    #[test]
    fn a_shared_vertex_or_edge_belongs_to_one_triangle() {
        let rim = [[1.0, 0.0, 2.0], [0.0, 1.0, 2.0], [-1.0, 0.0, 2.0], [0.0, -1.0, 2.0]];
        let fan: Vec<_> = (0..4).map(|i| [[0.0, 0.0, 2.0], rim[i], rim[(i + 1) % 4]]).collect();
        for [x, y] in [[0.0, 0.0], [0.5, 0.0], [0.0, 0.5], [-0.5, 0.0], [0.0, -0.5]] {
            let found = crossings(Ray::new([x, y, 0.0], [0.0, 0.0, 1.0]), &fan);
            assert_eq!(found.len(), 1, "at {x}, {y}");
            assert_eq!((found[0].t, found[0].front), (2.0, false));
        }
    }

    #[test]
    fn a_tiny_triangle_keeps_its_barycentrics() {
        let triangle = [[0.0, 0.0, 1.0], [0.0, 4e-30, 1.0], [4e-30, 0.0, 1.0]];
        let found = crossings(Ray::new([1e-30, 2e-30, 0.0], [0.0, 0.0, 1.0]), &[triangle]);
        assert_eq!(found, [Crossing { t: 1.0, uv: [0.5, 0.25], front: true }]);
    }
}

//! The corners and edges of a cluster's triangles, and their functions' errors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::{LEAST_VALUE, Visit, under_reciprocal};
use crate::cpu::bundles::vectors::{Vectors, abs, cross, linear, scale, splat};
use crate::cpu::bundles::view::View;
use crate::cpu::corners::difference;
use crate::cpu::lanes::max_abs;
use crate::geometry::rounding::SEAM_WIDTH;
use crate::scene::bvh::Quad;

pub struct Outline<S: Simd> {
    /// From the anchor to the start of each edge.
    pub corners: [Vectors<S>; 3],
    edges: [Vectors<S>; 3],
    pub normal: Vectors<S>,
    pub indices: u32x16<S>,
    pub reach: f32x16<S>,
    pub slack: f32x16<S>,
    /// The sum of the magnitudes of each edge's coordinates.
    sizes: [f32x16<S>; 3],
    /// The same of the products that make the normal.
    pub breadth: f32x16<S>,
    pub plane_error: f32x16<S>,
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    pub fn new(simd: S, visit: &Visit<'_>, cluster: &Quad) -> Self {
        let (view, (points, indices)) = (&visit.view, visit.triangles(simd, cluster));
        let ([a, b, c], origin) = (&points, &splat(simd, view.origin));
        let corners = [difference(a, origin), difference(b, origin), difference(c, origin)];
        let edges = [difference(b, a), difference(c, b), difference(a, c)];
        let reach = max_abs(&[max_abs(&corners[0]), max_abs(&corners[1]), max_abs(&corners[2])]);
        let ([p, q, r], [x, y, z], [f, g, h]) = (abs(&edges[0]), abs(&edges[1]), abs(&edges[2]));
        let breadth = linear(&[p, q, r], &[y + z, z + x, x + y]);
        let slack = reach.mul_add(view.slack.per_reach, view.slack.fixed);
        Self {
            corners,
            edges,
            normal: cross(&edges[0], &edges[1]),
            indices,
            reach,
            slack,
            sizes: [p + q + r, x + y + z, f + g + h],
            breadth,
            plane_error: breadth.mul_add(slack + view.slack.at_the_end, LEAST_VALUE),
        }
    }

    #[inline(always)]
    pub fn size(&self) -> f32x16<S> {
        self.sizes[0].max(self.sizes[1]).max(self.sizes[2])
    }

    /// An edge's slopes, turned to the side that rays see by the sign of `facing`, over its error.
    #[inline(always)]
    pub fn edge(
        &self,
        view: &View,
        edge: usize,
        way: &Vectors<S>,
        facing: f32x16<S>,
    ) -> Vectors<S> {
        let error = self.sizes[edge].mul_add(self.slack * view.speed, LEAST_VALUE);
        scale(cross(way, &self.edges[edge]), under_reciprocal(error).copysign(facing))
    }

    /// Where every edge is above this, every barycentric weight is above [`SEAM_WIDTH`].
    #[inline(always)]
    pub fn beyond_seams(&self) -> f32x16<S> {
        let ([x, y, z], [a, b, c]) = (abs(&self.normal), self.sizes);
        (x + y + z) * (2.0 * SEAM_WIDTH) / a.min(b).min(c).mul_add(self.slack, LEAST_VALUE)
    }

    /// Whether an anchor in each triangle's plane is near enough to be worth the scalar rule.
    #[inline(always)]
    pub fn may_hold_anchor(&self) -> mask32x16<S> {
        let ([a, b, c], mut gap) = (&self.corners, -self.slack);
        for ((&a, &b), &c) in a.iter().zip(b).zip(c) {
            gap = gap.max(a.min(b).min(c)).max(-a.max(b).max(c));
        }
        let mut is_near = gap.simd_le(self.slack);
        for ((corner, edge), &size) in self.corners.iter().zip(&self.edges).zip(&self.sizes) {
            is_near &= linear(&cross(corner, edge), &self.normal)
                .simd_ge(-self.slack * size * self.breadth);
        }
        is_near
    }
}

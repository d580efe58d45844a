//! A cluster's triangles as affine functions of a ray's vector, with the values at which a ray surely
//! hits one, and may. docs/internals/bundles.md derives those.

mod functions;
mod outline;
mod visit;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

pub use functions::middle_and_half;
pub use visit::{Glass, Visit};

use super::vectors::{Vectors, linear, scale, splat};
use super::view::{UNIT, View};
use crate::cpu::lanes::max_abs;
use crate::scene::TrianglePack;
use crate::scene::bvh::Quad;
use outline::Outline;

/// Less than this, a function's value may have lost digits to underflow.
const LEAST_VALUE: f32 = 1.0 / (1_u64 << 60) as f32;
/// No sure hit is further than this along its ray.
pub const ENDLESS: f32 = (1_u128 << 100) as f32;
/// Edges that rise by less than this over a right angle leave a good share of all directions in doubt.
const FLATTEST: f32 = 16.0;
/// The function that follows the three edges.
pub const PLANE: usize = 3;

/// `1 / t`, but never subnormal, which would be slow.
#[inline(always)]
pub fn nearness(t: f32) -> f32 {
    if t > ENDLESS { 0.0 } else { t.abs().recip() }
}

/// From 0.87 to 0.95 of the reciprocal of a positive number.
#[inline(always)]
fn under_reciprocal<S: Simd>(value: f32x16<S>) -> f32x16<S> {
    f32x16::from_bits(u32x16::splat(value.simd, 0x7ee0_0000) - value.to_bits())
}

/// The ranges of `t` that every ray of a pencil takes, and that any does.
#[derive(Clone, Copy)]
pub struct Ranges {
    pub every: [f32; 2],
    pub any: [f32; 2],
}

impl Ranges {
    pub const ALL: Self = Self::of([0.0, f32::MAX]);
    /// Of no rays.
    pub const NONE: Self = Self { every: [0.0, f32::MAX], any: [f32::MAX, 0.0] };

    pub const fn of(range: [f32; 2]) -> Self {
        Self { every: range, any: range }
    }

    pub fn add(&mut self, [near, far]: [f32; 2]) {
        self.every = [self.every[0].max(near), self.every[1].min(far)];
        self.any = [self.any[0].min(near), self.any[1].max(far)];
    }

    /// As the facets of rays from an apex need them.
    #[inline(always)]
    pub fn inverted(self) -> Self {
        let invert = |[near, far]: [f32; 2]| [nearness(far), nearness(near).max(1.0 / ENDLESS)];
        Self { every: invert(self.every), any: invert(self.any) }
    }
}

/// What each triangle's functions must reach.
#[derive(Clone, Copy)]
pub struct Limits<S: Simd> {
    /// For all three edges.
    pub edge: f32x16<S>,
    /// The plane's function lies between these.
    pub plane: [f32x16<S>; 2],
}

/// Four functions of the triangle in each lane. Three are its edges, which are positive inside, and
/// count in units of their own errors. The last is its plane: its value over `height` is `1 / t` for
/// rays from an apex, and `t` for parallel ones.
#[derive(Clone, Copy)]
pub struct Facets<S: Simd> {
    pub slopes: [Vectors<S>; 4],
    /// Those of rays from an apex are zero, until they are folded.
    constants: [f32x16<S>; 4],
    /// A ray that is strictly within these has a hit that the exact test would take.
    pub sure: Limits<S>,
    /// One that is not even on these meets nothing.
    pub possible: Limits<S>,
    /// The least and the most that the height may be.
    pub height: [f32x16<S>; 2],
    /// Each triangle's index in its mesh.
    pub indices: u32x16<S>,
    /// A bit for each triangle that may be seen from either side, so that no hit on it is sure.
    edge_on: u64,
    /// On a transparent mesh, a bit for each triangle whose sure hits are on its back.
    pub backs: u16,
}

impl<S: Simd> Facets<S> {
    /// For rays from an apex, whose `ranges` are [inverted](Ranges::inverted).
    #[inline(always)]
    pub fn from_apex(simd: S, visit: &Visit<'_>, cluster: &Quad, ranges: &Ranges) -> Self {
        let (outline, view) = (Outline::new(simd, visit, cluster), &visit.view);
        let ([a, b, c], one) = (&outline.corners, f32x16::splat(simd, 1.0));
        let facing = linear(&outline.normal, b);
        let (least, most) =
            (facing.abs() - outline.plane_error, facing.abs() + outline.plane_error);
        let mut facets = Self {
            slopes: [
                outline.edge(view, 0, a, facing),
                outline.edge(view, 1, b, facing),
                outline.edge(view, 2, c, facing),
                scale(outline.normal, one.copysign(facing)),
            ],
            constants: [f32x16::splat(simd, 0.0); 4],
            sure: Limits { edge: one, plane: [most * ranges.every[0], least * ranges.every[1]] },
            possible: Limits { edge: -one, plane: [least * ranges.any[0], most * ranges.any[1]] },
            height: [least, most],
            indices: outline.indices,
            edge_on: 0,
            backs: 0,
        };
        if visit.glass.is_some() {
            facets.see_through(&outline, facing);
        }
        if visit.culls {
            // Above this height, no shearing turns a triangle over for a ray from the anchor.
            let firm = outline.size() * outline.slack * (outline.reach + outline.slack);
            facets.cull(facing, least.simd_gt(firm));
        }
        let is_edge_on = facets.finish(view, least.simd_gt(0.0));
        if is_edge_on.any_true() {
            let under = match (is_edge_on & outline.may_hold_anchor()).to_bitmask() {
                0 => 0,
                near => visit.lanes_under(cluster, near),
            };
            facets.doubt(is_edge_on, under);
        }
        facets
    }

    /// For parallel rays.
    #[inline(always)]
    pub fn along(simd: S, visit: &Visit<'_>, cluster: &Quad, ranges: &Ranges) -> Self {
        let (outline, view) = (Outline::new(simd, visit, cluster), &visit.view);
        let (heading, one) = (&splat(simd, view.direction), f32x16::splat(simd, 1.0));
        let facing = linear(&outline.normal, heading);
        let slopes = [
            outline.edge(view, 0, heading, facing),
            outline.edge(view, 1, heading, facing),
            outline.edge(view, 2, heading, facing),
            // The plane's function falls along its normal.
            scale(outline.normal, one.copysign(-facing)),
        ];
        let (height, blur, Ranges { every, any }) = (facing.abs(), outline.plane_error, ranges);
        let ([a, b, c], [p, q, r, s]) = (&outline.corners, &slopes);
        let mut facets = Self {
            slopes,
            constants: [-linear(p, a), -linear(q, b), -linear(r, c), -linear(s, b)],
            sure: Limits {
                edge: one,
                plane: [height.mul_add(every[0], blur), height.mul_sub(every[1], blur)],
            },
            possible: Limits {
                edge: -one,
                plane: [height.mul_sub(any[0], blur), height.mul_add(any[1], blur)],
            },
            height: [height; 2],
            indices: outline.indices,
            edge_on: 0,
            backs: 0,
        };
        let error = outline.breadth.mul_add(8.0 * UNIT * view.speed, LEAST_VALUE);
        if visit.glass.is_some() {
            facets.see_through(&outline, facing);
        }
        if visit.culls {
            let firm = (outline.size() * view.speed).mul_add(outline.slack, error);
            facets.cull(facing, height.simd_gt(firm));
        }
        let is_edge_on = facets.finish(view, height.simd_gt(error));
        if is_edge_on.any_true() {
            facets.doubt(is_edge_on, 0);
        }
        facets
    }

    #[inline(always)]
    fn endless(&self) -> f32x16<S> {
        f32x16::splat(self.indices.simd, f32::INFINITY)
    }

    /// A crossing of a transparent mesh counts by its side, and is sure to count only away from seams.
    #[inline(always)]
    fn see_through(&mut self, outline: &Outline<S>, facing: f32x16<S>) {
        self.backs = facing.simd_gt(0.0).to_bitmask() as u16;
        self.sure.edge += outline.beyond_seams();
    }

    /// Drops backs. Unless a side `is_firm`, the exact test may take a sliver's back for its front.
    #[inline(always)]
    fn cull(&mut self, facing: f32x16<S>, is_firm: mask32x16<S>) {
        let is_back = facing.simd_gt(0.0);
        self.sure.edge = is_back.select(self.endless(), self.sure.edge);
        self.possible.edge = (is_back & is_firm).select(self.endless(), self.possible.edge);
    }

    /// Drops the spare lanes, and takes the slopes into the vectors' axes. Returns the triangles that
    /// do not plainly have a side.
    #[inline(always)]
    fn finish(&mut self, view: &View, has_a_side: mask32x16<S>) -> mask32x16<S> {
        let (simd, is_spare) = (self.indices.simd, self.indices.simd_eq(TrianglePack::UNUSED));
        if let Some([x, y, z]) = view.to_tree {
            let [x, y, z] = &[splat(simd, x), splat(simd, y), splat(simd, z)];
            for slopes in &mut self.slopes {
                *slopes = [linear(slopes, x), linear(slopes, y), linear(slopes, z)];
            }
        }
        self.sure.edge = is_spare.select(self.endless(), self.sure.edge);
        self.possible.edge = is_spare.select(self.endless(), self.possible.edge);
        !(has_a_side | is_spare)
    }

    /// Makes any ray that passes an edge-on triangle a doubt, whichever way that seemed to face. No ray
    /// meets those that are among the bits of `skipped`.
    #[inline(always)]
    fn doubt(&mut self, is_edge_on: mask32x16<S>, skipped: u64) {
        let (simd, endless, [least, most]) =
            (self.indices.simd, self.endless(), self.possible.plane);
        let edge =
            mask32x16::from_bitmask(simd, skipped).select(endless, f32x16::splat(simd, -1.0));
        self.edge_on = is_edge_on.to_bitmask() & !skipped;
        self.sure.edge = is_edge_on.select(endless, self.sure.edge);
        self.possible = Limits {
            edge: is_edge_on.select(edge, self.possible.edge),
            plane: [is_edge_on.select(-endless, least), is_edge_on.select(endless, most)],
        };
    }

    /// The same, with the plane's function moved and scaled so that its lower limits are the edges'.
    #[inline(always)]
    pub fn folded(mut self) -> Self {
        let (simd, one) = (self.indices.simd, f32x16::splat(self.indices.simd, 1.0));
        let (sure, possible) =
            (self.sure.plane[0].min(ENDLESS), self.possible.plane[0].min(ENDLESS));
        let middle = (sure + possible) * 0.5;
        let error = (sure - possible).mul_add(0.5, middle.abs().mul_add(4.0 * UNIT, LEAST_VALUE));
        // The plane of a triangle that is edge on says nothing.
        let (is_edge_on, zero) =
            (mask32x16::from_bitmask(simd, self.edge_on), f32x16::splat(simd, 0.0));
        let (factor, middle) = (under_reciprocal(error), is_edge_on.select(zero, middle));
        let factor = is_edge_on.select(zero, factor);
        self.slopes[PLANE] = scale(self.slopes[PLANE], factor);
        self.constants[PLANE] = (self.constants[PLANE] - middle) * factor;
        // The upper limits give way by the rounding of all this.
        let [sure, possible] = [self.sure.plane[1], self.possible.plane[1]];
        let (sure, possible) = ((sure - middle) * factor, (possible - middle) * factor);
        self.sure.plane = [one, sure.mul_sub(1.0 - 8.0 * UNIT, 1.0)];
        self.possible.plane =
            [-one, is_edge_on.select(one, possible.mul_add(1.0 + 8.0 * UNIT, 1.0))];
        self
    }

    /// Drops and returns the triangles whose edges say next to nothing of any vector up to `longest`.
    /// They are slivers that are seen end on.
    #[inline(always)]
    pub fn drop_ends_on(&mut self, longest: f32) -> u64 {
        if self.edge_on == 0 {
            return 0;
        }
        let [a, b, c, _] = &self.slopes;
        let is_flat = (max_abs(&[max_abs(a), max_abs(b), max_abs(c)]) * longest).simd_lt(FLATTEST);
        let is_end_on = is_flat & mask32x16::from_bitmask(self.indices.simd, self.edge_on);
        self.possible.edge = is_end_on.select(self.endless(), self.possible.edge);
        self.edge_on &= !is_end_on.to_bitmask();
        is_end_on.to_bitmask()
    }

    /// The other side of just the triangles that are edge on, if any are.
    #[inline(always)]
    pub fn turned_over(&self) -> Option<Self> {
        if self.edge_on == 0 {
            return None;
        }
        let (is_edge_on, mut other) =
            (mask32x16::from_bitmask(self.indices.simd, self.edge_on), *self);
        for (slopes, constant) in other.slopes.iter_mut().zip(&mut other.constants) {
            (*slopes, *constant) = ([-slopes[0], -slopes[1], -slopes[2]], -*constant);
        }
        other.possible.edge = is_edge_on.select(self.possible.edge, self.endless());
        other.sure.edge = self.endless();
        Some(other)
    }
}

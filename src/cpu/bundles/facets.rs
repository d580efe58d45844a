//! A pack's triangles as affine functions of a ray's vector, with the values at which a ray surely
//! hits one, and may. docs/internals/bundles.md derives those.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, mask32x4, mask32x16, u32x4};

use super::quads::{affine, join, largest, linear, quads};
use super::view::{UNIT, View};
use crate::cpu::lanes::set_bits;
use crate::scene::mesh::MeshTree;
use crate::scene::record::MeshFrame;
use crate::scene::{TrianglePack, starts_on};

/// Less than this, a function's value may have lost digits to underflow.
const LEAST_VALUE: f32 = 1.0 / (1_u64 << 60) as f32;
/// No sure hit is further than this along its ray.
pub const ENDLESS: f32 = (1_u128 << 100) as f32;

/// `1 / t`, but never subnormal, which would be slow.
#[inline(always)]
pub fn nearness(t: f32) -> f32 {
    if t > ENDLESS { 0.0 } else { t.abs().recip() }
}

/// The ranges of `t` that every ray of a pencil takes, and that any does.
#[derive(Clone, Copy)]
pub struct Ranges {
    pub every: [f32; 2],
    pub any: [f32; 2],
}

impl Ranges {
    pub const ALL: Self = Self::of([0.0, f32::MAX]);

    pub const fn of(range: [f32; 2]) -> Self {
        Self { every: range, any: range }
    }

    /// As the facets of rays from an apex need them.
    #[inline(always)]
    pub fn inverted(self) -> Self {
        let invert = |[near, far]: [f32; 2]| [nearness(far), nearness(near).max(1.0 / ENDLESS)];
        Self { every: invert(self.every), any: invert(self.any) }
    }
}

/// What one triangle's functions must reach.
#[derive(Clone, Copy)]
pub struct Limits<S: Simd> {
    /// For all three edges.
    pub edge: f32x4<S>,
    /// The fourth function lies between these.
    pub plane: [f32x4<S>; 2],
}

/// Four functions of each of four triangles. The first three quads are the edges, which are positive
/// inside. The last is the plane: its value over `height` is `1 / t` for rays from an apex, and `t`
/// for parallel ones.
#[derive(Clone, Copy)]
pub struct Facets<S: Simd> {
    pub slopes: [f32x16<S>; 3],
    pub constants: f32x16<S>,
    /// A ray that is strictly within these has a hit that the exact test would take.
    pub sure: Limits<S>,
    /// One that is not even on these meets nothing.
    pub possible: Limits<S>,
    /// The least and the most that the height may be.
    pub height: [f32x4<S>; 2],
    /// A bit for each triangle that may be seen from either side, so that no hit on it is sure.
    pub edge_on: u64,
}

/// A mesh as a pencil meets it.
#[derive(Clone, Copy)]
pub struct Visit<'a, S: Simd> {
    pub view: View<S>,
    /// The apex, if rays start there and pass over a surface that it lies on.
    pub open_start: Option<[f32; 3]>,
    pub tree: &'a MeshTree,
    pub frame: &'a MeshFrame,
    pub culls: bool,
}

/// The corners and edges of four triangles in the functions' lanes, and the functions' errors.
struct Outline<S: Simd> {
    /// From the anchor to the first corner of each edge, and then to the second corner.
    corners: [f32x16<S>; 3],
    /// The edges, and then the second again.
    edges: [f32x16<S>; 3],
    /// The first edge, in the last quad.
    first_edge: [f32x16<S>; 3],
    slack: f32x4<S>,
    /// The sum of the magnitudes of the products that make the normal.
    breadth: f32x4<S>,
    /// Above this height, no shearing turns a triangle over for a ray from the anchor.
    firm_height: f32x4<S>,
    edge_error: f32x4<S>,
    plane_error: f32x4<S>,
}

impl<S: Simd> Outline<S> {
    #[inline(always)]
    fn new(simd: S, view: &View<S>, pack: &TrianglePack) -> Self {
        let [mut corners, mut edges, mut first_edge] = [[f32x16::splat(simd, 0.0); 3]; 3];
        for axis in 0..3 {
            let a = f32x4::simd_from(simd, pack.corners[0][axis]);
            let b = f32x4::simd_from(simd, pack.corners[1][axis]);
            let c = f32x4::simd_from(simd, pack.corners[2][axis]);
            let from = join([a, b, c, b]);
            (corners[axis], edges[axis]) = (from - view.origin[axis], join([b, c, a, c]) - from);
            first_edge[axis] = from - f32x16::block_splat(a);
        }
        let ([x, y, z], [p, q, r]) = ([edges[0].abs(), edges[1].abs(), edges[2].abs()], first_edge);
        let breadth = quads(p.abs().mul_add(y + z, q.abs().mul_add(z + x, r.abs() * (x + y))))[3];
        let ([a, b, c, _], [ab, bc, ca, _]) = (quads(largest(corners)), quads(x + y + z));
        let (reach, size) = (a.max(b).max(c), ab.max(bc).max(ca));
        let slack = reach.mul_add(view.slack.per_reach, view.slack.fixed);
        let edge_error = (size * view.speed).mul_add(slack, LEAST_VALUE);
        let firm_height = size * slack * (reach + slack);
        let plane_error = breadth.mul_add(slack + view.slack.at_the_end, LEAST_VALUE);
        Self { corners, edges, first_edge, slack, breadth, firm_height, edge_error, plane_error }
    }

    /// A vector crossed with each edge, and then the normal.
    #[inline(always)]
    fn crossed(&self, simd: S, [x, y, z]: [f32x16<S>; 3]) -> [f32x16<S>; 3] {
        let (is_plane, [p, q, r], edge) = (plane_lanes(simd), self.first_edge, &self.edges);
        let [x, y, z] = [is_plane.select(p, x), is_plane.select(q, y), is_plane.select(r, z)];
        [
            y.mul_sub(edge[2], z * edge[1]),
            z.mul_sub(edge[0], x * edge[2]),
            x.mul_sub(edge[1], y * edge[0]),
        ]
    }

    #[inline(always)]
    fn at_corners(&self, [x, y, z]: &[f32x16<S>; 3]) -> f32x16<S> {
        x.mul_add(self.corners[0], y.mul_add(self.corners[1], *z * self.corners[2]))
    }

    /// Whether the anchor is in each triangle's box, within its slack.
    #[inline(always)]
    fn holds_anchor(&self) -> mask32x4<S> {
        let mut gap = -self.slack;
        for corners in self.corners {
            let [a, b, c, _] = quads(corners);
            gap = gap.max(a.min(b).min(c)).max(-a.max(b).max(c));
        }
        gap.simd_le(self.slack)
    }
}

#[inline(always)]
fn plane_lanes<S: Simd>(simd: S) -> mask32x16<S> {
    mask32x16::from_bitmask(simd, 0xf000)
}

impl<S: Simd> Facets<S> {
    /// Of no triangles.
    #[inline(always)]
    pub fn none(simd: S) -> Self {
        let (zero, wide) = (f32x4::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        let limits = Limits { edge: zero, plane: [zero; 2] };
        Self {
            slopes: [wide; 3],
            constants: wide,
            sure: limits,
            possible: limits,
            height: [zero; 2],
            edge_on: 0,
        }
    }

    /// For rays from an apex, whose `ranges` are [inverted](Ranges::inverted).
    #[inline(always)]
    pub fn from_apex(simd: S, visit: &Visit<'_, S>, pack: &TrianglePack, ranges: &Ranges) -> Self {
        let outline = Outline::new(simd, &visit.view, pack);
        let (slopes, [edge, blur]) =
            (outline.crossed(simd, outline.corners), [outline.edge_error, outline.plane_error]);
        let signed = quads(outline.at_corners(&slopes))[3];
        let [least, most] = [signed.abs() - blur, signed.abs() + blur];
        let mut facets = Self {
            slopes,
            constants: f32x16::splat(simd, 0.0),
            sure: Limits { edge, plane: [most * ranges.every[0], least * ranges.every[1]] },
            possible: Limits { edge: -edge, plane: [least * ranges.any[0], most * ranges.any[1]] },
            height: [least, most],
            edge_on: 0,
        };
        let is_edge_on = !least.simd_gt(0.0);
        facets.finish(simd, (visit, pack), signed, least.simd_gt(outline.firm_height));
        if is_edge_on.any_true() {
            let near = (is_edge_on & outline.holds_anchor()).to_bitmask();
            let under = visit
                .open_start
                .filter(|_| near != 0)
                .map_or(0, |it| lanes_under(it, visit.frame, pack, near));
            facets.doubt(simd, (&outline, pack), is_edge_on, under);
        }
        facets
    }

    /// For parallel rays.
    #[inline(always)]
    pub fn along(simd: S, visit: &Visit<'_, S>, pack: &TrianglePack, ranges: &Ranges) -> Self {
        let (outline, [x, y, z]) = (Outline::new(simd, &visit.view, pack), visit.view.direction);
        let heading = [f32x16::splat(simd, x), f32x16::splat(simd, y), f32x16::splat(simd, z)];
        let (mut slopes, [edge, blur]) =
            (outline.crossed(simd, heading), [outline.edge_error, outline.plane_error]);
        let signed = quads(linear(&slopes, [x, y, z]))[3];
        // The plane's function falls along its normal.
        for slope in &mut slopes {
            *slope = plane_lanes(simd).select(-*slope, *slope);
        }
        let (height, Ranges { every, any }) = (signed.abs(), ranges);
        let mut facets = Self {
            slopes,
            constants: -outline.at_corners(&slopes),
            sure: Limits {
                edge,
                plane: [height.mul_add(every[0], blur), height.mul_sub(every[1], blur)],
            },
            possible: Limits {
                edge: -edge,
                plane: [height.mul_sub(any[0], blur), height.mul_add(any[1], blur)],
            },
            height: [height; 2],
            edge_on: 0,
        };
        let error = outline.breadth.mul_add(8.0 * UNIT * visit.view.speed, LEAST_VALUE);
        facets.finish(simd, (visit, pack), signed, height.simd_gt(error + edge));
        if !height.simd_gt(error).all_true() {
            facets.doubt(simd, (&outline, pack), !height.simd_gt(error), 0);
        }
        facets
    }

    /// Turns the functions to the side that rays see, by the sign of `facing`, and into the vectors' axes.
    /// Unless that side `is_firm`, the exact test may take a sliver's back for its front.
    #[inline(always)]
    fn finish(
        &mut self,
        simd: S,
        (visit, pack): (&Visit<'_, S>, &TrianglePack),
        facing: f32x4<S>,
        is_firm: mask32x4<S>,
    ) {
        let sign = f32x16::block_splat(f32x4::splat(simd, 1.0).copysign(facing));
        let slopes = [self.slopes[0] * sign, self.slopes[1] * sign, self.slopes[2] * sign];
        self.constants *= sign;
        self.slopes = match visit.view.to_tree {
            Some([x, y, z]) => [linear(&slopes, x), linear(&slopes, y), linear(&slopes, z)],
            None => slopes,
        };
        let (mut is_dead, endless) = (is_unused(simd, pack), f32x4::splat(simd, f32::INFINITY));
        if visit.culls {
            self.sure.edge = facing.simd_gt(0.0).select(endless, self.sure.edge);
            is_dead |= facing.simd_gt(0.0) & is_firm;
        }
        self.sure.edge = is_dead.select(endless, self.sure.edge);
        self.possible.edge = is_dead.select(endless, self.possible.edge);
    }

    /// Makes any ray that passes an edge-on triangle a doubt, whichever way that seemed to face. No ray
    /// meets those that are among the bits of `skipped`.
    #[inline(always)]
    fn doubt(
        &mut self,
        simd: S,
        (outline, pack): (&Outline<S>, &TrianglePack),
        is_edge_on: mask32x4<S>,
        skipped: u64,
    ) {
        let is_live = is_edge_on & !is_unused(simd, pack) & !mask32x4::from_bitmask(simd, skipped);
        let (endless, [least, most]) = (f32x4::splat(simd, f32::INFINITY), self.possible.plane);
        self.edge_on = is_live.to_bitmask();
        self.sure.edge = is_edge_on.select(endless, self.sure.edge);
        self.possible = Limits {
            edge: is_live
                .select(-outline.edge_error, is_edge_on.select(endless, self.possible.edge)),
            plane: [is_edge_on.select(-endless, least), is_edge_on.select(endless, most)],
        };
    }

    /// The other side of just the triangles that are edge on.
    #[inline(always)]
    pub fn turned_over(&self, simd: S) -> Self {
        let (is_edge_on, endless) =
            (mask32x4::from_bitmask(simd, self.edge_on), f32x4::splat(simd, f32::INFINITY));
        Self {
            slopes: [-self.slopes[0], -self.slopes[1], -self.slopes[2]],
            constants: -self.constants,
            sure: Limits { edge: endless, ..self.sure },
            possible: Limits {
                edge: is_edge_on.select(self.possible.edge, endless),
                ..self.possible
            },
            ..*self
        }
    }

    /// One function of one triangle, at the vector in each lane. Unless the rays may be `PARALLEL`, it has
    /// no constant.
    #[inline(always)]
    pub fn at<const PARALLEL: bool>(
        &self,
        [function, triangle]: [usize; 2],
        vectors: &[f32x16<S>; 3],
    ) -> f32x16<S> {
        let lane = 4 * function + triangle % 4;
        let slopes = [self.slopes[0][lane], self.slopes[1][lane], self.slopes[2][lane]];
        match PARALLEL {
            true => {
                affine(vectors, slopes, f32x16::splat(self.constants.simd, self.constants[lane]))
            }
            false => linear(vectors, slopes),
        }
    }

    /// The least of a triangle's edges.
    #[inline(always)]
    pub fn inset<const PARALLEL: bool>(
        &self,
        triangle: usize,
        vectors: &[f32x16<S>; 3],
    ) -> f32x16<S> {
        let first = self.at::<PARALLEL>([0, triangle], vectors);
        first
            .min(self.at::<PARALLEL>([1, triangle], vectors))
            .min(self.at::<PARALLEL>([2, triangle], vectors))
    }

    /// The lanes whose ray surely hits a triangle, and those whose ray may.
    #[inline(always)]
    pub fn judge<const PARALLEL: bool>(
        &self,
        triangle: usize,
        vectors: &[f32x16<S>; 3],
    ) -> [mask32x16<S>; 2] {
        let (inset, plane) = (
            self.inset::<PARALLEL>(triangle, vectors),
            self.at::<PARALLEL>([3, triangle], vectors),
        );
        let (Self { sure, possible, .. }, lane) = (self, triangle % 4);
        let is_sure = inset.simd_gt(sure.edge[lane])
            & plane.simd_gt(sure.plane[0][lane])
            & plane.simd_lt(sure.plane[1][lane]);
        let is_possible = inset.simd_ge(possible.edge[lane])
            & plane.simd_ge(possible.plane[0][lane])
            & plane.simd_le(possible.plane[1][lane]);
        [is_sure, is_possible]
    }
}

#[inline(always)]
fn is_unused<S: Simd>(simd: S, pack: &TrianglePack) -> mask32x4<S> {
    u32x4::simd_from(simd, pack.indices).simd_eq(TrianglePack::UNUSED)
}

/// Those of some of a pack's `lanes` whose triangles `start` lies on.
#[inline(never)]
fn lanes_under(start: [f32; 3], frame: &MeshFrame, pack: &TrianglePack, lanes: u64) -> u64 {
    set_bits(lanes).fold(0, |under, lane| {
        under | u64::from(starts_on(frame, start, pack.triangle(lane))) << lane
    })
}

//! The triangle test with a ray in each lane.

use fearless_simd::prelude::*;

use super::columns::{Column, Vectors};
use super::corners::{Corners, difference, edge, span};
use super::ends::{self, clears_ends};
use super::lanes::{RayLanes, dot, max_abs};
use super::triangles::{may_cross, surely_crosses};
use crate::geometry::rounding::ROUNDING;
use crate::geometry::{BLENDING, Crossing, NEAR, ShearedRay};
use crate::scene::Margins;

/// A [`ShearedRay`] for each ray of a wave, with the same bits, but for its axes.
#[derive(Default)]
pub struct ShearedColumns {
    origin: Vectors,
    /// The two slopes, and the speed.
    heading: Vectors,
    /// The blur and the reach of its [`Margins`], and the depth of its end, or 0.
    margins: Vectors,
}

impl ShearedColumns {
    /// Returns each ray's main axis.
    #[inline(always)]
    pub fn store<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        rays: &RayLanes<S>,
        margins: (Margins<S::f32s>, S::f32s),
    ) -> MainAxes<S> {
        let (ShearedLanes { origin, slope: [x, y], speed, blur, reach, end, .. }, axes) =
            ShearedLanes::new(simd, rays, margins);
        self.origin.store::<S>(group, origin);
        self.heading.store::<S>(group, [x, y, speed]);
        self.margins.store::<S>(group, [blur, reach, end]);
        axes
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S, group: usize) -> ShearedLanes<S> {
        let [x, y, speed] = self.heading.load(simd, group);
        let (origin, [blur, reach, end]) =
            (self.origin.load(simd, group), self.margins.load(simd, group));
        ShearedLanes { simd, origin, slope: [x, y], speed, blur, reach, end }
    }

    #[inline(always)]
    pub fn get(&self, ray: usize, main_axis: u32) -> ShearedRay {
        let ([x, y, speed], axes) = (self.heading.get(ray), ShearedRay::axes(main_axis as usize));
        ShearedRay { axes, origin: self.origin.get(ray), slope: [x, y], speed }
    }

    /// A ray's reach, and the depth of its end.
    #[inline(always)]
    pub fn ends(&self, ray: usize) -> [f32; 2] {
        let [_, reach, end] = self.margins.get(ray);
        [reach, end]
    }

    #[inline(always)]
    pub fn copy(&mut self, place: usize, other: &Self, ray: usize) {
        self.origin.set(place, other.origin.get(ray));
        self.heading.set(place, other.heading.get(ray));
        self.margins.set(place, other.margins.get(ray));
    }
}

/// The axis that each lane's depth runs along.
#[derive(Clone, Copy)]
pub struct MainAxes<S: Simd> {
    simd: S,
    /// The lanes where it is x, and y. In the rest it is z.
    along: [S::mask32s; 2],
}

impl<S: Simd> MainAxes<S> {
    #[inline(always)]
    pub fn load(simd: S, numbers: &Column<u32>, group: usize) -> Self {
        let numbers: S::u32s = numbers.load(simd, group);
        Self { simd, along: [numbers.simd_eq(0), numbers.simd_eq(1)] }
    }

    #[inline(always)]
    pub fn numbers(&self) -> S::u32s {
        let (simd, [x, y]) = (self.simd, self.along);
        x.select(
            S::u32s::splat(simd, 0),
            y.select(S::u32s::splat(simd, 1), S::u32s::splat(simd, 2)),
        )
    }

    /// That of all `lanes`, if they agree.
    #[inline(always)]
    pub fn common(&self, lanes: u64) -> Option<usize> {
        let (x, y) = (self.along[0].to_bitmask() & lanes, self.along[1].to_bitmask() & lanes);
        let axis = usize::from(x == 0) + usize::from(x | y == 0);
        ((x == lanes) | (y == lanes) | (x | y == 0)).then_some(axis)
    }

    /// Puts each lane's coordinates in the order of its [`ShearedRay::axes`].
    #[inline(always)]
    pub fn reorder(&self, [x, y, z]: [S::f32s; 3]) -> [S::f32s; 3] {
        let [along_x, along_y] = self.along;
        [
            along_x.select(y, along_y.select(z, x)),
            along_x.select(z, along_y.select(x, y)),
            along_x.select(x, along_y.select(y, z)),
        ]
    }
}

pub struct ShearedLanes<S: Simd> {
    simd: S,
    origin: [S::f32s; 3],
    slope: [S::f32s; 2],
    speed: S::f32s,
    blur: S::f32s,
    reach: S::f32s,
    end: S::f32s,
}

/// A [`Crossing`] in some lanes.
pub struct CrossingLanes<S: Simd> {
    pub found: S::mask32s,
    pub t: S::f32s,
    pub uv: [S::f32s; 2],
    pub front: S::mask32s,
    /// A bit for each other lane that only the scalar rules can settle.
    pub doubtful: u64,
    /// The same for some that have no hit, since an open end lies on their triangle.
    pub at_an_end: u64,
}

impl<S: Simd> CrossingLanes<S> {
    /// The lanes that [`takes`](super::search::takes) lets through.
    #[inline(always)]
    pub fn taken(&self, [t_min, t_max]: [S::f32s; 2], culls: S::mask32s) -> S::mask32s {
        self.found & self.t.simd_ge(t_min) & self.t.simd_le(t_max) & (self.front | !culls)
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Crossing {
        let front = self.front.to_bitmask() >> lane & 1 != 0;
        Crossing { t: self.t[lane], uv: [self.uv[0][lane], self.uv[1][lane]], front }
    }
}

impl<S: Simd> ShearedLanes<S> {
    /// Also returns each ray's main axis.
    #[inline(always)]
    pub fn new(
        simd: S,
        rays: &RayLanes<S>,
        (Margins { blur, reach, .. }, length): (Margins<S::f32s>, S::f32s),
    ) -> (Self, MainAxes<S>) {
        let [x, y, z] = rays.direction;
        let along_x = !x.abs().simd_lt(y.abs().max(z.abs()));
        let axes = MainAxes { simd, along: [along_x, !along_x & !y.abs().simd_lt(z.abs())] };
        let ([x, y, speed], origin) = (axes.reorder(rays.direction), axes.reorder(rays.origin));
        let slope = [x / speed, y / speed];
        (Self { simd, origin, slope, speed, blur, reach, end: length * speed }, axes)
    }

    /// A bit for each lane whose ray may hit its triangle.
    #[inline(always)]
    pub fn candidates(&self, [a, b, c]: &Corners<S>, margin: S::f32s) -> u64 {
        may_cross(&[self.shear(a), self.shear(b), self.shear(c)], margin).to_bitmask()
    }

    /// See [`surely_crosses`].
    #[inline(always)]
    pub fn sure_hits(
        &self,
        [a, b, c]: &Corners<S>,
        range: [S::f32s; 2],
        culls: S::mask32s,
    ) -> S::mask32s {
        let sheared = [self.shear(a), self.shear(b), self.shear(c)];
        let is_sure = surely_crosses(&sheared, self.speed, range, culls);
        is_sure
            & S::mask32s::from_bitmask(self.simd, !self.near_ends(&sheared, is_sure.to_bitmask()))
    }

    /// The hits that [`MeshRay::meet`](crate::scene::MeshRay::meet) gives, with the same bits, for
    /// `lanes` that are candidates.
    #[inline(always)]
    pub fn crossings(&self, corners: &Corners<S>, lanes: u64) -> CrossingLanes<S> {
        let sheared @ [a, b, c] =
            &[self.shear(&corners[0]), self.shear(&corners[1]), self.shear(&corners[2])];
        let weights @ [bc, ca, ab] = [edge(b, c), edge(c, a), edge(a, b)];
        let (sum, least, most) = (bc + ca + ab, bc.min(ca).min(ab), bc.max(ca).max(ab));
        let (mut clear, mut doubtful) =
            ((sum.is_finite() & (least.simd_gt(0.0) | most.simd_lt(0.0))).to_bitmask() & lanes, 0);
        if clear != lanes {
            doubtful = lanes & !clear & self.near_edges(sheared, &weights);
        }
        let (mut unsure, mut at_an_end) = (self.near_ends(sheared, clear), 0);
        if unsure != 0 {
            let [on, off] = self.judge_ends(corners, &weights);
            (at_an_end, unsure) = (unsure & on, unsure & !on & !off);
            clear &= !at_an_end;
        }
        let (none, zero) = (S::mask32s::splat(self.simd, false), S::f32s::splat(self.simd, 0.0));
        if clear == 0 {
            return CrossingLanes {
                found: none,
                t: zero,
                uv: [zero; 2],
                front: none,
                doubtful,
                at_an_end,
            };
        }

        let [first, second] = halves::<S>(sheared);
        let ([u, v, depth], second) = (blend::<S>(&first), blend::<S>(&second));
        let mut depth = depth.narrow(second[2]);

        let furthest = max_abs(&[a[2], b[2], c[2]]);
        let (low, high) = (a[2].min(b[2]).min(c[2]), a[2].max(b[2]).max(c[2]));
        let is_near = low.max(-high).simd_le(furthest * NEAR);
        if is_near.to_bitmask() & clear != 0 {
            let ((plane, is_finite), span) = (self.plane_depth(corners), span(sheared));
            let is_well_inside =
                least.max(-most).simd_gt((span + furthest) * span * (2.0 * BLENDING));
            let leeway = is_well_inside.select(zero + f32::INFINITY, furthest * BLENDING);
            let plane = plane.max(low).min(high).max(depth - leeway).min(depth + leeway);
            depth = (is_near & is_finite).select(plane, depth);
        }
        let t = depth / self.speed;
        let ahead = clear & (t.simd_ge(0.0) & t.simd_le(f32::MAX)).to_bitmask();
        CrossingLanes {
            found: S::mask32s::from_bitmask(self.simd, ahead & !unsure),
            t: t.abs(),
            uv: [u.narrow(second[0]), v.narrow(second[1])],
            front: sum.simd_gt(0.0) ^ self.speed.simd_gt(0.0),
            doubtful: doubtful | ahead & unsure,
            at_an_end,
        }
    }

    /// The lanes that may be a [near miss](ShearedRay::near_miss), or exactly on an edge.
    #[inline(always)]
    fn near_edges(&self, sheared @ [a, b, c]: &Corners<S>, weights: &[S::f32s; 3]) -> u64 {
        let span = span(sheared);
        let size = (self.blur + span + max_abs(&[a[2], b[2], c[2]])) * (1.01 * ROUNDING);
        let [x, y] = [size + size * self.slope[0].abs(), size + size * self.slope[1].abs()];
        let (mut left, mut right) = (0, 0);
        for (weight, [from, to]) in weights.iter().zip([[b, c], [c, a], [a, b]]) {
            let reach = x * (to[1] - from[1]).abs() + y * (to[0] - from[0]).abs();
            let margin = reach + span * span * (2.0 * f32::EPSILON) + f32::MIN_POSITIVE;
            left |= weight.simd_gt(margin).to_bitmask();
            right |= weight.simd_lt(-margin).to_bitmask();
        }
        !(left & right)
    }

    /// Those of some `lanes` that may have an open end in their triangle's plane.
    #[inline(always)]
    fn near_ends(&self, sheared: &Corners<S>, lanes: u64) -> u64 {
        match lanes & self.reach.simd_gt(0.0).to_bitmask() {
            0 => 0,
            lanes => lanes & !clears_ends(sheared, [self.reach, self.end]).to_bitmask(),
        }
    }

    /// The lanes that surely have an open end on their triangle, and those that surely have none.
    #[inline(always)]
    fn judge_ends(&self, corners: &Corners<S>, weights: &[S::f32s; 3]) -> [u64; 2] {
        let ([x, y, z], mut end) = (self.origin, S::f32s::splat(self.simd, 0.0));
        let (mut on, mut off) = (0, u64::MAX);
        for _ in 0..1 + usize::from(self.end.simd_ne(0.0).any_true()) {
            let (dx, dy) = (end * self.slope[0], end * self.slope[1]);
            let sizes = [x.abs() + dx.abs(), y.abs() + dy.abs(), z.abs() + end.abs()];
            let [is_on, is_off] = ends::judge::<S>(
                corners,
                weights,
                (&[x + dx, y + dy, z + end], &sizes, self.reach),
            );
            (on, off, end) = (on | is_on.to_bitmask(), off & is_off.to_bitmask(), self.end);
        }
        [on, off]
    }

    /// The depth at which each ray meets its triangle's plane, and whether that is finite in f64.
    #[inline(always)]
    fn plane_depth(&self, corners: &Corners<S>) -> (S::f32s, S::mask32s) {
        let (heading, corners) =
            ([self.slope[0], self.slope[1], S::f32s::splat(self.simd, 1.0)], halves::<S>(corners));
        let rays = halves::<S>(&[self.origin, heading, heading]);
        let first = meet_plane::<S>(&corners[0], &rays[0]);
        let second = meet_plane::<S>(&corners[1], &rays[1]);
        (first.narrow(second), first.is_finite().narrow(second.is_finite()))
    }

    #[inline(always)]
    fn shear(&self, &[x, y, depth]: &[S::f32s; 3]) -> [S::f32s; 3] {
        let (x, y, depth) = (x - self.origin[0], y - self.origin[1], depth - self.origin[2]);
        [x - depth * self.slope[0], y - depth * self.slope[1], depth]
    }
}

type Doubles<S> = [[<S as Simd>::f64s; 3]; 3];

/// The first half of the lanes in f64, and the second.
#[inline(always)]
fn halves<S: Simd>(vectors: &Corners<S>) -> [Doubles<S>; 2] {
    let mut halves = [[[vectors[0][0].widen().0; 3]; 3]; 2];
    for (row, vector) in vectors.iter().enumerate() {
        for (axis, value) in vector.iter().enumerate() {
            (halves[0][row][axis], halves[1][row][axis]) = value.widen();
        }
    }
    halves
}

/// The weights of the second and third of some sheared corners, and the depth that they give.
#[inline(always)]
fn blend<S: Simd>([a, b, c]: &Doubles<S>) -> [S::f64s; 3] {
    let (weight_a, weight_b, weight_c) = (edge(b, c), edge(c, a), edge(a, b));
    let per_area = (weight_a + weight_b + weight_c).recip();
    let (u, v) = ((weight_b * per_area).abs(), (weight_c * per_area).abs());
    [u, v, a[2] + u * (b[2] - a[2]) + v * (c[2] - a[2])]
}

#[inline(always)]
fn meet_plane<S: Simd>([a, b, c]: &Doubles<S>, [origin, heading, _]: &Doubles<S>) -> S::f64s {
    let (p, q) = (difference(b, a), difference(c, a));
    let [x, y, z] =
        [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]];
    let size = x.abs().max(y.abs()).max(z.abs());
    let normal = [x / size, y / size, z / size];
    dot(&normal, &difference(a, origin)) / dot(&normal, heading)
}

//! One ray in a placed mesh, and the rules for its ends and for edges. Twin of `shaders/mesh.wgsl`
//! and `shaders/ends.wgsl`.

use std::array::from_fn;

use super::bvh::any_leaf;
use super::mesh::{AnyTree, Packs, TrianglePack};
use super::record::MeshFrame;
use crate::geometry::double::{self, Vector, widen};
use crate::geometry::rounding::{NOISE, ROUNDING, gap_to_edges};
use crate::geometry::vector::{add, max_abs, scale, sub};
use crate::geometry::{Bounds, Crossing, Ends, OpenEnds, Ray, ShearedRay};

/// An edge's margin reaches beyond its triangle's own, so a near miss is held to twice that.
const NEAR_MISS_ROUNDING: f32 = 2.0 * ROUNDING;

/// How a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meeting {
    Hit,
    /// It only passes within rounding of an edge.
    NearMiss,
}

/// Bounds on a ray's tolerances in a mesh, by which most triangles are spared the rules.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Margins<T> {
    /// It bounds the sizes of its origin, as edges see it.
    pub blur: T,
    /// Times the longest side of a triangle's box, it bounds the areas of a near miss.
    pub slack: T,
    /// It bounds every size of an open end and a triangle, or is 0 if no end can be on the mesh.
    pub reach: T,
}

impl Margins<f32> {
    /// A margin is at most two sizes, and an edge runs at most four sides in x and y together.
    pub const SLACK: f32 = 8.0 * ROUNDING;
    /// An end that is further beyond a mesh's magnitude than this share of its reach is not on it.
    pub const BEYOND: f32 = 16.0 * ROUNDING;

    /// `distance` is the largest coordinate of the ray's origin in the mesh.
    #[inline(always)]
    pub fn new(frame: &MeshFrame, (ray, ends): (&Ray, Ends), distance: f32) -> Self {
        let &MeshFrame { rows, magnitude, gain, placed, is_moved, .. } = frame;
        let own = gain * max_abs(sub(ray.origin(), rows.map(|row| row[3])));
        let (blur, mut reach) = (own + placed * is_moved, own + placed + 2.0 * magnitude);
        match ends.open {
            OpenEnds::Both => reach += gain * max_abs(ray.direction()) * ends.length,
            OpenEnds::Start if distance <= magnitude + Self::BEYOND * reach => {}
            _ => reach = 0.0,
        }
        let slack = Self::SLACK * (blur + distance + magnitude);
        Self { blur, slack, reach }
    }
}

pub(crate) struct MeshRay<'a> {
    tree: AnyTree<'a>,
    frame: &'a MeshFrame,
    world: Ray,
    ends: Ends,
    pub local: Ray,
    pub sheared: ShearedRay,
    pub margins: Margins<f32>,
}

impl<'a> MeshRay<'a> {
    #[inline(always)]
    pub fn new(tree: AnyTree<'a>, frame: &'a MeshFrame, (world, ends): (&Ray, Ends)) -> Self {
        let local = frame.localize(world);
        let margins = Margins::new(frame, (world, ends), max_abs(local.origin()));
        Self { tree, frame, world: *world, ends, local, sheared: ShearedRay::new(&local), margins }
    }

    /// Where it meets one of a pack's triangles, at a finite `t >= 0`.
    #[inline]
    pub fn meet(
        &self,
        (pack, lane): (&TrianglePack, usize),
        takes_near_misses: bool,
    ) -> Option<(Crossing, Meeting)> {
        let corners = pack.corners_for(&self.sheared, lane);
        let sheared = corners.map(|corner| self.sheared.shear(corner));
        if ShearedRay::passes_by(&sheared, self.margins.slack) {
            return None;
        }
        let (crossing, meeting) = match ShearedRay::side(&sheared) {
            0 if takes_near_misses => (self.near_miss(corners)?, Meeting::NearMiss),
            0 => return None,
            side => (self.sheared.crossing_on(side, sheared, corners)?, Meeting::Hit),
        };
        let is_left = self.margins.reach > 0.0
            && self.ends.any(|t| self.leaves(t, pack.triangle(lane), (&crossing, meeting)));
        (!is_left).then_some((crossing, meeting))
    }

    fn near_miss(&self, corners: [[f32; 3]; 3]) -> Option<Crossing> {
        let placed = scale(self.frame.placement, self.frame.is_moved);
        let sizes = add(self.frame.sizes_at(&self.world, 0.0), placed);
        self.sheared.near_miss(corners, self.sheared.axes.map(|axis| sizes[axis]))
    }

    /// Whether the triangle belongs to the surface that the end at `end` lies on. A ray that merely
    /// starts in its plane must still hit it, or would pass through a closed mesh.
    fn leaves(
        &self,
        end: f32,
        corners: [[f32; 3]; 3],
        (crossing, meeting): (&Crossing, Meeting),
    ) -> bool {
        let end_point = EndPoint::new(self.frame, [&self.world, &self.local], end, meeting);
        let distance =
            f64::from((crossing.t - end).abs()) * f64::from(max_abs(self.local.direction()));
        let (is_in_plane, is_on) = end_point.lies_in(corners, distance);
        // A low ray stays within rounding of its surface, and of the faces that bend away from that.
        let is_nearer =
            self.ends.length == 0.0 || (2.0 * crossing.t < self.ends.length) == (end == 0.0);
        let bends_away = meeting == Meeting::NearMiss && is_nearer && crossing.front == (end > 0.0);
        is_on || (is_in_plane || bends_away) && end_point.lies_on(self.tree)
    }
}

/// Whether every ray with an open start at `origin` passes over a triangle of a placed mesh.
pub(crate) fn starts_on(frame: &MeshFrame, origin: [f32; 3], corners: [[f32; 3]; 3]) -> bool {
    let world = Ray::from_raw(origin, [0.0; 3]);
    EndPoint::new(frame, [&world, &frame.localize(&world)], 0.0, Meeting::Hit)
        .lies_in(corners, 0.0)
        .1
}

/// An end of a ray, in a mesh's space.
struct EndPoint {
    at: Vector,
    sizes: Vector,
    rounding: f64,
}

impl EndPoint {
    /// The point at `t` of a ray, which is given in the world and in the mesh.
    fn new(frame: &MeshFrame, [world, local]: [&Ray; 2], t: f32, meeting: Meeting) -> Self {
        Self {
            at: double::add(
                widen(local.origin()),
                double::scale(widen(local.direction()), t.into()),
            ),
            // A size that overflowed would put the point on every triangle.
            sizes: widen(add(frame.sizes_at(world, t), frame.placement).map(|it| it.min(f32::MAX))),
            rounding: if meeting == Meeting::Hit { ROUNDING } else { NEAR_MISS_ROUNDING }.into(),
        }
    }

    /// Whether it lies in a triangle's plane, and whether on the triangle. The rounding of the corners tilts
    /// the plane, which counts for more at a `distance` from them.
    fn lies_in(&self, corners: [[f32; 3]; 3], distance: f64) -> (bool, bool) {
        let (wide, largest) = (corners.map(widen), double::max_abs);
        let Bounds { min, max } = Bounds::around(corners);
        let [low, high] = [min, max].map(|side| double::sub(widen(side), self.at));
        let sizes: Vector = from_fn(|i| self.sizes[i] + high[i].max(-low[i]));
        let noise = f64::from(NOISE) * (largest(self.at) + largest(low).max(largest(high)));

        let normal = double::triangle_normal(wide);
        let tilt = distance * largest(double::sub(high, low)) / largest(normal);
        let across = |sizes: Vector| self.rounding * double::dot(normal.map(f64::abs), sizes);
        let excess = double::dot(normal, double::sub(wide[0], self.at)).abs()
            - across(sizes.map(|it| it + noise));
        let gap = (0..3).fold(0.0, |gap, i| low[i].max(-high[i]).max(gap));
        let margin = 2.0 * self.rounding * largest(sizes);
        (
            excess <= tilt * across(from_fn(|i| max[i].max(-min[i]).into())),
            excess <= 0.0 && gap <= margin && gap_to_edges(wide, self.at) <= margin,
        )
    }

    #[cold]
    fn lies_on(&self, tree: AnyTree<'_>) -> bool {
        let margin = 2.0 * self.rounding * double::max_abs(self.sizes);
        let around = Bounds::around([double::narrow(self.at)]).grown(margin as f32);
        any_leaf(tree, tree.root(false), &|_, bounds| bounds.overlaps(&around), &mut |pack| {
            tree.pack(pack).triangles().any(|it| self.lies_in(it, 0.0).1)
        })
    }
}

//! The points that a scene and its meshes take as zero.

use std::array::from_fn;

use super::placement::Placement;
use crate::Origin;
use crate::geometry::FAR;
use crate::geometry::double::{self, Vector};
use crate::io::model::{Aabb, Affine, Surface};

/// The shapes that place one surface, each with its index.
pub type Uses<'a> = Vec<(usize, &'a Placement)>;

/// Further out than this, f32 steps by about a centimetre in metres.
const COARSE: f64 = 16.0 * FAR;
const SAMPLED_TRIANGLES: u64 = 256;

/// A value beyond f32's range is a fault to report, and no place to move to.
pub fn near(bounds: &Aabb) -> Origin {
    let fits =
        |corners: &[Vector; 2]| corners.as_flattened().iter().all(|&it| (it as f32).is_finite());
    bounds.corners().filter(fits).map_or(Origin::ZERO, Origin::near)
}

/// The point to measure a surface's vertices from. One serves all its uses, so they share a mesh.
pub fn zero_for(surface: &Surface, uses: &Uses<'_>, origin: Origin, is_auto: bool) -> Origin {
    // Neighbouring tiles then round their common vertices alike.
    if uses.iter().all(|(_, it)| it.affine == Affine::IDENTITY) {
        return origin;
    }
    let own = near(&surface.bounds);
    match (is_auto, origin == Origin::ZERO) {
        (true, true) if !uses.iter().any(|(_, it)| it.brings_back(own.position())) => Origin::ZERO,
        (true, _) => own,
        (false, true) => Origin::ZERO,
        (false, false) => nearest_to(origin.position(), &surface.bounds, uses).unwrap_or(own),
    }
}

/// The part of a surface that some use brings nearest to `target`, since a given origin may be in one
/// corner of a wide mesh. `None` if every use flattens it.
fn nearest_to(target: Vector, bounds: &Aabb, uses: &Uses<'_>) -> Option<Origin> {
    let [min, max] = bounds.corners()?;
    let candidates = uses.iter().filter_map(|(_, Placement { affine, .. })| {
        let preimage = affine.preimage(target)?;
        let point = from_fn(|axis| preimage[axis].clamp(min[axis], max[axis]));
        Some((double::length(double::sub(affine.apply(point), target)), point))
    });
    let (_, point) = candidates.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Origin::new(point.map(|value| if value.abs() > FAR { value.round() } else { 0.0 })).ok()
}

/// The origin that most triangles need, if a few strays have kept it from being `chosen`.
pub fn held_back(
    surfaces: &[Surface],
    uses: &[Uses<'_>],
    count: u64,
    chosen: Origin,
) -> Option<Origin> {
    let (stride, mut skip) = (count.div_ceil(SAMPLED_TRIANGLES) as usize, 0);
    let mut corners = Vec::new();
    for (surface, uses) in surfaces.iter().zip(uses) {
        for (_, Placement { affine, .. }) in uses {
            while let Some(triangle) = surface.triangles.get(skip) {
                let exists = triangle.iter().filter(|&&it| (it as usize) < surface.vertices.len());
                corners.extend(exists.map(|&it| affine.apply(surface.vertices.get(it))));
                skip += stride;
            }
            skip -= surface.triangles.len();
        }
    }
    let (tenth, last) = (corners.len() / 10, corners.len().checked_sub(1)?);
    let mut most = Aabb::EMPTY;
    for axis in 0..3 {
        corners.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        (most.min[axis], most.max[axis]) = (corners[tenth][axis], corners[last - tenth][axis]);
    }
    let needed = near(&most);
    let is_lacking =
        |axis: usize| chosen.position()[axis] == 0.0 && needed.position()[axis].abs() > COARSE;
    (0..3).any(is_lacking).then_some(needed)
}

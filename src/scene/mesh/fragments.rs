//! Cuts a pack's box into smaller ones that fit its triangles better (Karras and Aila, "Fast Parallel
//! Construction of High-Quality Bounding Volume Hierarchies", 2013).
//!
//! Cuts lie on a grid over the whole mesh, the coarsest first, so that neighbours are cut alike and
//! a tree can part them there.

use std::array::from_fn;

use super::TrianglePack;
use crate::geometry::Bounds;
use crate::geometry::double::{add, narrow, scale, sub, widen};

/// The grid's finest cells, along the mesh's longest side.
const CELLS: f64 = (1 << 20) as f64;
/// No cut takes less than this share of a box's side.
const THINNEST_SLICE: f32 = 0.02;

pub struct Grid {
    corner: [f32; 3],
    cell: f64,
    area: f64,
}

/// A plane of the grid.
#[derive(Clone, Copy)]
struct Cut {
    /// The cells from it to the next plane that is as coarse.
    spacing: u32,
    axis: usize,
    at: f32,
}

impl Grid {
    pub fn new(mesh: &Bounds) -> Self {
        Self { corner: mesh.min, cell: longest_side(mesh) / CELLS, area: mesh.half_area() }
    }

    /// The cube of how much a box deserves to be cut, from 0 to 1, for each unit of the area that
    /// endless cuts would save.
    pub fn merit_per_area(&self, bounds: &Bounds) -> f64 {
        self.coarsest_cut(bounds).map_or(0.0, |cut| f64::from(cut.spacing) / CELLS / self.area)
    }

    /// Gives `take` up to `count` padded boxes, which together hold all of the pack.
    pub fn shatter(&self, pack: &TrianglePack, count: usize, take: &mut impl FnMut(Bounds)) {
        let whole = Bounds::around(pack.triangles().flatten());
        // The triangle test rounds in proportion to the corners, however far from them a hit is.
        // Twice that also covers the rounding of the cuts.
        let pad = 2.0 * whole.padding();
        self.divide(pack, whole, count, &mut |fragment| take(fragment.grown(pad)));
    }

    fn divide(
        &self,
        pack: &TrianglePack,
        bounds: Bounds,
        count: usize,
        take: &mut impl FnMut(Bounds),
    ) {
        let Some(cut) = self.coarsest_cut(&bounds).filter(|_| count > 1) else {
            return take(bounds);
        };
        let mut sides = [Bounds::EMPTY; 2];
        for triangle in pack.triangles() {
            for (side, part) in sides.iter_mut().zip(cut.parts_of(&triangle)) {
                // The margin keeps a part that rounding has put just outside.
                if part != Bounds::EMPTY && part.padded().overlaps(&bounds) {
                    *side = side.union(&part.clamped_to(&bounds));
                }
            }
        }
        let [low, high] = sides.each_ref().map(longest_side);
        let share = ((count as f64 * low / (low + high)).round() as usize).clamp(1, count - 1);
        for (side, count) in sides.into_iter().zip([share, count - share]) {
            if side != Bounds::EMPTY {
                self.divide(pack, side, count, take);
            }
        }
    }

    fn coarsest_cut(&self, bounds: &Bounds) -> Option<Cut> {
        let along = |axis: usize| {
            let (min, max, corner) =
                (bounds.min[axis], bounds.max[axis], f64::from(self.corner[axis]));
            let margin = THINNEST_SLICE * (max - min);
            let [first, last] = [min + margin, max - margin]
                .map(|at| ((f64::from(at) - corner) / self.cell) as u32);
            let spacing = 1 << (first ^ last).checked_ilog2()?;
            let at = (corner + f64::from(last / spacing * spacing) * self.cell) as f32;
            (min < at && at < max).then_some(Cut { spacing, axis, at })
        };
        (0..3).filter_map(along).max_by_key(|cut| cut.spacing)
    }
}

impl Cut {
    /// The boxes of what lies below the plane, and above it.
    fn parts_of(&self, triangle: &[[f32; 3]; 3]) -> [Bounds; 2] {
        let (&Self { axis, at, .. }, mut parts) = (self, [Bounds::EMPTY; 2]);
        let mut include = |point: [f32; 3]| {
            for (part, is_there) in parts.iter_mut().zip([point[axis] <= at, point[axis] >= at]) {
                if is_there {
                    *part = part.union(&Bounds { min: point, max: point });
                }
            }
        };
        for (&from, &to) in triangle.iter().zip(triangle.iter().cycle().skip(1)) {
            include(from);
            if (from[axis] < at) != (to[axis] < at) {
                let edge = sub(widen(to), widen(from));
                let share = (f64::from(at) - f64::from(from[axis])) / edge[axis];
                let point = narrow(add(widen(from), scale(edge, share)));
                include(from_fn(|i| if i == axis { at } else { point[i] }));
            }
        }
        parts
    }
}

/// The area of the boxes that endless cuts would leave of a pack: its shadows on the three planes.
pub fn least_area(pack: &TrianglePack) -> f64 {
    pack.normals().flatten().map(f64::abs).sum::<f64>() / 2.0
}

fn longest_side(bounds: &Bounds) -> f64 {
    sub(widen(bounds.max), widen(bounds.min)).into_iter().fold(0.0, f64::max)
}

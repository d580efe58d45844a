//! A dispatch's parameters. Twin of `shaders/params.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::WORKGROUP_SIZE;
use super::residency::SceneOffsets;
use crate::geometry::{Cells, Lens, PixelGrid, Plane};
use crate::scene::{Query, Sort};

/// The most steps that a ray may be allowed. Mesa 22 silently ends loops at twice as many.
pub const MAX_STEPS: u32 = 1 << 15;
/// The pixels along each side of a workgroup's tile.
pub const TILE_SIDE: u32 = WORKGROUP_SIZE.isqrt();

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Params {
    pub lens: Lens,
    pub plane: Plane,
    pub capacity: u32,
    pub count: u32,
    pub mask: u32,
    pub cull_back: u32,
    pub by_draw_order: u32,
    pub t_min: f32,
    pub t_max: f32,
    pub max_hits: u32,
    pub first_plane: u32,
    pub end_plane: u32,
    pub two: u32,
    pub zero: u32,
    pub offsets: SceneOffsets,
    pub tiling: [f32; 4],
    pub max_steps: u32,
    pub tiled: u32,
    pub touching: u32,
    pub traits: u32,
    pub radius: f32,
    pub facing: u32,
    pub padding: [u32; 2],
    pub cells: CellGrid,
    pub fan: FanGrid,
    pub grid: PixelGrid,
    pub tail_padding: [u32; 2],
}

/// Some rays of a fan: a row for each origin, and a column for each of some directions.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FanGrid {
    pub rows: u32,
    pub columns: u32,
    pub first_column: u32,
    pub band: u32,
    pub column_order: u32,
    pub padding: u32,
    pub tail_padding: [u32; 2],
}

impl FanGrid {
    /// In the order given, by square tiles.
    pub fn new(rows: u32, columns: u32) -> Self {
        Self { rows, columns, band: TILE_SIDE.min(rows), ..Self::default() }
    }
}

/// Some cells of a grid. A centre is its middle plus a whole number of half cells. Each of those comes
/// in a coarse part, whose sums f32 does not round, and the rest.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct CellGrid {
    pub middle: [[f32; 4]; 2],
    pub half_cell: [[f32; 4]; 2],
    pub shape: [u32; 4],
    pub first: [u32; 4],
}

impl CellGrid {
    pub fn new(Cells { grid, start, .. }: Cells<'_>) -> Self {
        let ([low, high], mut own) = (grid.corners(), Self::zeroed());
        for (axis, cells) in grid.shape().into_iter().enumerate() {
            let largest = high[axis].max(-low[axis]).max(f32::MIN_POSITIVE.into());
            let step = largest.log2().ceil().exp2() * f64::from(f32::EPSILON);
            let split = |parts: &mut [[f32; 4]; 2], value: f64| {
                let coarse = (value / step).trunc() * step;
                (parts[0][axis], parts[1][axis]) = (coarse as f32, (value - coarse) as f32);
            };
            split(&mut own.middle, low[axis].midpoint(high[axis]));
            split(&mut own.half_cell, (high[axis] - low[axis]) / (2 * cells) as f64);
            (own.shape[axis], own.first[axis]) = (cells as u32, grid.cell(start)[axis] as u32);
        }
        own
    }
}

impl Params {
    pub const HAS_SEAMS: u32 = 4;
    pub const IS_SIGN: u32 = 8;

    pub fn for_rays(count: u32) -> Self {
        Self { capacity: count, count, two: 2, max_steps: MAX_STEPS, ..Self::zeroed() }
    }

    pub fn with_query(self, query: &Query) -> Self {
        Self {
            mask: query.mask(),
            cull_back: query.cull_back().into(),
            touching: query.touching().into(),
            by_draw_order: (query.sort() == Sort::Draw).into(),
            // A shader may do anything with an infinity.
            t_min: query.t_min().min(f32::MAX),
            t_max: query.t_max().min(f32::MAX),
            radius: query.radius().min(f32::MAX),
            facing: query.facing() as u32,
            max_hits: query.max_hits().unwrap_or(0),
            ..self
        }
    }

    /// Shares the rays out among workgroups, and returns how many that takes. Pixels go by tiles,
    /// unless those would be half empty or take more than `most` workgroups.
    pub fn share_out(&mut self, most: u64) -> u32 {
        let runs = self.capacity.div_ceil(WORKGROUP_SIZE);
        let PixelGrid { columns, start, len, .. } = self.grid;
        if len == 0 {
            return runs;
        }
        let rows = (start % columns + len).div_ceil(columns);
        let tiles = columns.div_ceil(TILE_SIDE) * rows.div_ceil(TILE_SIDE);
        let tiled = tiles < 2 * runs && u64::from(tiles) <= most;
        self.tiled = tiled.into();
        if tiled { tiles } else { runs }
    }
}

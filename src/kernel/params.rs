//! A dispatch's parameters. Twin of `shaders/params.wgsl`.

use bytemuck::{Pod, Zeroable};

use super::WORKGROUP_SIZE;
use super::residency::SceneOffsets;
use crate::geometry::{Lens, PixelGrid, Plane};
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
    pub row_order: u32,
    pub column_order: u32,
    pub padding: [u32; 2],
}

impl FanGrid {
    /// In the order given, by square tiles.
    pub fn new(rows: u32, columns: u32) -> Self {
        Self { rows, columns, band: TILE_SIDE.min(rows), ..Self::default() }
    }
}

impl Params {
    pub const HAS_SEAMS: u32 = 4;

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

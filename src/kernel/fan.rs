//! A fan's buffers, as `shaders/fan.wgsl` reads them.

use bytemuck::cast_slice;

use super::{FanGrid, WORKGROUP_SIZE};
use crate::cpu::fan_order::{FanOrder, reach};
use crate::geometry::{Fan, FanDirections, FanOrigin};
use crate::scene::{Query, Scene};

const QUAD: usize = 16;

/// The grid of a rectangle of rays, and the order of its origins.
pub fn arrange(fan: &Fan<'_>, target: Option<(&Scene, &Query)>) -> (FanGrid, Vec<u32>) {
    let (rows, columns) = (fan.origins.len() as u32, fan.columns().len() as u32);
    let grid = FanGrid { first_column: fan.start as u32, ..FanGrid::new(rows, columns) };
    let Some((scene, query)) = target.filter(|(scene, _)| scene.store().is_deep()) else {
        return (grid, Vec::new());
    };
    let order = FanOrder::new(fan, WORKGROUP_SIZE as usize, reach(scene.store(), query));
    let grid = FanGrid {
        band: order.band as u32,
        row_order: (size_of_val(fan.origins) / QUAD) as u32,
        column_order: order.sorted_columns.map_or(0, |_| fan.directions.len() as u32),
        ..grid
    };
    (grid, order.rows)
}

/// The size of so many origins with their order.
pub fn origin_bytes(rows: u64) -> u64 {
    (rows * (size_of::<FanOrigin>() + size_of::<u32>()) as u64).next_multiple_of(QUAD as u64)
}

/// The directions and then their order, which are to be padded to [`direction_bytes`].
pub fn direction_parts(directions: &FanDirections) -> [&[u8]; 2] {
    [cast_slice(directions.as_raw()), cast_slice(directions.order().unwrap_or_default())]
}

pub fn direction_bytes(directions: &FanDirections) -> u64 {
    direction_parts(directions).iter().map(|part| part.len().next_multiple_of(QUAD) as u64).sum()
}

//! A fan's buffers, as `shaders/fan.wgsl` reads them.

use bytemuck::cast_slice;

use super::{FanGrid, WORKGROUP_SIZE};
use crate::cpu::fan_order::{FanOrder, reach};
use crate::geometry::{Fan, FanDirections};
use crate::scene::{Query, Scene};

const QUAD: usize = 16;

/// The grid of a rectangle of rays.
pub fn arrange(fan: &Fan<'_>, target: Option<(&Scene, &Query)>) -> FanGrid {
    let (rows, columns) = (fan.origins.len() as u32, fan.columns().len() as u32);
    let grid = FanGrid { first_column: fan.start as u32, ..FanGrid::new(rows, columns) };
    let Some((scene, query)) = target.filter(|(scene, _)| scene.store().is_deep()) else {
        return grid;
    };
    let order = FanOrder::unsorted(fan, WORKGROUP_SIZE as usize, reach(scene.store(), query));
    let column_order = order.sorted_columns.map_or(0, |_| fan.directions.len() as u32);
    FanGrid { band: order.band as u32, column_order, ..grid }
}

/// The directions and then their order, which are to be padded to [`direction_bytes`].
pub fn direction_parts(directions: &FanDirections) -> [&[u8]; 2] {
    [cast_slice(directions.as_raw()), cast_slice(directions.order().unwrap_or_default())]
}

pub fn direction_bytes(directions: &FanDirections) -> u64 {
    direction_parts(directions).iter().map(|part| part.len().next_multiple_of(QUAD) as u64).sum()
}

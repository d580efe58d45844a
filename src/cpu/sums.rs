//! A fan's sums and exposures. Its rays exist only a tile at a time, in the order that suits a packet.

use std::ops::Range;

use super::fan_order::{Cell, FanOrder};
use crate::blocks::{for_each_block, reduce_blocks};
use crate::geometry::{Facing, Fan, Light, OwnedRays, RayFilter, Rays};
use crate::scene::sum::{Rounded, Total, Totals};

/// The rays of a tile, which then stay in a core's cache.
const TILE: usize = 1 << 12;
/// The most origins that are sorted together.
const ORIGINS_IN_A_ROUND: usize = 1 << 16;

/// Appends the sums of a fan to `totals`. `any` casts on the calling thread.
pub fn add_up(
    rays: Rays<'_>,
    totals: &mut Totals,
    order_of: impl for<'a> Fn(&Fan<'a>) -> FanOrder<'a>,
    any: impl Fn(Rays<'_>, &mut [bool]) + Sync,
) {
    by_rounds(rays, totals, |fan, round| {
        let order = order_of(&fan);
        by_tiles(&fan, &order, |tile| add_up_tile((&fan, round.filters), &order, tile, &any))
    });
}

/// The same for exposures. `transmit` finds the share of light that each ray transmits.
pub fn expose(
    (rays, facing): (Rays<'_>, Facing),
    totals: &mut Totals<f32>,
    order_of: impl for<'a> Fn(&Fan<'a>) -> FanOrder<'a>,
    transmit: impl Fn(Rays<'_>, &mut [f32]) + Sync,
) {
    by_rounds(rays, totals, |Fan { origins, .. }, round| {
        let fixed = facing.fixed(round);
        let Some(fan) = fixed.as_ref().map_or(round, OwnedRays::as_rays).as_fan() else {
            return Vec::new();
        };
        let lights = Vec::from_iter(fan.directions.as_raw()[fan.columns()].iter().map(Light::new));
        let order = order_of(&fan);
        by_tiles(&fan, &order, |(rows, cells)| {
            let normal = |&row: &u32| origins[row as usize].normal();
            let normals = Vec::from_iter(order.rows[rows.clone()].iter().map(normal));
            let gain = |&Cell { place, column }: &Cell| {
                facing.gain(normals[place as usize], &lights[column as usize - fan.start])
            };
            let lit = pick(cells, cells.iter().map(|cell| gain(cell) != 0.0));
            let mut shares = vec![0.0; lit.len()];
            transmit(order.rays(&fan, round.filters, rows.clone(), &lit).as_rays(), &mut shares);
            let mut totals = vec![Total::default(); rows.len()];
            for (cell, share) in lit.iter().zip(shares) {
                totals[cell.place as usize].add(gain(cell) * share);
            }
            totals
        })
    });
}

/// Appends the totals that `add_up` gives for one rectangle of a fan's rays after another.
fn by_rounds<'a, T: Rounded>(
    rays: Rays<'a>,
    totals: &mut Totals<T>,
    add_up: impl Fn(Fan<'a>, Rays<'a>) -> Vec<Total>,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    if directions.is_empty() {
        return totals.sums.resize(origins.len(), T::default());
    }
    for round in rays.chunks(ORIGINS_IN_A_ROUND.saturating_mul(directions.len())) {
        let Some(fan) = round.as_fan() else { return };
        let exact = add_up(fan, round);
        totals.append(&Totals::new(exact.len(), |row| exact[row], fan.ends_within_a_row()));
    }
}

/// The totals of a rectangle, given those of any tile: some places among the sorted rows, and their cells.
fn by_tiles(
    fan: &Fan<'_>,
    order: &FanOrder<'_>,
    add_up: impl Fn((Range<usize>, &[Cell])) -> Vec<Total> + Sync,
) -> Vec<Total> {
    let columns = fan.columns();
    let height = (TILE / columns.len()).max(1).next_multiple_of(order.band);
    let width = if height > order.band { columns.len() } else { TILE / height };

    // Tiles of whole rows are all alike.
    let is_repeated = columns.len() <= width && height < fan.origins.len();
    let usual = is_repeated.then(|| order.cells([0..height, columns.clone()]));
    let mut sorted = vec![Total::default(); fan.origins.len()];
    for_each_block(&mut sorted, height, |first, sorted| {
        let tile = |columns: Range<usize>| {
            let rows = first..first + sorted.len();
            let cells = match usual.as_deref().filter(|_| rows.len() == height) {
                Some(cells) => cells,
                None => &order.cells([rows.clone(), columns]),
            };
            add_up((rows, cells))
        };
        let found = reduce_blocks(columns.clone(), width, tile, merge);
        sorted.copy_from_slice(&found.unwrap_or_default());
    });
    let mut unsorted = sorted.clone();
    order.rows.iter().zip(sorted).for_each(|(&row, total)| unsorted[row as usize] = total);
    unsorted
}

fn add_up_tile(
    (fan, filters): (&Fan<'_>, Option<&[RayFilter]>),
    order: &FanOrder<'_>,
    (rows, cells): (Range<usize>, &[Cell]),
    any: impl Fn(Rays<'_>, &mut [bool]),
) -> Vec<Total> {
    let rays = order.rays(fan, filters, rows.clone(), cells);
    let mut hits = vec![false; cells.len()];
    any(rays.as_rays(), &mut hits);
    let (mut totals, directions) = (vec![Total::default(); rows.len()], fan.directions.as_raw());
    // The hits are gathered first, since adding one takes longer than that.
    for cell in pick(cells, hits.into_iter()) {
        totals[cell.place as usize].add(directions[cell.column as usize][3]);
    }
    totals
}

/// The cells that are `wanted`, found with no branch.
fn pick(cells: &[Cell], wanted: impl Iterator<Item = bool>) -> Vec<Cell> {
    let (mut found, mut len) = (vec![Cell::default(); cells.len()], 0);
    for (&cell, is_wanted) in cells.iter().zip(wanted) {
        found[len] = cell;
        len += usize::from(is_wanted);
    }
    found.truncate(len);
    found
}

fn merge(mut totals: Vec<Total>, others: Vec<Total>) -> Vec<Total> {
    totals.iter_mut().zip(&others).for_each(|(total, other)| total.merge(other));
    totals
}

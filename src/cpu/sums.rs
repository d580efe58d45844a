//! A fan's sums. Its rays exist only a tile at a time, in the order that suits a packet.

use std::ops::Range;

use rayon::prelude::*;

use super::fan_order::{Cell, FanOrder};
use crate::blocks::for_each_block;
use crate::geometry::{Fan, RayFilter, Rays};
use crate::scene::sum::{Sum, Total, Totals};

/// The rays of a tile, which then stay in a core's cache.
const TILE: usize = 1 << 12;
/// The most origins that are sorted together.
const ORIGINS_IN_A_ROUND: usize = 1 << 16;

/// Appends the sums of a fan to `totals`. `any` casts on the calling thread.
pub fn add_up<'a>(
    rays: Rays<'a>,
    totals: &mut Totals,
    order_of: impl Fn(&Fan<'a>) -> FanOrder<'a>,
    any: impl Fn(Rays<'_>, &mut [bool]) + Sync,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    if directions.is_empty() {
        return totals.sums.resize(origins.len(), Sum::default());
    }
    for round in rays.chunks(ORIGINS_IN_A_ROUND.saturating_mul(directions.len())) {
        let Some(fan) = round.as_fan() else { return };
        let (order, columns) = (order_of(&fan), fan.columns());
        let height = (TILE / columns.len()).max(1).next_multiple_of(order.band);
        let width = if height > order.band { columns.len() } else { TILE / height };

        // Tiles of whole rows are all alike.
        let is_repeated = columns.len() <= width && height < fan.origins.len();
        let usual = is_repeated.then(|| order.cells([0..height, columns.clone()]));
        let mut sorted = vec![Total::default(); fan.origins.len()];
        for_each_block(&mut sorted, height, |first, sorted| {
            let tile = |start: usize| {
                let rows = first..first + sorted.len();
                let cells = match usual.as_deref().filter(|_| rows.len() == height) {
                    Some(cells) => cells,
                    None => &order.cells([rows.clone(), start..columns.end.min(start + width)]),
                };
                add_up_tile((&fan, round.filters), &order, (rows, cells), &any)
            };
            let found = match columns.len() <= width {
                true => Some(tile(columns.start)),
                false => {
                    columns.clone().into_par_iter().step_by(width).map(tile).reduce_with(merge)
                }
            };
            sorted.copy_from_slice(&found.unwrap_or_default());
        });
        let mut unsorted = sorted.clone();
        order.rows.iter().zip(sorted).for_each(|(&row, total)| unsorted[row as usize] = total);
        totals.append(&Totals::new(&unsorted, fan.ends_within_a_row()));
    }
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
    // The hits are gathered first, with no branch, since adding one takes longer than that.
    let (mut found, mut len) = (vec![Cell::default(); cells.len()], 0);
    for (&cell, is_hit) in cells.iter().zip(hits) {
        found[len] = cell;
        len += usize::from(is_hit);
    }
    let (mut totals, directions) = (vec![Total::default(); rows.len()], fan.directions.as_raw());
    for cell in &found[..len] {
        totals[cell.place as usize].add(directions[cell.column as usize][3]);
    }
    totals
}

fn merge(mut totals: Vec<Total>, others: Vec<Total>) -> Vec<Total> {
    totals.iter_mut().zip(&others).for_each(|(total, other)| total.merge(other));
    totals
}

//! Which of many origins are blocked along one direction after another. Neighbouring origins go
//! through the tree as beams.

use std::ops::Range;

use fearless_simd::dispatch;

use super::beams::{RAYS, Shades, Tile, Walker};
use super::{Context, Tally, costs};
use crate::cpu::columns::WAVE;
use crate::geometry::{Fan, FanOrigin, Rays};

/// Sets a bit of `shadows` for each ray of a fan that is surely blocked, in some `columns`. Its
/// origins must all be turned alike.
pub fn cast(
    context: &Context<'_>,
    (rays, columns): (Rays<'_>, Range<usize>),
    shadows: &mut [u64],
    tally: &mut Tally,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    let (width, positions) =
        (directions.len(), Vec::from_iter(origins.iter().map(FanOrigin::position)));
    let probes = Rays { filters: rays.filters, ..Rays::probes(&positions) };
    dispatch!(context.level, simd => {
        let (mut walker, mut tile) = (Walker::new(simd), Tile::new(simd));
        let mut shades = Shades::new(simd);
        for rows in probes.ranges(RAYS) {
            tile.load(context, &probes.slice(rows.clone()));
            tile.aim_parallel();
            for column in columns.clone() {
                let ray = origins[0].with_position([0.0; 3]).ray(directions.direction(column));
                if !ray.is_valid() {
                    continue;
                }
                tile.point(ray.direction());
                let found = shades.cast(context, &mut walker, &mut tile);
                for (first, [blocked, left]) in rows.clone().step_by(WAVE).zip(found) {
                    for row in blocked.iter().map(|ray| first + ray) {
                        shadows[row * width.div_ceil(WAVE) + column / WAVE] |= 1 << (column % WAVE);
                    }
                    tally.left.extend(left.iter().map(|ray| (first + ray) * width + column));
                }
                tally.cost += walker.cost + costs::RAY_IN_A_TILE * rows.len() as u64;
            }
        }
    });
}

//! Which of many origins are blocked along one direction after another. Neighbouring origins go
//! through the tree as beams.

use std::ops::Range;

use fearless_simd::dispatch;

use super::beams::{Beams, Parallel, RAYS, Shades, mark, unmarked};
use super::{Context, Tally, costs};
use crate::cpu::columns::WAVE;
use crate::geometry::{Fan, Placed, Rays};

/// Sets a bit of `shadows` for each ray of some `rows` of a fan that is surely blocked, in some
/// `columns`. Its origins must all be turned alike. A ray whose bit is set already is not cast.
pub fn cast(
    context: &Context<'_>,
    (rays, rows, columns): (Rays<'_>, &[Placed], Range<usize>),
    shadows: &mut [u64],
    tally: &mut Tally,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    let (width, words) = (directions.len(), directions.len().div_ceil(WAVE));
    let (turn, rules) = (origins[0].with_position([0.0; 3]), context.rules(&rays));
    dispatch!(context.level, simd => {
        let mut beams = Beams::<_, Parallel, _>::new(simd, rules, Shades::<true>::new());
        for (first, rows) in (0..).step_by(RAYS).zip(rows.chunks(RAYS)) {
            beams.tile.place(rows);
            if let Some(filters) = rays.filters {
                beams.tile.narrow(rows.iter().map(|row| filters[row.index as usize]));
            }
            beams.tile.aim_parallel();
            beams.film.forget_homes();
            let live = beams.tile.live;
            for word in columns.start / WAVE..columns.end.div_ceil(WAVE) {
                let mut bits = [0; RAYS];
                let own = shadows[first * words + word..].iter().step_by(words);
                own.zip(&mut bits[..rows.len()]).for_each(|(word, bits)| *bits = *word);
                let skipped = bits.iter().fold(0, |any, bits| any | bits);
                for column in columns.start.max(word * WAVE)..columns.end.min((word + 1) * WAVE) {
                    let ray = turn.ray(directions.direction(column));
                    beams.tile.live = live;
                    if skipped >> (column % WAVE) & 1 != 0 {
                        let wanted = unmarked(column % WAVE, &bits);
                        beams.tile.live.iter_mut().zip(wanted).for_each(|(live, it)| *live &= it);
                    }
                    if ray.is_valid() && beams.tile.live.iter().any(|&it| it != 0) {
                        beams.tile.pencil.direction = Some(ray.direction());
                        let number = |row: usize| (first + row) * width + column;
                        let leave = |row: usize| tally.left.push(number(row));
                        mark(&beams.shade(context), column % WAVE, &mut bits, leave);
                        tally.dimmed.extend(beams.dimmed().map(|(row, share)| (number(row), share)));
                        tally.cost += beams.cost + costs::RAY_IN_A_TILE * rows.len() as u64;
                    }
                }
                let own = shadows[first * words + word..].iter_mut().step_by(words);
                own.zip(&bits[..rows.len()]).for_each(|(word, bits)| *word = *bits);
            }
        }
    });
}

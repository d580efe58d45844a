//! Which of many directions are blocked from each origin. The tree is walked once for a whole set of
//! them, which it narrows as a bit mask.

mod masks;
mod table;

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

pub use table::{SET, Table};

use super::view::Pencil;
use super::walk::walk;
use super::{Context, Tally, costs};
use crate::cpu::columns::{RaySet, WAVE};
use crate::cpu::lanes::set_bits;
use crate::cpu::wave::{Places, Wave};
use crate::geometry::{Fan, Placed, Rays};
use masks::Masks;
use table::Mask;

/// Sets a bit of `shadows` for each ray of some `rows` of a fan that is surely blocked, in the `columns`
/// of one table. A row takes whole words. A ray whose bit is set already is not cast.
pub fn cast(
    context: &Context<'_>,
    (rays, rows, columns): (Rays<'_>, &[Placed], Range<usize>),
    table: &Table,
    shadows: &mut [u64],
    tally: &mut Tally,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    let (width, (filter, ends)) = (directions.len(), context.rules(&rays));
    dispatch!(context.level, simd => {
        let mut masks = Masks::new(simd, table);
        for (place, row) in rows.iter().map(|it| it.index as usize).enumerate() {
            let filter = rays.filters.map_or(filter, |all| all[row].within(&filter));
            let (mut open, own) = (table.valid, place * width.div_ceil(WAVE));
            let shadows = &mut shadows[own..][columns.start / WAVE..columns.end.div_ceil(WAVE)];
            (0..).zip(&*shadows).for_each(|(word, &bits)| open.remove(word, RaySet(bits)));
            if !context.planes.is_empty() {
                let own = rays.slice(row * width + columns.start..row * width + columns.end);
                open = past_planes(simd, context, &own, open);
            }
            if let Some(part) = &masks.start(filter, open) {
                let pencil = Pencil::new(origins[row], table.longest, ends);
                walk(simd, (context, &pencil), &mut masks, (part, columns.len()));
            }
            let Masks { open, doubts, dimmer, cost, .. } = &mut masks;
            for (word, first) in columns.clone().step_by(WAVE).enumerate() {
                shadows[word] |= table.valid.word(word) & !open.word(word);
                let left = set_bits(doubts.word(word) & open.word(word));
                tally.left.extend(left.map(|bit| place * width + first + bit));
            }
            let is_settled = |ray: usize| (open.word(ray / WAVE) & !doubts.word(ray / WAVE)) >> (ray % WAVE) & 1 != 0;
            for (ray, share) in dimmer.drain().filter(|it| is_settled(it.0)) {
                tally.dimmed.push((place * width + columns.start + ray, share));
            }
            tally.cost += costs::ORIGIN + *cost;
        }
    });
}

/// Those of a set's `open` rays that hit no plane.
#[inline(always)]
fn past_planes<S: Simd>(simd: S, context: &Context<'_>, rays: &Rays<'_>, mut open: Mask) -> Mask {
    let mut wave = Wave::default();
    for (word, places) in Places::cut(rays, false).enumerate() {
        wave.load(simd, &places, rays, context.query());
        open.remove(word, context.planes.blocked(simd, &wave));
    }
    open
}

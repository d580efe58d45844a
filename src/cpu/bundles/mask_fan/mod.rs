//! Which of many directions are blocked from each origin. The tree is walked once for a whole set of
//! them, which it narrows as a bit mask.
//!
//! Each step of a walk waits for the last. So several origins walk at once, and each kind of step is
//! taken for all of them in a loop that has no branch.

mod table;
mod walk;

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

pub use table::{SET, Table};

use super::quads::{LANES, List};
use super::view::Pencil;
use super::{Context, Tally};
use crate::cpu::columns::WAVE;
use crate::cpu::lanes::set_bits;
use crate::cpu::wave::{Places, Wave};
use crate::geometry::{Fan, Rays};
use table::{GROUPS, Mask};
use walk::Walk;

/// The origins that walk at once.
const WALKS: usize = 8;

/// Sets a bit of `shadows` for each ray of a fan that is surely blocked, in the `columns` of one table.
/// A row takes whole words.
pub fn cast(
    context: &Context<'_>,
    (rays, columns, table): (Rays<'_>, Range<usize>, &Table),
    shadows: &mut [u64],
    tally: &mut Tally,
) {
    let Some(Fan { origins, directions, .. }) = rays.as_fan() else { return };
    let (width, ends) = (directions.len(), rays.open_ends(context.query().touching()));
    dispatch!(context.level, simd => {
        let mut walks = Vec::from_iter((0..WALKS.min(origins.len())).map(|_| Walk::new(simd)));
        let (mut rows, mut busy, mut idle) = (0..origins.len(), 0_u64, (1 << walks.len()) - 1);
        loop {
            for (index, row) in set_bits(idle).zip(&mut rows) {
                let own = rays.slice(row * width + columns.start..row * width + columns.end);
                let filter = own.filter(0).within(&context.query().filter());
                let open = past_planes(simd, context, &own, table.valid);
                let pencil = Pencil::new(origins[row], table.longest, ends);
                walks[index].start(simd, context, (pencil, filter), open);
                (walks[index].row, busy) = (row, busy | 1 << index);
            }
            if busy == 0 {
                return;
            }
            idle = advance(simd, (context, table), &mut walks, busy);
            busy &= !idle;
            for Walk { row, open, doubts, cost, .. } in set_bits(idle).map(|index| &walks[index]) {
                for (word, first) in columns.clone().step_by(WAVE).enumerate() {
                    shadows[row * width.div_ceil(WAVE) + first / WAVE] =
                        table.valid.word(word) & !open.word(word);
                    let left = set_bits(doubts.word(word) & open.word(word));
                    tally.left.extend(left.map(|bit| row * width + first + bit));
                }
                tally.cost += cost;
            }
        }
    });
}

/// Those of a set's `open` rays that hit no plane.
#[inline(always)]
fn past_planes<S: Simd>(simd: S, context: &Context<'_>, rays: &Rays<'_>, mut open: Mask) -> Mask {
    if !context.planes.is_empty() {
        let mut wave = Wave::default();
        for (groups, places) in open.0.chunks_exact_mut(WAVE / LANES).zip(Places::cut(rays, false))
        {
            wave.load(simd, &places, rays, context.query());
            let blocked = context.planes.blocked(simd, &wave).0;
            (0..)
                .zip(groups)
                .for_each(|(part, group)| *group &= !(blocked >> (LANES * part)) as u16);
        }
    }
    open
}

/// Takes the walks that are `busy` on until some end, and returns those.
#[inline(never)]
fn advance<'a, S: Simd>(
    simd: S,
    (context, table): (&Context<'a>, &Table),
    walks: &mut [Walk<'a, S>],
    busy: u64,
) -> u64 {
    simd.vectorize(
        #[inline(always)]
        || {
            let (mut meetings, mut ended) = (List::<[u8; 2], { 2 * WALKS * GROUPS }>::new(), 0);
            while ended == 0 {
                let mut by_place = [0; 4];
                for index in set_bits(busy) {
                    by_place[walks[index].pop(simd) % 4] |= 1 << index;
                }
                let [at_node, at_pack, at_turn, _] = by_place;
                for index in set_bits(at_node) {
                    walks[index].measure(simd, table);
                }
                for index in set_bits(at_node) {
                    walks[index].descend(simd, table);
                }
                meetings.len = 0;
                for index in set_bits(at_pack) {
                    let mut groups = walks[index].set_up(simd, table);
                    // Most packs meet few groups, which so take no branch.
                    loop {
                        for _ in 0..4 {
                            meetings
                                .push_if([index as u8, groups.trailing_zeros() as u8], groups != 0);
                            groups &= groups.wrapping_sub(1);
                        }
                        if groups == 0 {
                            break;
                        }
                    }
                }
                for &[index, group] in meetings.items() {
                    walks[usize::from(index)].meet(simd, table, group.into());
                }
                for index in set_bits(at_turn) {
                    ended |= u64::from(!walks[index].turn(simd, context)) << index;
                }
            }
            ended
        },
    )
}

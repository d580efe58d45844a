//! Which of a tile's rays are blocked.
//!
//! A ray that starts or ends on a face is in doubt about that face, so each keeps two such triangles
//! for the exact test. Once that has found a ray's start on a triangle, no direction asks again.

use std::hint::select_unpredictable;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::exact::{self, NONE};
use super::sides::Sides;
use super::strip::{BEAM, BEAMS, RAYS, RayBits, Strip, add_lanes, bits_of, groups_of, lanes_in};
use super::tile::Tile;
use super::{Beams, Film, Shot};
use crate::cpu::bundles::dimmer::Dimmer;
use crate::cpu::bundles::facets::{ENDLESS, Glass};
use crate::cpu::bundles::vectors::{LANES, splat};
use crate::cpu::bundles::{Context, costs};
use crate::cpu::columns::WAVE;
use crate::cpu::lanes::set_bits;
use crate::cpu::wave::Wave;

/// `HOMES` says whether rays start at the same points again and again.
pub struct Shades<const HOMES: bool> {
    end: f32,
    /// Whether the rays' ranges have two ends that matter.
    is_ranged: bool,
    /// The rays that are not yet surely blocked, those with any doubt, and those with more than they can keep.
    open: RayBits,
    doubtful: RayBits,
    swamped: RayBits,
    notes: Box<Notes>,
    dimmer: Dimmer,
}

/// The triangles that matter to each ray.
#[derive(Zeroable)]
struct Notes {
    /// The numbers of its last two doubts.
    doubts: [Strip<u32>; 2],
    /// The slot and the index of its home, which is one that it starts on.
    homes: [Strip<u32>; 2],
}

impl<const HOMES: bool> Shades<HOMES> {
    #[inline(always)]
    pub fn new() -> Self {
        let mut notes: Box<Notes> = bytemuck::zeroed_box();
        notes.doubts.iter_mut().for_each(|strip| strip.0.fill(NONE));
        let [open, doubtful, swamped] = [[0; BEAMS]; 3];
        Self {
            end: 0.0,
            is_ranged: false,
            open,
            doubtful,
            swamped,
            notes,
            dimmer: Dimmer::default(),
        }
    }

    /// Gets ready for rays that start at new points.
    #[inline(always)]
    pub fn forget_homes(&mut self) {
        self.notes.homes[0].0.fill(NONE);
    }

    /// Out of line, so that opaque meshes keep their loops tight.
    #[inline(never)]
    fn meet_glass<S: Simd>(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>, glass: &Glass<'_>) {
        tile.simd.vectorize(
            #[inline(always)]
            || {
                self.meet_strays(tile, shot, Some(glass));
                self.meet_pairs(tile, shot, Some(glass));
            },
        );
    }

    #[inline(always)]
    fn meet_strays<S: Simd>(
        &mut self,
        tile: &Tile<'_, S>,
        shot: &Shot<'_, S>,
        glass: Option<&Glass<'_>>,
    ) {
        let &Shot { facets, slot, first, strays, .. } = shot;
        let Notes { doubts: [last, older], homes: [slots, indices] } = &mut *self.notes;
        let is_ranged = self.is_ranged;
        for ray in strays.items() {
            let vector = &splat(tile.simd, tile.vectors.get(ray));
            let [is_sure, mut may] = facets.each().judge_folded(vector, is_ranged);
            let (beam, bit) = (ray / BEAM, tile.admitted[ray / BEAM] & 1 << (ray % BEAM));
            if let Some(glass) = glass {
                for triangle in set_bits(is_sure.to_bitmask()).filter(|_| bit != 0) {
                    self.dimmer.cross([ray], (slot, glass), (facets, triangle));
                }
                may &= !is_sure;
            } else {
                self.open[beam] &= !select_unpredictable(is_sure.any_true(), bit, 0);
            }
            if HOMES {
                may &= facets.indices.simd_ne(select_unpredictable(
                    slots[ray] == slot,
                    indices[ray],
                    NONE,
                ));
            }
            for triangle in
                set_bits(select_unpredictable(self.open[beam] & bit != 0, may.to_bitmask(), 0))
            {
                self.doubtful[beam] |= bit;
                self.swamped[beam] |= if older[ray] == NONE { 0 } else { bit };
                (last[ray], older[ray]) = (first + triangle as u32, last[ray]);
            }
        }
    }

    #[inline(always)]
    fn meet_pairs<S: Simd>(
        &mut self,
        tile: &Tile<'_, S>,
        shot: &Shot<'_, S>,
        glass: Option<&Glass<'_>>,
    ) {
        let (&Shot { facets, slot, first, pairs, .. }, simd) = (shot, tile.simd);
        let Notes { doubts: [last, older], homes: [slots, indices] } = &mut *self.notes;
        let is_ranged = self.is_ranged;
        for (beam, triangle) in pairs.iter() {
            let [mut is_sure, mut may] = [[mask32x16::splat(simd, false); 2]; 2];
            for (part, group) in groups_of(beam).into_iter().enumerate() {
                let vectors = &tile.vectors.load(simd, group);
                [is_sure[part], may[part]] = facets.one(triangle).judge_folded(vectors, is_ranged);
                if HOMES {
                    let home: [u32x16<S>; 2] = [slots.load(simd, group), indices.load(simd, group)];
                    may[part] &=
                        !(home[0].simd_eq(slot) & home[1].simd_eq(facets.indices[triangle]));
                }
            }
            let sure = bits_of(is_sure) & tile.admitted[beam];
            if let Some(glass) = glass {
                let rays = set_bits((sure & self.open[beam]).into()).map(|ray| beam * BEAM + ray);
                self.dimmer.cross(rays, (slot, glass), (facets, triangle));
            } else {
                self.open[beam] &= !sure;
            }
            let unsure = bits_of(may) & tile.admitted[beam] & self.open[beam] & !sure;
            if unsure == 0 {
                continue;
            }
            self.doubtful[beam] |= unsure;
            for (part, group) in groups_of(beam).into_iter().enumerate() {
                let is_unsure = mask32x16::from_bitmask(simd, (unsure >> (LANES * part)).into());
                let kept: [u32x16<S>; 2] = [last.load(simd, group), older.load(simd, group)];
                add_lanes::<S, u32x16<S>>(
                    &mut self.swamped,
                    group,
                    (is_unsure & kept[1].simd_ne(NONE)).to_bitmask(),
                );
                last.store(
                    group,
                    is_unsure.select(u32x16::splat(simd, first + triangle as u32), kept[0]),
                );
                older.store(group, is_unsure.select(kept[0], kept[1]));
            }
        }
    }
}

impl<S: Simd, const HOMES: bool> Film<S> for Shades<HOMES> {
    const TAKES_ANY: bool = true;

    #[inline(always)]
    fn end(&self, beam: usize) -> f32 {
        select_unpredictable(self.open[beam] != 0, self.end, -1.0)
    }

    #[inline(always)]
    fn wanting(&self, beam: usize, [first, second]: [(mask32x16<S>, f32x16<S>); 2]) -> u32 {
        bits_of([first.0, second.0]) & self.open[beam]
    }

    #[inline(always)]
    fn expose(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>) {
        if let Some(glass) = shot.glass {
            return self.meet_glass(tile, shot, glass);
        }
        self.meet_strays(tile, shot, None);
        self.meet_pairs(tile, shot, None);
    }
}

impl<S: Simd, P: Sides<S>, const HOMES: bool> Beams<'_, S, P, Shades<HOMES>> {
    /// The rays that are blocked, and those that are left to the plain traversal.
    #[inline(never)]
    pub fn shade(&mut self, context: &Context<'_>) -> [RayBits; 2] {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let Self { tile, film, .. } = self;
                film.end = if P::PARALLEL { tile.ranges.any[1] } else { 1.0 };
                (film.is_ranged, film.open) = (tile.ranges.every[1] < ENDLESS, tile.live);
                if !context.planes.is_empty() {
                    let mut wave = Wave::default();
                    for (index, [first, second]) in
                        film.open.as_chunks_mut().0.iter_mut().enumerate()
                    {
                        tile.wave(index, &mut wave);
                        let open = !context.planes.blocked(simd, &wave).0;
                        (*first, *second) =
                            (*first & open as u32, *second & (open >> (WAVE / 2)) as u32);
                    }
                }
                self.walk(context);

                let mut blocked = [0; BEAMS];
                for (beam, blocked) in blocked.iter_mut().enumerate() {
                    if self.film.doubtful[beam] != 0 {
                        self.settle(context, beam);
                    }
                    self.left[beam] &= self.film.open[beam];
                    *blocked = self.tile.live[beam] & !self.film.open[beam];
                }
                [blocked, self.left]
            },
        )
    }

    /// The rays of the last tile that are only dimmed, each with the share of light that it keeps.
    pub fn dimmed(&mut self) -> impl Iterator<Item = (usize, f32)> {
        let (open, left) = (&self.film.open, &self.left);
        let is_settled =
            |ray: usize| (open[ray / BEAM] & !left[ray / BEAM]) >> (ray % BEAM) & 1 != 0;
        self.film.dimmer.drain().filter(move |it| is_settled(it.0))
    }

    /// Gives a beam's doubts the exact test, and forgets them.
    #[inline(always)]
    fn settle(&mut self, context: &Context<'_>, beam: usize) {
        let Self { tile, film, left, met, cost, .. } = self;
        let (simd, groups, [slots, indices]) =
            (tile.simd, BEAM / S::u32s::LEN, &mut film.notes.homes);
        left[beam] |= std::mem::take(&mut film.swamped[beam]);
        film.doubtful[beam] = 0;
        for (group, doubts) in
            (beam * groups..(beam + 1) * groups).flat_map(|it| [(it, 0), (it, 1)])
        {
            let triangles: S::u32s = film.notes.doubts[doubts].load(simd, group);
            let wanted =
                lanes_in::<S, S::u32s>(&film.open, group) & !lanes_in::<S, S::u32s>(left, group);
            let mut lanes = wanted & triangles.simd_ne(NONE).to_bitmask();
            film.notes.doubts[doubts].store(group, S::u32s::splat(simd, NONE));
            while lanes != 0 {
                let rays = (&tile.rays(group), tile.pencil.ends);
                let verdict = exact::test(simd, (&context.search, met), rays, (triangles, lanes));
                let taken = (verdict.taken.to_bitmask() as u32) << (group * S::u32s::LEN % BEAM);
                match context.sees_through(verdict.shape) {
                    true => left[beam] |= taken,
                    false => film.open[beam] &= !taken,
                }
                add_lanes::<S, S::u32s>(left, group, verdict.crossings.doubtful);
                if HOMES {
                    let is_home = S::mask32s::from_bitmask(simd, verdict.crossings.at_an_end);
                    slots.store(
                        group,
                        is_home.select(S::u32s::splat(simd, verdict.slot), slots.load(simd, group)),
                    );
                    indices.store(
                        group,
                        is_home.select(verdict.primitives, indices.load(simd, group)),
                    );
                }
                (lanes, *cost) = (lanes & !verdict.lanes, *cost + costs::EXACT_TEST);
            }
        }
    }
}

/// The rays that do not have one `bit` of their word set.
#[inline(always)]
pub fn unmarked(bit: usize, words: &[u64; RAYS]) -> RayBits {
    let mut rays = [0; BEAMS];
    for (rays, words) in rays.iter_mut().zip(words.as_chunks::<BEAM>().0) {
        for (ray, word) in words.iter().enumerate() {
            *rays |= if word & 1 << bit == 0 { 1 << ray } else { 0 };
        }
    }
    rays
}

/// Sets one `bit` in the word of each ray that was found to be blocked, and lists those that were left.
#[inline(always)]
pub fn mark(
    [blocked, left]: &[RayBits; 2],
    bit: usize,
    words: &mut [u64; RAYS],
    mut list: impl FnMut(usize),
) {
    for (beam, words) in words.as_chunks_mut::<BEAM>().0.iter_mut().enumerate() {
        for (ray, word) in words.iter_mut().enumerate() {
            *word |= if blocked[beam] >> ray & 1 != 0 { 1 << bit } else { 0 };
        }
        set_bits(left[beam].into()).for_each(|ray| list(beam * BEAM + ray));
    }
}

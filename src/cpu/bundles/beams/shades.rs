//! Which of a tile's rays are blocked.
//!
//! A ray that starts or ends on a face is in doubt about that face, so each keeps two such triangles
//! for the exact test.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u16x16, u32x16};

use super::exact::{self, NONE};
use super::pairs::Pairs;
use super::tile::{BEAMS, GROUPS_IN_A_WAVE, MOST_GROUPS, RAYS, Tile, groups_in, wave_of};
use super::{Film, Walker};
use crate::cpu::bundles::facets::{Facets, nearness};
use crate::cpu::bundles::{Context, costs};
use crate::cpu::columns::{Column, RaySet, WAVE};

pub struct Shades<S: Simd> {
    simd: S,
    horizon: f32,
    /// By beam, the rays that are not yet surely blocked, and those with more doubts than they can keep.
    open: [u16; MOST_GROUPS],
    left: [u16; MOST_GROUPS],
    /// By beam, each ray's last two doubts.
    doubts: [[u32x16<S>; 2]; BEAMS],
}

impl<S: Simd> Shades<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let doubts = [[u32x16::splat(simd, NONE); 2]; BEAMS];
        Self { simd, horizon: 0.0, open: [0; MOST_GROUPS], left: [0; MOST_GROUPS], doubts }
    }

    /// For each wave, the rays that are blocked, and those that are left to the plain traversal.
    #[inline(never)]
    pub fn cast(
        &mut self,
        context: &Context<'_>,
        walker: &mut Walker<S>,
        tile: &mut Tile<S, 1>,
    ) -> [[RaySet; 2]; RAYS / WAVE] {
        let simd = self.simd;
        simd.vectorize(
            #[inline(always)]
            || {
                let furthest =
                    if tile.pencil.direction.is_some() { tile.ranges.any[1] } else { 1.0 };
                *self = Self { horizon: nearness(furthest).min(f32::MAX), ..Self::new(simd) };
                for (open, wave) in self.open.as_chunks_mut().0.iter_mut().zip(&*tile.waves) {
                    *open = groups_in(RaySet(wave.live.0 & !context.planes.blocked(simd, wave).0));
                }
                walker.walk(context, tile, self);

                let mut found = [[RaySet::default(); 2]; RAYS / WAVE];
                for (index, wave) in tile.waves.iter().enumerate() {
                    let (mut open, mut left) =
                        (wave_of(&self.open, index), wave_of(&self.left, index));
                    for turn in 0..2 {
                        let (rays, mut blocked, mut doubts) =
                            (RaySet(open.0 & !left.0), RaySet::default(), Column([NONE; WAVE]));
                        for beam in index * GROUPS_IN_A_WAVE..(index + 1) * GROUPS_IN_A_WAVE {
                            doubts.store(beam, self.doubts[beam][turn]);
                        }
                        for group in 0..WAVE / S::u32s::LEN {
                            let triangles: S::u32s = doubts.load(simd, group);
                            let mut lanes =
                                rays.lanes::<S>(group) & triangles.simd_ne(NONE).to_bitmask();
                            while lanes != 0 {
                                let verdict = exact::test(
                                    simd,
                                    (&context.search, &walker.met),
                                    (wave, group),
                                    (triangles, lanes),
                                );
                                blocked.add::<S>(group, verdict.taken.to_bitmask());
                                left.add::<S>(group, verdict.crossings.doubtful);
                                (lanes, walker.cost) =
                                    (lanes & !verdict.lanes, walker.cost + costs::EXACT_TEST);
                            }
                        }
                        open.0 &= !blocked.0;
                    }
                    found[index] = [RaySet(wave.live.0 & !open.0), RaySet(left.0 & open.0)];
                }
                found
            },
        )
    }

    #[inline(always)]
    fn horizons_of(&self, open: u64) -> f32x16<S> {
        let simd = self.simd;
        mask32x16::from_bitmask(simd, open)
            .select(f32x16::splat(simd, self.horizon), f32x16::splat(simd, f32::NAN))
    }
}

impl<S: Simd> Film<S, 1> for Shades<S> {
    #[inline(always)]
    fn horizons(&self, _: &Tile<S, 1>) -> f32x16<S> {
        self.horizons_of(u16x16::from_slice(self.simd, &self.open[..BEAMS]).simd_ne(0).to_bitmask())
    }

    #[inline(always)]
    fn horizons_in(&self, group: usize) -> f32x16<S> {
        self.horizons_of(self.open[group].into())
    }

    #[inline(always)]
    fn expose(&mut self, tile: &Tile<S, 1>, facets: &Facets<S>, first: u32, pairs: Pairs<1>) {
        let simd = self.simd;
        pairs.for_each(
            #[inline(always)]
            |triangle, beam| {
                let [is_sure, may] = facets.judge::<true>(triangle, &tile.vectors[beam]);
                let open = self.open[beam] & !(is_sure.to_bitmask() as u16 & tile.admitted[beam]);
                let is_unsure =
                    may & mask32x16::from_bitmask(simd, (tile.admitted[beam] & open).into());
                let ([last, older], own) =
                    (self.doubts[beam], u32x16::splat(simd, first + triangle as u32));
                self.open[beam] = open;
                self.left[beam] |= (is_unsure & older.simd_ne(NONE)).to_bitmask() as u16;
                self.doubts[beam] = [is_unsure.select(own, last), is_unsure.select(last, older)];
            },
        );
    }

    #[inline(always)]
    fn give_up(&mut self, tile: &Tile<S, 1>, beams: u16) {
        tile.add_admitted(beams, &mut self.left);
    }
}

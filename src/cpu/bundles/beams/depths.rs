//! The first hits of a tile's rays from an apex, by a buffer of inverse depths.
//!
//! Each ray keeps the two triangles that may be nearest, and how near any other may be. If the exact
//! test puts a hit on one of them before that, the nearer such hit is the first.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::exact::{self, Met, NONE};
use super::first_hits::FirstHits;
use super::sides::FromApex;
use super::strip::{BEAM, GROUPS, Strip, add_lanes, bits_of, groups_of, lanes_in};
use super::tile::{Aim, Tile};
use super::{Beams, Film, Shot};
use crate::cpu::bundles::facets::{ENDLESS, PLANE, nearness};
use crate::cpu::bundles::vectors::{LANES, Vectors, splat};
use crate::cpu::bundles::view::UNIT;
use crate::cpu::bundles::{Context, costs};
use crate::cpu::columns::{RaySet, WAVE};
use crate::cpu::lanes::{dot, max_abs, set_bits};
use crate::cpu::search::Search;
use crate::cpu::wave::Wave;

/// Less than 1 by more than the rounding of a depth and its inverse.
const NEARLY: f32 = 1.0 - 16.0 * UNIT;
/// Stands for `1 / t` of a triangle that is edge on, which may be met even at 0.
const ANY_DEPTH: f32 = f32::MAX;
/// The functions of a direction that is shorter than this share of the longest may underflow.
const SHORTEST: f32 = 1.0 / 1024.0;

/// What each ray has met. A depth here is `1 / t`, with `t` from the apex.
#[derive(Zeroable)]
struct Buffer {
    /// The numbers of the two triangles.
    triangles: [Strip<u32>; 2],
    /// The most that the depth of each may be, and that of any other which is not behind the horizon.
    most: [Strip<f32>; 3],
    /// The least that the nearest triangle's may be.
    horizon: Strip<f32>,
}

pub struct Depths<S: Simd> {
    simd: S,
    buffer: Box<Buffer>,
    /// A bit for each beam that has been shown a triangle.
    exposed: u32,
    /// The horizon of a ray that has met nothing.
    far: f32,
    hits: FirstHits,
}

/// What turns the values of some planes' functions into the least and the most that their depths may be.
struct Gauges<S: Simd> {
    least: f32x16<S>,
    most: f32x16<S>,
    lift: f32x16<S>,
}

impl<S: Simd> Depths<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (buffer, hits) = (bytemuck::zeroed_box(), FirstHits::default());
        Self { simd, buffer, exposed: u32::MAX, far: f32::NAN, hits }
    }

    /// Gets ready for rays that look as far as `end`.
    #[inline(always)]
    fn clear(&mut self, end: f32) {
        let (simd, far) = (self.simd, NEARLY * nearness(end.max(1.0 / ENDLESS)));
        let beams = if far == self.far { self.exposed } else { u32::MAX };
        for group in set_bits(beams.into()).flat_map(groups_of) {
            self.buffer.triangles[0].store(group, u32x16::splat(simd, NONE));
            for (strip, depth) in self
                .buffer
                .most
                .iter_mut()
                .chain([&mut self.buffer.horizon])
                .zip([far, 0.0, 0.0, far])
            {
                strip.store(group, f32x16::splat(simd, depth));
            }
        }
        (self.exposed, self.far) = (0, far);
    }

    /// Offers a group a triangle, whose depths are 0 for the rays that miss it.
    #[inline(always)]
    fn offer(&mut self, group: usize, number: u32x16<S>, [least, most]: [f32x16<S>; 2]) {
        let Buffer { triangles: [first, second], most: [best, rival, rest], horizon } =
            &mut *self.buffer;
        let simd = self.simd;
        let (kept, kept_most): (u32x16<S>, f32x16<S>) =
            (first.load(simd, group), best.load(simd, group));
        let (wins, behind) =
            (most.simd_gt(kept_most), least.max(horizon.load::<S, f32x16<S>>(simd, group)));
        first.store(group, wins.select(number, kept));
        best.store(group, kept_most.max(most));
        horizon.store(group, behind);
        // The loser is in front of the horizon only near an edge, or where faces coincide.
        let (loser, most) = (wins.select(kept, number), kept_most.min(most));
        if most.simd_gt(behind).any_true() {
            let kept_most: f32x16<S> = rival.load(simd, group);
            second.store(group, most.simd_gt(kept_most).select(loser, second.load(simd, group)));
            rival.store(group, kept_most.max(most));
            rest.store(group, kept_most.min(most).max(rest.load::<S, f32x16<S>>(simd, group)));
        }
    }

    /// Keeps the nearer hit of some `lanes` of a group on their two triangles, and returns the lanes where
    /// that is surely the first.
    #[inline(always)]
    fn settle(
        &mut self,
        met: (&Search<'_>, &[Met]),
        tile: &Tile<'_, S>,
        (group, mut lanes): (usize, u64),
        cost: &mut u64,
    ) -> u64 {
        let (simd, rays, mut unsure) = (self.simd, &tile.rays(group), 0);
        let [rival, rest, horizon]: [S::f32s; 3] = [
            self.buffer.most[1].load(simd, group),
            self.buffer.most[2].load(simd, group),
            self.buffer.horizon.load(simd, group),
        ];
        let (mut nearest, mut rivals) =
            (S::f32s::splat(simd, f32::INFINITY), lanes & rival.simd_gt(horizon).to_bitmask());
        let mut triangles: S::u32s = self.buffer.triangles[0].load(simd, group);
        while lanes != 0 {
            let verdict = exact::test(simd, met, (rays, tile.pencil.ends), (triangles, lanes));
            let (t, mut wins) = (verdict.crossings.t, verdict.taken);
            let ties = wins & t.simd_eq(nearest);
            wins &= t.simd_lt(nearest);
            if ties.any_true() {
                let [shape, primitive] = self.hits.triangles(simd, group);
                unsure |= (ties & shape.simd_ne(verdict.shape.id)).to_bitmask();
                wins |= ties & verdict.primitives.simd_lt(primitive);
            }
            self.hits.take(simd, group, &verdict, wins);
            (nearest, unsure) = (wins.select(t, nearest), unsure | verdict.crossings.doubtful);
            (lanes, *cost) = (lanes & !verdict.lanes, *cost + costs::EXACT_TEST);
            if lanes == 0 {
                (triangles, lanes) =
                    (self.buffer.triangles[1].load(simd, group), std::mem::take(&mut rivals));
            }
        }
        // Over any other triangle's depth, this is its least `t` along the ray.
        let (other, mut over) = (rest.max(horizon), S::f32s::splat(simd, NEARLY));
        if let Aim::Pixels(pixels) = tile.aim {
            // They start on the near plane, and have length 1.
            let length = dot(&tile.vectors.load(simd, group), &rays.0.direction);
            over = (over - other.min(ENDLESS) * pixels.near()) * length;
        }
        (other.simd_lt(ANY_DEPTH) & (nearest * other).simd_lt(over)).to_bitmask() & !unsure
    }

    #[inline(always)]
    fn meet_strays(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>, gauges: &Gauges<S>) {
        let (simd, &Shot { facets, first, strays, .. }) = (self.simd, shot);
        for ray in strays.items() {
            let vector = &splat(simd, tile.vectors.get(ray));
            let is_inside = facets.each().inset::<false>(vector).simd_ge(facets.possible.edge);
            let plane = facets.each().at::<false>(PLANE, vector);
            let (least, most) = (plane * gauges.least, plane.mul_add(gauges.most, gauges.lift));
            for triangle in
                set_bits((is_inside & most.simd_gt(self.buffer.horizon[ray])).to_bitmask())
            {
                let (is_own, zero) =
                    (mask32x16::from_bitmask(simd, 1 << (ray % LANES)), f32x16::splat(simd, 0.0));
                let depths = [
                    is_own.select(f32x16::splat(simd, least[triangle % LANES]), zero),
                    is_own.select(f32x16::splat(simd, most[triangle % LANES]), zero),
                ];
                self.offer(ray / LANES, u32x16::splat(simd, first + triangle as u32), depths);
                self.exposed |= 1 << (ray / BEAM);
            }
        }
    }

    #[inline(always)]
    fn meet_pairs(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>, gauges: &Gauges<S>) {
        let (simd, &Shot { facets, first, pairs, .. }) = (self.simd, shot);
        let (zero, mut exposed) = (f32x16::splat(simd, 0.0), self.exposed);
        for (beam, triangle) in pairs.iter() {
            let (own, mut depths) = (facets.one(triangle), [[zero; 2]; 2]);
            for (depths, group) in depths.iter_mut().zip(groups_of(beam)) {
                let vectors = &tile.vectors.load(simd, group);
                let is_inside = own.inset::<false>(vectors).simd_ge(facets.possible.edge[triangle]);
                let plane = own.at::<false>(PLANE, vectors);
                *depths = [
                    is_inside.select(plane * gauges.least[triangle], zero),
                    is_inside
                        .select(plane.mul_add(gauges.most[triangle], gauges.lift[triangle]), zero),
                ];
            }
            let number = u32x16::splat(simd, first + triangle as u32);
            self.offer(2 * beam, number, depths[0]);
            self.offer(2 * beam + 1, number, depths[1]);
            exposed |= 1 << beam;
        }
        self.exposed = exposed;
    }
}

impl<S: Simd> Film<S> for Depths<S> {
    const TAKES_ANY: bool = false;

    #[inline(always)]
    fn end(&self, beam: usize) -> f32 {
        let [first, second] = groups_of(beam);
        let horizons: [f32x16<S>; 2] = [
            self.buffer.horizon.load(self.simd, first),
            self.buffer.horizon.load(self.simd, second),
        ];
        let horizon = if self.exposed >> beam & 1 != 0 {
            horizons[0].min(horizons[1]).reduce_min()
        } else {
            self.far
        };
        (horizon * NEARLY).max(1.0 / ENDLESS).recip()
    }

    #[inline(always)]
    fn wanting(&self, beam: usize, entries: [(mask32x16<S>, f32x16<S>); 2]) -> u32 {
        let mut wants = [entries[0].0; 2];
        for ((wants, (enters, entry)), group) in wants.iter_mut().zip(entries).zip(groups_of(beam))
        {
            *wants = enters
                & (entry * self.buffer.horizon.load::<S, f32x16<S>>(self.simd, group)).simd_le(1.0);
        }
        bits_of(wants)
    }

    #[inline(always)]
    fn expose(&mut self, tile: &Tile<'_, S>, shot: &Shot<'_, S>) {
        let ([low, high], zero) = (shot.facets.height, f32x16::splat(self.simd, 0.0));
        let is_clear = low.simd_gt(0.0);
        let gauges = &Gauges {
            least: is_clear.select(high.recip(), zero),
            most: is_clear.select(low.recip(), zero),
            lift: is_clear.select(zero, zero + ANY_DEPTH),
        };
        self.meet_strays(tile, shot, gauges);
        self.meet_pairs(tile, shot, gauges);
    }
}

impl<S: Simd> Beams<'_, S, FromApex, Depths<S>> {
    /// Shows a tile's rays their triangles. They share one filter.
    #[inline(always)]
    pub fn rasterise(&mut self, context: &Context<'_>) {
        self.film.clear(match self.tile.aim {
            Aim::Pixels(pixels) => pixels.far(),
            _ => self.tile.filter.t_max,
        });
        self.walk(context);
        if let Aim::Fan = self.tile.aim {
            for group in 0..GROUPS {
                let vectors: Vectors<S> = self.tile.vectors.load(self.simd, group);
                let is_short = max_abs(&vectors).simd_lt(SHORTEST * self.tile.pencil.longest);
                add_lanes::<S, f32x16<S>>(&mut self.left, group, is_short.to_bitmask());
            }
        }
    }

    /// The hits of one of the tile's waves, unless all its rays miss, and the rays that are left to the
    /// plain traversal.
    #[inline(always)]
    pub fn settle(&mut self, context: &Context<'_>, wave: usize) -> (Option<&FirstHits>, RaySet) {
        let is_blank = self.film.exposed >> (2 * wave) & 3 == 0 && context.planes.is_empty();
        if !is_blank {
            self.find_hits(context, wave);
        }
        let [first, second] =
            [2 * wave, 2 * wave + 1].map(|beam| u64::from(self.left[beam] & self.tile.live[beam]));
        ((!is_blank).then_some(&self.film.hits), RaySet(first | second << BEAM))
    }

    #[inline(never)]
    fn find_hits(&mut self, context: &Context<'_>, wave: usize) {
        let &mut Self { simd, ref tile, ref mut film, ref met, ref mut left, ref mut cost, .. } =
            self;
        simd.vectorize(
            #[inline(always)]
            || {
                for group in wave * WAVE / S::f32s::LEN..(wave + 1) * WAVE / S::f32s::LEN {
                    film.hits.clear(simd, group);
                    let triangles: S::u32s = film.buffer.triangles[0].load(simd, group);
                    let lanes = triangles.simd_ne(NONE).to_bitmask()
                        & lanes_in::<S, S::f32s>(&tile.live, group);
                    if lanes != 0 {
                        let settled =
                            film.settle((&context.search, met), tile, (group, lanes), cost);
                        add_lanes::<S, S::f32s>(left, group, lanes & !settled);
                    }
                }
                if !context.planes.is_empty() {
                    let mut rays = Wave::default();
                    tile.wave(wave, &mut rays);
                    context.planes.for_each_hit(
                        simd,
                        &rays,
                        #[inline(always)]
                        |ray, hit| film.hits.offer(ray, hit),
                    );
                }
            },
        );
    }
}

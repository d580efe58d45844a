//! The first hits of a tile's rays from an apex, by a buffer of inverse depths.
//!
//! Each ray keeps the triangle that may be nearest, and how near any other may be. If the exact test
//! puts its hit before that, it is the first.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, mask32x4, mask32x16, u32x16};

use super::exact::{self, NONE};
use super::pairs::Pairs;
use super::tile::{BEAMS, GROUPS_IN_A_WAVE, MOST_GROUPS, Tile, least_of_each, wave_of};
use super::{Film, Walker};
use crate::cpu::bundles::facets::{ENDLESS, Facets, nearness};
use crate::cpu::bundles::quads::largest;
use crate::cpu::bundles::view::UNIT;
use crate::cpu::bundles::{Context, costs};
use crate::cpu::columns::{Column, RaySet, WAVE};
use crate::cpu::wave::Wave;
use crate::scene::{Hit, Sort};

/// Less than 1 by more than the rounding of a depth and its inverse.
const NEARLY: f32 = 1.0 - 16.0 * UNIT;
/// Stands for `1 / t` of a triangle that is edge on, which may be met even at 0.
const ANY_DEPTH: f32 = f32::MAX;
/// The functions of a direction that is shorter than this share of the longest may underflow.
const SHORTEST: f32 = 1.0 / 1024.0;

/// A hit or a miss for each ray of a wave, as the words of a [`Hit`].
#[derive(Default)]
pub struct FirstHits([Column<u32>; 7]);

impl FirstHits {
    #[inline(always)]
    pub fn get(&self, ray: usize) -> Hit {
        let [a, b, c, d, e, f, g] = &self.0;
        bytemuck::cast([a[ray], b[ray], c[ray], d[ray], e[ray], f[ray], g[ray]])
    }

    #[inline(always)]
    fn set(&mut self, ray: usize, hit: Hit) {
        let words: [u32; 7] = bytemuck::cast(hit);
        self.0.iter_mut().zip(words).for_each(|(column, word)| column[ray] = word);
    }
}

/// Those of a wave. All but `triangle` are values of `1 / t`, with `t` from the apex.
#[derive(Clone, Copy, Default)]
struct Buffer {
    triangle: Column<u32>,
    /// The most that the triangle's may be, and that any other's may.
    best: Column<f32>,
    rival: Column<f32>,
    /// The least that the triangle's may be. Nothing beyond that can win.
    horizon: Column<f32>,
}

pub struct Depths<S: Simd> {
    simd: S,
    buffers: Box<[Buffer; BEAMS]>,
    left: [u16; MOST_GROUPS],
    hits: FirstHits,
}

impl<S: Simd> Depths<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { simd, buffers: Box::default(), left: [0; MOST_GROUPS], hits: FirstHits::default() }
    }

    /// Gets ready for a tile of [pixels](super::Pinhole), which look as far as `far`.
    #[inline(always)]
    pub fn clear_pixels(&mut self, far: f32) {
        let horizon = f32x16::splat(self.simd, NEARLY * nearness(far));
        for group in 0..MOST_GROUPS {
            self.clear_group(group, horizon);
        }
        self.left = [0; MOST_GROUPS];
    }

    /// Gets ready for a tile whose vectors are its rays' directions.
    #[inline(always)]
    pub fn clear(&mut self, tile: &Tile<S, 1>) {
        let (simd, zero) = (self.simd, f32x16::splat(self.simd, 0.0));
        for group in tile.all_groups() {
            let end = tile.column(group, |wave| &wave.t_max);
            let horizon = f32x16::splat(simd, NEARLY) / end.max(1.0 / ENDLESS).min(ENDLESS);
            let horizon = end.simd_gt(ENDLESS).select(zero, horizon);
            self.clear_group(group, tile.is_live(group).select(horizon, zero + f32::INFINITY));
            let is_short = largest(tile.vectors[group]).simd_lt(SHORTEST * tile.pencil.longest);
            self.left[group] = tile.live(group) & is_short.to_bitmask() as u16;
        }
    }

    #[inline(always)]
    fn clear_group(&mut self, group: usize, horizon: f32x16<S>) {
        let buffer = &mut self.buffers[group / GROUPS_IN_A_WAVE];
        buffer.triangle.store(group, u32x16::splat(self.simd, NONE));
        buffer.best.store(group, horizon);
        buffer.rival.store(group, f32x16::splat(self.simd, 0.0));
        buffer.horizon.store(group, horizon);
    }

    /// Whether a wave's rays surely miss everything in the tree.
    #[inline(always)]
    pub fn is_blank(&self, wave: usize) -> bool {
        let triangles = &self.buffers[wave % BEAMS].triangle;
        wave_of(&self.left, wave).is_empty()
            && triangles.0.iter().fold(NONE, |all, it| all & it) == NONE
    }

    /// The hits of one wave, which must be loaded, and the rays that are left to the plain traversal.
    /// A camera's rays start at `near`, and have length 1.
    #[inline(never)]
    pub fn settle(
        &mut self,
        context: &Context<'_>,
        (walker, vectors): (&mut Walker<S>, &[[f32x16<S>; 3]; MOST_GROUPS]),
        (index, wave): (usize, &Wave),
        near: Option<f32>,
    ) -> (&FirstHits, RaySet) {
        let (simd, buffer, mut left) =
            (self.simd, &self.buffers[index], wave_of(&self.left, index));
        simd.vectorize(
            #[inline(always)]
            || {
                // Over a rival's `1 / t` from the apex, this is its least `t` along the ray.
                let mut over = Column([NEARLY; WAVE]);
                if let Some(near) = near {
                    for group in (0..GROUPS_IN_A_WAVE).map(|group| index * GROUPS_IN_A_WAVE + group)
                    {
                        let (vectors, rival) = (
                            &vectors[group % MOST_GROUPS],
                            buffer.rival.load::<S, f32x16<S>>(simd, group),
                        );
                        let mut length = f32x16::splat(simd, 0.0);
                        for (vector, directions) in vectors.iter().zip(&wave.rays.direction.0) {
                            length = vector
                                .mul_add(directions.load::<S, f32x16<S>>(simd, group), length);
                        }
                        over.store(group, (-rival.min(ENDLESS) * near + NEARLY) * length);
                    }
                }
                for group in 0..WAVE / S::f32s::LEN {
                    let (miss, mut words) =
                        (bytemuck::cast::<_, [u32; 7]>(Hit::MISS), [S::u32s::splat(simd, 0); 7]);
                    for (word, miss) in words.iter_mut().zip(miss) {
                        *word = S::u32s::splat(simd, miss);
                    }
                    let triangles: S::u32s = buffer.triangle.load(simd, group);
                    let mut lanes = triangles.simd_ne(NONE).to_bitmask()
                        & RaySet(wave.live.0 & !left.0).lanes::<S>(group);
                    while lanes != 0 {
                        let exact::Verdict { shape, lanes: tested, taken, primitives, crossings } =
                            exact::test(
                                simd,
                                (&context.search, &walker.met),
                                (wave, group),
                                (triangles, lanes),
                            );
                        let rival = buffer.rival.floats(simd, group);
                        let is_first = crossings.found
                            & rival.simd_lt(ANY_DEPTH)
                            & (crossings.t * rival).simd_lt(over.floats(simd, group));
                        let is_beyond = crossings.t.simd_gt(wave.t_max.floats(simd, group));
                        left.add::<S>(
                            group,
                            tested & !(is_first & (taken | is_beyond)).to_bitmask(),
                        );
                        let flags = S::u32s::splat(simd, Hit::FOUND);
                        let found = [
                            crossings.t.to_bits(),
                            S::u32s::splat(simd, shape.id),
                            primitives,
                            crossings.uv[0].to_bits(),
                            crossings.uv[1].to_bits(),
                            S::u32s::splat(simd, shape.order.cast_unsigned()),
                            crossings.front.select(flags | Hit::FRONT, flags),
                        ];
                        for (word, found) in words.iter_mut().zip(found) {
                            *word = taken.select(found, *word);
                        }
                        (lanes, walker.cost) = (lanes & !tested, walker.cost + costs::EXACT_TEST);
                    }
                    for (column, word) in self.hits.0.iter_mut().zip(words) {
                        column.store(group, word);
                    }
                }
                context.planes.for_each_hit(
                    simd,
                    wave,
                    #[inline(always)]
                    |ray, hit| {
                        if Sort::Distance.compare(&hit, &self.hits.get(ray)).is_lt() {
                            self.hits.set(ray, hit);
                        }
                    },
                );
            },
        );
        (&self.hits, RaySet(left.0 & wave.live.0))
    }
}

impl<S: Simd, const GROUPS: usize> Film<S, GROUPS> for Depths<S> {
    #[inline(always)]
    fn horizons(&self, tile: &Tile<S, GROUPS>) -> f32x16<S> {
        let mut beams = [f32x16::splat(self.simd, f32::INFINITY); BEAMS];
        for (beam, least) in beams.iter_mut().enumerate() {
            for group in tile.groups_of(beam) {
                *least = least.min(Film::<S, GROUPS>::horizons_in(self, group));
            }
        }
        least_of_each(beams)
    }

    #[inline(always)]
    fn horizons_in(&self, group: usize) -> f32x16<S> {
        self.buffers[group / GROUPS_IN_A_WAVE].horizon.load(self.simd, group)
    }

    #[inline(always)]
    fn expose(
        &mut self,
        tile: &Tile<S, GROUPS>,
        facets: &Facets<S>,
        first: u32,
        pairs: Pairs<GROUPS>,
    ) {
        let (simd, zero) = (self.simd, f32x4::splat(self.simd, 0.0));
        let is_clear: mask32x4<S> = facets.height[0].simd_gt(0.0);
        let most = is_clear.select(facets.height[0].recip(), zero);
        let least = is_clear.select(facets.height[1].recip(), zero);
        let lift = is_clear.select(zero, zero + ANY_DEPTH);
        pairs.for_each(
            #[inline(always)]
            |triangle, group| {
                let (vectors, buffer) =
                    (&tile.vectors[group], &mut self.buffers[group / GROUPS_IN_A_WAVE]);
                let is_inside = facets
                    .inset::<false>(triangle, vectors)
                    .simd_ge(facets.possible.edge[triangle])
                    & mask32x16::from_bitmask(simd, tile.admitted[group].into());
                let plane = facets.at::<false>([3, triangle], vectors);
                let own = is_inside.select(
                    plane.mul_add(most[triangle], lift[triangle]),
                    f32x16::splat(simd, 0.0),
                );
                let [best, rival, horizon]: [f32x16<S>; 3] = [
                    buffer.best.load(simd, group),
                    buffer.rival.load(simd, group),
                    buffer.horizon.load(simd, group),
                ];
                let kept: u32x16<S> = buffer.triangle.load(simd, group);
                let number = u32x16::splat(simd, first + triangle as u32);
                buffer.triangle.store(group, own.simd_gt(best).select(number, kept));
                buffer.best.store(group, best.max(own));
                buffer.rival.store(group, rival.max(best.min(own)));
                buffer
                    .horizon
                    .store(group, is_inside.select(horizon.max(plane * least[triangle]), horizon));
            },
        );
    }

    #[inline(always)]
    fn give_up(&mut self, tile: &Tile<S, GROUPS>, beams: u16) {
        tile.add_admitted(beams, &mut self.left);
    }
}

//! The rays that a thread has under way, and how a block is cut into such waves.

use fearless_simd::prelude::*;
use prefetch_index::prefetch_index;

use super::columns::{Column, RayColumns, RaySet, WAVE};
use super::filters::FilterLanes;
use super::lanes::RayLanes;
use super::loader::RayLoader;
use crate::geometry::{Ends, OpenEnds, RayFilter, RayGen, Rays};
use crate::scene::Query;

/// The pixels along each side of a wave.
pub const TILE: usize = WAVE.isqrt();

/// Each ray's column and row in a tile. They follow a Z curve, so each group is compact.
static OFFSETS: [Column<u32>; 2] = {
    let (mut offsets, mut index) = ([Column([0; WAVE]); 2], 0);
    while index < WAVE * WAVE.ilog2() as usize {
        let (ray, bit) = (index % WAVE, index / WAVE);
        offsets[bit % 2].0[ray] |= (ray as u32 >> bit & 1) << (bit / 2);
        index += 1;
    }
    offsets
};

/// The other way: the ray in each row and column.
static RAYS_IN_A_TILE: [[u8; TILE]; TILE] = {
    let (mut rays, mut ray) = ([[0; TILE]; TILE], 0);
    while ray < WAVE {
        rays[OFFSETS[1].0[ray] as usize][OFFSETS[0].0[ray] as usize] = ray as u8;
        ray += 1;
    }
    rays
};

#[derive(Default)]
pub struct Wave {
    pub rays: RayColumns,
    /// These four are as in [`FilterLanes`].
    pub t_min: Column<f32>,
    pub t_max: Column<f32>,
    pub mask: Column<u32>,
    pub ignore: Column<u32>,
    pub open_ends: OpenEnds,
    /// As in [`Ends`]. All of a wave's loads are of one kind of ray, so it is 0 for the others.
    pub length: Column<f32>,
    /// The rays that may hit anything. Groups that have none may hold those of an earlier wave.
    pub live: RaySet,
}

impl Wave {
    /// Takes the rays at `places`. All queries share one copy of it for each SIMD level.
    #[inline(never)]
    pub fn load<S: Simd>(&mut self, simd: S, places: &Places, rays: &Rays<'_>, query: &Query) {
        self.clear(rays.open_ends(query.touching()));
        let query = &query.filter();
        simd.vectorize(
            #[inline(always)]
            || {
                let loader = RayLoader::new(simd);
                for group in 0..places.len().div_ceil(S::f32s::LEN) {
                    let (lanes, filters) = places.load(&loader, (rays, query), group);
                    self.store(group, &lanes, &filters);
                }
            },
        );
    }

    #[inline(always)]
    pub fn clear(&mut self, open_ends: OpenEnds) {
        (self.live, self.open_ends) = (RaySet::default(), open_ends);
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, group: usize, rays: &RayLanes<S>, filters: &FilterLanes<S>) {
        self.live.add::<S>(group, filters.t_max.simd_ge(0.0).to_bitmask());
        self.rays.store(group, rays);
        if self.open_ends == OpenEnds::Both {
            self.length.store(group, rays.t_max);
        }
        self.t_min.store(group, filters.t_min);
        self.t_max.store(group, filters.t_max);
        self.mask.store(group, filters.mask);
        self.ignore.store(group, filters.ignore);
    }

    #[inline(always)]
    pub fn ends(&self, ray: usize) -> Ends {
        Ends::new(self.open_ends, self.length[ray])
    }

    #[inline(always)]
    pub fn filter(&self, ray: usize) -> RayFilter {
        let (t_min, t_max) = (self.t_min[ray], self.t_max[ray]);
        RayFilter { t_min, t_max, mask: self.mask[ray], ignore: self.ignore[ray] }
    }

    #[inline(always)]
    pub fn filters<S: Simd>(&self, simd: S, group: usize) -> FilterLanes<S> {
        FilterLanes {
            t_min: self.t_min.load(simd, group),
            t_max: self.t_max.load(simd, group),
            mask: self.mask.load(simd, group),
            ignore: self.ignore.load(simd, group),
        }
    }
}

/// Which rays of a block make one wave.
#[derive(Clone, Copy)]
pub struct Places {
    first: usize,
    /// The rays from `first` to the block's end.
    left: usize,
    /// For a tile of pixels, its own width and that of the image.
    widths: Option<[u32; 2]>,
}

impl Places {
    /// A block's waves. Its rays come in order, unless they are pixels that `may_tile` and are
    /// enough to fill some.
    pub fn cut(rays: &Rays<'_>, may_tile: bool) -> impl Iterator<Item = Self> {
        let (len, columns) = match rays.ray_gen {
            RayGen::Pixels(_, grid) if may_tile => (rays.len(), grid.columns as usize),
            _ => (rays.len(), 0),
        };
        let columns = (columns >= TILE && len >= columns * TILE / 2).then_some(columns);
        let bands = (0..len).step_by(columns.map_or(WAVE, |columns| columns * TILE));
        bands.flat_map(move |band| {
            (0..columns.unwrap_or(1)).step_by(TILE).map_while(move |column| match columns {
                Some(columns) => Self::pixels(len, columns, [column, band / columns]),
                None => Some(Self { first: band, left: len - band, widths: None }),
            })
        })
    }

    /// The tile from a corner on, if that is among `len` pixels in rows of `columns`.
    fn pixels(len: usize, columns: usize, [column, row]: [usize; 2]) -> Option<Self> {
        let first = row * columns + column;
        (column < columns && first < len).then(|| Self {
            first,
            left: len - first,
            widths: Some([(columns - column) as u32, columns as u32]),
        })
    }

    /// How many of the wave's rays may be in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        if self.widths.is_some() { WAVE } else { self.left.min(WAVE) }
    }

    /// The number of each group that may be in use, with its rays' collectors.
    #[inline(always)]
    pub fn groups<S: Simd, C>(self, found: &mut [C]) -> impl Iterator<Item = (usize, &mut [C])> {
        found.chunks_exact_mut(S::f32s::LEN).take(self.len().div_ceil(S::f32s::LEN)).enumerate()
    }

    /// Starts loading the wave's part of `answers`, so that it is there once they have been found.
    #[inline(always)]
    pub fn prefetch<T>(&self, answers: &[T]) {
        let ([width, height], columns) =
            self.widths.map_or(([WAVE, 1], 0), |[_, columns]| ([TILE; 2], columns));
        for row in 0..height {
            let first = self.first + row * columns as usize;
            for place in (first..first + width).step_by((64 / size_of::<T>()).max(1)) {
                prefetch_index(answers, place);
            }
        }
    }

    /// Visits each ray that is in use, with its place in the block.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        match self.widths {
            None => (0..self.len()).for_each(|ray| visit(ray, self.first + ray)),
            Some([width, columns]) => {
                for (row, rays) in RAYS_IN_A_TILE.iter().enumerate() {
                    let start = row * columns as usize;
                    let len = self.left.saturating_sub(start).min(width as usize);
                    (self.first + start..)
                        .zip(rays)
                        .take(len)
                        .for_each(|(place, &ray)| visit(ray.into(), place));
                }
            }
        }
    }

    #[inline(always)]
    fn place(&self, ray: usize) -> usize {
        let offset = |[_, columns]: [u32; 2]| OFFSETS[1][ray] * columns + OFFSETS[0][ray];
        self.first + self.widths.map_or(ray, |widths| offset(widths) as usize)
    }

    /// One group of the wave's rays, and what each may hit.
    #[inline(always)]
    fn load<S: Simd>(
        &self,
        loader: &RayLoader<S>,
        (rays, query): (&Rays<'_>, &RayFilter),
        group: usize,
    ) -> (RayLanes<S>, FilterLanes<S>) {
        let (simd, start) = (loader.simd, group * S::f32s::LEN);
        let (lanes, in_use) = match (self.widths, rays.ray_gen) {
            (Some([width, columns]), RayGen::Pixels(camera, grid)) => {
                let [x, y]: [S::u32s; 2] =
                    [OFFSETS[0].load(simd, group), OFFSETS[1].load(simd, group)];
                let in_use = x.simd_lt(width) & (y * columns + x).simd_lt(self.left as u32);
                (loader.load_pixels(camera, &grid, self.first, [x, y]), in_use)
            }
            _ => {
                let len = (self.left - start).min(S::f32s::LEN);
                let in_use = S::mask32s::from_bitmask(simd, (1 << len) - 1);
                (loader.load(rays, self.first + start), in_use)
            }
        };
        let place = |lane: usize| self.place(start + lane);
        (lanes, FilterLanes::load(simd, query, (&lanes, in_use), (rays, place)))
    }
}

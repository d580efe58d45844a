//! Which segments from a few eyes to many targets are blocked. Those from one eye to neighbouring
//! targets go through the tree as beams.

use std::ops::{Range, RangeInclusive};

use fearless_simd::dispatch;

use super::beams::{Beams, FromApex, RAYS, Shades, mark};
use super::{Context, Plain, TASK, Tally, costs, trial};
use crate::blocks::{for_each_block, map_blocks, thread_count};
use crate::cpu::columns::WAVE;
use crate::geometry::segment::Segment;
use crate::geometry::{Placed, RayGen, Rays, in_compact_runs};

/// Segments in rows that each seem to have one start, and the ends of the first.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    rays: Rays<'a>,
    all: &'a [Segment],
    pub width: usize,
}

impl<'a> Matrix<'a> {
    /// `None` unless the rays are such segments, in rows of one of these `widths`.
    pub fn new(rays: Rays<'a>, widths: RangeInclusive<usize>) -> Option<Self> {
        let RayGen::Segments(all) = rays.ray_gen else { return None };
        all.get(widths.start() - 1).filter(|it| it[0] == all[0][0])?;
        let width = all.iter().take(widths.end() + 1).take_while(|it| it[0] == all[0][0]).count();
        let matrix = Self { rays, all, width };
        let is_regular = |[column, row]: [usize; 2]| matrix.is_regular(row, column..column + 1);
        (widths.contains(&width)
            && all.len().is_multiple_of(width)
            && trial::scattered([width, matrix.height()]).all(is_regular))
        .then_some(matrix)
    }

    pub fn height(&self) -> usize {
        self.all.len() / self.width
    }

    #[inline(always)]
    fn eye(&self, row: usize) -> [f32; 3] {
        self.all[row * self.width][0]
    }

    #[inline(always)]
    pub fn target(&self, column: usize) -> [f32; 3] {
        self.all[column][1]
    }

    /// Whether some `columns` of a row are as they seem to be.
    #[inline(always)]
    fn is_regular(&self, row: usize, columns: Range<usize>) -> bool {
        // In words of 64 bits, the second holds the start's last coordinate and the end's first.
        let words = bytemuck::cast::<Segment, [u64; 3]>;
        let ([start, middle, _], [_, ends, _]) =
            (words([self.eye(row), [0.0; 3]]), words([[0.0; 3], [f32::from_bits(!0); 3]]));
        let pairs = self.all[row * self.width..][columns.clone()].iter().zip(&self.all[columns]);
        let change = |([a, b, c], [_, y, z]): ([u64; 3], [u64; 3])| {
            (a ^ start) | (b ^ middle ^ y & ends) | (c ^ z)
        };
        pairs.fold(0, |changes, (&own, &first)| changes | change((words(own), words(first)))) == 0
    }
}

/// A matrix, and its targets with neighbours together.
pub struct Sights<'a> {
    matrix: Matrix<'a>,
    targets: Vec<Placed>,
}

impl<'a> Sights<'a> {
    pub fn new(matrix: Matrix<'a>) -> Self {
        Self {
            matrix,
            targets: in_compact_runs::<32>(matrix.width, |column| matrix.target(column)),
        }
    }

    /// Casts a sample, and returns its size.
    pub fn attempt(&self, context: &Context<'_>, tally: &mut Tally) -> usize {
        let cast = |[tile, row]: [usize; 2]| {
            self.shade(context, (row..row + 1, tile * RAYS), &mut [0; RAYS], tally);
            RAYS
        };
        trial::scattered([self.targets.len() / RAYS, self.matrix.height()]).map(cast).sum()
    }

    pub fn cast(&self, context: &Context<'_>, hits: &mut [bool], plain: Plain<'_, bool>) {
        let (Matrix { rays, width, .. }, tasks) = (self.matrix, 4 * thread_count());
        let band = self.matrix.height().div_ceil(tasks.div_ceil(width / RAYS)).min(WAVE);
        for_each_block(hits, band * width, |start, hits| {
            let rows = start / width..(start + hits.len()) / width;
            // Each target has a bit for each of these rows.
            let (mut sorted, mut shadows) = (vec![0; width], vec![0; width]);
            for_each_block(
                &mut sorted,
                (TASK / rows.len()).next_multiple_of(RAYS),
                |first, bits| {
                    let mut tally = Tally::default();
                    self.shade(context, (rows.clone(), first), bits, &mut tally);
                    let index = |ray: usize| {
                        start + ray % WAVE * width + self.targets[first + ray / WAVE].index as usize
                    };
                    for (ray, is_hit) in tally.finish((rays, index), false, plain) {
                        bits[ray / WAVE] |= u64::from(is_hit) << (ray % WAVE);
                    }
                },
            );
            self.targets
                .iter()
                .zip(sorted)
                .for_each(|(it, bits)| shadows[it.index as usize] = bits);
            for_each_block(hits, width, |first, hits| {
                let bit = first / width;
                hits.iter_mut().zip(&shadows).for_each(|(hit, bits)| *hit = bits >> bit & 1 != 0);
            });
            let odd = map_blocks(width, RAYS, |columns| {
                let is_odd = |&row: &usize| !self.matrix.is_regular(row, columns.clone());
                let rays_of = |row: usize| row * width + columns.start..row * width + columns.end;
                Vec::from_iter(rows.clone().filter(is_odd).map(rays_of))
            });
            for range in odd.into_iter().flatten() {
                plain(rays.slice(range.clone()), &mut hits[range.start - start..range.end - start]);
            }
        });
    }

    /// Gives the targets from `first` on a bit for each of up to 64 `rows` that surely cannot see them.
    /// A ray that is left is numbered as its bit.
    fn shade(
        &self,
        context: &Context<'_>,
        (rows, first): (Range<usize>, usize),
        shadows: &mut [u64],
        tally: &mut Tally,
    ) {
        let (Matrix { rays, width, .. }, targets) =
            (self.matrix, &self.targets[first..][..shadows.len()]);
        let rules = context.rules(&rays);
        let tiles = targets.chunks(RAYS).zip(shadows.chunks_mut(RAYS)).enumerate();
        dispatch!(context.level, simd => {
            let mut beams = Beams::<_, FromApex, _>::new(simd, rules, Shades::<false>::new());
            for (tile, (targets, shadows)) in tiles {
                beams.tile.place(targets);
                let mut bits = [0; RAYS];
                for (bit, row) in rows.clone().enumerate() {
                    if let Some(filters) = rays.filters.map(|all| &all[row * width..]) {
                        beams.tile.narrow(targets.iter().map(|it| filters[it.index as usize]));
                    }
                    beams.tile.aim_segments(self.matrix.eye(row));
                    let leave = |target: usize| tally.left.push((tile * RAYS + target) * WAVE + bit);
                    mark(&beams.shade(context), bit, &mut bits, leave);
                    tally.cost += beams.cost + costs::RAY_IN_A_TILE * targets.len() as u64;
                }
                shadows.copy_from_slice(&bits[..targets.len()]);
            }
        });
    }
}

//! Reads each ray's six words and writes one, with no arithmetic but the XOR that keeps every load
//! alive. Twin of `shaders/copy.wgsl`.
//!
//! A group of n rays is read as six rows of n words, and its columns are folded into n results.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::Path;
use super::rounds::{Entrant, Lap, Trial};
use super::row::Findings;
use crate::blocks::for_each_block;
use crate::cpu::plane::BLOCK;
use crate::engine::Checker;
use crate::error::Result;
use crate::geometry::Ray;

const RAY_WORDS: usize = size_of::<Ray>() / size_of::<u32>();
/// Places in memory that a thread reads side by side. A core's prefetcher may keep more loads in
/// flight for several than for one.
const STREAMS: [usize; 3] = [1, 2, 4];

pub fn entrants(rays: &[Ray]) -> Vec<Entrant<'_>> {
    let entrant = |(level, streams)| {
        let trial = Floor { rays, level, streams, folded: vec![0; rays.len()] };
        let method = format!("{}, {streams}-way reads on each thread", simd_name(level));
        Entrant::new(Path::CpuFloor, rays.len(), trial).with_method(method)
    };
    levels()
        .into_iter()
        .flat_map(|level| STREAMS.map(|streams| (level, streams)))
        .map(entrant)
        .collect()
}

/// The widest SIMD, and AVX2 as well on the processors that slow down for AVX-512.
fn levels() -> Vec<Level> {
    let widest = Level::new();
    #[cfg(target_arch = "x86_64")]
    if let (Some(_), Some(avx2)) = (widest.as_avx512(), widest.as_avx2()) {
        return vec![widest, Level::Avx2(avx2)];
    }
    vec![widest]
}

/// The name of what runs at `level`, which is a lower one if the build has disabled it.
pub fn simd_name(level: Level) -> &'static str {
    match dispatch!(level, simd => simd.level()) {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx512(_) => "AVX-512",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Avx2(_) => "AVX2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse4_2(_) => "SSE4.2",
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Level::Sse2(_) => "SSE2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "NEON",
        _ => "portable",
    }
}

struct Floor<'a> {
    rays: &'a [Ray],
    level: Level,
    streams: usize,
    folded: Vec<u32>,
}

impl Trial for Floor<'_> {
    fn run(&mut self) -> Result<Lap> {
        let Self { rays, level, streams, .. } = *self;
        Lap::of(|| {
            for_each_block(&mut self.folded, BLOCK, |first, folded| {
                let words = bytemuck::cast_slice(&rays[first..first + folded.len()]);
                dispatch!(level, simd => fold(simd, streams, words, folded));
            });
            Ok(())
        })
    }

    fn erase(&mut self) -> Result<()> {
        self.folded.fill(0);
        Ok(())
    }

    fn check(&mut self, _: &Checker) -> Result<Findings> {
        let width = dispatch!(self.level, simd => lanes(simd));
        let wrong = count_wrong(self.rays, width, &self.folded);
        Ok(Findings { checked: self.rays.len(), wrong, ..Findings::default() })
    }
}

fn lanes<S: Simd>(_: S) -> usize {
    S::u32s::LEN
}

#[inline(always)]
fn fold<S: Simd>(simd: S, streams: usize, words: &[u32], folded: &mut [u32]) {
    let (width, groups) = (S::u32s::LEN, folded.len() / S::u32s::LEN);
    let stretch = groups / streams;
    for step in 0..stretch {
        for stream in 0..streams {
            fold_group(simd, stream * stretch + step, words, folded);
        }
    }
    for group in streams * stretch..groups {
        fold_group(simd, group, words, folded);
    }
    for (ray, result) in folded.iter_mut().enumerate().skip(groups * width) {
        *result = fold_column(words, RAY_WORDS * ray, 1);
    }
}

#[inline(always)]
fn fold_group<S: Simd>(simd: S, group: usize, words: &[u32], folded: &mut [u32]) {
    let width = S::u32s::LEN;
    let mut columns = S::u32s::splat(simd, 0);
    for row in words[group * RAY_WORDS * width..][..RAY_WORDS * width].chunks_exact(width) {
        columns ^= S::u32s::from_slice(simd, row);
    }
    columns.store_slice(&mut folded[group * width..][..width]);
}

fn fold_column(words: &[u32], top: usize, width: usize) -> u32 {
    (0..RAY_WORDS).fold(0, |folded, row| folded ^ words[top + row * width])
}

/// Compares `folded` with a plain fold in groups of `width`, and of one after the last whole group.
pub fn count_wrong(rays: &[Ray], width: usize, folded: &[u32]) -> usize {
    let wrong_in = |(rays, folded): (&[Ray], &[u32])| {
        let words = bytemuck::cast_slice(rays);
        let expected = |ray| match rays.len() == width {
            true => fold_column(words, ray, width),
            false => fold_column(words, RAY_WORDS * ray, 1),
        };
        (0..rays.len()).filter(|&ray| folded[ray] != expected(ray)).count()
    };
    rays.par_chunks(width).zip(folded.par_chunks(width)).map(wrong_in).sum()
}

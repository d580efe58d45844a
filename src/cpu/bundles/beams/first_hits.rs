//! A hit or a miss for each ray of a wave, as the words of a [`Hit`].

use fearless_simd::prelude::*;

use super::exact::Verdict;
use crate::cpu::columns::Column;
use crate::scene::{Hit, Sort};

#[derive(Default)]
pub struct FirstHits([Column<u32>; 7]);

impl FirstHits {
    #[inline(always)]
    pub fn get(&self, ray: usize) -> Hit {
        let [a, b, c, d, e, f, g] = &self.0;
        bytemuck::cast([a[ray], b[ray], c[ray], d[ray], e[ray], f[ray], g[ray]])
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, ray: usize, hit: Hit) {
        if Sort::Distance.compare(&hit, &self.get(ray)).is_lt() {
            let words: [u32; 7] = bytemuck::cast(hit);
            self.0.iter_mut().zip(words).for_each(|(column, word)| column[ray] = word);
        }
    }

    #[inline(always)]
    pub(super) fn clear<S: Simd>(&mut self, simd: S, group: usize) {
        for (column, word) in self.0.iter_mut().zip(bytemuck::cast::<_, [u32; 7]>(Hit::MISS)) {
            column.store(group, S::u32s::splat(simd, word));
        }
    }

    /// The shapes and the primitives of a group.
    #[inline(always)]
    pub(super) fn triangles<S: Simd>(&self, simd: S, group: usize) -> [S::u32s; 2] {
        [self.0[1].load(simd, group), self.0[2].load(simd, group)]
    }

    /// Gives some `lanes` of a group their hits.
    #[inline(always)]
    pub(super) fn take<S: Simd>(
        &mut self,
        simd: S,
        group: usize,
        verdict: &Verdict<'_, S>,
        lanes: S::mask32s,
    ) {
        let (Verdict { shape, primitives, crossings, .. }, flags) =
            (verdict, S::u32s::splat(simd, Hit::FOUND));
        let words = [
            crossings.t.to_bits(),
            S::u32s::splat(simd, shape.id),
            *primitives,
            crossings.uv[0].to_bits(),
            crossings.uv[1].to_bits(),
            S::u32s::splat(simd, shape.order.cast_unsigned()),
            crossings.front.select(flags | Hit::FRONT, flags),
        ];
        for (column, word) in self.0.iter_mut().zip(words) {
            column.store(group, lanes.select(word, column.load(simd, group)));
        }
    }
}

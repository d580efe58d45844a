//! Takes a wave through a scene's tree: as packets where that pays, and otherwise as a wavefront.
//! The hits are the same either way.

use fearless_simd::prelude::*;

use super::collect::Collector;
use super::findings::{Findings, Horizons};
use super::packet::{PACKET, Packets};
use super::search::Search;
use super::slabs::Slabs;
use super::visits::{Visits, Wish};
use super::wave::Wave;
use super::wavefront::Wavefront;

#[derive(Default)]
pub struct Traverser<'a> {
    pub wave: Wave,
    horizons: Horizons,
    slabs: Slabs,
    visits: Visits,
    packets: Packets,
    wavefront: Option<Box<Wavefront<'a>>>,
}

impl<'a> Traverser<'a> {
    /// Offers each ray's collector its hits.
    #[inline(always)]
    pub fn traverse<S: Simd>(&mut self, simd: S, search: &Search<'a>, found: &mut [impl Collector]) {
        let Self { wave, horizons, slabs, visits, packets, wavefront } = self;
        let query = (search, Wish::of(&found[0]));
        let findings = &mut Findings::new(wave, horizons, &mut found[..wave.groups * S::f32s::LEN]);
        let (mut apart, size) = (0, PACKET / S::f32s::LEN);
        for first in (0..wave.groups).step_by(size) {
            let mut groups = 0;
            for group in first..wave.groups.min(first + size) {
                groups |= u64::from(wave.t_max.floats(simd, group).simd_ge(0.0).any_true()) << group;
            }
            if groups != 0 && (!search.store.is_deep() || packets.is_worth_trying(simd, wave, groups)) {
                packets.traverse(simd, query, (slabs, visits), findings, groups);
            } else {
                apart |= groups;
            }
        }
        if apart != 0 {
            wavefront.get_or_insert_default().traverse(simd, query, (slabs, visits), findings, apart);
        }
    }
}

//! Takes a wave through a scene's tree: as a packet where that pays, and otherwise as a wavefront.
//! The hits are the same either way.

use std::sync::atomic::{AtomicU32, Ordering};

use fearless_simd::prelude::*;

use super::findings::{Collectors, Findings, Horizons};
use super::packet::Packets;
use super::search::Search;
use super::wave::Wave;
use super::wavefront::{Scratch, Wavefront};
use crate::cancel::Lookout;

pub struct Traverser<'a> {
    pub wave: Wave,
    pub lookout: Lookout<'a>,
    search: Search<'a>,
    horizons: Horizons,
    scratch: Scratch<'a>,
    packets: Packets,
    wavefront: Option<Box<Wavefront<'a>>>,
    rest: &'a AtomicU32,
}

impl<'a> Traverser<'a> {
    /// `rest` is the number of waves that go apart before a packet is tried. It passes from one
    /// traverser of a cast to the next, so that not every block pays for a trial.
    pub fn new(search: Search<'a>, rest: &'a AtomicU32) -> Self {
        Self {
            wave: Wave::default(),
            lookout: search.lookout(),
            search,
            horizons: Horizons::default(),
            scratch: Scratch::default(),
            packets: Packets::new(&search, rest.load(Ordering::Relaxed)),
            wavefront: None,
            rest,
        }
    }

    /// Offers each ray's collector its hits. All queries share one copy of it for each SIMD level.
    #[inline(never)]
    pub fn traverse<S: Simd>(&mut self, simd: S, found: &mut dyn Collectors) {
        let Self { wave, lookout, search, horizons, scratch, packets, wavefront, .. } = self;
        if wave.live.is_empty() || !search.has_tree() {
            return;
        }
        let findings = &mut Findings::new(wave, horizons, found, lookout);
        simd.vectorize(
            #[inline(always)]
            || {
                // Any rays share a lone node, and can go apart in the meshes under it.
                let are_close = search.store.is_deep() && packets.are_worth_trying(simd, wave);
                if are_close || search.nodes.len() == 1 {
                    packets.traverse(simd, search, scratch, findings, are_close);
                } else {
                    wavefront.get_or_insert_default().traverse(simd, search, scratch, findings);
                }
            },
        );
    }
}

impl Drop for Traverser<'_> {
    fn drop(&mut self) {
        self.rest.store(self.packets.rest(), Ordering::Relaxed);
    }
}

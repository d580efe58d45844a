//! What the sure hits on transparent meshes leave of the light of a bundle's rays.

use fearless_simd::prelude::*;

use super::facets::{Facets, Glass};
use super::vectors::LANES;
use crate::cpu::transmission::Dimming;

#[derive(Default)]
pub struct Dimmer {
    /// For each ray that has crossed any, the slot of the last.
    rays: Vec<Option<(u32, Dimming)>>,
    dimmed: Vec<usize>,
}

impl Dimmer {
    /// Takes note of `rays` that surely hit one of a cluster's triangles.
    #[inline(always)]
    pub fn cross<S: Simd>(
        &mut self,
        rays: impl IntoIterator<Item = usize>,
        (slot, glass): (u32, &Glass<'_>),
        (facets, triangle): (&Facets<S>, usize),
    ) {
        for ray in rays {
            if ray >= self.rays.len() {
                self.rays.resize((ray + 1).next_power_of_two(), None);
            }
            let (last, dimming) = self.rays[ray].get_or_insert_with(|| {
                self.dimmed.push(ray);
                (slot, Dimming::NONE)
            });
            if std::mem::replace(last, slot) != slot {
                dimming.leave_body();
            }
            let part = glass.shells.part(facets.indices[triangle % LANES]);
            dimming.cross(glass.transmittance, part, facets.backs >> triangle & 1 == 0);
        }
    }

    /// Each ray that has crossed any, with its share. It then forgets them.
    pub fn drain(&mut self) -> impl Iterator<Item = (usize, f32)> {
        self.dimmed.drain(..).filter_map(|ray| Some((ray, self.rays[ray].take()?.1.share())))
    }
}

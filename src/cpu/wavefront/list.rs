//! Some of a wave's rays, gathered with no branch.

use crate::cpu::columns::WAVE;

pub struct RayList {
    /// With room to write a ray past a whole wave, and then not keep it.
    rays: [u8; 2 * WAVE],
    len: usize,
}

impl Default for RayList {
    fn default() -> Self {
        Self { rays: [0; 2 * WAVE], len: 0 }
    }
}

impl RayList {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> usize {
        self.rays[index % (2 * WAVE)].into()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.rays[..self.len].iter().map(|&ray| usize::from(ray))
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn push_if(&mut self, ray: usize, keeps: bool) {
        self.rays[self.len % (2 * WAVE)] = ray as u8;
        self.len += usize::from(keeps);
    }

    /// Adds the rays from `first` on whose bits are set.
    #[inline(always)]
    pub fn push_lanes(&mut self, first: usize, lanes: usize, bits: u64) {
        (0..lanes).for_each(|lane| self.push_if(first + lane, bits >> lane & 1 != 0));
    }

    #[inline(always)]
    pub fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) {
        for index in 0..std::mem::take(&mut self.len) {
            let ray = self.get(index);
            self.push_if(ray, keeps(ray));
        }
    }
}

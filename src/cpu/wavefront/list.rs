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
    pub fn appender(&mut self) -> Appender<'_> {
        Appender { len: self.len, list: self }
    }

    /// Adds those of some rays that it `keeps`.
    #[inline(always)]
    pub fn extend_with(
        &mut self,
        rays: impl Iterator<Item = usize>,
        keeps: impl Fn(usize) -> bool,
    ) {
        let mut appender = self.appender();
        for ray in rays {
            appender.push_if(ray, keeps(ray));
        }
    }

    #[inline(always)]
    pub fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) {
        let len = std::mem::take(&mut self.len);
        let mut appender = self.appender();
        for index in 0..len {
            let ray = appender.list.get(index);
            appender.push_if(ray, keeps(ray));
        }
    }
}

/// Keeps a list's length in a register while rays are added.
pub struct Appender<'a> {
    list: &'a mut RayList,
    len: usize,
}

impl Appender<'_> {
    #[inline(always)]
    pub fn push_if(&mut self, ray: usize, keeps: bool) {
        self.list.rays[self.len % (2 * WAVE)] = ray as u8;
        self.len += usize::from(keeps);
    }
}

impl Drop for Appender<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.list.len = self.len;
    }
}

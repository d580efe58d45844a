//! The free space of one buffer, which grows on demand up to a ceiling.

use std::ops::Range;

use range_alloc::RangeAllocator;

#[derive(Debug)]
pub struct Heap {
    ranges: RangeAllocator<u64>,
    ceiling: u64,
}

impl Default for Heap {
    fn default() -> Self {
        Self { ranges: RangeAllocator::new(0..0), ceiling: 0 }
    }
}

impl Heap {
    pub fn size(&self) -> u64 {
        self.ranges.initial_range().end
    }

    pub fn ceiling(&self) -> u64 {
        self.ceiling
    }

    /// `None` if it is already more than twice that large.
    pub fn set_ceiling(&mut self, ceiling: u64) -> Option<()> {
        self.ceiling = ceiling;
        (self.size() <= 2 * ceiling).then_some(())
    }

    /// Takes the smallest gap that will do.
    pub fn allocate(&mut self, bytes: u64) -> Option<Range<u64>> {
        if bytes == 0 {
            return Some(0..0);
        }
        self.ranges.allocate_range(bytes).ok().or_else(|| {
            // By a share of its size, since growing copies all that the buffer holds.
            let wanted = self.size() + bytes.max((self.size() / 4).next_multiple_of(256));
            if self.size() < self.ceiling {
                self.ranges.grow_to(wanted.min(self.ceiling));
            }
            self.ranges.allocate_range(bytes).ok()
        })
    }

    pub fn free(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.ranges.free_range(range);
        }
    }
}

//! Arrays that can tell any number of observers what changed, without knowing of them.

use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, Ordering};

/// Each stamp covers this many items, or stamps of the level below.
const FAN_OUT_BITS: usize = 3;
const LEVELS: usize = 6;

/// A revision number that is unique in the process. The default matches no write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Stamp(u64);

impl Stamp {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl From<Stamp> for u64 {
    fn from(stamp: Stamp) -> Self {
        stamp.0
    }
}

/// A tree of stamps over an array's pages: each holds the last write below it.
///
/// Equal stamps mean equal contents, even between clones that have since gone separate ways.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stamps([Vec<Stamp>; LEVELS]);

const fn span_bits(level: usize) -> usize {
    FAN_OUT_BITS * (level + 1)
}

/// A `Vec` whose writes are stamped.
#[derive(Clone, Debug)]
pub(crate) struct Stamped<T> {
    items: Vec<T>,
    stamps: Stamps,
}

impl<T> Default for Stamped<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Stamped<T> {
    fn from(items: Vec<T>) -> Self {
        let stamp = Stamp::new();
        let level = |level: usize| vec![stamp; items.len().div_ceil(1 << span_bits(level))];
        Self { stamps: Stamps(std::array::from_fn(level)), items }
    }
}

impl<T> Deref for Stamped<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> Stamped<T> {
    pub fn edit(&mut self, index: usize) -> &mut T {
        self.edit_as(index, Stamp::new())
    }

    /// Many writes are quicker under one `stamp`. Nothing may copy or observe the array between them.
    #[inline]
    pub fn edit_as(&mut self, index: usize, stamp: Stamp) -> &mut T {
        for (level, stamps) in self.stamps.0.iter_mut().enumerate() {
            match stamps.get_mut(index >> span_bits(level)) {
                // The levels above already have it, or a newer one.
                Some(old) if *old == stamp => break,
                Some(old) => *old = stamp,
                None => stamps.push(stamp),
            }
        }
        &mut self.items[index]
    }

    /// Overwrites item `index`, or appends if that is the length.
    pub fn put(&mut self, index: usize, item: T) {
        if index == self.items.len() {
            self.items.push(item);
            self.edit(index);
        } else {
            *self.edit(index) = item;
        }
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.edit(index);
        // A copy that is shorter must not look the same as one that still has the last item.
        self.edit(self.items.len() - 1);
        self.items.swap_remove(index);
    }

    /// The ranges that differ from what `seen` describes, which is then brought up to date.
    ///
    /// The time taken follows the size of the change, not of the array.
    #[cfg_attr(not(own_device), allow(dead_code, reason = "only a device needs it"))]
    pub fn changes(&self, seen: &mut Stamps) -> Vec<Range<usize>> {
        for (seen, stamps) in seen.0.iter_mut().zip(&self.stamps.0) {
            seen.resize(stamps.len(), Stamp::default());
        }
        let mut ranges = Vec::new();
        self.compare(LEVELS - 1, 0..usize::MAX, seen, &mut ranges);
        ranges
    }

    fn compare(
        &self,
        level: usize,
        span: Range<usize>,
        seen: &mut Stamps,
        out: &mut Vec<Range<usize>>,
    ) {
        let stamps = &self.stamps.0[level];
        for (index, &stamp) in stamps.iter().enumerate().take(span.end).skip(span.start) {
            if std::mem::replace(&mut seen.0[level][index], stamp) == stamp {
                continue;
            }
            let below = index << FAN_OUT_BITS..(index + 1) << FAN_OUT_BITS;
            if level > 0 {
                self.compare(level - 1, below, seen, out);
            } else if below.start < self.len() {
                let end = below.end.min(self.len());
                match out.last_mut() {
                    Some(last) if last.end == below.start => last.end = end,
                    _ => out.push(below.start..end),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_write_changes_one_page() {
        let (mut array, mut seen) = (Stamped::from(vec![0; 100_000]), Stamps::default());
        assert_eq!(array.changes(&mut seen), vec![0..100_000; 1]);
        assert!(array.changes(&mut seen).is_empty());
        *array.edit(54_321) = 1;
        assert_eq!(array.changes(&mut seen), vec![54_320..54_328; 1]);
    }

    #[test]
    fn a_copy_follows_any_of_several_diverging_clones() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut arrays = vec![Stamped::<u32>::default(); 3];
        let (mut copy, mut seen) = (Vec::new(), Stamps::default());
        for _ in 0..20_000 {
            let (which, other) = (random.usize(..3), random.usize(..3));
            let len = arrays[which].len();
            match random.u8(..20) {
                0 => arrays[which] = arrays[other].clone(),
                1..6 if len > 0 => arrays[which].swap_remove(random.usize(..len)),
                6..10 => arrays[which].put(random.usize(..=len), random.u32(..)),
                _ => arrays[which].put(len, random.u32(..)),
            }
            let array = &arrays[other];
            copy.resize(array.len(), 0);
            for range in array.changes(&mut seen) {
                copy[range.clone()].copy_from_slice(&array[range]);
            }
            assert_eq!(copy, **array);
        }
    }
}

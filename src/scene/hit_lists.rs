use std::collections::TryReserveError;
use std::iter::FusedIterator;
use std::ops::{Index, Range};

use rayon::prelude::*;

use super::Hit;
use crate::blocks::{HAS_THREADS, map_tasks};
use crate::error::{Error, Result};

/// Every hit of every ray in a batch: one sorted list for each ray, all in one allocation.
///
/// Index it by ray, which panics past the last one, or iterate over the lists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HitLists {
    hits: Vec<Hit>,
    /// Where each ray's list ends in `hits`.
    ends: Vec<usize>,
    truncated: Vec<bool>,
}

impl HitLists {
    /// Lists for no rays.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the list of the next ray, and whether `max_hits` cut it short.
    #[inline]
    pub fn push(&mut self, hits: &[Hit], truncated: bool) {
        self.hits.extend_from_slice(hits);
        self.ends.push(self.hits.len());
        self.truncated.push(truncated);
    }

    /// The number of rays.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no rays.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The hits of one ray, or `None` past the last ray.
    pub fn get(&self, ray: usize) -> Option<&[Hit]> {
        (ray < self.len()).then(|| &self[ray])
    }

    /// Each ray's hits, in the order of the rays.
    pub fn iter(&self) -> HitListsIter<'_> {
        HitListsIter { lists: self, rays: 0..self.len() }
    }

    /// All the hits, ray after ray.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    pub(crate) fn hits_mut(&mut self) -> &mut [Hit] {
        &mut self.hits
    }

    /// Whether `max_hits` cut hits from this ray's list.
    pub fn is_truncated(&self, ray: usize) -> bool {
        self.truncated.get(ray).is_some_and(|&truncated| truncated)
    }

    /// Where a ray's list lies in [`HitLists::hits`].
    #[inline]
    pub(crate) fn place(&self, ray: usize) -> Range<usize> {
        let start = if ray == 0 { 0 } else { self.ends[ray - 1] };
        start..self.ends[ray]
    }

    /// Makes room for that many more hits.
    #[inline]
    pub(crate) fn reserve_hits(&mut self, hits: usize) -> Result<()> {
        // Doubling may not fit where the hits themselves do.
        let reserved = self.hits.try_reserve(hits).or_else(|_| self.hits.try_reserve_exact(hits));
        reserved.map_err(|_| Error::no_room_for(self.hits.len() + hits))
    }

    /// Adds the lists that `other` has for `rays`.
    pub(crate) fn append_from(&mut self, other: &Self, mut rays: Range<usize>) -> Result<()> {
        rays.try_for_each(|ray| {
            self.reserve_hits(other[ray].len())
                .map(|()| self.push(&other[ray], other.truncated[ray]))
        })
    }

    /// Adds the lists of several parts that were each cast in another order.
    pub(crate) fn append_shuffled(&mut self, parts: &[ShuffledLists]) -> Result<()> {
        let size = |part: &ShuffledLists| PartSize {
            rays: part.places.len(),
            hits: part.lists.hits.len(),
        };
        self.append_parts(&parts.iter().map(size).collect::<Vec<_>>(), |part| {
            let ShuffledLists { lists, places } = &parts[part];
            places.iter().map(|&place| (&lists[place as usize], lists.truncated[place as usize]))
        })
    }

    /// Adds each list that `lists_of` gives for each part, with whether it was cut. All threads
    /// share the parts, unless there is only one.
    pub(crate) fn append_parts<'a, Lists: Iterator<Item = (&'a [Hit], bool)>>(
        &mut self,
        sizes: &[PartSize],
        lists_of: impl Fn(usize) -> Lists + Sync,
    ) -> Result<()> {
        let hits = sizes.iter().map(|size| size.hits).sum();
        self.reserve_hits(hits)?;
        if let [_] = sizes {
            lists_of(0).for_each(|(list, truncated)| self.push(list, truncated));
            return Ok(());
        }
        let (mut base, first_ray) = (self.hits.len(), self.len());
        let rays = sizes.iter().map(|size| size.rays).sum();
        lengthen(&mut self.hits, hits, Hit::MISS);
        lengthen(&mut self.ends, rays, 0);
        lengthen(&mut self.truncated, rays, false);

        let mut rest =
            (&mut self.hits[base..], &mut self.ends[first_ray..], &mut self.truncated[first_ray..]);
        let mut places = Vec::with_capacity(sizes.len());
        for size in sizes {
            let (hits, later_hits) = rest.0.split_at_mut(size.hits);
            let (ends, later_ends) = rest.1.split_at_mut(size.rays);
            let (truncated, later_truncated) = rest.2.split_at_mut(size.rays);
            places.push((places.len(), base, hits, ends, truncated));
            (rest, base) = ((later_hits, later_ends, later_truncated), base + size.hits);
        }
        map_tasks(places, |(part, base, hits, ends, truncated)| {
            let mut end = 0;
            for (ray, (list, is_truncated)) in lists_of(part).enumerate() {
                hits[end..][..list.len()].copy_from_slice(list);
                end += list.len();
                (ends[ray], truncated[ray]) = (base + end, is_truncated);
            }
        });
        Ok(())
    }

    /// Makes room for the lists of that many more rays, though not for their hits.
    pub(crate) fn try_reserve_rays(&mut self, rays: usize) -> Result<(), TryReserveError> {
        self.ends.try_reserve(rays)?;
        self.truncated.try_reserve(rays)
    }

    pub(crate) fn clear(&mut self) {
        self.hits.clear();
        self.ends.clear();
        self.truncated.clear();
    }
}

/// Adds `len` items on all threads, which so share the cost of touching new memory.
fn lengthen<T: Clone + Send>(items: &mut Vec<T>, len: usize, item: T) {
    if !HAS_THREADS {
        return items.resize(items.len() + len, item);
    }
    items.par_extend(rayon::iter::repeat_n(item, len).with_min_len((1 << 18) / size_of::<T>()));
}

/// How much some consecutive rays add to [`HitLists`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PartSize {
    pub rays: usize,
    pub hits: usize,
}

/// The lists of some rays, which were cast in another order.
#[derive(Clone, Debug, Default)]
pub(crate) struct ShuffledLists {
    pub lists: HitLists,
    /// For each ray, the index of its list.
    pub places: Vec<u32>,
}

impl Index<usize> for HitLists {
    type Output = [Hit];

    #[inline]
    fn index(&self, ray: usize) -> &[Hit] {
        &self.hits[self.place(ray)]
    }
}

impl<'a> IntoIterator for &'a HitLists {
    type Item = &'a [Hit];
    type IntoIter = HitListsIter<'a>;

    fn into_iter(self) -> HitListsIter<'a> {
        self.iter()
    }
}

/// Each ray's hits in turn, from [`HitLists::iter`].
#[derive(Clone, Debug)]
#[must_use]
pub struct HitListsIter<'a> {
    lists: &'a HitLists,
    rays: Range<usize>,
}

impl<'a> Iterator for HitListsIter<'a> {
    type Item = &'a [Hit];

    #[inline]
    fn next(&mut self) -> Option<&'a [Hit]> {
        self.rays.next().map(|ray| &self.lists[ray])
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.rays.size_hint()
    }
}

impl ExactSizeIterator for HitListsIter<'_> {}

impl FusedIterator for HitListsIter<'_> {}

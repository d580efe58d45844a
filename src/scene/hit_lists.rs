use std::collections::TryReserveError;
use std::iter::FusedIterator;
use std::ops::{Index, Range};

use rayon::prelude::*;

use super::Hit;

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

    /// Whether `max_hits` cut hits from this ray's list.
    pub fn is_truncated(&self, ray: usize) -> bool {
        self.truncated.get(ray).is_some_and(|&truncated| truncated)
    }

    /// Adds the lists of several parts, each of which is copied by a thread of its own.
    pub(crate) fn append_shuffled(&mut self, parts: &[ShuffledLists]) {
        let (mut base, first_ray) = (self.hits.len(), self.len());
        let hit_count = parts.iter().map(|part| part.lists.hits.len()).sum();
        let ray_count = first_ray + parts.iter().map(|part| part.places.len()).sum::<usize>();
        self.hits.par_extend(rayon::iter::repeat_n(Hit::MISS, hit_count).with_min_len(1 << 14));
        self.ends.resize(ray_count, 0);
        self.truncated.resize(ray_count, false);

        let mut rest =
            (&mut self.hits[base..], &mut self.ends[first_ray..], &mut self.truncated[first_ray..]);
        rayon::in_place_scope(|scope| {
            for ShuffledLists { lists, places } in parts {
                let (hits, later_hits) = rest.0.split_at_mut(lists.hits.len());
                let (ends, later_ends) = rest.1.split_at_mut(places.len());
                let (truncated, later_truncated) = rest.2.split_at_mut(places.len());
                scope.spawn(move |_| {
                    let mut end = 0;
                    for (ray, place) in places.iter().map(|&place| place as usize).enumerate() {
                        let list = &lists[place];
                        hits[end..][..list.len()].copy_from_slice(list);
                        end += list.len();
                        (ends[ray], truncated[ray]) = (base + end, lists.truncated[place]);
                    }
                });
                rest = (later_hits, later_ends, later_truncated);
                base += lists.hits.len();
            }
        });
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
        let start = if ray == 0 { 0 } else { self.ends[ray - 1] };
        &self.hits[start..self.ends[ray]]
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

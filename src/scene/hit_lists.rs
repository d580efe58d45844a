use std::ops::Index;

use super::Hit;

/// Every hit of every ray in a batch: one sorted list for each ray, all in one allocation.
///
/// Index it by ray, or iterate over the lists.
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
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Hit]> {
        (0..self.len()).map(|ray| &self[ray])
    }

    /// All the hits, ray after ray.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// Whether `max_hits` cut hits from this ray's list.
    pub fn is_truncated(&self, ray: usize) -> bool {
        self.truncated.get(ray).is_some_and(|&truncated| truncated)
    }

    /// Adds the lists of the rays that follow.
    pub(crate) fn append(&mut self, other: &Self) {
        let base = self.hits.len();
        self.hits.extend_from_slice(&other.hits);
        self.ends.extend(other.ends.iter().map(|end| base + end));
        self.truncated.extend_from_slice(&other.truncated);
    }

    pub(crate) fn clear(&mut self) {
        self.hits.clear();
        self.ends.clear();
        self.truncated.clear();
    }
}

impl Index<usize> for HitLists {
    type Output = [Hit];

    #[inline]
    fn index(&self, ray: usize) -> &[Hit] {
        let start = if ray == 0 { 0 } else { self.ends[ray - 1] };
        &self.hits[start..self.ends[ray]]
    }
}

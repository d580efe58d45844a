//! Vertices at the precision that they were given in.

use std::fmt;

use super::vectors::Vectors;
use crate::geometry::double::{Vector, narrow, widen};
use crate::stop::{Cancelled, Stop};

#[derive(Clone)]
pub enum Vertices {
    Single(Vec<[f32; 3]>),
    Double(Vec<Vector>),
}

/// The first axis on which a vertex is not finite as an f32.
#[inline]
pub fn non_finite_axis(vertex: Vector) -> Option<usize> {
    vertex.iter().position(|&value| !(value as f32).is_finite())
}

impl Vertices {
    pub fn of(vectors: &dyn Vectors) -> Self {
        let all = (0..vectors.count()).map(|row| vectors.vector(row));
        if vectors.is_single() {
            Self::Single(all.map(narrow).collect())
        } else {
            Self::Double(all.collect())
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Single(all) => all.len(),
            Self::Double(all) => all.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: u32) -> Vector {
        match self {
            Self::Single(all) => widen(all[index as usize]),
            Self::Double(all) => all[index as usize],
        }
    }

    #[inline]
    pub fn push(&mut self, vertex: Vector) {
        match self {
            Self::Single(all) => all.push(vertex.map(|value| value as f32)),
            Self::Double(all) => all.push(vertex),
        }
    }

    pub fn with_capacity(is_double: bool, capacity: usize) -> Self {
        match is_double {
            true => Self::Double(Vec::with_capacity(capacity)),
            false => Self::Single(Vec::with_capacity(capacity)),
        }
    }

    fn is_finite(&self, index: u32) -> bool {
        non_finite_axis(self.get(index)).is_none()
    }

    pub fn non_finite(&self, stop: Stop<'_>) -> Result<Vec<u32>, Cancelled> {
        let mut found = Vec::new();
        for run in stop.ranges(self.len()) {
            found.extend(run?.map(|it| it as u32).filter(|&it| !self.is_finite(it)));
        }
        Ok(found)
    }

    pub fn copied(&self, stop: Stop<'_>) -> Result<Self, Cancelled> {
        Ok(match self {
            Self::Single(all) => Self::Single(stop.map(all, |&it| it)?),
            Self::Double(all) => Self::Double(stop.map(all, |&it| it)?),
        })
    }

    /// Zeroes the non-finite vertices, which a mesh would refuse, or returns one that is in use.
    pub fn clear_non_finite(
        &mut self,
        triangles: &[[u32; 3]],
        stop: Stop<'_>,
    ) -> Result<Option<u32>, Cancelled> {
        let (bad, corners) = (self.non_finite(stop)?, triangles.as_flattened());
        if bad.is_empty() {
            return Ok(None);
        }
        if let Some(at) = stop.position(corners, |&it| !self.is_finite(it))? {
            return Ok(Some(corners[at]));
        }
        for index in bad {
            match self {
                Self::Single(all) => all[index as usize] = [0.0; 3],
                Self::Double(all) => all[index as usize] = [0.0; 3],
            }
        }
        Ok(None)
    }
}

impl fmt::Debug for Vertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Vertices").field(&self.len()).finish()
    }
}

/// Renumbers `corners` to count only the vertices that they use, and returns those in order.
pub fn compact(corners: &mut [u32], stop: Stop<'_>) -> Result<Vec<u32>, Cancelled> {
    let (mut low, mut high) = (u32::MAX, 0);
    for run in stop.runs(corners) {
        (low, high) = run?.iter().fold((low, high), |(low, high), &it| (low.min(it), high.max(it)));
    }
    let span = high.saturating_sub(low) as usize;
    // A sort cannot be stopped, but a table for a few corners could be far longer than they are.
    if span / 64 >= corners.len() {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        for corner in corners {
            *corner = used.partition_point(|index| index < corner) as u32;
        }
        return Ok(used);
    }
    let place = |corner: u32| ((corner - low) as usize / 64, 1_u64 << ((corner - low) % 64));
    // For each 64 vertices, which are in use, and how many before them are.
    let (mut table, mut used) = (vec![(0_u64, 0_u32); span / 64 + 1], Vec::new());
    for run in stop.runs(corners) {
        run?.iter().map(|&it| place(it)).for_each(|(word, bit)| table[word].0 |= bit);
    }
    for (word, (bits, before)) in table.iter_mut().enumerate() {
        stop.check_at(64 * word)?;
        *before = used.len() as u32;
        used.extend(
            (0..64).filter(|it| *bits >> it & 1 != 0).map(|it| low + 64 * word as u32 + it),
        );
    }
    for run in stop.ranges(corners.len()) {
        for corner in &mut corners[run?] {
            let (word, bit) = place(*corner);
            *corner = table[word].1 + (table[word].0 & (bit - 1)).count_ones();
        }
    }
    Ok(used)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn corners_keep_their_vertices_however_far_apart_those_are() {
        let mut random = fastrand::Rng::with_seed(7);
        for (count, range) in
            [(0, 0..=0), (900, 70..=700), (900, 5..=u32::MAX), (9, u32::MAX - 99..=u32::MAX)]
        {
            let given = Vec::from_iter((0..count).map(|_| random.u32(range.clone())));
            let mut corners = given.clone();
            let used = compact(&mut corners, Stop::NEVER).unwrap();
            assert!(used.iter().eq(std::collections::BTreeSet::from_iter(&given)));
            assert!(corners.iter().map(|&it| used[it as usize]).eq(given));
        }
    }
}

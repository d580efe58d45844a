//! Vertices at the precision that they were given in.

use std::fmt;

use super::vectors::Vectors;
use crate::geometry::double::{Vector, narrow, widen};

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

    /// Zeroes the non-finite vertices, which a mesh would refuse, or returns one that is in use.
    pub fn clear_non_finite(&mut self, triangles: &[[u32; 3]]) -> Result<(), u32> {
        let is_bad = |index: &u32| non_finite_axis(self.get(*index)).is_some();
        let bad: Vec<u32> = (0..self.len() as u32).filter(is_bad).collect();
        if bad.is_empty() {
            return Ok(());
        }
        if let Some(index) = triangles.as_flattened().iter().copied().find(is_bad) {
            return Err(index);
        }
        for index in bad {
            match self {
                Self::Single(all) => all[index as usize] = [0.0; 3],
                Self::Double(all) => all[index as usize] = [0.0; 3],
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Vertices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Vertices").field(&self.len()).finish()
    }
}

/// Renumbers `corners` to count only the vertices that they use, and returns those in order.
pub fn compact(corners: &mut [u32]) -> Vec<u32> {
    let mut used = corners.to_vec();
    used.sort_unstable();
    used.dedup();
    for corner in corners {
        *corner = used.partition_point(|index| index < corner) as u32;
    }
    used
}

//! A grid of heights as a mesh that stores no triangles, and hardly any tree. Twin of
//! `shaders/field.wgsl`.
//!
//! A vertex is made from its row and column alone, so every triangle that shares it has its bits.

mod pyramid;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use super::{Packs, TrianglePack};
use crate::error::Flaw;
use crate::stop::{Cancelled, Stop};
pub(crate) use pyramid::{Layout, Spans, split};

/// Up to this, neighbouring columns are well apart in f32.
pub const LONGEST_SIDE: usize = 1 << 20;
/// Links then fit in 30 bits.
pub const MOST_SAMPLES: usize = 1 << 29;
/// Coordinates stay below this. Rasters mark missing data by numbers beyond it.
pub const LARGEST: f32 = 1e30;

pub(crate) struct Field {
    pub layout: Layout,
    /// Row by row.
    heights: Vec<f32>,
    /// Those of each node above the lowest, level by level.
    spans: Vec<Spans>,
}

impl Field {
    pub fn new(
        heights: Vec<f32>,
        columns: usize,
        spacing: [f32; 2],
        stop: Stop<'_>,
    ) -> Result<Self, Flaw> {
        let rows = heights.len().checked_div(columns).unwrap_or(0);
        if rows * columns != heights.len() {
            let problem = format!("has {} items; use whole rows of {columns}", heights.len());
            return Err(Flaw::new("heights", problem));
        }
        let size = Self::check_size(rows, columns)?;
        for (step, samples) in spacing.into_iter().zip(size) {
            if !step.is_normal() || step.abs() * samples as f32 > LARGEST {
                let problem = format!("is {spacing:?}; use finite steps that are not 0");
                return Err(Flaw::new("spacing", problem));
            }
        }
        if let Some(at) = stop.position(&heights, |height| height.abs() > LARGEST)? {
            let (height, row, column) = (heights[at], at / columns, at % columns);
            let problem =
                format!("holds {height:e} in row {row}, column {column}; use NaN for missing data");
            return Err(Flaw::new("heights", problem));
        }
        Ok(Self::build(Layout::new(size, spacing), heights, stop)?)
    }

    fn build(layout: Layout, heights: Vec<f32>, stop: Stop<'_>) -> Result<Self, Cancelled> {
        let mut field = Self { layout, heights, spans: Vec::new() };
        field.heights.shrink_to_fit();
        field.spans = field.pyramid(stop)?;
        Ok(field)
    }

    /// Returns the columns and the rows.
    pub fn check_size(rows: usize, columns: usize) -> Result<[u32; 2], Flaw> {
        let problem = if rows.min(columns) < 2 {
            format!("is {rows} × {columns}, which has no cell; use at least 2 rows and 2 columns")
        } else if rows.max(columns) > LONGEST_SIDE || rows.saturating_mul(columns) > MOST_SAMPLES {
            format!(
                "is {rows} × {columns}; cut it into tiles of at most {MOST_SAMPLES} samples, and {LONGEST_SIDE} a side"
            )
        } else {
            return Ok([columns as u32, rows as u32]);
        };
        Err(Flaw::new("heights", problem))
    }

    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The same with every height 0, and the same holes.
    pub fn flattened(&self, stop: Stop<'_>) -> Result<Self, Cancelled> {
        Self::build(self.layout, stop.map(&self.heights, |height| height * 0.0)?, stop)
    }

    /// What a device holds beside its trees, and beside its triangles.
    pub fn device_arrays(&self) -> [[&[u8]; 2]; 2] {
        let (spans, heights) =
            (bytemuck::cast_slice(&self.spans), bytemuck::cast_slice(&self.heights));
        [[bytemuck::bytes_of(&self.layout), spans], [heights, &[]]]
    }

    /// Holes count too.
    pub fn triangle_count(&self) -> usize {
        2 * (self.layout.columns as usize - 1) * (self.layout.rows as usize - 1)
    }

    pub fn vertices(&self) -> impl Iterator<Item = [f32; 3]> {
        (0..self.heights.len() as u32).map(|index| self.vertex(index))
    }

    /// The vertex of the sample with this index.
    #[inline]
    fn vertex(&self, index: u32) -> [f32; 3] {
        let Layout { columns, spacing: [sx, sy], .. } = self.layout;
        [(index % columns) as f32 * sx, (index / columns) as f32 * sy, self.heights[index as usize]]
    }

    /// The indices of a triangle's samples.
    #[inline]
    pub fn triangle(&self, triangle: u32) -> [u32; 3] {
        let (cell, columns) = (triangle / 2, self.layout.columns);
        let first = cell + cell / (columns - 1);
        let [b, c] = [[1, columns + 1], [columns + 1, columns]][triangle as usize % 2];
        if self.layout.is_mirrored() { [0, c, b] } else { [0, b, c] }.map(|step| first + step)
    }

    /// `None` for a hole, or beyond the last.
    #[inline]
    pub fn corners(&self, triangle: u32) -> Option<[[f32; 3]; 3]> {
        let is_within = (triangle as usize) < self.triangle_count();
        let corners = is_within.then(|| self.triangle(triangle))?.map(|it| self.vertex(it));
        corners.iter().all(|[_, _, height]| !height.is_nan()).then_some(corners)
    }

    /// The triangles of some cells of one row, but for holes and what lies beyond the border.
    pub fn triangles_in(&self, row: u32, cells: std::ops::Range<u32>) -> impl Iterator<Item = u32> {
        let width = self.layout.columns - 1;
        let [start, end] = [cells.start, cells.end].map(|it| 2 * (row * width + it.min(width)));
        (start..end).filter(|&triangle| self.corners(triangle).is_some())
    }

    /// So many heights of a row, from the sample with this index.
    #[inline(always)]
    fn run<const N: usize>(&self, first: u32) -> [f32; N] {
        *self.heights[first as usize..].first_chunk().expect("the run lies within its row")
    }

    /// A pack at a border or a hole. The tree leads only to those that have a triangle.
    #[cold]
    fn ragged_pack(&self, [row, column]: [u32; 2]) -> TrianglePack {
        let mut indices = [TrianglePack::UNUSED; 4];
        indices
            .iter_mut()
            .zip(self.triangles_in(row, column..column + 2))
            .for_each(|(a, b)| *a = b);
        TrianglePack::new(indices, |triangle| self.corners(triangle).expect("it is no hole"))
    }
}

/// A pack is two cells of a row.
impl<'a> Packs<'a> for &'a Field {
    #[inline(always)]
    fn pack(self, index: u32) -> Cow<'a, TrianglePack> {
        let Layout { columns, spacing: [sx, sy], .. } = self.layout;
        let place @ [row, column] = self.layout.place(index);
        if column + 2 >= columns {
            return Cow::Owned(self.ragged_pack(place));
        }
        let first = row * columns + column;
        let ([h0, h1, h2], [k0, k1, k2]) = (self.run(first), self.run(first + columns));
        if ((h0 + k0) + (h1 + k1) + (h2 + k2)).is_nan() {
            return Cow::Owned(self.ragged_pack(place));
        }
        let along = |start: u32, [a, b, c, d]: [f32; 4], step: f32| {
            let start = start.cast_signed() as f32;
            [(start + a) * step, (start + b) * step, (start + c) * step, (start + d) * step]
        };
        let corner = |x, y, z| [along(column, x, sx), along(row, y, sy), z];
        let a = corner([0.0, 0.0, 1.0, 1.0], [0.0; 4], [h0, h0, h1, h1]);
        let b = corner([1.0, 1.0, 2.0, 2.0], [0.0, 1.0, 0.0, 1.0], [h1, k1, h2, k2]);
        let c = corner([1.0, 0.0, 2.0, 1.0], [1.0; 4], [k1, k0, k2, k1]);
        let triangle = 2 * (first - row);
        Cow::Owned(TrianglePack {
            corners: if self.layout.is_mirrored() { [a, c, b] } else { [a, b, c] },
            indices: [triangle, triangle | 1, triangle.wrapping_add(2), triangle.wrapping_add(3)],
        })
    }
}

/// It stands in a column's unused places, and is never traversed.
impl Default for &Field {
    fn default() -> Self {
        static NONE: Field = Field { layout: Layout::NONE, heights: Vec::new(), spans: Vec::new() };
        &NONE
    }
}

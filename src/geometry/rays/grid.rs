//! Points that are made from their numbers. Twin of `cell_centre` in `shaders/ray_gen.wgsl`.

use std::array::from_fn;
use std::ops::Range;

use super::{RayGen, Rays};
use crate::error::{Flaw, Result};
use crate::geometry::double::{self, Vector, narrow};

/// The centres of the cells of a box. It stands in for [`Positions`](crate::Positions), and its points
/// are never stored.
///
/// Cell (i, j, k) has the number (i·ny + j)·nz + k, as in an array of shape (nx, ny, nz).
///
/// ```
/// use planecast::{Caster, Collider, Grid, Scene, Transform, ask};
///
/// let mut scene = Scene::new();
/// scene.add(Collider::Sphere { radius: 1.0 }.placed(Transform::IDENTITY))?;
/// let grid = Grid::new([-3.0, -1.0, -1.0], [3.0, 1.0, 1.0], [3, 1, 1])?;
/// assert_eq!(*Caster::new()?.cast(&scene, ask::SignedDistances::new(), &grid)?, [1.0, -1.0, 1.0]);
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    low: Vector,
    high: Vector,
    shape: [usize; 3],
    /// What its points are measured from when they are rounded.
    zero: Vector,
}

impl Grid {
    /// The most cells along one axis. f32 could not tell many more apart.
    pub const MAX_SIDE: usize = 1 << 22;
    /// The most cells in all.
    pub const MAX_CELLS: u64 = 1 << 40;

    /// The box from `low` to `high`, with `shape` cells along x, y and z. For a slice, give an axis one
    /// cell and the same value in both corners.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if it is empty, reversed, not finite or too large.
    pub fn new(low: [f64; 3], high: [f64; 3], shape: [usize; 3]) -> Result<Self> {
        let cells = shape.iter().try_fold(1_usize, |all, &it| all.checked_mul(it));
        let is_backwards = |i: usize| high[i] < low[i] || (high[i] == low[i] && shape[i] > 1);
        let mut corners = [("low", low), ("high", high)].into_iter();
        let flaw = if let Some((name, corner)) =
            corners.find(|it| !narrow(it.1).iter().all(|value| value.is_finite()))
        {
            Flaw::new(name, format!("is {corner:?}; use finite numbers"))
        } else if shape.contains(&0) {
            Flaw::new("shape", format!("is {shape:?}; use at least one cell on each axis"))
        } else if (0..3).any(is_backwards) {
            Flaw::new("high", format!("is {high:?}; put it above `low`, {low:?}, on each axis"))
        } else if shape.iter().any(|&it| it > Self::MAX_SIDE)
            || cells.is_none_or(|it| it as u64 > Self::MAX_CELLS)
        {
            let most = Self::MAX_CELLS.min(usize::MAX as u64);
            let limits = format!("{} cells on an axis and {most} in all", Self::MAX_SIDE);
            Flaw::new("shape", format!("is {shape:?}, too large to index; use at most {limits}"))
        } else {
            return Ok(Self { low, high, shape, zero: [0.0; 3] });
        };
        Err(flaw.of("grid"))
    }

    /// The number of cells along each axis.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The number of cells.
    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    /// The centre of the cell with this number.
    #[inline]
    pub fn centre(&self, number: usize) -> [f64; 3] {
        let cell = self.cell(number);
        from_fn(|axis| self.coordinate(axis, cell[axis]))
    }

    #[inline]
    pub(crate) fn cell(&self, number: usize) -> [usize; 3] {
        let [_, rows, layers] = self.shape;
        [number / layers / rows, number / layers % rows, number % layers]
    }

    #[inline]
    pub(crate) fn coordinate(&self, axis: usize, index: usize) -> f64 {
        let (low, high) = (self.low[axis], self.high[axis]);
        low + (index as f64 + 0.5) * (high - low) / self.shape[axis] as f64 - self.zero[axis]
    }

    pub(crate) fn corners(&self) -> [Vector; 2] {
        [self.low, self.high].map(|it| double::sub(it, self.zero))
    }

    pub(crate) fn measured_from(self, zero: Vector) -> Self {
        Self { zero, ..self }
    }
}

/// Some consecutive cells.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    pub grid: &'a Grid,
    pub start: usize,
    pub len: usize,
}

impl Cells<'_> {
    #[inline]
    pub fn point(&self, index: usize) -> [f32; 3] {
        narrow(self.grid.centre(self.start + index))
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start, len: range.len(), ..*self }
    }
}

impl<'a> From<&'a Grid> for Rays<'a> {
    fn from(grid: &'a Grid) -> Self {
        Self::new(RayGen::Cells(Cells { grid, start: 0, len: grid.cells() }))
    }
}

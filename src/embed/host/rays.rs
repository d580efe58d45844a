//! Rays and options that only a host asks for.

use std::ops::Range;

use super::embed::DeviceRays;
use super::embed::buffers::invalid;
use super::embed::inputs::{DeviceRayGen, Proof, WORD};
use super::wgpu;
use crate::error::Result;
use crate::geometry::{Camera, Cells, Grid, PixelGrid};

impl<'a> DeviceRays<'a> {
    /// One screen point, such as the cursor. It needs no buffer.
    pub fn point(camera: &'a Camera, point: impl Into<[f32; 2]>) -> Self {
        let top_left = point.into().map(|value| value * camera.lens.scale_factor);
        Self::grid(camera, PixelGrid { top_left, row_step: 0.0, columns: 1, start: 0, len: 1 })
    }

    /// The centre of each physical pixel: top row first, left to right.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for the overlay camera, which has no viewport.
    pub fn pixels(camera: &'a Camera) -> Result<Self> {
        Ok(Self::grid(camera, camera.pixel_grid()?))
    }

    /// Some rows of [`DeviceRays::pixels`], counted from the top, so that a heavy picture can be
    /// spread over several submits. The first of these pixels gets the first result.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) for the overlay camera, and for rows that the
    /// viewport does not have.
    pub fn pixel_rows(camera: &'a Camera, rows: Range<u32>) -> Result<Self> {
        let grid = camera.pixel_grid()?;
        let height = grid.len / grid.columns;
        if rows.start > rows.end || rows.end > height {
            return Err(invalid("rows", format!("are {rows:?}; use a range within 0..{height}")));
        }
        let [start, end] = [rows.start, rows.end].map(|row| (row * grid.columns) as usize);
        Ok(Self::grid(camera, grid.slice(start..end)))
    }

    /// The centres of a grid's cells, in order. They need no buffer.
    pub fn cells(grid: &'a Grid) -> Self {
        Self::new(DeviceRayGen::Cells(Cells { grid, start: 0, len: grid.cells() }))
    }

    /// Every origin with every direction, as [`Rays::fan`](crate::Rays::fan) has them.
    ///
    /// `origins` holds [`FanOrigin`](crate::FanOrigin)s of 48 bytes, and `directions` holds what
    /// [`FanDirections::as_raw`](crate::FanDirections::as_raw) gives: 16 bytes each, with finite
    /// weights. A workgroup takes 8 consecutive origins along 8 consecutive directions, so it is
    /// quickest if neighbours in each buffer are alike.
    pub fn fan(origins: wgpu::BufferSlice<'a>, directions: wgpu::BufferSlice<'a>) -> Self {
        Self::new(DeviceRayGen::Fan { origins, directions, grid: None })
    }

    /// Has `nearest` or `all` also write three f32s for each place in its `hits`: the unit normal of
    /// the front face, in the world. The nearest hit's is zeros for a miss.
    ///
    /// For a sphere cast, a closest point or an overlap, it is the way from the surface to the centre.
    pub fn with_normals(mut self, normals: wgpu::BufferSlice<'a>) -> Self {
        self.normals = Some(normals);
        self
    }

    /// Casts no more rays than the u32 at `offset` in `buffer` says when the cast runs. The
    /// results of later rays are left as they were.
    ///
    /// The buffer needs `COPY_SRC` usage.
    pub fn with_count_from(mut self, buffer: &'a wgpu::Buffer, offset: u64) -> Self {
        self.count = Some((buffer, offset));
        self
    }

    /// Has the kernels prove that they ran. After the cast, the u32 at `offset` in `buffer` is
    /// `serial` only if every workgroup ran to its end. If it is not, the results may be older ones.
    ///
    /// A driver may skip or kill a dispatch and report nothing, as Metal's watchdog does. Give each
    /// cast a higher `serial` than the last, starting from 1. The buffer needs `COPY_DST` usage, and
    /// may be the one that holds the results.
    pub fn with_proof(self, buffer: &'a wgpu::Buffer, offset: u64, serial: u32) -> Self {
        self.with_tally(Proof { buffer, offset, size: WORD, serial })
    }
}

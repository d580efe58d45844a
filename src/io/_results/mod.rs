//! What only the binary needs of this module: chiefly, to write its results as CSV, .npy or .ply.
//!
//! This module is no part of the API. It may change or go in any release.

mod csv;
mod npy;
mod ply;
mod points;
mod row;
#[cfg(test)]
mod tests;

use std::io::{self, Seek, Write};
use std::marker::PhantomData;

pub use super::error::is_control;
pub use super::table::overlay_rays;
pub use points::Points;
pub use row::{Cells, Row};

/// How much is gathered for each write.
const BUFFER_BYTES: usize = 256 << 10;

/// Writes a table of rows `R`. It is whole only after [`finish`](Self::finish).
#[derive(Debug)]
pub struct TableWriter<R, W> {
    writer: W,
    format: Format<W>,
    points: Points,
    buffer: Vec<u8>,
    rows: u64,
    row_type: PhantomData<R>,
}

#[derive(Debug)]
enum Format<W> {
    Csv,
    Npy(Rewind<W>),
    Ply(Rewind<W>),
}

/// A header that holds the number of rows is written again at the end.
type Rewind<W> = fn(&mut W) -> io::Result<()>;

impl<R: Row, W: Write> TableWriter<R, W> {
    /// Text with a header.
    pub fn csv(writer: W, points: Points) -> Self {
        Self::new(writer, Format::Csv, points, csv::header::<R>())
    }

    /// A structured numpy array. `writer` must stand at its start.
    pub fn npy(writer: W, points: Points) -> Self
    where
        W: Seek,
    {
        Self::new(writer, Format::Npy(W::rewind), points, npy::header::<R>(0, points))
    }

    /// A point cloud of the rows that have a point. `writer` must stand at its start.
    pub fn ply(writer: W, points: Points) -> Self
    where
        W: Seek,
    {
        Self::new(writer, Format::Ply(W::rewind), points, ply::header::<R>(0, points))
    }

    fn new(writer: W, format: Format<W>, points: Points, header: Vec<u8>) -> Self {
        Self { writer, format, points, buffer: header, rows: 0, row_type: PhantomData }
    }

    /// Adds a row.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn write(&mut self, row: &R) -> io::Result<()> {
        match self.format {
            Format::Csv => csv::encode(row, &self.points, &mut self.buffer),
            Format::Npy(_) => npy::encode(row, &self.points, &mut self.buffer),
            Format::Ply(_) if ply::encode(row, &self.points, &mut self.buffer) => {}
            Format::Ply(_) => return Ok(()),
        }
        self.rows += 1;
        if self.buffer.len() >= BUFFER_BYTES {
            self.writer.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// Writes what is left, and gives the writer back, not flushed.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn finish(mut self) -> io::Result<W> {
        self.writer.write_all(&self.buffer)?;
        let (rewind, header) = match self.format {
            Format::Csv => return Ok(self.writer),
            Format::Npy(rewind) => (rewind, npy::header::<R>(self.rows, self.points)),
            Format::Ply(rewind) => (rewind, ply::header::<R>(self.rows, self.points)),
        };
        rewind(&mut self.writer)?;
        self.writer.write_all(&header)?;
        Ok(self.writer)
    }
}

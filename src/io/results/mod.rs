//! Writes tables of results as CSV, .npy or .ply.

mod csv;
mod npy;
mod ply;
#[cfg(test)]
mod tests;

use std::io::{self, Seek, Write};

use crate::named::{Column, Field, Points};

/// How much is gathered for each write.
const BUFFER_BYTES: usize = 256 << 10;

/// Writes the [columns](crate::named::Answers::columns) of any number of casts as one table. That is
/// whole only after [`finish`](Self::finish).
#[derive(Debug)]
pub struct TableWriter<W> {
    writer: W,
    format: Format<W>,
    fields: Vec<Field>,
    points: Points,
    buffer: Vec<u8>,
    rows: u64,
}

#[derive(Debug)]
enum Format<W> {
    Csv,
    Npy(Rewind<W>),
    Ply(Rewind<W>),
}

/// A header that holds the number of rows is written again at the end.
type Rewind<W> = fn(&mut W) -> io::Result<()>;

impl<W: Write> TableWriter<W> {
    /// Text with a header.
    pub fn csv(writer: W, fields: &[Field]) -> Self {
        Self::new(writer, Format::Csv, fields, Points::Text)
    }

    /// A structured NumPy array. `writer` must stand at its start.
    pub fn npy(writer: W, fields: &[Field], points: Points) -> Self
    where
        W: Seek,
    {
        Self::new(writer, Format::Npy(W::rewind), fields, points)
    }

    /// A point cloud of the rows that have a point. `writer` must stand at its start.
    pub fn ply(writer: W, fields: &[Field], points: Points) -> Self
    where
        W: Seek,
    {
        Self::new(writer, Format::Ply(W::rewind), fields, points)
    }

    fn new(writer: W, format: Format<W>, fields: &[Field], points: Points) -> Self {
        // An array's type cannot change from row to row.
        let is_fixed = !matches!(format, Format::Csv) && points == Points::Text;
        let points = if is_fixed { Points::Double } else { points };
        let table =
            Self { writer, format, fields: fields.to_vec(), points, buffer: Vec::new(), rows: 0 };
        Self { buffer: table.header(), ..table }
    }

    fn header(&self) -> Vec<u8> {
        match self.format {
            Format::Csv => csv::header(&self.fields),
            Format::Npy(_) => npy::header(&self.fields, self.points, self.rows),
            Format::Ply(_) => ply::header(&self.fields, self.points, self.rows),
        }
    }

    /// The type that the points of its columns must have.
    pub fn points(&self) -> Points {
        self.points
    }

    /// Adds the rows of these columns, which are one for each field.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn write(&mut self, columns: &[Column]) -> io::Result<()> {
        for row in 0..columns.iter().map(Column::len).min().unwrap_or(0) {
            match self.format {
                Format::Csv => csv::encode(columns, row, &mut self.buffer),
                Format::Npy(_) => npy::encode(columns, row, &mut self.buffer),
                Format::Ply(_) if ply::encode(columns, row, &mut self.buffer) => {}
                Format::Ply(_) => continue,
            }
            self.rows += 1;
            if self.buffer.len() >= BUFFER_BYTES {
                self.writer.write_all(&self.buffer)?;
                self.buffer.clear();
            }
        }
        Ok(())
    }

    /// Writes what is left, and gives the writer back, not flushed.
    ///
    /// # Errors
    /// Those of the writer.
    pub fn finish(mut self) -> io::Result<W> {
        self.writer.write_all(&self.buffer)?;
        if let Format::Npy(rewind) | Format::Ply(rewind) = self.format {
            let header = self.header();
            rewind(&mut self.writer)?;
            self.writer.write_all(&header)?;
        }
        Ok(self.writer)
    }
}

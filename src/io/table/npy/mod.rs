//! Tables in numpy's .npy format.

mod array;
mod header;
mod record;
mod scalar;
#[cfg(test)]
mod tests;

use std::io::Read;

use super::columns::Wanted;
use crate::io::error::Error;
use crate::io::memory::reserve;
use crate::io::stream::Stream;
use array::{Array, Storage, transposed};
use header::Header;

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// Large enough that system calls cost nothing, small enough to be converted from the cache.
const CHUNK_BYTES: usize = 256 << 10;

pub struct Reader<R> {
    input: Stream<R>,
    array: Array,
    data_start: u64,
    rows_read: u64,
    bytes: Vec<u8>,
}

impl<R: Read> Reader<R> {
    pub fn new(mut input: Stream<R>, columns: &Wanted) -> Result<Self, Error> {
        let header = Header::read(&mut input)?;
        let array = Array::new(&header, columns).map_err(|problem| input.refuse(problem))?;
        let data_start = input.progress().bytes_read();
        let reader = Self { input, array, data_start, rows_read: 0, bytes: Vec::new() };
        match (reader.input.progress().total_bytes(), &reader.array.storage) {
            (Some(total), _) => reader.check_size(total)?,
            (None, Storage::ColumnMajor(_) | Storage::Transposed(..)) => {
                let problem = "an array in Fortran order cannot be read from a pipe; pass a file";
                return Err(reader.input.refuse(problem));
            }
            (None, _) => {}
        }
        Ok(reader)
    }

    pub fn row_count(&self) -> u64 {
        self.array.rows
    }

    pub fn names(&self) -> &[&'static str] {
        &self.array.names
    }

    pub fn is_structured(&self) -> bool {
        matches!(self.array.storage, Storage::Records(_))
    }

    /// Refuses the row that was read this many rows ago.
    pub fn refuse_row(&self, ago: usize, problem: String) -> Error {
        self.input.refuse(format!("at index {}, {problem}", self.rows_read - ago as u64))
    }

    pub fn is_f32(&self, column: usize) -> bool {
        match &self.array.storage {
            Storage::RowMajor(scalar)
            | Storage::ColumnMajor(scalar)
            | Storage::Transposed(scalar, _) => scalar.is_f32(),
            Storage::Records(fields) => fields[column].1.is_f32(),
        }
    }

    /// Fills `values`, which is empty, with up to `max_rows` rows.
    pub fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<(), Error> {
        let chunk_rows = CHUNK_BYTES.div_ceil(self.array.row_bytes) as u64;
        let end = self.rows_read.saturating_add(max_rows as u64).min(self.array.rows);
        while self.rows_read < end {
            let (start, count) = (values.len(), chunk_rows.min(end - self.rows_read));
            self.input.quota.stop().check().map_err(|it| self.input.refuse(it))?;
            let added = count as usize * self.array.names.len();
            reserve(values, added).map_err(|it| self.input.refuse(it))?;
            values.resize(start + added, 0.0);
            self.read_chunk(&mut values[start..], count)?;
            self.rows_read += count;
        }
        if self.rows_read == self.array.rows && self.input.progress().total_bytes().is_none() {
            // A pipe shows its size only now.
            self.input.read_up_to(1, &mut self.bytes)?;
            self.check_size(self.input.progress().bytes_read())?;
        }
        Ok(())
    }

    fn read_chunk(&mut self, floats: &mut [f64], count: u64) -> Result<(), Error> {
        let Array { rows, row_bytes, .. } = self.array;
        let width = self.array.names.len();
        match self.array.storage {
            Storage::RowMajor(_) | Storage::Records(_) => self.fill(count * row_bytes as u64)?,
            // Its rows lie all over the file, so that is held whole.
            Storage::Transposed(..) if self.rows_read == 0 => self.fill(rows * row_bytes as u64)?,
            Storage::Transposed(..) | Storage::ColumnMajor(_) => {}
        }
        match self.array.storage {
            Storage::RowMajor(scalar) => scalar.convert(&self.bytes, scalar.size(), floats, 1),
            Storage::ColumnMajor(scalar) => {
                let size = scalar.size() as u64;
                for column in 0..width {
                    let first = column as u64 * rows + self.rows_read;
                    self.input.seek_to(self.data_start + first * size)?;
                    self.fill(count * size)?;
                    scalar.convert(&self.bytes, scalar.size(), &mut floats[column..], width);
                }
            }
            Storage::Transposed(scalar, ref lengths) => {
                for (row, floats) in (self.rows_read..).zip(floats.chunks_mut(width)) {
                    let first = transposed(row, lengths) as usize * scalar.size();
                    scalar.convert(&self.bytes[first..], rows as usize * scalar.size(), floats, 1);
                }
            }
            Storage::Records(ref fields) => {
                for (column, &(offset, scalar)) in fields.iter().enumerate() {
                    scalar.convert(&self.bytes[offset..], row_bytes, &mut floats[column..], width);
                }
            }
        }
        Ok(())
    }

    fn fill(&mut self, count: u64) -> Result<(), Error> {
        self.input.read_up_to(count, &mut self.bytes)?;
        if (self.bytes.len() as u64) < count {
            return self.check_size(self.input.progress().bytes_read());
        }
        Ok(())
    }

    /// Refuses a file of `size` bytes that holds less or more than its header says.
    fn check_size(&self, size: u64) -> Result<(), Error> {
        let Array { rows, row_bytes, .. } = self.array;
        let expected = u128::from(self.data_start) + u128::from(rows) * row_bytes as u128;
        if u128::from(size) < expected {
            let held = size.saturating_sub(self.data_start) / row_bytes as u64;
            Err(self.input.refuse(format!(
                "the file is truncated at byte {size}: its header claims {rows} rows, but it holds {held}"
            )))
        } else if u128::from(size) > expected {
            Err(self.input.refuse(format!(
                "more data follows the header's {rows} rows, at byte {expected}; save one array to a file"
            )))
        } else {
            Ok(())
        }
    }
}

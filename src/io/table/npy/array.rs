//! What an array's shape and type make of it as a table.

use super::header::{Dtype, Header};
use super::record::Record;
use super::scalar::Scalar;
use crate::io::error::Problem;
use crate::io::table::columns::Wanted;
use crate::io::text::shortened;

pub struct Array {
    pub rows: u64,
    /// The wanted columns that it has.
    pub names: Vec<&'static str>,
    pub row_bytes: usize,
    pub storage: Storage,
}

pub enum Storage {
    RowMajor(Scalar),
    ColumnMajor(Scalar),
    /// Fortran order with these leading lengths, which scatters the rows too.
    Transposed(Scalar, Vec<u64>),
    /// The offset in a record and the type of each wanted column.
    Records(Vec<(usize, Scalar)>),
}

impl Array {
    pub fn new(header: &Header, wanted: &Wanted) -> Result<Self, Problem> {
        let shape = header.shape.as_slice();
        let wrong_shape = |expected: String| -> Problem {
            let lengths: Vec<_> = shape.iter().map(u64::to_string).collect();
            format!("the array has shape ({}), but {expected}", shortened(&lengths.join(", ")))
                .into()
        };
        match &header.dtype {
            Dtype::Plain(code) => {
                let scalar = Scalar::from_code(code)?;
                let table = match shape {
                    [0] => wanted.choices().next().map(|names| (shape, names)),
                    // A pair of points for each segment.
                    [leading @ .., 2, 3] if wanted.base[0] == "ax" && !header.fortran_order => {
                        wanted.by_width(6).map(|names| (leading, names))
                    }
                    [leading @ .., width] => {
                        wanted.by_width(*width as usize).map(|it| (leading, it))
                    }
                    [] => None,
                };
                let (leading, names) = table.ok_or_else(|| {
                    let describe = |names: Vec<&str>| {
                        format!("(N, {}), with the columns {}", names.len(), names.join(","))
                    };
                    let choices: Vec<_> = wanted.choices().map(describe).collect();
                    wrong_shape(format!("needs {}", choices.join(", or ")))
                })?;
                let rows = leading.iter().try_fold(1_u64, |rows, &len| rows.checked_mul(len));
                let rows =
                    rows.ok_or_else(|| wrong_shape("no file can hold that many rows".into()))?;
                // An axis of length 1 moves no row, and a header has room for 300,000 of them.
                let leading = Vec::from_iter(leading.iter().copied().filter(|&len| len != 1));
                let storage = match leading[..] {
                    _ if !header.fortran_order => Storage::RowMajor(scalar),
                    [] | [_] => Storage::ColumnMajor(scalar),
                    _ => Storage::Transposed(scalar, leading),
                };
                Ok(Self { rows, row_bytes: names.len() * scalar.size(), names, storage })
            }
            Dtype::Structured(fields) => {
                let &[rows] = shape else {
                    return Err(wrong_shape("a structured array needs one dimension".to_owned()));
                };
                let Record { size, names, columns } = Record::new(fields, wanted)?;
                Ok(Self { rows, names, row_bytes: size, storage: Storage::Records(columns) })
            }
        }
    }
}

/// The place in Fortran order of the cell that is at `index` in C order.
pub fn transposed(mut index: u64, lengths: &[u64]) -> u64 {
    lengths.iter().rev().fold(0, |place, &len| {
        let along = index % len;
        index /= len;
        place * len + along
    })
}

//! Streams named columns of f32 from CSV or .npy, in bounded memory.

mod csv;
mod npy;

use std::path::Path;

use crate::failure::Failure;
use crate::input::{Input, Progress, has_extension};

/// The names of a table's columns, in lower case and in the order a table without a header has.
pub type Columns<const N: usize> = [&'static str; N];

pub const RAYS: Columns<6> = ["ox", "oy", "oz", "dx", "dy", "dz"];
pub const PLANES: Columns<4> = ["nx", "ny", "nz", "d"];
pub const POINTS: Columns<2> = ["x", "y"];

/// An open table with `N` wanted columns.
pub struct Table<const N: usize> {
    name: String,
    progress: Progress,
    format: Format<N>,
}

enum Format<const N: usize> {
    Csv(Box<csv::Reader<N>>),
    Npy(Box<npy::Reader<N>>),
}

impl<const N: usize> Table<N> {
    /// Opens `path`, or standard input for `-`, and finds the columns. Content decides the format.
    pub fn open(path: &Path, columns: Columns<N>) -> Result<Self, Failure> {
        let input = Input::open(path)?;
        let (name, progress) = (input.name().to_owned(), input.progress().clone());
        let format = if let Some(problem) = foreign_format(input.head()) {
            return Err(input.refuse(problem));
        } else if input.head().starts_with(npy::MAGIC) || has_extension(path, "npy") {
            Format::Npy(Box::new(npy::Reader::new(input, columns)?))
        } else {
            Format::Csv(Box::new(csv::Reader::new(input, columns)?))
        };
        Ok(Self { name, progress, format })
    }

    /// Replaces the contents of `rows` with the next `max_rows` rows. There are fewer only at the
    /// end of the table, so two tables can be read in step.
    pub fn read_block(&mut self, rows: &mut Vec<[f32; N]>, max_rows: usize) -> Result<(), Failure> {
        rows.clear();
        match &mut self.format {
            Format::Csv(reader) => reader.read(rows, max_rows),
            Format::Npy(reader) => reader.read(rows, max_rows),
        }
    }

    /// What messages call this table: its path, or "standard input".
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The number of rows in the whole table, which only .npy states in advance.
    pub fn row_count(&self) -> Option<u64> {
        match &self.format {
            Format::Csv(_) => None,
            Format::Npy(reader) => Some(reader.row_count()),
        }
    }
}

/// Explains the formats that are most often mistaken for a table.
fn foreign_format(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [b'P', b'K', 3, 4, ..] => {
            "this is a zip archive, such as .xlsx or .npz; save the table as CSV or with numpy.save"
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "this is an Excel workbook; save the table as CSV",
        [0x1f, 0x8b, ..] => "this is compressed with gzip; pipe it through zcat and pass -",
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "this is UTF-32 text; save it as UTF-8",
        _ => return None,
    })
}

/// Where each of `columns` is among `labels`, or why that cannot be said.
fn find_columns<const N: usize>(
    columns: Columns<N>,
    labels: &[&[u8]],
) -> Result<[usize; N], String> {
    let mut places = [0; N];
    let mut missing = Vec::new();
    for (place, name) in places.iter_mut().zip(columns) {
        let mut found = (0..labels.len()).filter(|&at| is_label_of(labels[at], name));
        match (found.next(), found.next()) {
            (Some(only), None) => *place = only,
            (Some(first), Some(second)) => {
                let (first, second) = (first + 1, second + 1);
                return Err(format!(
                    "columns {first} and {second} are both named {name}; rename one"
                ));
            }
            (None, _) => missing.push(name),
        }
    }
    if missing.is_empty() {
        return Ok(places);
    }
    let (missing, all) = (missing.join(", "), columns.join(","));
    Err(format!("the header has no column named {missing}; it needs {all}, in any order"))
}

/// Compares without regard to letter case, spacing or a unit in brackets: `O_X (mm)` is `ox`.
fn is_label_of(label: &[u8], name: &str) -> bool {
    label
        .iter()
        .take_while(|byte| !b"([".contains(byte))
        .filter(|byte| !b" _'".contains(byte))
        .map(u8::to_ascii_lowercase)
        .eq(name.bytes())
}

#[cfg(test)]
fn read_all<const N: usize>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    columns: Columns<N>,
    block_rows: usize,
) -> Result<Vec<[f32; N]>, Failure> {
    crate::input::testing::with_file(name, bytes, |path| {
        let mut table = Table::open(path, columns)?;
        let (mut all, mut block) = (Vec::new(), Vec::new());
        loop {
            table.read_block(&mut block, block_rows)?;
            assert!(block.len() <= block_rows);
            all.extend_from_slice(&block);
            if block.len() < block_rows {
                assert_eq!(Some(table.progress().bytes_read()), table.progress().total_bytes());
                assert!(table.row_count().is_none_or(|count| count == all.len() as u64));
                return Ok(all);
            }
        }
    })
}

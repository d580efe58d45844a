//! Streams named columns of numbers from CSV or .npy, in bounded memory.

mod columns;
mod csv;
mod filter;
mod index;
mod npy;
mod rays;
mod rows;
mod schema;
#[cfg(test)]
mod testing;

use std::fmt;
use std::io::Read;

use super::error::{Error, ErrorKind, Problem};
use super::input::Input;
use super::memory::check_room;
use super::stream::{Progress, Stream};
use super::warning::Warning;
use crate::Origin;
use crate::geometry::{FAR, double};
use crate::world::part::doubt_of_f32;
pub use filter::FilterColumn;
use index::IndexWatch;
pub use rays::{RayTable, read_directions};
pub use rows::{RayRows, RowKind, weighted_direction};
pub use schema::{PLANES, POINTS, RAYS, Schema, WORLD_PLANES};

/// An open table, in CSV or .npy, whose rows become `T`s. It is read a block at a time, so it may
/// be larger than the memory.
///
/// ```
/// use planecast::io::{Input, Reader};
///
/// let clicks = "name;Y;X\nfirst;2,5;1\nsecond;4;3\nthird;6;5\n";
/// let mut table = Reader::new().screen_points(Input::new("clicks.csv", clicks.as_bytes()))?;
/// assert_eq!(table.read(2)?, [[1.0, 2.5], [3.0, 4.0]]);
/// assert_eq!(table.read(2)?, [[5.0, 6.0]]);
/// assert!(table.read(2)?.is_empty());
/// # Ok::<(), planecast::io::Error>(())
/// ```
pub struct Table<T, R> {
    name: String,
    progress: Progress,
    format: Format<R>,
    schema: Schema<T>,
    origin: Origin,
    index: Option<IndexWatch>,
    /// The last block, row after row.
    values: Vec<f64>,
    warnings: Vec<Warning>,
}

enum Format<R> {
    Csv(Box<csv::Reader<R>>),
    Npy(Box<npy::Reader<R>>),
}

impl<R: Read> Format<R> {
    fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<(), Error> {
        values.clear();
        match self {
            Self::Csv(reader) => reader.read(values, max_rows),
            Self::Npy(reader) => reader.read(values, max_rows),
        }
    }

    /// The columns that were found.
    fn names(&self) -> &[&'static str] {
        match self {
            Self::Csv(reader) => reader.names(),
            Self::Npy(reader) => reader.names(),
        }
    }

    /// Whether the table itself names its columns.
    fn is_named(&self) -> bool {
        match self {
            Self::Csv(reader) => reader.has_header(),
            Self::Npy(reader) => reader.is_structured(),
        }
    }

    /// Refuses one of the `rows` of the last block.
    fn refuse_row(&self, (row, rows): (usize, usize), problem: String) -> Error {
        match self {
            Self::Csv(reader) => reader.refuse_row(row, problem),
            Self::Npy(reader) => reader.refuse_row(rows - row, problem),
        }
    }
}

impl<T, R: Read> Table<T, R> {
    /// Finds the columns. Content decides the format.
    pub(super) fn open(input: Input<R>, schema: Schema<T>, origin: Origin) -> Result<Self, Error> {
        let is_named_npy = input.has_extension("npy");
        let input = Stream::open(input)?;
        let (name, progress) = (input.name().to_owned(), input.progress().clone());
        schema.columns.check_filters(&schema.columns.listed).map_err(|it| input.refuse(it))?;
        let format = if let Some(problem) = foreign_format(input.head()) {
            return Err(input.refuse(problem));
        } else if input.head().starts_with(npy::MAGIC) || is_named_npy {
            Format::Npy(Box::new(npy::Reader::new(input, &schema.columns)?))
        } else {
            Format::Csv(Box::new(csv::Reader::new(input, &schema.columns)?))
        };
        let index = IndexWatch::new(&schema.columns, format.names()).filter(|_| !format.is_named());
        let (values, warnings) = Default::default();
        let mut table = Self { name, progress, format, schema, origin, index, values, warnings };
        // An origin cannot bring back the digits that a file has lost.
        let doubt = doubt_of_f32("its positions", double::max_abs(origin.position()), FAR);
        let doubt =
            doubt.filter(|_| table.is_single()).map(|it| Warning::new(&table.name, None, it));
        table.warnings.extend(doubt);
        Ok(table)
    }

    /// Whether its positions are float32.
    fn is_single(&self) -> bool {
        matches!(&self.format, Format::Npy(reader) if self.schema.positions.clone().any(|it| reader.is_f32(it)))
    }

    /// The next `max_rows` rows, so `usize::MAX` gives all that are left. There are fewer only at
    /// the end of the table, so two tables can be read in step.
    ///
    /// # Errors
    /// At the first row that cannot be read or is damaged, or once the table shows a number to be
    /// ambiguous, which may be one in an earlier block. What later calls give is then unspecified.
    pub fn read(&mut self, max_rows: usize) -> Result<Vec<T>, Error> {
        self.fill(max_rows)?;
        Ok((self.schema.items)(&self.values, self.origin))
    }

    fn fill(&mut self, max_rows: usize) -> Result<(), Error> {
        self.format.read(&mut self.values, max_rows)?;
        // The rows are about to be copied.
        check_room(size_of_val(&self.values[..])).map_err(|it| Error::new(&self.name, it))
    }

    /// Hands the next rows to `take`, which may refuse one. Returns their number.
    fn read_each(
        &mut self,
        max_rows: usize,
        mut take: impl FnMut(&[f64]) -> Result<(), String>,
    ) -> Result<usize, Error> {
        self.fill(max_rows)?;
        let width = self.format.names().len();
        let rows = self.values.len() / width;
        if let Some(index) = &mut self.index {
            let column = self.values.iter().step_by(width).copied();
            index.check(column, rows < max_rows).map_err(|it| Error::new(&self.name, it))?;
        }
        for (row, values) in self.values.chunks(width).enumerate() {
            take(values).map_err(|it| self.format.refuse_row((row, rows), it))?;
        }
        Ok(rows)
    }

    /// The name of the [`Input`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The doubts about the table, such as digits that it has lost. Show these to the user.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The number of rows in the whole table, which only .npy states in advance.
    pub fn row_count(&self) -> Option<u64> {
        match &self.format {
            Format::Csv(_) => None,
            Format::Npy(reader) => Some(reader.row_count()),
        }
    }

    /// How much of the input has been taken, which may run a little ahead of the rows.
    pub fn bytes_read(&self) -> u64 {
        self.progress.bytes_read()
    }

    /// The size of the input, unless it is a stream.
    pub fn total_bytes(&self) -> Option<u64> {
        self.progress.total_bytes()
    }
}

impl<T, R> fmt::Debug for Table<T, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, schema, .. } = self;
        f.debug_struct("Table")
            .field("name", name)
            .field("columns", &schema.columns.base)
            .finish_non_exhaustive()
    }
}

/// Explains the formats that are most often mistaken for a table.
fn foreign_format(head: &[u8]) -> Option<Problem> {
    Some(match head {
        [b'P', b'K', 3, 4, ..] => {
            "this is a zip archive, such as .xlsx or .npz; save the table as CSV or with numpy.save"
                .into()
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => "this is an Excel workbook; save the table as CSV".into(),
        [0x1f, 0x8b, ..] => {
            Problem::new(ErrorKind::Compressed, "this is compressed with gzip; decompress it first")
        }
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            "this is UTF-32 text; save it as UTF-8".into()
        }
        _ => return None,
    })
}

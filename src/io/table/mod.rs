//! Streams named columns of numbers from CSV or .npy, in bounded memory.

mod columns;
mod csv;
mod filter;
mod index;
mod npy;
mod real;
mod row;
mod schema;
#[cfg(test)]
mod testing;

use std::fmt;
use std::io::Read;

use super::error::{Error, ErrorKind, Problem};
use super::input::Input;
use super::stream::{Progress, Stream};
use super::warning::Warning;
use crate::geometry::FAR;
use crate::{Origin, Ray, RayFilter, Scene};
pub use filter::FilterColumn;
use index::IndexWatch;
use real::{Both, Real};
use row::Row;
use schema::{Checked, Items};
pub use schema::{
    FAN_DIRECTIONS, FAN_ORIGINS, PLANES, POINTS, POSITIONS, RAYS, SEGMENTS, Schema,
    UNWEIGHTED_DIRECTIONS, filtered_fan_origins, filtered_positions, filtered_rays,
    filtered_segments,
};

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
    /// The number of shapes that `ignore` may name.
    shapes: usize,
    index: Option<IndexWatch>,
    /// The last block, row after row.
    values: Vec<f32>,
    /// The same, in a table that is rebased.
    world_values: Vec<f64>,
    warnings: Vec<Warning>,
}

enum Format<R> {
    Csv(Box<csv::Reader<R>>),
    Npy(Box<npy::Reader<R>>),
}

impl<R: Read> Format<R> {
    fn read<F: Real>(&mut self, values: &mut Vec<F>, max_rows: usize) -> Result<(), Error> {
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

    fn has_filters(&self) -> bool {
        self.names().iter().any(|name| FilterColumn::NAMES.contains(name))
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
        let (values, world_values, warnings) = Default::default();
        let shapes = usize::MAX;
        let table = Self {
            name,
            progress,
            format,
            schema,
            origin,
            shapes,
            index,
            values,
            world_values,
            warnings,
        };
        Ok(table.with_doubt_of_f32())
    }

    /// An origin cannot bring back the digits that a file has lost.
    fn with_doubt_of_f32(mut self) -> Self {
        let far = self.origin.position().iter().fold(0.0, |far, it| it.abs().max(far));
        if let Format::Npy(reader) = &self.format
            && far > FAR
            && self.schema.positions.clone().any(|column| reader.is_f32(column))
        {
            let far = far as f32;
            let doubt = format!(
                "its positions are float32, which steps by {} near the origin; compute and save them as float64",
                far.next_up() - far
            );
            self.warnings.push(Warning::new(&self.name, None, doubt));
        }
        self
    }

    /// The next `max_rows` rows, so `usize::MAX` gives all that are left. There are fewer only at
    /// the end of the table, so two tables can be read in step.
    ///
    /// # Errors
    /// At the first row that cannot be read or is damaged, or once the table shows a number to be
    /// ambiguous, which may be one in an earlier block. What later calls give is then unspecified.
    pub fn read(&mut self, max_rows: usize) -> Result<Vec<T>, Error> {
        match self.schema.items {
            Items::Checked(item) => self.read_checked(item, max_rows),
            Items::Filtered(item, ..) if self.format.has_filters() => {
                self.read_checked(item, max_rows)
            }
            Items::Plain(_, Some(rebased)) | Items::Filtered(_, _, rebased)
                if self.origin != Origin::ZERO =>
            {
                self.format.read(&mut self.world_values, max_rows)?;
                Ok(rebased(&self.world_values, self.origin))
            }
            Items::Plain(items, _) | Items::Filtered(_, items, _) => {
                self.format.read(&mut self.values, max_rows)?;
                Ok(items(&self.values))
            }
        }
    }

    fn read_checked(&mut self, item: Checked<T>, max_rows: usize) -> Result<Vec<T>, Error> {
        let mut cells: Vec<Both> = Vec::new();
        self.format.read(&mut cells, max_rows)?;
        let (names, origin, shapes) = (self.format.names(), self.origin, self.shapes);
        let rows = cells.len() / names.len();
        if let Some(index) = &mut self.index {
            let column = cells.iter().step_by(names.len()).map(|cell| cell.double);
            index.check(column, rows < max_rows).map_err(|it| Error::new(&self.name, it))?;
        }
        let item = |(row, cells): (usize, &[Both])| {
            item(&Row { names, cells, origin, shapes })
                .map_err(|it| self.format.refuse_row((row, rows), it))
        };
        cells.chunks(names.len()).enumerate().map(item).collect()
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

impl<T, R: Read> Table<(T, RayFilter), R> {
    /// Refuses any row whose `ignore` names no shape of `scene`, which must have the ids that a
    /// file gives it: 0, 1, 2 and so on.
    #[must_use]
    pub fn for_scene(self, scene: &Scene) -> Self {
        Self { shapes: scene.len(), ..self }
    }

    /// Whether it has any [`FilterColumn`]. If not, its filters narrow nothing, and a cast is
    /// quicker without them.
    pub fn has_filters(&self) -> bool {
        self.format.has_filters()
    }
}

/// Has a table of an overlay's points give their rays, which an origin moves as it does any others.
pub fn overlay_rays<R: Read>(points: Table<[f32; 2], R>) -> Table<Ray, R> {
    let Table {
        name, progress, format, origin, shapes, index, values, world_values, warnings, ..
    } = points;
    let schema = schema::OVERLAY_RAYS;
    Table { name, progress, format, schema, origin, shapes, index, values, world_values, warnings }
        .with_doubt_of_f32()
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

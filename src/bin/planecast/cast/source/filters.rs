//! Opens a table with the filters of its rows, or for a cast that takes none.

use std::path::Path;

use planecast::io::{Error, FilterColumn, Input, Reader};
use planecast::{Origin, RayFilter, Scene};

use crate::failure::Failure;
use crate::input::{self, FileOrStdin, Table};

/// Items, and a filter for each if their table has any.
type Page<T> = (Vec<T>, Option<Vec<RayFilter>>);

/// A table whose rows are `T`s, with or without a filter.
pub struct Rows<Row, T> {
    pub table: Table<Row>,
    split: fn(Vec<Row>) -> Page<T>,
}

impl<Row, T> Rows<Row, T> {
    pub fn read(&mut self, max_rows: usize) -> Result<Page<T>, Failure> {
        Ok((self.split)(self.table.read(max_rows)?))
    }
}

pub fn plain<T>(
    path: &Path,
    origin: Origin,
    read: impl FnOnce(&Reader<'static>, Input<FileOrStdin>) -> Result<Table<T>, Error>,
) -> Result<Rows<T, T>, Failure> {
    Ok(Rows { table: input::table(path, origin, read)?, split: |items| (items, None) })
}

#[derive(Clone, Copy)]
pub struct Filters<'a> {
    pub scene: &'a Scene,
    /// What `--per-ray` lists.
    pub listed: &'a [FilterColumn],
    pub origin: Origin,
}

impl Filters<'_> {
    pub fn open<T>(
        self,
        path: &Path,
        read: impl FnOnce(
            &Reader<'static>,
            Input<FileOrStdin>,
            &[FilterColumn],
        ) -> Result<Table<(T, RayFilter)>, Error>,
    ) -> Result<Rows<(T, RayFilter), T>, Failure> {
        let table = input::table(path, self.origin, |it, file| read(it, file, self.listed))?;
        let split = if table.has_filters() { keep_filters } else { drop_filters };
        Ok(Rows { table: table.for_scene(self.scene), split })
    }
}

fn keep_filters<T>(rows: Vec<(T, RayFilter)>) -> Page<T> {
    let (items, filters) = rows.into_iter().unzip();
    (items, Some(filters))
}

fn drop_filters<T>(rows: Vec<(T, RayFilter)>) -> Page<T> {
    (rows.into_iter().map(|(item, _)| item).collect(), None)
}

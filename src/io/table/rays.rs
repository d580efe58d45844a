//! Tables of a world's rays.

use std::io::Read;
use std::ops::Deref;

use super::columns::Wanted;
use super::rows::{RayRows, RowKind, weighted_direction};
use super::{FilterColumn, Schema, Table, schema};
use crate::io::error::Error;
use crate::io::input::Input;
use crate::{FanDirections, Origin, World, WorldDirections, WorldRays};

/// The rows that are parsed at once, so that they are still in the cache when they are sorted out.
const PAGE: usize = 1 << 14;

/// An open table of rays, segments, points or a fan's origins. It dereferences to a [`Table`], for
/// its name, size and progress.
#[derive(Debug)]
pub struct RayTable<R> {
    table: Table<(), R>,
    rows: RayRows,
    has_ended: bool,
}

impl<R: Read> RayTable<R> {
    pub(in crate::io) fn open(
        input: Input<R>,
        kind: RowKind,
        world: Option<(&World, &[FilterColumn])>,
    ) -> Result<Self, Error> {
        let (columns, positions, filters) = match &kind {
            RowKind::Rays => (schema::RAY, 0..3, FilterColumn::NAMES),
            RowKind::Segments => (schema::SEGMENT, 0..6, FilterColumn::NAMES),
            RowKind::Origins(_) | RowKind::Sensors(_) => {
                (schema::FAN_ORIGIN, 0..3, FilterColumn::NAMES)
            }
            RowKind::Positions => (schema::POSITION, 0..3, &["mask", "ignore"][..]),
            RowKind::Points(camera) => {
                (schema::SCREEN_POINT, 0..if camera.is_overlay() { 2 } else { 0 }, &[][..])
            }
        };
        let columns = match world {
            Some((_, listed)) => {
                Wanted { filters, listed: listed.iter().map(|it| it.name()).collect(), ..columns }
            }
            None => columns,
        };
        let table = Table::open(input, Schema::of_rows(columns, positions), Origin::ZERO)?;
        let found = table.format.names().iter().filter_map(|name| FilterColumn::named(name));
        let shapes = world.map_or(0, |(world, _)| world.next_id().index() as usize);
        let mut rows = RayRows::new(kind, found.collect(), shapes);
        rows.is_single = table.is_single();
        Ok(Self { table, rows, has_ended: false })
    }

    /// The rays of the next `max_rows` rows, or of as many as are left.
    ///
    /// # Errors
    /// As [`Table::read`].
    pub fn read(&mut self, max_rows: usize) -> Result<WorldRays<'static>, Error> {
        let mut left = max_rows;
        while left > 0 && !self.has_ended {
            let wanted = left.min(PAGE);
            self.has_ended = self.table.read_each(wanted, |row| self.rows.push(row))? < wanted;
            left -= wanted;
        }
        self.rows.take().map_err(|error| Error::new(&self.table.name, error.to_string()))
    }

    /// Whether a read has come to the end of the table.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Whether its positions are float32.
    pub fn is_single(&self) -> bool {
        self.rows.is_single
    }
}

impl<R> Deref for RayTable<R> {
    type Target = Table<(), R>;

    fn deref(&self) -> &Self::Target {
        &self.table
    }
}

pub fn read_directions(input: Input<impl Read>, is_summed: bool) -> Result<WorldDirections, Error> {
    let columns = if is_summed { schema::WEIGHTED_DIRECTION } else { schema::UNWEIGHTED_DIRECTION };
    let mut table = Table::open(input, Schema::of_rows(columns, 0..0), Origin::ZERO)?;
    let (mut all, most): ((Vec<[f64; 3]>, Vec<f32>), _) = (Default::default(), FanDirections::MAX);
    loop {
        if table.row_count().unwrap_or(all.0.len() as u64) > most as u64 {
            let problem =
                format!("it has more than {most} directions; split them among several casts");
            return Err(Error::new(&table.name, problem));
        }
        if table.read_each(PAGE, |row| weighted_direction(row).map(|it| all.extend([it])))? < PAGE {
            let directions = WorldDirections::new(all.0, Some(&all.1));
            return directions.map_err(|error| Error::new(&table.name, error.to_string()));
        }
    }
}

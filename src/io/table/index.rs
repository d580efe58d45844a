//! Tells when the first column of a table without names may only number the rows.

use super::columns::Wanted;

/// Fewer rows count up by chance, as the directions `0,0,1,w` and `1,0,0,w` do.
const LEAST_ROWS: u64 = 3;
/// A long table is refused after this many, so that its results are not streamed out first.
const ENOUGH_ROWS: u64 = 1 << 16;

/// Watches the first column of a table that would also be complete without it.
pub struct IndexWatch {
    /// The columns as they are read, and as they would be after an index.
    readings: [String; 2],
    start: f64,
    rows: u64,
    counts_up: bool,
}

impl IndexWatch {
    /// `None` if a table with the columns `names` has none to spare.
    pub fn new(wanted: &Wanted, names: &[&str]) -> Option<Self> {
        let readings = [names.join(","), wanted.by_width(names.len() - 1)?.join(",")];
        Some(Self { readings, start: 0.0, rows: 0, counts_up: true })
    }

    /// Takes the first column of the next rows.
    pub fn check(
        &mut self,
        column: impl Iterator<Item = f64>,
        is_last: bool,
    ) -> Result<(), String> {
        for value in column.take((ENOUGH_ROWS - self.rows) as usize) {
            if self.rows == 0 && value == 1.0 {
                self.start = 1.0;
            }
            self.counts_up &= value == self.start + self.rows as f64;
            self.rows += 1;
        }
        if !self.counts_up || self.rows < if is_last { LEAST_ROWS } else { ENOUGH_ROWS } {
            return Ok(());
        }
        let Self { readings: [whole, shifted], start, .. } = self;
        Err(format!(
            "column 1 counts up from {start}, so it may only number the rows; name the columns, as \
             index,{shifted} or as {whole}"
        ))
    }
}

//! Where the wanted columns lie in a row, and what makes a row unfit.

use std::ops::Range;

use super::cells::{Separator, cells_of, split};
use super::number;
use crate::io::table::columns::find_columns;
use crate::io::text::excerpt;

#[derive(Clone)]
pub struct Layout {
    pub names: Vec<&'static str>,
    pub separator: Separator,
    /// The cell that holds each wanted column.
    pub places: Vec<usize>,
    /// How many cells a row needs.
    pub width: usize,
    /// How many cells the header has, unnamed ones at its end included.
    pub header_width: Option<usize>,
}

impl Layout {
    pub fn by_position(names: &[&'static str], separator: Separator) -> Self {
        Self {
            names: names.to_vec(),
            separator,
            places: (0..names.len()).collect(),
            width: names.len(),
            header_width: None,
        }
    }

    /// Fills `row` from a line that has been split into `cells`, or says what is wrong with it.
    pub fn parse(
        &self,
        line: &[u8],
        cells: &[Range<usize>],
        row: &mut [f64],
    ) -> Result<(), String> {
        for ((value, &place), name) in row.iter_mut().zip(&self.places).zip(&self.names) {
            let cell = cells.get(place).map(|cell| &line[cell.clone()]);
            *value = cell.and_then(number::parse).ok_or_else(|| {
                let problem = match cell {
                    None => {
                        format!("is missing; the row has {} of {} cells", cells.len(), self.width)
                    }
                    Some([]) => "is empty; it needs a number".to_owned(),
                    Some(text) => format!("is not a number: {}", excerpt(text)),
                };
                format!("column {} ({name}) {problem}", place + 1)
            })?;
        }
        if cells.len() != self.width {
            self.check_width(line, cells)?;
        }
        if cells.len() > row.len() && is_total(&line[cells[0].clone()]) {
            return Err(
                "column 1 marks a row of totals; remove the row, or change its label".to_owned()
            );
        }
        Ok(())
    }

    /// Says what is wrong with a line as a row, away from the fast path.
    pub fn check_line(&self, line: &[u8]) -> Result<(), String> {
        let mut cells = Vec::new();
        split(line, self.separator, &mut cells);
        self.parse(line, &cells, &mut vec![0.0; self.names.len()])
    }

    /// Whether `line` is this table's header again, as in files joined end to end.
    pub fn is_header(&self, line: &[u8]) -> bool {
        find_columns(&self.names, &cells_of(line, self.separator)).is_ok_and(|it| it == self.places)
    }

    /// Whether a line that looks like a comment could be a row with a label such as `#12` or
    /// `#ff0000` in an unwanted first column.
    pub fn is_hashed_row(&self, line: &[u8]) -> bool {
        !self.places.contains(&0)
            && matches!(line, [b'#', next, ..] if *next != b' ')
            && self.check_line(line).is_ok()
    }

    /// A cell too few or too many may have shifted the others, so neither is passed over.
    fn check_width(&self, line: &[u8], cells: &[Range<usize>]) -> Result<(), String> {
        let (count, width) = (cells.len(), self.width);
        if count < width {
            return Err(format!(
                "column {} is missing; the row has {count} of {width} cells",
                count + 1
            ));
        }
        let find_from = |start: usize, is_surplus: fn(&[u8]) -> bool| {
            (start..count).find(|&at| is_surplus(&line[cells[at].clone()])).map(|at| at + 1)
        };
        let problem = match self.header_width {
            Some(start) => find_from(start, |cell| !cell.is_empty()).map(|column| {
                format!(
                    "column {column} is beyond the header's {start}; name it in the header, \
                     or quote any cell that holds the separator or a decimal comma"
                )
            }),
            None => find_from(self.names.len(), number::is_number).map(|column| {
                format!(
                    "column {column} is one number too many, so it is ambiguous which are {}; add \
                     a header that names the columns, or use semicolons between decimal commas",
                    self.names.join(",")
                )
            }),
        };
        problem.map_or(Ok(()), Err)
    }
}

/// Whether a spreadsheet gives this label to the sums under a table.
fn is_total(label: &[u8]) -> bool {
    let label = label.strip_suffix(b":").unwrap_or(label);
    ["total", "totals", "grand total", "sum"]
        .iter()
        .any(|it| label.eq_ignore_ascii_case(it.as_bytes()))
}

//! Text tables, however they were saved.

mod cells;
mod layout;
mod number;
mod preamble;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::ops::Range;

use super::columns::Wanted;
use crate::io::error::Error;
use crate::io::memory::reserve;
use crate::io::stream::Stream;
use crate::io::text::Lines;
use layout::Layout;
use number::DecimalMarks;

pub struct Reader<R> {
    lines: Lines<R>,
    layout: Layout,
    /// Whether `lines` stands on a line that is yet to be parsed.
    has_line: bool,
    /// The line of a first row that may be pandas' header, if any row follows it.
    column_numbers: Option<u64>,
    cells: Vec<Range<usize>>,
    marks: DecimalMarks,
    /// The line of each row of the last block.
    row_lines: Vec<u64>,
}

impl<R: Read> Reader<R> {
    pub fn new(input: Stream<R>, columns: &Wanted) -> Result<Self, Error> {
        let mut lines = Lines::new(input);
        let layout = preamble::find_first_row(&mut lines, columns)?;
        let is_doubtful = |it: &Layout| preamble::may_be_column_numbers(lines.line(), it);
        let column_numbers = layout.as_ref().is_some_and(is_doubtful).then(|| lines.number());
        Ok(Self {
            lines,
            has_line: layout.is_some(),
            layout: layout.unwrap_or_else(|| Layout::by_position(columns.base, b',')),
            column_numbers,
            cells: Vec::new(),
            marks: DecimalMarks::default(),
            row_lines: Vec::new(),
        })
    }

    pub fn names(&self) -> &[&'static str] {
        &self.layout.names
    }

    pub fn has_header(&self) -> bool {
        self.layout.header_width.is_some()
    }

    /// Refuses a row of the last block.
    pub fn refuse_row(&self, row: usize, problem: String) -> Error {
        self.lines.refuse_line(self.row_lines[row], problem)
    }

    /// Fills `values`, which is empty, with up to `max_rows` rows.
    pub fn read(&mut self, values: &mut Vec<f64>, max_rows: usize) -> Result<(), Error> {
        let mut row = vec![0.0; self.layout.names.len()];
        let max_values = max_rows.saturating_mul(row.len());
        self.row_lines.clear();
        while self.has_line && values.len() < max_values {
            if self.parse_line(&mut row)? {
                let room =
                    reserve(values, row.len()).and_then(|()| reserve(&mut self.row_lines, 1));
                room.map_err(|it| self.lines.refuse(it))?;
                values.extend_from_slice(&row);
                self.row_lines.push(self.lines.number());
            }
            self.has_line = self.lines.advance()?;
        }
        // Semicolons are themselves the sign of decimal commas. Other proof may come on any line.
        let needs_proof = !self.has_line && self.layout.separator != b';';
        match self.marks.ambiguity(needs_proof) {
            Some((line, problem)) => Err(self.lines.refuse_line(line, problem)),
            None => Ok(()),
        }
    }

    /// Reads the current line into `row`, or returns false if it is not meant to be one.
    fn parse_line(&mut self, row: &mut [f64]) -> Result<bool, Error> {
        let Self { lines, layout, column_numbers, cells, marks, .. } = self;
        if cells::comment(lines.line()).is_some() {
            if layout.is_hashed_row(lines.line()) {
                return Err(lines.refuse(
                    "column 1 begins with #, so it is ambiguous whether this is a row or a comment; \
                     quote the cell, or put a space after the # of a comment",
                ));
            }
            return Ok(false);
        }
        if cells::is_blank(lines.line()) {
            return Ok(false);
        }
        if let Some(first) = column_numbers.filter(|&first| first < lines.number()) {
            let problem = format!(
                "this may be a row, or the header that pandas gives unnamed columns; replace it \
                 with the header {}, or put that above it if it is a row",
                layout.names.join(",")
            );
            return Err(lines.refuse_line(first, problem));
        }
        cells::split_record(lines, |_| layout.separator, cells)?;
        let line = lines.line();
        match layout.parse(line, cells, row) {
            Ok(()) => {}
            Err(_) if layout.is_header(line) => return Ok(false),
            Err(problem) => {
                let bare = before_comment(line).ok_or_else(|| lines.refuse(&problem))?;
                cells::split(bare, layout.separator, cells);
                layout.parse(bare, cells, row).map_err(|_| lines.refuse(&problem))?;
            }
        }
        for &place in &layout.places {
            marks.observe(&line[cells[place].clone()], lines.number(), place);
        }
        Ok(true)
    }
}

/// What stands before a comment at the end of a row.
fn before_comment(line: &[u8]) -> Option<&[u8]> {
    let at = line.windows(2).position(|pair| matches!(pair, [b' ' | b'\t', b'#']))?;
    Some(&line[..at])
}

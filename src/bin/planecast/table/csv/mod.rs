//! Text tables, however they were saved.

mod cells;
mod layout;
mod number;
mod preamble;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::Columns;
use crate::failure::Failure;
use crate::input::{Input, Lines};
use layout::Layout;
use number::DecimalMarks;

pub struct Reader<const N: usize> {
    lines: Lines,
    layout: Layout<N>,
    /// Whether `lines` stands on a line that is yet to be parsed.
    has_line: bool,
    cells: Vec<Range<usize>>,
    marks: DecimalMarks,
}

impl<const N: usize> Reader<N> {
    pub fn new(input: Input, columns: Columns<N>) -> Result<Self, Failure> {
        let mut lines = Lines::new(input);
        let layout = preamble::find_first_row(&mut lines, columns)?;
        Ok(Self {
            lines,
            has_line: layout.is_some(),
            layout: layout.unwrap_or(Layout::by_position(columns, b',')),
            cells: Vec::new(),
            marks: DecimalMarks::default(),
        })
    }

    pub fn read(&mut self, rows: &mut Vec<[f32; N]>, max_rows: usize) -> Result<(), Failure> {
        while self.has_line && rows.len() < max_rows {
            rows.extend(self.parse_line()?);
            self.has_line = self.lines.advance()?;
        }
        // Semicolons are themselves the sign of decimal commas. Other proof may come on any line.
        let needs_proof = !self.has_line && self.layout.separator != b';';
        match self.marks.ambiguity(needs_proof) {
            Some((line, problem)) => Err(self.lines.refuse_line(line, problem)),
            None => Ok(()),
        }
    }

    /// The row on the current line, if the line is meant to be one.
    fn parse_line(&mut self) -> Result<Option<[f32; N]>, Failure> {
        let Self { lines, layout, cells, marks, .. } = self;
        if cells::comment(lines.line()).is_some() {
            if layout.is_hashed_row(lines.line()) {
                return Err(lines.refuse(
                    "column 1 begins with #, so it is ambiguous whether this is a row or a comment; \
                     quote the cell, or put a space after the # of a comment",
                ));
            }
            return Ok(None);
        }
        if cells::is_blank(lines.line()) {
            return Ok(None);
        }
        cells::split_record(lines, layout.separator, cells)?;
        let line = lines.line();
        let row = match layout.parse(line, cells) {
            Ok(row) => row,
            Err(_) if layout.is_header(line) => return Ok(None),
            Err(problem) => {
                let bare = before_comment(line).ok_or_else(|| lines.refuse(&problem))?;
                cells::split(bare, layout.separator, cells);
                layout.parse(bare, cells).map_err(|_| lines.refuse(&problem))?
            }
        };
        for place in layout.places {
            marks.observe(&line[cells[place].clone()], lines.number(), place);
        }
        Ok(Some(row))
    }
}

/// What stands before a comment at the end of a row.
fn before_comment(line: &[u8]) -> Option<&[u8]> {
    let at = line.windows(2).position(|pair| matches!(pair, [b' ' | b'\t', b'#']))?;
    Some(&line[..at])
}

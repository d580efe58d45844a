//! Reads past titles and comments to the first row, learning the separator and the header.

use std::io::Read;

use super::cells::{
    SEPARATORS, SPACES, Separator, cells_of, comment, is_blank, is_spreadsheet_error, split_record,
};
use super::layout::Layout;
use super::number;
use crate::io::error::Error;
use crate::io::table::columns::{Columns, Wanted, find_columns, has_label};
use crate::io::text::Lines;

/// The most lines of title, comments and blank lines aside.
const MAX_TITLES: usize = 100;

/// Leaves `lines` on the first row and gives its layout, or `None` for a table with no rows.
pub fn find_first_row(
    lines: &mut Lines<impl Read>,
    wanted: &Wanted,
) -> Result<Option<Layout>, Error> {
    let names = wanted.base;
    let mut header: Option<Header> = None;
    // Lines that are neither header nor row. What follows decides whether they were titles.
    let mut titles = Vec::new();
    let mut last_comment = Vec::new();
    while titles.len() <= MAX_TITLES && lines.advance()? {
        if is_blank(lines.line()) {
            continue;
        }
        if let Some(text) = comment(lines.line()) {
            last_comment = text.to_vec();
            // numpy.savetxt writes its header as a comment.
            if header.as_ref().is_none_or(|header| header.is_comment) {
                header = Header::find(text, lines.number(), wanted, true).ok().flatten().or(header);
            }
            if header
                .as_ref()
                .is_some_and(|it| !it.is_comment && it.layout.is_hashed_row(lines.line()))
            {
                return header.map(|it| it.complete(wanted, lines)).transpose();
            }
            continue;
        }
        let separator_of = |line: &[u8]| match &header {
            Some(Header { layout, .. })
                if layout.separator != SPACES && line.contains(&layout.separator) =>
            {
                layout.separator
            }
            _ => guess_separator(line, names),
        };
        let separator = split_record(lines, separator_of, &mut Vec::new())?;
        let line = lines.line();

        let found = Header::find(line, lines.number(), wanted, false);
        if let Some(found) = found.map_err(|it| lines.refuse(it))? {
            header = Some(found);
            titles.clear();
            continue;
        }
        let layout = match header.as_ref().filter(|header| header.heads(line, separator)) {
            Some(header) => Layout { separator, ..header.complete(wanted, lines)? },
            None if starts_with_numbers(line, separator, names.len()) => {
                let cells = cells_of(super::before_comment(line).unwrap_or(line), separator);
                let width =
                    cells.iter().rposition(|it| is_meant_as_number(it)).map_or(0, |at| at + 1);
                let names = wanted.by_width(width).or_else(|| wanted.choices().next());
                let layout = Layout::by_position(&names.unwrap_or_default(), separator);
                if layout.width > wanted.base.len() + wanted.listed.len()
                    && has_labels(&last_comment, layout.width)
                {
                    return Err(lines.refuse(format!(
                        "the comment above may name these columns otherwise than {}; give a header \
                         that has those names in their places",
                        layout.names.join(",")
                    )));
                }
                layout
            }
            None => {
                titles.push((lines.number(), line[..line.len().min(4096)].to_vec()));
                continue;
            }
        };
        check_titles(&titles, lines, names, Some(&layout))?;
        return Ok(Some(layout));
    }

    check_titles(&titles, lines, names, None)?;
    match titles.first() {
        None => Ok(None),
        Some(&(number, _)) => Err(lines.refuse_line(
            number,
            format!("expected the header {} or a row of {} numbers", names.join(","), names.len()),
        )),
    }
}

/// A line that names every base column.
struct Header {
    line: Vec<u8>,
    number: u64,
    layout: Layout,
    is_comment: bool,
}

impl Header {
    fn find(
        line: &[u8],
        number: u64,
        wanted: &Wanted,
        is_comment: bool,
    ) -> Result<Option<Self>, String> {
        for separator in SEPARATORS {
            let labels = cells_of(line, separator);
            let names = wanted.base_among(&labels);
            if count_named(&labels, names) == names.len() {
                let layout = Layout {
                    names: names.to_vec(),
                    separator,
                    places: find_columns(names, &labels)?,
                    width: filled_width(&labels),
                    header_width: Some(labels.len()),
                };
                return Ok(Some(Self { line: line.to_vec(), number, layout, is_comment }));
            }
        }
        Ok(None)
    }

    /// Its layout with the optional columns and the filters.
    fn complete(&self, wanted: &Wanted, lines: &Lines<impl Read>) -> Result<Layout, Error> {
        let labels = cells_of(&self.line, self.layout.separator);
        let refuse = |problem: String| lines.refuse_line(self.number, problem);
        let names = wanted.by_name(&labels).map_err(refuse)?;
        let places = find_columns(&names, &labels).map_err(refuse)?;
        Ok(Layout { names, places, ..self.layout.clone() })
    }

    /// Whether `row` stands under this header, which may be only a sentence that has the names in it.
    fn heads(&self, row: &[u8], separator: Separator) -> bool {
        let cells = cells_of(row, separator);
        let is_as_wide = (filled_width(&cells)..=cells.len()).contains(&self.layout.width);
        let is_spaced = b" \t".contains(&separator) && count_numbers(&cells) > 0;
        is_as_wide || (!self.is_comment && (self.layout.separator != SPACES || is_spaced))
    }
}

/// Refuses a supposed title that is really a damaged row, or a header without the wanted names.
fn check_titles(
    titles: &[(u64, Vec<u8>)],
    lines: &Lines<impl Read>,
    names: Columns,
    rows: Option<&Layout>,
) -> Result<(), Error> {
    for (number, line) in titles {
        let own_separator = guess_separator(line, names);
        let layout = rows.cloned().unwrap_or(Layout::by_position(names, own_separator));
        let cells = cells_of(line, layout.separator);
        let own_cells = cells_of(line, own_separator);
        let is_prose = layout.separator == SPACES && cells.len() != layout.width;

        if cells.len() > names.len() && !number::is_number(cells[0]) && count_from_0(&cells[1..]) {
            let problem = format!(
                "this is the header that pandas gives an index and unnamed columns; name the \
                 columns, as in index,{}",
                names.join(",")
            );
            return Err(lines.refuse_line(*number, problem));
        }

        let is_row = 2 * count_numbers(&own_cells) > own_cells.len()
            || count_numbers(&cells[..if is_prose { cells.len().min(1) } else { cells.len() }]) > 0;
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        let is_header = 2 * count_named(&own_cells, names) >= own_cells.len().max(2)
            || (!is_prose && (filled >= names.len() || count_named(&cells, names) > 0));

        let problem = if is_row || (is_header && cells.iter().any(|it| starts_with_digit(it))) {
            layout.check_line(line).err()
        } else if is_header {
            find_columns(names, &own_cells).err()
        } else {
            None
        };
        if let Some(problem) = problem {
            let advice = "if the line is a title, begin it with #";
            return Err(lines.refuse_line(*number, format!("{problem} ({advice})")));
        }
    }
    Ok(())
}

/// The separator that makes the most sense of a line; of equals, the one preferred.
fn guess_separator(line: &[u8], names: Columns) -> Separator {
    let sense = |&separator: &Separator| {
        let cells = cells_of(line, separator);
        let understood = count_numbers(&cells) + count_named(&cells, names);
        (starts_with_numbers(line, separator, names.len()), understood, line.contains(&separator))
    };
    SEPARATORS.into_iter().rev().max_by_key(sense).unwrap_or(b',')
}

fn starts_with_numbers(line: &[u8], separator: Separator, count: usize) -> bool {
    let row = super::before_comment(line).unwrap_or(line);
    cells_of(row, separator).get(..count).is_some_and(|cells| count_numbers(cells) == count)
}

/// Whether the first row of a table is `0,1,2,...`, which is how pandas heads unnamed columns.
pub fn may_be_column_numbers(row: &[u8], layout: &Layout) -> bool {
    let cells = cells_of(row, layout.separator);
    layout.header_width.is_none() && cells.get(..layout.width).is_some_and(count_from_0)
}

fn count_from_0(cells: &[&[u8]]) -> bool {
    cells.iter().enumerate().all(|(column, cell)| *cell == column.to_string().as_bytes())
}

fn starts_with_digit(cell: &[u8]) -> bool {
    cell.iter().find(|byte| !b"+-.($".contains(byte)).is_some_and(u8::is_ascii_digit)
}

/// A damaged number, such as `25%` or `#N/A`, must not pass for a note after the row.
fn is_meant_as_number(cell: &[u8]) -> bool {
    number::is_number(cell)
        || starts_with_digit(cell)
        || cell.strip_prefix(b"#").is_some_and(is_spreadsheet_error)
}

fn has_labels(comment: &[u8], count: usize) -> bool {
    SEPARATORS.into_iter().any(|separator| {
        let cells = cells_of(comment, separator);
        cells.len() == count && count_numbers(&cells) == 0
    })
}

fn count_numbers(cells: &[&[u8]]) -> usize {
    cells.iter().filter(|cell| number::is_number(cell)).count()
}

fn count_named(labels: &[&[u8]], names: Columns) -> usize {
    names.iter().filter(|name| has_label(labels, name)).count()
}

/// The number of cells, less the empty ones at the end.
fn filled_width(cells: &[&[u8]]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

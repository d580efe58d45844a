//! Splits a line into cells.

use std::io::Read;
use std::ops::Range;

use crate::io::error::Error;
use crate::io::text::Lines;

/// The byte between cells. A space stands for any run of spaces and tabs.
pub type Separator = u8;

pub const SPACES: Separator = b' ';
/// In order of preference: a comma among tabs or semicolons is a decimal comma.
pub const SEPARATORS: [Separator; 5] = [b'\t', b';', b',', b'|', SPACES];

/// Fills `cells` with the place of each cell, less its padding and quotes. If a quote is still open
/// at the end of the line, its cell is left out and the answer is the quote's place.
pub fn split(line: &[u8], separator: Separator, cells: &mut Vec<Range<usize>>) -> Option<usize> {
    let is_blank = |byte: u8| byte == b' ' || byte == b'\t';
    let is_padding = |byte: u8| is_blank(byte) && (separator == SPACES || byte != separator);
    let is_separator = |byte: u8| byte == separator || (separator == SPACES && byte == b'\t');
    let skip_padding = |at: usize| at + line[at..].iter().take_while(|&&b| is_padding(b)).count();
    let cell_end = |at: usize| at + line[at..].iter().take_while(|&&b| !is_separator(b)).count();

    cells.clear();
    let mut next = 0;
    while next <= line.len() {
        let start = skip_padding(next);
        if separator == SPACES && start == line.len() {
            break;
        }
        let closing = match line.get(start) {
            Some(b'"') => match closing_quote(line, start + 1) {
                None => return Some(start),
                found => found,
            },
            _ => None,
        };
        let end = cell_end(closing.unwrap_or(start));
        let length = line[start..end].trim_ascii_end().len();
        cells.push(match closing {
            Some(closing) if closing + 1 == start + length => start + 1..closing,
            _ => start..start + length,
        });
        next = end + 1;
    }
    None
}

fn closing_quote(line: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + memchr::memchr(b'"', &line[from..])?;
        if line.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// The cells of a line, for the few lines on which allocating does not matter.
pub fn cells_of(line: &[u8], separator: Separator) -> Vec<&[u8]> {
    let mut cells = Vec::new();
    split(line, separator, &mut cells);
    cells.into_iter().map(|cell| &line[cell]).collect()
}

/// Splits the current line, first joining to it any lines that a quoted cell runs over. The
/// separator may show only in those, so it is asked for again, and given back.
pub fn split_record(
    lines: &mut Lines<impl Read>,
    separator_of: impl Fn(&[u8]) -> Separator,
    cells: &mut Vec<Range<usize>>,
) -> Result<Separator, Error> {
    let separator = separator_of(lines.line());
    let Some(quote) = split(lines.line(), separator, cells) else { return Ok(separator) };
    let column = cells.len();
    let mut is_open = true;
    while is_open {
        let length = lines.line().len();
        if !lines.join_next(length)? {
            break;
        }
        is_open = has_paired_quotes(&lines.line()[length..]);
    }
    // Two stray quotes must not swallow the rows between them, so the cell has to end at its quote.
    let separator = separator_of(lines.line());
    let is_closed = split(lines.line(), separator, cells).is_none();
    if is_closed && cells.iter().any(|cell| cell.start == quote + 1) {
        return Ok(separator);
    }
    Err(lines.refuse(format!("column {} opens a quote that is never closed", column + 1)))
}

fn has_paired_quotes(text: &[u8]) -> bool {
    memchr::memchr_iter(b'"', text).count().is_multiple_of(2)
}

/// Whether a line holds nothing but separators, as a spreadsheet's empty row does.
#[inline]
pub fn is_blank(line: &[u8]) -> bool {
    // 0x1a is the end-of-file mark of DOS.
    line.iter().all(|byte| SEPARATORS.contains(byte) || b"\"\x1a".contains(byte))
        && has_paired_quotes(line)
}

/// The text of a comment line.
#[inline]
pub fn comment(line: &[u8]) -> Option<&[u8]> {
    match line.trim_ascii_start() {
        [b'#', text @ ..] if !is_spreadsheet_error(text) => Some(text),
        [b'/', b'/', text @ ..] => Some(text),
        _ => None,
    }
}

/// Whether what follows a `#` shows a row whose first cell is `#N/A`, `#DIV/0!`, `#####` or the
/// like. Such a row is damaged, not commented out.
pub fn is_spreadsheet_error(text: &[u8]) -> bool {
    let end = text.iter().position(|byte| SEPARATORS.contains(byte));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    match word {
        b"N/A" | b"NV" => true,
        [b'A'..=b'Z', .., b'!' | b'?'] => !word.iter().any(u8::is_ascii_lowercase),
        [.., b'#', b'#'] => rest.first().is_some_and(|&byte| byte != SPACES),
        _ => false,
    }
}

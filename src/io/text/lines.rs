//! Text as numbered lines, whatever its encoding and line ends.

use std::io::{BufRead, BufReader, Read};

use super::decode::{Text, decode};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::warning::Warning;

/// The longest line, so that a file with no line ends cannot fill the memory.
const MAX_LINE_BYTES: usize = 4 << 20;
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Reads one line at a time into a reused buffer. Lines are bytes, as any code page may be in use.
pub struct Lines<R> {
    name: String,
    reader: BufReader<Text<R>>,
    line: Vec<u8>,
    /// Where the current line began, which joining leaves behind `lines_read`.
    number: u64,
    lines_read: u64,
    /// The byte that ended the last line, unless the end of the input did.
    ending: Option<u8>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: Stream<R>) -> Self {
        let name = input.name().to_owned();
        let reader = BufReader::with_capacity(1 << 16, decode(input));
        Self { name, reader, line: Vec::new(), number: 0, lines_read: 0, ending: None }
    }

    /// Moves to the next line, or returns false at the end.
    pub fn advance(&mut self) -> Result<bool, Error> {
        self.line.clear();
        self.number = self.lines_read + 1;
        let found = self.append_next()?;
        // On any line, since files joined with `cat` keep their marks.
        if self.line.starts_with(UTF8_BOM) {
            self.line.drain(..UTF8_BOM.len());
        }
        if !found {
            self.number = self.lines_read.max(1);
        }
        Ok(found)
    }

    /// Keeps `length` bytes of this line, then adds a space and the next line. False at the end.
    pub fn join_next(&mut self, length: usize) -> Result<bool, Error> {
        self.line.truncate(length);
        self.line.push(b' ');
        self.append_next()
    }

    /// The current line, without its ending.
    pub fn line(&self) -> &[u8] {
        &self.line
    }

    /// The current line's number as an editor counts; at the end, the last line's.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Whether the input stops in the current line, with no line end.
    pub fn is_unterminated(&self) -> bool {
        self.ending.is_none()
    }

    /// Refuses the current line.
    pub fn refuse(&self, problem: impl Into<Problem>) -> Error {
        self.refuse_line(self.number, problem)
    }

    pub fn refuse_line(&self, number: u64, problem: impl Into<Problem>) -> Error {
        Error::new(&self.name, problem).at_line(number)
    }

    pub fn warning_at(&self, number: u64, doubt: String) -> Warning {
        Warning::new(&self.name, number, doubt)
    }

    /// The bytes after the current line, for a format that goes on in binary.
    pub fn rest(&mut self) -> Result<&mut impl Read, Error> {
        let buffer = self.reader.fill_buf().map_err(|e| Error::cannot_read(&self.name, e))?;
        if self.ending.take() == Some(b'\r') && buffer.starts_with(b"\n") {
            self.reader.consume(1);
        }
        Ok(&mut self.reader)
    }

    fn append_next(&mut self) -> Result<bool, Error> {
        let start = self.line.len();
        let mut after_cr = self.ending.take() == Some(b'\r');
        while self.ending.is_none() {
            let buffer = self.reader.fill_buf().map_err(|e| Error::cannot_read(&self.name, e))?;
            if buffer.is_empty() {
                break;
            }
            if std::mem::take(&mut after_cr) && buffer[0] == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            self.line.extend_from_slice(&buffer[..length]);
            self.ending = end.map(|end| buffer[end]);
            self.reader.consume(length + usize::from(end.is_some()));
            if self.line.len() > MAX_LINE_BYTES {
                let limit = MAX_LINE_BYTES >> 20;
                return Err(self.refuse(Problem::too_large(format!(
                    "the line is longer than the limit of {limit} MiB; \
                     look for missing line ends or a quote that is never closed"
                ))));
            }
        }
        let found = self.ending.is_some() || self.line.len() > start;
        self.lines_read += u64::from(found);
        Ok(found)
    }
}

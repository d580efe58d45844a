//! A doubt about an input that was read all the same.

use std::fmt;

use super::error::printable;

/// Something in a file that was skipped, or has lost its precision. Show it to the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    file: String,
    line: Option<u64>,
    doubt: String,
}

impl Warning {
    pub(super) fn new(file: &str, line: impl Into<Option<u64>>, doubt: String) -> Self {
        Self { file: file.to_owned(), line: line.into(), doubt }
    }

    /// The name of the [`Input`](super::Input).
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line that it is about, if it is about one, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.line
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        printable(&self.file).fmt(f)?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", printable(&self.doubt))
    }
}

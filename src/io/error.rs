//! Why an input was refused, and where.

use std::fmt;
use std::io;

use crate::stop::Cancelled;

/// An error of any type that led to an [`Error`].
pub(super) type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Why an input could not be read. Its message has the name, the place, the cause and the remedy:
///
/// ```text
/// level.json, line 3: shape 1: `rotation` is a zero quaternion; use [0, 0, 0, 1] for none
/// ```
///
/// The wording may change from one release to the next, so act on [`kind`](Self::kind).
#[derive(Debug)]
pub struct Error(Box<Details>);

/// Boxed, so that the parsers' results stay small.
#[derive(Debug)]
struct Details {
    problem: Problem,
    file: String,
    line: Option<u64>,
    column: Option<u64>,
    cause: Option<Cause>,
}

/// What sort of fault an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The bytes could not be had. The error's `source` is the [`std::io::Error`].
    Io,
    /// The content is damaged, ambiguous, in another format, or has a value that cannot be used.
    Invalid,
    /// The content is past a limit on its size or on the work of reading it, or does not fit the memory.
    TooLarge,
    /// A table is compressed with gzip. Pass it through a decompressor first.
    Compressed,
    /// A `path` in a scene file gave no model. The error's `source` says why.
    Unresolved,
    /// The reader's [token](super::Reader::with_cancel_token) was cancelled.
    Cancelled,
}

impl Error {
    /// What sort of fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.problem.kind
    }

    /// The name of the [`Input`](super::Input).
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line of the fault, counted from 1. A fault in a binary file, or in a file as a whole,
    /// has none.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    pub(super) fn new(file: &str, problem: impl Into<Problem>) -> Self {
        let (file, problem) = (file.to_owned(), problem.into());
        Self(Box::new(Details { problem, file, line: None, column: None, cause: None }))
    }

    pub(super) fn cannot_read(file: &str, error: io::Error) -> Self {
        if error.get_ref().is_some_and(|it| it.is::<Cancelled>()) {
            return Self::new(file, Cancelled);
        }
        if error.kind() == io::ErrorKind::OutOfMemory {
            return Self::new(file, Problem::no_memory());
        }
        Self::new(file, Problem::new(ErrorKind::Io, error.to_string())).caused_by(error.into())
    }

    pub(super) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(super) fn at_column(mut self, column: u64) -> Self {
        self.0.column = Some(column);
        self
    }

    pub(super) fn caused_by(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { problem, file, line, column, .. } = &*self.0;
        if problem.kind == ErrorKind::Io {
            f.write_str("cannot read ")?;
        }
        printable(file).fmt(f)?;
        if let Some(line) = line {
            write!(f, ", line {line}")?;
        }
        if let Some(column) = column {
            write!(f, ", column {column}")?;
        }
        write!(f, ": {}", printable(&problem.text))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.cause.as_deref()?)
    }
}

/// A fault, found by code that does not know its place. Plain text is [`ErrorKind::Invalid`].
#[derive(Debug)]
pub(super) struct Problem {
    kind: ErrorKind,
    text: String,
}

impl Problem {
    pub fn new(kind: ErrorKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }

    pub fn too_large(text: impl Into<String>) -> Self {
        Self::new(ErrorKind::TooLarge, text)
    }

    #[cold]
    pub fn no_memory() -> Self {
        Self::too_large("there is not enough memory to read it; free some, or split or simplify it")
    }

    /// The same kind of fault, in more words.
    pub fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        Self::new(self.kind, reword(self.text))
    }
}

impl<T: Into<String>> From<T> for Problem {
    fn from(text: T) -> Self {
        Self::new(ErrorKind::Invalid, text)
    }
}

impl From<Cancelled> for Problem {
    fn from(cancelled: Cancelled) -> Self {
        Self::new(ErrorKind::Cancelled, cancelled.to_string())
    }
}

/// Text that may come from a file, with its control characters escaped for a terminal's sake.
pub fn printable(text: impl fmt::Display) -> String {
    replace_controls(&text.to_string(), |control| control.escape_default().to_string())
}

/// The same for JSON, which must be on one line. serde_json leaves DEL and the C1 controls as they are.
pub fn printable_json(json: &str) -> String {
    replace_controls(json, |control| format!("\\u{:04x}", u32::from(control)))
}

fn replace_controls(text: &str, spell: fn(char) -> String) -> String {
    text.chars().map(|it| if is_control(it) { spell(it) } else { it.into() }).collect()
}

/// Whether a terminal would obey it. The overrides of direction reorder what follows them.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

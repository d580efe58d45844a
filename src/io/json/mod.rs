//! JSON files whose every complaint names the file, the line, the owner of the value and its key.
//!
//! Values stay text until they are asked for. A number is then rounded only once, and
//! its place in the file is still known when the library refuses it.

mod object;
mod value;
mod whole;

use std::io::Read;

use serde::Deserialize;
use serde_json::value::RawValue;

pub use object::Object;

use super::error::{Error, Problem};
use super::foreign;
use super::input::Input;
use super::memory::check_room;
use super::stream::{HEAD_BYTES, Stream};
use super::text::{decode, excerpt, shortened};

/// A file is held whole while it is read.
const MAX_BYTES: u64 = 1 << 30;

/// The text of a JSON file.
pub struct Document {
    name: String,
    text: String,
}

impl Document {
    /// `expected` tells the user what to give instead of another format.
    pub fn read(input: Input<impl Read>, expected: &str) -> Result<Self, Error> {
        Self::from_stream(Stream::open(input)?, expected)
    }

    pub fn from_stream(input: Stream<impl Read>, expected: &str) -> Result<Self, Error> {
        if input.head().is_empty() {
            return Err(input.refuse(format!("the file is empty; {expected}")));
        }
        let (name, stated) = (input.name().to_owned(), input.progress().total_bytes().unwrap_or(0));
        let cannot_read = |error| Error::cannot_read(&name, error);
        let format = foreign::Format::by_content(&name, input.head());
        let (mut text, mut bytes) = (decode(input), Vec::new());

        text.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(cannot_read)?;
        let head = String::from_utf8_lossy(&bytes);
        if head.trim_start().starts_with(|first| !"{[/".contains(first)) {
            let is_binary = bytes.iter().any(|&byte| byte < b'\t');
            let problem = match format {
                Some(format) => format.problem(),
                None if is_binary => "this is a binary file of an unknown format".to_owned(),
                None => format!("{} is not a JSON object", excerpt(head.trim_start().as_bytes())),
            };
            return Err(Error::new(&name, format!("{problem}; {expected}")));
        }

        if stated <= MAX_BYTES {
            text.take(MAX_BYTES).read_to_end(&mut bytes).map_err(cannot_read)?;
        }
        if stated.max(bytes.len() as u64) > MAX_BYTES {
            let problem = "JSON is limited to 1 GiB; keep large meshes in .glb or .ply files";
            return Err(Error::new(&name, Problem::too_large(problem)));
        }
        check_room(bytes.len()).map_err(|problem| Error::new(&name, problem))?;
        Ok(Self::new(name, &bytes))
    }

    pub fn new(name: String, text: &[u8]) -> Self {
        Self { name, text: String::from_utf8_lossy(text).into_owned() }
    }

    /// Lets [`parse`](Self::parse) take `3.0` for an integer, as exporters that know only floats
    /// write it.
    pub fn with_whole_numbers(self) -> Self {
        Self { text: whole::without_zero_fractions(&self.text), ..self }
    }

    /// The whole file, as a type that serde knows.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Error> {
        serde_json::from_str(&self.text).map_err(|error| self.refuse_syntax(&error))
    }

    /// Checks the syntax of the whole file, and gives its outermost object.
    pub fn root(&self, subject: &str) -> Result<Object<'_>, Error> {
        Object::new(self, subject.to_owned(), self.parse()?)
    }

    /// Refuses the line on which `value`, a part of this text, begins.
    fn refuse(&self, value: &RawValue, problem: impl Into<Problem>) -> Error {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        let line = 1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count();
        Error::new(&self.name, problem).at_line(line as u64)
    }

    fn refuse_syntax(&self, error: &serde_json::Error) -> Error {
        let (line, column) = (error.line(), error.column());
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let rest = &text.as_bytes()[column.saturating_sub(1).min(text.len())..];
        let hint = match rest {
            _ if error.is_eof() => "; the file seems to be truncated",
            _ if error.is_data() => "; correct it, or export the file again",
            [b'/' | b'#', ..] => "; JSON has no comments",
            [b'\'', ..] | [0xe2, 0x80, ..] => "; JSON takes only straight double quotes",
            [b'N' | b'I', ..] => "; JSON has no NaN, Infinity or None",
            [b']' | b'}', ..] => "; look for a stray comma or bracket",
            _ => "",
        };
        let message = error.to_string();
        let problem = shortened(message.split(" at line ").next().unwrap_or_default());
        Error::new(&self.name, format!("{problem}{hint}"))
            .at_line(line as u64)
            .at_column(column as u64)
    }
}

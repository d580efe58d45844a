//! JSON files whose every complaint names the file, the line, the owner of the value and its key.
//!
//! Values stay text until they are asked for. A number is then rounded once, straight to f32, and
//! its place in the file is still known when the library refuses it.

mod object;
mod value;

use std::fmt::Display;
use std::path::Path;

use encoding_rs::UTF_8;
use serde_json::value::RawValue;

pub use object::Object;

use crate::failure::Failure;
use crate::input::{Input, excerpt, utf16_encoding};

/// A file is held whole while it is read.
const MAX_BYTES: u64 = 1 << 30;

/// The text of a JSON file.
pub struct Document {
    name: String,
    text: String,
}

impl Document {
    /// Reads UTF-8 or UTF-16. `expected` tells the user what to give instead of another format.
    pub fn read(path: &Path, expected: &str) -> Result<Self, Failure> {
        let mut input = Input::open(path)?;
        let encoding = utf16_encoding(input.head()).unwrap_or(UTF_8);
        let head = encoding.decode(input.head()).0;
        if input.head().is_empty() {
            return Err(input.refuse(format_args!("the file is empty; {expected}")));
        } else if head.trim_start().starts_with(|first| !"{[/".contains(first)) {
            let start = excerpt(head.trim_start().as_bytes());
            return Err(input.refuse(format_args!("{start} is not a JSON object; {expected}")));
        }

        let mut bytes = Vec::new();
        let stated = input.progress().total_bytes().unwrap_or(0);
        if stated <= MAX_BYTES {
            input.read_up_to(MAX_BYTES + 1, &mut bytes)?;
        }
        if stated.max(bytes.len() as u64) > MAX_BYTES {
            let problem = "JSON is limited to 1 GiB; keep large meshes in .obj or .stl files";
            return Err(input.refuse(problem));
        }
        Ok(Self { name: input.name().to_owned(), text: encoding.decode(&bytes).0.into_owned() })
    }

    /// Checks the syntax of the whole file, and gives its outermost object.
    pub fn root(&self, subject: &str) -> Result<Object<'_>, Failure> {
        let root = serde_json::from_str(&self.text).map_err(|error| self.refuse_syntax(&error))?;
        Object::new(self, subject.to_owned(), root)
    }

    /// Refuses the line on which `value`, a part of this text, begins.
    fn refuse(&self, value: &RawValue, problem: impl Display) -> Failure {
        let offset = value.get().as_ptr().addr() - self.text.as_ptr().addr();
        let line = 1 + memchr::memchr_iter(b'\n', &self.text.as_bytes()[..offset]).count();
        Failure::bad_input(format!("{}, line {line}: {problem}", self.name))
    }

    fn refuse_syntax(&self, error: &serde_json::Error) -> Failure {
        let (line, column) = (error.line(), error.column());
        let text = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let rest = &text.as_bytes()[column.saturating_sub(1).min(text.len())..];
        let hint = match rest {
            _ if error.is_eof() => "; the file seems to be truncated",
            [b'/' | b'#', ..] => "; JSON has no comments",
            [b'\'', ..] | [0xe2, 0x80, ..] => "; JSON takes only straight double quotes",
            [b'N' | b'I', ..] => "; JSON has no NaN, Infinity or None",
            [b']' | b'}', ..] => "; look for a stray comma or bracket",
            _ => "",
        };
        let message = error.to_string();
        let problem = message.split(" at line ").next().unwrap_or_default();
        Failure::bad_input(format!("{}, line {line}, column {column}: {problem}{hint}", self.name))
    }
}

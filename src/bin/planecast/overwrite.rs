//! Refuses an output that is one of the files that the run reads.

use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::failure::Failure;
use crate::paths::is_stream;
use planecast::io::{is_regular_file, printable};

/// What a run writes, each with the words for the harm. None is kept open, since Windows may then
/// refuse to replace it.
#[derive(Default)]
pub struct Outputs(Vec<(PathBuf, String)>);

impl Outputs {
    pub fn standard() -> Self {
        Self::default().with("", Path::new("-"))
    }

    /// Adds what `flag` names, which is standard output for `-`.
    pub fn with(mut self, flag: &str, path: &Path) -> Self {
        let harm = match is_stream(path) {
            true => "standard output goes to".to_owned(),
            false => format!("{flag} would replace"),
        };
        self.0.push((path.to_owned(), harm));
        self
    }

    /// Refuses `path`, or standard input for `-`, if it is an output under any name. `reader` is
    /// what the message says reads it.
    pub fn check_input(&self, reader: &str, path: &Path) -> Result<(), Failure> {
        let is_input = |output| {
            regular_file(output, Handle::stdout)
                .is_some_and(|it| Some(it) == regular_file(path, Handle::stdin))
        };
        let Some((_, harm)) = self.0.iter().find(|(file, _)| is_input(file)) else { return Ok(()) };
        let name = match is_stream(path) {
            true => "the file on standard input".to_owned(),
            false => printable(path.display()),
        };
        Err(Failure::bad_input(format!("{harm} {name}, which {reader} reads; name another file")))
    }

    /// The same for the models and buffers that a scene or a model has led to.
    pub fn check_parts(&self, paths: &[PathBuf]) -> Result<(), Failure> {
        paths.iter().try_for_each(|path| self.check_input("the scene", path))
    }
}

/// Only a regular file can lose data: a terminal or a socket may well be both standard input and
/// standard output.
fn regular_file(path: &Path, stream: fn() -> io::Result<Handle>) -> Option<Handle> {
    if is_stream(path) {
        return stream().ok().filter(|it| is_regular_file(it.as_file()));
    }
    // Opening a named pipe would wait for a writer. On Windows, even asking about one uses it up.
    (!path.starts_with(r"\\.\pipe") && path.is_file()).then(|| Handle::from_path(path).ok())?
}

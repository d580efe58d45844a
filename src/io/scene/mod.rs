//! Reads a world from JSON, or from one model.

// Each module imports only from those above it.
mod file;

mod draft;

mod json;

use std::io::Read;

pub use draft::Origins;
use draft::{Draft, Entry, Form};
pub use file::{SceneFile, WorldFile};

use super::error::Error;
use super::foreign;
use super::input::Input;
use super::model::{self, Contents};
use super::resolver::Resolver;

pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    origins: Origins,
    splits_objects: bool,
) -> Result<WorldFile, Error> {
    if !model::is_model(&input) {
        let format = foreign::Format::by_name(&input.name);
        return json::read(input, resolver, origins).map_err(|it| foreign::reworded(it, format));
    }
    let quota = input.quota;
    let Contents { file, surfaces, instances, warnings, other_files } =
        model::read(input, resolver.folder(), splits_objects)?;
    let entries = instances.into_iter().map(|it| Entry {
        name: it.name,
        ..Entry::new(Form::Surface(it.surface), it.affine.into())
    });
    let draft = Draft { surfaces, warnings, other_files, entries: entries.collect() };
    draft.build(&file, origins, quota, |_, error| Error::new(&file, error.to_string()))
}

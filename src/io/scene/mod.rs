//! Reads a world from JSON, or from one model or raster.

// Each module imports only from those above it.
mod file;

mod draft;

mod shape;

mod edit;
mod json;

use std::io::Read;

pub use draft::Origins;
use draft::{Draft, Entry, Form};
pub use edit::read as edit;
pub use file::{SceneFile, WorldFile};

use super::error::Error;
use super::foreign;
use super::input::Input;
use super::model::{self, Contents};
use super::raster;
use super::resolver::Resolver;
use super::terrain::Terrain;
use crate::Placement;

pub fn read(
    input: Input<impl Read>,
    resolver: &Resolver<'_>,
    origins: Origins,
    splits_objects: bool,
) -> Result<WorldFile, Error> {
    let (file, quota) = (input.name.clone(), input.quota.clone());
    let build = |draft: Draft| {
        draft.build(&file, origins, quota, |_, it| Error::new(&file, it.to_string()))
    };
    if let Some(format) = raster::format_of(&input) {
        let terrain = Terrain::read(format, input, resolver.folder())?;
        let other_files = terrain.other_files.to_vec();
        let entries = vec![Entry::new(Form::Raster(terrain.into()), Placement::IDENTITY)];
        return build(Draft { entries, other_files, ..Draft::default() });
    }
    if !model::is_model(&input) {
        let format = foreign::Format::by_name(&input.name);
        let resolver = &resolver.of_scene(&input);
        return json::read(input, resolver, origins).map_err(|it| foreign::reworded(it, format));
    }
    let Contents { surfaces, instances, warnings, other_files, .. } =
        model::read(input, resolver.folder(), splits_objects)?;
    let entries = instances.into_iter().map(|it| Entry {
        name: it.name,
        ..Entry::new(Form::Surface(it.surface), it.affine.into())
    });
    build(Draft { surfaces, warnings, other_files, entries: entries.collect(), ..Draft::default() })
}

//! Reads the heights of raster files, and where they lie on a map.

// Each module imports only from those above it.
mod samples;
mod sidecar;
mod units;

mod crs;
mod grid;

mod asc;
mod geotiff;

#[cfg(test)]
mod tests;

use std::io::Read;

pub use grid::Raster;
pub use samples::SAMPLES_FOR_A_TRIANGLE;
use sidecar::Sidecars;

use super::error::Error;
use super::folder::Folder;
use super::foreign;
use super::input::Input;
use super::stream::Stream;

#[derive(Clone, Copy)]
pub enum Format {
    Asc,
    GeoTiff,
}

/// `None` if [`read`] does not know this input's extension.
pub fn format_of<R>(input: &Input<R>) -> Option<Format> {
    input.format([("asc", Format::Asc), ("tif", Format::GeoTiff), ("tiff", Format::GeoTiff)])
}

/// With no `folder`, no file beside the input is opened.
pub fn read(
    format: Format,
    input: Input<impl Read>,
    folder: Option<&Folder>,
) -> Result<Raster, Error> {
    let sidecars = Sidecars::of(&input, folder);
    let raster = foreign::read_or_identify(Stream::open(input)?, |input| match format {
        Format::Asc => asc::read(input, &sidecars),
        Format::GeoTiff => geotiff::read(input, &sidecars),
    })?;
    Ok(Raster { other_files: sidecars.opened.into_inner(), ..raster })
}

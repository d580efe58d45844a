//! The files that commands write: result tables as CSV, .npy or .ply, and pictures as PNG.

mod destination;
#[cfg(test)]
mod tests;

use std::path::Path;

use planecast::io::_results::{Points, Row, TableWriter};

use crate::failure::Failure;
use crate::paths::has_extension;
pub use destination::Destination;

/// A file of rows `R`. Dropping it unfinished leaves an existing file as it was.
pub struct TableFile<R> {
    name: String,
    writer: TableWriter<R, Destination>,
}

impl<R: Row> TableFile<R> {
    /// Writes to `path` in the format of its extension. Without one, as for `-` (standard output)
    /// or a device, that is CSV.
    pub fn create(path: &Path, points: Points) -> Result<Self, Failure> {
        let (is_npy, is_ply) = (has_extension(path, "npy"), has_extension(path, "ply"));
        if !is_npy && !is_ply && !has_extension(path, "csv") && path.extension().is_some() {
            return Err(Failure::bad_input(format!(
                "{}: an output file must end in .csv or .npy, in .ply for a point cloud, or in .png with --pixels",
                path.display()
            )));
        }
        let file = Destination::create(path)?;
        let name = file.name().to_owned();
        let writer = if is_npy {
            TableWriter::npy(file.seekable()?, points)
        } else if is_ply {
            TableWriter::ply(file.seekable()?, points)
        } else {
            TableWriter::csv(file, points)
        };
        Ok(Self { name, writer })
    }

    pub fn write(&mut self, rows: &[R]) -> Result<(), Failure> {
        let written = rows.iter().try_for_each(|row| self.writer.write(row));
        written.map_err(|error| Failure::cannot_write(&self.name, error))
    }

    /// Writes what is left, and puts the file in place.
    pub fn finish(self) -> Result<(), Failure> {
        self.writer.finish().map_err(|error| Failure::cannot_write(&self.name, error))?.commit()
    }
}

/// A picture's file, opened before the work so that a bad path fails at once. Dropping it
/// unfinished leaves an existing file as it was.
pub struct PngWriter(Destination);

impl PngWriter {
    pub fn create(path: &Path) -> Result<Self, Failure> {
        Destination::create(path).map(Self)
    }

    /// Writes sRGB pixels, top row first, and puts the file in place.
    pub fn finish(self, [width, height]: [u32; 2], pixels: &[[u8; 3]]) -> Result<(), Failure> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| {
                writer.write_image_data(pixels.as_flattened())?;
                writer.finish()
            })
            .map_err(|error| Failure::running(format!("cannot encode the picture: {error}")))?;
        self.0.save(&bytes)
    }
}

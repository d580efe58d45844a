//! The files that commands write: result tables as CSV, .npy or .ply, and pictures as PNG.

mod destination;
#[cfg(test)]
mod tests;

use std::path::Path;

use planecast::io::TableWriter;
use planecast::named::{Answers, Field, Points};

use crate::failure::Failure;
use crate::paths::has_extension;
pub use destination::Destination;

/// The rows whose columns are made at once, so that they stay in the cache.
const PAGE: usize = 1 << 15;

/// A file of rows. Dropping it unfinished leaves an existing file as it was.
pub struct TableFile {
    name: String,
    writer: TableWriter<Destination>,
}

impl TableFile {
    /// Writes to `path` in the format of its extension. Without one, as for `-` (standard output)
    /// or a device, that is CSV.
    pub fn create(path: &Path, fields: &[Field], points: Points) -> Result<Self, Failure> {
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
            TableWriter::npy(file.seekable()?, fields, points)
        } else if is_ply {
            TableWriter::ply(file.seekable()?, fields, points)
        } else {
            TableWriter::csv(file, fields)
        };
        Ok(Self { name, writer })
    }

    /// Adds rows, whose rays, points or origins are numbered from `first`.
    pub fn write(&mut self, first: u64, answers: &Answers<'_>) -> Result<(), Failure> {
        let written = (0..answers.len()).step_by(PAGE).try_for_each(|start| {
            let rows = start..answers.len().min(start + PAGE);
            self.writer.write(&answers.columns(rows, first, self.writer.points()))
        });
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

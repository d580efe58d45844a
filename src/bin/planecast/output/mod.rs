//! Streams result tables as CSV or .npy, and writes pictures as PNG.

mod csv;
mod destination;
mod npy;
pub mod rows;
mod stage;
#[cfg(test)]
mod tests;

use std::marker::PhantomData;
use std::path::Path;

use crate::failure::Failure;
use crate::input::has_extension;
pub use destination::Destination;
use rows::Row;

/// How much is gathered for each write.
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Csv,
    Npy,
}

/// Writes a table of rows `R`. Dropping it unfinished leaves an existing file as it was.
pub struct TableWriter<R> {
    destination: Destination,
    format: Format,
    buffer: Vec<u8>,
    rows: u64,
    row_type: PhantomData<R>,
}

impl<R: Row> TableWriter<R> {
    /// Writes to `path` in the format of its extension. Without one, as for `-` (standard output)
    /// or a device, that is CSV.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        let (format, buffer, destination) = if has_extension(path, "npy") {
            (Format::Npy, npy::header::<R>(0), Destination::create(path)?.rewindable()?)
        } else if has_extension(path, "csv") || path.extension().is_none() {
            (Format::Csv, csv::header::<R>(), Destination::create(path)?)
        } else {
            return Err(Failure::bad_input(format!(
                "{}: an output file must end in .csv or .npy, or in .png with --pixels",
                path.display()
            )));
        };
        Ok(Self { destination, format, buffer, rows: 0, row_type: PhantomData })
    }

    pub fn write(&mut self, row: &R) -> Result<(), Failure> {
        match self.format {
            Format::Csv => csv::encode(row, &mut self.buffer),
            Format::Npy => npy::encode(row, &mut self.buffer),
        }
        self.rows += 1;
        if self.buffer.len() >= BUFFER_BYTES {
            self.destination.write(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    /// Writes what is left, and puts the file in place.
    pub fn finish(mut self) -> Result<(), Failure> {
        self.destination.write(&self.buffer)?;
        if self.format == Format::Npy {
            self.destination.overwrite_start(&npy::header::<R>(self.rows))?;
        }
        self.destination.commit()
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
    pub fn finish(mut self, [width, height]: [u32; 2], pixels: &[[u8; 3]]) -> Result<(), Failure> {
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
        self.0.write(&bytes)?;
        self.0.commit()
    }
}

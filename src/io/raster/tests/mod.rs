mod asc;
mod geotiff;
mod sample;

use std::io::Read;
use std::path::Path;

use super::{Raster, format_of};
use crate::io::folder::Folder;
use crate::io::testing::in_memory;
use crate::io::{Error, Input};

fn read_from(input: Input<impl Read>, folder: Option<&Path>) -> Result<Raster, Error> {
    let folder = folder.map(|it| Folder::on_disk(it.into()));
    super::read(format_of(&input).unwrap(), input, folder.as_ref())
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Raster, Error> {
    read_from(in_memory(name, bytes.as_ref()), None)
}

/// Reads a raster that has another file beside it.
fn read_beside(name: &str, bytes: &[u8], (other, text): (&str, &str)) -> Result<Raster, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(other), text).unwrap();
    read_from(in_memory(name, bytes), Some(folder.path()))
}

/// A hole is `None`, which unlike NaN equals itself.
fn heights(raster: &Raster) -> Vec<Option<f32>> {
    raster.heights.iter().map(|&it| (!it.is_nan()).then_some(it)).collect()
}

#[track_caller]
fn assert_refused(outcome: Result<Raster, Error>, expected: &str) {
    let message = outcome.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

fn assert_sound_or_refused(name: &str, bytes: &[u8]) {
    match read(name, bytes) {
        Ok(Raster { heights, rows, columns, origin, steps, .. }) => {
            assert!(rows > 1 && columns > 1 && heights.len() == rows * columns);
            assert!(!heights.iter().any(|it| it.is_infinite()));
            assert!(origin.iter().chain(steps.as_flattened()).all(|it| it.is_finite()));
        }
        Err(error) => assert_eq!(error.file(), name),
    }
}

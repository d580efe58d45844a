//! Models, rasters and scene files from bytes.

use js_sys::Uint8Array;
use planecast::io::Reader;
use wasm_bindgen::prelude::*;

use crate::arrays::zeroed;
use crate::errors::{Result, out_of_range};
use crate::scenes::scene::{Scene, rebasing};

/// More would not fit in 4 GiB beside the file, and the trees of `verify`.
const MOST_TRIANGLES: usize = 8_000_000;
const MOST_SHAPES: usize = 500_000;

/// Reads the first of the files, which may name the others.
#[wasm_bindgen]
pub fn load(
    names: Vec<String>,
    contents: Vec<Uint8Array>,
    origin: Option<Vec<f64>>,
    split_objects: bool,
) -> Result<Scene> {
    let copy = |(name, bytes): (&String, Uint8Array)| {
        let mut own = zeroed("data", bytes.length() as usize)?;
        bytes.copy_to(&mut own);
        Ok((name.clone(), own))
    };
    // Of two files with one name, the later holds.
    let files: Vec<_> = names.iter().zip(contents).rev().map(copy).collect::<Result<_>>()?;
    let reader = Reader::new().with_files(files).with_rebasing(rebasing(origin)?);
    let reader = reader.with_max_triangles(MOST_TRIANGLES).with_max_shapes(MOST_SHAPES);
    let file = reader.clone().with_split_objects(split_objects).world(reader.open(&names[0]));
    let file = file.map_err(|error| out_of_range(&error.to_string()))?;
    let warnings = file.warnings().iter().map(ToString::to_string).collect();
    Ok(Scene { warnings, world: file.into_world(), ..Scene::default() })
}

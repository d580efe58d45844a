//! The tags that put a TIFF on a map, or the world file that stands in for them.

use tiff::tags::Tag;

use super::file::{Fault, Tiff, damaged, doubles};
use crate::io::error::{Error, Problem};
use crate::io::raster::grid::{Raster, north_up};
use crate::io::raster::sidecar::Sidecars;
use crate::io::text::{parse_number, words};

pub struct Placement {
    scale: Vec<f64>,
    /// In sixes: a column, a row and a sample, and their x, y and z.
    tiepoints: Vec<f64>,
    /// Four by four, row by row.
    matrix: Vec<f64>,
}

impl Placement {
    pub fn read(tiff: &mut Tiff<'_>) -> Result<Self, Fault> {
        Ok(Self {
            scale: doubles(tiff, Tag::ModelPixelScaleTag)?,
            tiepoints: doubles(tiff, Tag::ModelTiepointTag)?,
            matrix: doubles(tiff, Tag::ModelTransformationTag)?,
        })
    }

    pub fn raster(
        &self,
        columns: usize,
        rows: usize,
        is_pixel_a_point: bool,
        sidecars: &Sidecars,
    ) -> Result<Raster, Fault> {
        // The tags count from the first pixel's corner, unless it has none.
        let centre = if is_pixel_a_point { 0.0 } else { 0.5 };
        let (steps, place, point) = match (&self.matrix[..], &self.scale[..], &self.tiepoints[..]) {
            (&[a, b, _, x, c, d, _, y, _, _, _, _, _, _, _, _], _, _) => {
                ([[a, c], [b, d]], [-centre; 2], [x, y])
            }
            // GDAL too takes a negative height for a writer's mistake.
            ([], &[width, height, ..], &[column, row, _, x, y, _]) => {
                (north_up([width, height.abs()]), [column - centre, row - centre], [x, y])
            }
            ([], _, [_, _, _, _, _, _, ..]) => {
                return Err(Problem::from(
                    "the TIFF is placed by ground control points (tiepoints), and so is no regular \
                     grid; resample it with `gdalwarp`",
                )
                .into());
            }
            ([], scale @ ([] | [_, _, ..]), []) => match world_file(sidecars)? {
                Some([a, c, b, d, x, y]) => ([[a, c], [b, d]], [0.0; 2], [x, y]),
                None if is_placed_by_gdal(sidecars)? => {
                    let problem = "only its .aux.xml file places the TIFF, and that is not read; \
                                   rewrite it with `gdal_translate -of GTiff`";
                    return Err(Problem::from(problem).into());
                }
                None => {
                    let size = scale.first_chunk().map_or([1.0; 2], |it| it.map(f64::abs));
                    (north_up(size), [-centre, rows as f64 - 1.0 + centre], [0.0; 2])
                }
            },
            _ => return Err(damaged("a tag that places it has the wrong length").into()),
        };
        Ok(Raster::new(columns, rows, steps).tied(place, point))
    }

    /// The scale and offset from a sample to z, if they are given.
    pub fn vertical(&self) -> Option<[f64; 2]> {
        match (&self.scale[..], &self.tiepoints[..]) {
            (&[_, _, scale], &[_, _, sample, _, _, z]) if scale != 0.0 => {
                Some([scale, z - sample * scale])
            }
            _ => None,
        }
    }
}

fn is_placed_by_gdal(sidecars: &Sidecars) -> Result<bool, Error> {
    let file = sidecars.read(&["tif.aux.xml", "tiff.aux.xml"])?;
    Ok(file.is_some_and(|(_, text)| text.contains("<GeoTransform>")))
}

/// The steps to the next column and the next row, and the first pixel's centre.
fn world_file(sidecars: &Sidecars) -> Result<Option<[f64; 6]>, Error> {
    let Some((name, text)) = sidecars.read(&["tfw", "tifw", "tiffw", "wld"])? else {
        return Ok(None);
    };
    let numbers: Option<Vec<f64>> = words(text.as_bytes()).take(6).map(parse_number).collect();
    let problem = "a world file begins with six numbers; correct it or remove it";
    numbers.and_then(|it| it.try_into().ok()).map(Some).ok_or_else(|| Error::new(&name, problem))
}

//! GeoTIFF: the first image of the file. Overviews follow it, and are not read.

// Each module imports only from those above it.
mod compression;
mod file;
mod predictor;

mod band;
mod keys;

mod chunks;
mod placement;

use std::io::{Cursor, Read};

use band::Band;
use chunks::Chunks;
use file::{Fault, Tiff, damaged};
use keys::GeoKeys;
use placement::Placement;

use super::crs::Crs;
use super::grid::Raster;
use super::samples::{Encoding, check_size};
use super::sidecar::Sidecars;
use crate::io::error::{Error, Problem};
use crate::io::input::{Input, Quota};
use crate::io::stream::Stream;

/// A TIFF is read in any order, so one from a pipe is held whole.
const MAX_PIPED_BYTES: u64 = 1 << 30;

pub fn read(mut input: Stream<impl Read>, sidecars: &Sidecars) -> Result<Raster, Error> {
    if let Some(size) = input.progress().total_bytes() {
        return read_seekable(input, size, sidecars);
    }
    let mut bytes = Vec::new();
    input.read_up_to(MAX_PIPED_BYTES + 1, &mut bytes)?;
    let size = bytes.len() as u64;
    if size > MAX_PIPED_BYTES {
        let problem = "a TIFF from a pipe is limited to 1 GiB; save it as a file";
        return Err(input.refuse(Problem::too_large(problem)));
    }
    let held = Input::seekable(input.name(), Cursor::new(bytes)).within(&input.quota);
    read_seekable(Stream::open(held)?, size, sidecars)
}

fn read_seekable(
    mut input: Stream<impl Read>,
    size: u64,
    sidecars: &Sidecars,
) -> Result<Raster, Error> {
    let quota = input.quota.clone();
    let raster = file::open(&mut input, size).and_then(|it| read_image(it, size, &quota, sidecars));
    raster.map_err(|fault| fault.into_error(input.name(), size))
}

fn read_image(
    mut tiff: Tiff<'_>,
    size: u64,
    quota: &Quota,
    sidecars: &Sidecars,
) -> Result<Raster, Fault> {
    let (columns, rows) = tiff.dimensions().map(|(x, y)| (x as usize, y as usize))?;
    let band = Band::read(&mut tiff)?;
    check_size(columns, rows, quota)?;
    if band.no_data.is_none() && file::has_mask(&mut tiff)? {
        let problem = "a mask marks the raster's missing data, and masks are not read; give it a \
                       no-data value, as with `gdalwarp -dstnodata -9999`";
        return Err(Problem::from(problem).into());
    }
    let (keys, placement) = (GeoKeys::read(&mut tiff)?, Placement::read(&mut tiff)?);
    let mut raster = placement.raster(columns, rows, keys.is_pixel_a_point(), sidecars)?;
    let crs = keys.crs().map_or_else(|| Crs::from_prj(sidecars), Ok)?;
    raster.check_placement(&crs)?;

    // Without a vertical system, many programs fill the tags' z with anything.
    let vertical = placement.vertical().filter(|_| keys.has_vertical_crs());
    let [scale, offset] = band.scale_and_offset.or(vertical).unwrap_or([1.0, 0.0]);
    let factor = Crs { vertical_unit: band.unit.or(crs.vertical_unit), ..crs }.height_scale();
    let encoding =
        Encoding { no_data: band.no_data, scale: factor * scale, offset: factor * offset };
    if !(encoding.scale.is_finite() && encoding.offset.is_finite()) {
        return Err(damaged("its scale or offset is not finite").into());
    }
    Chunks::new(tiff, band.scalar, encoding, size)?.read_into(&mut raster, quota.stop())?;
    Ok(raster)
}

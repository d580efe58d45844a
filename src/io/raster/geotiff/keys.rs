//! The GeoKeys, which name a GeoTIFF's coordinate system (OGC 19-008r4).

use tiff::TiffError;
use tiff::tags::Tag;

use super::file::{Fault, Tiff, doubles, text};
use crate::io::raster::crs::Crs;
use crate::io::raster::units::{self, METRE};

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
const GEODETIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;

const MODEL_PROJECTED: u16 = 1;
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const WEB_MERCATOR: u16 = 3857;
const USER_DEFINED: u16 = 32767;

pub struct GeoKeys {
    /// In fours: a header, and then each key with its tag, its count, and its value or offset.
    directory: Vec<u16>,
    doubles: Vec<f64>,
    text: String,
}

impl GeoKeys {
    pub fn read(tiff: &mut Tiff<'_>) -> Result<Self, Fault> {
        let directory = tiff.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
        let text = match text(tiff, Tag::GeoAsciiParamsTag) {
            // A name may be in any code page, and is only a hint.
            Err(Fault::Decoder(TiffError::FormatError(_))) => None,
            text => text?,
        };
        let doubles = doubles(tiff, Tag::GeoDoubleParamsTag)?;
        Ok(Self { directory, doubles, text: text.unwrap_or_default() })
    }

    pub fn is_pixel_a_point(&self) -> bool {
        self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT)
    }

    pub fn has_vertical_crs(&self) -> bool {
        self.code(VERTICAL_CRS).is_some()
    }

    /// `None` if they name none.
    pub fn crs(&self) -> Option<Crs> {
        let is_geographic = match self.code(MODEL_TYPE) {
            Some(MODEL_PROJECTED) => false,
            Some(MODEL_GEOGRAPHIC) => true,
            _ if self.code(PROJECTED_CRS).or(self.code(LINEAR_UNITS)).is_some() => false,
            _ => self.code(GEODETIC_CRS).map(|_| true)?,
        };
        // GeoTIFF 1.1 leaves the units to the EPSG's database, whose names mention all but metres.
        let mut names = self.citation().into_iter().flat_map(|it| it.split(" + "));
        let unit = |key, crs, name: Option<&str>| match self.code(key) {
            Some(code) => units::by_code(code),
            None => {
                let is_epsg = self.code(crs).is_some_and(|it| it != USER_DEFINED);
                units::by_name(name?).or(is_epsg.then_some(METRE))
            }
        };
        let size = self.entry(LINEAR_UNIT_SIZE).and_then(|(_, at)| self.doubles.get(at).copied());
        Some(Crs {
            is_geographic: Some(is_geographic),
            is_web_mercator: self.code(PROJECTED_CRS) == Some(WEB_MERCATOR),
            horizontal_unit: unit(LINEAR_UNITS, PROJECTED_CRS, names.next())
                .or(size.filter(|it| it.is_normal() && *it > 0.0)),
            vertical_unit: unit(VERTICAL_UNITS, VERTICAL_CRS, names.next()),
        })
    }

    fn entry(&self, key: u16) -> Option<(usize, usize)> {
        let mut entries = self.directory.as_chunks().0.iter().skip(1);
        entries.find(|it| it[0] == key).map(|&[_, _, count, value]| (count.into(), value.into()))
    }

    /// Zero stands for none.
    fn code(&self, key: u16) -> Option<u16> {
        self.entry(key).map(|(_, value)| value as u16).filter(|&it| it != 0)
    }

    fn citation(&self) -> Option<&str> {
        let (length, start) = self.entry(CITATION)?;
        self.text.get(start..)?.get(..length)
    }
}

//! What a TIFF's samples are, by its own tags and by GDAL's.

use half::f16;
use tiff::tags::{PhotometricInterpretation, SampleFormat, Tag};

use super::file::{Fault, Tiff, damaged, text};
use crate::io::error::Problem;
use crate::io::raster::units;
use crate::io::scalar::Scalar;
use crate::io::text::{excerpt, parse_number};

const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub struct Band {
    pub scalar: Scalar,
    pub no_data: Option<f64>,
    pub scale_and_offset: Option<[f64; 2]>,
    /// In metres.
    pub unit: Option<f64>,
}

impl Band {
    pub fn read(tiff: &mut Tiff<'_>) -> Result<Self, Fault> {
        let mut first = |tag| {
            let values = tiff.find_tag_unsigned_vec::<u16>(tag)?;
            Ok::<_, Fault>(values.and_then(|it| it.first().copied()).unwrap_or(1))
        };
        check_is_grey(first(Tag::SamplesPerPixel)?, first(Tag::PhotometricInterpretation)?)?;
        let scalar = scalar(first(Tag::SampleFormat)?, first(Tag::BitsPerSample)?)?;

        let mark = text(tiff, Tag::GdalNodata)?.filter(|it| !it.trim().is_empty());
        let no_data = mark.map(|it| number(&it, "no-data value")).transpose()?;
        let stored = |mark| if scalar == Scalar::F16 { f16::from_f64(mark).into() } else { mark };

        let metadata = text(tiff, GDAL_METADATA)?.unwrap_or_default();
        let [scale, offset] =
            ["scale", "offset"].map(|role| item(&metadata, role).map(|it| number(it, role)));
        let scale_and_offset = match (scale.transpose()?, offset.transpose()?) {
            (None, None) => None,
            (scale, offset) => Some([scale.unwrap_or(1.0), offset.unwrap_or(0.0)]),
        };
        let unit = item(&metadata, "unittype").and_then(units::by_name);
        Ok(Self { scalar, no_data: no_data.map(stored), scale_and_offset, unit })
    }
}

fn check_is_grey(bands: u16, photometric: u16) -> Result<(), Problem> {
    use PhotometricInterpretation::{BlackIsZero, WhiteIsZero};
    let problem = match PhotometricInterpretation::from_u16(photometric) {
        _ if bands > 1 => format!(
            "the TIFF has {bands} bands, as a colour picture does; use a raster of heights, or pick \
             their band with `gdal_translate -b 1`"
        ),
        Some(BlackIsZero | WhiteIsZero) => return Ok(()),
        _ => "the TIFF is a picture, with a palette; if its values are heights, rewrite it with \
              `gdal_translate -ot Float32 -co PHOTOMETRIC=MINISBLACK`"
            .to_owned(),
    };
    Err(problem.into())
}

fn scalar(format: u16, bits: u16) -> Result<Scalar, Problem> {
    use SampleFormat::{IEEEFP, Int, Uint};
    Ok(match (SampleFormat::from_u16_exhaustive(format), bits) {
        (Uint, 8) => Scalar::U8,
        (Uint, 16) => Scalar::U16,
        (Uint, 32) => Scalar::U32,
        (Uint, 64) => Scalar::U64,
        (Int, 8) => Scalar::I8,
        (Int, 16) => Scalar::I16,
        (Int, 32) => Scalar::I32,
        (Int, 64) => Scalar::I64,
        (IEEEFP, 16) => Scalar::F16,
        (IEEEFP, 32) => Scalar::F32,
        (IEEEFP, 64) => Scalar::F64,
        (format, _) => {
            let kind =
                if matches!(format, Uint | Int | IEEEFP) { "" } else { "complex or untyped " };
            let remedy = "rewrite it with `gdal_translate -ot Float32`";
            return Err(format!("{kind}samples of {bits} bits are not read; {remedy}").into());
        }
    })
}

/// The value in `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("role=\"{role}\""))?;
    rest.split(['>', '<']).nth(1)
}

fn number(text: &str, name: &str) -> Result<f64, Problem> {
    let text = text.trim().as_bytes();
    parse_number(text).ok_or_else(|| damaged(&format!("its {name} is {}", excerpt(text))))
}

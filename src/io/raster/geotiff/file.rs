//! A TIFF's tags, and the errors of reading them in our words.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use tiff::decoder::ifd::Value;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;
use tiff::{TiffError, TiffFormatError};

use crate::io::error::{Error, Problem};
use crate::io::scalar::Scalar;
use crate::io::text::shortened;

/// So that the decoder is compiled once.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub type Tiff<'a> = Decoder<BufReader<&'a mut dyn Source>>;

pub enum Fault {
    Decoder(TiffError),
    Truncated,
    Refusal(Problem),
    /// In a file beside the TIFF.
    Sidecar(Error),
}

/// The decoder allocates up to 256 MiB for what a tag claims, so claims are held to the file's `size`.
pub fn open(source: &mut dyn Source, size: u64) -> Result<Tiff<'_>, Fault> {
    let (mut source, most_values) = (BufReader::new(source), size.max(1 << 16));
    // It reads some tags before it can be given limits. Any other fault is left for it to name.
    if has_longer_tag(&mut source, most_values as f64).unwrap_or(false) {
        return Err(Fault::Truncated);
    }
    source.rewind().map_err(TiffError::from)?;
    let mut limits = Limits::default();
    let most_bytes = most_values.saturating_mul(size_of::<Value>() as u64);
    limits.decoding_buffer_size = most_bytes.min(limits.decoding_buffer_size as u64) as usize;
    Ok(Decoder::new(source)?.with_limits(limits))
}

/// Whether a tag that lays out the first image claims more than so many values.
fn has_longer_tag(source: &mut (impl Read + Seek), most_values: f64) -> io::Result<bool> {
    const BIG_TIFF: f64 = 43.0;
    let is_big_endian = Scalar::U16.read(source, false)? == f64::from(u16::from_le_bytes(*b"MM"));
    let read = |source: &mut _, scalar: Scalar| scalar.read(source, is_big_endian);
    let (offset, count) = match read(source, Scalar::U16)? {
        BIG_TIFF => read(source, Scalar::U32).map(|_| (Scalar::U64, Scalar::U64))?,
        _ => (Scalar::U32, Scalar::U16),
    };
    let directory = read(source, offset)?;
    source.seek(SeekFrom::Start(directory as u64))?;
    for _ in 0..read(source, count)? as u64 {
        let [tag, _, values, _] =
            [Scalar::U16, Scalar::U16, offset, offset].map(|it| read(source, it));
        if tag? <= Tag::JPEGTables.to_u16().into() && values? > most_values {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn text(tiff: &mut Tiff<'_>, tag: Tag) -> Result<Option<String>, Fault> {
    Ok(tiff.find_tag(tag)?.map(Value::into_string).transpose()?)
}

/// Empty if the tag is absent.
pub fn doubles(tiff: &mut Tiff<'_>, tag: Tag) -> Result<Vec<f64>, Fault> {
    Ok(tiff.find_tag(tag)?.map(Value::into_f64_vec).transpose()?.unwrap_or_default())
}

/// Whether one of the images that follow the first is a mask.
pub fn has_mask(tiff: &mut Tiff<'_>) -> Result<bool, Fault> {
    // Overviews halve, so a file with more than this runs in a circle.
    const MOST_IMAGES: usize = 64;
    const IS_MASK: u32 = 4;
    let mut next = tiff.ifd_pointer();
    for _ in 0..MOST_IMAGES {
        let Some(directory) = next.map(|it| tiff.read_directory(it)).transpose()? else { break };
        let kind: Option<u32> =
            tiff.read_directory_tags(&directory).find_tag_unsigned(Tag::NewSubfileType)?;
        if kind.is_some_and(|it| it & IS_MASK != 0) {
            return Ok(true);
        }
        next = directory.next();
    }
    Ok(false)
}

impl Fault {
    pub fn into_error(self, name: &str, size: u64) -> Error {
        let problem = match self {
            Self::Sidecar(error) => return error,
            Self::Refusal(problem) => problem,
            Self::Truncated => {
                format!("the file is truncated at byte {size}; copy or export it again").into()
            }
            Self::Decoder(TiffError::IoError(error)) => match error.kind() {
                io::ErrorKind::UnexpectedEof => return Self::Truncated.into_error(name, size),
                _ => return Error::cannot_read(name, error),
            },
            Self::Decoder(TiffError::FormatError(
                TiffFormatError::TiffSignatureNotFound | TiffFormatError::TiffSignatureInvalid,
            )) => "this is not a TIFF; convert it with `gdal_translate -of GTiff`".into(),
            Self::Decoder(TiffError::UnsupportedError(error)) => {
                let why = shortened(&error.to_string());
                format!("this kind of TIFF is not read: {why}; rewrite it with `gdal_translate`")
                    .into()
            }
            Self::Decoder(error) => damaged(&error.to_string()),
        };
        Error::new(name, problem)
    }
}

pub fn damaged(why: &str) -> Problem {
    format!("the TIFF is damaged: {}; copy or export it again", shortened(why)).into()
}

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        Self::Decoder(error)
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Refusal(problem)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Sidecar(error)
    }
}

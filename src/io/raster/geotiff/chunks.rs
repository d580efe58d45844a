//! A TIFF's strips or tiles, each decoded in the memory that its heights will take.

use std::io::ErrorKind::UnexpectedEof;

use tiff::TiffError;
use tiff::decoder::ChunkType;
use tiff::tags::{CompressionMethod, Tag};

use super::file::{Fault, Tiff, damaged};
use crate::io::error::Problem;
use crate::io::raster::grid::Raster;
use crate::io::raster::samples::{Encoding, reserve};
use crate::io::scalar::Scalar;

pub struct Chunks<'a> {
    tiff: Tiff<'a>,
    scalar: Scalar,
    encoding: Encoding,
    /// Each one's size in the file. GDAL leaves out a chunk that is all no-data, or else all zero.
    lengths: Vec<u64>,
}

impl<'a> Chunks<'a> {
    /// Refuses chunks that a file of this `size` cannot hold, before any memory is taken for them.
    pub fn new(
        mut tiff: Tiff<'a>,
        scalar: Scalar,
        encoding: Encoding,
        size: u64,
    ) -> Result<Self, Fault> {
        if !(encoding.scale.is_finite() && encoding.offset.is_finite()) {
            return Err(damaged("its scale or offset is not finite").into());
        }
        let ratio = best_ratio(tiff.find_tag_unsigned(Tag::Compression)?.unwrap_or(1))?;
        let [offsets, lengths] = match tiff.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let (offsets, lengths) = (tiff.get_tag_u64_vec(offsets)?, tiff.get_tag_u64_vec(lengths)?);
        for (index, (&offset, &length)) in offsets.iter().zip(&lengths).enumerate() {
            if offset.saturating_add(length) > size {
                return Err(Fault::Truncated);
            }
            let [width, rows] =
                [tiff.chunk_dimensions().0, tiff.chunk_data_dimensions(index as u32).1];
            let decoded = u128::from(width) * u128::from(rows) * scalar.size() as u128;
            if (offset, length) != (0, 0) && decoded > u128::from(length) * ratio {
                return Err(too_short(index).into());
            }
        }
        Ok(Self { tiff, scalar, encoding, lengths })
    }

    pub fn read_into(mut self, raster: &mut Raster) -> Result<(), Fault> {
        let Raster { heights, columns, rows, .. } = raster;
        reserve(heights, *columns * *rows)?;
        let (width, mut tile) = (self.tiff.chunk_dimensions().0 as usize, Vec::new());
        let across = columns.div_ceil(width);
        for first in (0..self.lengths.len()).step_by(across) {
            if across == 1 {
                self.append(first, heights)?;
                continue;
            }
            let start = heights.len();
            heights.resize(start + *columns * self.dimensions(first)[1], 0.0);
            for place in 0..across {
                tile.clear();
                self.append(first + place, &mut tile)?;
                let pieces = tile.chunks(self.dimensions(first + place)[0]);
                for (row, piece) in heights[start..].chunks_mut(*columns).zip(pieces) {
                    row[place * width..][..piece.len()].copy_from_slice(piece);
                }
            }
        }
        heights.shrink_to_fit();
        Ok(())
    }

    /// Its columns and rows, less any padding.
    fn dimensions(&self, index: usize) -> [usize; 2] {
        <[u32; 2]>::from(self.tiff.chunk_data_dimensions(index as u32)).map(|it| it as usize)
    }

    /// Converts the samples where they were decoded, since one strip may be the whole image.
    fn append(&mut self, index: usize, heights: &mut Vec<f32>) -> Result<(), Fault> {
        let (start, count) = (heights.len(), self.dimensions(index).iter().product::<usize>());
        let size = self.scalar.size();
        let room = count * size.div_ceil(size_of::<f32>());
        reserve(heights, room)?;
        if self.lengths[index] == 0 {
            let sample = self.encoding.no_data.unwrap_or(0.0);
            heights.resize(start + count, self.encoding.height(sample));
            return Ok(());
        }
        heights.resize(start + room, 0.0);

        // The samples end where the room does, so no height overwrites one that is still needed.
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut heights[start..]);
        let samples = bytes.len() - count * size;
        match self.tiff.read_chunk_bytes(index as u32, &mut bytes[samples..]) {
            Err(TiffError::IoError(it)) if it.kind() == UnexpectedEof => Err(too_short(index))?,
            outcome => outcome?,
        }
        for at in 0..count {
            let sample =
                self.scalar.read(&mut &bytes[samples + at * size..], cfg!(target_endian = "big"));
            let height = sample.map_or(f32::NAN, |it| self.encoding.height(it));
            bytes[at * size_of::<f32>()..][..size_of::<f32>()]
                .copy_from_slice(&height.to_ne_bytes());
        }
        heights.truncate(start + count);
        Ok(())
    }
}

fn too_short(index: usize) -> Problem {
    damaged(&format!("strip or tile {index} has fewer samples than the header claims"))
}

/// The most bytes that one compressed byte can stand for.
fn best_ratio(compression: u16) -> Result<u128, Problem> {
    let name = match CompressionMethod::from_u16_exhaustive(compression) {
        CompressionMethod::None => return Ok(1),
        CompressionMethod::PackBits => return Ok(64),
        CompressionMethod::Deflate | CompressionMethod::OldDeflate => return Ok(1032),
        CompressionMethod::LZW => return Ok(4096),
        CompressionMethod::ZSTD => "ZSTD".to_owned(),
        CompressionMethod::JPEG | CompressionMethod::ModernJPEG => "JPEG".to_owned(),
        CompressionMethod::Unknown(34712) => "JPEG 2000".to_owned(),
        CompressionMethod::Unknown(34887) => "LERC".to_owned(),
        CompressionMethod::Unknown(34925) => "LZMA".to_owned(),
        CompressionMethod::Unknown(50002 | 52546) => "JPEG XL".to_owned(),
        _ => format!("method {compression}"),
    };
    let remedy = "rewrite it with `gdal_translate -co COMPRESS=DEFLATE`";
    Err(format!("the TIFF is compressed with {name}, which is not read; {remedy}").into())
}

//! A TIFF's strips or tiles. They are decoded a row at a time, since one may be the whole image.

use std::io::{self, Read};

use tiff::decoder::ChunkType;
use tiff::tags::{ByteOrder, Predictor, Tag};

use super::compression::Compression;
use super::file::{Fault, Tiff, damaged};
use super::predictor;
use crate::io::raster::grid::Raster;
use crate::io::raster::samples::{Encoding, reserve};
use crate::io::scalar::Scalar;
use crate::scene::mesh::field::LONGEST_SIDE;
use crate::stop::Stop;

/// Samples to the right of a narrow image, which take time to decode but count against no limit.
const MAX_PADDING: u64 = 1 << 26;

pub struct Chunks<'a> {
    tiff: Tiff<'a>,
    scalar: Scalar,
    encoding: Encoding,
    compression: Compression,
    predictor: Predictor,
    /// What a whole one decodes to.
    chunk_bytes: u64,
    /// Each one's offset and length in the file.
    extents: Vec<(u64, u64)>,
}

impl<'a> Chunks<'a> {
    /// Refuses chunks that a file of this `size` does not hold.
    pub fn new(
        mut tiff: Tiff<'a>,
        scalar: Scalar,
        encoding: Encoding,
        size: u64,
    ) -> Result<Self, Fault> {
        let compression =
            Compression::from_code(tiff.find_tag_unsigned(Tag::Compression)?.unwrap_or(1))?;
        let predictor = tiff.find_tag_unsigned(Tag::Predictor)?.and_then(Predictor::from_u16);
        // As in libtiff, a predictor is a part of compression.
        let predictor =
            predictor.filter(|_| compression != Compression::None).unwrap_or(Predictor::None);

        let ((columns, rows), (width, height)) = (tiff.dimensions()?, tiff.chunk_dimensions());
        let [columns, rows, width, height] = [columns, rows, width, height].map(u64::from);
        if width.saturating_sub(columns) * rows > MAX_PADDING || width > LONGEST_SIDE as u64 {
            return Err(damaged("its tiles are far wider than its image").into());
        }
        let (offsets, lengths, height) = match tiff.get_chunk_type() {
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts, height.min(rows)),
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts, height),
        };
        let padded_row = columns.checked_next_multiple_of(width).unwrap_or(columns);
        // ZSTD decodes ahead, and so into the rows below the image.
        if compression == Compression::Zstd
            && height.saturating_sub(rows) * padded_row > 4 * MAX_PADDING
        {
            return Err(damaged("its tiles are far taller than its image").into());
        }
        let (offsets, lengths) = (tiff.get_tag_u64_vec(offsets)?, tiff.get_tag_u64_vec(lengths)?);
        let extents = Vec::from_iter(offsets.into_iter().zip(lengths));
        if extents.iter().any(|&(offset, length)| offset.saturating_add(length) > size) {
            return Err(Fault::Truncated);
        }
        // Equal chunks may be stored once, but bytes that decode to nothing must not be read again and again.
        let stored = extents.iter().fold(0, |sum, &(_, length)| length.saturating_add(sum));
        if stored.saturating_sub(size) > 4 * padded_row * rows * scalar.size() as u64 + (1 << 20) {
            return Err(damaged("its strips or tiles overlap").into());
        }
        let chunk_bytes = width * height * scalar.size() as u64;
        Ok(Self { tiff, scalar, encoding, compression, predictor, chunk_bytes, extents })
    }

    pub fn read_into(mut self, raster: &mut Raster, stop: Stop<'_>) -> Result<(), Fault> {
        reserve(&mut raster.heights, raster.columns * raster.rows)?;
        for index in 0..self.extents.len() {
            self.read(index, raster, stop).map_err(|error| match error.raw_os_error() {
                Some(_) => Fault::Decoder(error.into()),
                None => damaged(&format!("strip or tile {index}: {error}")).into(),
            })?;
        }
        Ok(())
    }

    fn read(&mut self, index: usize, raster: &mut Raster, stop: Stop<'_>) -> io::Result<()> {
        let Self { scalar, encoding, .. } = *self;
        let Raster { heights, columns, rows, .. } = raster;
        let [width, height] = <[u32; 2]>::from(self.tiff.chunk_dimensions()).map(|it| it as usize);
        let across = columns.div_ceil(width);
        let (left, top) = (index % across * width, index / across * height);
        let is_big_endian = self.tiff.byte_order() == ByteOrder::BigEndian;

        let mut decoder = None;
        let (offset, length) = self.extents[index];
        if (offset, length) != (0, 0) {
            self.tiff.goto_offset_u64(offset)?;
            decoder =
                Some(self.compression.decoder(self.tiff.inner().take(length), self.chunk_bytes)?);
        }
        let (mut bytes, row_bytes) = (Vec::new(), width as u64 * scalar.size() as u64);
        for row in (top..*rows).take(height) {
            stop.check().map_err(io::Error::other)?;
            let Some(decoder) = &mut decoder else {
                // GDAL leaves out a chunk that is all no-data, or else all zero.
                let height = encoding.height(encoding.no_data.unwrap_or(0.0));
                row_of(heights, *columns, row)[left..]
                    .iter_mut()
                    .take(width)
                    .for_each(|it| *it = height);
                continue;
            };
            bytes.clear();
            if (decoder.take(row_bytes).read_to_end(&mut bytes)? as u64) < row_bytes {
                return Err(io::Error::other("it has fewer samples than the header claims"));
            }
            let is_big = predictor::undo(self.predictor, &mut bytes, scalar.size(), is_big_endian);
            let mut samples = &bytes[..];
            for height in row_of(heights, *columns, row)[left..].iter_mut().take(width) {
                *height = encoding.height(scalar.read(&mut samples, is_big)?);
            }
        }
        Ok(())
    }
}

/// Memory is touched only as rows arrive, so that a false claim costs none.
fn row_of(heights: &mut Vec<f32>, columns: usize, row: usize) -> &mut [f32] {
    heights.resize(heights.len().max((row + 1) * columns), f32::NAN);
    &mut heights[row * columns..][..columns]
}

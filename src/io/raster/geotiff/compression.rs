//! The bytes of a strip or a tile, as a stream.
//!
//! The tiff crate decodes only whole chunks, and takes its ZSTD from C. Its version 0.11 also refuses
//! some sound LZW tiles at an image's right edge.

use std::io::{self, BufRead, Read};

use flate2::bufread::ZlibDecoder;
use ruzstd::decoding::{DEFAULT_MAX_WINDOW_SIZE, StreamingDecoder};
use weezl::decode::{Configuration, Decoder};
use weezl::{BitOrder, LzwStatus};

use crate::io::error::Problem;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
}

impl Compression {
    pub fn from_code(code: u16) -> Result<Self, Problem> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            6 | 7 => "JPEG",
            34712 => "JPEG 2000",
            34887 => "LERC",
            34925 => "LZMA",
            50002 | 52546 => "JPEG XL",
            _ => &format!("method {code}"),
        };
        let remedy = "rewrite it with `gdal_translate -co COMPRESS=DEFLATE`";
        Err(format!("the TIFF is compressed with {name}, which is not read; {remedy}").into())
    }

    /// The chunk should decode to `size` bytes.
    pub fn decoder<'a>(
        self,
        source: impl BufRead + 'a,
        size: u64,
    ) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::None => Box::new(source),
            Self::Lzw => {
                // Some writers leave out the end code, so nothing past the last sample is decoded.
                let settings = Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
                Box::new(Lzw { source, decoder: settings.with_yield_on_full_buffer(true).build() })
            }
            Self::Deflate => Box::new(ZlibDecoder::new(source)),
            Self::PackBits => Box::new(PackBits { source, left: 0, repeated: None }),
            Self::Zstd => Box::new(zstd(source, size)?),
        })
    }
}

/// ruzstd gives nothing until it has filled the frame's window, so a few bytes could stand for 128 MiB
/// in each chunk. Nothing in a chunk refers further back than its `size`, so the window is cut to that.
fn zstd(mut source: impl Read, size: u64) -> io::Result<impl Read> {
    const LARGEST_BLOCK: u64 = 128 << 10;
    const HAS_NO_WINDOW: u8 = 1 << 5;
    let window = size.clamp(LARGEST_BLOCK, DEFAULT_MAX_WINDOW_SIZE).next_power_of_two();
    let mut start = [0; 6];
    source.read_exact(&mut start)?;
    let [.., flags, claimed] = &mut start;
    if *flags & HAS_NO_WINDOW == 0 {
        *claimed = (*claimed).min((window.ilog2() as u8 - 10) << 3);
    }
    StreamingDecoder::new_with_max_window_size(io::Cursor::new(start).chain(source), window)
        .map_err(io::Error::other)
}

struct Lzw<R> {
    source: R,
    decoder: Decoder,
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let step = self.decoder.decode_bytes(self.source.fill_buf()?, buffer);
            self.source.consume(step.consumed_in);
            let goes_on = matches!(step.status.map_err(io::Error::other)?, LzwStatus::Ok);
            if step.consumed_out > 0 || !goes_on || buffer.is_empty() {
                return Ok(step.consumed_out);
            }
        }
    }
}

/// Runs of bytes, each of which is copied or is one byte repeated.
struct PackBits<R> {
    source: R,
    /// Of the current run.
    left: usize,
    repeated: Option<u8>,
}

impl<R: Read> PackBits<R> {
    fn byte(&mut self) -> io::Result<u8> {
        let mut byte = [0];
        self.source.read_exact(&mut byte).map(|()| byte[0])
    }
}

impl<R: Read> Read for PackBits<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 {
            (self.left, self.repeated) = match usize::from(self.byte()?) {
                code @ ..128 => (code + 1, None),
                128 => (0, None),
                code => (257 - code, Some(self.byte()?)),
            };
        }
        let mut count = self.left.min(buffer.len());
        match self.repeated {
            Some(byte) => buffer[..count].fill(byte),
            None => count = self.source.read(&mut buffer[..count])?,
        }
        self.left -= count;
        Ok(count)
    }
}

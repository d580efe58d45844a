//! Numpy's number types, and their conversion to floats.

use crate::io::scalar::Scalar as Kind;
use crate::io::text::excerpt;

#[derive(Clone, Copy)]
pub struct Scalar {
    kind: Kind,
    is_big_endian: bool,
}

impl Scalar {
    /// The type that a code such as `<f4` names.
    pub fn from_code(code: &str) -> Result<Self, String> {
        let kind = match without_byte_order(code) {
            "f4" => Kind::F32,
            "f8" => Kind::F64,
            "i1" => Kind::I8,
            "i2" => Kind::I16,
            "i4" => Kind::I32,
            "i8" => Kind::I64,
            "u1" => Kind::U8,
            "u2" => Kind::U16,
            "u4" => Kind::U32,
            "u8" => Kind::U64,
            _ => return Err(unsupported(code)),
        };
        Ok(Self { kind, is_big_endian: code.starts_with('>') })
    }

    pub fn size(self) -> usize {
        self.kind.size()
    }

    pub fn is_f32(self) -> bool {
        self.kind == Kind::F32
    }

    /// Converts a value from every `stride` bytes into every `width` floats.
    pub fn convert(self, bytes: &[u8], stride: usize, floats: &mut [f64], width: usize) {
        macro_rules! convert {
            ($type:ty) => {
                if self.is_big_endian {
                    convert(bytes, stride, floats, width, |raw| <$type>::from_be_bytes(raw) as f64)
                } else {
                    convert(bytes, stride, floats, width, |raw| <$type>::from_le_bytes(raw) as f64)
                }
            };
        }
        match self.kind {
            Kind::F32 => convert!(f32),
            Kind::F64 => convert!(f64),
            Kind::I8 => convert!(i8),
            Kind::I16 => convert!(i16),
            Kind::I32 => convert!(i32),
            Kind::I64 => convert!(i64),
            Kind::U8 => convert!(u8),
            Kind::U16 => convert!(u16),
            Kind::U32 => convert!(u32),
            Kind::U64 => convert!(u64),
            Kind::F16 => unreachable!("no code gives it"),
        }
    }
}

/// The bytes that a field of any fixed-size type takes, so that unwanted ones can be stepped over.
pub fn field_size(code: &str) -> Result<usize, String> {
    let size = || {
        let (kind, count) = without_byte_order(code).split_at_checked(1)?;
        // Dates have a unit after their size, and `U` counts characters of four bytes.
        let count: u16 = count.split('[').next()?.parse().ok()?;
        (kind != "O").then_some(usize::from(count) * if kind == "U" { 4 } else { 1 })
    };
    size().ok_or_else(|| unsupported(code))
}

fn without_byte_order(code: &str) -> &str {
    code.strip_prefix(['<', '>', '|', '=']).unwrap_or(code)
}

fn unsupported(code: &str) -> String {
    let code = excerpt(code.as_bytes());
    format!(
        "the type {code} is not float32, float64 or an integer; convert it with astype('float32')"
    )
}

fn convert<const SIZE: usize>(
    bytes: &[u8],
    stride: usize,
    floats: &mut [f64],
    width: usize,
    decode: impl Fn([u8; SIZE]) -> f64,
) {
    // The usual case has a loop of its own, which the compiler turns into SIMD or a plain copy.
    if stride == SIZE && width == 1 {
        for (float, raw) in floats.iter_mut().zip(bytes.as_chunks().0) {
            *float = decode(*raw);
        }
    } else {
        let values = bytes.chunks(stride).filter_map(<[u8]>::first_chunk);
        for (float, raw) in floats.iter_mut().step_by(width).zip(values) {
            *float = decode(*raw);
        }
    }
}

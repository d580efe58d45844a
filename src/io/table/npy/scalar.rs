//! Numpy's number types, and their conversion to f32.

use crate::io::text::excerpt;

/// Converts a value from every `stride` bytes into every `width` floats.
type Convert = fn(bytes: &[u8], stride: usize, floats: &mut [f32], width: usize);

#[derive(Clone, Copy)]
pub struct Scalar {
    pub size: usize,
    pub convert: Convert,
}

impl Scalar {
    /// The type that a code such as `<f4` names.
    pub fn from_code(code: &str) -> Result<Self, String> {
        let is_big_endian = code.starts_with('>');
        macro_rules! scalar {
            ($type:ty) => {
                Self {
                    size: size_of::<$type>(),
                    convert: if is_big_endian {
                        |b, s, f, w| convert(b, s, f, w, |raw| <$type>::from_be_bytes(raw) as f32)
                    } else {
                        |b, s, f, w| convert(b, s, f, w, |raw| <$type>::from_le_bytes(raw) as f32)
                    },
                }
            };
        }
        Ok(match without_byte_order(code) {
            "f4" => scalar!(f32),
            "f8" => scalar!(f64),
            "i1" => scalar!(i8),
            "i2" => scalar!(i16),
            "i4" => scalar!(i32),
            "i8" => scalar!(i64),
            "u1" => scalar!(u8),
            "u2" => scalar!(u16),
            "u4" => scalar!(u32),
            "u8" => scalar!(u64),
            _ => return Err(unsupported(code)),
        })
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
    floats: &mut [f32],
    width: usize,
    decode: impl Fn([u8; SIZE]) -> f32,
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

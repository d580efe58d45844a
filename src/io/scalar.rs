//! The number types of binary files.

use std::io::{self, Read};

use half::f16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether f32 holds each of its values exactly.
    pub fn fits_f32(self) -> bool {
        self.size() <= 2 || self == Self::F32
    }

    #[inline(always)]
    pub fn read(self, input: &mut impl Read, is_big_endian: bool) -> io::Result<f64> {
        macro_rules! read {
            ($type:ty) => {{
                let mut raw = [0; size_of::<$type>()];
                input.read_exact(&mut raw)?;
                if is_big_endian {
                    <$type>::from_be_bytes(raw)
                } else {
                    <$type>::from_le_bytes(raw)
                }
            }};
        }
        Ok(match self {
            Self::I8 => read!(i8).into(),
            Self::U8 => read!(u8).into(),
            Self::I16 => read!(i16).into(),
            Self::U16 => read!(u16).into(),
            Self::I32 => read!(i32).into(),
            Self::U32 => read!(u32).into(),
            Self::I64 => read!(i64) as f64,
            Self::U64 => read!(u64) as f64,
            Self::F16 => read!(f16).into(),
            Self::F32 => read!(f32).into(),
            Self::F64 => read!(f64),
        })
    }
}

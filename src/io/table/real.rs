//! The numbers that a table is read into.

use crate::io::text::{parse_f32, parse_f64};

/// f32, or f64 where an origin is yet to be subtracted. Going to f32 by way of f64 would round twice.
pub trait Real: Copy + Default {
    fn parse(text: &[u8]) -> Option<Self>;
    fn from_f32(value: f32) -> Self;
    fn from_f64(value: f64) -> Self;
    fn from_i64(value: i64) -> Self;
    fn from_u64(value: u64) -> Self;
}

macro_rules! real {
    ($real:ty, $parse:ident) => {
        impl Real for $real {
            #[inline]
            fn parse(text: &[u8]) -> Option<Self> {
                $parse(text)
            }

            real!(from_f32: f32, from_f64: f64, from_i64: i64, from_u64: u64);
        }
    };
    ($($name:ident: $type:ty),+) => {$(
        #[inline]
        fn $name(value: $type) -> Self {
            value as Self
        }
    )+};
}

real!(f32, parse_f32);
real!(f64, parse_f64);

/// A cell in both precisions, for a table that has whole numbers or positions among its measures.
#[derive(Clone, Copy, Default)]
pub struct Both {
    pub single: f32,
    pub double: f64,
}

impl Real for Both {
    #[inline]
    fn parse(text: &[u8]) -> Option<Self> {
        Some(Self { single: parse_f32(text)?, double: parse_f64(text)? })
    }

    fn from_f32(value: f32) -> Self {
        Self { single: value, double: value.into() }
    }

    fn from_f64(value: f64) -> Self {
        Self { single: value as f32, double: value }
    }

    fn from_i64(value: i64) -> Self {
        Self { single: value as f32, double: value as f64 }
    }

    fn from_u64(value: u64) -> Self {
        Self { single: value as f32, double: value as f64 }
    }
}

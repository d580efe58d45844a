//! Rows as a structured numpy array.

use super::row::{Cells, Row, columns};

/// The magic string and format version 1.0.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The format aligns the array, for readers that map it into memory.
const ALIGNMENT: usize = 64;

/// Has the same length for any `rows`, so the count can be filled in once it is known.
pub fn header<R: Row>(rows: u64) -> Vec<u8> {
    let field = |(name, code)| format!("('{name}', '{code}')");
    let fields = columns::<R>().into_iter().map(field).collect::<Vec<_>>().join(", ");
    let dictionary = |rows: u64| {
        format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({rows},), }}")
    };

    let prefix = MAGIC.len() + size_of::<u16>();
    let length = (prefix + dictionary(u64::MAX).len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let text = format!("{:1$}\n", dictionary(rows), length - 1);
    [MAGIC, &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}

pub fn encode(row: &impl Row, bytes: &mut Vec<u8>) {
    row.cells(&mut Record(bytes));
}

struct Record<'a>(&'a mut Vec<u8>);

impl Cells for Record<'_> {
    #[inline]
    fn u64(&mut self, _: &str, value: u64) {
        self.0.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn u32(&mut self, _: &str, value: Option<u32>) {
        self.0.extend_from_slice(&value.unwrap_or(u32::MAX).to_le_bytes());
    }

    #[inline]
    fn flag(&mut self, _: &str, value: Option<bool>) {
        self.0.push(value.map_or(u8::MAX, u8::from));
    }

    #[inline]
    fn f32(&mut self, _: &str, value: Option<f32>) {
        self.0.extend_from_slice(&value.unwrap_or(f32::NAN).to_le_bytes());
    }
}

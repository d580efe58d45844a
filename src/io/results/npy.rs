//! Rows as a structured numpy array.

use crate::named::{Column, Field, Points};

/// The magic string and format version 1.0.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The format aligns the array, for readers that map it into memory.
const ALIGNMENT: usize = 64;

/// Has the same length for any `rows`, so the count can be filled in once it is known.
pub fn header(fields: &[Field], points: Points, rows: u64) -> Vec<u8> {
    let described = |it: &Field| {
        let code = it.scalar(points).numpy();
        it.names.iter().map(move |name| format!("('{name}', '{code}')"))
    };
    let fields = fields.iter().flat_map(described).collect::<Vec<_>>().join(", ");
    let dictionary = |rows: u64| {
        format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({rows},), }}")
    };

    let prefix = MAGIC.len() + size_of::<u16>();
    let length = (prefix + dictionary(u64::MAX).len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let text = format!("{:1$}\n", dictionary(rows), length - 1);
    [MAGIC, &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}

#[inline]
pub fn encode<'a>(columns: impl IntoIterator<Item = &'a Column>, row: usize, bytes: &mut Vec<u8>) {
    for column in columns {
        let cells = &column.bytes()[row * column.stride()..];
        // A copy whose length is a constant takes no call.
        match column.stride() {
            1 => bytes.push(cells[0]),
            4 => bytes.extend_from_slice(&cells[..4]),
            8 => bytes.extend_from_slice(&cells[..8]),
            12 => bytes.extend_from_slice(&cells[..12]),
            stride => bytes.extend_from_slice(&cells[..stride]),
        }
    }
}

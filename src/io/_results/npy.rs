//! Rows as a structured numpy array.

use super::points::Points;
use super::row::{Cells, Row, columns};
use crate::Origin;

/// The magic string and format version 1.0.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The format aligns the array, for readers that map it into memory.
const ALIGNMENT: usize = 64;

/// Has the same length for any `rows`, so the count can be filled in once it is known.
pub fn header<R: Row>(rows: u64, points: Points) -> Vec<u8> {
    let field = |(name, code)| format!("('{name}', '{code}')");
    let fields = columns::<R>(points).into_iter().map(field).collect::<Vec<_>>().join(", ");
    let dictionary = |rows: u64| {
        format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': ({rows},), }}")
    };

    let prefix = MAGIC.len() + size_of::<u16>();
    let length = (prefix + dictionary(u64::MAX).len() + 1).next_multiple_of(ALIGNMENT) - prefix;
    let text = format!("{:1$}\n", dictionary(rows), length - 1);
    [MAGIC, &(length as u16).to_le_bytes(), text.as_bytes()].concat()
}

pub fn encode(row: &impl Row, points: &Points, bytes: &mut Vec<u8>) {
    row.cells(&mut Record { bytes, points });
}

pub struct Record<'a> {
    pub bytes: &'a mut Vec<u8>,
    pub points: &'a Points,
}

impl Cells for Record<'_> {
    #[inline]
    fn u64(&mut self, _: &str, value: u64) {
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    #[inline]
    fn u32(&mut self, _: &str, value: Option<u32>) {
        self.bytes.extend_from_slice(&value.unwrap_or(u32::MAX).to_le_bytes());
    }

    #[inline]
    fn flag(&mut self, _: &str, value: Option<bool>) {
        self.bytes.push(value.map_or(u8::MAX, u8::from));
    }

    #[inline]
    fn f32(&mut self, _: &str, value: Option<f32>) {
        self.bytes.extend_from_slice(&value.unwrap_or(f32::NAN).to_le_bytes());
    }

    #[inline]
    fn point(&mut self, point: Option<[f32; 3]>) {
        let Points { origin, are_f64 } = *self.points;
        let world = point.map(|point| origin.world_point(point));
        if are_f64 {
            let world = world.unwrap_or([f64::NAN; 3]);
            self.bytes.extend_from_slice(world.map(f64::to_le_bytes).as_flattened());
        } else {
            // Adding a zero would turn −0 into 0.
            let point =
                if origin == Origin::ZERO { point } else { world.map(|it| it.map(|x| x as f32)) };
            let point = point.unwrap_or([f32::NAN; 3]);
            self.bytes.extend_from_slice(point.map(f32::to_le_bytes).as_flattened());
        }
    }
}

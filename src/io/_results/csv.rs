//! Rows as CSV.

use super::points::{Points, shortest_sum};
use super::row::{Cells, Row, columns};

pub fn header<R: Row>() -> Vec<u8> {
    let names: Vec<_> = columns::<R>(Points::default()).into_iter().map(|(name, _)| name).collect();
    (names.join(",") + "\n").into_bytes()
}

pub fn encode(row: &impl Row, points: &Points, bytes: &mut Vec<u8>) {
    row.cells(&mut Text { bytes, points });
    bytes.pop();
    bytes.push(b'\n');
}

/// Writes each cell with a comma after it.
struct Text<'a> {
    bytes: &'a mut Vec<u8>,
    points: &'a Points,
}

impl Text<'_> {
    #[inline]
    fn cell(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.bytes.push(b',');
    }

    #[inline]
    fn float(&mut self, value: Option<impl zmij::Float>) {
        let mut buffer = zmij::Buffer::new();
        let text = value.map_or("", |value| buffer.format(value));
        self.cell(text.strip_suffix(".0").unwrap_or(text));
    }
}

impl Cells for Text<'_> {
    #[inline]
    fn u64(&mut self, _: &str, value: u64) {
        self.cell(itoa::Buffer::new().format(value));
    }

    #[inline]
    fn u32(&mut self, _: &str, value: Option<u32>) {
        let mut buffer = itoa::Buffer::new();
        self.cell(value.map_or("", |value| buffer.format(value)));
    }

    #[inline]
    fn flag(&mut self, _: &str, value: Option<bool>) {
        self.cell(value.map_or("", |value| if value { "1" } else { "0" }));
    }

    #[inline]
    fn f32(&mut self, _: &str, value: Option<f32>) {
        self.float(value);
    }

    #[inline]
    fn point(&mut self, point: Option<[f32; 3]>) {
        for (axis, origin) in self.points.origin.position().into_iter().enumerate() {
            let local = point.map(|point| point[axis]);
            if origin == 0.0 {
                self.float(local);
            } else {
                self.float(local.map(|local| shortest_sum(origin, local)));
            }
        }
    }
}

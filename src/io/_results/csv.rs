//! Rows as CSV.

use super::row::{Cells, Row, columns};

pub fn header<R: Row>() -> Vec<u8> {
    let names: Vec<_> = columns::<R>().into_iter().map(|(name, _)| name).collect();
    (names.join(",") + "\n").into_bytes()
}

pub fn encode(row: &impl Row, bytes: &mut Vec<u8>) {
    row.cells(&mut Text(bytes));
    bytes.pop();
    bytes.push(b'\n');
}

/// Writes each cell with a comma after it.
struct Text<'a>(&'a mut Vec<u8>);

impl Text<'_> {
    #[inline]
    fn cell(&mut self, text: &str) {
        self.0.extend_from_slice(text.as_bytes());
        self.0.push(b',');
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
        let mut buffer = zmij::Buffer::new();
        let text = value.map_or("", |value| buffer.format(value));
        self.cell(text.strip_suffix(".0").unwrap_or(text));
    }
}

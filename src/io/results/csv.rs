//! Rows as CSV.

use crate::named::{Cell, Column, Field};

pub fn header(fields: &[Field]) -> Vec<u8> {
    let names: Vec<&str> = fields.iter().flat_map(|field| field.names).copied().collect();
    (names.join(",") + "\n").into_bytes()
}

pub fn encode(columns: &[Column], row: usize, bytes: &mut Vec<u8>) {
    for column in columns {
        for index in 0..column.names.len() {
            match column.cell(row, index) {
                Some(Cell::Whole(value)) => {
                    bytes.extend_from_slice(itoa::Buffer::new().format(value).as_bytes())
                }
                Some(Cell::Single(value)) => float(value, bytes),
                Some(Cell::Double(value)) => float(value, bytes),
                None => {}
            }
            bytes.push(b',');
        }
    }
    bytes.pop();
    bytes.push(b'\n');
}

pub fn float(value: impl zmij::Float, bytes: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let text = buffer.format(value);
    bytes.extend_from_slice(text.strip_suffix(".0").unwrap_or(text).as_bytes());
}

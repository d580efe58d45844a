//! A PLY file's header, and what it promises of the rest.

use std::io::{BufRead, Read};

use serde_ply::{ElementDef, PlyFormat, PlyReader, PropertyType, ScalarType};

use crate::io::error::{Error, Problem};
use crate::io::model::limits::{MAX_PLY_HEADER_BYTES, check_limit};
use crate::io::text::{excerpt, shortened};

pub struct Header {
    /// What the parser is given in its place.
    pub text: String,
    pub is_text: bool,
    pub elements: Vec<ElementDef>,
    bytes: u64,
    lines: u64,
}

impl Header {
    pub fn read(name: &str, input: &mut impl BufRead) -> Result<Self, Error> {
        let (mut bytes, mut lines) = (Vec::new(), 0);
        let mut input = input.take(MAX_PLY_HEADER_BYTES as u64 + 1);
        loop {
            let start = bytes.len();
            input.read_until(b'\n', &mut bytes).map_err(|it| Error::cannot_read(name, it))?;
            let line = &bytes[start..];
            lines += 1;
            let refuse = |problem: Problem| Error::new(name, problem).at_line(lines);
            if lines == 1 && line.trim_ascii() != b"ply" {
                let problem = format!("expected \"ply\", found {}", excerpt(line));
                return Err(refuse(problem.into()));
            }
            check_limit(bytes.len(), MAX_PLY_HEADER_BYTES, "bytes of header").map_err(refuse)?;
            if !line.ends_with(b"\n") {
                return Err(refuse("the file is truncated: it ends before end_header".into()));
            }
            if line.trim_ascii() == b"end_header" {
                break;
            }
        }

        // Comments may be in any code page.
        let mut text = String::from_utf8_lossy(&bytes).into_owned();
        let mut unread = text.as_bytes();
        let parsed = PlyReader::from_reader(&mut unread).map(|it| it.header().clone());
        let header = parsed.map_err(|error| {
            let line = lines - memchr::memchr_iter(b'\n', unread).count() as u64;
            let why = shortened(&error.0.to_string());
            Error::new(name, format!("the header is damaged: {why}")).at_line(line)
        })?;
        let is_text = header.format == PlyFormat::Ascii;
        if is_text {
            // Map coordinates are often declared `float`, and printed with all their digits.
            text = text
                .replace("float32", "double")
                .replace("float64", "double")
                .replace("float", "double");
        }
        Ok(Self { text, is_text, elements: header.elem_defs, bytes: bytes.len() as u64, lines })
    }

    /// Refuses counts that a file of this size cannot hold.
    pub fn check_fits(&self, size: u64) -> Result<(), Problem> {
        // The last number of a text needs no line end.
        let mut left = u128::from(size.saturating_sub(self.bytes)) + u128::from(self.is_text);
        for element in &self.elements {
            let least = element.properties.iter().map(|it| match it.property_type {
                _ if self.is_text => 2,
                PropertyType::Scalar(scalar) | PropertyType::List { count_type: scalar, .. } => {
                    size_of(scalar)
                }
            });
            left = left.checked_sub(least.sum::<u128>() * element.count as u128).ok_or_else(|| {
                let (count, name) = (element.count, excerpt(element.name.as_bytes()));
                format!("the file is truncated at byte {size}; its header claims {count} of element {name}")
            })?;
        }
        Ok(())
    }

    /// The line of an element's row, in a text with one row on each.
    pub fn line(&self, element: usize, row: u64) -> Option<u64> {
        let before = self.elements[..element].iter().filter(|it| !it.properties.is_empty());
        let first = before.fold(self.lines + 1, |line, it| line.saturating_add(it.count as u64));
        self.is_text.then(|| first.saturating_add(row))
    }
}

fn size_of(scalar: ScalarType) -> u128 {
    match scalar {
        ScalarType::I8 | ScalarType::U8 => 1,
        ScalarType::I16 | ScalarType::U16 => 2,
        ScalarType::I32 | ScalarType::U32 | ScalarType::F32 => 4,
        ScalarType::F64 => 8,
    }
}

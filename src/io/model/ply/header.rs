//! A PLY file's header, and what it promises of the rest.

use std::io::Read;

use serde_ply::{ElementDef, PlyFormat, PlyReader, PropertyType, ScalarType};

use crate::io::error::{Error, Problem};
use crate::io::model::limits::{MAX_PLY_HEADER_BYTES, check_limit};
use crate::io::text::{Lines, excerpt, shortened};

pub struct Header {
    /// What the parser is given in its place.
    pub text: String,
    pub is_text: bool,
    pub elements: Vec<ElementDef>,
    /// Its least size in the file.
    bytes: u64,
}

impl Header {
    pub fn read(lines: &mut Lines<impl Read>) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        while lines.line().trim_ascii() != b"end_header" {
            if !lines.advance()? {
                return Err(lines.refuse("the file is truncated: it ends before end_header"));
            }
            if bytes.is_empty() && lines.line().trim_ascii() != b"ply" {
                return Err(
                    lines.refuse(format!("expected \"ply\", found {}", excerpt(lines.line())))
                );
            }
            bytes.extend(lines.line().iter().chain(b"\n"));
            check_limit(bytes.len(), MAX_PLY_HEADER_BYTES, "bytes of header")
                .map_err(|it| lines.refuse(it))?;
        }

        // Comments may be in any code page.
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let mut unread = text.as_bytes();
        let parsed = PlyReader::from_reader(&mut unread).map(|it| it.header().clone());
        let header = parsed.map_err(|error| {
            let line = lines.number() - memchr::memchr_iter(b'\n', unread).count() as u64;
            let why = shortened(&error.0.to_string());
            lines.refuse_line(line, format!("the header is damaged: {why}"))
        })?;
        let is_text = header.format == PlyFormat::Ascii;
        Ok(Self { text, is_text, elements: header.elem_defs, bytes: bytes.len() as u64 })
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
}

fn size_of(scalar: ScalarType) -> u128 {
    match scalar {
        ScalarType::I8 | ScalarType::U8 => 1,
        ScalarType::I16 | ScalarType::U16 => 2,
        ScalarType::I32 | ScalarType::U32 | ScalarType::F32 => 4,
        ScalarType::F64 => 8,
    }
}

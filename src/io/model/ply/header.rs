//! A PLY file's header, and what it promises of the rest.

use std::io::Read;

use crate::io::error::{Error, Problem};
use crate::io::model::limits::{MAX_PLY_HEADER_BYTES, check_limit};
use crate::io::model::statement::refuse_statement;
use crate::io::scalar::Scalar;
use crate::io::text::{Lines, excerpt, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Binary { is_big_endian: bool },
}

pub struct Header {
    pub format: Format,
    pub elements: Vec<Element>,
    /// Its least size in the file.
    bytes: u64,
}

pub struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

impl Header {
    pub fn read(lines: &mut Lines<impl Read>) -> Result<Self, Error> {
        let (mut format, mut elements, mut bytes) = (None, Vec::new(), 0);
        while lines.line().trim_ascii() != b"end_header" {
            if !lines.advance()? {
                return Err(lines.refuse("the file is truncated: it ends before end_header"));
            }
            if bytes == 0 && lines.line().trim_ascii() != b"ply" {
                return Err(
                    lines.refuse(format!("expected \"ply\", found {}", excerpt(lines.line())))
                );
            }
            bytes += lines.line().len() + 1;
            check_limit(bytes, MAX_PLY_HEADER_BYTES, "bytes of header")
                .map_err(|it| lines.refuse(it))?;
            declare(lines.line(), &mut format, &mut elements).map_err(|why| {
                refuse_statement(lines, format!("the header is damaged: {why}").into())
            })?;
        }
        let format =
            format.ok_or_else(|| lines.refuse("the header is damaged: it has no format"))?;
        Ok(Self { format, elements, bytes: bytes as u64 })
    }

    /// Refuses counts that a file of this size cannot hold.
    pub fn check_fits(&self, size: u64) -> Result<(), Problem> {
        let is_text = self.format == Format::Text;
        // The last number of a text needs no line end.
        let mut left = u128::from(size.saturating_sub(self.bytes)) + u128::from(is_text);
        for Element { name, count, properties } in &self.elements {
            let least =
                |it: &Property| if is_text { 2 } else { it.length.unwrap_or(it.scalar).size() };
            let row = properties.iter().map(least).sum::<usize>();
            left = left.checked_sub(row as u128 * u128::from(*count)).ok_or_else(|| {
                let name = excerpt(name.as_bytes());
                format!("the file is truncated at byte {size}; its header claims {count} of element {name}")
            })?;
        }
        Ok(())
    }
}

/// Comments, and other lines with no keyword of these, are skipped.
fn declare(
    line: &[u8],
    format: &mut Option<Format>,
    elements: &mut Vec<Element>,
) -> Result<(), String> {
    let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
    let (length, kind, name) = match words(line).take(5).collect::<Vec<_>>()[..] {
        [b"format", name, ..] => {
            *format = Some(match name {
                b"ascii" => Format::Text,
                b"binary_little_endian" => Format::Binary { is_big_endian: false },
                b"binary_big_endian" => Format::Binary { is_big_endian: true },
                _ => return Err(format!("{} is not one of PLY's formats", excerpt(name))),
            });
            return Ok(());
        }
        [b"element", name, count, ..] => {
            let count =
                text(count).parse().map_err(|_| format!("{} is no count", excerpt(count)))?;
            elements.push(Element { name: text(name), count, properties: Vec::new() });
            return Ok(());
        }
        [b"property", b"list", length, kind, name] => (Some(scalar(length)?), kind, name),
        [b"property", kind, name, ..] => (None, kind, name),
        [b"format" | b"element" | b"property", ..] => return Err("the line is incomplete".into()),
        _ => return Ok(()),
    };
    let element = elements.last_mut().ok_or("a property comes before any element")?;
    element.properties.push(Property { name: text(name), length, scalar: scalar(kind)? });
    Ok(())
}

fn scalar(name: &[u8]) -> Result<Scalar, String> {
    Ok(match name {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        // trimesh writes these, though PLY does not have them.
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float16" => Scalar::F16,
        _ => return Err(format!("{} is not one of PLY's types", excerpt(name))),
    })
}

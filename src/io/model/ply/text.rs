//! The rows of a text PLY, one on each line.
//!
//! serde-ply takes numbers regardless of lines, so a short row would shift all that follow. It also
//! rounds `float` to f32, though map coordinates are often declared so and printed in full.

use std::io::Read;

use serde_ply::{ElementDef, PropertyType};

use super::rows::{Role, Row};
use crate::io::error::{Error, Problem};
use crate::io::model::statement::{is_padding, parse_number, words};
use crate::io::text::{Lines, excerpt};

/// Moves to the next line that holds anything, or returns false at the end.
pub fn next_row(lines: &mut Lines<impl Read>) -> Result<bool, Error> {
    while lines.advance()? {
        if !is_padding(lines.line()) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn parse_row(
    line: &[u8],
    element: &ElementDef,
    roles: &[Role],
    row: &mut Row,
) -> Result<(), Problem> {
    let mut words = words(line);
    for (property, role) in element.properties.iter().zip(roles) {
        let mismatch = |how: &str| {
            format!(
                "the row does not match the header: {} {how}",
                excerpt(property.name.as_bytes())
            )
        };
        let mut next = || {
            let word = words.next().ok_or_else(|| mismatch("lacks a value"))?;
            parse_number(word).ok_or_else(|| mismatch(&format!("holds {}", excerpt(word))))
        };
        let first = next()?;
        match (&property.property_type, *role) {
            (PropertyType::Scalar(_), Role::Axis(axis)) => row.position[axis] = first,
            (PropertyType::Scalar(_), _) => {}
            _ if f64::from(first as u32) != first => {
                return Err(mismatch(&format!("has a length of {first}")).into());
            }
            (_, Role::Corners) => {
                row.corners.clear();
                for _ in 0..first as u32 {
                    row.corners.push(next()?);
                }
            }
            _ => (0..first as u32).try_for_each(|_| next().map(drop))?,
        }
    }
    match words.take_while(|word| !word.starts_with(b"#")).count() {
        0 => Ok(()),
        extra => Err(format!(
            "the row does not match the header: it has {extra} too many values; declare or remove them"
        )
        .into()),
    }
}

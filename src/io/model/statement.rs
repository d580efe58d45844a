//! What the statements of OBJ, text STL and text PLY share.

use std::io::Read;

use super::limits::{MAX_VERTICES, check_limit};
use crate::geometry::double::Vector;
use crate::io::error::{Error, Problem};
use crate::io::text::{Lines, excerpt, parse_f64};

pub const AXES: [&str; 3] = ["x", "y", "z"];

/// Refuses the current line, which is the sign of a cut if the file stops in it.
pub fn refuse_statement(lines: &Lines<impl Read>, problem: Problem) -> Error {
    let cause = if lines.is_unterminated() { "; the file seems to be truncated" } else { "" };
    lines.refuse(problem.reworded(|text| text + cause))
}

/// Whether these are only spaces, or the end-of-file marks of DOS and C.
pub fn is_padding(bytes: &[u8]) -> bool {
    bytes.iter().all(|byte| byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a))
}

#[inline]
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

#[inline]
pub fn parse_number(word: &[u8]) -> Option<f64> {
    // Some exporters print the decimal comma of their user's language.
    parse_f64(word)
        .or_else(|| parse_f64(String::from_utf8_lossy(word).replace(',', ".").as_bytes()))
}

/// Reads three coordinates, finite or not, and leaves what follows them: a weight or a colour.
pub fn parse_vertex<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> Result<Vector, String> {
    let mut vertex = [0.0; 3];
    for (value, axis) in vertex.iter_mut().zip(AXES) {
        let word = words.next().ok_or_else(|| format!("the vertex has no {axis}"))?;
        *value = parse_number(word).ok_or_else(|| {
            format!("the vertex's {axis} is not a finite number: {}", excerpt(word))
        })?;
    }
    Ok(vertex)
}

/// Returns the vertex's index.
#[inline]
pub fn push_vertex<T>(vertices: &mut Vec<T>, vertex: T) -> Result<u32, Problem> {
    let index = vertices.len();
    check_limit(index + 1, MAX_VERTICES, "vertices")?;
    vertices.push(vertex);
    Ok(index as u32)
}

//! What the statements of OBJ, OFF, text STL and text PLY share.

use std::io::Read;

use super::limits::{MAX_VERTICES, check_limit};
use crate::geometry::double::Vector;
use crate::io::error::{Error, Problem};
use crate::io::memory::reserve;
use crate::io::text::{Lines, excerpt, is_hash_of_number, parse_number, words};

pub const AXES: [&str; 3] = ["x", "y", "z"];

/// Refuses the current line, which is the sign of a cut if the file stops in it.
pub fn refuse_statement(lines: &Lines<impl Read>, problem: Problem) -> Error {
    let cause = if lines.is_unterminated() { "; the file seems to be truncated" } else { "" };
    lines.refuse(problem.reworded(|text| text + cause))
}

#[inline]
pub fn without_comment(line: &[u8]) -> &[u8] {
    let is_in_number = |at: usize| {
        let start = line[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |it| it + 1);
        words(&line[start..]).next().is_some_and(|word| is_hash_of_number(word, at - start))
    };
    let comment = memchr::memchr_iter(b'#', line).find(|&at| !is_in_number(at));
    &line[..comment.unwrap_or(line.len())]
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
    reserve(vertices, 1)?;
    vertices.push(vertex);
    Ok(index as u32)
}

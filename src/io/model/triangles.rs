//! What the model formats share: vertices, fans and their limits.

use std::io::Read;

use crate::io::error::{Error, Problem};
use crate::io::text::{Lines, excerpt, parse_f32};

/// Reading and building a mesh of this size takes up to 40 GB.
pub const MAX_TRIANGLES: usize = 1 << 28;
/// STL has three for each triangle.
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// Finite vertices, and triangles that index them.
pub type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// Refuses the current line, which is the sign of a cut if the file stops in it.
pub fn refuse_statement(lines: &Lines<impl Read>, problem: Problem) -> Error {
    let cause = if lines.is_unterminated() { "; the file seems to be truncated" } else { "" };
    lines.refuse(problem.reworded(|text| text + cause))
}

#[inline]
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Reads three coordinates, and leaves what follows them: a weight or a colour.
pub fn parse_vertex<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> Result<[f32; 3], String> {
    let mut vertex = [0.0; 3];
    for (value, axis) in vertex.iter_mut().zip(["x", "y", "z"]) {
        let word = words.next().ok_or_else(|| format!("the vertex has no {axis}"))?;
        // Some exporters print the decimal comma of their user's language.
        let with_comma = || String::from_utf8_lossy(word).replace(',', ".").parse().ok();
        *value = parse_f32(word).or_else(with_comma).filter(|value| value.is_finite()).ok_or_else(
            || format!("the vertex's {axis} is not a finite number: {}", excerpt(word)),
        )?;
    }
    Ok(vertex)
}

#[inline]
pub fn check_limit(count: usize, limit: usize, items: &str) -> Result<(), Problem> {
    if count > limit {
        let problem = format!("a mesh file is limited to {limit} {items}; split or simplify it");
        return Err(Problem::too_large(problem));
    }
    Ok(())
}

/// Returns the vertex's index.
#[inline]
pub fn push_vertex(vertices: &mut Vec<[f32; 3]>, vertex: [f32; 3]) -> Result<u32, Problem> {
    let index = vertices.len();
    check_limit(index + 1, MAX_VERTICES, "vertices")?;
    vertices.push(vertex);
    Ok(index as u32)
}

#[inline]
pub fn push_fan(triangles: &mut Vec<[u32; 3]>, corners: &[u32]) -> Result<(), Problem> {
    if corners.len() < 3 {
        return Err(format!("the face has {} of the 3 vertices it needs", corners.len()).into());
    }
    check_limit(triangles.len() + corners.len() - 2, MAX_TRIANGLES, "triangles")?;
    triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
    Ok(())
}

//! Reads the triangles of .obj and .stl files.

mod obj;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use crate::failure::Failure;
use crate::input::{Input, Lines, excerpt, has_extension, parse_f32};

/// Reading and building a mesh of this size takes up to 40 GB.
const MAX_TRIANGLES: usize = 1 << 28;
/// STL has three for each triangle.
const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;

/// Finite vertices, and triangles that index them.
pub type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// Whether [`read`] knows this file's extension.
pub fn is_mesh_file(path: &Path) -> bool {
    has_extension(path, "obj") || has_extension(path, "stl")
}

/// Reads every object in a file as one mesh. Polygons are split as fans, and triangles keep the
/// file's order, degenerate ones included, so that a hit's index finds its face.
pub fn read(path: &Path) -> Result<Triangles, Failure> {
    if !is_mesh_file(path) {
        let path = path.display();
        return Err(Failure::bad_input(format!("{path}: a mesh file must end in .obj or .stl")));
    }
    let input = Input::open(path)?;
    if input.head().is_empty() {
        Err(input.refuse("the file is empty"))
    } else if has_extension(path, "obj") {
        obj::read(input)
    } else {
        stl::read(input)
    }
}

/// Refuses the current line, which is the sign of a cut if the file stops in it.
fn refuse_statement(lines: &Lines, problem: String) -> Failure {
    let cause = if lines.is_unterminated() { "; the file seems to be truncated" } else { "" };
    lines.refuse(problem + cause)
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Reads three coordinates, and leaves what follows them: a weight or a colour.
fn parse_vertex<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> Result<[f32; 3], String> {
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

fn check_limit(count: usize, limit: usize, items: &str) -> Result<(), String> {
    if count > limit {
        return Err(format!("a mesh file is limited to {limit} {items}; split or simplify it"));
    }
    Ok(())
}

/// Returns the vertex's index.
fn push_vertex(vertices: &mut Vec<[f32; 3]>, vertex: [f32; 3]) -> Result<u32, String> {
    let index = vertices.len();
    check_limit(index + 1, MAX_VERTICES, "vertices")?;
    vertices.push(vertex);
    Ok(index as u32)
}

fn push_fan(triangles: &mut Vec<[u32; 3]>, corners: &[u32]) -> Result<(), String> {
    if corners.len() < 3 {
        return Err(format!("the face has {} of the 3 vertices it needs", corners.len()));
    }
    check_limit(triangles.len() + corners.len() - 2, MAX_TRIANGLES, "triangles")?;
    triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
    Ok(())
}

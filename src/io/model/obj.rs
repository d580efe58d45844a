//! Wavefront OBJ: `v` and `f` statements. Materials, normals and groups do not affect a hit.

use std::io::Read;

use super::triangles::{Triangles, parse_vertex, push_fan, push_vertex, refuse_statement, words};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt};

/// What a file of an empty scene may hold.
const PREAMBLE: [&[u8]; 5] = [b"mtllib", b"usemtl", b"o", b"g", b"s"];

#[derive(Default)]
struct Parser {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    corners: Vec<u32>,
    /// The largest index and its line. A face may come before its vertices, so it is checked last.
    largest: Option<(u32, u64)>,
    has_content: bool,
}

pub fn read(input: Stream<impl Read>) -> Result<Triangles, Error> {
    let mut lines = Lines::new(input);
    let mut parser = Parser::default();
    while lines.advance()? {
        join_continued(&mut lines)?;
        parser.statement(&lines).map_err(|problem| refuse_statement(&lines, problem))?;
    }
    let count = parser.vertices.len();
    match parser.largest {
        Some((index, line)) if index as usize >= count => {
            let number = u64::from(index) + 1;
            let problem =
                format!("vertex index {number} is out of range; the file has {count} vertices");
            Err(lines.refuse_line(line, problem))
        }
        None if parser.has_content => {
            Err(lines
                .refuse("the file ends without a face; it is truncated, or is not an OBJ mesh"))
        }
        _ => Ok((parser.vertices, parser.triangles)),
    }
}

impl Parser {
    fn statement(&mut self, lines: &Lines<impl Read>) -> Result<(), Problem> {
        let statement = without_comment(lines.line());
        let mut words = words(statement);
        let Some(keyword) = words.next() else {
            return Ok(());
        };
        self.has_content = self.has_content || !PREAMBLE.contains(&keyword);
        match keyword {
            b"v" | b"V" => {
                push_vertex(&mut self.vertices, parse_vertex(words)?)?;
            }
            b"f" | b"F" | b"fo" => {
                if lines.is_unterminated() && is_cut_short(statement) {
                    return Err("the face's last corner is incomplete".into());
                }
                self.corners.clear();
                for word in words {
                    let index = parse_index(word, self.vertices.len())?;
                    if self.largest.is_none_or(|(largest, _)| index > largest) {
                        self.largest = Some((index, lines.number()));
                    }
                    self.corners.push(index);
                }
                push_fan(&mut self.triangles, &self.corners)?;
            }
            b"surf" => {
                return Err("free-form surfaces are not supported; export polygons".into());
            }
            // Skipping a damaged vertex, such as `v1 2 3`, would shift every index after it.
            [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic() => return Err(unknown(keyword)),
            [first, ..] if first.is_ascii_alphabetic() || *first == 0x1a => {}
            _ => return Err(unknown(keyword)),
        }
        Ok(())
    }
}

fn unknown(keyword: &[u8]) -> Problem {
    format!("{} is not an OBJ statement", excerpt(keyword)).into()
}

/// The vertex that a corner such as `7`, `7/2`, `7//3` or `-1/2/3` names, counted from 0.
#[inline]
fn parse_index(corner: &[u8], vertices_so_far: usize) -> Result<u32, String> {
    let number = corner.split(|&byte| byte == b'/').next();
    let number: i64 = number
        .and_then(|text| str::from_utf8(text).ok()?.parse().ok())
        .ok_or_else(|| format!("{} is not a vertex index", excerpt(corner)))?;
    let index = if number < 0 { vertices_so_far as i64 + number } else { number - 1 };
    u32::try_from(index).map_err(|_| {
        format!(
            "vertex index {number} is out of range; indices count from 1, \
             and {vertices_so_far} vertices come before this face"
        )
    })
}

/// Whether a face's last corner has fewer parts than its first.
fn is_cut_short(face: &[u8]) -> bool {
    let parts =
        |corner: &[u8]| corner.split(|&byte| byte == b'/').filter(|it| !it.is_empty()).count();
    words(face).last().map(parts) < words(face).nth(1).map(parts)
}

#[inline]
fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// Joins the lines of a statement that goes on after a backslash.
fn join_continued(lines: &mut Lines<impl Read>) -> Result<(), Error> {
    let Some(text) = lines.line().trim_ascii_end().strip_suffix(b"\\") else {
        return Ok(());
    };
    // A comment or a name may end in a backslash of its own: a Windows folder, or Shift JIS text.
    let is_name = words(text).next().is_some_and(|keyword| PREAMBLE.contains(&keyword));
    if text.contains(&b'#') || (is_name && !text.ends_with(b" ")) {
        return Ok(());
    }
    let mut length = text.len();
    loop {
        if !lines.join_next(length)? {
            return Err(lines.refuse("the file is truncated after a line that ends in a backslash"));
        }
        match lines.line()[length..].trim_ascii_end().strip_suffix(b"\\") {
            Some(added) => length += added.len(),
            None => return Ok(()),
        }
    }
}

//! STL, text and binary. Stored normals are ignored: the order of the vertices gives the front.

use std::io::Read;

use super::triangles::{
    MAX_TRIANGLES, Triangles, check_limit, parse_vertex, push_fan, push_vertex, refuse_statement,
    words,
};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, is_utf16};

/// A comment of 80 bytes, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three vertices and two spare bytes.
const TRIANGLE_BYTES: usize = 50;
const TRIANGLES_PER_READ: u64 = 4096;

pub fn read(input: Stream<impl Read>) -> Result<Triangles, Error> {
    if is_text(&input) { read_text(Lines::new(input)) } else { read_binary(input) }
}

/// The first word does not tell, since many binary files begin with "solid" too.
fn is_text(input: &Stream<impl Read>) -> bool {
    let head = input.head();
    let binary_size = claimed_triangles(head).map(offset_of);
    if binary_size.is_some() && binary_size == input.progress().total_bytes() {
        return false;
    }
    let has_no_control = !head.iter().any(|&byte| byte < b'\t');
    let has_facet = memchr::memmem::find(head, b"outer loop").is_some();
    has_no_control || has_facet || is_utf16(head)
}

fn claimed_triangles(head: &[u8]) -> Option<u64> {
    let count = head.get(..HEADER_BYTES)?.last_chunk()?;
    Some(u32::from_le_bytes(*count).into())
}

fn offset_of(triangle: u64) -> u64 {
    HEADER_BYTES as u64 + triangle * TRIANGLE_BYTES as u64
}

fn read_binary(mut input: Stream<impl Read>) -> Result<Triangles, Error> {
    let mut bytes = Vec::new();
    input.read_up_to(HEADER_BYTES as u64, &mut bytes)?;
    let Some(count) = claimed_triangles(&bytes) else {
        return Err(
            input.refuse(format!("the file is truncated at byte {}, in its header", bytes.len()))
        );
    };
    let check_holds = |input: &Stream<_>, size: u64, triangles: u64| {
        if size >= offset_of(triangles) {
            return Ok(());
        }
        let triangle = size.saturating_sub(HEADER_BYTES as u64) / TRIANGLE_BYTES as u64;
        Err(input.refuse(format!(
            "the file is truncated at byte {size}, in triangle {triangle}; its header claims {count} triangles"
        )))
    };
    if let Some(size) = input.progress().total_bytes() {
        check_holds(&input, size, count)?;
    }
    check_limit(count as usize, MAX_TRIANGLES, "triangles").map_err(|it| input.refuse(it))?;

    let (mut vertices, mut triangles) = Triangles::default();
    while (triangles.len() as u64) < count {
        let batch = TRIANGLES_PER_READ.min(count - triangles.len() as u64);
        input.read_up_to(batch * TRIANGLE_BYTES as u64, &mut bytes)?;
        check_holds(&input, input.progress().bytes_read(), triangles.len() as u64 + batch)?;
        for record in bytes.chunks_exact(TRIANGLE_BYTES) {
            let (floats, _) = record.as_chunks::<4>();
            let mut triangle = [0; 3];
            for (corner, index) in triangle.iter_mut().enumerate() {
                let first = 3 * (corner + 1);
                let vertex = [0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis]));
                if !vertex.iter().all(|value| value.is_finite()) {
                    let number = triangles.len() as u64;
                    let byte = offset_of(number) + 4 * first as u64;
                    return Err(input.refuse(format!(
                        "triangle {number}, at byte {byte}, has a vertex that is not finite: {vertex:?}"
                    )));
                }
                *index = push_vertex(&mut vertices, vertex).map_err(|it| input.refuse(it))?;
            }
            triangles.push(triangle);
        }
    }

    // Padding is harmless, but triangles that the header leaves out would be lost.
    input.read_up_to(TRIANGLES_PER_READ * TRIANGLE_BYTES as u64, &mut bytes)?;
    if bytes.len() >= TRIANGLE_BYTES && bytes.iter().any(|&byte| byte != bytes[0]) {
        return Err(input.refuse(format!(
            "the header claims {count} triangles, but more follow at byte {}; export the mesh again",
            offset_of(count)
        )));
    }
    Ok((vertices, triangles))
}

/// The innermost block that is open in a text file.
#[derive(Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    None,
    Solid,
    Facet,
}

#[derive(Default)]
struct TextParser {
    vertices: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    corners: Vec<u32>,
    block: Block,
}

fn read_text(mut lines: Lines<impl Read>) -> Result<Triangles, Error> {
    let mut parser = TextParser::default();
    while lines.advance()? {
        parser.statement(lines.line()).map_err(|problem| refuse_statement(&lines, problem))?;
    }
    if parser.block != Block::None {
        return Err(lines.refuse("the file is truncated: it ends before endsolid"));
    }
    Ok((parser.vertices, parser.triangles))
}

impl TextParser {
    fn statement(&mut self, line: &[u8]) -> Result<(), Problem> {
        let mut words = words(line);
        let Some(keyword) = words.next() else {
            return Ok(());
        };
        let is = |expected: &str| keyword.eq_ignore_ascii_case(expected.as_bytes());
        // Some exporters write `end solid`, `end facet` and `end loop`.
        let second = self::words(line).nth(1).unwrap_or_default();
        let ends = |joined: &str| {
            is(joined) || (is("end") && second.eq_ignore_ascii_case(&joined.as_bytes()[3..]))
        };
        match self.block {
            Block::Facet if is("vertex") => {
                self.corners.push(push_vertex(&mut self.vertices, parse_vertex(words)?)?);
            }
            Block::Facet if is("outer") || is("outerloop") || ends("endloop") => {}
            Block::Facet if ends("endfacet") => {
                push_fan(&mut self.triangles, &self.corners)?;
                self.corners.clear();
                self.block = Block::Solid;
            }
            Block::Solid if is("facet") => self.block = Block::Facet,
            Block::Solid if is("color") => {}
            Block::Solid if ends("endsolid") => self.block = Block::None,
            Block::None if is("solid") => self.block = Block::Solid,
            // Comments, and the end-of-file marks of DOS and C.
            _ if matches!(keyword, [b'#' | b';', ..] | [0x1a] | [0]) => {}
            block => {
                let expected = match block {
                    Block::None => "solid",
                    Block::Solid => "facet or endsolid",
                    Block::Facet => "vertex, endloop or endfacet",
                };
                let found = excerpt(keyword);
                return Err(format!("expected {expected}, found {found}").into());
            }
        }
        Ok(())
    }
}

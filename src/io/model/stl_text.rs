//! Text STL. A line begins with a statement, and may hold more.

use std::io::Read;

use super::contents::Contents;
use super::faces::Faces;
use super::statement::{AXES, parse_vertex, push_vertex, refuse_statement};
use crate::geometry::double::Vector;
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, words};
use crate::world::vertices::{Vertices, non_finite_axis};

/// The innermost block that is open.
#[derive(Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    None,
    Solid,
    Facet,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Solid,
    Color,
    Facet,
    Loop,
    Vertex,
    EndLoop,
    EndFacet,
    EndSolid,
}

const KEYWORDS: [(&[u8], Keyword); 9] = [
    (b"vertex", Keyword::Vertex),
    (b"facet", Keyword::Facet),
    (b"outer", Keyword::Loop),
    (b"endloop", Keyword::EndLoop),
    (b"endfacet", Keyword::EndFacet),
    (b"outerloop", Keyword::Loop),
    (b"solid", Keyword::Solid),
    (b"color", Keyword::Color),
    (b"endsolid", Keyword::EndSolid),
];

#[derive(Default)]
struct Parser {
    vertices: Vec<Vector>,
    faces: Faces,
    corners: Vec<u32>,
    block: Block,
}

pub fn read(input: Stream<impl Read>) -> Result<Contents, Error> {
    let (name, quota) = (input.name().to_owned(), input.quota.clone());
    let mut parser = Parser { faces: Faces::within(&quota), ..Parser::default() };
    let mut lines = Lines::new(input);
    while lines.advance()? {
        parser.line(lines.line(), lines.number()).map_err(|it| refuse_statement(&lines, it))?;
    }
    if parser.block != Block::None {
        return Err(lines.refuse("the file is truncated: it ends before endsolid"));
    }
    let vertices = Vertices::Double(parser.vertices);
    let triangles = parser.faces.triangulate(&vertices);
    let triangles = triangles.map_err(|(line, it)| lines.refuse_line(line, it))?;
    Contents::single(name, vertices, triangles, &quota)
}

impl Parser {
    fn line(&mut self, line: &[u8], number: u64) -> Result<(), Problem> {
        let (mut words, mut is_first) = (words(line), true);
        while let Some(word) = words.next() {
            match (self.block, keyword(word, &mut words)) {
                (Block::Facet, Some(Keyword::Vertex)) => {
                    let vertex = parse_vertex(&mut words)?;
                    if let Some(axis) = non_finite_axis(vertex).map(|axis| AXES[axis]) {
                        let problem = "is not a finite number; correct it or remove the facet";
                        return Err(format!("the vertex's {axis} {problem}").into());
                    }
                    self.corners.push(push_vertex(&mut self.vertices, vertex)?);
                }
                (Block::Facet, Some(Keyword::Loop | Keyword::EndLoop)) => {}
                (Block::Facet, Some(Keyword::EndFacet)) => {
                    self.faces.push(&self.corners, number)?;
                    self.corners.clear();
                    self.block = Block::Solid;
                }
                (Block::Solid, Some(Keyword::Facet)) => self.block = Block::Facet,
                (Block::Solid, Some(Keyword::Color)) => {}
                (Block::None, Some(Keyword::Solid)) => {
                    self.block = if skip_name(&mut words) { Block::Facet } else { Block::Solid };
                }
                (Block::Solid, Some(Keyword::EndSolid)) => {
                    self.block = if skip_name(&mut words) { Block::Facet } else { Block::None };
                }
                // Comments, and the end-of-file marks of DOS and C.
                _ if matches!(word, [b'#' | b';', ..] | [0x1a] | [0]) => break,
                _ if !is_first && word.starts_with(b"//") => break,
                // The rest of a statement: a normal, a colour, or `loop`.
                (_, None | Some(Keyword::Color)) if !is_first => {}
                (block, _) => {
                    let expected = match block {
                        Block::None => "solid",
                        Block::Solid => "facet or endsolid",
                        Block::Facet => "vertex, endloop or endfacet",
                    };
                    return Err(format!("expected {expected}, found {}", excerpt(word)).into());
                }
            }
            is_first = false;
        }
        Ok(())
    }
}

#[inline]
fn keyword<'a>(word: &[u8], rest: &mut impl Iterator<Item = &'a [u8]>) -> Option<Keyword> {
    // Some exporters write `end solid`, `end facet` and `end loop`.
    let (prefix, word): (&[u8], _) =
        if word.eq_ignore_ascii_case(b"end") { (b"end", rest.next()?) } else { (b"", word) };
    let is_spelt =
        |text: &[u8]| text.strip_prefix(prefix).is_some_and(|text| text.eq_ignore_ascii_case(word));
    KEYWORDS.iter().find(|(text, _)| is_spelt(text)).map(|&(_, keyword)| keyword)
}

/// Skips a solid's name, which is any words. Returns whether a facet began on the same line.
fn skip_name<'a>(words: &mut (impl Iterator<Item = &'a [u8]> + Clone)) -> bool {
    let is = |word: &[u8], expected: &[u8]| word.eq_ignore_ascii_case(expected);
    while let Some(word) = words.next() {
        let mut rest = words.clone();
        if is(word, b"facet")
            && let (Some(second), Some(third)) = (rest.next(), rest.next())
            && ((is(second, b"normal") && is_number(third)) || is(third, b"loop"))
        {
            return true;
        }
    }
    false
}

/// With either decimal mark, which [`parse_vertex`] allows.
fn is_number(word: &[u8]) -> bool {
    parse_vertex([word; 3].into_iter()).is_ok()
}

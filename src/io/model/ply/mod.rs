//! PLY, as text or in either byte order: the elements `vertex`, `face` and `tristrips`, in any order.

// Each module imports only from those above it.
mod header;

mod row;

mod layout;

#[cfg(test)]
mod tests;

use std::io::{self, Read};

use header::{Element, Format, Header};
use layout::Layout;
use row::{Fault, Role, Row};

use super::contents::Contents;
use super::faces::{Faces, check_corner};
use super::statement::refuse_statement;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::memory::{reserve, reserve_vertices};
use crate::io::stream::Stream;
use crate::io::text::{Lines, is_padding, shortened};
use crate::io::warning::Warning;
use crate::world::vertices::Vertices;

/// How far past the last row a binary file is searched for more.
const TAIL_BYTES: u64 = 1 << 16;
/// The index that ends one of a row's strips.
const RESTART: f64 = -1.0;
const MORE_FOLLOWS: &str =
    "more follows the last row that the header claims; export the mesh again";

struct Parser<'a> {
    name: String,
    header: &'a Header,
    layout: &'a Layout,
    vertices: Vertices,
    faces: Faces,
    corners: Vec<u32>,
    /// In a text, the element, row and line at which each run of adjacent rows begins.
    runs: Vec<(usize, u64, u64)>,
}

pub fn read(input: Stream<impl Read>) -> Result<Contents, Error> {
    let (name, size) = (input.name().to_owned(), input.progress().total_bytes());
    let (quota, mut lines) = (input.quota.clone(), Lines::new(input));
    let header = &Header::read(&mut lines)?;
    let fits = size.map_or(Ok(()), |size| header.check_fits(size));
    let layout =
        &fits.and_then(|()| Layout::new(header, &quota)).map_err(|it| Error::new(&name, it))?;

    // Only a known size vouches for the count.
    let mut vertices = Vertices::with_capacity(layout.is_double, 0);
    reserve_vertices(&mut vertices, size.map_or(0, |_| layout.vertex_count))
        .map_err(|it| Error::new(&name, it))?;
    let (faces, corners, runs) = (Faces::within(&quota), Vec::new(), Vec::new());
    let mut parser = Parser { name, header, layout, vertices, faces, corners, runs };
    match header.format {
        Format::Text => parser.read_text(&mut lines)?,
        Format::Binary { is_big_endian } => parser.read_binary(lines.rest()?, is_big_endian)?,
    }
    parser.finish(&quota)
}

impl<'a> Parser<'a> {
    /// Each element's number, declaration and roles. Rows of nothing take no bytes, so a header could
    /// claim them without end.
    fn elements(&self) -> impl Iterator<Item = (usize, (&'a Element, &'a Vec<Role>))> + use<'a> {
        let all = self.header.elements.iter().zip(&self.layout.roles).enumerate();
        all.filter(|(_, (_, roles))| !roles.is_empty())
    }

    fn read_text(&mut self, lines: &mut Lines<impl Read>) -> Result<(), Error> {
        let mut row = Row::default();
        for (element, (declared, roles)) in self.elements() {
            for number in 0..declared.count {
                let previous = lines.number();
                if !next_row(lines)? {
                    return Err(lines.refuse(self.within(
                        element,
                        number,
                        self.truncated(element),
                    )));
                }
                if number == 0 || lines.number() != previous + 1 {
                    self.runs.push((element, number, lines.number()));
                }
                row.parse(lines.line(), declared, roles)
                    .and_then(|()| self.take(element, &row, number))
                    .map_err(|it| refuse_statement(lines, self.within(element, number, it)))?;
            }
        }
        if next_row(lines)? { Err(lines.refuse(MORE_FOLLOWS)) } else { Ok(()) }
    }

    fn read_binary(&mut self, input: &mut impl Read, is_big_endian: bool) -> Result<(), Error> {
        let mut row = Row::default();
        for (element, (declared, roles)) in self.elements() {
            for number in 0..declared.count {
                let taken = match row.read(input, is_big_endian, declared, roles) {
                    Ok(()) => self.take(element, &row, number),
                    Err(Fault::Mismatch(problem)) => Err(problem),
                    Err(Fault::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
                        Err(self.truncated(element))
                    }
                    Err(Fault::Io(error)) => return Err(Error::cannot_read(&self.name, error)),
                };
                taken.map_err(|problem| self.refuse(element, number, problem))?;
            }
        }
        let mut rest = Vec::new();
        let outcome = input.take(TAIL_BYTES).read_to_end(&mut rest);
        outcome.map_err(|error| Error::cannot_read(&self.name, error))?;
        if is_padding(&rest) { Ok(()) } else { Err(Error::new(&self.name, MORE_FOLLOWS)) }
    }

    #[inline]
    fn take(&mut self, element: usize, row: &Row, number: u64) -> Result<(), Problem> {
        if Some(element) == self.layout.vertex {
            reserve_vertices(&mut self.vertices, 1)?;
            self.vertices.push(row.position);
        } else if Some(element) == self.layout.face {
            self.check_corners(&row.corners)?;
            self.faces.push_or_skip(&self.corners, number)?;
        } else if Some(element) == self.layout.strips {
            for strip in row.corners.split(|&index| index == RESTART) {
                self.check_corners(strip)?;
                self.faces.push_strip(&self.corners, number)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn check_corners(&mut self, found: &[f64]) -> Result<(), Problem> {
        self.corners.clear();
        reserve(&mut self.corners, found.len())?;
        for &index in found {
            self.corners.push(check_corner(index, self.layout.vertex_count)?);
        }
        Ok(())
    }

    fn finish(mut self, quota: &Quota) -> Result<Contents, Error> {
        let faces = std::mem::take(&mut self.faces);
        let [vertex, face] = [self.layout.vertex, self.layout.face].map(Option::unwrap_or_default);
        let in_use = self.vertices.clear_non_finite(faces.triangles(), quota.stop());
        if let Some(index) = in_use.map_err(|it| Error::new(&self.name, it))? {
            let problem = "it is not finite, and a face uses it; correct it or remove the face";
            return Err(self.refuse(vertex, index.into(), problem.into()));
        }
        let warning = faces.loose_edges().map(|(row, doubt)| {
            Warning::new(&self.name, self.line(face, row), format!("face {row}: {doubt}"))
        });
        let triangles =
            faces.triangulate(&self.vertices).map_err(|(row, it)| self.refuse(face, row, it))?;
        let contents = Contents::single(self.name, self.vertices, triangles, quota)?;
        Ok(Contents { warnings: Vec::from_iter(warning), ..contents })
    }

    fn truncated(&self, element: usize) -> Problem {
        let count = self.header.elements[element].count;
        format!("the file is truncated here; its header claims {count}").into()
    }

    fn within(&self, element: usize, row: u64, problem: Problem) -> Problem {
        let kind = shortened(&self.header.elements[element].name);
        problem.reworded(|text| format!("{kind} {row}: {text}"))
    }

    fn refuse(&self, element: usize, row: u64, problem: Problem) -> Error {
        let error = Error::new(&self.name, self.within(element, row, problem));
        self.line(element, row).into_iter().fold(error, Error::at_line)
    }

    fn line(&self, element: usize, row: u64) -> Option<u64> {
        let (_, first, line) = self.runs.iter().rfind(|it| it.0 == element && it.1 <= row)?;
        Some(line + (row - first))
    }
}

/// Moves to the next line that holds anything, or returns false at the end.
fn next_row(lines: &mut Lines<impl Read>) -> Result<bool, Error> {
    while lines.advance()? {
        if !is_padding(lines.line()) {
            return Ok(true);
        }
    }
    Ok(false)
}

//! PLY, as text or in either byte order: the elements `vertex` and `face`, in any order.

// Each module imports only from those above it.
mod header;
mod rows;

mod layout;
mod text;

#[cfg(test)]
mod tests;

use std::io::{self, BufReader, Read};
use std::marker::PhantomData;

use header::Header;
use layout::Layout;
use rows::{Row, Rows};
use serde::de::{IgnoredAny, MapAccess};
use serde_ply::PlyReader;

use super::contents::Contents;
use super::faces::Faces;
use super::statement::{is_padding, refuse_statement};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, shortened};
use crate::io::warning::Warning;
use crate::world::surface::Surface;
use crate::world::vertices::Vertices;

const BUFFER_BYTES: usize = 1 << 16;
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
    let (quota, mut lines) = (input.quota, Lines::new(input));
    let header = &Header::read(&mut lines)?;
    let fits = size.map_or(Ok(()), |size| header.check_fits(size));
    let layout =
        &fits.and_then(|()| Layout::new(header, quota)).map_err(|it| Error::new(&name, it))?;

    // Only a known size vouches for the count.
    let vertices =
        Vertices::with_capacity(layout.is_double, size.map_or(0, |_| layout.vertex_count));
    let (faces, corners, runs) = (Faces::within(quota), Vec::new(), Vec::new());
    let mut parser = Parser { name, header, layout, vertices, faces, corners, runs };
    match header.is_text {
        true => parser.read_text(&mut lines)?,
        false => parser.read_binary(lines.rest()?)?,
    }
    parser.finish()
}

impl Parser<'_> {
    fn read_text(&mut self, lines: &mut Lines<impl Read>) -> Result<(), Error> {
        let mut row = Row::default();
        for (element, roles) in
            self.layout.roles.iter().enumerate().filter(|(_, it)| !it.is_empty())
        {
            let declared = &self.header.elements[element];
            for number in 0..declared.count as u64 {
                let previous = lines.number();
                if !text::next_row(lines)? {
                    return Err(lines.refuse(self.within(
                        element,
                        number,
                        self.truncated(element),
                    )));
                }
                if number == 0 || lines.number() != previous + 1 {
                    self.runs.push((element, number, lines.number()));
                }
                text::parse_row(lines.line(), declared, roles, &mut row)
                    .and_then(|()| self.take(element, &row, number))
                    .map_err(|it| refuse_statement(lines, self.within(element, number, it)))?;
            }
        }
        if text::next_row(lines)? { Err(lines.refuse(MORE_FOLLOWS)) } else { Ok(()) }
    }

    fn read_binary(&mut self, body: impl Read) -> Result<(), Error> {
        let name = self.name.clone();
        let cannot_read = |error| Error::cannot_read(&name, error);
        let mut input =
            BufReader::with_capacity(BUFFER_BYTES, self.header.text.as_bytes().chain(body));
        let mut reader = PlyReader::from_reader(&mut input).map_err(|it| cannot_read(it.0))?;
        for (element, roles) in self.layout.roles.iter().enumerate() {
            let take = |row: &Row, number| self.take(element, row, number);
            let mut rows = Rows { roles, take, count: 0, refusal: None };
            let outcome = (&mut reader).next_entry_seed(PhantomData::<IgnoredAny>, &mut rows);
            let Err(serde_ply::DeserializeError(error)) = outcome else { continue };
            let Rows { count, refusal, .. } = rows;
            let problem = match (refusal, error.kind()) {
                (Some(problem), _) => problem,
                (_, io::ErrorKind::UnexpectedEof) => self.truncated(element),
                (_, io::ErrorKind::InvalidData) => {
                    format!("the row does not match the header: {error}").into()
                }
                _ => return Err(cannot_read(error)),
            };
            return Err(self.refuse(element, count, problem));
        }
        let mut rest = Vec::new();
        input.take(BUFFER_BYTES as u64).read_to_end(&mut rest).map_err(cannot_read)?;
        if is_padding(&rest) { Ok(()) } else { Err(Error::new(&name, MORE_FOLLOWS)) }
    }

    #[inline]
    fn take(&mut self, element: usize, row: &Row, number: u64) -> Result<(), Problem> {
        if Some(element) == self.layout.vertex {
            self.vertices.push(row.position);
        } else if Some(element) == self.layout.face {
            self.check_corners(&row.corners)?;
            match self.corners.len() {
                2 => self.faces.skip_loose_edge(number),
                _ => self.faces.push(&self.corners, number)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn check_corners(&mut self, found: &[f64]) -> Result<(), Problem> {
        let count = self.layout.vertex_count;
        self.corners.clear();
        for &index in found {
            if f64::from(index as u32) != index || index as usize >= count {
                let problem = format!("is out of range; the file has {count} vertices, from 0");
                return Err(format!("vertex index {index} {problem}").into());
            }
            self.corners.push(index as u32);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Contents, Error> {
        let faces = std::mem::take(&mut self.faces);
        let [vertex, face] = [self.layout.vertex, self.layout.face].map(Option::unwrap_or_default);
        self.vertices.clear_non_finite(faces.triangles()).map_err(|index| {
            let problem = "it is not finite, and a face uses it; correct it or remove the face";
            self.refuse(vertex, index.into(), problem.into())
        })?;
        let warning = faces.loose_edges().map(|(row, doubt)| {
            Warning::new(&self.name, self.line(face, row), format!("face {row}: {doubt}"))
        });
        let triangles =
            faces.triangulate(&self.vertices).map_err(|(row, it)| self.refuse(face, row, it))?;
        let contents = Contents::single(self.name, Surface::new(self.vertices, triangles));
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

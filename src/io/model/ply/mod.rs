//! PLY, as text or in either byte order: the elements `vertex` and `face`, in any order.

// Each module imports only from those above it.
mod header;
mod rows;

mod layout;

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
use super::surface::Surface;
use super::vertices::Vertices;
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{decode, shortened};
use crate::io::warning::Warning;

const BUFFER_BYTES: usize = 1 << 16;

struct Parser {
    name: String,
    header: Header,
    layout: Layout,
}

pub fn read(input: Stream<impl Read>) -> Result<Contents, Error> {
    let (name, size) = (input.name().to_owned(), input.progress().total_bytes());
    let mut input = BufReader::new(decode(input));
    let header = Header::read(&name, &mut input)?;
    let fits = size.map_or(Ok(()), |size| header.check_fits(size));
    let layout = fits.and_then(|()| Layout::new(&header)).map_err(|it| Error::new(&name, it))?;

    // Only a known size vouches for the count.
    let capacity = size.map_or(0, |_| layout.vertex_count);
    let (mut vertices, mut faces) =
        (Vertices::with_capacity(layout.is_double, capacity), Faces::default());
    let parser = Parser { name, header, layout };
    parser.read_rows(input, &mut vertices, &mut faces)?;
    parser.finish(vertices, faces)
}

impl Parser {
    fn read_rows(
        &self,
        body: impl Read,
        vertices: &mut Vertices,
        faces: &mut Faces,
    ) -> Result<(), Error> {
        let cannot_read = |error| Error::cannot_read(&self.name, error);
        // The parser takes a number only once it has seen what follows it.
        let ending: &[u8] = if self.header.is_text { b"\n" } else { b"" };
        let whole = self.header.text.as_bytes().chain(body).chain(ending);
        let mut input = BufReader::with_capacity(BUFFER_BYTES, whole);
        let mut reader = PlyReader::from_reader(&mut input).map_err(|it| cannot_read(it.0))?;
        let mut corners = Vec::new();
        for (element, roles) in self.layout.roles.iter().enumerate() {
            let take = |row: &Row, number| {
                if Some(element) == self.layout.vertex {
                    vertices.push(row.position);
                } else if Some(element) == self.layout.face {
                    self.check_corners(&row.corners, &mut corners)?;
                    match corners.len() {
                        2 => faces.skip_loose_edge(number),
                        _ => faces.push(&corners, number)?,
                    }
                }
                Ok(())
            };
            let mut rows = Rows { roles, take, count: 0, refusal: None };
            let outcome = (&mut reader).next_entry_seed(PhantomData::<IgnoredAny>, &mut rows);
            let Err(serde_ply::DeserializeError(error)) = outcome else { continue };
            let problem = match (rows.refusal, error.kind()) {
                (Some(problem), _) => problem,
                (_, io::ErrorKind::UnexpectedEof) => {
                    let count = self.header.elements[element].count;
                    format!("the file is truncated here; its header claims {count}").into()
                }
                (_, io::ErrorKind::InvalidData) => {
                    format!("the row does not match the header: {error}").into()
                }
                _ => return Err(cannot_read(error)),
            };
            return Err(self.refuse(element, rows.count, problem));
        }

        // Padding is harmless, but rows that the header leaves out would be lost.
        let mut rest = Vec::new();
        input.take(BUFFER_BYTES as u64).read_to_end(&mut rest).map_err(cannot_read)?;
        if !rest.iter().all(|byte| byte.is_ascii_whitespace() || matches!(byte, 0 | 0x1a)) {
            let problem = "more follows the last row that the header claims; export the mesh again";
            return Err(self.at(Error::new(&self.name, problem), self.header.elements.len(), 0));
        }
        Ok(())
    }

    #[inline]
    fn check_corners(&self, found: &[f64], corners: &mut Vec<u32>) -> Result<(), Problem> {
        let count = self.layout.vertex_count;
        corners.clear();
        for &index in found {
            if f64::from(index as u32) != index || index as usize >= count {
                let problem = format!("is out of range; the file has {count} vertices, from 0");
                return Err(format!("vertex index {index} {problem}").into());
            }
            corners.push(index as u32);
        }
        Ok(())
    }

    fn finish(self, mut vertices: Vertices, faces: Faces) -> Result<Contents, Error> {
        let [vertex, face] = [self.layout.vertex, self.layout.face].map(Option::unwrap_or_default);
        vertices.clear_non_finite(faces.triangles()).map_err(|index| {
            let problem = "it is not finite, and a face uses it; correct it or remove the face";
            self.refuse(vertex, index.into(), problem.into())
        })?;
        let warning = faces.loose_edges().map(|(row, doubt)| {
            Warning::new(&self.name, self.header.line(face, row), format!("face {row}: {doubt}"))
        });
        let triangles =
            faces.triangulate(&vertices).map_err(|(row, it)| self.refuse(face, row, it))?;
        let contents = Contents::single(self.name, Surface::new(vertices, triangles));
        Ok(Contents { warnings: Vec::from_iter(warning), ..contents })
    }

    fn refuse(&self, element: usize, row: u64, problem: Problem) -> Error {
        let kind = shortened(&self.header.elements[element].name);
        let problem = problem.reworded(|text| format!("{kind} {row}: {text}"));
        self.at(Error::new(&self.name, problem), element, row)
    }

    fn at(&self, error: Error, element: usize, row: u64) -> Error {
        self.header.line(element, row).into_iter().fold(error, Error::at_line)
    }
}

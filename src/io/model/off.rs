//! Geomview's OFF, as text: the counts, and then a line for each vertex and for each face.
//!
//! Normals, colours and texture coordinates end their lines, so every variant is read alike.

use std::io::Read;

use super::contents::Contents;
use super::faces::check_corner;
use super::limits::check_limit;
use super::listing::Listing;
use super::statement::{parse_vertex, refuse_statement, without_comment};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, is_padding, parse_number, words};

pub fn read(input: Stream<impl Read>) -> Result<Contents, Error> {
    let (name, quota) = (input.name().to_owned(), input.quota.clone());
    let (mut lines, mut listing) = (Lines::new(input), Listing::within(&quota));
    let [vertices, faces, edges] = read_counts(&mut lines)?;
    check_limit(vertices, quota.most_vertices(), "vertices").map_err(|it| lines.refuse(it))?;
    if vertices > 0 && faces == 0 {
        return Err(lines.refuse("the file has no faces; make a mesh of the point cloud"));
    }

    read_rows(&mut lines, vertices, "vertices", |line, number| {
        listing.push_vertex(parse_vertex(words(line))?, number)
    })?;
    let mut corners = Vec::new();
    read_rows(&mut lines, faces, "faces", |line, number| {
        parse_face(line, vertices, &mut corners)?;
        listing.faces.push_or_skip(&corners, number)
    })?;
    // Few programs list the edges that they count.
    let mut unlisted = edges;
    while next_line(&mut lines)? {
        if unlisted == 0 || words(without_comment(lines.line())).count() != 2 {
            let problem = "more follows the last face that the header claims; correct its counts";
            return Err(lines.refuse(problem));
        }
        unlisted -= 1;
    }

    let mut warnings = Vec::new();
    let (vertices, triangles) = listing.finish(&lines, &mut warnings)?;
    Ok(Contents { warnings, ..Contents::single(name, vertices, triangles, &quota)? })
}

/// Moves to the next line that has more than a comment, or returns false at the end.
fn next_line(lines: &mut Lines<impl Read>) -> Result<bool, Error> {
    while lines.advance()? {
        if !is_padding(without_comment(lines.line())) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Of the vertices, faces and edges. The keyword is optional, and ModelNet joins it to the counts.
fn read_counts(lines: &mut Lines<impl Read>) -> Result<[usize; 3], Error> {
    let advance = |lines: &mut Lines<_>| match next_line(lines)? {
        true => Ok(without_comment(lines.line()).trim_ascii().to_ascii_uppercase()),
        false => Err(lines.refuse("the file is truncated: it ends before its counts")),
    };
    let mut line = advance(lines)?;
    if let Some(at) = memchr::memmem::find(&line, b"OFF") {
        let rest = line.split_off(at + b"OFF".len());
        // Geomview's `nOFF` differs from `NOFF` only in its case.
        let has_dimension = memchr::memmem::find(lines.line(), b"nOFF").is_some();
        if has_dimension || line.contains(&b'4') || rest.trim_ascii().starts_with(b"BINARY") {
            let problem = "only OFF as text, with three coordinates, is read; export it as .ply";
            return Err(lines.refuse(problem));
        }
        line = if rest.is_empty() { advance(lines)? } else { rest };
    }
    match words(&line).map(parse_count).collect::<Option<Vec<_>>>().as_deref() {
        Some(&[vertices, faces]) => Ok([vertices, faces, 0]),
        Some(&[vertices, faces, edges]) => Ok([vertices, faces, edges]),
        _ => {
            let expected = "expected \"OFF\" and the counts of vertices, faces and edges";
            Err(lines.refuse(format!("{expected}, found {}", excerpt(lines.line()))))
        }
    }
}

fn read_rows(
    lines: &mut Lines<impl Read>,
    count: usize,
    items: &str,
    mut take: impl FnMut(&[u8], u64) -> Result<(), Problem>,
) -> Result<(), Error> {
    for found in 0..count {
        if !next_line(lines)? {
            let claim = format!("{found} of the {count} {items} that its header claims");
            return Err(lines.refuse(format!("the file is truncated after {claim}")));
        }
        take(without_comment(lines.line()), lines.number())
            .map_err(|problem| refuse_statement(lines, problem))?;
    }
    Ok(())
}

fn parse_count(word: &[u8]) -> Option<usize> {
    parse_number(word).filter(|it| *it >= 0.0 && it.fract() == 0.0).map(|it| it as usize)
}

/// Leaves what follows the corners: a colour.
fn parse_face(line: &[u8], vertices: usize, corners: &mut Vec<u32>) -> Result<(), Problem> {
    let mut words = words(line);
    let first = words.next().unwrap_or_default();
    let count = parse_count(first).ok_or_else(|| {
        format!("{} is not a number of corners; check the header's counts", excerpt(first))
    })?;
    corners.clear();
    for word in words.take(count) {
        let index = parse_number(word);
        let index = index.ok_or_else(|| format!("{} is not a vertex index", excerpt(word)))?;
        corners.push(check_corner(index, vertices)?);
    }
    if corners.len() < count {
        return Err(format!("the face lists {} of its {count} corners", corners.len()).into());
    }
    Ok(())
}

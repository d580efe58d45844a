//! Wavefront OBJ: `v`, `f`, `o` and `g` statements. Materials and normals do not affect a hit.

use std::io::Read;

use super::contents::Contents;
use super::faces::Faces;
use super::groups::Groups;
use super::limits::check_limit;
use super::statement::{AXES, is_padding, parse_vertex, push_vertex, refuse_statement, words};
use crate::geometry::double::Vector;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, is_hash_of_number};
use crate::world::surface::Surface;
use crate::world::vertices::{Vertices, non_finite_axis};

/// What a file of an empty scene may hold.
const PREAMBLE: [&[u8]; 5] = [b"mtllib", b"usemtl", b"o", b"g", b"s"];

#[derive(Default)]
struct Parser {
    vertices: Vec<Vector>,
    faces: Faces,
    quota: Quota,
    corners: Vec<u32>,
    /// The largest index and its line. A face may come before its vertices, so it is checked last.
    largest: Option<(u32, u64)>,
    /// The index and line of each vertex that no face may use.
    non_finite: Vec<(u32, u64)>,
    splits_objects: bool,
    objects: Groups,
    groups: Groups,
    has_content: bool,
    /// Whether each vertex is part of a line, a point or a loose edge.
    is_drawn: Vec<bool>,
}

pub fn read(input: Stream<impl Read>, splits_objects: bool) -> Result<Contents, Error> {
    let (name, quota) = (input.name().to_owned(), input.quota);
    let mut lines = Lines::new(input);
    let mut parser =
        Parser { faces: Faces::within(quota), quota, splits_objects, ..Parser::default() };
    let mut ends_in_mid_line = false;
    while lines.advance()? {
        join_continued(&mut lines)?;
        ends_in_mid_line = lines.is_unterminated() && !is_padding(lines.line());
        parser.statement(&lines).map_err(|problem| refuse_statement(&lines, problem))?;
    }
    parser.check_faces(&lines)?;
    if ends_in_mid_line {
        parser.check_all_used().map_err(|problem| lines.refuse(problem))?;
    }

    let Parser { vertices, faces, non_finite, objects, groups, .. } = parser;
    let mut vertices = Vertices::Double(vertices);
    if let Err(index) = vertices.clear_non_finite(faces.triangles()) {
        let (_, line) = non_finite[non_finite.partition_point(|&(other, _)| other < index)];
        let axis = AXES[non_finite_axis(vertices.get(index)).unwrap_or(0)];
        let problem = format!(
            "the vertex's {axis} is not a finite number, and a face uses it; correct it or remove \
             the face"
        );
        return Err(lines.refuse_line(line, problem));
    }
    let warning = faces.loose_edges().map(|(line, doubt)| lines.warning_at(line, doubt));
    let triangles =
        faces.triangulate(&vertices).map_err(|(line, it)| lines.refuse_line(line, it))?;

    let mut contents = match splits_objects {
        true => {
            if objects.is_empty() { groups } else { objects }.split(name, &vertices, &triangles)
        }
        false => Contents::single(name, Surface::new(vertices, triangles)),
    };
    contents.warnings.extend(warning);
    Ok(contents)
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
                let vertex = parse_vertex(words)?;
                check_limit(self.vertices.len() + 1, self.quota.most_vertices(), "vertices")?;
                let index = push_vertex(&mut self.vertices, vertex)?;
                if non_finite_axis(vertex).is_some() {
                    self.non_finite.push((index, lines.number()));
                }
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
                if self.corners.len() == 2 && !lines.is_unterminated() {
                    self.faces.skip_loose_edge(lines.number());
                    self.note_drawn(statement);
                } else {
                    self.faces.push(&self.corners, lines.number())?;
                }
            }
            b"o" | b"g" if self.splits_objects => {
                let groups = if keyword == b"o" { &mut self.objects } else { &mut self.groups };
                groups.begin(parse_name(lines.line()), self.faces.triangles().len())?;
            }
            b"l" | b"p" => self.note_drawn(statement),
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

    /// Notes the vertices of a statement that is skipped, and so need not be sound.
    fn note_drawn(&mut self, statement: &[u8]) {
        let count = self.vertices.len();
        self.is_drawn.resize(count, false);
        for index in words(statement).skip(1).filter_map(|word| parse_index(word, count).ok()) {
            if let Some(is_drawn) = self.is_drawn.get_mut(index as usize) {
                *is_drawn = true;
            }
        }
    }

    /// OBJ has no end mark. Spare vertices and a last line with no end are each common alone, but
    /// together they show a cut.
    fn check_all_used(&mut self) -> Result<(), String> {
        let mut is_used = std::mem::take(&mut self.is_drawn);
        is_used.resize(self.vertices.len(), false);
        for &index in self.faces.triangles().as_flattened() {
            is_used[index as usize] = true;
        }
        match is_used.iter().filter(|&&is_used| !is_used).count() {
            0 => Ok(()),
            spare => Err(format!(
                "the file seems to be truncated: it ends in mid-line, and no face uses {spare} of \
                 its {} vertices; copy or export it again, or end its last line if it is whole",
                is_used.len()
            )),
        }
    }

    fn check_faces(&self, lines: &Lines<impl Read>) -> Result<(), Error> {
        let count = self.vertices.len();
        if let Some((index, line)) = self.largest.filter(|&(index, _)| index as usize >= count) {
            let number = u64::from(index) + 1;
            let problem =
                format!("vertex index {number} is out of range; the file has {count} vertices");
            return Err(lines.refuse_line(line, problem));
        }
        if self.has_content && self.faces.triangles().is_empty() {
            let problem = "the file ends without a face; it is truncated, or is not an OBJ mesh";
            return Err(lines.refuse(problem));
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
    let is_in_number = |at: usize| {
        let start = line[..at].iter().rposition(u8::is_ascii_whitespace).map_or(0, |it| it + 1);
        words(&line[start..]).next().is_some_and(|word| is_hash_of_number(word, at - start))
    };
    let comment = memchr::memchr_iter(b'#', line).find(|&at| !is_in_number(at));
    &line[..comment.unwrap_or(line.len())]
}

/// What follows `o` or `g`. A `#` within a word is part of the name.
fn parse_name(line: &[u8]) -> &[u8] {
    let rest = &line.trim_ascii_start()[1..];
    let comment = rest.windows(2).position(|it| it[0].is_ascii_whitespace() && it[1] == b'#');
    rest[..comment.unwrap_or(rest.len())].trim_ascii()
}

/// Joins the lines of a statement that goes on after a backslash.
fn join_continued(lines: &mut Lines<impl Read>) -> Result<(), Error> {
    let Some(text) = lines.line().trim_ascii_end().strip_suffix(b"\\") else {
        return Ok(());
    };
    // A comment or a name may end in a backslash of its own: a Windows folder, or Shift JIS text.
    let is_name = words(text).next().is_some_and(|keyword| PREAMBLE.contains(&keyword));
    if without_comment(text).len() < text.len() || (is_name && !text.ends_with(b" ")) {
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

//! Wavefront OBJ: `v`, `f`, `o` and `g` statements. Materials and normals do not affect a hit.

use std::io::Read;

use super::contents::Contents;
use super::groups::Groups;
use super::listing::Listing;
use super::skipped::Skipped;
use super::statement::{parse_vertex, refuse_statement, without_comment};
use crate::io::error::{Error, Problem};
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, is_padding, parse_number, words};

/// What a file of an empty scene may hold.
const PREAMBLE: [&[u8]; 5] = [b"mtllib", b"usemtl", b"o", b"g", b"s"];

#[derive(Default)]
struct Parser {
    listing: Listing,
    corners: Vec<u32>,
    /// The largest index and its line. A face may come before its vertices, so it is checked last.
    largest: Option<(u32, u64)>,
    stray_lines: Skipped,
    splits_objects: bool,
    objects: Groups,
    groups: Groups,
    has_content: bool,
    /// Whether each vertex is part of a line, a point or a loose edge.
    is_drawn: Vec<bool>,
}

pub fn read(input: Stream<impl Read>, splits_objects: bool) -> Result<Contents, Error> {
    let (name, quota) = (input.name().to_owned(), input.quota.clone());
    let mut lines = Lines::new(input);
    let mut parser =
        Parser { listing: Listing::within(&quota), splits_objects, ..Parser::default() };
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

    let Parser { listing, stray_lines, objects, groups, .. } = parser;
    let stray = stray_lines.doubt("a line that is not an OBJ statement");
    let mut warnings = Vec::from_iter(stray.map(|(line, doubt)| lines.warning_at(line, doubt)));
    let (vertices, triangles) = listing.finish(&lines, &mut warnings)?;

    let contents = match splits_objects {
        true => {
            let groups = if objects.is_empty() { groups } else { objects };
            groups
                .split(name.clone(), &vertices, &triangles, quota.stop())
                .map_err(|it| Error::new(&name, it))?
        }
        false => Contents::single(name, vertices, triangles, &quota)?,
    };
    Ok(Contents { warnings, ..contents })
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
            b"v" | b"V" => self.listing.push_vertex(parse_vertex(words)?, lines.number())?,
            b"f" | b"F" | b"fo" => {
                if lines.is_unterminated() && is_cut_short(statement) {
                    return Err("the face's last corner is incomplete".into());
                }
                self.corners.clear();
                for word in words {
                    let index = parse_index(word, self.listing.vertex_count())?;
                    if self.largest.is_none_or(|(largest, _)| index > largest) {
                        self.largest = Some((index, lines.number()));
                    }
                    self.corners.push(index);
                }
                if self.corners.len() == 2 && !lines.is_unterminated() {
                    self.listing.faces.push_or_skip(&self.corners, lines.number())?;
                    self.note_drawn(statement);
                } else {
                    self.listing.faces.push(&self.corners, lines.number())?;
                }
            }
            b"o" | b"g" if self.splits_objects => {
                let groups = if keyword == b"o" { &mut self.objects } else { &mut self.groups };
                groups.begin(parse_name(lines.line()), self.listing.faces.triangles().len())?;
            }
            b"l" | b"p" => self.note_drawn(statement),
            b"surf" => {
                return Err("free-form surfaces are not supported; export polygons".into());
            }
            // Skipping a damaged vertex, such as `v1 2 3`, would shift every index after it.
            [b'v' | b'f', next, ..] if !next.is_ascii_alphabetic() => return Err(unknown(keyword)),
            [first, ..] if first.is_ascii_alphabetic() || *first == 0x1a => {}
            _ if is_damaged(statement) => return Err(unknown(keyword)),
            _ => self.stray_lines.add(lines.number()),
        }
        Ok(())
    }

    /// Notes the vertices of a statement that is skipped, and so need not be sound.
    fn note_drawn(&mut self, statement: &[u8]) {
        let count = self.listing.vertex_count();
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
        is_used.resize(self.listing.vertex_count(), false);
        for &index in self.listing.faces.triangles().as_flattened() {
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
        let count = self.listing.vertex_count();
        if let Some((index, line)) = self.largest.filter(|&(index, _)| index as usize >= count) {
            let number = u64::from(index) + 1;
            let problem =
                format!("vertex index {number} is out of range; the file has {count} vertices");
            return Err(lines.refuse_line(line, problem));
        }
        if self.has_content && self.listing.faces.triangles().is_empty() {
            let problem = "the file ends without a face; it is truncated, or is not an OBJ mesh";
            return Err(lines.refuse(problem));
        }
        Ok(())
    }
}

/// Whether a line with no keyword is binary, or is numbers that have lost theirs. Any other is prose.
fn is_damaged(line: &[u8]) -> bool {
    let is_numeric =
        |word: &[u8]| word.iter().any(u8::is_ascii_digit) || parse_number(word).is_some();
    let has_numbers =
        words(line).last().is_some_and(is_numeric) && words(line).skip(1).all(is_numeric);
    has_numbers || line.iter().any(|it| it.is_ascii_control() && !it.is_ascii_whitespace())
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

//! STL, text and binary. Stored normals are ignored: the order of the vertices gives the front.

use std::io::Read;

use super::contents::Contents;
use super::limits::check_limit;
use super::statement::push_vertex;
use super::stl_text;
use crate::io::error::Error;
use crate::io::memory::reserve;
use crate::io::stream::Stream;
use crate::io::text::is_utf16;
use crate::world::vertices::Vertices;

/// A comment of 80 bytes, then the number of triangles.
const HEADER_BYTES: usize = 84;
/// A normal, three vertices and two spare bytes.
const TRIANGLE_BYTES: usize = 50;
const TRIANGLES_PER_READ: u64 = 4096;

pub fn read(input: Stream<impl Read>) -> Result<Contents, Error> {
    if is_text(&input) { stl_text::read(input) } else { read_binary(input) }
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

fn read_binary(mut input: Stream<impl Read>) -> Result<Contents, Error> {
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
    check_limit(count as usize, input.quota.most_triangles(), "triangles")
        .map_err(|it| input.refuse(it))?;

    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    while (triangles.len() as u64) < count {
        let batch = TRIANGLES_PER_READ.min(count - triangles.len() as u64);
        input.read_up_to(batch * TRIANGLE_BYTES as u64, &mut bytes)?;
        check_holds(&input, input.progress().bytes_read(), triangles.len() as u64 + batch)?;
        reserve(&mut triangles, batch as usize).map_err(|it| input.refuse(it))?;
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
    Contents::single(input.name().to_owned(), Vertices::Single(vertices), triangles, &input.quota)
}

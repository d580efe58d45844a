//! Makes a lack of memory an error, where Rust would end the process.

use std::hint::black_box;

use super::error::Problem;
use crate::world::vertices::Vertices;

/// Less than this is not worth asking for. A process that lacks it could not go on.
const LITTLE: usize = 16 << 20;

/// Makes room for `count` more items.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, count: usize) -> Result<(), Problem> {
    items.try_reserve(count).map_err(|_| Problem::no_memory())
}

#[inline]
pub fn reserve_vertices(vertices: &mut Vertices, count: usize) -> Result<(), Problem> {
    match vertices {
        Vertices::Single(all) => reserve(all, count),
        Vertices::Double(all) => reserve(all, count),
    }
}

/// Refuses a step that will take about this much in allocations that cannot fail.
pub fn check_room(bytes: usize) -> Result<(), Problem> {
    if bytes > LITTLE {
        let mut room = Vec::<u8>::new();
        reserve(&mut room, bytes)?;
        // The compiler would otherwise drop the allocation, and take it to succeed.
        black_box(room);
    }
    Ok(())
}

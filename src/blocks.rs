//! Work in blocks on rayon's threads. A lone block stays on the calling thread, which spares a small
//! job the trip to the pool.

use std::ops::Range;

use rayon::prelude::*;

/// The rows that one thread takes at a time, where each is little work.
pub const TASK: usize = 1 << 12;

/// Calls `work` with the index of each block's first item, and the block.
pub fn for_each_block<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    if items.len() <= size {
        work(0, items);
    } else {
        items.par_chunks_mut(size).enumerate().for_each(|(i, block)| work(i * size, block));
    }
}

/// What `map` makes of each of `0..len`, in order, with at least `size` of them in a block.
pub fn map_indices<T: Send>(len: usize, size: usize, map: impl Fn(usize) -> T + Sync) -> Vec<T> {
    match len <= size {
        true => (0..len).map(map).collect(),
        false => (0..len).into_par_iter().with_min_len(size).map(&map).collect(),
    }
}

/// What `map` makes of each block of `0..len`, in order.
pub fn map_blocks<T: Send>(
    len: usize,
    size: usize,
    map: impl Fn(Range<usize>) -> T + Sync,
) -> Vec<T> {
    map_indices(len.div_ceil(size), 1, |block| map(block * size..len.min((block + 1) * size)))
}

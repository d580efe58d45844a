//! Work in blocks on rayon's threads. A lone block stays on the calling thread, which spares a small
//! job the trip to the pool.

use std::ops::Range;

use rayon::prelude::*;

/// The rows that one thread takes at a time, where each is little work.
pub const TASK: usize = 1 << 12;

/// Where rayon can have no threads it is left out, since it would be a fifth of a page's download.
pub const HAS_THREADS: bool = !cfg!(all(target_family = "wasm", not(target_feature = "atomics")));

pub fn thread_count() -> usize {
    if HAS_THREADS { rayon::current_num_threads() } else { 1 }
}

/// Calls `work` with the index of each block's first item, and the block.
pub fn for_each_block<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    if !HAS_THREADS {
        // One call, so that `work` is compiled once.
        let len = items.len();
        for first in (0..len.max(1)).step_by(size.max(1)) {
            work(first, &mut items[first..len.min(first.saturating_add(size))]);
        }
    } else if items.len() <= size {
        work(0, items);
    } else {
        items.par_chunks_mut(size).enumerate().for_each(|(i, block)| work(i * size, block));
    }
}

/// What `map` makes of each of `0..len`, in order, with at least `size` of them in a block.
pub fn map_indices<T: Send>(len: usize, size: usize, map: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if HAS_THREADS && len > size {
        (0..len).into_par_iter().with_min_len(size).map(&map).collect()
    } else {
        (0..len).map(map).collect()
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

/// The same, with each merged into those before it. It is `None` for no blocks.
pub fn reduce_blocks<T: Send>(
    range: Range<usize>,
    size: usize,
    map: impl Fn(Range<usize>) -> T + Sync,
    merge: impl Fn(T, T) -> T + Send + Sync,
) -> Option<T> {
    let block = |first: usize| map(first..range.end.min(first + size));
    if HAS_THREADS && range.len() > size {
        range.clone().into_par_iter().step_by(size).map(block).reduce_with(merge)
    } else {
        range.clone().step_by(size).map(block).reduce(merge)
    }
}

/// What `map` makes of each of some tasks, in order.
pub fn map_tasks<Task: Send, T: Send>(tasks: Vec<Task>, map: impl Fn(Task) -> T + Sync) -> Vec<T> {
    if HAS_THREADS && tasks.len() > 1 {
        tasks.into_par_iter().map(&map).collect()
    } else {
        tasks.into_iter().map(map).collect()
    }
}

/// Does both, at once if they are `large`.
pub fn join(large: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if HAS_THREADS && large {
        rayon::join(first, second);
    } else {
        first();
        second();
    }
}

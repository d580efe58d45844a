//! Passes over many rows, on the pool that the caller is in.

use rayon::prelude::*;

/// The rows that one thread takes at a time. No more than this are dealt with on the calling one.
pub const TASK: usize = 1 << 12;

/// A few rays may have many hits, and are cast on no pool.
pub fn stays_here(rows: usize) -> bool {
    rows <= TASK || rayon::current_thread_index().is_none()
}

/// Calls `work` with each row's number and item.
pub fn each<T: Send>(items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    let task = |(task, items): (usize, &mut [T])| {
        (task * TASK..).zip(items).for_each(|(row, item)| work(row, item));
    };
    match stays_here(items.len()) {
        true => task((0, items)),
        false => items.par_chunks_mut(TASK).enumerate().for_each(task),
    }
}

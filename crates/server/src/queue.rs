//! The memory of the requests under way. Each takes its place before it takes the memory, and
//! keeps it until its response has been sent. So this bounds the service's queue too.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::problem::{Problem, Result};

/// What hyper and the service keep for any request.
const BOOKKEEPING_BYTES: usize = 4 << 10;

/// Small requests have an eighth of it and large ones the rest, so neither can shut the other out.
#[derive(Clone)]
pub struct Queue {
    capacity: usize,
    /// By small and large.
    held: Arc<Mutex<[usize; 2]>>,
}

/// A request's place in the queue.
pub struct Permit {
    queue: Queue,
    bytes: usize,
}

impl Queue {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, held: Arc::default() }
    }

    /// A place for no bytes yet.
    pub fn permit(&self) -> Permit {
        Permit { queue: self.clone(), bytes: 0 }
    }

    pub fn held_bytes(&self) -> usize {
        self.held().iter().sum()
    }

    pub fn small_share(&self) -> usize {
        self.capacity / 8
    }

    fn class_of(&self, bytes: usize) -> usize {
        usize::from(bytes > self.small_share() / 128)
    }

    fn held(&self) -> MutexGuard<'_, [usize; 2]> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Permit {
    /// A request that is larger than the queue by itself is let in when it is the only large one.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        let (queue, bytes) = (&self.queue, bytes.saturating_add(BOOKKEEPING_BYTES));
        let (old, new, mut held) =
            (queue.class_of(self.bytes), queue.class_of(bytes), queue.held());
        let others = held[new] - if old == new { self.bytes } else { 0 };
        let share = [queue.small_share(), queue.capacity - queue.small_share()][new];
        let is_shrinking = old == new && bytes <= self.bytes;
        if others > 0 && others.saturating_add(bytes) > share && !is_shrinking {
            return Err(Problem::unavailable("the queue is full; try again in a moment"));
        }
        held[old] -= self.bytes;
        (held[new], self.bytes) = (held[new] + bytes, bytes);
        Ok(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.queue.held()[self.queue.class_of(self.bytes)] -= self.bytes;
    }
}

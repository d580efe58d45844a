//! The memory that is left, and the refusal of work that needs more.
//!
//! Work must be refused before it starts. A failed allocation in Rust ends the process, and Linux
//! grants memory that it does not have, and then kills the process. It is all atomics, since a fork
//! could find a lock taken.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::UNIX_EPOCH;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use sysinfo::System;

/// Small needs are checked only once they add up to this, so that a small call pays nothing.
const UNCHECKED: usize = 4 << 20;
/// Kept back for those, and for the caller to go on with.
const SPARE: usize = 4 * UNCHECKED;
/// For so long, the machine's memory is taken not to change. Reading it takes several files.
const STEADY_MILLISECONDS: u128 = 10;

/// The needs that have gone unchecked.
static PENDING: AtomicUsize = AtomicUsize::new(0);
/// What builds that are under way may still take.
static CLAIMED: AtomicUsize = AtomicUsize::new(0);

/// What some work is about to take, and the words for its refusal.
#[derive(Clone, Copy)]
pub struct Need<'a> {
    pub bytes: usize,
    /// What must be free as well, though the work will seldom take it.
    pub headroom: usize,
    what: &'a str,
    remedy: &'a str,
}

impl<'a> Need<'a> {
    pub fn new(bytes: usize, what: &'a str, remedy: &'a str) -> Self {
        Self { bytes, headroom: 0, what, remedy }
    }

    /// Raises `MemoryError` unless it fits.
    pub fn check(self) -> PyResult<()> {
        self.claim().map(drop)
    }

    /// Also keeps other threads from counting on that memory, for as long as the claim lives.
    pub fn claim(self) -> PyResult<Claim> {
        if self.bytes < UNCHECKED && PENDING.fetch_add(self.bytes, Relaxed) + self.bytes < UNCHECKED
        {
            return Ok(Claim(0));
        }
        let (free, needed) = (free(), self.bytes.saturating_add(self.headroom));
        let add = |others| (needed <= free.saturating_sub(others)).then(|| others + self.bytes);
        if let Err(others) = CLAIMED.fetch_update(Relaxed, Relaxed, add) {
            let Self { what, remedy, .. } = self;
            let [needed, left] = [needed, free.saturating_sub(others)].map(in_words);
            return Err(PyMemoryError::new_err(format!(
                "{what} would take {needed} of memory, with {left} left; {remedy}"
            )));
        }
        PENDING.store(0, Relaxed);
        Ok(Claim(self.bytes))
    }
}

#[must_use]
pub struct Claim(usize);

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMED.fetch_sub(self.0, Relaxed);
    }
}

#[pyfunction]
pub fn check_memory(bytes: u128, what: &str, remedy: &str) -> PyResult<()> {
    Need::new(bytes.try_into().unwrap_or(usize::MAX), what, remedy).check()
}

/// The bytes that new work may take.
#[pyfunction]
pub fn memory_left() -> usize {
    free().saturating_sub(CLAIMED.load(Relaxed))
}

pub fn in_words(bytes: usize) -> String {
    match bytes >> 30 {
        0 => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}

fn free() -> usize {
    static READ_AT: AtomicU64 = AtomicU64::new(u64::MAX);
    static PHYSICAL: AtomicUsize = AtomicUsize::new(0);
    let now = (UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() / STEADY_MILLISECONDS) as u64;
    if READ_AT.load(Acquire) != now {
        PHYSICAL.store(physical().try_into().unwrap_or(usize::MAX), Relaxed);
        READ_AT.store(now, Release);
    }
    PHYSICAL.load(Relaxed).min(address_space()).saturating_sub(SPARE)
}

/// What the machine, or the container, can still give.
fn physical() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let machine = match system.total_memory() {
        0 => return u64::MAX,
        // It makes swap as it needs it.
        total if cfg!(target_os = "macos") => total,
        _ => system.available_memory() + system.free_swap(),
    };
    // A container's `free_memory` leaves out the files that it caches, which would make way.
    let container = system.cgroup_limits().filter(|it| it.total_memory < system.total_memory());
    container.map_or(machine, |it| machine.min(it.total_memory.saturating_sub(it.rss)))
}

/// What `ulimit -v` and `ulimit -d` still allow.
#[cfg(target_os = "linux")]
pub fn address_space() -> usize {
    use rustix::process::{Resource, getrlimit};

    // Each with the column of `statm` that counts against it.
    let left = |(resource, column)| {
        let limit = usize::try_from(getrlimit(resource).current?).ok()?;
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
        let pages: usize = sizes.split(' ').nth(column).and_then(|it| it.parse().ok()).unwrap_or(0);
        Some(limit.saturating_sub(pages * rustix::param::page_size()))
    };
    [(Resource::As, 0), (Resource::Data, 5)].into_iter().filter_map(left).fold(usize::MAX, Ord::min)
}

#[cfg(not(target_os = "linux"))]
pub fn address_space() -> usize {
    usize::MAX
}

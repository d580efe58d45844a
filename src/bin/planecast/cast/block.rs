//! The share of the input that is cast at once.

use planecast::WorldRays;

use crate::console::counted;

/// Enough to keep a GPU busy, and few enough that three blocks in flight take little memory.
pub const BLOCK_RAYS: usize = 1 << 18;

/// Some consecutive rays.
pub struct Block {
    /// The number of its first ray in the whole input.
    pub first: u64,
    pub rays: WorldRays<'static>,
    /// One for each ray with `--planes`, and otherwise none.
    pub planes: Vec<[f64; 4]>,
    /// The rays that were found, on reading this block, to be not finite or to have no direction.
    pub invalid: Occurrences,
    /// How much of the input has been read: bytes of a table, or pixels.
    pub progress: u64,
}

/// How many rays something is true of, and the first of them.
#[derive(Clone, Copy, Default)]
pub struct Occurrences {
    pub count: u64,
    pub first: Option<u64>,
}

impl Occurrences {
    /// `flags` has one item for each ray, beginning with ray 0.
    pub fn among(flags: impl Iterator<Item = bool>) -> Self {
        let mut found = Self::default();
        for (ray, _) in (0..).zip(flags).filter(|&(_, flag)| flag) {
            found.add(ray, Self { count: 1, first: Some(0) });
        }
        found
    }

    /// Adds those among later rays, which are numbered from `base`.
    pub fn add(&mut self, base: u64, later: Self) {
        self.count += later.count;
        self.first = self.first.or(later.first.map(|first| base + first));
    }

    pub fn warning(&self, what: &str) -> Option<String> {
        let (rays, first) = (counted(self.count, "ray"), self.first?);
        Some(format!("warning: {rays} {what}; the first is ray {first}"))
    }
}

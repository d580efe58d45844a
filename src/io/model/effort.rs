//! A meter for the work that a file can ask for over and over, as by naming the same bytes again.

use std::cell::Cell;

use crate::io::error::Problem;
use crate::stop::Stop;

/// What any file may spend. A step takes up to about ten nanoseconds.
const FREE_STEPS: u64 = 1 << 26;

/// Steps are earned by what a file holds or is charged for, so its cost stays in step with that.
pub struct Effort<'a> {
    left: Cell<u64>,
    pub stop: Stop<'a>,
}

impl<'a> Effort<'a> {
    pub fn new(stop: Stop<'a>) -> Self {
        Self { left: Cell::new(FREE_STEPS), stop }
    }

    pub fn earn(&self, items: usize, steps_each: u64) {
        self.left.update(|left| left.saturating_add(steps_each.saturating_mul(items as u64)));
    }

    /// It also looks at the token. `excess` says what the file does too much of, and the remedy.
    pub fn spend(&self, steps: usize, excess: &str) -> Result<(), Problem> {
        self.stop.check()?;
        let left = self.left.get().checked_sub(steps as u64).ok_or_else(|| {
            Problem::too_large(format!("the file takes too much work for its size: {excess}"))
        })?;
        self.left.set(left);
        Ok(())
    }

    #[cfg(test)]
    pub fn spent(&self) -> u64 {
        FREE_STEPS - self.left.get()
    }
}

//! What one side's casts of one kind have shown of its speed.

use crate::job::Setup;

/// Allocating or uploading in more casts in a row than this is part of what such casts cost.
const EXCUSED_ALLOCATIONS: u32 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Record {
    casts: u32,
    /// The time taken over the time estimated.
    correction: Option<f64>,
    /// The estimated seconds of the longest cast that counted.
    longest: f64,
    allocations_in_a_row: u32,
}

impl Record {
    pub fn correction(&self) -> f64 {
        self.correction.unwrap_or(1.0)
    }

    pub fn longest(&self) -> f64 {
        self.longest
    }

    /// How many casts there have been, if none of them has counted.
    pub fn casts_in_vain(&self) -> Option<u32> {
        self.correction.is_none().then_some(self.casts)
    }

    /// Takes note of a batch that took `seen` times its estimate, of whose `work` this kind made
    /// up some `seconds`.
    pub fn note(&mut self, seen: f64, [seconds, work]: [f64; 2], setup: Setup) {
        let is_excused = match setup {
            Setup::Compile => true,
            Setup::Allocation => {
                self.allocations_in_a_row = self.allocations_in_a_row.saturating_add(1);
                self.allocations_in_a_row <= EXCUSED_ALLOCATIONS
            }
            Setup::None => {
                self.allocations_in_a_row = 0;
                false
            }
        };
        // The first also starts threads and touches fresh memory.
        let is_first = self.casts == 0;
        self.casts = self.casts.saturating_add(1);
        // A cast that did other work too can show a side fast, but not slow.
        if (is_excused || is_first) && seen >= self.correction() {
            return;
        }
        let weight = seconds / work;
        // Half of the way, or more for a cast that outweighs all earlier ones.
        let step = weight * (seconds / (seconds + self.longest)).max(0.5);
        self.longest = self.longest.max(seconds);
        self.correction = Some(match self.correction {
            None => seen.powf(weight),
            Some(old) => old * (seen / old).powf(step),
        });
    }
}

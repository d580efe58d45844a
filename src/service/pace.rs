//! How much of a request runs at once, and where.
//!
//! No count of rays bounds their cost, so all that the worker casts on the CPU has a deadline. A request
//! that overruns it starts again with one wave. If that too overruns, its rays are costly.

use std::time::Duration;

use super::effort;
use crate::cancel::{CancelToken, Lookout};
use crate::job::{Job, Target};

/// What a slice should take, check included: several round trips, yet a small part of a frame.
const SLICE_TIME: Duration = Duration::from_millis(2);
/// What is cast by then is lost, so it is long enough to be rare.
pub const PATIENCE: Duration = SLICE_TIME.saturating_mul(8);
const PATIENCE_FOR_A_WAVE: Duration = SLICE_TIME.saturating_mul(2);
/// That of a wave on a lane, in each tier but the last, which has none.
const PATIENCE_IN_TIER: [Duration; 3] =
    [Duration::from_millis(64), Duration::from_millis(512), Duration::from_secs(4)];
pub const TIERS: usize = PATIENCE_IN_TIER.len() + 1;
/// Fewer rays than this take a CPU hardly less time.
const WAVE: usize = 64;

/// The effort that a slice may take before any has been timed, and a quarter of it however slow they are.
const FIRST_ALLOWANCE: f64 = (1 << 19) as f64;
/// No deadline can stop the sorting of planes or of shells, and so many take about a slice's time.
const MOST_PLANES: usize = 1 << 16;
const MOST_UNSORTED_TRIANGLES: usize = 1 << 13;

#[derive(Debug)]
pub struct Pace {
    mode: Mode,
    /// The most rays that run in one piece before anything is known of their cost.
    first_len: usize,
    next_len: usize,
    /// It keeps a slow round trip from shrinking slices to nothing.
    least_len: usize,
    /// The effort at which the next slice is cut short.
    allowance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Whole,
    Sliced,
    /// A wave at a time, on a lane of this tier.
    Costly(usize),
}

/// The next slice.
pub struct Plan {
    pub len: usize,
    /// The rays that it was meant to have, and their effort.
    aim: usize,
    effort: f64,
}

impl Pace {
    pub fn new(job: &Job<'_>) -> Self {
        let (first_len, is_costly) = match job.target {
            Target::Planes(..) => (1 << 15, false),
            Target::Scene(scene, query, kind) => {
                let (planes, meshes) = (scene.store().planes.len(), &scene.store().meshes);
                let sorts_shells = kind.needs_shells(&query)
                    && meshes.unsorted_triangles() > MOST_UNSORTED_TRIANGLES;
                // Every ray meets every plane, and a traversal of the tree is worth a few hundred.
                (((1 << 20) / (planes + 256)).max(WAVE), planes > MOST_PLANES || sorts_shells)
            }
        };
        let (mode, next_len) = match job.rays.len() {
            1.. if is_costly => (Mode::Costly(0), WAVE),
            len if len > first_len => (Mode::Sliced, first_len),
            len => (Mode::Whole, len),
        };
        Self { mode, first_len, next_len, least_len: first_len / 4, allowance: FIRST_ALLOWANCE }
    }

    pub fn is_sliced(&self) -> bool {
        self.mode != Mode::Whole
    }

    /// That of its lanes, if it is costly.
    pub fn tier(&self) -> Option<usize> {
        if let Mode::Costly(tier) = self.mode { Some(tier) } else { None }
    }

    /// For the next slice.
    pub fn token(&self) -> CancelToken {
        let patience = match self.mode {
            Mode::Costly(tier) => PATIENCE_IN_TIER.get(tier).copied(),
            _ => Some(if self.next_len <= WAVE { PATIENCE_FOR_A_WAVE } else { PATIENCE }),
        };
        patience.map_or_else(CancelToken::new, CancelToken::after)
    }

    /// How many of the `rest` of the rays to cast next.
    pub fn plan(&self, rest: &Job<'_>, is_on_a_gpu: bool) -> Plan {
        let planned = rest.rays.chunk_len(self.next_len);
        let (most, effort) = match rest.target {
            // A device has no deadline. Among few rays, those that are looked at would be most of the work.
            Target::Scene(scene, query, kind) if scene.store().is_deep() && planned > 4 * WAVE => {
                let token = CancelToken::after(PATIENCE_FOR_A_WAVE);
                let lookout = Lookout::new(Some(&token));
                effort::affordable(planned, self.allowance, |ray| {
                    let effort = effort::of_ray(scene, &query, kind, &rest.rays, (ray, &lookout));
                    if token.is_cancelled() { self.allowance } else { effort }
                })
            }
            _ => (planned, 0.0),
        };
        // A device takes no less time over fewer rays than this.
        let fewest = planned.min(if is_on_a_gpu { self.least_len } else { WAVE });
        let len = rest.rays.chunk_len(most.max(fewest));
        let aim = if most < planned { most } else { self.next_len };
        Plan { len, aim, effort: effort * len as f64 / most as f64 }
    }

    /// Aims the next slice at [`SLICE_TIME`].
    pub fn note(&mut self, plan: &Plan, taken: Duration) {
        if self.tier().is_some() && taken > SLICE_TIME {
            return;
        }
        // A stretch of cheap rays, such as sky, must not grow a slice that the next stretch makes very long.
        let growth = SLICE_TIME.div_duration_f64(taken).min(2.0);
        let len = (plan.aim as f64 * growth) as usize;
        (self.mode, self.next_len) = (Mode::Sliced, len.clamp(self.least_len, self.first_len * 64));
        // Half as much again as fits, so that it does not cut slices that are merely like the last.
        self.allowance = (1.5 * growth * plan.effort).max(FIRST_ALLOWANCE / 4.0);
    }

    pub fn note_overrun(&mut self) {
        self.mode = match self.mode {
            Mode::Costly(tier) => Mode::Costly((tier + 1).min(TIERS - 1)),
            Mode::Sliced if self.next_len <= WAVE => Mode::Costly(0),
            // In a batch, the fault may have been another's.
            _ => Mode::Sliced,
        };
        (self.next_len, self.least_len) = (WAVE, WAVE);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sliced() -> Pace {
        Pace { mode: Mode::Sliced, first_len: 1000, next_len: 1000, least_len: 250, allowance: 0.0 }
    }

    #[test]
    fn slices_follow_the_time_that_they_take_within_bounds() {
        let after = |len: usize, taken: Duration| {
            let mut pace = sliced();
            pace.note(&Plan { len, aim: len, effort: 0.0 }, taken);
            pace.next_len
        };
        assert_eq!(after(8000, 4 * SLICE_TIME), 2000);
        assert_eq!(after(8000, Duration::ZERO), 16_000);
        assert_eq!(after(8000, 1000 * SLICE_TIME), 250);
        assert_eq!(after(60_000, Duration::ZERO), 64_000);
    }

    #[test]
    fn rays_are_costly_from_when_a_wave_overruns_until_one_is_quick() {
        let (mut pace, wave) = (sliced(), Plan { len: WAVE, aim: WAVE, effort: 0.0 });
        pace.note_overrun();
        assert_eq!((pace.mode, pace.next_len), (Mode::Sliced, WAVE));
        pace.note_overrun();
        pace.note(&wave, 2 * SLICE_TIME);
        assert_eq!((pace.mode, pace.next_len), (Mode::Costly(0), WAVE));
        (0..TIERS).for_each(|_| pace.note_overrun());
        assert_eq!(pace.tier(), Some(TIERS - 1));
        pace.note(&wave, Duration::ZERO);
        assert_eq!((pace.mode, pace.next_len), (Mode::Sliced, 2 * WAVE));
    }
}

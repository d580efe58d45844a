//! How [`Backend::Auto`](super::Backend::Auto) chooses: by estimates, which it corrects by the times
//! of the casts that it sees.

use std::collections::BTreeMap;
use std::time::Duration;

use super::estimate::{Estimate, Kind, ROUND_TRIP, Side};
use super::record::Record;
use crate::job::Setup;

/// The seconds that opening a device takes, and compiling a kernel. Each lies between an H100's
/// times with and without its driver's caches.
const OPENING: f64 = 0.3;
const COMPILING: f64 = 0.3;
/// The share of the time that may be lost in trying the slower side again.
const TRIAL_SHARE: f64 = 0.05;
/// How much faster than estimated a side may turn out. One that would lose even so is not tried.
const HOPE: f64 = 2.0;
/// The CPU's seconds for the first leg of a long job, which is at least this many times as long.
const FIRST_LEG: f64 = 0.01;
const FEWEST_LEGS: f64 = 25.0;
/// The seconds of the longest leg. A device idles for a moment between two.
const LONGEST_LEG: f64 = 0.2;
/// A leg has at most this many times the work that its side has been timed on.
const LEG_GROWTH: f64 = 2.0;

/// How long some jobs took, and what else a device did in that time.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub taken: Duration,
    pub setup: Setup,
}

impl From<Duration> for Timing {
    fn from(taken: Duration) -> Self {
        Self { taken, setup: Setup::None }
    }
}

/// How often one long job has tried its slower side.
#[derive(Debug, Default)]
pub struct Trials(i32);

#[derive(Clone, Copy, Debug, Default)]
struct History {
    /// By side.
    records: [Record; 2],
    /// The seconds that trials may lose.
    credit: f64,
    /// The seconds that a GPU should have saved so far, had it been ready.
    forgone: f64,
}

impl History {
    fn has_paid_for_setup(&self, gpu_is_open: bool) -> bool {
        self.forgone > if gpu_is_open { COMPILING } else { OPENING + COMPILING }
    }
}

#[derive(Debug, Default)]
pub struct CostModel {
    histories: BTreeMap<Kind, History>,
}

impl CostModel {
    /// A device is opened, or a kind of job's kernel compiled, only once it would have saved the
    /// time that this takes. So a short run pays nothing, and a long one loses little.
    pub fn choose(&mut self, estimate: &Estimate, gpu_is_open: bool) -> Side {
        let winner = self.faster(estimate);
        if !(gpu_is_open && self.is_compiled(estimate)) {
            let saving = self.expected(estimate, Side::Cpu) - self.expected(estimate, winner);
            // An open device that is only thought to lose must get its trial in the end.
            let contest = self.contest(estimate).filter(|_| gpu_is_open);
            let history = self.histories.entry(estimate.kind).or_default();
            history.forgone += saving.max(contest.map_or(0.0, |[best, _]| TRIAL_SHARE * best));
            return if history.has_paid_for_setup(gpu_is_open) { winner } else { Side::Cpu };
        }
        if self.affords_trial(estimate, 1.0) {
            return winner.other();
        }
        self.earn_credit(estimate, 1.0);
        winner
    }

    /// Whether an open device has the kernel for such a job, or may now compile it.
    pub fn is_compiled(&self, job: &Estimate) -> bool {
        self.histories.get(&job.kind).is_some_and(|history| history.has_paid_for_setup(true))
    }

    pub fn note_warm_up(&mut self, job: &Estimate) {
        self.histories.entry(job.kind).or_default().forgone = f64::INFINITY;
    }

    /// Whether the job is worth cutting into legs.
    pub fn is_long(&self, job: &Estimate) -> bool {
        self.expected(job, Side::Cpu) > FEWEST_LEGS * FIRST_LEG
    }

    /// The side for the next leg of a long job, and its share of the `whole`.
    pub fn next_leg(&mut self, whole: &Estimate, trials: &mut Trials) -> (Side, f64) {
        let winner = self.faster(whole);
        let first = FIRST_LEG / self.expected(whole, Side::Cpu);
        let within_bounds =
            |side: Side, share: f64| share.min(LONGEST_LEG / self.expected(whole, side)).max(first);
        // Trials grow, so that they come to last long enough for a GPU to raise its clocks.
        let trial = within_bounds(winner.other(), first * 2f64.powi(trials.0));
        let record = self.record(whole, winner);
        let share = match record.casts_in_vain() {
            // The side may be very slow. A shorter leg risks less, and needs no larger buffers.
            Some(casts) => first / f64::from(1 << casts.min(3)),
            None => within_bounds(
                winner,
                LEG_GROWTH * record.longest() / whole.seconds[winner as usize],
            ),
        };
        if self.affords_trial(whole, trial) {
            trials.0 += 1;
            return (winner.other(), trial);
        }
        self.earn_credit(whole, share.min(1.0));
        (winner, share)
    }

    fn faster(&self, estimate: &Estimate) -> Side {
        let [cpu, gpu] = [Side::Cpu, Side::Gpu].map(|side| self.expected(estimate, side));
        if gpu < cpu { Side::Gpu } else { Side::Cpu }
    }

    /// The seconds of the faster side and the slower, if the slower might yet turn out to win.
    fn contest(&self, estimate: &Estimate) -> Option<[f64; 2]> {
        let winner = self.faster(estimate);
        let [best, worst] = [winner, winner.other()].map(|side| self.expected(estimate, side));
        let has_hope = estimate.alone(winner.other()).min(worst) < HOPE * best;
        (best > ROUND_TRIP && has_hope).then_some([best, worst])
    }

    /// One bad spell, or a bad estimate, must not rule a side out for ever. So each `share` of a job
    /// that the faster side runs pays something towards a trial of the slower.
    fn earn_credit(&mut self, estimate: &Estimate, share: f64) {
        if let Some([best, _]) = self.contest(estimate) {
            self.histories.entry(estimate.kind).or_default().credit += TRIAL_SHARE * share * best;
        }
    }

    /// Spends the credit, if it pays for running a `share` of the job on the slower side.
    fn affords_trial(&mut self, estimate: &Estimate, share: f64) -> bool {
        let Some([best, worst]) = self.contest(estimate) else { return false };
        // A trial is dearer than expected as often as cheaper, so none is taken to be free.
        let price = share * (worst - best).max(best);
        let credit = &mut self.histories.entry(estimate.kind).or_default().credit;
        let affords = *credit >= price;
        if affords {
            *credit = 0.0;
        }
        affords
    }

    /// Takes note of the time that one batch of jobs took.
    pub fn learn(
        &mut self,
        side: Side,
        jobs: impl Iterator<Item = Estimate> + Clone,
        timing: Timing,
    ) {
        let work: f64 = jobs.clone().map(|job| job.seconds[side as usize]).sum();
        let (expected, taken) = (side.overhead() + work, timing.taken.as_secs_f64().max(1e-9));
        // Shorter casts are mostly noise, and no choice hangs on them.
        if expected.max(taken) < ROUND_TRIP || expected < ROUND_TRIP / 10.0 {
            return;
        }
        let mut by_kind = BTreeMap::<Kind, f64>::new();
        jobs.for_each(|job| *by_kind.entry(job.kind).or_default() += job.seconds[side as usize]);
        for (kind, seconds) in by_kind.into_iter().filter(|&(_, seconds)| seconds > 0.0) {
            let record = &mut self.histories.entry(kind).or_default().records[side as usize];
            record.note(taken / expected, [seconds, work], timing.setup);
        }
    }

    fn expected(&self, estimate: &Estimate, side: Side) -> f64 {
        estimate.alone(side) * self.record(estimate, side).correction()
    }

    fn record(&self, estimate: &Estimate, side: Side) -> Record {
        self.histories
            .get(&estimate.kind)
            .map_or_else(Record::default, |it| it.records[side as usize])
    }
}

#[cfg(test)]
mod tests;

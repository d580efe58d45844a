//! How [`Backend::Auto`](super::Backend::Auto) chooses: by estimates, which it corrects by the times
//! of the casts that it sees.

use std::collections::BTreeMap;
use std::time::Duration;

use super::estimate::{Estimate, Kind, ROUND_TRIP, Side};

/// The seconds that opening a device and compiling a kernel take.
const OPENING: f64 = 0.5;
/// The share of the time that may be lost in trying the slower side again.
const TRIAL_SHARE: f64 = 0.05;
/// How much faster than estimated a side may turn out. One that would lose even so is not tried.
const HOPE: f64 = 2.0;
/// The CPU's seconds for the sample that both sides are timed on, before a job this many times as long.
const AUDITION: f64 = 0.01;
const AUDITIONS_PER_JOB: f64 = 25.0;

/// What one side's casts of one kind have shown.
#[derive(Clone, Copy, Debug, Default)]
enum Record {
    #[default]
    Untried,
    /// The first cast also compiles a kernel or builds a tree, so its time says nothing.
    WarmedUp,
    /// The time taken over the time estimated.
    Timed(f64),
}

impl Record {
    fn correction(self) -> f64 {
        if let Self::Timed(correction) = self { correction } else { 1.0 }
    }

    /// `weight` is the share of the batch that this kind made up.
    fn after(self, seen: f64, weight: f64) -> Self {
        match self {
            Self::Untried => Self::WarmedUp,
            Self::WarmedUp => Self::Timed(seen.powf(weight)),
            Self::Timed(old) => Self::Timed(old * (seen / old).powf(weight / 2.0)),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct History {
    /// By side.
    records: [Record; 2],
    /// The seconds that trials may lose.
    credit: f64,
}

#[derive(Debug, Default)]
pub struct CostModel {
    histories: BTreeMap<Kind, History>,
    /// The seconds that a GPU should have saved so far, had one been open.
    forgone: f64,
}

impl CostModel {
    /// A closed device is opened only once it would have saved the time that opening takes, which
    /// is never worse than twice the best choice in hindsight.
    pub fn choose(&mut self, estimate: &Estimate, gpu_is_open: bool) -> Side {
        let winner = self.faster(estimate);
        let [best, worst] = [winner, winner.other()].map(|side| self.expected(estimate, side));
        if !gpu_is_open {
            self.forgone += self.expected(estimate, Side::Cpu) - best;
            return if self.forgone > OPENING { winner } else { Side::Cpu };
        }
        // One bad spell, or a bad estimate, must not rule a side out for ever.
        if best > ROUND_TRIP && estimate.alone(winner.other()).min(worst) < HOPE * best {
            // A trial is dearer than expected as often as cheaper, so none is taken to be free.
            let price = (worst - best).max(best);
            let credit = &mut self.histories.entry(estimate.kind).or_default().credit;
            *credit += TRIAL_SHARE * best;
            if *credit >= price {
                *credit = 0.0;
                return winner.other();
            }
        }
        winner
    }

    pub fn faster(&self, estimate: &Estimate) -> Side {
        let [cpu, gpu] = [Side::Cpu, Side::Gpu].map(|side| self.expected(estimate, side));
        if gpu < cpu { Side::Gpu } else { Side::Cpu }
    }

    /// The share of a job to time first, if it is long and the GPU has not been timed on its kind.
    pub fn audition_share(&self, estimate: &Estimate) -> Option<f64> {
        let is_timed = matches!(self.record(estimate, Side::Gpu), Record::Timed(_));
        let share = AUDITION / self.expected(estimate, Side::Cpu);
        (!is_timed && share < AUDITIONS_PER_JOB.recip()).then_some(share)
    }

    /// Takes note of the time that one batch of jobs took.
    pub fn learn(
        &mut self,
        side: Side,
        jobs: impl Iterator<Item = Estimate> + Clone,
        taken: Duration,
    ) {
        let work: f64 = jobs.clone().map(|job| job.seconds[side as usize]).sum();
        let (expected, taken) = (side.overhead() + work, taken.as_secs_f64().max(1e-9));
        // Shorter casts are mostly noise, and no choice hangs on them.
        if expected.max(taken) < ROUND_TRIP || expected < ROUND_TRIP / 10.0 {
            return;
        }
        let mut by_kind = BTreeMap::<Kind, f64>::new();
        jobs.for_each(|job| *by_kind.entry(job.kind).or_default() += job.seconds[side as usize]);
        for (kind, seconds) in by_kind.into_iter().filter(|&(_, seconds)| seconds > 0.0) {
            let record = &mut self.histories.entry(kind).or_default().records[side as usize];
            *record = record.after(taken / expected, seconds / work);
        }
    }

    fn expected(&self, estimate: &Estimate, side: Side) -> f64 {
        estimate.alone(side) * self.record(estimate, side).correction()
    }

    fn record(&self, estimate: &Estimate, side: Side) -> Record {
        self.histories.get(&estimate.kind).map_or(Record::Untried, |it| it.records[side as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::{Job, Nearest, Precision, QueryKind, Target};
    use crate::{Camera, Plane, Planes, Query, Ray, Rays, Rect, Scene};

    fn estimate(target: Target<'_>, rays: Rays<'_>) -> Estimate {
        Estimate::new(&Job { target, rays }, rays.len(), 8)
    }

    fn picking(width: f32) -> Estimate {
        let mut scene = Scene::new();
        (0..10_000).for_each(|_| drop(scene.add(Rect::new([1.0, 1.0]))));
        let camera = Camera::unity([0.0, 0.0, width, width]).build().unwrap();
        let target = Target::Scene(&scene, Query::new(), Nearest::INFO);
        estimate(target, Rays::pixels(&camera).unwrap())
    }

    /// Casts a thousand frames that take these seconds on each side. Returns their mean seconds.
    fn play(model: &mut CostModel, frame: Estimate, seconds: [f64; 2]) -> f64 {
        let cast = |_| {
            let side = model.choose(&frame, true);
            let taken = seconds[side as usize];
            model.learn(side, [frame].into_iter(), Duration::from_secs_f64(taken));
            taken
        };
        (0..1000).map(cast).sum::<f64>() / 1000.0
    }

    #[test]
    fn transfers_and_round_trips_keep_cheap_work_on_the_cpu() {
        let rays = vec![Ray::default(); 4_000_000];
        let ground = Target::Planes(Planes::One(Plane::default()), Precision::Fast);
        let mut model = CostModel::default();
        for cheap in [estimate(ground, (&rays).into()), picking(10.0)] {
            assert!((0..1000).all(|_| model.choose(&cheap, true) == Side::Cpu));
        }
        assert_eq!(model.choose(&picking(2000.0), true), Side::Gpu);
    }

    #[test]
    fn a_device_is_opened_once_it_would_have_paid_for_itself() {
        let (mut model, frame) = (CostModel::default(), picking(2000.0));
        let first_on_gpu = (0..1000).position(|_| model.choose(&frame, false) == Side::Gpu);
        assert!(matches!(first_on_gpu, Some(5..100)), "{first_on_gpu:?}");
    }

    #[test]
    fn the_faster_side_gets_the_work_whatever_the_estimates_said_and_when_that_changes() {
        let (mut model, frame) = (CostModel::default(), picking(2000.0));
        let cpu = frame.alone(Side::Cpu);
        for gpu in [5.0 * cpu, 0.5 * cpu, 1.5 * cpu, 0.1 * cpu, 20.0 * cpu] {
            play(&mut model, frame, [cpu, gpu]);
            let mean = play(&mut model, frame, [cpu, gpu]);
            assert!(mean < 1.08 * cpu.min(gpu), "{mean} s, of {cpu} and {gpu}");
        }
    }

    #[test]
    fn a_slow_first_cast_does_not_count_but_a_second_does_and_ends_auditions() {
        let (mut model, long) = (CostModel::default(), picking(20_000.0));
        assert_eq!(model.audition_share(&picking(1000.0)), None);
        for faster in [Side::Gpu, Side::Cpu] {
            assert!(model.audition_share(&long).is_some());
            model.learn(Side::Gpu, [long].into_iter(), Duration::from_secs(100));
            assert_eq!(model.faster(&long), faster);
        }
        assert_eq!(model.audition_share(&long), None);
    }
}

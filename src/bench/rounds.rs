//! The method: paths take turns, so that a change in the machine's speed meets all of them alike.

use std::time::Duration;

use web_time::Instant;

use super::Path;
use super::row::{Clock, Findings, Row, median};
use crate::engine::{Check, Checker};
use crate::error::Result;

/// A fast path runs again and again for this long in each turn. The first of those runs meet a GPU
/// or a thread pool that fell asleep during the other turns, and the median leaves them out.
const SHORTEST_TURN: Duration = Duration::from_millis(20);
/// Rounds that are run however long they take.
const FEWEST_ROUNDS: usize = 3;
/// A way of running a path is given up once its best run is this many times another way's.
const HOPELESS: f64 = 1.25;

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub rounds: usize,
    /// After this long, the next round is the last.
    pub patience: Duration,
    /// A slow path on a scene is given only the rays that it can cast in this time.
    pub longest_run: Option<Duration>,
    pub scene_check: Check,
}

impl Effort {
    pub const FULL: Self = Self {
        rounds: 21,
        patience: Duration::from_secs(20),
        longest_run: None,
        scene_check: Check::Full,
    };

    pub const QUICK: Self = Self {
        rounds: 9,
        patience: Duration::from_secs(4),
        longest_run: Some(Duration::from_millis(250)),
        scene_check: Check::Sampled(20_000),
    };
}

/// Something that can be timed and then checked.
pub trait Trial {
    fn run(&mut self) -> Result<Lap>;

    /// Destroys what earlier runs left, so that the check passes only if the next run does its work.
    fn erase(&mut self) -> Result<()>;

    /// Judges the results of the run just ended.
    fn check(&mut self, checker: &Checker) -> Result<Findings>;
}

/// The time of one run.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub wall: Duration,
    /// By the device's timestamps.
    pub device: Option<Duration>,
}

impl Lap {
    pub fn of(work: impl FnOnce() -> Result<()>) -> Result<Self> {
        let start = Instant::now();
        work()?;
        // A coarse clock may not tick at all, and a time of 0 has no rate.
        Ok(Self { wall: start.elapsed().max(Duration::from_nanos(1)), device: None })
    }
}

/// One way of running a path. Where a path has several, the fastest gives its row.
pub struct Entrant<'a> {
    pub path: Path,
    pub method: Option<String>,
    pub rays: usize,
    pub trial: Box<dyn Trial + 'a>,
    laps: Vec<Lap>,
}

impl<'a> Entrant<'a> {
    pub fn new(path: Path, rays: usize, trial: impl Trial + 'a) -> Self {
        Self { path, method: None, rays, trial: Box::new(trial), laps: Vec::new() }
    }

    pub fn with_method(self, method: String) -> Self {
        Self { method: Some(method), ..self }
    }

    fn take_turn(&mut self) -> Result<()> {
        let start = Instant::now();
        loop {
            self.laps.push(self.trial.run()?);
            if start.elapsed() >= SHORTEST_TURN {
                return Ok(());
            }
        }
    }

    fn best_seconds(&self) -> f64 {
        self.laps.iter().map(|lap| lap.wall.as_secs_f64()).fold(f64::INFINITY, f64::min)
    }

    /// The wall's times and the device's, each sorted.
    fn times(&self) -> (Vec<f64>, Option<Vec<f64>>) {
        let sorted = |mut times: Vec<Duration>| {
            times.sort();
            times.iter().map(Duration::as_secs_f64).collect()
        };
        let device: Option<Vec<_>> = self.laps.iter().map(|lap| lap.device).collect();
        (sorted(self.laps.iter().map(|lap| lap.wall).collect()), device.map(sorted))
    }

    fn into_row(self, findings: Findings, trust_timestamps: bool) -> Row {
        let (wall, device) = self.times();
        let wall_seconds = median(&wall);
        let (clock, times) = match device {
            Some(device) if trust_timestamps => (Clock::Timestamps, device),
            _ => (Clock::Wall, wall),
        };
        let Self { path, method, rays, .. } = self;
        Row {
            path,
            method,
            rays,
            times,
            clock,
            wall_seconds,
            share_of_floor: None,
            latencies: None,
            findings,
        }
    }
}

/// Warms up, runs the rounds, and checks each entrant's last run.
pub fn run(mut entrants: Vec<Entrant<'_>>, effort: &Effort, checker: &Checker) -> Result<Vec<Row>> {
    let start = Instant::now();
    for entrant in &mut entrants {
        entrant.trial.run()?;
    }
    for round in 1..effort.rounds {
        if round >= FEWEST_ROUNDS && start.elapsed() > effort.patience {
            break;
        }
        entrants.iter_mut().try_for_each(Entrant::take_turn)?;
        // One run may be unlucky.
        if round > 1 {
            drop_hopeless(&mut entrants);
        }
    }
    let mut findings = Vec::new();
    for entrant in &mut entrants {
        entrant.trial.erase()?;
        entrant.take_turn()?;
        findings.push(entrant.trial.check(checker)?);
    }

    // All kernels or none, since their times are to be compared.
    let trust_timestamps = entrants.iter().map(Entrant::times).all(|(wall, device)| {
        device.is_none_or(|device| is_plausible(median(&device), median(&wall)))
    });
    let rows =
        entrants.into_iter().zip(findings).map(|(it, found)| it.into_row(found, trust_timestamps));
    Ok(with_shares(one_for_each_path(rows)))
}

fn drop_hopeless(entrants: &mut Vec<Entrant<'_>>) {
    let bests: Vec<_> = entrants.iter().map(|it| (it.path, it.best_seconds())).collect();
    entrants.retain(|entrant| {
        let own = entrant.best_seconds();
        bests.iter().all(|&(path, best)| path != entrant.path || own <= HOPELESS * best)
    });
}

/// Whether a device's time can be true of a run that took `wall` with its submission and wait.
/// Some drivers stamp the time when a pass is queued, or give the wrong period.
pub fn is_plausible(device: f64, wall: f64) -> bool {
    const ROUND_TRIP: f64 = 1e-3;
    const SHORTEST_DISPATCH: f64 = 5e-7;
    device >= SHORTEST_DISPATCH && device <= 1.02 * wall && wall <= 1.25 * device + ROUND_TRIP
}

/// Keeps the fastest row of each path, unless a slower one has a wrong result to report.
fn one_for_each_path(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut kept: Vec<Row> = Vec::new();
    for row in rows {
        match kept.iter_mut().find(|other| other.path == row.path) {
            None => kept.push(row),
            Some(other) if (row.passed(), row.seconds()) < (other.passed(), other.seconds()) => {
                *other = row;
            }
            Some(_) => {}
        }
    }
    kept
}

fn with_shares(mut rows: Vec<Row>) -> Vec<Row> {
    let rates: Vec<_> = rows.iter().map(|row| (row.path, row.rays_per_second())).collect();
    for row in &mut rows {
        let floor = rates.iter().find(|(path, _)| Some(*path) == row.path.floor());
        row.share_of_floor = floor.map(|(_, rate)| row.rays_per_second() / rate);
    }
    rows
}

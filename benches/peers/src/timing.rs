//! The method: everyone takes turns, so that a change in the machine's speed meets all alike.

use std::time::{Duration, Instant};

use crate::trial::Trial;

const ROUNDS: usize = 11;
/// A fast trial runs again and again for this long in each turn.
const SHORTEST_TURN: Duration = Duration::from_millis(20);
/// A GPU lowers its clocks during the others' turns, and takes longer than its own to raise them.
const BUSY_SPELL: Duration = Duration::from_millis(500);
/// Rounds that a setting is given, since one run may be unlucky.
const HEATS: usize = 3;
/// After those, a setting is given up once its best run is this many times its team's best.
const HOPELESS: f64 = 1.25;
/// No run is so unlucky as to take this many times as long.
const HOPELESS_AT_ONCE: f64 = 2.0;

/// One setting of one caster.
pub struct Entrant<'a> {
    pub setting: String,
    pub trial: Box<dyn Trial + 'a>,
    /// In seconds, sorted.
    laps: Vec<f64>,
}

impl<'a> Entrant<'a> {
    pub fn new(setting: impl Into<String>, trial: impl Trial + 'a) -> Self {
        Self { setting: setting.into(), trial: Box::new(trial), laps: Vec::new() }
    }

    pub fn median_seconds(&self) -> f64 {
        let count = self.laps.len();
        self.laps[(count - 1) / 2].midpoint(self.laps[count / 2])
    }

    /// The median of some further turns, which follow a long spell of the same work.
    pub fn seconds_when_busy(&mut self) -> f64 {
        let (earlier, spell) = (std::mem::take(&mut self.laps), Instant::now());
        while spell.elapsed() < BUSY_SPELL {
            self.trial.run();
        }
        (0..HEATS).for_each(|_| self.take_turn());
        let seconds = self.median_seconds();
        self.laps = earlier;
        seconds
    }

    fn take_turn(&mut self) {
        let turn = Instant::now();
        loop {
            let lap = Instant::now();
            self.trial.run();
            self.laps.push(lap.elapsed().as_secs_f64());
            if turn.elapsed() >= SHORTEST_TURN {
                break;
            }
        }
        self.laps.sort_by(f64::total_cmp);
    }
}

/// Warms up, runs the rounds, and gives each team's setting with the lowest median.
pub fn race(mut teams: Vec<Vec<Entrant<'_>>>) -> Vec<Entrant<'_>> {
    teams.iter_mut().flatten().for_each(|entrant| entrant.trial.run());
    for round in 1..=ROUNDS {
        teams.iter_mut().flatten().for_each(Entrant::take_turn);
        let margin = if round >= HEATS { HOPELESS } else { HOPELESS_AT_ONCE };
        teams.iter_mut().for_each(|team| drop_hopeless(team, margin));
    }
    let by_median = |a: &Entrant, b: &Entrant| a.median_seconds().total_cmp(&b.median_seconds());
    let fastest = teams.into_iter().map(|team| team.into_iter().min_by(by_median));
    fastest.map(|entrant| entrant.expect("no team is empty")).collect()
}

fn drop_hopeless(team: &mut Vec<Entrant<'_>>, margin: f64) {
    let best = team.iter().map(|entrant| entrant.laps[0]).fold(f64::INFINITY, f64::min);
    team.retain(|entrant| entrant.laps[0] <= margin * best);
}

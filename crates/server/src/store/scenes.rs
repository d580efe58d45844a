//! Each scene's versions, by name.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;

use super::ledger::{Charge, Ledger};
use super::missing;
use super::version::Version;
use crate::conditions::{Conditions, Found};
use crate::name::Name;
use crate::problem::{Problem, Result};

/// Freeing a large scene takes long, so each method hands on what it lets go of.
pub struct Scenes {
    state: Mutex<State>,
    /// How many earlier versions each scene keeps.
    keeps: usize,
    /// The stored bytes that only those hold.
    pub past: Ledger,
}

#[derive(Default)]
struct State {
    timelines: HashMap<Name, Timeline>,
    highest_number: u64,
}

/// A scene from one PUT on.
pub struct Timeline {
    first_number: u64,
    current: Arc<Version>,
    /// Oldest first, and with no gap.
    earlier: VecDeque<Earlier>,
    /// Edits take turns, so that each is made once.
    turn: Arc<tokio::sync::Mutex<()>>,
}

pub struct Earlier {
    version: Arc<Version>,
    pub charge: Charge,
}

impl Scenes {
    pub fn new(keeps: usize) -> Self {
        Self { state: Mutex::default(), keeps, past: Ledger::default() }
    }

    pub fn found(&self, name: &Name) -> Found {
        self.state().found(name)
    }

    /// The version with this `number`, or the current one.
    pub fn get(&self, name: &Name, number: Option<u64>) -> Result<Arc<Version>> {
        let mut state = self.state();
        let Timeline { current, earlier, first_number, .. } = state.timeline(name)?;
        let (oldest, last) = (current.number - earlier.len() as u64, current.number);
        let (status, cause, remedy) = match number.unwrap_or(last) {
            number if number == last => return Ok(Arc::clone(current)),
            number if (oldest..last).contains(&number) => {
                return Ok(Arc::clone(&earlier[(number - oldest) as usize].version));
            }
            number if number > last => {
                (StatusCode::NOT_FOUND, "is yet to come", "ask for one of those")
            }
            number if number < *first_number => {
                (StatusCode::GONE, "is from before the scene's last PUT", "ask for one of those")
            }
            _ => (StatusCode::GONE, "is gone", "ask for one of those, or raise --keep-versions"),
        };
        let detail = format!("that version {cause}; `{name}` has {oldest} to {last}, so {remedy}");
        Err(Problem::new(status, detail))
    }

    pub fn turn(&self, name: &Name) -> Result<Arc<tokio::sync::Mutex<()>>> {
        Ok(Arc::clone(&self.state().timeline(name)?.turn))
    }

    /// Starts the scene anew. Returns its version, and what it replaces.
    pub fn put(
        &self,
        name: &Name,
        mut new: Version,
        conditions: &Conditions,
    ) -> Result<(Arc<Version>, Option<Timeline>)> {
        let mut state = self.state();
        conditions.check(state.found(name))?;
        state.highest_number += 1;
        new.number = state.highest_number;
        let (current, (earlier, turn)) = (Arc::new(new), Default::default());
        Ok((
            Arc::clone(&current),
            state.timelines.insert(
                name.clone(),
                Timeline { first_number: current.number, current, earlier, turn },
            ),
        ))
    }

    /// Has `new` follow `old`. Returns its number and any version that is no longer kept, unless `old` is
    /// not current.
    pub fn advance(
        &self,
        name: &Name,
        old: &Arc<Version>,
        mut new: Version,
    ) -> Option<(u64, Option<Earlier>)> {
        let (number, charge) = (old.number + 1, self.past.charge(old.bytes_beyond(&new)));
        new.number = number;
        let State { timelines, highest_number } = &mut *self.state();
        let timeline = timelines.get_mut(name).filter(|it| Arc::ptr_eq(&it.current, old))?;
        *highest_number = number.max(*highest_number);
        let version = std::mem::replace(&mut timeline.current, new.into());
        timeline.earlier.push_back(Earlier { version, charge });
        Some((
            number,
            (timeline.earlier.len() > self.keeps).then(|| timeline.earlier.pop_front()).flatten(),
        ))
    }

    pub fn remove(&self, name: &Name, conditions: &Conditions) -> Result<Option<Timeline>> {
        let mut state = self.state();
        conditions.check(Found::Version(state.timeline(name)?.current.number))?;
        Ok(state.timelines.remove(name))
    }

    /// Gives up the oldest version of the scene whose earlier ones take most.
    pub fn evict(&self) -> Option<Earlier> {
        let bytes = |it: &&mut Timeline| it.earlier.iter().map(|it| it.charge.bytes).sum::<usize>();
        self.state().timelines.values_mut().max_by_key(bytes)?.earlier.pop_front()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn timeline(&mut self, name: &Name) -> Result<&mut Timeline> {
        self.timelines.get_mut(name).ok_or_else(|| missing("scene", name))
    }

    fn found(&self, name: &Name) -> Found {
        self.timelines.get(name).map_or(Found::Nothing, |it| Found::Version(it.current.number))
    }
}

//! The requests between their callers and the worker, bounded in bytes.
//!
//! Room is handed out here, in order of arrival, and never claimed by a future, so a response that
//! nobody polls holds up no other. Waking a task runs its executor's code, so nothing is sent or
//! dropped under the lock.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures::channel::oneshot;

use super::Counters;
use super::pace::{PATIENCE, Pace};
use super::task::{Class, Outcome, Task, TaskId};
use super::work::Work;
use crate::cancel::CancelToken;
use crate::error::Error;

pub const SHUT_DOWN: &str = "it was shut down";
pub const WORKER_DIED: &str = "its worker panicked";
/// Keeps the search for requests that can share a dispatch short.
const BATCH_REQUESTS: usize = 1024;

pub fn stopped(why: &str) -> Error {
    Error::ServiceStopped { detail: why.to_owned() }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub queue_bytes: usize,
    pub batch_rays: usize,
    pub max_delay: Duration,
}

/// Dropped when its request leaves the line for room, which wakes whoever holds the other end.
pub type RoomSignal = oneshot::Sender<()>;

/// What becomes of a request that finds no room.
pub enum WhenFull {
    Wait(Option<RoomSignal>),
    Refuse,
}

pub enum Refusal {
    Full(Box<dyn Work>),
    Stopped(Error),
}

#[derive(Debug)]
pub struct Queue {
    pub limits: Limits,
    state: Mutex<State>,
    /// The worker sleeps on this.
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    /// By [`Class`].
    gates: [Gate; 3],
    /// Tasks that have room and run whole.
    whole: BTreeMap<TaskId, Task>,
    whole_rays: usize,
    /// Tasks that have room and run a slice at a time, in turn.
    sliced: BTreeMap<TaskId, Task>,
    /// What stops each slice that the worker or a lane has.
    running: BTreeMap<TaskId, CancelToken>,
    next_id: TaskId,
    /// While the worker sleeps: how many whole tasks are worth waking it for.
    awaited: Option<usize>,
    stopped: Option<&'static str>,
    counters: Counters,
}

#[derive(Debug, Default)]
struct Gate {
    /// The bytes of the tasks that were let in and are not yet answered.
    held: usize,
    line: BTreeMap<TaskId, (Task, Option<RoomSignal>)>,
}

impl Limits {
    /// The bytes that small requests may hold, and sliced ones likewise.
    pub fn share(&self) -> usize {
        self.queue_bytes / 2
    }

    fn has_room(&self, held: usize, bytes: usize) -> bool {
        held == 0 || held.saturating_add(bytes) <= self.share()
    }
}

impl Queue {
    pub fn new(limits: Limits) -> Self {
        Self { limits, state: Mutex::default(), changed: Condvar::new() }
    }

    pub fn counters(&self) -> Counters {
        let state = self.state();
        Counters {
            queued_bytes: state.gates.iter().fold(0, |sum, gate| sum.saturating_add(gate.held)),
            waiting_for_room: state.gates.iter().map(|gate| gate.line.len()).sum(),
            ..state.counters
        }
    }

    pub fn push(
        &self,
        work: Box<dyn Work>,
        when_full: WhenFull,
    ) -> Result<(TaskId, oneshot::Receiver<Outcome>), Refusal> {
        let (bytes, arrived, (reply, receiver)) =
            (work.bytes(), Instant::now(), oneshot::channel());
        let pace = Pace::new(&work.job());
        let class = match pace.is_sliced() {
            _ if bytes > self.limits.share() => Class::Oversized,
            true => Class::Sliced,
            false => Class::Small,
        };

        let mut state = self.state();
        if let Some(why) = state.stopped {
            return Err(Refusal::Stopped(stopped(why)));
        }
        let id = state.next_id;
        state.next_id += 1;
        let task = Task { id, class, bytes, arrived, work, pace, outcome: None, reply };
        let gate = &mut state.gates[class as usize];
        if gate.line.is_empty() && self.limits.has_room(gate.held, bytes) {
            state.admit(task);
        } else if let WhenFull::Wait(signal) = when_full {
            gate.line.insert(id, (task, signal));
        } else {
            return Err(Refusal::Full(task.work));
        }
        self.unlock(state);
        Ok((id, receiver))
    }

    /// Takes a task out or stops its slice, unless it is in a batch or has been answered.
    pub fn cancel(&self, id: TaskId) {
        let mut state = self.state();
        state.running.get(&id).into_iter().for_each(CancelToken::cancel);
        let in_line = state.gates.iter_mut().find_map(|gate| gate.line.remove(&id));
        let queued = state.sliced.remove(&id).or_else(|| state.take_whole(id));
        queued.iter().for_each(|task| state.release(task));
        state.counters.cancelled += u64::from(in_line.is_some() || queued.is_some());
        self.fill_and_unlock(state);
    }

    /// Refuses new requests. Those already made still run.
    pub fn close(&self) {
        let mut state = self.state();
        state.stopped.get_or_insert(SHUT_DOWN);
        self.unlock(state);
    }

    /// Fails every request, present and future: dropping a task tells its caller.
    pub fn abandon(&self) {
        let mut state = self.state();
        state.running.values().for_each(CancelToken::cancel);
        let counters = Counters { queued_requests: 0, ..state.counters };
        let empty = State { stopped: Some(WORKER_DIED), counters, ..State::default() };
        let abandoned = std::mem::replace(&mut *state, empty);
        drop(state);
        drop(abandoned);
    }

    /// Sleeps until there is a task to run. Returns false if there never will be.
    pub fn wait_for_work(&self) -> bool {
        let mut state = self.state();
        while !state.is_ready(1, &self.limits) {
            state.awaited = Some(1);
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        !state.whole.is_empty() || !state.sliced.is_empty()
    }

    /// Sleeps until there are `count` whole tasks or there is no point, but not past `deadline`.
    pub fn wait_for_more(&self, count: usize, deadline: Instant) {
        let mut state = self.state();
        while !state.is_ready(count, &self.limits)
            && let Some(left) = deadline.checked_duration_since(Instant::now())
        {
            state.awaited = Some(count);
            state =
                self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        state.awaited = None;
    }

    /// The oldest whole tasks. If `only_if_due`, none unless they fill a batch or are overdue.
    pub fn take_batch(&self, only_if_due: bool) -> Vec<Task> {
        let mut state = self.state();
        let overdue = |task: &Task| task.arrived.elapsed() >= self.limits.max_delay;
        let due = state.is_full(&self.limits) || state.whole.values().next().is_some_and(overdue);
        let (mut batch, mut rays) = (Vec::<Task>::new(), 0);
        while (due || !only_if_due)
            && batch.len() < BATCH_REQUESTS
            && let Some((&id, task)) = state.whole.first_key_value()
        {
            rays += task.work.len();
            if rays > self.limits.batch_rays && !batch.is_empty() {
                break;
            }
            batch.extend(state.take_whole(id));
        }
        drop(state);
        // They share a deadline, or many that are costly would each take their time.
        let token = CancelToken::after(PATIENCE);
        batch.iter_mut().for_each(|task| task.work.set_cancel_token(token.clone()));
        batch
    }

    pub fn has_sliced(&self) -> bool {
        !self.state().sliced.is_empty()
    }

    /// The sliced task whose turn comes after that of `last`.
    pub fn take_sliced(&self, last: TaskId) -> Option<Task> {
        let mut state = self.state();
        let (&id, _) = state.sliced.range(last + 1..).chain(&state.sliced).next()?;
        let mut task = state.sliced.remove(&id)?;
        let token = task.pace.token();
        task.work.set_cancel_token(token.clone());
        state.running.insert(id, token);
        Some(task)
    }

    /// Takes back a task that has yet to be answered.
    pub fn put_back(&self, task: Task) {
        let mut state = self.state();
        let has_run_a_slice = state.running.remove(&task.id).is_some() && task.outcome.is_none();
        state.counters.batches += u64::from(has_run_a_slice);
        if task.reply.is_canceled() {
            state.counters.cancelled += 1;
            state.release(&task);
            self.fill_and_unlock(state);
            task.free();
        } else {
            state.sliced.insert(task.id, task);
            self.unlock(state);
        }
    }

    /// Answers one batch's tasks. Returns how many whole tasks were queued just before that.
    pub fn finish(&self, mut answered: Vec<(Task, Outcome)>) -> usize {
        for (mut task, _) in answered.extract_if(.., |it| matches!(it.1, Err(Error::Cancelled {})))
        {
            task.pace.note_overrun();
            self.put_back(task);
        }
        let mut state = self.state();
        state.counters.batches += 1;
        for (task, outcome) in &answered {
            state.counters.count(outcome);
            state.running.remove(&task.id);
            state.release(task);
        }
        let queued = state.whole.len();
        self.fill_and_unlock(state);
        // Every snapshot goes before the first caller wakes, since several may share a scene.
        let freed = answered.into_iter().map(|(task, outcome)| (task.free(), outcome));
        for (reply, outcome) in freed.collect::<Vec<_>>() {
            // A caller that has gone wants nothing.
            let _ = reply.send(outcome);
        }
        queued
    }

    /// Gives whatever room there is to the tasks that have waited longest for it.
    fn fill_and_unlock(&self, mut state: MutexGuard<'_, State>) {
        let mut signals = Vec::new();
        for class in 0..state.gates.len() {
            while let Gate { held, line } = &mut state.gates[class]
                && let Some(first) = line.first_entry()
                && self.limits.has_room(*held, first.get().0.bytes)
            {
                let (task, signal) = first.remove();
                signals.extend(signal);
                state.admit(task);
            }
        }
        self.unlock(state);
    }

    /// Wakes the worker only if it has something to wake for, since that is a system call.
    fn unlock(&self, mut state: MutexGuard<'_, State>) {
        if state.awaited.is_some_and(|count| state.is_ready(count, &self.limits)) {
            state.awaited = None;
            drop(state);
            self.changed.notify_one();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn admit(&mut self, task: Task) {
        self.gates[task.class as usize].held += task.bytes;
        self.counters.queued_requests += 1;
        if task.pace.is_sliced() {
            self.sliced.insert(task.id, task);
        } else {
            self.whole_rays += task.work.len();
            self.whole.insert(task.id, task);
        }
    }

    fn release(&mut self, task: &Task) {
        self.gates[task.class as usize].held -= task.bytes;
        self.counters.queued_requests -= 1;
    }

    fn take_whole(&mut self, id: TaskId) -> Option<Task> {
        self.whole.remove(&id).inspect(|task| self.whole_rays -= task.work.len())
    }

    /// Whether waiting cannot make the next batch any larger.
    fn is_full(&self, limits: &Limits) -> bool {
        self.whole_rays >= limits.batch_rays
            || self.whole.len() >= BATCH_REQUESTS
            || !self.gates[Class::Small as usize].line.is_empty()
    }

    /// Whether the worker should stop waiting for `count` whole tasks.
    fn is_ready(&self, count: usize, limits: &Limits) -> bool {
        self.whole.len() >= count
            || (!self.whole.is_empty() && self.is_full(limits))
            || !self.sliced.is_empty()
            || (self.stopped.is_some() && self.running.is_empty())
    }
}

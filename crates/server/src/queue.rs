//! The memory of the requests under way. Each takes its place before it takes the memory, and
//! keeps it until its response has been sent. So this bounds the service's queue too.
//!
//! A place that waits for its client is held only while nobody else needs it, or the client keeps pace.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::problem::{Problem, Result};

/// What hyper and the service keep for any request.
const BOOKKEEPING_BYTES: usize = 4 << 10;
/// The bytes a second that a client must send or read, its head start, and the most that it may be ahead.
const PACE: f64 = (256 << 10) as f64;
const HEAD_START: Duration = Duration::from_millis(100);
const MOST_LEAD: Duration = Duration::from_secs(5);
/// One that is behind at all loses the place of what it has yet to send, and after this its connection.
const MOST_LAG: Duration = Duration::from_secs(2);

/// Small requests have an eighth of it and large ones the rest, so neither can shut the other out.
#[derive(Clone)]
pub struct Queue {
    capacity: usize,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// By small and large.
    held: [usize; 2],
    places: HashMap<u64, Place>,
    next_id: u64,
}

struct Place {
    class: usize,
    bytes: usize,
    /// Those of them that are for more than a promise.
    earned: usize,
    /// While it waits for its client: when that will be behind.
    due: Option<Instant>,
    connection: Connection,
}

/// Every request has this among its extensions. Cancelling it hangs up.
#[derive(Clone, Default)]
pub struct Connection(pub CancellationToken);

/// A request's place in the queue.
pub struct Permit {
    queue: Queue,
    id: u64,
}

impl Queue {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, state: Arc::default() }
    }

    /// A place for no bytes yet.
    pub fn permit(&self, connection: Connection) -> Permit {
        let mut state = self.state();
        let id = state.next_id;
        state.next_id += 1;
        state.places.insert(id, Place { class: 0, bytes: 0, earned: 0, due: None, connection });
        Permit { queue: self.clone(), id }
    }

    pub fn held_bytes(&self) -> usize {
        self.state().held.iter().sum()
    }

    pub fn small_share(&self) -> usize {
        self.capacity / 8
    }

    /// A request of up to so many bytes is never refused. The limit on connections bounds their total.
    pub fn tiny_bytes(&self) -> usize {
        self.capacity >> 14
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Takes what it can from the slow clients of a class.
    fn reclaim(&mut self, class: usize, for_id: u64) {
        let now = Instant::now();
        self.places.retain(|&id, place| {
            let lag = place.due.and_then(|due| now.checked_duration_since(due));
            let Some(lag) = lag.filter(|_| place.class == class && id != for_id) else {
                return true;
            };
            let kept = if lag > MOST_LAG { 0 } else { place.earned };
            self.held[class] -= std::mem::replace(&mut place.bytes, kept) - kept;
            if lag > MOST_LAG {
                place.connection.0.cancel();
            }
            lag <= MOST_LAG
        });
    }
}

impl Permit {
    /// Holds exactly so many bytes, and waits for its client no longer.
    pub fn resize(&self, bytes: usize) -> Result<()> {
        self.change(|_| (bytes, bytes, None))
    }

    /// Holds the place of a body that is to come.
    pub fn promise(&self, bytes: usize) -> Result<()> {
        self.change(|_| (bytes, 0, Some(Instant::now() + HEAD_START)))
    }

    /// Notes that `len` more bytes of a body have come, and that it now needs `bytes`.
    pub fn receive(&self, len: usize, bytes: usize) -> Result<()> {
        let held = |place: &Place| place.bytes.saturating_sub(BOOKKEEPING_BYTES);
        self.change(|place| (held(place).max(bytes), bytes, Some(due_after(place, len))))
    }

    /// Notes that `len` more bytes of a response are on their way.
    pub fn send(&self, len: usize) {
        if let Some(place) = self.queue.state().places.get_mut(&self.id) {
            place.due = Some(due_after(place, len));
        }
    }

    /// `new` gives the bytes, those of them that are earned, and when the client is due.
    ///
    /// A request that is larger than the queue by itself is let in when it is the only large one.
    fn change(&self, new: impl FnOnce(&Place) -> (usize, usize, Option<Instant>)) -> Result<()> {
        let (queue, mut state) = (&self.queue, self.queue.state());
        let full = || Problem::unavailable("the queue is full; try again in a moment");
        let old = state.places.get(&self.id).ok_or_else(full)?;
        let ((bytes, earned, due), old_class, old_bytes) = (new(old), old.class, old.bytes);
        let [bytes, earned] = [bytes, earned].map(|it| it.saturating_add(BOOKKEEPING_BYTES));
        let class = usize::from(bytes > queue.small_share() / 128);
        let own = if class == old_class { old_bytes } else { 0 };
        let share = [queue.small_share(), queue.capacity - queue.small_share()][class];
        let fits = |state: &State| {
            let others = state.held[class] - own;
            bytes <= own.max(queue.tiny_bytes())
                || others == 0
                || others.saturating_add(bytes) <= share
        };
        if !fits(&state) {
            state.reclaim(class, self.id);
        }
        let State { held, places, .. } =
            if fits(&state) { &mut *state } else { return Err(full()) };
        held[old_class] -= old_bytes;
        held[class] += bytes;
        places
            .entry(self.id)
            .and_modify(|it| (it.class, it.bytes, it.earned, it.due) = (class, bytes, earned, due));
        Ok(())
    }
}

fn due_after(place: &Place, len: usize) -> Instant {
    let (now, earned) = (Instant::now(), Duration::from_secs_f64(len as f64 / PACE));
    (place.due.unwrap_or(now + HEAD_START) + earned).min(now + MOST_LEAD)
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.queue.state();
        if let Some(place) = state.places.remove(&self.id) {
            state.held[place.class] -= place.bytes;
        }
    }
}

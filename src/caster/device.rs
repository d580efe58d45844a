//! Holds a device, and gets a new one when it is lost.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};
use crate::gpu::Gpu;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct DeviceKeeper {
    allow_software: bool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    gpu: Option<Arc<Gpu>>,
    /// The last failure, and when it was.
    failure: Option<(Error, Instant)>,
    /// How long to go without a device. It doubles with each failure until a cast succeeds.
    pause: Option<Duration>,
}

impl State {
    fn note_failure(&mut self, error: Error) {
        self.failure = Some((error, Instant::now()));
        self.pause = Some(
            self.pause
                .map_or(Duration::ZERO, |pause| (2 * pause).clamp(FIRST_PAUSE, LONGEST_PAUSE)),
        );
    }
}

impl DeviceKeeper {
    pub fn new(allow_software: bool) -> Self {
        Self { allow_software, state: Mutex::default() }
    }

    /// The device, if one is open.
    pub fn current(&self) -> Option<Arc<Gpu>> {
        self.state().gpu.clone()
    }

    /// The device, opened if need be. If `patient`, repeated failures are not retried at once.
    pub fn get(&self, patient: bool) -> Result<Arc<Gpu>> {
        let mut state = self.state();
        if let Some(gpu) = &state.gpu {
            return Ok(Arc::clone(gpu));
        }
        if let (Some((error, since)), Some(pause)) = (&state.failure, state.pause)
            && patient
            && since.elapsed() < pause
        {
            return Err(error.clone());
        }
        let gpu = Gpu::open(self.allow_software)
            .inspect_err(|error| state.note_failure(error.clone()))?;
        Ok(Arc::clone(state.gpu.insert(Arc::new(gpu))))
    }

    /// Lets go of `gpu`, unless it has already been replaced.
    pub fn retire(&self, gpu: &Arc<Gpu>, error: Error) {
        let mut state = self.state();
        if state.gpu.take_if(|current| Arc::ptr_eq(current, gpu)).is_some() {
            state.note_failure(error);
        }
    }

    pub fn note_success(&self) {
        self.state().pause = None;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

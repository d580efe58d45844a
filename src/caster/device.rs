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
    has_had_gpu: bool,
    /// The last failure, and when it was.
    failure: Option<(Error, Instant)>,
    /// How long to go without a device. It doubles with each failure until a cast succeeds.
    pause: Option<Duration>,
}

impl State {
    /// The last failure, unless it is time to try again. That time never comes on a machine where
    /// no device has opened: each search loads every driver, and would stall a frame.
    fn standing_failure(&self) -> Option<&Error> {
        let ((error, since), pause) = (self.failure.as_ref()?, self.pause?);
        (!self.has_had_gpu || since.elapsed() < pause).then_some(error)
    }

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
        if patient && let Some(error) = state.standing_failure() {
            return Err(error.clone());
        }
        let gpu = Gpu::open(self.allow_software)
            .inspect_err(|error| state.note_failure(error.clone()))?;
        state.has_had_gpu = true;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_is_replaced_but_a_missing_one_is_sought_only_once() {
        let none = Error::NoAdapter { detail: "none was found".to_owned() };
        for has_had_gpu in [false, true] {
            let mut state = State { has_had_gpu, ..State::default() };
            assert_eq!(state.standing_failure(), None);
            state.note_failure(none.clone());
            assert_eq!(state.standing_failure(), (!has_had_gpu).then_some(&none));
        }
    }
}

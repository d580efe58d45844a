//! Holds a device, and gets a new one when it is lost.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use web_time::Instant;

use super::{Device, Opener};
use crate::error::{Error, Result};

/// How long to go without a device after each failure but the first. Five resets of its driver
/// within a minute stop a Windows machine.
const PAUSE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct DeviceKeeper {
    opener: Box<dyn Opener>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    gpu: Option<Arc<dyn Device>>,
    has_had_gpu: bool,
    /// The last failure, and the end of the pause after it.
    failure: Option<(Error, Instant)>,
}

impl State {
    /// The last failure, unless it is time to try again. That time never comes on a machine where
    /// no device has opened: each search loads every driver, and would stall a frame.
    fn standing_failure(&self, now: Instant) -> Option<&Error> {
        let (error, pause_end) = self.failure.as_ref()?;
        (!self.has_had_gpu || now < *pause_end).then_some(error)
    }

    fn note_failure(&mut self, error: Error, now: Instant) {
        let pause = if self.failure.is_some() { PAUSE } else { Duration::ZERO };
        self.failure = Some((error, now + pause));
    }
}

impl DeviceKeeper {
    pub fn new(opener: impl Opener + 'static) -> Self {
        Self { opener: Box::new(opener), state: Mutex::default() }
    }

    /// The device, if one is open.
    pub fn current(&self) -> Option<Arc<dyn Device>> {
        self.state().gpu.clone()
    }

    /// The device, opened if need be. If `patient`, repeated failures are not retried at once.
    pub fn get(&self, patient: bool) -> Result<Arc<dyn Device>> {
        let mut state = self.state();
        if let Some(gpu) = &state.gpu {
            return Ok(Arc::clone(gpu));
        }
        if patient && let Some(error) = state.standing_failure(Instant::now()) {
            return Err(error.clone());
        }
        let gpu = self
            .opener
            .open()
            .inspect_err(|error| state.note_failure(error.clone(), Instant::now()))?;
        state.has_had_gpu = true;
        Ok(Arc::clone(state.gpu.insert(gpu)))
    }

    /// Lets go of `gpu`, unless it has already been replaced.
    pub fn retire(&self, gpu: &Arc<dyn Device>, error: Error) {
        let mut state = self.state();
        if state.gpu.take_if(|current| Arc::ptr_eq(current, gpu)).is_some() {
            state.note_failure(error, Instant::now());
        }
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
        let (none, now) =
            (Error::NoAdapter { detail: "none was found".to_owned() }, Instant::now());
        for has_had_gpu in [false, true] {
            let mut state = State { has_had_gpu, ..State::default() };
            assert_eq!(state.standing_failure(now), None);
            state.note_failure(none.clone(), now);
            assert_eq!(state.standing_failure(now), (!has_had_gpu).then_some(&none));
        }
    }

    #[test]
    fn each_loss_after_the_first_is_followed_by_a_minute_without_a_device() {
        let (lost, start) =
            (Error::DeviceFailed { detail: "it was lost".to_owned() }, Instant::now());
        let mut state = State { has_had_gpu: true, ..State::default() };
        let mut opened = Vec::new();
        for second in 0..200 {
            let now = start + Duration::from_secs(second);
            if state.standing_failure(now).is_none() {
                opened.push(second);
                state.note_failure(lost.clone(), now);
            }
        }
        assert_eq!(opened, [0, 1, 61, 121, 181]);
    }
}

//! Turns wgpu's ways of failing into a `Result`.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{scopes, wgpu};
use crate::error::{Error, Result};

/// Runs `work` inside error scopes, which belong to this thread and leave the host's handler alone.
///
/// wgpu also panics when a driver loses the device during some calls, so panics are caught too.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    match scopes::around(device, || catch_unwind(AssertUnwindSafe(work))) {
        Ok(outcome) => outcome.unwrap_or_else(|panic| Err(failed(panic_message(&*panic)))),
        Err(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory {}),
        Err(error) => Err(failed(error)),
    }
}

pub fn failed(detail: impl ToString) -> Error {
    let words: Vec<String> = detail.to_string().split_whitespace().map(String::from).collect();
    Error::DeviceFailed { detail: words.join(" ") }
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or("wgpu panicked")
}

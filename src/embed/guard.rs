//! Turns wgpu's ways of failing into a `Result`.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use futures::FutureExt;

use super::wgpu::{self, ErrorFilter};
use crate::error::{Error, Result};

/// Runs `work` inside error scopes, which belong to this thread and leave the host's handler alone.
///
/// wgpu also panics when a driver loses the device during some calls, so panics are caught too.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    let outcome = catch_unwind(AssertUnwindSafe(work));
    // Out of memory comes off first, and is the cause of any validation error that follows it.
    let mut first_error = None;
    for scope in scopes.into_iter().rev() {
        first_error = first_error.or(scope.pop().now_or_never().flatten());
    }
    match first_error {
        Some(wgpu::Error::OutOfMemory { .. }) => Err(Error::OutOfMemory {}),
        Some(error) => Err(failed(error)),
        None => outcome.unwrap_or_else(|panic| Err(failed(panic_message(&*panic)))),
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

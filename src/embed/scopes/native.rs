//! Error scopes where their verdict is ready as soon as they are popped.

use futures::FutureExt;

use super::wgpu::{Device, Error, ErrorFilter};

/// What `work` gives, or the first error that it raised.
pub fn around<T>(device: &Device, work: impl FnOnce() -> T) -> Result<T, Error> {
    let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    let outcome = work();
    // Out of memory comes off first, and is the cause of any validation error that follows it.
    let mut first_error = None;
    for scope in scopes.into_iter().rev() {
        first_error = first_error.or(scope.pop().now_or_never().flatten());
    }
    first_error.map_or(Ok(outcome), Err)
}

//! Error scopes in a browser, which gives its verdict only after the call has returned.
//!
//! Each verdict is kept until it arrives, and an error then fails the next call on its device.

use std::cell::RefCell;
use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::wgpu::{Device, Error, ErrorFilter};

thread_local! {
    static VERDICTS: RefCell<Verdicts> = RefCell::default();
}

#[derive(Default)]
struct Verdicts {
    /// Oldest first, which is the order in which they arrive.
    awaited: VecDeque<(Device, LocalBoxFuture<'static, Option<Error>>)>,
    /// Each device's first since it was last asked. Later ones follow from that.
    errors: Vec<(Device, Error)>,
}

/// What `work` gives. If an earlier call has turned out to fail, its error, and `work` is not run.
pub fn around<T>(device: &Device, work: impl FnOnce() -> T) -> Result<T, Error> {
    if let Some(error) = VERDICTS.with_borrow_mut(|verdicts| verdicts.take_error(device)) {
        return Err(error);
    }
    // Internal errors are left to the host's handler, since wgpu 30 panics on popping one here.
    let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory]
        .map(|filter| device.push_error_scope(filter));
    let outcome = work();
    let verdicts = scopes.into_iter().rev().map(|it| (device.clone(), it.pop().boxed_local()));
    VERDICTS.with_borrow_mut(|it| it.awaited.extend(verdicts));
    Ok(outcome)
}

impl Verdicts {
    fn take_error(&mut self, device: &Device) -> Option<Error> {
        while let Some(verdict) = self.awaited.front_mut().and_then(|(_, it)| it.now_or_never()) {
            let (owner, _) = self.awaited.pop_front()?;
            if let Some(error) = verdict
                && self.errors.iter().all(|(other, _)| *other != owner)
            {
                self.errors.push((owner, error));
            }
        }
        let index = self.errors.iter().position(|(owner, _)| owner == device)?;
        // The verdicts that are still to come are on work that was built on this failure.
        self.awaited.retain(|(owner, _)| owner != device);
        Some(self.errors.swap_remove(index).1)
    }
}

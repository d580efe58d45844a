//! How work that may be cancelled looks at its token.

use crate::CancelToken;

/// What work returns that has stopped half done.
#[derive(Debug, thiserror::Error)]
#[error("the work was cancelled before it was done")]
pub struct Cancelled;

/// A token, or none for work that always runs to its end.
#[derive(Clone, Copy, Debug)]
pub struct Stop<'a>(Option<&'a CancelToken>);

impl<'a> Stop<'a> {
    pub fn on(token: &'a CancelToken) -> Self {
        Self(Some(token))
    }

    pub fn check(self) -> Result<(), Cancelled> {
        if self.0.is_some_and(CancelToken::poll) { Err(Cancelled) } else { Ok(()) }
    }
}

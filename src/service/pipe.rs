//! A stream of requests, answered in order, in bounded memory.

use std::collections::VecDeque;
use std::iter::Fuse;

use futures::FutureExt;

use super::{Request, Response, Service};
use crate::engine::Cast;
use crate::error::Result;

pub struct Pipe<I, T> {
    service: Service,
    requests: Fuse<I>,
    /// Responses not yet handed over, with the bytes of each. The queue cannot bound these, since
    /// it stops counting a request once that is answered.
    window: VecDeque<(Response<T>, usize)>,
    bytes: usize,
}

impl<I: Iterator, T> Pipe<I, T> {
    pub fn new(service: Service, requests: I) -> Self {
        Self { service, requests: requests.fuse(), window: VecDeque::new(), bytes: 0 }
    }
}

impl<I: Iterator<Item = Request<T>>, T> Iterator for Pipe<I, T> {
    type Item = Result<Cast<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        // A quarter of the queue, so that a pipe leaves room for other callers.
        let limit = self.service.running.queue.limits.share() / 2;
        let mut ready = None;
        while self.bytes < limit || self.window.is_empty() {
            // Results that are ready go first, since the source may be slow to give more.
            ready = self.window.front_mut().and_then(|(response, _)| response.now_or_never());
            if ready.is_some() {
                break;
            }
            let Some(request) = self.requests.next() else { break };
            let bytes = request.work.bytes();
            self.bytes = self.bytes.saturating_add(bytes);
            self.window.push_back((self.service.cast(request), bytes));
        }
        let (response, bytes) = self.window.pop_front()?;
        self.bytes = self.bytes.saturating_sub(bytes);
        Some(ready.unwrap_or_else(|| response.wait()))
    }
}

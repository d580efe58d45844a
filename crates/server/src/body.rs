//! A request's body, read within the limits.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use bytemuck::Pod;
use http_body_util::BodyExt;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::flags::Limits;
use crate::problem::{Problem, Result};
use crate::queue::Permit;

/// Once the server is stopping, a request that is still arriving has this long.
pub const GRACE: Duration = Duration::from_secs(5);
/// The largest place that a body has before it arrives, so that a promise alone holds little.
const TRUSTED_BYTES: usize = 8 << 20;
/// A body of up to so many bytes is parsed at once, by one of few threads, so its growth needs no place.
pub const SMALL_BYTES: usize = 32 << 10;

/// How to read one body.
pub struct Reading<'a> {
    pub limits: &'a Limits,
    pub stopping: &'a CancellationToken,
    /// The memory that the request will take for each byte of its body.
    pub growth: usize,
    /// Refuses a length that is past some further limit.
    pub check: &'a (dyn Fn(usize) -> Result<()> + Sync),
}

impl Reading<'_> {
    /// Gives the items, of which the last may be cut short, and the number of bytes.
    pub async fn read<T: Pod>(&self, body: Body, permit: &Permit) -> Result<(Vec<T>, usize)> {
        let stopped = async {
            self.stopping.cancelled().await;
            sleep(GRACE).await;
        };
        let too_slow = |_| {
            let (seconds, status) = (self.limits.max_send_seconds, StatusCode::REQUEST_TIMEOUT);
            Problem::new(status, format!("the body took over {seconds} s; send less at once"))
        };
        tokio::select! {
            biased;
            read = timeout(self.limits.send_time(), self.collect(body, permit)) => read.map_err(too_slow)?,
            () = stopped => Err(Problem::unavailable("the server is stopping; try again")),
        }
    }

    async fn collect<T: Pod>(&self, mut body: Body, permit: &Permit) -> Result<(Vec<T>, usize)> {
        let promised = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        self.check_length(promised)?;
        permit.promise(self.place_for(promised).min(TRUSTED_BYTES))?;
        let (mut items, mut len) = (Vec::new(), 0);
        while let Some(frame) = body.frame().await {
            let cut = |_| Problem::bad_input("the body was cut short or garbled; send it again");
            let Ok(data) = frame.map_err(cut)?.into_data() else { continue };
            let end = len + data.len();
            self.check_length(end)?;
            permit.receive(data.len(), self.place_for(end))?;
            if end > size_of::<T>() * items.capacity() {
                // Memory is promised only in step with what has come, and is not taken until it is written.
                let bytes =
                    if end <= promised { promised.min(end.saturating_mul(16)) } else { 2 * end };
                let more = bytes.div_ceil(size_of::<T>()) - items.len();
                items
                    .try_reserve_exact(more)
                    .map_err(|_| Problem::unavailable("out of memory; send less at once"))?;
            }
            items.resize(end.div_ceil(size_of::<T>()), T::zeroed());
            bytemuck::cast_slice_mut(&mut items)[len..end].copy_from_slice(&data);
            len = end;
        }
        permit.resize(self.place_for(len)).map(|()| (items, len))
    }

    fn place_for(&self, bytes: usize) -> usize {
        if bytes <= SMALL_BYTES { bytes } else { bytes.saturating_mul(self.growth) }
    }

    fn check_length(&self, bytes: usize) -> Result<()> {
        let limit = self.limits.max_body_bytes;
        if bytes > limit {
            let remedy = "send less at once, or raise --max-body-bytes";
            return Err(Problem::too_large(format!("the body has over {limit} bytes; {remedy}")));
        }
        (self.check)(bytes)
    }
}

//! Opening a browser's device, and awaiting it. Twin of `device.rs` and `blocking.rs`.

use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{MaybeDone, maybe_done};

use super::opening::describe;
use super::{Gpu, Ticket};
use crate::adapter::Wanted;
use crate::cancel::CancelToken;
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, MapMode};
use crate::error::{Error, Result};

/// WebGPU does not number them. A submission has ended once its buffers are mapped.
#[derive(Debug)]
pub struct Submission;

impl Gpu {
    pub async fn request(wanted: &Wanted, on_loss: impl Fn() + Send + 'static) -> Result<Self> {
        let lacking = |detail: &str| Error::NoAdapter { detail: detail.to_owned() };
        // wgpu panics where there is no `navigator.gpu`.
        if !wgpu::util::is_browser_webgpu_supported().await {
            return Err(lacking("WebGPU is not available here"));
        }
        let mut options = wgpu::InstanceDescriptor::new_without_display_handle();
        options.backends = wgpu::Backends::BROWSER_WEBGPU;
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let wish = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = wgpu::Instance::new(options).request_adapter(&wish).await;
        let adapter = adapter.map_err(|_| lacking("WebGPU offers no adapter"))?;
        let description = describe(&adapter.get_info());
        if !wanted.allows(&description) {
            return Err(lacking("WebGPU offers only a software adapter"));
        }
        let gpu =
            Self::open_on(&adapter, description, adapter.limits()).await.map_err(|error| {
                log::warn!("{error}");
                lacking("WebGPU would not open a device")
            })?;
        gpu.device.set_device_lost_callback(move |_, _| on_loss());
        Ok(gpu)
    }

    pub(super) fn send(&self, encoder: wgpu::CommandEncoder) -> Result<Submission> {
        self.queue.submit([encoder.finish()]);
        Ok(Submission)
    }

    pub(super) fn wait_for(&self, _: Option<Submission>) -> Result<()> {
        Ok(())
    }
}

impl Ticket {
    /// The page runs meanwhile, so the time does not count against a `token`.
    pub(super) async fn arrived(mut self, token: Option<&CancelToken>) -> Self {
        // It needs no timeout: a browser loses a device that hangs, which ends the wait.
        for word in &mut self.mapping.0 {
            word.await;
        }
        token.into_iter().for_each(CancelToken::rewind);
        self
    }
}

/// Word from a slot's staging buffers that they are mapped.
#[derive(Debug)]
pub struct Mapping(Vec<MaybeDone<oneshot::Receiver<bool>>>);

impl Mapping {
    pub fn start(buffers: &[(&wgpu::Buffer, MapMode)]) -> Self {
        let start = |&(buffer, mode): &(&wgpu::Buffer, MapMode)| {
            let (sender, receiver) = oneshot::channel();
            buffer.map_async(mode, .., move |mapped| _ = sender.send(mapped.is_ok()));
            maybe_done(receiver)
        };
        Self(buffers.iter().map(start).collect())
    }

    /// It must have [arrived](Ticket::arrived).
    pub fn wait(self, _: Duration) -> Result<()> {
        let are_mapped = self.0.iter().all(|it| matches!(it, MaybeDone::Done(Ok(true))));
        if are_mapped { Ok(()) } else { Err(failed("it was lost")) }
    }
}

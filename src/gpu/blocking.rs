//! Waiting for a native device. Twin of `browser.rs`.

use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::{Gpu, TIMEOUT};
use crate::embed::guard::{failed, guarded};
use crate::embed::wgpu::{self, MapMode};
use crate::error::Result;

pub type Submission = wgpu::SubmissionIndex;

impl Gpu {
    pub(super) fn send(&self, encoder: wgpu::CommandEncoder) -> Result<Submission> {
        self.queue.submit([encoder.finish()]).ok_or_else(|| failed("it was lost"))
    }

    /// Waits for one submission, or for all, while other threads go on submitting.
    pub(super) fn wait_for(&self, submission: Option<Submission>) -> Result<()> {
        let has_ended = |timeout: Duration| {
            let (submission_index, timeout) = (submission.clone(), Some(timeout));
            match self.device.poll(wgpu::PollType::Wait { submission_index, timeout }) {
                Ok(_) => Ok(true),
                Err(wgpu::PollError::Timeout) => Ok(false),
                Err(error) => Err(failed(error)),
            }
        };
        let start = Instant::now();
        while start.elapsed() < TIMEOUT && !self.is_hung.load(Ordering::Relaxed) {
            // GL has one context, and a thread that waits 6 s for another's call panics. So there
            // a look at the fence takes its turn, and the waiting is done between looks.
            let ended = match self.adapter.api.as_str() {
                "gl" => self.with_device(|_| has_ended(Duration::ZERO))?,
                _ => guarded(&self.device, || has_ended(TIMEOUT))?,
            };
            if ended {
                return Ok(());
            }
            std::thread::sleep((start.elapsed() / 16).min(Duration::from_millis(1)));
        }
        Err(self.give_up())
    }
}

/// Word from a slot's staging buffers that they are mapped.
#[derive(Debug)]
pub struct Mapping {
    receiver: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
    buffers: usize,
}

impl Mapping {
    pub fn start(buffers: &[(&wgpu::Buffer, MapMode)]) -> Self {
        let (sender, receiver) = mpsc::channel();
        for &(buffer, mode) in buffers {
            let sender = sender.clone();
            buffer.map_async(mode, .., move |mapped| drop(sender.send(mapped)));
        }
        Self { receiver, buffers: buffers.len() }
    }

    /// A poll may return before its callbacks have run, so they are waited for as well.
    pub fn wait(self, timeout: Duration) -> Result<()> {
        (0..self.buffers).try_for_each(|_| {
            self.receiver.recv_timeout(timeout).map_err(failed)?.map_err(|_| failed("it was lost"))
        })
    }
}

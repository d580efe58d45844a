//! Uploads that take their place in an encoder's order.
//!
//! `Queue::write_buffer` would run before every command of the next submit, so two casts recorded
//! together would both see the second one's parameters. wgpu's `StagingBelt` panics once the device
//! is lost, and keeps a scene's first, large upload for ever.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::buffers;
use super::guard::{failed, guarded};
use super::wgpu::{self, BufferUsages};
use crate::error::Result;

const SMALLEST: u64 = 256;
/// A larger buffer is kept only while such uploads go on, as they do for a mesh that deforms.
pub const LARGE: u64 = 1 << 20;
/// The most bytes of idle buffers, while large uploads go on and otherwise.
const STREAMING_BUDGET: u64 = 64 << 20;
const BUDGET: u64 = 4 << 20;

/// Mapped buffers that return by themselves once the device has read them.
#[derive(Debug)]
pub struct StagingPool {
    device: wgpu::Device,
    idle: Arc<Mutex<Idle>>,
    /// Whether each of the last 32 rounds had a large upload. The lowest bit is this round's.
    large_rounds: u32,
}

#[derive(Debug, Default)]
struct Idle {
    /// The one that has waited longest is first.
    buffers: VecDeque<wgpu::Buffer>,
    bytes: u64,
    is_streaming: bool,
}

impl Idle {
    fn take(&mut self, fits: impl Fn(u64) -> bool) -> Option<wgpu::Buffer> {
        let index = self.buffers.iter().rposition(|buffer| fits(buffer.size()))?;
        self.buffers.remove(index).inspect(|buffer| self.bytes -= buffer.size())
    }

    fn put(&mut self, buffer: wgpu::Buffer) {
        if buffer.size() <= LARGE || self.is_streaming {
            self.bytes += buffer.size();
            self.buffers.push_back(buffer);
            self.trim();
        }
    }

    fn set_streaming(&mut self, is_streaming: bool) {
        if std::mem::replace(&mut self.is_streaming, is_streaming) && !is_streaming {
            while self.take(|size| size > LARGE).is_some() {}
            self.trim();
        }
    }

    fn trim(&mut self) {
        while self.bytes > if self.is_streaming { STREAMING_BUDGET } else { BUDGET } {
            self.bytes -= self.buffers.pop_front().map_or(self.bytes, |buffer| buffer.size());
        }
    }
}

fn lock(idle: &Mutex<Idle>) -> MutexGuard<'_, Idle> {
    idle.lock().unwrap_or_else(PoisonError::into_inner)
}

impl StagingPool {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), idle: Arc::default(), large_rounds: 0 }
    }

    /// Begins the uploads of another update, of which a frame may have several.
    pub fn next_round(&mut self) {
        self.large_rounds <<= 1;
        lock(&self.idle).set_streaming(self.is_streaming());
    }

    /// Loading a scene or two is not yet a habit.
    fn is_streaming(&self) -> bool {
        self.large_rounds.count_ones() > 2
    }

    /// A buffer holding `parts` end to end, for `encoder` alone to copy from.
    pub fn stage(
        &mut self,
        encoder: &wgpu::CommandEncoder,
        parts: &[&[u8]],
    ) -> Result<wgpu::Buffer> {
        let needed: u64 = parts.iter().map(|part| part.len() as u64).sum();
        let class = needed.next_power_of_two().max(SMALLEST);
        self.large_rounds |= u32::from(class > LARGE);
        let keep = class <= LARGE || self.is_streaming();

        let buffer = guarded(&self.device, || {
            let buffer = self.take(needed, if keep { class } else { needed });
            let mut view = buffer.get_mapped_range_mut(..needed).map_err(failed)?;
            let mut offset = 0;
            for part in parts {
                view.slice(offset..offset + part.len()).copy_from_slice(part);
                offset += part.len();
            }
            drop(view);
            buffer.unmap();
            Ok(buffer)
        })?;
        if keep {
            let (idle, returning) = (Arc::clone(&self.idle), buffer.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                if mapped.is_ok() {
                    lock(&idle).put(returning);
                }
            });
        }
        Ok(buffer)
    }

    /// A mapped buffer of about `size` bytes, and at least `needed`.
    fn take(&self, needed: u64, size: u64) -> wgpu::Buffer {
        if let Some(buffer) = lock(&self.idle).take(|found| (needed..=size).contains(&found)) {
            return buffer;
        }
        let size = size.min(self.device.limits().max_buffer_size & !3);
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        buffers::create(&self.device, "planecast staging", size, usage)
    }
}

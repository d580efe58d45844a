//! Uploads that take their place in an encoder's order.
//!
//! `Queue::write_buffer` would run before every command of the next submit, so two casts recorded
//! together would both see the second one's parameters. wgpu's `StagingBelt` panics once the device
//! is lost, and keeps a scene's first, large upload for ever.

use std::sync::{Arc, Mutex, PoisonError};

use super::buffers;
use super::guard::{failed, guarded};
use super::wgpu::{self, BufferUsages};
use crate::error::Result;

const SMALLEST: u64 = 256;
/// A larger buffer is kept only if its size is asked for a second time.
const ALWAYS_KEPT: u64 = 1 << 20;

/// Mapped buffers that return by themselves once the device has read them.
#[derive(Debug)]
pub struct StagingPool {
    device: wgpu::Device,
    free: Arc<Mutex<Vec<wgpu::Buffer>>>,
    /// The powers of two that have been asked for.
    sizes_seen: u64,
}

impl StagingPool {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), free: Arc::default(), sizes_seen: 0 }
    }

    /// A buffer holding `parts` end to end, for `encoder` alone to copy from.
    pub fn stage(
        &mut self,
        encoder: &wgpu::CommandEncoder,
        parts: &[&[u8]],
    ) -> Result<wgpu::Buffer> {
        let needed: u64 = parts.iter().map(|part| part.len() as u64).sum();
        let class = needed.next_power_of_two().max(SMALLEST);
        let keep = class <= ALWAYS_KEPT || self.sizes_seen & class != 0;
        self.sizes_seen |= class;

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
            let (free, returning) = (Arc::clone(&self.free), buffer.clone());
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Write, .., move |mapped| {
                if mapped.is_ok() {
                    free.lock().unwrap_or_else(PoisonError::into_inner).push(returning);
                }
            });
        }
        Ok(buffer)
    }

    /// A mapped buffer of about `size` bytes, and at least `needed`.
    fn take(&self, needed: u64, size: u64) -> wgpu::Buffer {
        let mut free = self.free.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(index) = free.iter().position(|buffer| (needed..=size).contains(&buffer.size()))
        {
            return free.swap_remove(index);
        }
        drop(free);
        let size = size.min(self.device.limits().max_buffer_size & !3);
        let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
        buffers::create(&self.device, "planecast staging", size, usage)
    }
}

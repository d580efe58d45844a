//! A ring of buffers that carries results to the host without making it wait.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::embed::buffers::{self, check_fits, check_usage};
use super::embed::guard::{failed, guarded};
use super::embed::staging::StagingPool;
use super::wgpu::{self, BufferSlice, BufferUsages};
use crate::error::{Flaw, Result};

const SERIAL_SIZE: u64 = size_of::<u64>() as u64;

/// Brings items of type `T` from a buffer to the host, a frame or two later and without a stall.
///
/// Each copy carries a `Frame`, which comes back with its items: a frame's number, or whatever is
/// needed to make sense of them later, such as the ray that was cast. Copies arrive during the
/// host's own `Queue::submit` or `Device::poll`; the ring calls neither.
#[derive(Debug)]
pub struct Readback<T, Frame = u64> {
    device: wgpu::Device,
    staging: StagingPool,
    depth: usize,
    /// Oldest first.
    copies: VecDeque<Transfer<Frame>>,
    idle: Vec<wgpu::Buffer>,
    last_serial: u64,
    items: PhantomData<fn() -> T>,
}

#[derive(Debug)]
struct Transfer<Frame> {
    frame: Frame,
    /// The serial number, then the items.
    buffer: wgpu::Buffer,
    size: u64,
    /// After a failed submit, mapping still succeeds and shows an older copy. This tells them apart.
    serial: u64,
    outcome: Arc<OnceLock<Outcome>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Outcome {
    Mapped,
    Failed,
    EncoderDropped,
}

impl<T: Pod, Frame> Readback<T, Frame> {
    /// A ring with room for `depth` copies that are recorded but not yet received. One more than
    /// the frames in flight is enough for a copy in every frame, if each frame receives first.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if `depth` is 0, or `T` has no size.
    pub fn new(device: &wgpu::Device, depth: usize) -> Result<Self> {
        if depth == 0 {
            return Err(Flaw::new("depth", "is 0; use 1 or more").of("readback"));
        }
        if size_of::<T>() == 0 {
            return Err(Flaw::new("T", "has no size; use the type of the results").of("readback"));
        }
        Ok(Self {
            device: device.clone(),
            staging: StagingPool::new(device),
            depth,
            copies: VecDeque::new(),
            idle: Vec::new(),
            last_serial: 0,
            items: PhantomData,
        })
    }

    /// Records a copy of `source` as it is at this point in the encoder, and returns `true`.
    ///
    /// If the ring is full, it records nothing and returns `false`. If the encoder is dropped, the
    /// copy never arrives and its place is free again.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) unless `source` has `COPY_SRC` usage, holds whole
    /// items, and starts and ends at multiples of 4; [`Error::TooLarge`](crate::Error::TooLarge),
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory) or
    /// [`Error::DeviceFailed`](crate::Error::DeviceFailed) from the device. Nothing is recorded.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: BufferSlice<'_>,
        frame: Frame,
    ) -> Result<bool> {
        check_source::<T>(source).map_err(|flaw| flaw.of("readback"))?;
        self.reclaim_dropped();
        if self.copies.len() == self.depth {
            return Ok(false);
        }
        let (size, serial) = (SERIAL_SIZE + source.size(), self.last_serial + 1);
        let buffer = self.take_buffer(size)?;
        let staged = self.staging.stage(encoder, &[&serial.to_le_bytes()])?;
        self.last_serial = serial;

        encoder.copy_buffer_to_buffer(&staged, 0, &buffer, 0, SERIAL_SIZE);
        let (from, offset) = (source.buffer(), source.offset());
        encoder.copy_buffer_to_buffer(from, offset, &buffer, SERIAL_SIZE, source.size());
        let outcome = Arc::default();
        let messenger = Messenger(Arc::clone(&outcome));
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..size, move |mapped| {
            messenger.tell(if mapped.is_ok() { Outcome::Mapped } else { Outcome::Failed });
        });
        self.copies.push_back(Transfer { frame, buffer, size, serial, outcome });
        Ok(true)
    }

    /// The oldest copy, with its frame, if it has arrived. Call it until it gives `None`.
    ///
    /// # Errors
    /// [`Error::DeviceFailed`](crate::Error::DeviceFailed) in place of a copy whose submit failed,
    /// or whose device was lost. The next call goes on to the next copy.
    pub fn receive(&mut self) -> Result<Option<(Frame, Vec<T>)>> {
        self.reclaim_dropped();
        let has_arrived = self.copies.front().is_some_and(Transfer::has_arrived);
        let Some(copy) = has_arrived.then(|| self.copies.pop_front()).flatten() else {
            return Ok(None);
        };
        if copy.outcome.get() != Some(&Outcome::Mapped) {
            return Err(failed("it was lost before the results could be read"));
        }
        let items = guarded(&self.device, || {
            let view = copy.buffer.get_mapped_range(..copy.size).map_err(failed)?;
            let (serial, bytes) = view.split_at(SERIAL_SIZE as usize);
            let is_fresh = serial == copy.serial.to_le_bytes();
            let items = is_fresh.then(|| bytemuck::pod_collect_to_vec(bytes));
            drop(view);
            copy.buffer.unmap();
            Ok(items)
        })?;
        self.idle.push(copy.buffer);
        let items =
            items.ok_or_else(|| failed("the submit that held this readback did not run"))?;
        Ok(Some((copy.frame, items)))
    }

    /// Whether copies are still to be received. A host that draws only on demand should go on
    /// submitting or polling until there are none.
    pub fn is_pending(&self) -> bool {
        self.copies.iter().any(|copy| !copy.was_dropped())
    }

    fn reclaim_dropped(&mut self) {
        self.copies.retain(|copy| {
            let dropped = copy.was_dropped();
            if dropped {
                self.idle.push(copy.buffer.clone());
            }
            !dropped
        });
    }

    fn take_buffer(&mut self, needed: u64) -> Result<wgpu::Buffer> {
        let limits = self.device.limits();
        check_fits(&limits, "the readback", needed - SERIAL_SIZE)?;
        if let Some(buffer) = self.idle.pop().filter(|buffer| buffer.size() >= needed) {
            return Ok(buffer);
        }
        // Room to spare, so that a source that grows a little in each frame seldom allocates.
        let size = (needed + needed / 4).min(limits.max_buffer_size).max(needed) & !3;
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        guarded(&self.device, || {
            Ok(buffers::create(&self.device, "planecast readback", size, usage))
        })
    }
}

impl<Frame> Transfer<Frame> {
    fn has_arrived(&self) -> bool {
        matches!(self.outcome.get(), Some(Outcome::Mapped | Outcome::Failed))
    }

    fn was_dropped(&self) -> bool {
        self.outcome.get() == Some(&Outcome::EncoderDropped)
    }
}

fn check_source<T>(source: BufferSlice<'_>) -> Result<(), Flaw> {
    let (offset, size, item) = (source.offset(), source.size(), size_of::<T>() as u64);
    let problem = if !size.is_multiple_of(item) {
        format!("has {size} bytes; slice it to a multiple of {item}")
    } else if !offset.is_multiple_of(4) || !size.is_multiple_of(4) {
        format!("covers bytes {offset}..{}; start and end at multiples of 4", offset + size)
    } else {
        return check_usage("source", source.buffer(), BufferUsages::COPY_SRC);
    };
    Err(Flaw::new("source", problem))
}

/// Travels in the encoder. If it is dropped before it has told anything, so was the encoder.
struct Messenger(Arc<OnceLock<Outcome>>);

impl Messenger {
    fn tell(&self, outcome: Outcome) {
        self.0.get_or_init(|| outcome);
    }
}

impl Drop for Messenger {
    fn drop(&mut self) {
        self.tell(Outcome::EncoderDropped);
    }
}

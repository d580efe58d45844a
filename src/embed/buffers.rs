//! Making buffers, and checking the caller's before they are bound.

use std::ops::Range;

use super::wgpu::{self, BufferSlice, BufferUsages};
use crate::error::{Error, Flaw, Result};

pub fn create(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    // A buffer that the host writes starts out ready for it.
    let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size,
        usage,
        mapped_at_creation,
    })
}

/// A buffer that is replaced when it is too small.
#[derive(Debug, Default)]
pub struct Growing(Option<wgpu::Buffer>);

impl Growing {
    pub fn at_least(&mut self, device: &wgpu::Device, size: u64) -> &wgpu::Buffer {
        self.0.take_if(|buffer| buffer.size() < size);
        self.0.get_or_insert_with(|| {
            let size = size.next_power_of_two().min(binding_limit(&device.limits()));
            create(
                device,
                "planecast scratch",
                size,
                BufferUsages::STORAGE | BufferUsages::COPY_DST,
            )
        })
    }
}

/// The most bytes that one storage binding can have.
pub fn binding_limit(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !3
}

pub fn check_fits(limits: &wgpu::Limits, what: &'static str, needed: u64) -> Result<()> {
    let limit = binding_limit(limits);
    if needed > limit { Err(Error::TooLarge { what, needed, limit }) } else { Ok(()) }
}

pub fn invalid(name: &'static str, problem: impl Into<String>) -> Error {
    Flaw::new(name, problem).of("cast")
}

pub fn check_usage(
    name: &'static str,
    buffer: &wgpu::Buffer,
    usage: BufferUsages,
) -> Result<(), Flaw> {
    if buffer.usage().contains(usage) {
        return Ok(());
    }
    let missing: Vec<&str> = (usage - buffer.usage()).iter_names().map(|(name, _)| name).collect();
    Err(Flaw::new(
        name,
        format!("is in a buffer without {} usage; create it with that", missing.join(" and ")),
    ))
}

/// Part of a caller's buffer that is fit to be bound as storage.
#[derive(Clone, Copy)]
pub struct Storage<'a> {
    name: &'static str,
    buffer: &'a wgpu::Buffer,
    offset: u64,
    size: u64,
}

impl<'a> Storage<'a> {
    /// The first `size` bytes of `slice`.
    pub fn new(
        limits: &wgpu::Limits,
        name: &'static str,
        slice: BufferSlice<'a>,
        size: u64,
    ) -> Result<Self> {
        let (buffer, offset) = (slice.buffer(), slice.offset());
        check_usage(name, buffer, BufferUsages::STORAGE).map_err(|flaw| flaw.of("cast"))?;
        let alignment = limits.min_storage_buffer_offset_alignment;
        if !offset.is_multiple_of(alignment.into()) {
            let problem = format!("starts at byte {offset}; use a multiple of {alignment}");
            return Err(invalid(name, problem));
        }
        if slice.size() < size {
            let problem =
                format!("has {} bytes, but these rays need {size}; enlarge it", slice.size());
            return Err(invalid(name, problem));
        }
        check_fits(limits, name, size)?;
        Ok(Self { name, buffer, offset, size })
    }

    pub fn whole(buffer: &'a wgpu::Buffer) -> Self {
        Self::part("buffer", buffer, 0..buffer.size())
    }

    /// Bytes that need no checks.
    pub fn part(name: &'static str, buffer: &'a wgpu::Buffer, bytes: Range<u64>) -> Self {
        Self { name, buffer, offset: bytes.start, size: bytes.end - bytes.start }
    }

    /// wgpu tracks whole buffers, so a dispatch cannot read one part and write another.
    pub fn check_not_read_as(&self, input: &Self) -> Result<()> {
        if self.buffer != input.buffer {
            return Ok(());
        }
        Err(invalid(
            self.name,
            format!("is in the same buffer as `{}`; use two buffers", input.name),
        ))
    }

    pub fn check_apart_from(&self, other: &Self) -> Result<()> {
        let apart =
            self.offset + self.size <= other.offset || other.offset + other.size <= self.offset;
        if apart || self.buffer != other.buffer {
            return Ok(());
        }
        Err(invalid(self.name, format!("overlaps `{}`; give each its own bytes", other.name)))
    }

    pub fn resource(&self) -> wgpu::BindingResource<'a> {
        let (buffer, offset, size) = (self.buffer, self.offset, wgpu::BufferSize::new(self.size));
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
    }
}

/// Binds `buffers` at 0, 1, 2 and so on, with a gap for each `None`.
pub fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    buffers: impl IntoIterator<Item = Option<Storage<'a>>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(buffers)
        .filter_map(|(binding, it)| {
            Some(wgpu::BindGroupEntry { binding, resource: it?.resource() })
        })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("planecast"),
        layout,
        entries: &entries,
    })
}

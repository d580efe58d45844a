//! One of a scene's buffers on a device. If it is too large for one binding, it has two parts.

use super::buffers::{self, Storage};
use super::guard::guarded;
use super::wgpu::{self, BufferUsages, CommandEncoder};
use crate::error::Result;

#[derive(Debug, Default)]
pub struct PartedBuffer(Vec<wgpu::Buffer>);

impl PartedBuffer {
    pub fn new(device: &wgpu::Device, size: u64, part_size: u64) -> Result<Self> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        let part = |index: u64| {
            buffers::create(
                device,
                "planecast scene",
                part_size.min(size - index * part_size),
                usage,
            )
        };
        guarded(device, || Ok(Self((0..size.div_ceil(part_size)).map(part).collect())))
    }

    pub fn size(&self) -> u64 {
        self.0.iter().map(wgpu::Buffer::size).sum()
    }

    pub fn is_split(&self) -> bool {
        self.0.len() > 1
    }

    /// The first part, and the last, which may be the same.
    pub fn ends(&self) -> [Storage<'_>; 2] {
        [0, self.0.len() - 1].map(|part| Storage::whole(&self.0[part]))
    }

    /// Records a copy of `len` bytes, from an offset in `source` to one in this buffer.
    pub fn copy_from(
        &self,
        encoder: &mut CommandEncoder,
        source: &Self,
        from: u64,
        to: u64,
        len: u64,
    ) {
        let mut done = 0;
        while done < len {
            let ((source, from), (target, to)) =
                (source.locate(from + done), self.locate(to + done));
            let run = (len - done).min(source.size() - from).min(target.size() - to);
            encoder.copy_buffer_to_buffer(source, from, target, to, run);
            done += run;
        }
    }

    /// The part that holds a byte, and where in it that is.
    fn locate(&self, offset: u64) -> (&wgpu::Buffer, u64) {
        let part_size = self.0[0].size();
        (&self.0[(offset / part_size) as usize], offset % part_size)
    }
}

impl From<wgpu::Buffer> for PartedBuffer {
    fn from(buffer: wgpu::Buffer) -> Self {
        Self(vec![buffer])
    }
}

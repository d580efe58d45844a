//! Reads the device's own clock.

use std::time::Duration;

use crate::embed::buffers;
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, BufferUsages, QUERY_RESOLVE_BUFFER_ALIGNMENT as STRIDE};
use crate::error::Result;
use crate::gpu::slot::Mapping;
use crate::gpu::{Gpu, TIMEOUT};

/// A pair of timestamps for each part of a job.
#[derive(Debug)]
pub struct Timer {
    queries: Vec<wgpu::QuerySet>,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Timer {
    /// `None` if the adapter has no timestamp queries.
    pub fn new(gpu: &Gpu, parts: usize) -> Option<Self> {
        let label = "planecast timestamps";
        let buffer = |usage| buffers::create(&gpu.device, label, parts as u64 * STRIDE, usage);
        let pair = wgpu::QuerySetDescriptor {
            label: Some(label),
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: (0..parts).map(|_| gpu.device.create_query_set(&pair)).collect(),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        })
    }

    pub fn queries(&self) -> &[wgpu::QuerySet] {
        &self.queries
    }

    /// The time from the first part's beginning to the last part's end, once all have run.
    pub fn read(&self, gpu: &Gpu) -> Result<Duration> {
        gpu.submit_commands(|encoder| {
            for (part, queries) in (0..).zip(&self.queries) {
                encoder.resolve_query_set(queries, 0..2, &self.resolved, part * STRIDE);
            }
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, None);
        })?;
        let mapping = Mapping::start(&[(&self.readback, wgpu::MapMode::Read)]);
        gpu.wait_until_idle()?;
        mapping.wait(TIMEOUT)?;

        let view = self.readback.get_mapped_range(..).map_err(failed)?;
        let (mut begin, mut end) = (u64::MAX, 0);
        for part in view.chunks(STRIDE as usize) {
            let pair: [u64; 2] = bytemuck::pod_read_unaligned(&part[..size_of::<[u64; 2]>()]);
            (begin, end) = (begin.min(pair[0]), end.max(pair[1]));
        }
        drop(view);
        self.readback.unmap();
        let ticks = end.saturating_sub(begin) as f64;
        Ok(Duration::from_nanos((ticks * f64::from(gpu.queue.get_timestamp_period())) as u64))
    }
}

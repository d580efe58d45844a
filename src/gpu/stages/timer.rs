//! Reads the device's own clock.

use std::time::Duration;

use crate::embed::buffers;
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, BufferUsages};
use crate::error::Result;
use crate::gpu::{Gpu, Mapping, TIMEOUT};

/// A pair of timestamps for each part of a job. They share one set, since Metal allows only 32.
#[derive(Debug)]
pub struct Timer {
    pub queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Timer {
    pub const MOST_PARTS: usize = wgpu::QUERY_SET_MAX_QUERIES as usize / 2;

    /// `None` if the adapter has no timestamp queries.
    pub fn new(gpu: &Gpu, parts: usize) -> Option<Self> {
        let (label, count) = ("planecast timestamps", 2 * parts as u32);
        let size = u64::from(count * wgpu::QUERY_SIZE);
        let buffer = |usage| buffers::create(&gpu.device, label, size, usage);
        let set =
            wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Timestamp, count };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: gpu.device.create_query_set(&set),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        })
    }

    /// The time from the first part's beginning to the last part's end, once all have run.
    pub fn read(&self, gpu: &Gpu) -> Result<Duration> {
        let mapping = gpu.with_device(|_| {
            gpu.submit_commands(|encoder| {
                encoder.resolve_query_set(
                    &self.queries,
                    0..self.queries.count(),
                    &self.resolved,
                    0,
                );
                encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, None);
            })?;
            Ok(Mapping::start(&[(&self.readback, wgpu::MapMode::Read)]))
        })?;
        gpu.wait_until_idle()?;
        mapping.wait(TIMEOUT)?;

        let times: Vec<u64> = gpu.with_device(|_| {
            let times =
                bytemuck::pod_collect_to_vec(&self.readback.get_mapped_range(..).map_err(failed)?);
            self.readback.unmap();
            Ok(times)
        })?;
        let ticks =
            times.iter().max().zip(times.iter().min()).map_or(0, |(end, begin)| end - begin);
        let period = f64::from(gpu.queue.get_timestamp_period());
        Ok(Duration::from_nanos((ticks as f64 * period) as u64))
    }
}

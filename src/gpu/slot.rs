//! The four buffers that one submission passes through.

use std::ops::Range;

use bytemuck::cast_slice;

use super::Mapping;
use super::layout::{Layout, SERIAL_BYTES};
use super::upload::{copy, write_rays};
use crate::embed::buffers::{self, binding_limit};
use crate::embed::guard::failed;
use crate::embed::wgpu::{self, BufferUsages, MapMode};
use crate::error::Result;
use crate::geometry::Planes;
use crate::job::{Job, Target};
use crate::kernel::FanGrid;

const SMALLEST_BUFFER: u64 = 1 << 14;

/// When idle, `upload` is mapped and `readback` is not.
#[derive(Debug)]
pub struct Slot {
    upload: wgpu::Buffer,
    pub input: wgpu::Buffer,
    pub output: wgpu::Buffer,
    readback: wgpu::Buffer,
    /// Travels through all four buffers with the data. After a failed submit, or a failed
    /// allocation that GL does not report, mapping still succeeds and shows older results.
    pub serial: u64,
    /// The first of two queries that take the times before and after a cast.
    pub timestamps: Option<(wgpu::QuerySet, u32)>,
    /// For each job that it was last filled with, how its origins are arranged if it is a fan.
    pub fans: Vec<FanGrid>,
}

impl Slot {
    /// A slot for `layout`, and for all that `outgrown` had room for.
    pub fn new(device: &wgpu::Device, layout: &Layout, outgrown: Option<Self>) -> Self {
        let limit = binding_limit(&device.limits());
        let size = |end: u64, old: u64| {
            (end + SERIAL_BYTES).next_power_of_two().max(old).max(SMALLEST_BUFFER).min(limit)
        };
        let (old_input, old_output) =
            outgrown.map_or((0, 0), |old| (old.input.size(), old.output.size()));
        let (input, output) =
            (size(layout.input_end, old_input), size(layout.output_end, old_output));
        let on_device = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Self {
            upload: buffers::create(
                device,
                "planecast upload",
                input,
                BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
            ),
            input: buffers::create(device, "planecast input", input, on_device),
            output: buffers::create(device, "planecast output", output, on_device),
            readback: buffers::create(
                device,
                "planecast readback",
                output,
                BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            ),
            serial: 0,
            timestamps: None,
            fans: Vec::new(),
        }
    }

    pub fn fits(&self, layout: &Layout) -> bool {
        layout.input_end + SERIAL_BYTES <= self.input.size()
            && layout.output_end + SERIAL_BYTES <= self.output.size()
    }

    /// Writes the jobs' rays, planes and filters to the upload buffer.
    pub fn fill(&mut self, jobs: &[Job<'_>], layout: &Layout) -> Result<()> {
        let mut view =
            self.upload.get_mapped_range_mut(..layout.input_end + SERIAL_BYTES).map_err(failed)?;
        self.fans.clear();
        for (job, regions) in jobs.iter().zip(&layout.jobs) {
            if job.rays.is_empty() {
                self.fans.push(FanGrid::default());
                continue;
            }
            self.fans.push(write_rays(job, view.slice(indices(&regions.rays))));
            let place = view.slice(indices(&regions.operands));
            match (job.target, job.rays.filters) {
                (Target::Planes(Planes::PerRay(planes), _), _) => copy(cast_slice(planes), place),
                (_, Some(filters)) => copy(cast_slice(filters), place),
                _ => {}
            }
        }
        view.slice(layout.input_end as usize..).copy_from_slice(&self.serial.to_le_bytes());
        Ok(())
    }

    pub fn record_upload(&self, encoder: &mut wgpu::CommandEncoder, layout: &Layout) {
        self.upload.unmap();
        encoder.copy_buffer_to_buffer(
            &self.upload,
            0,
            &self.input,
            0,
            layout.input_end + SERIAL_BYTES,
        );
    }

    pub fn record_readback(&self, encoder: &mut wgpu::CommandEncoder, layout: &Layout) {
        encoder.copy_buffer_to_buffer(
            &self.input,
            layout.input_end,
            &self.output,
            layout.output_end,
            SERIAL_BYTES,
        );
        encoder.copy_buffer_to_buffer(
            &self.output,
            0,
            &self.readback,
            0,
            layout.output_end + SERIAL_BYTES,
        );
    }

    pub fn start_mapping(&self) -> Mapping {
        Mapping::start(&[(&self.upload, MapMode::Write), (&self.readback, MapMode::Read)])
    }

    pub fn start_mapping_upload(&self) -> Mapping {
        Mapping::start(&[(&self.upload, MapMode::Write)])
    }

    pub fn start_mapping_readback(&self) -> Mapping {
        Mapping::start(&[(&self.readback, MapMode::Read)])
    }

    /// The results, once mapped, if they are this submission's.
    pub fn results(&self, layout: &Layout) -> Result<wgpu::BufferView> {
        let view =
            self.readback.get_mapped_range(..layout.output_end + SERIAL_BYTES).map_err(failed)?;
        if view[layout.output_end as usize..] != self.serial.to_le_bytes() {
            return Err(failed("it returned stale results, perhaps for lack of memory"));
        }
        Ok(view)
    }

    /// Every view of the results must have been dropped.
    pub fn unmap_results(&self) {
        self.readback.unmap();
    }
}

pub fn indices(region: &Range<u64>) -> Range<usize> {
    region.start as usize..region.end as usize
}

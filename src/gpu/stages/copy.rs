//! The shaders that move a plane batch's bytes and do nothing else.

use std::fmt;
use std::ops::Range;

use crate::embed::buffers::{Storage, bind};
use crate::embed::kernels::{Compiled, workgroup_grid};
use crate::embed::wgpu;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::layout::Regions;
use crate::gpu::slot::Slot;
use crate::kernel::Binding;

const SOURCE: &str = include_str!("../../../shaders/copy.wgsl");

/// The override constants of `shaders/copy.wgsl`.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    workgroup: u32,
    width: u32,
    repeats: u32,
}

/// Hardware wants neighbouring invocations to read neighbouring bytes, and a software driver wants
/// few invocations.
const PATTERNS: [Pattern; 9] = [
    Pattern { workgroup: 64, width: 2, repeats: 4 },
    Pattern { workgroup: 256, width: 2, repeats: 4 },
    Pattern { workgroup: 64, width: 2, repeats: 1 },
    Pattern { workgroup: 256, width: 2, repeats: 1 },
    Pattern { workgroup: 64, width: 4, repeats: 1 },
    Pattern { workgroup: 256, width: 4, repeats: 1 },
    Pattern { workgroup: 256, width: 4, repeats: 4 },
    Pattern { workgroup: 64, width: 256, repeats: 1 },
    Pattern { workgroup: 256, width: 1024, repeats: 1 },
];

impl Pattern {
    fn rays_per_invocation(self) -> u32 {
        self.width.min(4) * self.repeats
    }
}

#[derive(Debug)]
pub struct CopyShader {
    pattern: Pattern,
    bindings: wgpu::BindGroupLayout,
    groups: wgpu::ComputePipeline,
    rest: wgpu::ComputePipeline,
}

impl CopyShader {
    /// Every one that the device can run.
    pub fn all(gpu: &Gpu) -> Result<Vec<Self>> {
        let limits = &gpu.limits;
        let largest =
            limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup);
        gpu.with_device(|_| {
            let program =
                Compiled::new(&gpu.device, SOURCE, &[vec![Binding::Read, Binding::Write]]);
            let compile = |pattern: Pattern| {
                let constants = [
                    ("WORKGROUP_SIZE", pattern.workgroup.into()),
                    ("WIDTH", pattern.width.into()),
                    ("REPEATS", pattern.repeats.into()),
                ];
                let entry_point = match (pattern.width, pattern.repeats) {
                    (2, 1) => "fold_pairs",
                    (2, _) => "fold_quarters",
                    _ => "fold_quads",
                };
                let options = wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    ..Default::default()
                };
                Self {
                    pattern,
                    bindings: program.groups[0].clone(),
                    groups: program.pipeline(&gpu.device, entry_point, options.clone()),
                    rest: program.pipeline(&gpu.device, "fold_rest", options),
                }
            };
            Ok(PATTERNS.into_iter().filter(|it| it.workgroup <= largest).map(compile).collect())
        })
    }

    /// The rays that are folded as one group.
    pub fn width(&self) -> usize {
        self.pattern.width as usize
    }

    pub(super) fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        slot: &Slot,
        regions: &Regions,
    ) -> Result<()> {
        let size = |region: &Range<u64>| region.end - region.start;
        let (rays, values) = (&regions.rays, &regions.values);
        let buffers = [
            Storage::new(&gpu.limits, "rays", slot.input.slice(rays.clone()), size(rays))?,
            Storage::new(&gpu.limits, "results", slot.output.slice(values.clone()), size(values))?,
        ];
        let timestamp_writes =
            slot.timestamps.as_ref().map(|(query_set, begin)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(*begin),
                end_of_pass_write_index: Some(begin + 1),
            });
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some("planecast copy"), timestamp_writes };
        let mut pass = encoder.begin_compute_pass(&descriptor);
        pass.set_bind_group(0, &bind(&gpu.device, &self.bindings, buffers.map(Some)), &[]);

        let len = (size(values) / size_of::<u32>() as u64) as u32;
        let rest = len % self.pattern.width;
        let grouped = (len - rest).div_ceil(self.pattern.rays_per_invocation());
        for (pipeline, invocations) in [(&self.groups, grouped), (&self.rest, rest)] {
            if invocations > 0 {
                let workgroups = invocations.div_ceil(self.pattern.workgroup);
                let [columns, rows] = workgroup_grid(&gpu.limits, workgroups);
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(columns, rows, 1);
            }
        }
        Ok(())
    }
}

impl fmt::Display for CopyShader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Pattern { workgroup, width, .. }, rays) =
            (self.pattern, self.pattern.rays_per_invocation());
        let order = match (width, rays) {
            (5.., _) => "coalesced",
            (2, 3..) => "four-way",
            _ => "consecutive",
        };
        write!(f, "{rays} rays an invocation, {order} loads, workgroups of {workgroup}")
    }
}

//! A cast as a plan of dispatches, and the step from there to commands.

use std::mem::offset_of;

use bytemuck::{bytes_of, cast_slice};

use super::buffers::{self, Storage, bind};
use super::guard::guarded;
use super::inputs::CheckedRays;
use super::kernels::{Kernels, workgroup_grid};
use super::staging::StagingPool;
use super::wgpu::{self, BufferUsages, CommandEncoder};
use crate::error::{Flaw, Result};
use crate::kernel::{Binding, Kernel, Params, Tally};
use crate::scene::record::PlaneRecord;

/// Far below the 65,535 loop turns after which Mesa 22 silently stops an invocation.
const PLANES_PER_PASS: u32 = 8192;
const PARAMS_SIZE: u64 = size_of::<Params>() as u64;
const TALLY_SIZE: u64 = size_of::<Tally>() as u64;
const COUNT_OFFSET: u64 = offset_of!(Params, count) as u64;
/// Where `first_plane` and `end_plane` are, which alone differ between the passes of a cast.
const PLANE_RANGE_OFFSET: u64 = offset_of!(Params, first_plane) as u64;
const PLANE_RANGE_SIZE: u64 = size_of::<[u32; 2]>() as u64;

/// The compute passes of a cast against a scene with this many planes.
pub fn pass_count(planes: u32) -> u32 {
    planes.div_ceil(PLANES_PER_PASS).max(1)
}

/// The bytes of the planes that this many passes test.
#[allow(dead_code, reason = "only the copy that the `gpu` backend uses needs it")]
pub fn plane_bytes(passes: u32) -> u64 {
    u64::from(passes) * u64::from(PLANES_PER_PASS) * size_of::<PlaneRecord>() as u64
}

/// One cast, checked and ready to record.
pub struct Plan<'a> {
    pub rays: CheckedRays<'a>,
    /// The scene's bindings, if there is one.
    pub scene: Vec<Storage<'a>>,
    /// The scene's planes that the passes share out.
    pub scene_planes: u32,
    pub dispatches: Vec<Dispatch<'a>>,
}

pub struct Dispatch<'a> {
    pub kernel: Kernel,
    /// Bindings 1 to 3, where the kernel uses them.
    pub buffers: [Option<Storage<'a>>; 3],
    pub workgroups: u32,
}

impl Dispatch<'_> {
    /// A fan with no directions still has sums.
    fn has_work(&self, rays: &CheckedRays<'_>) -> bool {
        self.workgroups > 0 && (rays.len() > 0 || matches!(self.kernel, Kernel::Sums { .. }))
    }
}

/// A dispatch, in wgpu's terms.
struct Bound {
    kernel: Kernel,
    pipeline: wgpu::ComputePipeline,
    groups: Vec<wgpu::BindGroup>,
    grid: [u32; 2],
}

impl Bound {
    fn runs_in(&self, pass: u32, passes: u32) -> bool {
        match self.kernel {
            Kernel::SortPoints { .. } => pass == 0,
            Kernel::Plane { .. } | Kernel::Scene { .. } | Kernel::Sums { .. } => true,
            Kernel::PackLists => pass + 1 == passes,
        }
    }
}

/// What recording keeps from one cast to the next.
#[derive(Debug)]
pub struct Passes {
    pub device: wgpu::Device,
    pub limits: wgpu::Limits,
    pub kernels: Kernels,
    staging: StagingPool,
    params: wgpu::Buffer,
    tally: wgpu::Buffer,
    /// Bound where a kernel reads or writes nothing.
    unused_input: wgpu::Buffer,
    unused_output: wgpu::Buffer,
}

impl Passes {
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let (storage, written) = (BufferUsages::STORAGE, BufferUsages::COPY_DST);
        let create = |label, size, usage| buffers::create(device, label, size, usage);
        guarded(device, || {
            Ok(Self {
                device: device.clone(),
                limits: device.limits(),
                kernels: Kernels::new(device, None),
                staging: StagingPool::new(device),
                params: create("planecast params", PARAMS_SIZE, BufferUsages::UNIFORM | written),
                tally: create(
                    "planecast tally",
                    TALLY_SIZE,
                    storage | written | BufferUsages::COPY_SRC,
                ),
                unused_input: create("planecast unused", 32, storage),
                unused_output: create("planecast unused", 32, storage),
            })
        })
    }

    /// Records nothing if it fails.
    pub fn record(&mut self, encoder: &mut CommandEncoder, plan: &Plan<'_>) -> Result<()> {
        let Plan { rays, scene_planes, .. } = plan;
        let mut dispatches = Vec::new();
        for dispatch in plan.dispatches.iter().filter(|it| it.has_work(rays)) {
            dispatches.push(self.bind(dispatch, plan)?);
        }
        if dispatches.is_empty() && rays.proof.is_none() {
            return Ok(());
        }
        let passes = if dispatches.is_empty() { 0 } else { pass_count(*scene_planes) };
        let in_pass = |pass: u32| dispatches.iter().filter(move |it| it.runs_in(pass, passes));
        let workgroups = (0..passes).flat_map(in_pass).map(|it| it.grid[0] * it.grid[1]);
        let serial = rays.proof.map_or(0, |proof| proof.serial);
        let tally = Tally::start(serial, workgroups.fold(0, u32::wrapping_add));
        let edge = |pass: u32| (pass * PLANES_PER_PASS).min(*scene_planes);
        let params = Params { end_plane: edge(1).max(rays.params.end_plane), ..rays.params };
        let later_ranges: Vec<_> = (1..passes).map(|pass| [edge(pass), edge(pass + 1)]).collect();
        let parts = [bytes_of(&params), bytes_of(&tally), cast_slice(&later_ranges)];
        let staged = self.staging.stage(encoder, &parts)?;

        encoder.copy_buffer_to_buffer(&staged, 0, &self.params, 0, PARAMS_SIZE);
        if let Some((count, offset)) = rays.count {
            encoder.copy_buffer_to_buffer(count, offset, &self.params, COUNT_OFFSET, 4);
        }
        if rays.proof.is_some() {
            encoder.copy_buffer_to_buffer(&staged, PARAMS_SIZE, &self.tally, 0, TALLY_SIZE);
        }
        for pass in 0..passes {
            if let Some(later) = pass.checked_sub(1) {
                // The count stays, since the first pass may have written over its source.
                let source = PARAMS_SIZE + TALLY_SIZE + u64::from(later) * PLANE_RANGE_SIZE;
                let (params, size) = (&self.params, PLANE_RANGE_SIZE);
                encoder.copy_buffer_to_buffer(&staged, source, params, PLANE_RANGE_OFFSET, size);
            }
            let timestamps = rays.timestamps_of(pass == 0, pass + 1 == passes);
            record_pass(encoder, timestamps, in_pass(pass));
        }
        if let Some(proof) = rays.proof {
            encoder.copy_buffer_to_buffer(&self.tally, 0, proof.buffer, proof.offset, proof.size);
        }
        Ok(())
    }

    fn bind(&mut self, dispatch: &Dispatch<'_>, plan: &Plan<'_>) -> Result<Bound> {
        let Dispatch { kernel, buffers: [first, second, third], workgroups } = *dispatch;
        let bindings = kernel.program().groups();
        let storage_buffers =
            bindings.iter().flatten().filter(|&&it| it != Binding::Absent).count() as u32 - 1;
        if self.limits.max_storage_buffers_per_shader_stage < storage_buffers {
            let remedy = match storage_buffers {
                ..=8 => "`Limits::default()`",
                _ => "that `max_storage_buffers_per_shader_stage`",
            };
            let problem =
                format!("allow fewer than {storage_buffers} storage buffers; request {remedy}");
            return Err(Flaw::new("limits", problem).of("device"));
        }
        let [params, tally, unused_input, unused_output] =
            [&self.params, &self.tally, &self.unused_input, &self.unused_output]
                .map(Storage::whole);
        let fill_in = |(buffer, binding): (Option<_>, &Binding)| match binding {
            Binding::Absent => None,
            Binding::Read => buffer.or(Some(unused_input)),
            Binding::Uniform | Binding::Write => buffer.or(Some(unused_output)),
        };
        let CheckedRays { directions, filters, last_binding, .. } = plan.rays;
        let given =
            [Some(params), first, second, third, Some(tally), directions, filters, last_binding];
        let own: Vec<_> = given.into_iter().zip(&bindings[0]).map(fill_in).collect();
        let layouts = &self.kernels.program(kernel.program())?.groups;
        let groups = guarded(&self.device, || {
            let groups = layouts.iter().zip([own, plan.scene.iter().copied().map(Some).collect()]);
            Ok(groups.map(|(layout, buffers)| bind(&self.device, layout, buffers)).collect())
        })?;
        let (pipeline, grid) =
            (self.kernels.pipeline(kernel)?, workgroup_grid(&self.limits, workgroups));
        Ok(Bound { kernel, pipeline, groups, grid })
    }
}

fn record_pass<'a>(
    encoder: &mut CommandEncoder,
    timestamp_writes: Option<wgpu::ComputePassTimestampWrites<'_>>,
    dispatches: impl Iterator<Item = &'a Bound>,
) {
    let descriptor = wgpu::ComputePassDescriptor { label: Some("planecast"), timestamp_writes };
    let mut pass = encoder.begin_compute_pass(&descriptor);
    for Bound { pipeline, groups, grid: [columns, rows], .. } in dispatches {
        pass.set_pipeline(pipeline);
        for (number, group) in (0..).zip(groups) {
            pass.set_bind_group(number, group, &[]);
        }
        pass.dispatch_workgroups(*columns, *rows, 1);
    }
}

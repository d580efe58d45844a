use std::mem::offset_of;

use super::buffers::{self, Storage, bind, invalid};
use super::guard::guarded;
use super::inputs::CheckedRays;
use super::kernels::{
    self, BULK_RAYS, Kernel, Kernels, Program, SourceKind, WORKGROUP_SIZE, workgroup_grid,
};
use super::params::Params;
use super::staging::StagingPool;
use super::wgpu::{self, BufferSlice, BufferUsages, CommandEncoder};
use super::{DevicePlanes, DeviceRays, DeviceScene};
use crate::error::{Flaw, Result};
use crate::geometry::Plane;
use crate::job::{Precision, Question};
use crate::scene::{Hit, Query};

/// Far below the 65,535 loop turns after which Mesa 22 silently stops an invocation.
const PLANES_PER_DISPATCH: u32 = 8192;
const PARAMS_SIZE: u64 = size_of::<Params>() as u64;
const COUNT_OFFSET: u64 = offset_of!(Params, count) as u64;
/// Where `first_plane` and `end_plane` are, which alone differ between the passes of a cast.
const PLANE_RANGE_OFFSET: u64 = offset_of!(Params, first_plane) as u64;

/// Records casts into the host's encoder. Create one for each device and keep it.
///
/// It works within `Limits::default()` and needs no optional feature. Each cast keeps its own
/// parameters, however many are recorded before a submit. The first cast of each kind compiles a
/// pipeline; to take that pause early, record the cast into an encoder and drop it.
///
/// Every cast checks its arguments first, and records nothing if it returns an error:
/// [`Error::Invalid`](crate::Error::Invalid) for a bad query, or a buffer of the wrong size, usage
/// or alignment; [`Error::TooLarge`](crate::Error::TooLarge) past the device's binding size; and
/// [`Error::OutOfMemory`](crate::Error::OutOfMemory) or
/// [`Error::DeviceFailed`](crate::Error::DeviceFailed) from the device.
#[derive(Debug)]
pub struct Raycaster {
    device: wgpu::Device,
    limits: wgpu::Limits,
    kernels: Kernels,
    staging: StagingPool,
    params: wgpu::Buffer,
    /// Bound where a kernel's variant reads or writes nothing.
    unused_input: wgpu::Buffer,
    unused_output: wgpu::Buffer,
}

/// One cast, checked and ready to record.
struct Plan<'a> {
    program: Program,
    rays: &'a CheckedRays<'a>,
    /// Bindings 2 and 3.
    buffers: [Option<Storage<'a>>; 2],
    scene: Option<Vec<Storage<'a>>>,
    /// One compute pass for each.
    passes: Vec<Params>,
    /// The kernels of each pass, with their invocations.
    dispatches: Vec<(Kernel, u32)>,
}

impl Raycaster {
    /// Makes a raycaster on the host's device.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if the device's limits allow no compute shaders,
    /// and [`Error::OutOfMemory`](crate::Error::OutOfMemory). A lost device shows at the first cast.
    pub fn new(device: &wgpu::Device) -> Result<Self> {
        let limits = device.limits();
        let workgroup =
            limits.max_compute_workgroup_size_x.min(limits.max_compute_invocations_per_workgroup);
        if workgroup < WORKGROUP_SIZE || limits.max_compute_workgroups_per_dimension == 0 {
            let problem = "allow no compute shaders; request `Limits::default()`";
            return Err(Flaw::new("limits", problem).of("device"));
        }
        guarded(device, || {
            let unused = || buffers::create(device, "planecast unused", 32, BufferUsages::STORAGE);
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            Ok(Self {
                device: device.clone(),
                limits,
                kernels: Kernels::new(device, kernels::ARITHMETIC),
                staging: StagingPool::new(device),
                params: buffers::create(device, "planecast params", PARAMS_SIZE, usage),
                unused_input: unused(),
                unused_output: unused(),
            })
        })
    }

    /// Swaps `shaders/arithmetic.wgsl` for other text.
    #[cfg(test)]
    #[allow(dead_code, reason = "only the copy that the `gpu` backend uses needs it")]
    pub(crate) fn use_arithmetic(&mut self, arithmetic: &'static str) {
        self.kernels = Kernels::new(&self.device, arithmetic);
    }

    /// Writes Unity's `enter` to `enter`, one f32 for each ray: a hit where it is above 0.
    ///
    /// # Errors
    /// See [`Raycaster`]. [`Precision::Exact`] takes only rays from a buffer.
    pub fn cast_plane<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        planes: impl Into<DevicePlanes<'a>>,
        precision: Precision,
        rays: DeviceRays<'_>,
        enter: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = rays.check(&self.limits)?;
        let (source, exact, len) = (rays.kind, precision == Precision::Exact, rays.len());
        if exact && source != SourceKind::Rays {
            let problem = "is Exact, which a device cannot promise for rays that it makes; use \
                           Fast, or make the rays with `Camera::ray`";
            return Err(invalid("precision", problem));
        }
        let enter = self.output("enter", enter, rays.bytes_of::<f32>(), &rays)?;
        let mut params = rays.params;
        let planes = match planes.into() {
            DevicePlanes::One(plane) => {
                params.plane = plane;
                None
            }
            DevicePlanes::PerRay(slice) => {
                Some(Storage::new(&self.limits, "planes", slice, rays.bytes_of::<Plane>())?)
            }
        };
        planes.iter().try_for_each(|planes| enter.check_not_read_as(planes))?;

        let plane_per_ray = planes.is_some();
        let kernel =
            |entry_point: &'static str| Kernel::Plane { entry_point, source, exact, plane_per_ray };
        let mut dispatches = if source == SourceKind::Rays {
            let rest = if rays.count.is_some() { 1 } else { len % BULK_RAYS };
            vec![(kernel("cast_bulk"), len / BULK_RAYS), (kernel("cast_rest"), rest)]
        } else {
            vec![(kernel("cast_camera_rays"), len)]
        };
        dispatches.retain(|&(_, invocations)| invocations > 0);
        let (buffers, passes) = ([planes, Some(enter)], vec![params]);
        self.record(
            encoder,
            Plan { program: Program::Plane, rays: &rays, buffers, scene: None, passes, dispatches },
        )
    }

    /// Writes each ray's first [`Hit`] in the query's order to `hits`, or a miss.
    ///
    /// A ray that the device gave up on is neither: see [`Hit::is_unfinished`].
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn nearest(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        hits: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = rays.check(&self.limits)?;
        let hits = self.output("hits", hits, rays.bytes_of::<Hit>(), &rays)?;
        let plan = plan_query(scene, query, Question::Nearest, &rays, [Some(hits), None])?;
        self.record(encoder, plan)
    }

    /// Writes a u32 for each ray to `found`: 1 if it hits anything, 0 if not, or
    /// [`COUNT_UNFINISHED`](super::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`].
    pub fn any(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        found: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = rays.check(&self.limits)?;
        let found = self.output("found", found, rays.bytes_of::<u32>(), &rays)?;
        let plan = plan_query(scene, query, Question::Any, &rays, [None, Some(found)])?;
        self.record(encoder, plan)
    }

    /// Writes each ray's first hits, sorted, to `hits`, which has room for the query's `max_hits`
    /// for each ray. Room that a ray does not need is left as it was.
    ///
    /// `counts` gets a u32 for each ray: how many hits it has in all, which is above `max_hits` if
    /// its list was cut, or [`COUNT_UNFINISHED`](super::COUNT_UNFINISHED).
    ///
    /// # Errors
    /// See [`Raycaster`]. The query must set `max_hits`.
    pub fn all(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &DeviceScene,
        query: &Query,
        rays: DeviceRays<'_>,
        hits: BufferSlice<'_>,
        counts: BufferSlice<'_>,
    ) -> Result<()> {
        let rays = rays.check(&self.limits)?;
        let Some(max_hits) = query.max_hits() else {
            return Err(
                Flaw::new("max_hits", "is not set; set it to the room for each ray").of("query")
            );
        };
        let hits = self.output(
            "hits",
            hits,
            rays.bytes_of::<Hit>().saturating_mul(max_hits.into()),
            &rays,
        )?;
        let counts = self.output("counts", counts, rays.bytes_of::<u32>(), &rays)?;
        counts.check_apart_from(&hits)?;
        let plan = plan_query(scene, query, Question::All, &rays, [Some(hits), Some(counts)])?;
        self.record(encoder, plan)
    }

    fn output<'a>(
        &self,
        name: &'static str,
        slice: BufferSlice<'a>,
        size: u64,
        rays: &CheckedRays<'_>,
    ) -> Result<Storage<'a>> {
        let output = Storage::new(&self.limits, name, slice, size)?;
        rays.buffer.iter().try_for_each(|rays| output.check_not_read_as(rays))?;
        Ok(output)
    }

    fn record(&mut self, encoder: &mut CommandEncoder, plan: Plan<'_>) -> Result<()> {
        if plan.rays.len() == 0 {
            return Ok(());
        }
        // All that can fail comes before the first command.
        let groups = self.bind_groups(&plan)?;
        let mut dispatches = Vec::new();
        for &(kernel, invocations) in &plan.dispatches {
            dispatches
                .push((self.kernels.pipeline(kernel)?, workgroup_grid(&self.limits, invocations)));
        }
        let staged = self.staging.stage(encoder, &[bytemuck::cast_slice(&plan.passes)])?;

        encoder.copy_buffer_to_buffer(&staged, 0, &self.params, 0, PARAMS_SIZE);
        if let Some((count, offset)) = plan.rays.count {
            encoder.copy_buffer_to_buffer(count, offset, &self.params, COUNT_OFFSET, 4);
        }
        for index in 0..plan.passes.len() {
            if index > 0 {
                // The count stays, since the first pass may have written over its source.
                let source = index as u64 * PARAMS_SIZE + PLANE_RANGE_OFFSET;
                encoder.copy_buffer_to_buffer(&staged, source, &self.params, PLANE_RANGE_OFFSET, 8);
            }
            let (first, last) = (index == 0, index + 1 == plan.passes.len());
            let timestamp_writes =
                plan.rays.timestamps.filter(|_| first || last).map(|(query_set, [begin, end])| {
                    wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: first.then_some(begin),
                        end_of_pass_write_index: last.then_some(end),
                    }
                });
            let descriptor =
                wgpu::ComputePassDescriptor { label: Some("planecast"), timestamp_writes };
            let mut pass = encoder.begin_compute_pass(&descriptor);
            for (number, group) in (0..).zip(&groups) {
                pass.set_bind_group(number, group, &[]);
            }
            for (pipeline, [columns, rows]) in &dispatches {
                pass.set_pipeline(pipeline);
                pass.dispatch_workgroups(*columns, *rows, 1);
            }
        }
        Ok(())
    }

    fn bind_groups(&mut self, plan: &Plan<'_>) -> Result<Vec<wgpu::BindGroup>> {
        let storage_buffers = plan.program.groups().concat().len() as u32 - 1;
        if self.limits.max_storage_buffers_per_shader_stage < storage_buffers {
            let problem = format!(
                "allow fewer than {storage_buffers} storage buffers; request `Limits::default()`"
            );
            return Err(Flaw::new("limits", problem).of("device"));
        }
        let given = [
            Some(Storage::whole(&self.params)),
            plan.rays.buffer,
            plan.buffers[0],
            plan.buffers[1],
        ];
        let fill_in = |(buffer, &ty): (Option<_>, &wgpu::BufferBindingType)| {
            buffer.unwrap_or(Storage::whole(if ty == kernels::READ {
                &self.unused_input
            } else {
                &self.unused_output
            }))
        };
        let own: Vec<_> = given.into_iter().zip(plan.program.groups()[0]).map(fill_in).collect();
        let layouts = &self.kernels.program(plan.program)?.groups;
        let groups = layouts.iter().zip([&own].into_iter().chain(&plan.scene));
        guarded(&self.device, || {
            Ok(groups.map(|(layout, buffers)| bind(&self.device, layout, buffers)).collect())
        })
    }
}

fn plan_query<'a>(
    scene: &'a DeviceScene,
    query: &Query,
    question: Question,
    rays: &'a CheckedRays<'a>,
    buffers: [Option<Storage<'a>>; 2],
) -> Result<Plan<'a>> {
    query.check()?;
    let (params, planes) = (rays.params.with_query(query), scene.plane_count());
    let pass = |first_plane: u32| Params {
        first_plane,
        end_plane: planes.min(first_plane + PLANES_PER_DISPATCH),
        ..params
    };
    let kernel = Kernel::Scene { source: rays.kind, question, has_meshes: scene.has_meshes() };
    Ok(Plan {
        program: Program::Scene,
        rays,
        buffers,
        scene: Some(scene.bindings()?),
        passes: (0..planes.max(1)).step_by(PLANES_PER_DISPATCH as usize).map(pass).collect(),
        dispatches: vec![(kernel, rays.len())],
    })
}

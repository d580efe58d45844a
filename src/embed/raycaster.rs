use super::buffers::{Growing, Storage, invalid};
use super::inputs::CheckedRays;
use super::kernels::max_invocations;
use super::passes::{Dispatch, Passes, Plan};
use super::wgpu::{self, BufferSlice, CommandEncoder};
use super::{DevicePlanes, DeviceRays, DeviceScene};
use crate::error::{Flaw, Result};
use crate::geometry::Plane;
use crate::geometry::planes::needs_a_scene;
use crate::job::{Exposure, Input, Inside, Output, Precision, QueryInfo, QueryKind};
use crate::kernel::{
    BULK_RAYS, Collector, Kernel, Params, RayGenKind, SceneBindings, Shells, WORKGROUP_SIZE,
};
use crate::scene::{Figure, Query};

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
    pub(crate) passes: Passes,
    /// Where sums wait to be rounded.
    #[allow(dead_code, reason = "only a host's sums are rounded on the device")]
    pub(crate) totals: Growing,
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
        Ok(Self { passes: Passes::new(device)?, totals: Growing::default() })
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
        let (normals, mut rays) = (rays.normals, rays.check(&self.passes.limits)?);
        let (ray_gen, exact, len) = (rays.kind, precision == Precision::Exact, rays.len());
        match (ray_gen, rays.filters, normals) {
            (RayGenKind::Segments, ..) => return Err(needs_a_scene("are segments")),
            (_, Some(_), _) => return Err(needs_a_scene("have filters")),
            (.., Some(_)) => return Err(needs_a_scene("ask for normals")),
            _ => {}
        }
        if exact && ray_gen != RayGenKind::Rays {
            let problem = "is Exact, which a device cannot promise for rays that it makes; use \
                           Fast, or make the rays with `Camera::ray`";
            return Err(invalid("precision", problem));
        }
        let enter = self.output("enter", enter, rays.bytes_of::<f32>(), &rays)?;
        let planes = match planes.into() {
            DevicePlanes::One(plane) => {
                rays.params.plane = plane;
                None
            }
            DevicePlanes::PerRay(slice) => {
                Some(Storage::new(&self.passes.limits, "planes", slice, rays.bytes_of::<Plane>())?)
            }
        };
        planes.iter().try_for_each(|planes| enter.check_not_read_as(planes))?;

        let dispatch = |entry_point: &'static str, invocations: u32| Dispatch {
            kernel: Kernel::Plane { entry_point, ray_gen, plane_per_ray: planes.is_some() },
            buffers: [rays.buffer, planes, Some(enter)],
            workgroups: invocations.div_ceil(WORKGROUP_SIZE),
        };
        let dispatches = if exact {
            vec![dispatch("cast_exact", len)]
        } else if ray_gen == RayGenKind::Rays {
            let rest = if rays.count.is_some() { 1 } else { len % BULK_RAYS };
            vec![dispatch("cast_bulk", len / BULK_RAYS), dispatch("cast_rest", rest)]
        } else {
            vec![dispatch("cast_made_rays", len)]
        };
        self.passes.record(encoder, &Plan { rays, scene: Vec::new(), scene_planes: 0, dispatches })
    }

    /// Checks a scene query, and plans it.
    pub(crate) fn plan<'a>(
        &self,
        scene: &'a DeviceScene,
        (query, kind): (&Query, &QueryInfo),
        rays: DeviceRays<'a>,
        [hits, counts]: [Option<BufferSlice<'a>>; 2],
    ) -> Result<Plan<'a>> {
        let (normals, stack) = (rays.normals, rays.stack);
        let mut rays = rays.check(&self.passes.limits)?;
        if kind.hits.is_none() && normals.is_some() {
            return Err(invalid("normals", "go with hits; ask `nearest` or `all` for them"));
        }
        if kind.lists_hits() && query.max_hits().is_none() {
            let problem = "is not set; set it to the room for each ray";
            return Err(Flaw::new("max_hits", problem).of("query"));
        }
        kind.check(query, rays.kind == RayGenKind::Fan)?;
        let (origins, is_sum) = (rays.params.fan.rows, kind.input == Input::Fan);
        let of_normals = |hits| Output { name: "normals", stride: size_of::<[f32; 3]>(), ..hits };
        let wanted =
            [hits.zip(kind.hits), counts.zip(kind.counts), normals.zip(kind.hits.map(of_normals))];
        let mut checked = [None; 3];
        for (place, wanted) in wanted.into_iter().enumerate() {
            let Some((slice, layout @ Output { name, .. })) = wanted else { continue };
            let list_len = query.kept(usize::MAX) as u64;
            let size = layout.bytes(rays.len().into(), origins.into(), list_len);
            let output = self.output(name, slice, size, &rays)?;
            checked.iter().flatten().try_for_each(|other| output.check_apart_from(other))?;
            checked[place] = Some(output);
        }
        let [hits, counts, normals] = checked;
        let bindings = scene.bindings()?;
        rays.params = rays.params.with_query(query);
        rays.last_binding = normals;
        let is_signed = query.figure() == Figure::SignedPoint;
        if kind.needs_shells(query) {
            let (table, openness) = scene.shells.table(&self.passes.device)?;
            rays.last_binding = Some(table);
            rays.params.traits = openness as u32 + u32::from(scene.has_seams) * Params::HAS_SEAMS;
            rays.params.traits += u32::from(is_signed) * Params::IS_SIGN;
        }
        let mut shells = Shells::Unused;
        if kind == Exposure::INFO && scene.has_transparent {
            let (table, _) = scene.transparent_shells.table(&self.passes.device)?;
            (rays.last_binding, shells) = (Some(table), Shells::Transmission);
        }
        rays.params.offsets = scene.offsets();
        if query.skips_planes {
            rays.params.offsets.plane_count = 0;
        }
        let most_workgroups = max_invocations(&self.passes.limits) / u64::from(WORKGROUP_SIZE);
        let (ray_gen, filters) = (rays.kind, rays.filters.is_some());
        let kernel_of = |kind: &QueryInfo, query: &Query, prunes: bool| Kernel::Scene {
            ray_gen,
            collector: Collector::new(kind, query, prunes),
            contents: scene.contents().seen_by(query),
            bindings: SceneBindings {
                split: scene.is_split(),
                filters,
                normals: normals.is_some(),
                shells: if kind == Inside::INFO { Shells::Inside } else { shells },
            },
            stack: scene.contents().suited_stack(stack, query),
        };
        let kernel = kernel_of(kind, query, rays.prunes);
        let workgroups = rays.params.share_out(most_workgroups);
        let mut dispatches =
            vec![Dispatch { kernel, buffers: [rays.buffer, hits, counts], workgroups }];
        let mut scene_planes = rays.params.offsets.plane_count;
        if is_sum || is_signed {
            // No ray's answer is kept for a later pass, so one must test all the planes.
            rays.params.end_plane = std::mem::take(&mut scene_planes);
        }
        if is_signed {
            // It leaves each sign where the distance will go.
            let kernel = kernel_of(Inside::INFO, &query.of_sign(), false);
            dispatches.insert(0, Dispatch { kernel, ..dispatches[0] });
        }
        if is_sum {
            let clear = Dispatch {
                kernel: Kernel::Sums { entry_point: "clear_totals" },
                buffers: [None, None, counts],
                workgroups: origins.div_ceil(WORKGROUP_SIZE),
            };
            dispatches.insert(0, clear);
        }
        Ok(Plan { rays, scene: bindings, scene_planes, dispatches })
    }

    pub(crate) fn output<'a>(
        &self,
        name: &'static str,
        slice: BufferSlice<'a>,
        size: u64,
        rays: &CheckedRays<'_>,
    ) -> Result<Storage<'a>> {
        let output = Storage::new(&self.passes.limits, name, slice, size)?;
        let inputs = [rays.buffer, rays.directions, rays.filters];
        inputs.iter().flatten().try_for_each(|input| output.check_not_read_as(input))?;
        rays.proof.iter().try_for_each(|proof| output.check_apart_from(&proof.bytes()))?;
        Ok(output)
    }
}

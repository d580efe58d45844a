//! The dispatches around a scene query that need buffers of their own: sorting screen points before
//! it, and packing lists after it.

use crate::cpu::tiles::{TILES, Tiling};
use crate::embed::buffers::{Growing, Storage, binding_limit};
use crate::embed::passes::{Dispatch, Plan};
use crate::embed::wgpu;
use crate::geometry::RayGen;
use crate::job::Job;
use crate::kernel::{Kernel, RayGenKind, WORKGROUP_SIZE};
use crate::scene::Scene;

/// Fewer points are too far apart, and too quickly cast, to pay for three more dispatches.
const FEWEST_SORTED_POINTS: usize = 1 << 14;
const TILE_COUNTS: u64 = (TILES * size_of::<u32>()) as u64;
/// The bytes of each point in `shaders/sort_points.wgsl`.
const RANK: u64 = 8;
const SORTED_POINT: u64 = 16;

/// Submissions run in order, so they all share these.
#[derive(Debug, Default)]
pub struct Scratch {
    pub lists: Growing,
    pub sorter: Sorter,
}

#[derive(Debug, Default)]
pub struct Sorter {
    sorting: Growing,
    sorted: Growing,
}

impl Sorter {
    /// Has `plan` sort the job's rays first, if they are screen points and that is worth while.
    pub fn prepend<'a>(
        &'a mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        (job, scene): (&Job<'_>, &Scene),
        plan: &mut Plan<'a>,
    ) {
        let RayGen::Points(camera, points) = job.rays.ray_gen else { return };
        let len = points.len() as u64;
        let sizes = [TILE_COUNTS + RANK * len, SORTED_POINT * len];
        if points.len() < FEWEST_SORTED_POINTS
            || !scene.store().is_deep()
            || sizes[1] > binding_limit(&device.limits())
        {
            return;
        }
        let sorting = self.sorting.at_least(device, sizes[0]);
        encoder.clear_buffer(sorting, 0, Some(TILE_COUNTS));
        let sorting = Storage::part("sorting", sorting, 0..sizes[0]);
        let sorted = Storage::part("sorted", self.sorted.at_least(device, sizes[1]), 0..sizes[1]);

        plan.rays.params.tiling = bytemuck::cast(Tiling::new(camera, points));
        for Dispatch { kernel, buffers: [inputs, ..], .. } in &mut plan.dispatches {
            if let Kernel::Scene { ray_gen, .. } = kernel {
                (*ray_gen, *inputs) = (RayGenKind::SortedPoints, Some(sorted));
            }
        }
        let steps =
            [("rank_points", points.len()), ("place_tiles", TILES), ("move_points", points.len())];
        let steps = steps.map(|(entry_point, invocations)| Dispatch {
            kernel: Kernel::SortPoints { entry_point },
            buffers: [plan.rays.buffer, Some(sorting), Some(sorted)],
            workgroups: (invocations as u32).div_ceil(WORKGROUP_SIZE),
        });
        plan.dispatches.splice(..0, steps);
    }
}

/// Has `plan` move its lists to `packed` at the end, and say after the `counts` where they went.
pub fn append_packing<'a>(plan: &mut Plan<'a>, packed: Storage<'a>, counts: Storage<'a>) {
    let lists = plan.dispatches.last().and_then(|cast| cast.buffers[1]);
    plan.dispatches.push(Dispatch {
        kernel: Kernel::PackLists,
        buffers: [lists, Some(packed), Some(counts)],
        workgroups: plan.rays.len().div_ceil(WORKGROUP_SIZE),
    });
}

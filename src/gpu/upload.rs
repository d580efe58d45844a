//! Writes a job's rays to a mapped buffer, on all threads.

use std::ops::Range;

use bytemuck::cast_slice;

use super::layout::makes_rays_on_host;
use crate::blocks::map_tasks;
use crate::embed::wgpu::WriteOnly;
use crate::geometry::{Ray, RayGen, Rays};
use crate::job::{COPY_BLOCK, Job, Target};
use crate::kernel::{FanGrid, fan};

/// Returns how the rays are arranged, if they are a fan.
pub fn write_rays(job: &Job<'_>, place: WriteOnly<'_, [u8]>) -> FanGrid {
    match job.rays.ray_gen {
        RayGen::Slice(rays) => copy(cast_slice(rays), place),
        RayGen::Zipped(..) => make_rays(job.rays, place),
        _ if makes_rays_on_host(job) => make_rays(job.rays, place),
        RayGen::Points(_, points) => copy(cast_slice(points), place),
        RayGen::Pixels(..) | RayGen::Cells(_) => {}
        RayGen::Segments(segments) => copy(cast_slice(segments), place),
        RayGen::Probes(points) => write_probes(points, place),
        RayGen::Fan(fan) => {
            copy(cast_slice(fan.origins), place);
            return match &job.target {
                Target::Planes(..) => fan::arrange(&fan, None),
                Target::Scene(scene, query, _) => fan::arrange(&fan, Some((scene, query))),
            };
        }
    }
    FanGrid::default()
}

fn write_probes(points: &[[f32; 3]], place: WriteOnly<'_, [u8]>) {
    const PROBE: usize = size_of::<[f32; 4]>();
    write_blocks(place, COPY_BLOCK, |range, block| {
        let points = points[range.start / PROBE..range.end / PROBE].iter();
        block
            .into_chunks::<PROBE>()
            .0
            .write_iter(points.map(|&[x, y, z]| bytemuck::cast([x, y, z, 0.0])));
    });
}

pub fn copy(bytes: &[u8], place: WriteOnly<'_, [u8]>) {
    write_blocks(place, COPY_BLOCK, |range, mut block| block.copy_from_slice(&bytes[range]));
}

fn make_rays(rays: Rays<'_>, place: WriteOnly<'_, [u8]>) {
    const RAY: usize = size_of::<Ray>();
    write_blocks(place, COPY_BLOCK / RAY * RAY, |range, block| {
        let rays = rays.slice(range.start / RAY..range.end / RAY);
        block.into_chunks::<RAY>().0.write_iter(rays.iter().map(bytemuck::cast));
    });
}

/// Calls `write` on all threads with each block of `place`, and where in `place` it is.
fn write_blocks(
    mut place: WriteOnly<'_, [u8]>,
    size: usize,
    write: impl Fn(Range<usize>, WriteOnly<'_, [u8]>) + Sync,
) {
    if place.len() <= size {
        return write(0..place.len(), place);
    }
    let mut blocks = Vec::new();
    while !place.is_empty() {
        let (start, len) = (blocks.len() * size, size.min(place.len()));
        let (block, rest) = place.split_at(len);
        blocks.push((start..start + len, block));
        place = rest;
    }
    map_tasks(blocks, |(range, block)| write(range, block));
}

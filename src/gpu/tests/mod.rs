//! Tests that need a device with small limits, a broken device, or a changed shader.

mod failures;
mod planes;
mod scenes;

use super::Gpu;
use crate::embed::wgpu;
use crate::geometry::{Planes, Rays};
use crate::job::{Answers, Job, Precision, Target};

fn open() -> Gpu {
    Gpu::open(true).expect("these tests need an adapter")
}

/// A device on which a few hundred rays take several chunks and a two-dimensional dispatch.
fn open_small(binding_bytes: u64) -> Gpu {
    let narrow = |_| wgpu::Limits {
        max_storage_buffer_binding_size: binding_bytes,
        max_buffer_size: binding_bytes,
        max_uniform_buffer_binding_size: 1024,
        max_compute_workgroups_per_dimension: 3,
        ..wgpu::Limits::default()
    };
    Gpu::open_with_limits(true, narrow).expect("these tests need an adapter")
}

fn cast_plane(
    gpu: &Gpu,
    planes: Planes<'_>,
    precision: Precision,
    rays: Rays<'_>,
) -> crate::Result<Vec<f32>> {
    let mut enter = vec![-7.0; rays.len()];
    gpu.run(
        &Job { target: Target::Planes(planes, precision), rays },
        &mut Answers::Enter(&mut enter),
    )?;
    Ok(enter)
}

//! Tests that need a device with small limits, a broken device, or a changed shader.

mod coherence;
mod failures;
mod planes;
mod scenes;
mod watertight;

use super::Gpu;
use crate::adapter::Wanted;
use crate::embed::wgpu;
use crate::geometry::{Planes, Rays};
use crate::job::{Answers, Job, Precision, Question, Target};
use crate::scene::{Hit, HitLists, Query, Scene};

fn open() -> Gpu {
    Gpu::open(&Wanted::Any).expect("these tests need an adapter")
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
    Gpu::open_with_limits(&Wanted::Any, narrow).expect("these tests need an adapter")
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

/// Runs on `gpu`, or on the CPU without one. Returns how many rays the GPU left to the CPU.
fn run(gpu: Option<&Gpu>, target: Target<'_>, rays: Rays<'_>, mut answers: Answers<'_>) -> usize {
    let job = Job { target, rays };
    match gpu {
        Some(gpu) => gpu.run(&job, &mut answers).unwrap(),
        None => {
            crate::cpu::run(&job, &mut answers).unwrap();
            0
        }
    }
}

fn nearest(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> (Vec<Hit>, usize) {
    let mut hits = vec![Hit::MISS; rays.len()];
    let redone =
        run(gpu, Target::Scene(scene, query, Question::Nearest), rays, Answers::Nearest(&mut hits));
    (hits, redone)
}

fn any(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> (Vec<bool>, usize) {
    let mut hits = vec![false; rays.len()];
    let redone =
        run(gpu, Target::Scene(scene, query, Question::Any), rays, Answers::Any(&mut hits));
    (hits, redone)
}

fn all(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> (HitLists, usize) {
    let mut lists = HitLists::new();
    let redone =
        run(gpu, Target::Scene(scene, query, Question::All), rays, Answers::All(&mut lists));
    (lists, redone)
}

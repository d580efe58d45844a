//! Tests that need a device with small limits, a broken device, or a changed shader.

mod coherence;
mod failures;
mod fans;
mod planes;
mod scenes;
mod stacks;
mod watertight;

use std::borrow::{Borrow, BorrowMut};

use super::Gpu;
use crate::adapter::Wanted;
use crate::cpu::Method;
use crate::embed::wgpu;
use crate::geometry::{Planes, Rays};
use crate::job::{All, Answers, Any, Nearest, PlaneTarget, Precision, QueryKind, TypedTarget};
use crate::scene::{Hit, HitLists, Query, Scene};
use crate::verify::Report;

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
    gpu.run(&mut *PlaneTarget { planes, precision }.batch(rays, &mut enter))?;
    Ok(enter)
}

#[track_caller]
fn assert_passes(report: impl Borrow<Report>) {
    let report = report.borrow();
    assert!(report.passed() && report.is_conclusive(), "{report}");
}

/// Runs on `gpu`, or on the CPU without one. Also returns how many rays the GPU left to the CPU.
fn run_aided<A: Answers + ?Sized>(
    gpu: Option<&Gpu>,
    target: impl TypedTarget<Answers = A>,
    rays: Rays<'_>,
) -> (A::Owned, usize) {
    let mut answers = A::allocate(rays.len()).unwrap();
    let redone = match gpu {
        Some(gpu) => gpu.run(&mut *target.batch(rays, answers.borrow_mut())),
        None => target.cast(Method::Simd, rays, answers.borrow_mut()).map(|()| 0),
    };
    (answers, redone.unwrap())
}

/// The same, where the GPU must leave none.
#[track_caller]
fn run<A: Answers + ?Sized>(
    gpu: Option<&Gpu>,
    target: impl TypedTarget<Answers = A>,
    rays: Rays<'_>,
) -> A::Owned {
    let (answers, redone) = run_aided(gpu, target, rays);
    assert_eq!(redone, 0, "the CPU redid rays");
    answers
}

#[track_caller]
fn nearest(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> Vec<Hit> {
    run(gpu, Nearest::of(scene, query), rays)
}

#[track_caller]
fn any(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> Vec<bool> {
    run(gpu, Any::of(scene, query), rays)
}

#[track_caller]
fn all(gpu: Option<&Gpu>, scene: &Scene, query: Query, rays: Rays<'_>) -> HitLists {
    run(gpu, All::of(scene, query), rays)
}

//! The library, through its public API.

mod affine;
mod bindings;
mod brute_force;
mod bulk;
mod cameras;
mod colliders;
mod distances;
mod edges;
mod editing;
mod fans;
mod grids;
mod heightfields;
mod inside;
#[cfg(feature = "io")]
mod io;
mod light;
mod limits;
mod moving;
mod precision;
mod queries;
mod random_scene;
#[cfg(feature = "gpu")]
mod residency;
mod service;
mod shorthands;
mod solids;
mod spheres;
mod surfaces;
mod types;
mod unaided;
mod unity_vectors;
mod world;
mod world_distances;

use std::borrow::Borrow;
use std::sync::LazyLock;

use planecast::verify::Report;
use planecast::{Backend, Caster, Error, Precision};
use unaided::Unaided;

/// A caster on the CPU, and one on the GPU if that is built in.
fn casters(precision: Precision) -> Vec<Unaided> {
    let backends =
        if cfg!(feature = "gpu") { &[Backend::Cpu, Backend::Gpu][..] } else { &[Backend::Cpu] };
    backends
        .iter()
        .map(|&backend| Caster::builder().backend(backend).precision(precision).build().unwrap())
        .map(Unaided)
        .collect()
}

/// For tests with many scenes, since each caster compiles its own kernels.
static CASTERS: LazyLock<Vec<Unaided>> = LazyLock::new(|| casters(Precision::Fast));

#[track_caller]
fn assert_passes(report: impl Borrow<Report>) {
    let report = report.borrow();
    assert!(report.passed() && report.is_conclusive(), "{report}");
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: planecast::Result<T>, owner: &str, name: &str) {
    match outcome {
        Err(Error::Invalid { subject, field, .. }) => {
            assert_eq!((subject.as_str(), field), (owner, name))
        }
        other => panic!("`{name}` of {owner} was not refused: {other:?}"),
    }
}

#[track_caller]
fn assert_near<const N: usize>(found: [f32; N], expected: [f32; N]) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(1.0));
    assert!(near, "{found:?} is not {expected:?}");
}

//! Each path runs, and its check can both pass and fail.

use super::bench;
use crate::bench::rounds::{self, Entrant, Lap, Trial};
use crate::bench::row::Findings;
use crate::bench::{Bench, Path, Row, Work, Workload, checker};
use crate::engine::Checker;
use crate::error::{Error, Result};
use crate::geometry::{Camera, Plane, Ray, Rays};
use crate::scene::Query;

const CASTS: &[Path] = &[Path::CpuScalar, Path::Cpu, Path::GpuKernel, Path::GpuEndToEnd];

fn paths_of(rows: &[Row]) -> Vec<Path> {
    rows.iter().map(Row::path).collect()
}

#[track_caller]
fn assert_runs(bench: &Bench, work: &Work<'_>, expected: &[Path]) -> Vec<Row> {
    let rows = bench.measure(work, Path::MEASURABLE).unwrap();
    let mut expected = expected.to_vec();
    expected.retain(|path| bench.adapter().is_ok() || path.to_string().starts_with("cpu"));
    assert_eq!(paths_of(&rows), expected);
    for row in &rows {
        let len = work.job.rays.len();
        assert!(row.passed() && row.seconds() > 0.0, "{}: {:?}", row.path(), row.report());
        assert_eq!((row.rays(), row.checked_rays(), row.unfinished_rays()), (len, len, 0));
    }
    rows
}

#[test]
fn a_slice_against_one_plane_has_every_path() {
    let bench = bench();
    // Less than any group of a floor, and several of the widest with some left over.
    for len in [1, 40_963] {
        for row in assert_runs(&bench, &Workload::random_rays(len).work(), Path::MEASURABLE) {
            assert_eq!(row.share_of_floor().is_some(), row.path().floor().is_some());
            assert_eq!(row.method().is_some(), row.report().is_none());
        }
    }
}

#[test]
fn other_plane_batches_have_the_paths_that_apply() {
    use Path::*;
    let (bench, plane) = (bench(), Plane::from_raw([0.0, 1.0, 0.1], 3.0));
    let camera = Camera::unity([0.0, 0.0, 31.0, 17.0]).build().unwrap();
    let pixels = Work::plane(&plane, Rays::pixels(&camera).unwrap());
    assert_runs(&bench, &pixels, &[CpuScalar, Cpu, GpuKernel, GpuReadback, GpuEndToEnd]);

    let (planes, workload) = (vec![plane; 99], Workload::random_rays(99));
    let expected = [CpuScalar, Cpu, GpuKernel, GpuExact, GpuUpload, GpuReadback, GpuEndToEnd];
    assert_runs(&bench, &Work::plane(&planes, workload.rays()), &expected);
}

#[test]
fn scenes_have_the_paths_that_cast() {
    let (bench, query) = (bench(), Query::new());
    let rects = Workload::random_rects(300, 500);
    let (scene, rays) = (rects.scene().unwrap(), rects.rays());
    assert_runs(&bench, &rects.work(), CASTS);
    assert_runs(&bench, &Work::new(scene, crate::ask::Any(query), rays), &CASTS[1..]);
    assert_runs(&bench, &Work::new(scene, crate::ask::All(query), rays), CASTS);
    assert_runs(&bench, &Work::new(scene, crate::ask::All(query.with_max_hits(2)), rays), CASTS);
}

#[cfg(own_device)]
#[test]
fn stages_work_in_several_parts_on_a_small_device() {
    let narrow = |limits| wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 16,
        max_compute_workgroups_per_dimension: 7,
        ..limits
    };
    let gpu = Ok(crate::gpu::Gpu::open_with_limits(&crate::adapter::Wanted::Any, narrow).unwrap());
    let bench = Bench { gpu, effort: rounds::Effort::FULL }.with_rounds(1);
    assert_runs(&bench, &Workload::random_rays(7001).work(), Path::MEASURABLE);
}

#[test]
#[cfg(own_device)]
fn with_no_adapter_the_cpu_is_timed_and_the_reason_is_kept() {
    let error = Error::NoAdapter { detail: "none was found".to_owned() };
    let bench = Bench { gpu: Err(error.clone()), effort: rounds::Effort::FULL }.with_rounds(1);
    assert_eq!(bench.adapter(), Err(error));
    assert_runs(&bench, &Workload::random_rays(100).work(), Path::MEASURABLE);
    let sweep = bench.sweep(&Workload::random_rays(4).work()).unwrap();
    assert_eq!((paths_of(sweep.rows()), sweep.crossover()), (vec![Path::Cpu; 2], None));
}

#[test]
fn work_that_cannot_be_timed_is_refused() {
    let (bench, plane) = (bench(), Plane::from_raw([0.0, 1.0, 0.0], 0.0));
    let empty = bench.measure(&Work::plane(&plane, &[]), Path::MEASURABLE);
    assert!(matches!(empty, Err(Error::Invalid { field: "rays", .. })));
    let unequal = bench.sweep(&Work::plane(&[plane], &[Ray::default(); 2]));
    assert!(matches!(unequal, Err(Error::LengthMismatch { .. })));
}

/// Does its work in the warm-up, and only pretends to once that has been erased.
struct Shirker<'a>(Box<dyn Trial + 'a>, bool);

impl Trial for Shirker<'_> {
    fn run(&mut self) -> Result<Lap> {
        if self.1 { Lap::of(|| Ok(())) } else { self.0.run() }
    }

    fn erase(&mut self) -> Result<()> {
        self.1 = true;
        self.0.erase()
    }

    fn check(&mut self, checker: &Checker) -> Result<Findings> {
        self.0.check(checker)
    }
}

#[test]
fn no_path_can_pass_on_the_results_of_an_earlier_run() {
    let bench = bench();
    let (plane, rects) = (Workload::random_rays(2000), Workload::random_rects(100, 200));
    let (scene, query) = (rects.scene().unwrap(), Query::new());
    let (any, all) = (
        Work::new(scene, crate::ask::Any(query), rects.rays()),
        Work::new(scene, crate::ask::All(query), rects.rays()),
    );
    for work in [plane.work(), rects.work(), any, all] {
        for &path in Path::MEASURABLE {
            let shirk = |it: Entrant<'_>| {
                let entrants = vec![Entrant::new(path, it.rays, Shirker(it.trial, false))];
                rounds::run(entrants, &bench.effort, &checker(&work.job, &bench.effort)?)
            };
            for outcome in bench.entrants(&work, &[path]).unwrap().into_iter().map(shirk) {
                match outcome {
                    Ok(rows) => assert!(!rows[0].passed(), "{path} passed"),
                    // The serial number that travels with the rays is missing.
                    Err(error) => assert_eq!(path, Path::GpuUpload, "{error}"),
                }
            }
        }
    }
}

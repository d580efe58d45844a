//! The rounds, the clocks and the sweep, on made-up times.

use std::cell::RefCell;
use std::time::Duration;

use super::bench;
use crate::bench::host::{batches, on_all_threads, shortened, whole_cast};
use crate::bench::rounds::{self, Effort, Entrant, Lap, Trial, is_plausible};
use crate::bench::row::{Findings, median};
use crate::bench::{Clock, Path, Row, Sweep, Workload, chart};
use crate::engine::{Check, Checker};
use crate::error::Result;

/// Claims these milliseconds by the wall and the device, and this many wrong rays.
struct Fake(u64, Option<u64>, usize);

impl Trial for Fake {
    fn run(&mut self) -> Result<Lap> {
        std::thread::sleep(Duration::from_millis(1));
        Ok(Lap { wall: Duration::from_millis(self.0), device: self.1.map(Duration::from_millis) })
    }

    fn erase(&mut self) -> Result<()> {
        Ok(())
    }

    fn check(&mut self, _: &Checker) -> Result<Findings> {
        Ok(Findings { checked: 10, wrong: self.2, ..Findings::default() })
    }
}

fn run(rounds: usize, entrants: Vec<Entrant<'_>>) -> Vec<Row> {
    let effort = Effort { rounds, ..Effort::FULL };
    rounds::run(entrants, &effort, &Checker::new(Check::Full)).unwrap()
}

fn run_fakes<const N: usize>(fakes: [(Path, Fake); N]) -> Vec<Row> {
    run(1, fakes.map(|(path, fake)| Entrant::new(path, 10, fake)).into())
}

#[test]
fn one_ray_that_is_left_out_is_reported() {
    let workload = Workload::random_rays(1000);
    let entrant = whole_cast(Path::Cpu, workload.work().job, |batch| {
        on_all_threads(&mut *batch.slice(0..617))?;
        on_all_threads(&mut *batch.slice(618..1000))?;
        Ok(3)
    })
    .unwrap();
    let row = &run(1, vec![entrant])[0];
    assert_eq!((row.passed(), row.wrong_rays(), row.unfinished_rays()), (false, 1, 3));
    assert_eq!(row.report().unwrap().first_wrong()[0].index(), 617);
}

#[test]
fn paths_take_turns_after_a_warm_up() {
    let (workload, order) = (Workload::random_rays(1), RefCell::new(Vec::new()));
    let entrant = |path| {
        let order = &order;
        whole_cast(path, workload.work().job, move |_| {
            order.borrow_mut().push(path);
            Ok(0)
        })
        .unwrap()
    };
    let rows = run(2, vec![entrant(Path::Cpu), entrant(Path::CpuScalar)]);
    let mut order = order.take();
    assert_eq!(order.len(), 2 + rows[0].runs().len() + rows[1].runs().len());
    order.dedup();
    assert_eq!(order, [Path::Cpu, Path::CpuScalar].repeat(3));
    assert_eq!((median(&[1.0, 2.0, 9.0]), median(&[1.0, 2.0, 4.0, 9.0])), (2.0, 3.0));
}

#[test]
fn the_fastest_floor_is_kept_unless_another_is_wrong() {
    let floor = |millis, wrong| (Path::CpuFloor, Fake(millis, None, wrong));
    let rows =
        run_fakes([(Path::Cpu, Fake(500, None, 0)), floor(300, 0), floor(250, 0), floor(260, 0)]);
    assert_eq!((rows.len(), rows[1].seconds(), rows[0].share_of_floor()), (2, 0.25, Some(0.5)));
    assert!(!run_fakes([floor(100, 0), floor(120, 1), floor(90, 0)])[0].passed());
}

#[test]
fn timestamps_are_used_only_if_every_kernel_agrees_with_the_wall() {
    let with_floor = |device| {
        let kernel = (Path::GpuKernel, Fake(510, Some(500), 0));
        let row = run_fakes([kernel, (Path::GpuFloor, Fake(400, Some(device), 0))]).remove(0);
        (row.clock(), row.seconds(), row.wall_seconds())
    };
    assert_eq!(with_floor(399), (Clock::Timestamps, 0.5, 0.51));
    for implausible in [0, 10, 800] {
        assert_eq!(with_floor(implausible), (Clock::Wall, 0.51, 0.51));
    }
    // A fast device spends most of a short run on the round trip.
    assert!(is_plausible(80e-6, 400e-6));
}

#[test]
fn only_a_scene_is_cut_short() {
    let len = |workload: Workload, longest_run| {
        shortened(workload.work().job, longest_run, |_| Ok(0)).unwrap().rays.len()
    };
    assert_eq!(len(Workload::random_rects(1, 9000), Some(Duration::ZERO)), 4096);
    assert_eq!(len(Workload::random_rects(1, 9000), Some(Duration::MAX)), 9000);
    assert_eq!(len(Workload::random_rects(1, 9000), None), 9000);
    assert_eq!(len(Workload::random_rays(9000), Some(Duration::ZERO)), 9000);
}

/// The CPU takes 100 ms at each of the sizes 1, 2, 3 and so on.
fn sweep_with(gpu_millis: &[u64]) -> Sweep {
    let entrants = |(rays, &millis)| {
        let cpu = Entrant::new(Path::Cpu, rays, Fake(100, None, 0));
        run(1, vec![cpu, Entrant::new(Path::GpuEndToEnd, rays, Fake(millis, None, 0))])
    };
    Sweep { rows: (1..).zip(gpu_millis).flat_map(entrants).collect() }
}

#[test]
fn the_crossover_is_where_the_gpu_takes_a_clear_lead_and_keeps_it() {
    let (crossing, tied) = (sweep_with(&[50, 200, 90, 10]), sweep_with(&[50, 99]));
    assert_eq!((crossing.crossover(), tied.crossover()), (Some(3), None));

    let svg = chart("A & <B>", [("first", &crossing), ("second", &tied)]);
    for part in ["A &amp; &lt;B&gt;", "first", "the GPU leads from 3 rays", "no crossover"] {
        assert!(svg.contains(part), "{part} is not in {svg}");
    }
    assert_eq!(svg.matches("<circle").count(), 12);
    assert!(!svg.contains("NaN") && !chart("", []).contains("NaN"));
}

#[test]
fn a_sweep_grows_to_the_whole_batch() {
    let sweep = bench().sweep(&Workload::random_rays(70).work()).unwrap();
    assert_eq!(sweep.of(Path::Cpu).map(Row::rays).collect::<Vec<_>>(), [1, 4, 16, 70]);
    assert_eq!(sweep.rows().len(), if cfg!(own_device) { 8 } else { 4 });
    assert!(sweep.rows().iter().all(Row::passed));
}

#[test]
fn each_run_of_a_small_batch_takes_other_rays() {
    let (workload, firsts) = (Workload::random_rays(10), RefCell::new(Vec::new()));
    let mut entrant = batches(Path::Cpu, workload.work().job, 3, |batch| {
        firsts.borrow_mut().push(batch.job().rays.at(0));
        Ok(0)
    })
    .unwrap();
    (0..4).try_for_each(|_| entrant.trial.run().map(drop)).unwrap();
    assert_eq!(firsts.take(), [3, 6, 0, 3].map(|ray| workload.rays().at(ray)));
}

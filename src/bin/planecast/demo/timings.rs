//! Millions of rays against one plane, timed on the GPU beside the CPU.

use indicatif::HumanCount;
use planecast::bench::{Bench, Path, Row, Work};
use planecast::{Backend, Plane, Ray};
use rayon::prelude::*;

use crate::console::{counted, print};
use crate::failure::Failure;

const RAYS: usize = 8 << 20;
const ROUNDS: usize = 3;
const PATHS: [Path; 5] =
    [Path::Cpu, Path::GpuEndToEnd, Path::GpuUpload, Path::GpuKernel, Path::GpuReadback];

/// Prints the times and their checks, and gives the backend that the rest of the demo should use.
pub fn show() -> Result<Backend, Failure> {
    let bench = Bench::new().with_rounds(ROUNDS);
    let adapter = bench.adapter();
    let is_software = adapter.as_ref().is_ok_and(|adapter| adapter.is_software());
    match &adapter {
        Ok(adapter) => print(format_args!("Adapter  {adapter}"))?,
        Err(why) => print(format_args!("Running on the CPU alone, since there is {why}."))?,
    }
    if is_software {
        print("         It runs on the CPU: its results count, but its times are not a GPU's.")?;
    }
    print(format_args!(
        "CPU      {}, {}",
        counted(bench.threads() as u64, "thread"),
        bench.simd()
    ))?;

    print(format_args!("\n{} rays against one plane", HumanCount(RAYS as u64)))?;
    let plane = Plane::from_normal_and_point([0.1, 1.0, -0.2], [0.0, -5.0, 0.0]);
    let rays = scattered_rays();
    let rows = bench.measure(&Work::plane(&plane, &rays), &PATHS)?;
    let label = |row: &Row| match row.path() {
        Path::Cpu => "CPU",
        Path::GpuUpload => "  upload",
        Path::GpuKernel => "  kernel",
        Path::GpuReadback => "  readback",
        _ if is_software => "software GPU",
        _ => "GPU",
    };
    for row in &rows {
        let (milliseconds, rate) = (1e3 * row.seconds(), row.rays_per_second() / 1e6);
        print(format_args!("  {:<16} {milliseconds:>8.2} ms {rate:>9.0} M rays/s", label(row)))?;
    }
    for row in &rows {
        let is_whole_cast = matches!(row.path(), Path::Cpu | Path::GpuEndToEnd);
        match row.report() {
            Some(report) if is_whole_cast || !row.passed() => super::conclude(label(row), report)?,
            _ if row.passed() => {}
            _ => return Err(Failure::wrong_result(format!("{} gave wrong data", row.path()))),
        }
    }
    Ok(if adapter.is_ok() { Backend::Gpu } else { Backend::Cpu })
}

/// The same rays on every run, from all over a box. About half of them hit.
fn scattered_rays() -> Vec<Ray> {
    let ray = |seed: usize| {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut within = |half_side: f32| [(); 3].map(|()| half_side * (2.0 * random.f32() - 1.0));
        Ray::new(within(100.0), within(1.0))
    };
    (0..RAYS).into_par_iter().map(ray).collect()
}

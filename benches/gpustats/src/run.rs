//! `run` and `check`: workloads emulated, counted and verified, a row for each.

use planecast::_gpustats::Image;

use crate::answers::Verdict;
use crate::budgets::Cost;
use crate::compiler::Compiler;
use crate::driver::{NEEDED_REGISTERS, WAVES};
use crate::figures::{Figures, Profile};
use crate::listing::Listing;
use crate::sample::Sample;
use crate::workload::Workload;
use crate::{Result, isa, wave};

/// Fails, after the last row, if a workload was answered wrongly or went over its budget.
pub fn run<'a>(
    compiler: &Compiler,
    workloads: impl Iterator<Item = (&'a Workload, Option<Cost>)>,
) -> Result<()> {
    println!("{}\n{:28} needed waves{}  wrong", compiler.name(), "", Figures::TITLES);
    let mut failures = Vec::new();
    for (workload, budget) in workloads {
        let name = &workload.name;
        let (cost, verdict) =
            print_row(compiler, workload).map_err(|error| format!("{name}: {error}"))?;
        let overruns = budget.map(|budget| cost.overruns(budget)).unwrap_or_default();
        failures.extend(verdict.faults.iter().chain(&overruns).map(|it| format!("{name}: {it}")));
    }
    if failures.is_empty() {
        return Ok(());
    }
    Err(format!("some workloads failed\n  {}", failures.join("\n  ")).into())
}

fn print_row(compiler: &Compiler, workload: &Workload) -> Result<(Cost, Verdict)> {
    let sample = Sample::new(workload)?;
    let mut image = Image::new(
        &sample.scene,
        &sample.query,
        sample.kind,
        sample.rays.as_rays(),
        workload.stack,
    )?;
    let compiled = compiler.compile(&image.recipe, workload.keeps_loops)?;
    let listing = Listing::new(compiled.assembly()?);
    let (code, width) = (isa::decode(&listing)?, compiled.width);

    let counts =
        wave::dispatch(&code, width, image.workgroups, &sample.workgroups, &mut image.groups);
    let profile = Profile { code: &code, counts: &counts, width, rays: sample.cast.len() };
    compiler.dump(&workload.name, "profile", profile.to_string().as_bytes())?;

    let (figures, verdict) = (profile.figures(listing.node_loop()), Verdict::new(&sample, &image));
    let (registers, waves) = (compiled.statistic(NEEDED_REGISTERS)?, compiled.statistic(WAVES)?);
    println!("{:28} {registers:6} {waves:5}{figures} {:6}", workload.name, verdict.wrong);
    Ok((
        Cost {
            registers: registers as f64,
            waves: waves as f64,
            vector: figures.vector.round(),
            scratch_lines: figures.scratch_lines,
            atomics: figures.atomics,
        },
        verdict,
    ))
}

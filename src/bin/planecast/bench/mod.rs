//! `planecast bench`: times the built-in workloads or a user's scene, or sweeps them over batch size.

mod latency;
mod machine;
mod record;
mod service;
mod table;
#[cfg(test)]
mod tests;
mod workloads;

use std::path::PathBuf;

use clap::ValueEnum;
use planecast::bench::{self, Bench, Sweep};

use crate::console;
use crate::failure::Failure;
use crate::output::Destination;
use crate::overwrite::Outputs;
use crate::paths::has_extension;
use machine::Machine;
use record::{Crossover, Line, Record};
use workloads::{Name, Recipe};

const EXAMPLES: &str = "\
Examples:
  planecast bench --quick
  planecast bench --json > results.json
  planecast bench --scene building.glb
  planecast bench --quick --chart sweep.svg";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Take fewer runs, and check a sample of a scene's results
    #[arg(long)]
    quick: bool,

    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,

    /// Time only this workload; may be repeated
    #[arg(long = "workload", value_name = "NAME")]
    workloads: Vec<Name>,

    /// A .gltf, .glb, .ply, .off, .obj or .stl model for the `mesh` workload
    #[arg(long, value_name = "FILE")]
    mesh: Option<PathBuf>,

    /// Time your own .json scene or model, with scattered rays and a camera's. The built-in
    /// workloads then run only if they are named
    #[arg(long, value_name = "FILE", conflicts_with = "mesh")]
    scene: Option<PathBuf>,

    /// Find where the GPU overtakes the CPU, over batch size and shape count
    #[arg(long)]
    sweep: bool,

    /// Draw the sweep in an .svg file; implies --sweep
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

impl Args {
    fn sweeps(&self) -> bool {
        self.sweep || self.chart.is_some()
    }

    /// What to time, in order. A file is read now, so that a bad one wastes no time.
    fn recipes(&self) -> Result<Vec<Recipe>, Failure> {
        let mut names = Vec::new();
        for &name in &self.workloads {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        if self.sweeps() && names.contains(&Name::Service) {
            return Err(cannot_sweep_service());
        }
        let outputs =
            &self.chart.iter().fold(Outputs::standard(), |it, path| it.with("--chart", path));
        if let Some(path) = &self.scene {
            return Ok(names
                .into_iter()
                .map(Recipe::BuiltIn)
                .chain(Recipe::read_scene(path, outputs)?)
                .collect());
        }
        let mut recipes = match (names.is_empty(), self.sweeps()) {
            (true, true) => workloads::by_shape_count(),
            (true, false) => Name::value_variants().iter().copied().map(Recipe::BuiltIn).collect(),
            (false, _) => names.iter().copied().map(Recipe::BuiltIn).collect(),
        };
        let Some(path) = &self.mesh else { return Ok(recipes) };
        match recipes.iter().position(|recipe| matches!(recipe, Recipe::BuiltIn(Name::Mesh))) {
            Some(index) => recipes[index] = Recipe::read_mesh(path, outputs)?,
            None if names.is_empty() => recipes.push(Recipe::read_mesh(path, outputs)?),
            None => {
                let problem = "--mesh is for the `mesh` workload; add --workload mesh";
                return Err(Failure::bad_input(problem));
            }
        }
        Ok(recipes)
    }

    fn create_chart(&self) -> Result<Option<Destination>, Failure> {
        let Some(path) = &self.chart else { return Ok(None) };
        if !has_extension(path, "svg") {
            let path = path.display();
            return Err(Failure::bad_input(format!("{path}: the chart's name must end in .svg")));
        }
        Destination::create(path).map(Some)
    }
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let (recipes, chart) = (args.recipes()?, args.create_chart()?);
    let bench = if args.quick { Bench::new().quick() } else { Bench::new() };
    let mut record = Record::new(Machine::new(&bench), args.quick);
    // Each part of the table is shown as soon as it is known. Beside JSON, it serves as progress.
    let show = |text: String| {
        if args.json {
            console::tell(text);
            return Ok(());
        }
        console::print(text)
    };
    show(table::heading(&record.machine))?;

    let mut sweeps = Vec::new();
    let measured = recipes.into_iter().try_for_each(|recipe| {
        let first = record.rows.len();
        let text = if args.sweeps() {
            let (crossover, sweep) = sweep(&bench, recipe, &mut record.rows)?;
            let text = table::sweep(&crossover, &record.rows[first..]);
            sweeps.push((crossover.title.clone(), sweep));
            record.crossovers.push(crossover);
            text
        } else {
            record.rows.extend(measure(&bench, recipe)?);
            table::workload(&record.rows[first..])
        };
        show(text)
    });
    show(table::ending(&record))?;

    // The rows that were measured are worth having even if a later workload failed.
    if args.json {
        console::print(serde_json::to_string_pretty(&record).map_err(Failure::running)?)?;
    }
    record.verdict()?;
    measured?;
    chart.map_or(Ok(()), |file| draw(file, &record.machine, &sweeps))
}

fn measure(bench: &Bench, recipe: Recipe) -> Result<Vec<Line>, Failure> {
    let name = recipe.name();
    let Some(workload) = recipe.into_workload() else { return service::measure(bench, &name) };
    let rows = bench.measure(&workload.work(), workload.paths()).map_err(Failure::running)?;
    Ok(Line::all(&name, &workload, &rows))
}

fn sweep(
    bench: &Bench,
    recipe: Recipe,
    lines: &mut Vec<Line>,
) -> Result<(Crossover, Sweep), Failure> {
    let (workload, title) = (recipe.name(), recipe.title());
    let inputs = recipe.into_workload().ok_or_else(cannot_sweep_service)?;
    let sweep = bench.sweep(&inputs.work()).map_err(Failure::running)?;
    lines.extend(Line::all(&workload, &inputs, sweep.rows()));
    let largest_batch = sweep.rows().last().map_or(0, |row| row.rays());
    Ok((Crossover { workload, title, rays: sweep.crossover(), largest_batch }, sweep))
}

fn cannot_sweep_service() -> Failure {
    Failure::bad_input("`service` cannot be swept; time it without --sweep")
}

fn draw(file: Destination, machine: &Machine, sweeps: &[(String, Sweep)]) -> Result<(), Failure> {
    let caption = format!("{}; {}", machine.describe_cpu(), machine.describe_gpu());
    let panels = sweeps.iter().map(|(title, sweep)| (title.as_str(), sweep));
    file.save(bench::chart(&caption, panels).as_bytes())
}

//! `planecast demo`: the main job on built-in input.

mod arrangement;
mod grid;
mod meshes;
mod panel;
mod render;
mod sight;
mod space;
mod stage;
mod timings;

use std::path::PathBuf;

use indicatif::HumanCount;
use planecast::verify::{Reference, Report};
use planecast::{Backend, Caster, Rays};

use crate::console::print;
use crate::failure::Failure;
use crate::output::PngWriter;
use crate::paths::has_extension;
use sight::Sight;
use stage::Stage;

/// The rays cast at once, which bounds the memory for their hits.
const BATCH: usize = 1 << 19;

const EXAMPLES: &str = "\
Examples:
  planecast demo
  planecast demo --width 2560 -o large.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the picture goes
    #[arg(short, long, value_name = "FILE", default_value = "demo.png")]
    output: PathBuf,
    /// The picture's width in pixels
    #[arg(long, default_value_t = 1280, value_parser = clap::value_parser!(u32).range(16..=2560))]
    width: u32,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let name = args.output.display();
    if !has_extension(&args.output, "png") {
        return Err(Failure::bad_input(format!("{name}: the picture's name must end in .png")));
    }
    let writer = PngWriter::create(&args.output)?;
    let backend = timings::show()?;

    let stage = arrangement::stage()?;
    let size = [args.width, args.width * 15 / 32];
    let camera = arrangement::camera(size.map(|side| side * render::SAMPLES_ACROSS as u32))?;
    let rays = Rays::pixels(&camera)?;
    let sights = hit_test(&stage, rays, backend)?;

    let (pixels, more_rays) = render::picture(&stage, rays, &sights, size[0] as usize)?;
    writer.finish(size, &pixels)?;
    let more_rays = HumanCount(more_rays);
    print(format_args!("\nWrote {name}, with {more_rays} more rays for shadows and reflections."))
}

/// What each ray sees, verified.
fn hit_test(stage: &Stage, rays: Rays<'_>, backend: Backend) -> Result<Vec<Sight>, Failure> {
    let caster = Caster::builder().backend(backend).build()?;
    print(format_args!(
        "\n{} pixel samples against a plane, {}, on {}",
        HumanCount(rays.len() as u64),
        stage.inventory(),
        if backend == Backend::Gpu { "the adapter" } else { "the CPU" },
    ))?;

    let reference = Reference::new(&stage.scene);
    let (mut nearest, mut all, mut redone) = (Report::default(), Report::default(), 0);
    let mut sights = Vec::with_capacity(rays.len());
    for rays in rays.chunks(BATCH) {
        let solids = caster.nearest(&stage.scene, &stage::SOLIDS, rays)?;
        let sheets = caster.all(&stage.scene, &stage::SHEETS, rays)?;
        nearest.append(reference.nearest(&stage::SOLIDS, rays, &solids));
        all.append(reference.all(&stage::SHEETS, rays, &sheets));
        redone += solids.run().unfinished_rays() + sheets.run().unfinished_rays();
        sight::extend(&mut sights, stage, &solids, &sheets);
    }
    conclude("nearest solid", &nearest)?;
    conclude("all rectangles", &all)?;
    if redone > 0 {
        print(format_args!("  the CPU redid {redone} rays that the adapter gave up on"))?;
    }
    Ok(sights)
}

/// Prints a check's counts, or fails with its whole report.
fn conclude(what: &str, report: &Report) -> Result<(), Failure> {
    if !report.passed() {
        return Err(Failure::wrong_result(format!("{what}: verification {report}")));
    }
    let [rays, wrong, borderline, undecidable] =
        [report.rays(), report.wrong(), report.borderline(), report.undecidable()]
            .map(|count| HumanCount(count as u64));
    print(format_args!(
        "  {what:<16} verified {rays} rays: {wrong} wrong, {borderline} borderline, {undecidable} \
         undecidable"
    ))
}

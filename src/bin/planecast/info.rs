//! `planecast info`: what a scene file or a model holds.

use std::path::PathBuf;

use planecast::World;
use planecast::io::{printable, printable_json};
use serde::Serialize;

use crate::console::{self, spell};
use crate::failure::Failure;
use crate::input::{self, SceneFlags};
use crate::overwrite::Outputs;

const EXAMPLES: &str = "\
Examples:
  planecast info city.glb
  planecast info house.obj --split-objects --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = input::SCENE_HELP)]
    file: PathBuf,
    /// Print one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: SceneFlags,
}

#[derive(Serialize)]
struct Summary<'a> {
    shapes: usize,
    triangles: u64,
    bounds: Option<[[f64; 3]; 2]>,
    origin: [f64; 3],
    /// By shape id.
    names: Vec<Option<&'a str>>,
}

pub fn run(args: &Args) -> Result<(), Failure> {
    let file = input::world(&args.file, &args.reading, &Outputs::standard())?;
    let summary = Summary::of(&file);
    console::print(if args.json {
        printable_json(&serde_json::to_string(&summary).map_err(Failure::running)?)
    } else {
        summary.text()
    })
}

impl<'a> Summary<'a> {
    fn of(world: &'a World) -> Self {
        Self {
            shapes: world.len(),
            triangles: world.triangle_count(),
            bounds: world.bounds(),
            origin: world.origin().position(),
            names: world.iter().map(|(_, shape)| shape.name.as_deref()).collect(),
        }
    }

    fn text(&self) -> String {
        let bounds = self.bounds.map_or("none".to_owned(), |it| it.map(spell).join(" to "));
        let facts = [
            format!("shapes     {}", self.shapes),
            format!("triangles  {}", self.triangles),
            format!("bounds     {bounds}"),
            format!("origin     {}", spell(self.origin)),
        ];
        let names = self.names.iter().enumerate();
        let names =
            names.filter_map(|(id, &name)| Some(format!("shape {id:<4} {}", printable(name?))));
        facts.into_iter().chain(names).collect::<Vec<_>>().join("\n")
    }
}

//! The batches that people cast, beside robust Embree: sun studies, cameras, lidars and lines of sight.

mod batches;
mod own;
mod stage;
pub mod terrain;

use std::sync::Arc;

pub use batches::Job;
use planecast::Caster;

use crate::embree::{self, Embree, Scenes};
use crate::error::Result;
use crate::model::Model;
use crate::options::Options;
use crate::report;
use crate::timing::{self, Entrant};
use crate::trial::{Regrouped, Trial};
use batches::{Batch, Question};
use stage::Stage;

/// More rays than this share differ only if the two were not given the same work.
const MOST_DIFFERENT: f64 = 0.02;

/// Prints a table for each model. Returns whether every difference between the answers is explained.
pub fn run(options: &Options) -> Result<bool> {
    let embree = Embree::load(rayon::current_num_threads())?;
    report::print_setup();
    println!("Speeds are millions of rays a second. Embree {} is robust.", embree.version());
    let (cpu, gpu) = (own::on_the_cpu()?, own::on_a_gpu()?);
    if let Some(adapter) = gpu.as_ref().and_then(Caster::adapter) {
        println!("The GPU is {adapter}, with driver {}.", adapter.driver());
    }
    let model = options.model.as_ref().unwrap_or(&Model::Town);
    let stage = if options.city { Stage::city(model)? } else { Stage::lone(model)? };
    let (mesh, mut is_explained) = (&stage.mesh, true);
    let scenes = Scenes::of_mesh(&embree, mesh)?;
    let (triangles, shapes) = (mesh.triangles().len(), stage.parts.len());
    println!("{}: {triangles} triangles. In parts, it is {shapes} shapes.", stage.name);
    let [headings, rules] = if gpu.is_some() {
        [" A GPU's, in turns | Kept busy | Ratio | Rays that differ |", "--:|--:|--:|--:|"]
    } else {
        [""; 2]
    };
    println!(
        "\n| Job | Embree's fastest setting | Its speed | planecast's | Ratio | In parts | Rays that differ |{headings}"
    );
    println!("|---|---|--:|--:|--:|--:|--:|{rules}");
    for job in options.jobs() {
        let batch = job.batch(&stage)?;
        let mut teams = vec![
            vec![own::entrant(&cpu, &stage.whole, &batch)],
            vec![own::entrant(&cpu, &stage.parts, &batch)],
            embree_entrants(&scenes, &batch),
        ];
        teams.extend(gpu.iter().map(|gpu| vec![own::entrant(gpu, &stage.whole, &batch)]));
        let mut fastest = timing::race(teams);
        let busy = fastest.get_mut(3).map(Entrant::seconds_when_busy);
        let rays = batch.rays.as_rays().len();
        let speed = |team: usize| rays as f64 / fastest[team].median_seconds() / 1e6;
        let mut differences = |caster: &Caster| {
            let (differ, passed) =
                own::cross_check(caster, &stage.whole, &batch, &*fastest[2].trial);
            is_explained &= passed && differ as f64 <= MOST_DIFFERENT * rays as f64;
            differ
        };
        let [whole, parts, theirs] = [0, 1, 2].map(speed);
        print!(
            "| `{}` | {} | {theirs:.1} | {whole:.1} | {:.2} | {:.2} | {} of {rays} |",
            job.name,
            fastest[2].setting,
            whole / theirs,
            parts / whole,
            differences(&cpu)
        );
        if let Some((gpu, seconds)) = gpu.as_ref().zip(busy) {
            let busy = rays as f64 / seconds / 1e6;
            print!(" {:.0} | {busy:.0} | {:.1} | {} |", speed(3), busy / theirs, differences(gpu));
        }
        println!();
    }
    println!(
        "\nThe mesh keeps {:.1} bytes a triangle.",
        mesh.host_bytes() as f64 / triangles as f64
    );
    Ok(is_explained)
}

/// Embree gets its rays ready-made, in each order that might suit it, and leaves its answers so.
fn embree_entrants<'a>(scenes: &Scenes<'a>, batch: &Batch) -> Vec<Entrant<'a>> {
    let (wants_any, mut entrants) =
        (matches!(batch.question, Question::Any | Question::Sums), Vec::new());
    for (name, order) in &batch.orders {
        let rays: Vec<_> = order.iter().map(|&ray| batch.for_embree[ray]).collect();
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &ray)| places[ray] = place);
        let places: Arc<[usize]> = places.into();
        for entrant in embree::job_entrants(scenes, &rays, batch.range, wants_any) {
            let trial: Box<dyn Trial + 'a> = entrant.trial;
            let trial = Regrouped { rays: trial, places: Arc::clone(&places) };
            entrants.push(Entrant::new(format!("{}, {name}", entrant.setting), trial));
        }
    }
    entrants
}

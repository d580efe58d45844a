//! A heightfield beside the same terrain as a mesh, and beside robust Embree on that.

use std::f32::consts::TAU;
use std::time::Instant;

use bevy_math::Vec3;
use fastrand::Rng;
use planecast::{Heightfield, Mesh, OwnedRays, Ray, Scene, Shape, Transform};
use rayon::prelude::*;

use super::batches::{Batch, Question, neighbours};
use super::{MOST_DIFFERENT, embree_entrants, own};
use crate::embree::{Embree, Scenes};
use crate::error::Result;
use crate::{report, timing};

/// In metres, as are the heights.
const SPACING: f32 = 10.0;
const BUILDS: usize = 5;

/// Returns whether every difference between the answers is explained.
pub fn run(side: usize) -> Result<bool> {
    let embree = Embree::load(rayon::current_num_threads())?;
    let cpu = own::on_the_cpu()?;
    report::print_setup();
    println!("Speeds are millions of rays a second. Embree {} is robust.", embree.version());
    println!("\n| Terrain | Seconds to build | Bytes a cell |\n|---|--:|--:|");
    let [field, _] = [build(side)?, build(2 * side)?];
    let (mesh, seconds) = mesh_of(&field)?;
    let bytes = mesh.host_bytes() as f64 / (side * side) as f64;
    println!("| {side}² as a mesh | {seconds:.3} | {bytes:.1} |");

    let (scenes, mut is_explained) = (Scenes::of_mesh(&embree, &mesh)?, true);
    let as_field = scene_of(field.placed(Transform::IDENTITY))?;
    let as_mesh = scene_of(mesh.placed(Transform::IDENTITY))?;
    println!(
        "\n| Job | Embree's fastest setting | Its speed | The mesh's | The heightfield's | Over Embree | Over the mesh | Rays that differ |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|--:|");
    for (name, batch) in jobs(&field) {
        let teams = vec![
            vec![own::entrant(&cpu, &as_field, &batch)],
            vec![own::entrant(&cpu, &as_mesh, &batch)],
            embree_entrants(&scenes, &batch),
        ];
        let (fastest, rays) = (timing::race(teams), batch.for_embree.len());
        let [ours, meshed, theirs] =
            [0, 1, 2].map(|team| rays as f64 / fastest[team].median_seconds() / 1e6);
        let (differ, passed) = own::cross_check(&cpu, &as_field, &batch, &*fastest[2].trial);
        is_explained &= passed && differ as f64 <= MOST_DIFFERENT * rays as f64;
        println!(
            "| `{name}` | {} | {theirs:.1} | {meshed:.1} | {ours:.1} | {:.2} | {:.2} | {differ} of {rays} |",
            fastest[2].setting,
            ours / theirs,
            ours / meshed
        );
    }
    Ok(is_explained)
}

fn scene_of(shape: Shape) -> Result<Scene> {
    let mut scene = Scene::new();
    scene.add(shape)?;
    Ok(scene)
}

/// Prints the median time of building from a copy of the heights.
fn build(side: usize) -> Result<Heightfield> {
    let heights: Vec<f32> =
        (0..side * side).into_par_iter().map(|at| height([at % side, at / side])).collect();
    let (mut laps, mut field) = (Vec::new(), None);
    for _ in 0..BUILDS {
        drop(field.take());
        let start = Instant::now();
        field = Some(Heightfield::new(&heights[..], side, [SPACING; 2])?);
        laps.push(start.elapsed().as_secs_f64());
    }
    laps.sort_by(f64::total_cmp);
    let field = field.expect("it was built");
    let bytes = field.bytes() as f64 / (side * side) as f64;
    println!("| {side}² as a heightfield | {:.3} | {bytes:.2} |", laps[BUILDS / 2]);
    Ok(field)
}

/// With the time that it takes to build from ready-made vertices and triangles.
fn mesh_of(field: &Heightfield) -> Result<(Mesh, f64)> {
    let side = field.columns();
    let vertices = Vec::from_iter((0..side * side).map(|at| ground(field, [at % side, at / side])));
    let (side, mut triangles) = (side as u32, Vec::new());
    for first in (0..side * (side - 1)).filter(|it| it % side != side - 1) {
        let far = first + side + 1;
        triangles.extend([[first, first + 1, far], [first, far, first + side]]);
    }
    let start = Instant::now();
    Ok((Mesh::new(vertices, triangles)?, start.elapsed().as_secs_f64()))
}

/// Mountains: value noise from waves of 10 km down to 40 m, each half as high as the last.
fn height(sample: [usize; 2]) -> f32 {
    let octave = |level: usize| {
        let [(x, u), (y, v)] = sample.map(|it| {
            let share = (it % (1 << level)) as f32 / (1 << level) as f32;
            (it >> level, share * share * (3.0 - 2.0 * share))
        });
        let at = |x: usize, y: usize| Rng::with_seed((level << 48 | y << 24 | x) as u64).f32();
        let along = |y: usize| at(x, y) * (1.0 - u) + at(x + 1, y) * u;
        (along(y) * (1.0 - v) + along(y + 1) * v) * 1.5 * (1 << level) as f32
    };
    (2..=10).map(octave).sum()
}

fn ground(field: &Heightfield, [column, row]: [usize; 2]) -> Vec3 {
    let height = field.heights()[row * field.columns() + column];
    Vec3::new(column as f32 * SPACING, row as f32 * SPACING, height)
}

fn jobs(field: &Heightfield) -> impl Iterator<Item = (&'static str, Batch)> {
    let side = field.columns();
    let (middle, mut random) = (side / 2, Rng::with_seed(1));
    let eyes = Vec::from_iter((0..8).map(|_| [(); 2].map(|()| random.usize(..side))));
    let near = middle / 2..3 * middle / 2;
    let samples = near.clone().flat_map(|row| near.clone().map(move |column| [column, row]));
    let summit = samples.max_by(|&a, &b| ground(field, a).z.total_cmp(&ground(field, b).z));
    let job = move |name| match name {
        "scattered" => scattered(field, Question::Nearest),
        "scattered-any" => scattered(field, Question::Any),
        "viewshed" => viewsheds(field, &[[middle; 2]], near.clone().collect()),
        "viewshed-summit" => viewsheds(field, summit.as_slice(), near.clone().collect()),
        _ => viewsheds(field, &eyes, (0..side).step_by(8).collect()),
    };
    ["scattered", "scattered-any", "viewshed", "viewshed-summit", "viewsheds"]
        .into_iter()
        .map(move |name| (name, job(name)))
}

/// From up to 500 m above the ground, in any direction.
fn scattered(field: &Heightfield, question: Question) -> Batch {
    let mut random = Rng::with_seed(2);
    let ray = |_| {
        let under = ground(field, [(); 2].map(|()| random.usize(..field.columns())));
        let (z, (sin, cos)) = (2.0 * random.f32() - 1.0, (TAU * random.f32()).sin_cos());
        let across = (1.0 - z * z).sqrt();
        Ray::new(under + Vec3::Z * (2.0 + 498.0 * random.f32()), [across * cos, across * sin, z])
    };
    let rays: Vec<Ray> = (0..1 << 20).map(ray).collect();
    let order = (0..rays.len()).collect();
    Batch::new(question, rays.into(), vec![("as given", order)])
}

/// From masts of 30 m to 2 m above the samples of some rows and columns, row by row.
fn viewsheds(field: &Heightfield, masts: &[[usize; 2]], lines: Vec<usize>) -> Batch {
    let samples = lines.iter().flat_map(|&row| lines.iter().map(move |&column| [column, row]));
    let targets = Vec::from_iter(samples.map(|it| ground(field, it) + 2.0 * Vec3::Z));
    let eyes = masts.iter().map(|&it| ground(field, it) + 30.0 * Vec3::Z);
    let pairs = Vec::from_iter(eyes.flat_map(|eye| targets.iter().map(move |&it| [eye, it])));
    let (sorted, len) = (neighbours(targets.iter().copied()), targets.len());
    let order = (0..masts.len()).flat_map(|eye| sorted.iter().map(move |it| eye * len + it));
    Batch {
        question: Question::Any,
        rays: OwnedRays::segments(pairs.iter().map(|ends| ends.map(Into::into)).collect()),
        for_embree: pairs.iter().map(|&[eye, target]| Ray::from_raw(eye, target - eye)).collect(),
        range: [0.0, 1.0],
        orders: vec![("by origin", order.collect())],
    }
}

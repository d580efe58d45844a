//! What a cast costs from C and from C#, against the same cast from Rust. `./run` starts it.
//!
//! Each language is a process that has read the same model and rays, and times one round of a job
//! when it is sent the job's name. The rounds are interleaved, so a busy spell slows all alike.

use std::error::Error;
use std::fmt::Write as _;
use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use planecast::io::{Input, Reader};
use planecast::{Backend, Caster, Hit, Query, Ray, Scene, ask};

const RAYS: usize = 1_000_000;
/// The rays of a round that casts them one by one.
const LONE_RAYS: usize = 100_000;
const ROUNDS: usize = 41;

/// The seconds of a round, and its hits.
type Round = (f64, usize);

/// Hills of so many cells a side, over the unit square.
fn hills(side: usize) -> String {
    let mut obj = String::new();
    for at in 0..(side + 1) * (side + 1) {
        let [x, y] = [at % (side + 1), at / (side + 1)].map(|it| it as f32 / side as f32);
        _ = writeln!(obj, "v {x} {y} {}", 0.05 * (20.0 * x).sin() * (17.0 * y).cos());
    }
    for at in (0..side * side).map(|cell| cell + cell / side + 1) {
        _ = writeln!(obj, "f {at} {} {} {}", at + 1, at + side + 2, at + side + 1);
    }
    obj
}

/// From above the hills, to points spread evenly in no coherent order.
fn rays() -> Vec<Ray> {
    let ray = |at: usize| {
        let [x, y] =
            [0.754_877_666_2, 0.569_840_291].map(|it: f64| (it * at as f64).fract() as f32);
        Ray::new([0.5, 0.5, 1.0], [1.1 * x - 0.55, 1.1 * y - 0.55, -1.0])
    };
    (0..RAYS).map(ray).collect()
}

fn in_rust(job: &str, (caster, scene): (&Caster, &Scene), rays: &[Ray], hits: &mut [Hit]) -> Round {
    let (query, start) = (Query::new(), Instant::now());
    if job == "batch" {
        caster.cast_into(scene, ask::Nearest(query), rays, hits).unwrap();
    }
    let len = if job == "batch" { 0 } else { LONE_RAYS };
    for (ray, place) in rays.iter().zip(&mut *hits).take(len) {
        *place = scene.raycast(ray, &query, |_, _| true).unwrap().unwrap_or_default();
        if job == "point" && place.is_hit() {
            black_box((scene.point_at(ray, place), scene.normal_at(ray, place)));
        }
    }
    let seconds = start.elapsed().as_secs_f64();
    let len = if job == "batch" { RAYS } else { LONE_RAYS };
    (seconds, hits[..len].iter().filter(|it| it.is_hit()).count())
}

fn in_child(job: &str, child: &mut Child) -> Result<Round, Box<dyn Error>> {
    writeln!(child.stdin.as_mut().ok_or("no pipe")?, "{job}")?;
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().ok_or("no pipe")?).read_line(&mut line)?;
    let (seconds, hits) = line.trim().split_once(' ').ok_or("a worker has stopped")?;
    Ok((seconds.parse()?, hits.parse()?))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn compare(folder: &Path, side: usize, workers: &[&[String]]) -> Result<(), Box<dyn Error>> {
    let (model, table, rays) = (folder.join("hills.obj"), folder.join("rays.bin"), rays());
    std::fs::write(&model, hills(side))?;
    let numbers = rays.iter().flat_map(|it| [it.origin(), it.direction()]).flatten();
    std::fs::write(&table, Vec::from_iter(numbers.flat_map(f32::to_ne_bytes)))?;
    let scene = Reader::new().scene(Input::file(&model))?.into_scene();
    let (caster, mut hits) =
        (Caster::builder().backend(Backend::Cpu).build()?, vec![Hit::MISS; RAYS]);
    let start = |words: &&[String]| {
        let mut command = Command::new(&words[1]);
        command.args(&words[2..]).args([&model, &table]).arg(LONE_RAYS.to_string());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    };
    let mut children = workers.iter().map(start).collect::<Result<Vec<_>, _>>()?;

    for (job, len) in [("batch", RAYS), ("one", LONE_RAYS), ("point", LONE_RAYS)] {
        let mut rounds = vec![Vec::new(); children.len() + 1];
        // The first round warms up, and each begins with another language.
        for round in 0..=ROUNDS {
            for at in
                (0..rounds.len()).map(|it| (it + round) % (children.len() + 1)).collect::<Vec<_>>()
            {
                let outcome = match at.checked_sub(1) {
                    None => in_rust(job, (&caster, &scene), &rays, &mut hits),
                    Some(child) => in_child(job, &mut children[child])?,
                };
                rounds[at].extend((round > 0).then_some(outcome));
            }
        }
        let least = |own: &[Round]| own.iter().map(|it| it.0).fold(f64::MAX, f64::min);
        for (name, own) in ["Rust"].into_iter().chain(workers.iter().map(|it| &*it[0])).zip(&rounds)
        {
            assert!(
                own.iter().all(|it| it.1 == rounds[0][0].1 && it.1 > 0),
                "{name} has other hits"
            );
            let ratio =
                median(own.iter().zip(&rounds[0]).map(|(it, rust)| it.0 / rust.0).collect());
            let (triangles, each) = (2 * side * side, least(own) * 1e9 / len as f64);
            let of_least = least(own) / least(&rounds[0]);
            println!("| {triangles} | {job} | {name} | {each:.1} | {of_least:.3} | {ratio:.3} |");
        }
    }
    children.into_iter().try_for_each(|mut child| Ok(child.wait().map(drop)?))
}

/// Takes a folder, and then for each worker `--`, its name and its command.
fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let groups = Vec::from_iter(arguments.split(|it| it == "--"));
    let [[folder], workers @ ..] = &groups[..] else { return Err("start it with ./run".into()) };
    println!(
        "| Triangles | Job | From | Least ns a ray | Ratio of those | Median ratio in a round |"
    );
    println!("|--:|---|---|--:|--:|--:|");
    [8, 256].into_iter().try_for_each(|side| compare(folder.as_ref(), side, workers))
}

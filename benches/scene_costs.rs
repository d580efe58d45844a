//! What it costs to build, edit and grow a scene. The run ends with the ratios between the figures.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode};
use planecast::bench::{Workload, closed_mesh};
use planecast::{Backend, Caster, Hit, Mesh, Scene, ShapeId, Transform, ask};

const POINTS: usize = 100_000;
const SAMPLES: usize = 10;

/// Each figure, and the one that it is to be read against.
const RATIOS: [(&str, &str); 6] = [
    ("build/1000000-rects", "build/100000-rects"),
    ("nearest/100000-rects", "nearest/10000-rects"),
    ("nearest/1000000-rects", "nearest/100000-rects"),
    ("edit/move-near", "edit/rebuild"),
    ("edit/move-far", "edit/rebuild"),
    ("build/2000000-triangles", "build/200000-triangles"),
];

fn main() {
    let criterion = Criterion::default().sample_size(SAMPLES).configure_from_args();
    let mut costs = Costs { criterion, seconds: BTreeMap::new() };
    let caster = Caster::builder().backend(Backend::Cpu).build().unwrap();
    for rects in [10_000, 100_000, 1_000_000] {
        let workload = Workload::random_rects(rects, POINTS);
        build_and_query(&mut costs, &caster, &workload);
        if rects == 100_000 {
            edit(&mut costs, &caster, &workload);
        }
    }
    build_meshes(&mut costs);
    costs.finish();
}

fn build_and_query(costs: &mut Costs, caster: &Caster, workload: &Workload) {
    let scene = workload.scene().unwrap();
    let size = format!("{}-rects", scene.len());
    costs.time("build", &size, || build(scene));

    let mut hits = vec![Hit::MISS; POINTS];
    costs.time("nearest", &size, || {
        caster.cast_into(scene, ask::Nearest::new(), workload.rays(), &mut hits).unwrap()
    });
}

/// A scene of the same shapes that shares nothing with the first.
fn build(like: &Scene) -> Scene {
    let mut scene = Scene::new();
    for (_, shape) in like.iter() {
        scene.add(shape.clone()).unwrap();
    }
    scene.rebuild();
    scene
}

/// Each move is followed by a cast of one ray, which pays for any work that the move put off.
fn edit(costs: &mut Costs, caster: &Caster, workload: &Workload) {
    let original = workload.scene().unwrap();
    let ray = workload.rays().chunks(1).next().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let homes: Vec<Transform> =
        original.iter().filter_map(|(_, shape)| shape.transform()).collect();

    for (name, is_far) in [("move-near", false), ("move-far", true)] {
        let mut scene = build(original);
        costs.time("edit", name, || {
            let index = random.usize(..homes.len());
            let around = if is_far { random.usize(..homes.len()) } else { index };
            let position = homes[around].position().map(|value| value + 0.1 * random.f32());
            scene
                .set_transform(ShapeId::new(index as u32), homes[index].with_position(position))
                .unwrap();
            caster.cast_into(&scene, ask::Nearest::new(), ray, &mut [Hit::MISS]).unwrap()
        });
    }
    let mut scene = build(original);
    costs.time("edit", "rebuild", || scene.rebuild());
}

fn build_meshes(costs: &mut Costs) {
    for size in [200_000, 2_000_000] {
        let (vertices, triangles) = closed_mesh(size);
        let mut bytes = None;
        costs.time("build", &format!("{size}-triangles"), || {
            let mesh = Mesh::new(vertices.iter().copied(), triangles.iter().copied()).unwrap();
            bytes = Some(mesh.device_bytes() as f64 / triangles.len() as f64);
            mesh
        });
        if let Some(bytes) = bytes {
            println!("{} triangles take {bytes:.0} bytes each on a device\n", triangles.len());
        }
    }
}

/// Criterion, and a copy of its samples, which it does not hand back.
struct Costs {
    criterion: Criterion,
    seconds: BTreeMap<String, Vec<f64>>,
}

impl Costs {
    fn time<T>(&mut self, group: &str, name: &str, mut work: impl FnMut() -> T) {
        let samples = self.seconds.entry(format!("{group}/{name}")).or_default();
        let mut run = |_| {
            let start = Instant::now();
            // Dropped after the clock is read: freeing a scene is no part of building it.
            let _made = black_box(work());
            start.elapsed()
        };
        let mut sample = |runs: u64| {
            let taken: Duration = (0..runs).map(&mut run).sum();
            samples.push(taken.as_secs_f64() / runs as f64);
            taken
        };
        let mut group = self.criterion.benchmark_group(group);
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function(name, |bencher| bencher.iter_custom(&mut sample));
        group.finish();
    }

    fn finish(self) {
        self.criterion.final_summary();
        // The earlier samples are the warm-up. A benchmark that was filtered out has none.
        let median = |name: &str| {
            let mut last: Vec<f64> =
                self.seconds[name].iter().rev().take(SAMPLES).copied().collect();
            last.sort_by(f64::total_cmp);
            last.get(last.len() / 2).copied()
        };
        for (name, base) in RATIOS {
            if let (Some(seconds), Some(base_seconds)) = (median(name), median(base)) {
                println!("{name} takes {:.5} times as long as {base}", seconds / base_seconds);
            }
        }
    }
}

//! What change costs, each beside the work that it spares. The two take turns, and the medians count.

use std::array::from_fn;
use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use planecast::bench::closed_mesh;
use planecast::{
    Backend, Caster, CasterBuilder, Check, Hit, Mesh, Query, Ray, Scene, ShapeId, Transform,
};

const SHAPES: usize = 60_000;
/// The side of the cube that holds them, which leaves 5 between neighbours. Each is 2 across.
const SIDE: f32 = 196.0;
const ROUNDS: usize = 15;

fn main() {
    let world = World::new();
    println!("| Work | Against | Milliseconds | Against | Ratio |\n|---|---|--:|--:|--:|");
    for step in [0.05, 0.3, 2.0] {
        creep(&world, step);
    }
    move_all(&world);
    snapshot(&world);
    refit();
    check(&world);
}

struct World {
    meshes: Vec<Mesh>,
    homes: Vec<Transform>,
    /// Each at most 1 on each axis.
    headings: Vec<[f32; 3]>,
    rays: Vec<Ray>,
    caster: Caster,
}

impl World {
    fn new() -> Self {
        let random = &mut Rng::with_seed(1);
        let place = |random: &mut Rng| from_fn(|_| SIDE * random.f32());
        let way = |random: &mut Rng| from_fn(|_| 2.0 * random.f32() - 1.0);
        let home = |_| Transform::at(place(random)).with_rotation(from_fn(|_| random.f32() - 0.5));
        Self {
            homes: (0..SHAPES).map(home).collect(),
            headings: (0..SHAPES).map(|_| way(random)).collect(),
            rays: (0..100_000).map(|_| Ray::new(place(random), way(random))).collect(),
            meshes: [50, 200, 500, 1000]
                .map(closed_mesh)
                .map(|(v, t)| Mesh::new(v, t).unwrap())
                .into(),
            caster: cpu().build().unwrap(),
        }
    }

    /// Where a shape is once it has gone this far, and perhaps bounced off a wall.
    fn moved(&self, shape: usize, distance: f32) -> (ShapeId, Transform) {
        let (home, heading) = (self.homes[shape], self.headings[shape]);
        let along =
            |i: usize| SIDE - ((home.position()[i] + distance * heading[i]).abs() - SIDE).abs();
        (ShapeId::new(shape as u32), home.with_position(from_fn::<_, 3, _>(along)))
    }

    /// A scene that is ready to cast at.
    fn build(&self, transforms: impl Iterator<Item = Transform>) -> Scene {
        let mut scene = Scene::new();
        for (transform, mesh) in transforms.zip(self.meshes.iter().cycle()) {
            scene.add(mesh.placed(transform)).unwrap();
        }
        self.cast(&scene, 1);
        scene
    }

    fn build_anew(&self) -> Scene {
        self.build(self.homes.iter().copied())
    }

    fn cast(&self, scene: &Scene, rays: usize) -> Vec<Hit> {
        self.caster.nearest(scene, &Query::new(), &self.rays[..rays]).unwrap().into_inner()
    }
}

fn cpu() -> CasterBuilder {
    Caster::builder().backend(Backend::Cpu)
}

fn creep(world: &World, step: f32) {
    let mut scene = world.build_anew();
    for tick in 1..=40 {
        let moves: Vec<_> =
            (0..SHAPES).step_by(3).map(|it| world.moved(it, step * tick as f32)).collect();
        scene.set_transforms(&moves).unwrap();
        world.cast(&scene, 1);
    }
    let fresh = world.build(scene.iter().filter_map(|(_, shape)| shape.transform()));
    let cast = |scene: &Scene| world.cast(scene, world.rays.len());
    assert_eq!(cast(&scene), cast(&fresh));
    let work = format!("Casts after a third have crept {step} a tick for 40 ticks");
    compare([&work, "a fresh tree"], |_| cast(&scene), || cast(&fresh));
}

fn move_all(world: &World) {
    let tick =
        |tick: usize| Vec::from_iter((0..SHAPES).map(|it| world.moved(it, 0.05 * tick as f32)));
    let (ticks, mut scene): (Vec<_>, _) = ((1..=ROUNDS).map(tick).collect(), world.build_anew());
    let one_by_one = |round: usize| {
        ticks[round].iter().for_each(|&(id, to)| scene.set_transform(id, to).unwrap());
        world.cast(&scene, 1)
    };
    compare(["`set_transform` on every shape, and a cast", "building anew"], one_by_one, || {
        world.build_anew()
    });

    let mut scene = world.build_anew();
    let at_once = |round: usize| {
        scene.set_transforms(&ticks[round]).unwrap();
        world.cast(&scene, 1)
    };
    compare(["`set_transforms`, and a cast", "building anew"], at_once, || world.build_anew());
}

fn snapshot(world: &World) {
    let mut scene = world.build_anew();
    let tick = |round: usize| {
        let (snapshot, (id, to)) = (scene.clone(), world.moved(round, 30.0));
        scene.set_transform(id, to).unwrap();
        world.cast(&snapshot, 1)
    };
    compare(["A snapshot, one edit, and a cast at the snapshot", "building anew"], tick, || {
        world.build_anew()
    });
}

fn refit() {
    let (vertices, triangles) = closed_mesh(100_000);
    let build = || Mesh::new(vertices.iter().copied(), triangles.iter().copied()).unwrap();
    let mut mesh = build();
    let bend = |round: usize| {
        let bent = |&[x, y, z]: &[f32; 3]| [x + 0.02 * (round + 1) as f32 * y * y, y, z];
        mesh = mesh.with_vertices(vertices.iter().map(bent)).unwrap();
    };
    compare(["Refitting a mesh of 100,000 triangles", "building it"], bend, build);
}

fn check(world: &World) {
    let checking = || cpu().check(Check::Sampled(64)).build().unwrap();
    let cast = |caster: &Caster, scene: &Scene| {
        let hits = caster.nearest(scene, &Query::new(), &world.rays[..256]).unwrap();
        assert!(hits.run().report().is_some_and(|report| report.passed()));
    };
    let (caster, mut scene, still) = (checking(), world.build_anew(), world.build_anew());
    cast(&caster, &scene);
    let after_an_edit = |round: usize| {
        let (id, to) = world.moved(round, 30.0);
        scene.set_transform(id, to).unwrap();
        cast(&caster, &scene);
    };
    let first = || {
        let caster = checking();
        cast(&caster, &still);
        caster
    };
    compare(
        ["One edit, and a cast with a sampled check", "the first such cast"],
        after_an_edit,
        first,
    );
}

fn compare<A, B>(
    [work, against]: [&str; 2],
    mut own: impl FnMut(usize) -> A,
    mut base: impl FnMut() -> B,
) {
    let rounds: Vec<[f64; 2]> =
        (0..ROUNDS).map(|round| [time(|| own(round)), time(&mut base)]).collect();
    let [own, base] = [0, 1].map(|side| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[side]).collect();
        *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    });
    println!("| {work} | {against} | {own:.2} | {base:.2} | {:.3} |", own / base);
}

/// In milliseconds. Freeing what was made is no part of it.
fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _made = black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

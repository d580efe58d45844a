//! What a world costs: beside a plain scene, on the map, with a stray, from orbit, and to edit.

use std::hint::black_box;
use std::time::Instant;

use planecast::*;

const MAP: [f64; 3] = [431_250.37, 5_412_780.81, 212.4];
/// Houses along each side of the city, and the metres from one to the next.
const SIDE: u32 = 300;
const PITCH: f64 = 10.0;
const ROUNDS: usize = 15;

type Vectors = Vec<[f64; 3]>;

fn main() -> Result<()> {
    let caster = Caster::builder().backend(Backend::Cpu).build()?;
    let worlds = [
        ("centred", [0.0; 3], city([0.0; 3], Stray::None)?),
        ("on the map", MAP, city(MAP, Stray::None)?),
        ("with a stray shape", MAP, city(MAP, Stray::Shape)?),
        ("with a stray face", MAP, city(MAP, Stray::Face)?),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut vectors = |len: usize, size: [f64; 3], lift: f64| -> Vectors {
        let mut vector = || size.map(|it| it * (random.f64() - 0.5));
        (0..len).map(|_| plus(vector(), [0.0, 0.0, lift])).collect()
    };
    let spread = [f64::from(SIDE) * PITCH, f64::from(SIDE) * PITCH, 30.0];
    let (starts, directions) = (vectors(1 << 20, spread, 16.0), vectors(1 << 20, [1.0; 3], 0.0));
    let sun = WorldDirections::new(vectors(145, [1.0; 3], 0.5), None)?;
    let placed = worlds.each_ref().map(|(_, place, _)| moved(&starts, *place));
    let names = worlds.each_ref().map(|it| it.0);

    compare("scattered rays, nearest", &names, |at| {
        let rays = WorldRays::from_raw(&placed[at], &directions)?;
        worlds[at].2.cast(&caster, ask::Nearest::new(), rays).map(drop)
    })?;
    compare("a sun study", &names, |at| {
        let fan = WorldRays::fan(&placed[at][..1 << 13], Vec::new(), &sun)?;
        worlds[at].2.cast(&caster, ask::Sums::new(), fan).map(drop)
    })?;
    compare("a camera, nearest", &names, |at| {
        let settings =
            Camera::unity([0.0, 0.0, 1024.0, 1024.0]).rotation([1.0, 0.0, 0.0, 0.3]).far(1e9);
        let camera = WorldCamera::unity(settings, plus(worlds[at].1, [0.0, 900.0, 700.0]))?;
        worlds[at].2.cast(&caster, ask::Nearest::new(), WorldRays::pixels(&camera)?).map(drop)
    })?;

    let (centred, down) = (&worlds[0].2, [[0.0, 0.0, -1.0]]);
    let heights = [100.0, 700_000.0].map(|z| moved(&starts, [0.0, 0.0, z]));
    compare("rays downwards, nearest", &["from 100 m", "from orbit"], |at| {
        centred
            .cast(&caster, ask::Nearest::new(), WorldRays::from_raw(&heights[at], down)?)
            .map(drop)
    })?;
    let [starts, directions] =
        [starts, directions].map(|all| Vec::from_iter(all.iter().map(|it| it.map(|x| x as f32))));
    compare("float32 rays, nearest", &["in a scene", "in a world"], |at| match at {
        0 => caster
            .cast(centred.main_site().1, ask::Nearest::new(), Rays::zip(&starts, &directions)?)
            .map(drop),
        _ => centred
            .cast(&caster, ask::Nearest::new(), WorldRays::from_raw(&starts, &directions)?)
            .map(drop),
    })?;

    let mut crowds = [crowd(1_000)?, crowd(100_000)?];
    compare("1,000 moves, nearly flat", &["among 1,000", "among 100,000"], |at| {
        (0..1000).try_for_each(|step| {
            let flat = Placement::at([f64::from(step), 0.0, 0.0]).with_scale([1.0, 1.0, 1e-3]);
            crowds[at].set_placement(ShapeId::new(step), flat)
        })
    })
}

/// Prints the median time of the first case, and each other case's median ratio to it. They take turns.
fn compare(work: &str, cases: &[&str], mut run: impl FnMut(usize) -> Result<()>) -> Result<()> {
    let mut rounds = Vec::new();
    for _ in 0..=ROUNDS {
        let time = |at| {
            let start = Instant::now();
            black_box(run(at)).map(|()| start.elapsed().as_secs_f64())
        };
        rounds.push((0..cases.len()).map(time).collect::<Result<Vec<_>>>()?);
    }
    let median = |of: &dyn Fn(&Vec<f64>) -> f64| {
        let mut values = Vec::from_iter(rounds[1..].iter().map(of));
        *values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
    };
    println!("{work}: {:.2} ms {}", 1e3 * median(&|it| it[0]), cases[0]);
    for (at, case) in cases.iter().enumerate().skip(1) {
        println!("    × {:.2} {case}", median(&|it| it[at] / it[0]));
    }
    Ok(())
}

fn plus(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    std::array::from_fn(|axis| a[axis] + b[axis])
}

fn moved(points: &[[f64; 3]], by: [f64; 3]) -> Vectors {
    points.iter().map(|&point| plus(point, by)).collect()
}

enum Stray {
    None,
    Shape,
    Face,
}

/// One mesh of boxes around `place`, and perhaps something at zero.
fn city(place: [f64; 3], stray: Stray) -> Result<World> {
    const QUADS: [[u32; 4]; 6] =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let (mut vertices, mut triangles, mut random) =
        (Vec::new(), Vec::new(), fastrand::Rng::with_seed(2));
    for house in 0..SIDE * SIDE {
        let [x, y] =
            [house % SIDE, house / SIDE].map(|it| (f64::from(it) - f64::from(SIDE) / 2.0) * PITCH);
        let size = [4.0 + 4.0 * random.f64(), 4.0 + 4.0 * random.f64(), 3.0 + 20.0 * random.f64()];
        let corner = |bits: usize| [0, 1, 2].map(|axis| size[axis] * (bits >> axis & 1) as f64);
        vertices.extend((0..8).map(|bits| plus(plus(place, [x, y, 0.0]), corner(bits))));
        let halves = QUADS.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]);
        triangles.extend(halves.map(|it| it.map(|corner| 8 * house + corner)));
    }
    let mut world = World::new();
    match stray {
        Stray::None => {}
        Stray::Shape => drop(
            world.add(WorldShape::new(Collider::Box { size: [1.0; 3] }, Placement::IDENTITY))?,
        ),
        Stray::Face => {
            triangles.push([0, 1, 2].map(|it| vertices.len() as u32 + it));
            vertices.extend([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        }
    }
    let mesh = world.build_mesh(vertices, triangles, &Placement::IDENTITY)?;
    world.add(WorldShape::new(mesh, Placement::IDENTITY))?;
    Ok(world)
}

fn crowd(shapes: u32) -> Result<World> {
    let mut world = World::new();
    let corners = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 1.0]];
    let mesh = world.build_mesh(corners, vec![[0, 1, 2]], &Placement::IDENTITY)?;
    for at in 0..shapes {
        world.add(WorldShape::new(
            mesh.clone(),
            Placement::at([at % 300, at / 300, 0].map(f64::from)),
        ))?;
    }
    Ok(world)
}

//! What the rules for surfaces and shells cost on the CPU, on a generated mesh or on model files.
//!
//!     cargo bench --bench surfaces -- [MODEL]...

use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use glam::Vec3;
use planecast::*;

const RAYS: usize = 400_000;
const ROUNDS: usize = 9;

type Model = (Vec<[f32; 3]>, Vec<[u32; 3]>);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let caster = Caster::builder().backend(Backend::Cpu).build()?;
    let paths: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    println!(
        "{:24}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}{:>9}",
        "ns a ray", "nearest", "any", "pixels", "sight", "lifted", "on faces", "inside", "holed"
    );
    for path in &paths {
        let file = io::Reader::new().with_auto_origin().scene(io::Input::file(path))?;
        let (_, shape) = file.scene().iter().next().ok_or("the model is empty")?;
        let Geometry::Mesh(mesh, _) = shape.geometry() else { return Err("use a mesh".into()) };
        casts(
            &caster,
            path.rsplit('/').next().unwrap_or(path),
            &(mesh.vertices().into(), mesh.triangles().into()),
        )?;
    }
    if paths.is_empty() {
        casts(&caster, "ball", &bench::closed_mesh(100_000))?;
        println!("\n{:24}{:>9}{:>9}{:>9}", "ns a triangle", "build", "shells", "ratio");
        let ball = |triangles| bench::closed_mesh(triangles);
        for (name, model) in [
            ("ball, 100,000", ball(100_000)),
            ("ball, 1,000,000", ball(1_000_000)),
            ("unwelded, 1,000,000", unwelded(&ball(1_000_000))),
            ("hollow, 1,000,000", copies(&ball(500_000), 2, |i, it| it * (1.0 - 0.1 * i))),
            ("1,000 in a row", copies(&ball(24), 1000, |i, it| it + 3.0 * i * Vec3::Z)),
            ("10,000 in a row", copies(&ball(24), 10_000, |i, it| it + 3.0 * i * Vec3::Z)),
            (
                "10,000 cavities",
                copies(&ball(24), 10_000, |i, it| {
                    if i == 0.0 {
                        it * 300.0
                    } else {
                        it + 3.0
                            * Vec3::new(i % 22.0, (i / 22.0).floor() % 22.0, (i / 484.0).floor())
                    }
                }),
            ),
        ] {
            shells(&caster, name, &model)?;
        }
    }
    Ok(())
}

/// The least of some rounds, for each of `items`.
fn nanoseconds<T>(items: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..ROUNDS {
        let start = Instant::now();
        black_box(work()?);
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(1e9 * least / items as f64)
}

fn scene_of((vertices, triangles): &Model) -> Result<Scene> {
    let mut scene = Scene::new();
    scene.add(
        Mesh::new(vertices.iter().copied(), triangles.iter().copied())?.placed(Transform::IDENTITY),
    )?;
    Ok(scene)
}

fn casts(caster: &Caster, name: &str, model @ (vertices, triangles): &Model) -> Result<()> {
    let (scene, query, random) = (scene_of(model)?, Query::new(), &mut Rng::with_seed(1));
    let [low, high] = scene.bounds().unwrap_or_default().map(|it| glam::DVec3::from(it).as_vec3());
    let (centre, size) = (low.midpoint(high), low.distance(high));
    let mut in_box = || low + (high - low) * Vec3::new(random.f32(), random.f32(), random.f32());
    let pairs: Vec<[[f32; 3]; 2]> = (0..RAYS).map(|_| [in_box().into(), in_box().into()]).collect();
    let points: Vec<[f32; 3]> = pairs.iter().map(|it| it[0]).collect();
    let rays: Vec<Ray> =
        pairs.iter().map(|&[a, b]| Ray::new(a, Vec3::from(b) - Vec3::from(a))).collect();
    let camera = Camera::unity([0.0, 0.0, 1000.0, 1000.0])
        .position(centre - 0.8 * size * Vec3::Z)
        .near(0.01 * size)
        .far(9.0 * size)
        .build()?;

    // Sun from above, on the centres of faces.
    let sensors = |lift: f32| -> Vec<FanOrigin> {
        let on = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|it| Vec3::from(vertices[it as usize]));
            FanOrigin::at(
                (a + b + c) / 3.0 + lift * size * (b - a).cross(c - a).normalize_or_zero(),
            )
        };
        triangles.iter().step_by(triangles.len().div_ceil(4000)).map(on).collect()
    };
    let sun = FanDirections::new((0..145).map(|i| {
        let (z, (sin, cos)) = ((i as f32 + 0.5) / 145.0, (2.399963 * i as f32).sin_cos());
        [cos * (1.0 - z * z).sqrt(), sin * (1.0 - z * z).sqrt(), z]
    }))?;
    let fan = |sensors: Vec<FanOrigin>| {
        nanoseconds(sensors.len() * sun.len(), || {
            caster.sum(&scene, &query, Rays::fan(&sensors, &sun)?)
        })
    };
    let kept = triangles.iter().enumerate().filter(|it| it.0 % 100 != 0).map(|it| *it.1);
    let holed = scene_of(&(vertices.clone(), kept.collect()))?;
    let (mut hits, mut found) = (vec![Hit::MISS; 1_000_000], vec![false; RAYS]);
    let times = [
        nanoseconds(RAYS, || {
            caster.cast_into(&scene, ask::Nearest(query), &rays, &mut hits[..RAYS])
        })?,
        nanoseconds(RAYS, || caster.cast_into(&scene, ask::Any(query), &rays, &mut found))?,
        nanoseconds(hits.len(), || {
            caster.cast_into(&scene, ask::Nearest(query), Rays::pixels(&camera)?, &mut hits)
        })?,
        nanoseconds(RAYS, || {
            caster.cast_into(&scene, ask::Any(query), Rays::segments(&pairs), &mut found)
        })?,
        fan(sensors(1e-4))?,
        fan(sensors(0.0))?,
        nanoseconds(RAYS, || {
            caster.cast_into(&scene, ask::Inside(query), Rays::probes(&points), &mut found)
        })?,
        nanoseconds(RAYS, || {
            caster.cast_into(&holed, ask::Inside(query), Rays::probes(&points), &mut found)
        })?,
    ];
    println!("{name:24}{}", times.map(|it| format!("{it:9.2}")).concat());
    Ok(())
}

fn shells(caster: &Caster, name: &str, model: &Model) -> Result<()> {
    let (mut build, mut sort) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..3 {
        let (start, scene) = (Instant::now(), scene_of(model)?);
        let built = start.elapsed();
        caster.inside(&scene, &Query::new(), Rays::probes(&[[0.0; 3]]))?;
        (build, sort) =
            (build.min(built.as_secs_f64()), sort.min((start.elapsed() - built).as_secs_f64()));
    }
    let each = 1e9 / model.1.len() as f64;
    println!("{name:24}{:9.0}{:9.0}{:9.2}", build * each, sort * each, sort / build);
    Ok(())
}

fn unwelded((vertices, triangles): &Model) -> Model {
    let corners = triangles.as_flattened().iter().map(|&it| vertices[it as usize]);
    (
        corners.collect(),
        (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
    )
}

fn copies((vertices, triangles): &Model, count: u32, place: impl Fn(f32, Vec3) -> Vec3) -> Model {
    let (mut all, len): (Model, _) = (Default::default(), vertices.len() as u32);
    for copy in 0..count {
        all.0.extend(vertices.iter().map(|&it| place(copy as f32, it.into()).to_array()));
        all.1.extend(triangles.iter().map(|it| it.map(|index| index + copy * len)));
    }
    all
}

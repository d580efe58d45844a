//! Plane batches and scene queries through `Caster`, on each backend that this machine has.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use planecast::bench::Workload;
use planecast::{
    Backend, Caster, Hit, HitLists, Mesh, Plane, Precision, Query, Ray, Rays, Rect, Scene, Shape,
    Sort, Transform, ask,
};

const SCENE_RAYS: usize = 100_000;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut casters = vec![("cpu", Caster::builder().backend(Backend::Cpu).build().unwrap())];
    let gpu = Caster::builder().backend(Backend::Gpu);
    match gpu.clone().build() {
        Ok(caster) => {
            eprintln!("gpu is {}", caster.adapter().unwrap());
            casters.push(("gpu", caster));
        }
        Err(error) => eprintln!("only the CPU is timed: {error}"),
    }

    scenes(&mut criterion, &casters);
    stacks(&mut criterion, &casters);
    casters.extend(gpu.precision(Precision::Exact).build().map(|caster| ("gpu-exact", caster)));
    planes(&mut criterion, &casters);
    criterion.final_summary();
}

fn planes(criterion: &mut Criterion, casters: &[(&str, Caster)]) {
    // The first two fit in a cache.
    let slices = [100, 10_000, 8_000_000].map(|len| (len.to_string(), Workload::random_rays(len)));
    for (name, workload) in slices.into_iter().chain([("pixels".to_owned(), Workload::pixels())]) {
        let (plane, rays) = (workload.single_plane().unwrap(), workload.rays());
        let mut enter = vec![0.0; rays.len()];
        on_each(group(criterion, &format!("plane/{name}"), rays), casters, |caster| {
            caster.cast_plane_into(&plane, rays, &mut enter)
        });
    }

    let workload = Workload::random_rays(1_000_000);
    let rays = workload.rays();
    let planes = vec![workload.single_plane().unwrap(); rays.len()];
    let mut enter = vec![0.0; rays.len()];
    on_each(group(criterion, "plane/one-for-each-ray", rays), casters, |caster| {
        caster.cast_plane_into(&planes, rays, &mut enter)
    });
}

fn scenes(criterion: &mut Criterion, casters: &[(&str, Caster)]) {
    let (by_distance, by_order) = (Query::new(), Query::new().with_sort(Sort::Draw));
    let (mut hits, mut found) = (vec![Hit::MISS; SCENE_RAYS], vec![false; SCENE_RAYS]);
    let (mut lists, mut counts) = (HitLists::new(), vec![0; SCENE_RAYS]);
    for (name, workload) in [
        ("planes64", Workload::planes64()),
        ("rects", Workload::rects()),
        ("mesh", Workload::mesh()),
    ] {
        let scene = workload.scene().unwrap();
        let rays = workload.rays().chunks(SCENE_RAYS).next().unwrap();
        on_each(group(criterion, &format!("{name}/nearest"), rays), casters, |caster| {
            caster.cast_into(scene, ask::Nearest(by_distance), rays, &mut hits)
        });
        on_each(group(criterion, &format!("{name}/topmost"), rays), casters, |caster| {
            caster.cast_into(scene, ask::Nearest(by_order), rays, &mut hits)
        });
        on_each(group(criterion, &format!("{name}/any"), rays), casters, |caster| {
            caster.cast_into(scene, ask::Any(by_distance), rays, &mut found)
        });
        on_each(group(criterion, &format!("{name}/all"), rays), casters, |caster| {
            caster.cast_into(scene, ask::All(by_distance), rays, &mut lists)
        });
        on_each(group(criterion, &format!("{name}/count"), rays), casters, |caster| {
            caster.cast_into(scene, ask::Count(by_distance), rays, &mut counts)
        });
    }
}

/// The first two of 5,000 hits beside the nearest, on each kind of shape.
fn stacks(criterion: &mut Criterion, casters: &[(&str, Caster)]) {
    const RAYS: usize = 10_000;
    let depths = || (1..=5000).map(|depth| depth as f32);
    let corners = depths().flat_map(|z| [[-4.0, -4.0, z], [9.0, -4.0, z], [-4.0, 9.0, z]]);
    let triangles = Mesh::new(corners, (0..5000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
    let rect = |z| Rect::new([4.0, 4.0]).with_transform(Transform::at([0.0, 0.0, z])).into();
    let plane = |z: f32| Plane::from_raw([0.0, 0.0, -1.0], z).into();
    let start = |i: usize| [(i % 100) as f32 / 100.0, (i / 100) as f32 / 100.0, 0.0];
    let rays: Vec<Ray> = (0..RAYS).map(|i| Ray::new(start(i), [0.0, 0.0, 1.0])).collect();
    let (rays, mut hits, mut lists) = (Rays::from(&rays), vec![Hit::MISS; RAYS], HitLists::new());
    for (name, shapes) in [
        ("rects", depths().map(rect).collect::<Vec<Shape>>()),
        ("triangles", vec![triangles.placed(Transform::IDENTITY)]),
        ("planes", depths().map(plane).collect()),
    ] {
        let mut scene = Scene::new();
        shapes.into_iter().try_for_each(|shape| scene.add(shape).map(drop)).unwrap();
        on_each(group(criterion, &format!("stack-of-{name}/nearest"), rays), casters, |caster| {
            caster.cast_into(&scene, ask::Nearest::new(), rays, &mut hits)
        });
        on_each(group(criterion, &format!("stack-of-{name}/first-two"), rays), casters, |caster| {
            caster.cast_into(&scene, ask::All(Query::new().with_max_hits(2)), rays, &mut lists)
        });
    }
}

fn group<'a>(
    criterion: &'a mut Criterion,
    name: &str,
    rays: Rays<'_>,
) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(rays.len() as u64));
    group
}

fn on_each(
    mut group: BenchmarkGroup<'_, WallTime>,
    casters: &[(&str, Caster)],
    mut cast: impl FnMut(&Caster) -> planecast::Result<planecast::Run>,
) {
    for (name, caster) in casters {
        group.bench_function(*name, |bencher| bencher.iter(|| cast(caster).unwrap()));
    }
    group.finish();
}

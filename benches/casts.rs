//! Plane batches and scene queries through `Caster`, on each backend that this machine has.

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput};
use planecast::bench::Workload;
use planecast::{Backend, Caster, Hit, HitLists, Precision, Query, Rays, Sort};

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
    let mut lists = HitLists::new();
    for (name, workload) in [
        ("planes64", Workload::planes64()),
        ("rects", Workload::rects()),
        ("mesh", Workload::mesh()),
    ] {
        let scene = workload.scene().unwrap();
        let rays = workload.rays().chunks(SCENE_RAYS).next().unwrap();
        on_each(group(criterion, &format!("{name}/nearest"), rays), casters, |caster| {
            caster.nearest_into(scene, &by_distance, rays, &mut hits)
        });
        on_each(group(criterion, &format!("{name}/topmost"), rays), casters, |caster| {
            caster.nearest_into(scene, &by_order, rays, &mut hits)
        });
        on_each(group(criterion, &format!("{name}/any"), rays), casters, |caster| {
            caster.any_into(scene, &by_distance, rays, &mut found)
        });
        on_each(group(criterion, &format!("{name}/all"), rays), casters, |caster| {
            caster.all_into(scene, &by_distance, rays, &mut lists)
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

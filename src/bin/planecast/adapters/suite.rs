//! The conformance suite: casts at the places where drivers differ, each judged in full.

use planecast::bench::{Workload, closed_mesh};
use planecast::{
    Adapter, Backend, Camera, Caster, Check, Collider, FanDirections, FanOrigin, Heightfield, Mesh,
    Plane, Precision, Query, Ray, RayFilter, Rays, Rect, Run, Scene, Shape, ShapeId, Sort,
    Transform,
};

use crate::failure::Failure;

/// Returns how many rays it cast.
type Case = fn(&Caster) -> Result<usize, Failure>;

const CASES: [(&str, Precision, Case); 7] = [
    ("Unity's bits", Precision::Exact, planes),
    ("special values", Precision::Fast, special_values),
    ("seams", Precision::Fast, seams),
    ("terrain", Precision::Fast, terrain),
    ("long lists", Precision::Fast, long_lists),
    ("every query", Precision::Fast, every_query),
    ("rays in bulk", Precision::Fast, in_bulk),
];

/// The rays that were checked, or the first case that did not pass.
pub fn run(adapter: &Adapter) -> Result<usize, (&'static str, Failure)> {
    let builder = Caster::builder().backend(Backend::Gpu).adapter(adapter).check(Check::Full);
    let mut rays = 0;
    for cases in CASES.chunk_by(|a, b| a.1 == b.1) {
        let (first, precision, _) = cases[0];
        let caster = builder.clone().precision(precision).build();
        let caster = caster.map_err(|error| (first, error.into()))?;
        for &(name, _, case) in cases {
            rays += case(&caster).map_err(|failure| (name, failure))?;
        }
    }
    Ok(rays)
}

/// The rays of a cast, if the adapter itself answered every one rightly, and most were clear cases.
fn judge(run: &Run) -> Result<usize, Failure> {
    let rays = judge_borderline(run)?;
    let unclear = run.report().filter(|report| !report.is_conclusive());
    unclear.map_or(Ok(rays), |report| Err(Failure::running(report)))
}

/// The same for rays that are aimed at edges.
fn judge_borderline(run: &Run) -> Result<usize, Failure> {
    match (run.report(), run.cpu_rays()) {
        (Some(report), _) if !report.passed() => Err(Failure::wrong_result(report)),
        (_, 0) => Ok(run.gpu_rays()),
        (_, rays) => Err(Failure::running(format!("it left {rays} rays to the CPU"))),
    }
}

fn all_queries(
    caster: &Caster,
    scene: &Scene,
    query: &Query,
    rays: Rays<'_>,
) -> Result<usize, Failure> {
    Ok(judge(caster.nearest(scene, query, rays)?.run())?
        + judge(caster.any(scene, query, rays)?.run())?
        + judge(caster.all(scene, query, rays)?.run())?)
}

fn planes(caster: &Caster) -> Result<usize, Failure> {
    // An odd number, so that some are left over from the kernels' groups.
    const RAYS: usize = 100_003;
    let (rays, planes): (Vec<Ray>, Vec<Plane>) = (awkward(1, RAYS), awkward(2, RAYS));
    let slope = Plane::from_normal_and_distance([0.1, 1.0, 0.05], 0.5);
    Ok(judge(caster.cast_plane(&planes, &rays)?.run())?
        + judge(caster.cast_plane(&slope, &rays)?.run())?)
}

fn special_values(caster: &Caster) -> Result<usize, Failure> {
    let rays: Vec<Ray> = awkward(3, 2000);
    Ok(planes(caster)? + all_queries(caster, &mixed_scene()?, &Query::new(), (&rays).into())?)
}

/// From the middle of a closed mesh, through each vertex and the middle of each edge.
fn seams(caster: &Caster) -> Result<usize, Failure> {
    let (vertices, triangles) = closed_mesh(3000);
    let mut rays = Vec::new();
    for triangle in &triangles {
        let corners = triangle.map(|index| vertices[index as usize]);
        for (from, to) in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0)] {
            // From the centre the aim is exact. From beside it, a corner less the origin must round.
            for origin in [[0.0; 3], [0.1, -0.07, 0.13]] {
                let aim =
                    |axis: usize| corners[from][axis] + corners[to][axis] - 2.0 * origin[axis];
                rays.push(Ray::from_raw(origin, [0, 1, 2].map(aim)));
            }
        }
    }
    let mut scene = Scene::new();
    scene.add(Mesh::new(vertices, triangles)?.placed(Transform::IDENTITY))?;
    let lists = caster.all(&scene, &Query::new(), &rays)?;
    if let Some(leak) = lists.iter().position(|list| list.len() % 2 == 0) {
        let (ray, hits) = (rays[leak], lists[leak].len());
        return Err(Failure::wrong_result(format!("{ray:?} leaves a closed mesh by {hits} hits")));
    }
    judge_borderline(lists.run())
}

/// Steeply down through the vertices of a heightfield, which the device makes, and through its holes.
fn terrain(caster: &Caster) -> Result<usize, Failure> {
    let height = |at: u16| if at % 97 == 50 { f32::NAN } else { 0.1 * f32::from(at).sin() };
    let field = Heightfield::new(Vec::from_iter((0..1500).map(height)), 50, [0.3, -0.7])?;
    let corners = (0..2 * 29 * 49).filter_map(|triangle| field.corners(triangle));
    let aim = |[_, [x, y, z], _]: [[f32; 3]; 3]| {
        Ray::from_raw([x - 1.0, y + 0.5, z + 9.0], [1.0, -0.5, -9.0])
    };
    let (rays, mut scene) = (Vec::from_iter(corners.map(aim)), Scene::new());
    scene.add(field.placed(Transform::IDENTITY))?;
    let lists = caster.all(&scene, &Query::new(), &rays)?;
    if let Some(leak) = lists.iter().position(|list| list.len() != 1) {
        let (ray, hits) = (rays[leak], lists[leak].len());
        return Err(Failure::wrong_result(format!("{ray:?} meets a heightfield {hits} times")));
    }
    judge_borderline(lists.run())
}

/// Lists of every length up to 150, with ties in distance.
fn long_lists(caster: &Caster) -> Result<usize, Failure> {
    let mut scene = Scene::new();
    for width in 1..=150 {
        let place = Transform::at([0.0, 0.0, (1 + width % 40) as f32]);
        scene.add(Rect::new([width as f32, 1.0]).with_pivot([0.0; 2]).with_transform(place))?;
    }
    let ray = |index: u16| Ray::new([f32::from(index) / 16.0, 0.5, 0.0], [0.0, 0.0, 1.0]);
    let rays: Vec<Ray> = (0..2500).map(ray).collect();
    let [whole, cut] = [Query::new(), Query::new().with_max_hits(20)];
    Ok(judge(caster.all(&scene, &whole, &rays)?.run())?
        + judge(caster.all(&scene, &cut, &rays)?.run())?)
}

fn every_query(caster: &Caster) -> Result<usize, Failure> {
    let scene = mixed_scene()?;
    let camera = Camera::unity([0.0, 0.0, 75.0, 50.0]).position([0.0, 0.5, -6.0]).build()?;
    let pixels = Rays::pixels(&camera)?;
    let rays: Vec<Ray> = pixels.iter().collect();
    let picking = Query::new().with_sort(Sort::Draw).with_mask(0b01).with_cull_back(true);
    let mut cast = 0;
    for query in [Query::new(), picking.with_t_min(1.0).with_t_max(9.0)] {
        cast += all_queries(caster, &scene, &query, pixels)?;
        cast += all_queries(caster, &scene, &query, (&rays).into())?;
    }
    // Enough scattered points to be sorted, in a scene that takes the kernel without meshes.
    let rects = Workload::random_rects(300, 40_000);
    let scene = rects.scene().expect("this workload is a scene");
    Ok(cast + all_queries(caster, scene, &Query::new(), rects.rays())?)
}

/// Rays that the device makes, and answers that it reduces.
fn in_bulk(caster: &Caster) -> Result<usize, Failure> {
    let (scene, query, mut random) = (mixed_scene()?, Query::new(), fastrand::Rng::with_seed(4));
    let points: Vec<_> = (0..2000).map(|_| [(); 3].map(|()| 8.0 * random.f32() - 4.0)).collect();
    let filter = |id: u32| RayFilter::new().with_t_min(0.5).with_ignore(ShapeId::new(id % 14));
    let filters: Vec<_> = (0..1000).map(filter).collect();
    let segments = Rays::segments(points.as_chunks().0).with_filters(&filters)?;

    let turned = |&[at, normal]: &[[f32; 3]; 2]| FanOrigin::at(at).with_normal(normal);
    let origins: Vec<_> =
        points[..90].as_chunks().0.iter().map(turned).collect::<Result<_, _>>()?;
    let directions = FanDirections::weighted(points[90..200].iter().map(|&to| (to, to[0])))?;
    let fan = Rays::fan(&origins, &directions)?;
    Ok(judge(caster.count(&scene, &query.with_per_shape(true), segments)?.run())?
        + judge(caster.inside(&scene, &query, Rays::probes(&points))?.run())?
        + judge(caster.sum(&scene, &query, fan)?.run())?)
}

/// A plane, clipped rectangles, colliders, and turned, stretched and mirrored meshes, on two layers.
fn mixed_scene() -> Result<Scene, Failure> {
    let (vertices, triangles) = closed_mesh(200);
    let mesh = Mesh::new(vertices, triangles)?;
    let mut scene = Scene::new();
    scene.add(Plane::from_normal_and_distance([0.0, 1.0, 0.0], 2.0))?;
    let window =
        scene.add(Rect::new([5.0, 3.0]).with_transform(Transform::at([0.0, 0.0, -1.0])))?;
    for index in 0..12 {
        let step = index as f32;
        let place = Transform::at([step / 2.0 - 3.0, step.sin(), step / 3.0]).with_rotation([
            0.1,
            step / 20.0,
            0.2,
            1.0,
        ]);
        let shape = match index % 3 {
            0 => mesh.placed(place.with_scale([step / 6.0 - 0.75, 1.5, 0.5])),
            _ => Shape::from(Rect::new([2.0, 3.0]).with_transform(place)).with_clip(window),
        };
        scene.add(shape.with_layers(1 << (index % 2)).with_order(index % 4))?;
    }
    let colliders = [
        Collider::Sphere { radius: 0.7 },
        Collider::Capsule { radius: 0.4, height: 2.0 },
        Collider::Box { size: [1.0, 2.0, 0.5] },
    ];
    for (collider, x) in colliders.into_iter().zip([-2.5, 0.0, 2.5]) {
        scene.add(
            collider.placed(Transform::at([x, 1.5, -1.5]).with_rotation([0.3, 0.1, 0.2, 1.0])),
        )?;
    }
    Ok(scene)
}

/// Values made of floats of every kind. Half are ordinary throughout.
fn awkward<T: bytemuck::Pod>(seed: u64, len: usize) -> Vec<T> {
    const SPECIAL: [f32; 8] =
        [0.0, 1.0, 1e-45, 1e-38, f32::MIN_POSITIVE, f32::MAX, f32::INFINITY, f32::NAN];
    let mut random = fastrand::Rng::with_seed(seed);
    let floats_each = size_of::<T>() / size_of::<f32>();
    let float = |index: usize| {
        let magnitude = match (index / floats_each % 2, random.u8(..8)) {
            (1, 0) => f32::from_bits(random.u32(..)),
            (1, 1 | 2) => SPECIAL[random.usize(..SPECIAL.len())],
            _ => 4.0 * random.f32(),
        };
        if random.bool() { magnitude } else { -magnitude }
    };
    bytemuck::pod_collect_to_vec(&(0..len * floats_each).map(float).collect::<Vec<f32>>())
}

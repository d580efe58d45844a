//! Several scenes on one device, edited at random, under every source of rays, query and filter.

use planecast::verify::{Reference, Report};
use planecast::*;

use crate::random_scene::Random;
use crate::{Unaided, assert_passes, casters};

const RAYS: usize = 300;
const SOURCES: usize = 6;
const QUESTIONS: usize = 8;

/// With a shape of each kind, so that the scenes share their kernels.
fn scene(random: &mut Random, shapes: usize) -> Scene {
    let mut scene = Scene::new();
    let plane = Plane::from_normal_and_point([0.1, 1.0, 0.2], [0.0, -2.0, 0.0]);
    let ball = Collider::Sphere { radius: 1.5 }.placed(random.transform());
    for shape in [plane.into(), random.mesh(60).placed(Transform::IDENTITY), ball] {
        scene.add(shape.with_two_sided(true)).unwrap();
    }
    (0..shapes).for_each(|_| _ = scene.add(random.shape(&scene)).unwrap());
    scene
}

/// Some edits are refused, such as removing a clip. The first three shapes stay.
fn edit(random: &mut Random, scenes: &mut [Scene]) {
    let [index, other] = [(); 2].map(|()| random.rng.usize(..scenes.len()));
    match random.rng.u8(..12) {
        0 => scenes[index] = scenes[other].clone(),
        1 => scenes[index] = scene(random, 20 * other),
        _ => {}
    }
    let scene = &mut scenes[index];
    for _ in 0..random.rng.usize(1..12) {
        let (id, shape) = (random.id_in(scene).unwrap(), random.shape(scene));
        let _ = match random.rng.u8(..8) {
            0..3 => scene.add(shape).map(drop),
            3 if id.index() > 2 => scene.remove(id).map(drop),
            4 if id.index() > 2 => scene.replace(id, shape),
            5 => scene.set_layers(id, random.rng.u32(..8)),
            6 => scene.set_vertices(ShapeId::new(1), random.mesh(60).vertices().to_vec()),
            _ => scene.set_transform(id, random.transform()),
        };
    }
    random.meshes[index % 3] = random.mesh(30);
}

fn source(random: &mut Random, kind: usize) -> OwnedRays {
    let rays = random.rays(RAYS);
    let camera = Camera::unity([0.0, 0.0, 20.0, 15.0]).position([0.3, 0.2, -8.0]).build().unwrap();
    let inner = rays.iter().map(|ray| ray.point_at(6.0));
    match kind {
        0 => rays.into(),
        1 => OwnedRays::segments(rays.iter().map(|it| [it.origin(), it.point_at(12.0)]).collect()),
        2 => OwnedRays::probes(inner.collect()),
        3 => Rays::pixels(&camera).unwrap().into(),
        4 => {
            let point = |_| [20.0, 15.0].map(|side| side * random.rng.f32());
            OwnedRays::points(&camera, (0..RAYS).map(point).collect())
        }
        _ => {
            let weighted = rays[..30].iter().map(|ray| (ray.direction(), ray.origin()[0]));
            let origins = inner.take(RAYS / 30).map(FanOrigin::at).collect();
            OwnedRays::fan(origins, &FanDirections::weighted(weighted).unwrap()).unwrap()
        }
    }
}

/// Each ray's answer less what rounding may change, and the report on the whole answers.
fn ask(
    caster: &Unaided,
    (scene, judge): (&Scene, &Reference),
    (question, query): (usize, Query),
    rays: Rays<'_>,
) -> (Vec<String>, Report) {
    fn spelt<T: std::fmt::Debug>(answers: impl IntoIterator<Item = T>) -> Vec<String> {
        answers.into_iter().map(|answer| format!("{answer:?}")).collect()
    }
    let name = |hit: &Hit| (hit.shape(), hit.primitive(), hit.is_front());
    let query = &query.with_per_shape(question % 2 == 1);
    match question {
        0 => {
            let hits = caster.nearest_with_normals(scene, query, rays).unwrap();
            (
                spelt(hits.iter().map(|it| name(&it.0))),
                judge.nearest_with_normals(query, rays, &hits),
            )
        }
        1 => {
            let found = caster.any(scene, query, rays).unwrap();
            (spelt(&found), judge.any(query, rays, &found))
        }
        2 | 3 => {
            let lists = caster.all(scene, query, rays).unwrap();
            let names = lists.iter().map(|hits| hits.iter().map(name).collect::<Vec<_>>());
            (spelt(names), judge.all(query, rays, &lists))
        }
        4 | 5 => {
            let counts = caster.count(scene, query, rays).unwrap();
            (spelt(&counts), judge.count(query, rays, &counts))
        }
        6 => {
            let query = &query.with_cull_back(false);
            let inside = caster.inside(scene, query, rays).unwrap();
            (spelt(&inside), judge.inside(query, rays, &inside))
        }
        _ => {
            let sums = caster.sum(scene, query, rays).unwrap();
            (spelt(&sums), judge.sum(query, rays, &sums))
        }
    }
}

#[test]
fn the_gpu_answers_as_the_cpu_does_wherever_a_scene_lies_in_its_buffers() {
    let (casters, mut random) = (casters(Precision::Fast), Random::new(25));
    let mut scenes = [3, 40, 0, 120].map(|shapes| scene(&mut random, shapes));
    let (mut compared, mut distinct) = (0, std::collections::HashSet::new());
    for round in 0..5 * SOURCES * QUESTIONS {
        let (kind, question) = (round % SOURCES, round / SOURCES % QUESTIONS);
        let is_sum = question == QUESTIONS - 1;
        edit(&mut random, &mut scenes);
        let scene = &scenes[random.rng.usize(..scenes.len())];
        // What changes the kernel follows from the pair, since each kernel takes long to compile.
        let sort = [Sort::Distance, Sort::Draw][random.rng.usize(..2)];
        let mut query = random.query(sort).with_cull_back((kind + question) % 3 == 0);
        if (kind + question) % 4 < 2 {
            query = query.with_max_hits(random.rng.u32(1..12));
        } else {
            query = Query::new()
                .with_sort(sort)
                .with_mask(query.mask())
                .with_cull_back(query.cull_back());
        }
        let is_fan = is_sum || kind == SOURCES - 1;
        let mut rays = source(&mut random, if is_fan { SOURCES - 1 } else { kind });
        if (kind + question / 2) % 2 == 0 {
            let filter = |_| {
                let range = RayFilter::new()
                    .with_t_min(random.rng.f32())
                    .with_t_max(20.0 * random.rng.f32());
                range.with_mask(random.rng.u32(..) | 1).with_ignore(random.id_in(scene))
            };
            let len = if is_fan { RAYS / 30 } else { RAYS };
            rays = rays.with_filters((0..len).map(filter).collect()).unwrap();
        }

        let judge = Reference::new(scene);
        let [(on_cpu, _), (on_gpu, report)] = [0, 1].map(|side| {
            let (answers, report) =
                ask(&casters[side], (scene, &judge), (question, query), rays.as_rays());
            assert_passes(&report);
            (answers, report)
        });
        let differing = on_cpu.iter().zip(&on_gpu).filter(|(cpu, gpu)| cpu != gpu).count();
        assert!(differing <= report.borderline() + report.undecidable(), "round {round}: {report}");
        compared += on_gpu.len();
        distinct.extend(on_gpu);
    }
    assert!(compared > 60_000 && distinct.len() > 2000, "{compared}, {}", distinct.len());
}

#[test]
fn each_shapes_first_hit_includes_a_planes_in_a_scene_that_came_second() {
    let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0])];
    let sail =
        Mesh::new([[-1.0, -1.0, 2.0], [1.0, -1.0, 2.0], [0.0, 1.0, 2.0]], [[0, 1, 2]]).unwrap();
    for caster in casters(Precision::Fast) {
        let scenes = [1.0, 5.0].map(|depth| {
            let mut scene = Scene::new();
            scene.add(Plane::from_raw([0.0, 0.0, 1.0], -depth)).unwrap();
            scene.add(Plane::from_raw([0.0, 0.0, 1.0], -9.0)).unwrap();
            scene.add(sail.placed(Transform::IDENTITY)).unwrap();
            scene
        });
        for scene in &scenes {
            assert_eq!(
                *caster.count(scene, &Query::new().with_per_shape(true), &rays).unwrap(),
                [3]
            );
        }
    }
}

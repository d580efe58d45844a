//! Right results pass, and few of them are left in doubt.

use fastrand::Rng;

use super::casts::{BACKENDS, Cast, on_devices, on_the_cpu};
use super::device::scatter;
use super::worlds::{World, aimed_rays, ball, cube, queries, random_transform, scene_of};
use crate::geometry::{Camera, Plane, Ray, Rays, Rect, Transform};
use crate::scene::{Hit, Query, Scene, Shape, ShapeId};
use crate::testing::awkward;
use crate::verify::approx::Truth;
use crate::verify::beam::Beam;
use crate::verify::model::Model;
use crate::verify::search::{Scope, Survey};
use crate::verify::{Reference, Report};

/// The three kinds of query, as one report that must pass.
#[track_caller]
fn judged(cast: Cast, scene: &Scene, query: &Query, rays: Rays<'_>) -> Report {
    let mut total = Report::default();
    let reports = cast(scene, query, rays).reports(&Reference::new(scene), query, rays);
    for (report, kind) in reports.into_iter().zip(["nearest", "any", "all"]) {
        assert!(report.passed(), "{kind}, {query:?}\n{report}");
        total.append(report);
    }
    total
}

#[track_caller]
fn passes(casts: &[Cast], scene: &Scene, query: &Query, rays: Rays<'_>) {
    for &cast in casts {
        assert_eq!(judged(cast, scene, query, rays).rays(), 3 * rays.len());
    }
}

fn passes_in_random_worlds(cast: Cast, seeds: std::ops::Range<u64>, touching: bool) {
    for seed in seeds {
        let World { scene, random_rays, aimed_rays, camera, points } = World::new(seed);
        let (mut ordinary, mut aimed) = (Report::default(), Report::default());
        for query in queries().map(|it| it.with_touching(touching)) {
            let pixels = Rays::pixels(&camera).unwrap();
            for rays in [(&random_rays).into(), Rays::points(&camera, &points), pixels] {
                ordinary.append(judged(cast, &scene, &query, rays));
            }
            aimed.append(judged(cast, &scene, &query, (&aimed_rays).into()));
        }
        // Rounding is a hundred times coarser 1,000 units from the origin.
        let one_in = if seed % 2 == 0 { 2000 } else { 100 };
        assert!(ordinary.borderline() < ordinary.rays() / one_in, "seed {seed}: {ordinary}");
        assert_eq!(ordinary.undecidable() + aimed.undecidable(), 0, "seed {seed}");
        assert!(aimed.borderline() > aimed.rays() / 20, "seed {seed}: {aimed}");
    }
}

#[test]
fn the_cpu_passes_in_random_worlds() {
    passes_in_random_worlds(on_the_cpu, 0..8, false);
}

#[cfg(own_device)]
#[test]
fn the_gpu_passes_in_random_worlds() {
    passes_in_random_worlds(super::casts::on_the_gpu, 0..4, false);
}

#[test]
fn honest_arithmetic_passes_in_random_worlds() {
    passes_in_random_worlds(on_devices, 9..11, true);
}

#[test]
fn rays_of_every_magnitude_pass() {
    let scene = World::new(0).scene;
    passes(BACKENDS, &scene, &Query::new(), (&awkward::<Ray>(3, 20_000)).into());
    passes(
        &[on_devices],
        &scene,
        &Query::new().with_touching(true),
        (&awkward::<Ray>(4, 3_000)).into(),
    );
    let points = awkward::<[f32; 2]>(5, 2_000);
    for camera in [Camera::overlay(), World::new(0).camera] {
        passes(BACKENDS, &scene, &Query::new(), Rays::points(&camera, &points));
    }
}

#[test]
fn a_direction_that_flushed_products_bend_may_hit_a_shape_beside_it() {
    // What lavapipe 26, which flushes subnormals, answers.
    let ray = Ray::from_raw(
        [4.839156e-39, 1.420988e-39, -7.7199365e-38],
        [-1.7565831e-38, -1.2561444e-38, -5.2440366e-38],
    );
    let hit = Hit::new(ShapeId::new(19), 0, 8.804495e37, [0.16690877, 1.5101727], false);
    let report = crate::verify::nearest(&World::new(0).scene, &Query::new(), &[ray], &[hit]);
    assert_eq!(report.undecidable(), 1, "{report}");
}

#[test]
fn rays_along_the_faces_and_edges_of_a_cube_pass() {
    let scene = scene_of([cube().placed(Transform::IDENTITY)]);
    let lattice = |side: i32| {
        let at = move |i: i32| [i, i / side, i / side / side].map(|v| (v % side - side / 2) as f32);
        (0..side.pow(3)).map(at)
    };
    let from = |origin| lattice(3).map(move |direction| Ray::new(origin, direction));
    let rays: Vec<_> = lattice(5).flat_map(from).collect();
    for query in queries() {
        passes(BACKENDS, &scene, &query, (&rays).into());
        passes(&[on_devices], &scene, &query.with_touching(true), (&rays).into());
    }
}

#[test]
fn where_nothing_rounds_there_is_no_doubt() {
    let tile = |x: f32, z: f32| Rect::new([10.0, 10.0]).with_transform(Transform::at([x, 5.0, z]));
    let mut scene = scene_of([tile(5.0, 0.0), tile(15.0, 0.0), tile(15.0, 0.0), tile(5.0, -100.0)]);
    scene.add(Plane::from_raw([0.0, 1.0, 0.0], 0.0)).unwrap();
    scene.add(Plane::from_raw([0.0, 0.0, 1.0], 100.0)).unwrap();
    scene.add(cube().placed(Transform::IDENTITY.with_scale([1.0, 0.0, 0.0]))).unwrap();
    let steps = [-1.0, 0.0, 0.1, 10f32.next_down(), 10.0, 20.0, f32::NAN, f32::INFINITY];
    let points: Vec<_> = steps.iter().flat_map(|&x| steps.map(|y| [x, y])).collect();
    let overlay = Camera::overlay();
    let mut rays: Vec<_> = Rays::points(&overlay, &points).iter().collect();
    rays.push(Ray::default());
    let backends = BACKENDS.iter().map(|&cast| (cast, Query::new()));
    for (cast, query) in backends.chain([(on_devices as Cast, Query::new().with_touching(true))]) {
        for rays in [Rays::points(&overlay, &points), (&rays).into()] {
            let report = judged(cast, &scene, &query, rays);
            assert_eq!(report.agreed(), report.rays(), "{report}");
        }
    }
}

#[test]
fn an_empty_scene_or_batch_passes() {
    let rays = World::new(0).random_rays;
    assert_eq!(judged(on_the_cpu, &Scene::new(), &Query::new(), (&rays).into()).borderline(), 0);
    passes(BACKENDS, &World::new(0).scene, &Query::new(), rays[..0].into());
}

#[test]
fn seventy_thousand_stacked_rectangles_are_judged() {
    let layer = |i: i32| {
        let rect = Rect::new([4.0, 4.0]).with_transform(Transform::at([0.0, 0.0, (i % 2) as f32]));
        Shape::from(rect).with_order(i % 7)
    };
    let scene = scene_of((0..70_000).map(layer));
    let rays = [0.0, 1.0, 3.0].map(|x| Ray::new([x, 0.5, -1.0], [0.0, 0.0, 1.0]));
    assert_eq!(judged(on_the_cpu, &scene, &Query::new(), (&rays).into()).agreed(), 9);
}

#[test]
fn a_fine_mesh_passes_from_inside_and_from_afar() {
    let (mesh, random) = (ball(50, 80), &mut Rng::with_seed(0));
    for centre in [[0.0; 3], [1000.0, 0.0, 0.0]] {
        let transform = random_transform(random, centre);
        let scene = scene_of([mesh.placed(transform)]);
        for from in [scatter(random, 0.3), scatter(random, 300.0)] {
            passes(BACKENDS, &scene, &Query::new(), (&aimed_rays(&mesh, &transform, from)).into());
        }
    }
}

#[test]
fn large_triangles_pass_from_close_by_at_any_tilt_and_however_thin() {
    let random = &mut Rng::with_seed(3);
    for case in 0..48 {
        let (tilt, width) = ([0.0, 1e-4, 0.1, 1.0][case % 4], [1.0, 1.0, 1e-3][case % 3]);
        let corner = |_| {
            let [x, y, z] = scatter(random, 5000.0);
            [x, tilt * y, 0.5 * x + width * z]
        };
        let corners = [0; 3].map(corner);
        let scene =
            scene_of([crate::Mesh::new(corners, [[0, 1, 2]]).unwrap().placed(Transform::IDENTITY)]);
        let ray = |index: usize| {
            let [u, v] = [random.f32() / 2.0, random.f32() / 2.0 * (index % 2) as f32];
            let [a, b, c] = corners;
            let aim = [0, 1, 2].map(|i| a[i] + u * (b[i] - a[i]) + v * (c[i] - a[i]));
            let back = scatter(random, [1e-3, 1.0, 300.0][index % 3]);
            Ray::new(crate::vector::add(aim, back), back.map(|value| -value))
        };
        let rays: Vec<Ray> = (0..300).map(ray).collect();
        passes(BACKENDS, &scene, &Query::new(), (&rays).into());
    }
}

#[test]
fn the_tree_finds_what_brute_force_finds() {
    let mut compared = 0;
    for seed in 0..4 {
        let World { scene, random_rays, aimed_rays, camera, .. } = World::new(seed);
        let (model, mut survey) =
            (Model::default().updated(&scene.store().shapes), Survey::default());
        let sources = [(&random_rays).into(), (&aimed_rays).into(), Rays::pixels(&camera).unwrap()];
        for (rays, query) in sources.into_iter().zip(queries().skip(seed as usize)) {
            for index in 0..rays.len() {
                let [by_tree, by_force] = [Scope::Range, Scope::BruteForce].map(|scope| {
                    model.survey(
                        &query,
                        &Beam::new(&rays, index, rays.open_ends(false)),
                        Truth::Yes,
                        scope,
                        &mut survey,
                    );
                    let hits = survey.candidates.iter().filter(|c| c.hit != Truth::No);
                    let patch = |index: usize| survey.patches[index];
                    hits.map(|c| (c.label, c.contact, c.hit, c.patch.map(patch)))
                        .collect::<Vec<_>>()
                });
                assert_eq!(by_tree, by_force, "seed {seed}, ray {index}");
                compared += by_tree.len();
            }
        }
    }
    assert!(compared > 10_000);
}

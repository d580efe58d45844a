//! Rays that start on a surface, segments that end on one, and the points that hits give them.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use planecast::*;

use crate::solids::{Model, askew, placed, ray, scatter, scene_of, widen};
use crate::{CASTERS, assert_passes};

const QUERY: Query = Query::new();

/// The rays that hit. All queries must agree on those, on both backends, and pass their checks.
#[track_caller]
pub fn hits<'a>(scene: &Scene, query: &Query, rays: impl Into<Rays<'a>>) -> usize {
    let (rays, reference) = (rays.into(), verify::Reference::new(scene));
    let counts = CASTERS.iter().map(|caster| {
        let (any, nearest) =
            (caster.any(scene, query, rays).unwrap(), caster.nearest(scene, query, rays).unwrap());
        let (count, all) =
            (caster.count(scene, query, rays).unwrap(), caster.all(scene, query, rays).unwrap());
        for i in 0..rays.len() {
            assert_eq!([nearest[i].is_hit(), count[i] > 0], [any[i]; 2], "{:?}", rays.get(i));
            assert_eq!(all[i].len(), count[i] as usize, "{:?}", rays.get(i));
        }
        let reports = [
            reference.any(query, rays, &any),
            reference.nearest(query, rays, &nearest),
            reference.count(query, rays, &count),
            reference.all(query, rays, &all),
        ];
        reports.iter().for_each(|report| assert!(report.passed(), "{report}"));
        any.iter().filter(|&&it| it).count()
    });
    let counts: Vec<usize> = counts.collect();
    assert_eq!(counts.first(), counts.last(), "on the CPU, and on the GPU");
    counts[0]
}

/// Every kind of shape, convex and about 1 across, as it is and turned, at a scale.
fn shapes(scale: f64) -> impl Iterator<Item = (Scene, DVec3)> {
    let poses = [
        (DQuat::IDENTITY, DVec3::ZERO),
        (askew(), DVec3::ZERO),
        (askew(), DVec3::new(30.0, -50.0, 20.0)),
    ];
    poses.into_iter().flat_map(move |(rotation, position)| {
        let (centre, normal) = (scale * position, rotation * DVec3::Z);
        let transform = placed(rotation, centre).with_scale([scale as f32; 3]);
        let baked = Model::ball(scale).mapped(|it| rotation * it + centre);
        let shapes: [Shape; 8] = [
            Model::ball(1.0).mesh().placed(transform),
            Model::cube(-1.0, 1.0).mesh().placed(transform),
            baked.mesh().placed(Transform::IDENTITY),
            Collider::Sphere { radius: 1.0 }.placed(transform),
            Collider::Capsule { radius: 0.5, height: 6.0 }.placed(transform),
            Collider::Box { size: [2.0, 3.0, 1.0] }.placed(transform),
            Rect::new([3.0, 3.0]).with_transform(transform).into(),
            Plane::from_raw(normal.as_vec3(), -normal.dot(centre) as f32).into(),
        ];
        shapes.map(|shape| (scene_of([shape]), centre))
    })
}

/// Rays from all around a shape and from `distance` away, with their hits.
fn seen(scene: &Scene, centre: DVec3, scale: f64, distance: f64) -> Vec<(Ray, Hit)> {
    let random = &mut Rng::with_seed(1);
    let aim = |_| {
        let back = scatter(random).normalize();
        ray(centre + scale * (0.3 * scatter(random) + distance * back), -back)
    };
    let hit = |ray: Ray| Some((ray, scene.raycast(&ray, &QUERY, |_, _| true).unwrap()?));
    let seen: Vec<_> = (0..300).map(aim).filter_map(hit).collect();
    assert!(seen.len() > 200);
    seen
}

fn towards_the_ray(scene: &Scene, ray: &Ray, hit: &Hit) -> DVec3 {
    widen(scene.normal_at(ray, hit).unwrap()) * if hit.is_front() { 1.0 } else { -1.0 }
}

#[test]
fn a_ray_leaves_any_shape_at_any_scale_and_angle() {
    for scale in [1e-6, 1.0, 1e5] {
        for (scene, centre) in shapes(scale) {
            let random = &mut Rng::with_seed(2);
            let (mut leaving, mut returning) = (vec![], vec![]);
            for (index, (first, hit)) in seen(&scene, centre, scale, 1e3).iter().enumerate() {
                let (point, normal) = (
                    widen(scene.point_at(first, hit).unwrap()),
                    towards_the_ray(&scene, first, hit),
                );
                let along = normal.cross(scatter(random)).normalize();
                leaving.push(ray(point, along + normal * [10.0, 1.0, 0.01][index % 3]));
                returning.push(ray(point + 1e-3 * scale * normal, -normal));
            }
            assert_eq!(hits(&scene, &QUERY, &leaving), 0, "{:?}", scene.iter().next());
            let near = QUERY.with_t_max(2e-3 * scale as f32);
            assert_eq!(hits(&scene, &near, &returning), returning.len());
        }
    }
}

#[test]
fn a_segment_reaches_any_shape_from_either_end() {
    for (scene, centre) in shapes(1.0) {
        let sights = seen(&scene, centre, 1.0, 50.0);
        let clear =
            sights.iter().map(|(ray, hit)| [ray.origin(), scene.point_at(ray, hit).unwrap()]);
        let clear: Vec<_> = clear.flat_map(|[a, b]| [[a, b], [b, a]]).collect();
        assert_eq!(hits(&scene, &QUERY, Rays::segments(&clear)), 0, "{:?}", scene.iter().next());
        let through: Vec<_> =
            sights.iter().map(|(ray, hit)| [ray.origin(), ray.point_at(hit.t() + 0.1)]).collect();
        assert_eq!(hits(&scene, &QUERY, Rays::segments(&through)), through.len());
    }
}

#[test]
fn a_wall_is_as_thick_as_it_was_made() {
    let wall = Model::cuboid([-5.0, -4.0, 0.0], [5.0, 4.0, 0.2]).mapped(|it| askew() * it);
    let random = &mut Rng::with_seed(3);
    let inwards =
        |_| ray(askew() * (scatter(random) * DVec3::new(4.0, 3.0, 0.0)), askew() * DVec3::Z);
    let rays: Vec<Ray> = (0..500).map(inwards).collect();
    let solid =
        Collider::Box { size: [10.0, 8.0, 0.2] }.placed(placed(askew(), askew() * DVec3::Z * 0.1));
    for scene in [wall.scene(), scene_of([solid])] {
        for caster in &*CASTERS {
            let found = caster.nearest(&scene, &QUERY, &rays).unwrap();
            assert!(found.iter().all(|hit| (hit.t() - 0.2).abs() < 1e-5));
            assert_passes(verify::nearest(&scene, &QUERY, &rays, &found));
        }
    }
}

#[test]
fn a_fan_from_centres_and_vertices_is_shaded_by_nothing_but_a_fin() {
    let roof = Model::terrain(12, 0.7, |x, y| 5.0 + 0.31 * x + 0.17 * y);
    let sun =
        FanDirections::new((0..24).map(|i| [(i as f32).cos(), (i as f32).sin(), 1.5])).unwrap();
    for shift in [0.0, 3000.0] {
        let roof = roof.clone().mapped(|it| it + DVec3::new(shift, -shift, 0.0));
        let centres = roof.triangles().map(|[a, b, c]| (a + b + c) / 3.0);
        let sensors: Vec<_> =
            centres.chain(roof.0.clone()).map(|it| FanOrigin::at(it.as_vec3())).collect();
        let (scene, fan) = (roof.scene(), Rays::fan(&sensors, &sun).unwrap());
        let at = widen(sensors[100].position());
        let fin = Model(
            vec![
                at + DVec3::new(0.005, -9.0, -1.0),
                at + DVec3::new(0.005, 9.0, -1.0),
                at + DVec3::new(0.005, 0.0, 9.0),
            ],
            vec![[0, 1, 2]],
        );
        let shaded = Model::joined([roof, fin]).scene();
        for caster in &*CASTERS {
            let sums = caster.sum(&scene, &QUERY, fan).unwrap();
            assert!(sums.iter().all(|sum| sum.hits() == 0));
            assert_passes(verify::Reference::new(&scene).sum(&QUERY, fan, &sums));
            let eastwards = sun.as_raw().iter().filter(|it| it[0] > 0.001).count();
            assert_eq!(caster.sum(&shaded, &QUERY, fan).unwrap()[100].hits() as usize, eastwards);
        }
    }
}

#[test]
fn points_on_one_slope_see_each_other() {
    let (slope, random) =
        (Model::terrain(40, 1.0, |x, y| 0.31 * x + 0.17 * y), &mut Rng::with_seed(4));
    let mut point = || {
        let DVec3 { x, y, .. } = 20.0 + 19.0 * scatter(random);
        DVec3::new(x, y, 0.31 * x + 0.17 * y).as_vec3().into()
    };
    let pairs: Vec<_> = (0..400).map(|_| [point(), point()]).collect();
    assert_eq!(hits(&slope.scene(), &QUERY, Rays::segments(&pairs)), 0);
}

#[test]
fn a_ray_that_only_starts_in_a_faces_plane_keeps_its_parity() {
    let steps = (0..6).map(|i| {
        Model::cuboid([2.0 * f64::from(i), 0.0, 0.0], [2.0 * f64::from(i) + 1.0, 1.0, 1.0])
    });
    let (scene, random) =
        (Model::joined(steps).mapped(|it| askew() * it).scene(), &mut Rng::with_seed(5));
    let along_the_tops = |_| {
        ray(askew() * DVec3::new(1.2 + 0.6 * random.f64(), random.f64(), 1.0), askew() * DVec3::X)
    };
    let rays: Vec<Ray> = (0..2000).map(along_the_tops).collect();
    assert_eq!(hits(&scene, &QUERY, &rays), rays.len());
    for caster in &*CASTERS {
        let lists = caster.all(&scene, &QUERY, &rays).unwrap();
        assert_eq!(lists.iter().zip(&rays).find(|it| it.0.len() % 2 != 0), None);
    }
}

#[test]
fn touching_and_cameras_hit_what_a_ray_starts_on() {
    let floor = Model::terrain(1, 4.0, |_, _| -100.0).mesh().placed(Transform::IDENTITY);
    let crate_ = Collider::Box { size: [4.0; 3] }.placed(Transform::at([2.0, 2.0, -102.0]));
    let panel = Rect::new([9.0, 9.0]).with_transform(Transform::at([0.0, 0.0, -100.0]));
    for scene in [floor, crate_, panel.into()].map(|it| scene_of([it])) {
        let (overlay, point) = (Camera::overlay(), [[1.0, 0.5]]);
        let (start, end) = ([overlay.ray(point[0])], [[[1.0, 0.5, 7.0], [1.0, 0.5, -100.0]]]);
        for (touching, expected) in [(false, 0), (true, 1)] {
            let query = QUERY.with_touching(touching);
            assert_eq!(hits(&scene, &query, &start), expected);
            assert_eq!(hits(&scene, &query, Rays::segments(&end)), expected);
            assert_eq!(hits(&scene, &query, Rays::points(&overlay, &point)), 1);
            assert_eq!(scene.raycast(&start[0], &query, |_, _| true).unwrap().is_some(), touching);
        }
    }
}

#[test]
fn a_point_from_afar_lies_on_its_surface() {
    let slope = Model::terrain(50, 0.1, |x, y| 0.3 * x - 0.2 * y);
    let (scene, random) = (slope.scene(), &mut Rng::with_seed(6));
    let ball = scene_of([Collider::Sphere { radius: 2.0 }.placed(Transform::at([2.5, 2.5, 0.0]))]);
    let satellite = DVec3::new(2.1e5, -1.3e5, 6.9e5);
    for _ in 0..200 {
        let target = DVec3::new(2.5, 2.5, 0.0) + scatter(random);
        let on = |scene: &Scene, ray: Ray| {
            widen(
                scene
                    .point_at(&ray, &scene.raycast(&ray, &QUERY, |_, _| true).unwrap().unwrap())
                    .unwrap(),
            )
        };
        let DVec3 { x, y, z } = on(&scene, ray(satellite, target - satellite));
        assert!((z - 0.3 * x + 0.2 * y).abs() < 1e-6);
        assert!(
            (on(&ball, ray(satellite, target - satellite)).distance(DVec3::new(2.5, 2.5, 0.0))
                - 2.0)
                .abs()
                < 1e-6
        );
        let down = ray(target + 900.0 * DVec3::Z, -DVec3::Z);
        assert_eq!(on(&scene, down).truncate(), widen(down.origin()).truncate());
    }
}

#[test]
fn a_spawn_point_stays_in_a_sharp_wedge() {
    let spawn = |scene: &Scene, ray: Ray| {
        widen(
            scene
                .spawn_at(&ray, &scene.raycast(&ray, &QUERY, |_, _| true).unwrap().unwrap())
                .unwrap(),
        )
    };
    let wedge = Model::cuboid([0.0; 3], [4.0, 3.0, 1.0])
        .mapped(|it| it * DVec3::new(1.0, 1.0, it.x / 200.0));
    let DVec3 { x, z, .. } = spawn(&wedge.scene(), Ray::new([3.0, 1.0, 0.01], [-3.0, 0.2, -0.01]));
    assert!(z > 0.0 && z < x / 200.0 && x < 0.01, "{x}, {z}");
}

#[test]
fn no_ray_from_a_spawn_point_escapes_a_room() {
    let room = Model::cuboid([0.0; 3], [4.0, 3.0, 2.5]);
    let far = DVec3::new(300.0, -200.0, 100.0);
    let slab = |axis: usize, at: f32| {
        let (mut size, mut centre) = ([9.0; 3], [1.0; 3]);
        (size[axis], centre[axis]) = (1.0, at);
        Collider::Box { size }.placed(Transform::at(centre))
    };
    let wedge = room.clone().mapped(|it| it * DVec3::new(1.0, 1.0, it.x / 20.0));
    let rooms = [
        (room.scene(), DVec3::ONE),
        (wedge.scene(), DVec3::new(3.0, 1.0, 0.1)),
        (room.clone().mapped(|it| askew() * it + far).scene(), askew() * DVec3::ONE + far),
        (
            scene_of((0..6).map(|wall| {
                room.clone().part(|it| it / 2 == wall).mesh().placed(placed(askew(), far))
            })),
            askew() * DVec3::ONE + far,
        ),
        (scene_of([Collider::Box { size: [4.0, 3.0, 2.5] }.placed(placed(askew(), far))]), far),
        (scene_of((0..3).flat_map(|axis| [slab(axis, -0.5), slab(axis, 3.5)])), DVec3::ONE),
    ];
    let corners = room
        .0
        .iter()
        .chain(&wedge.0)
        .flat_map(|&it| [it, askew() * it + far])
        .chain([DVec3::ZERO, DVec3::splat(3.0)]);
    let corners: Vec<DVec3> = corners.collect();
    for (index, (scene, middle)) in rooms.iter().enumerate() {
        for caster in &*CASTERS {
            // Random rays seldom come within rounding of a corner, so the first are aimed at edges.
            let random = &mut Rng::with_seed(7);
            let mut corner = || corners[random.usize(..corners.len())];
            let targets = (0..4000).map(|i| corner().lerp(corner(), f64::from(i % 4) / 7.0));
            let mut rays: Vec<Ray> = targets.map(|it| ray(*middle, it - *middle)).collect();
            rays.retain(|it| it.direction() != [0.0; 3]);
            for bounce in 0..4 {
                let found = caster.nearest(scene, &QUERY, &rays).unwrap();
                for (own, hit) in rays.iter_mut().zip(&found) {
                    let spawn = widen(
                        scene
                            .spawn_at(own, hit)
                            .unwrap_or_else(|| panic!("room {index}, bounce {bounce}: {own:?}")),
                    );
                    assert!(
                        spawn.distance(widen(scene.point_at(own, hit).unwrap()))
                            < 2e-5 * (50.0 + middle.length())
                    );
                    *own = ray(spawn, scatter(random));
                }
            }
        }
    }
}

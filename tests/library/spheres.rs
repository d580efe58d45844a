//! Sphere casts.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use planecast::ask::{Any, Nearest, Ranges, Sums};
use planecast::verify::Reference;
use planecast::*;

use crate::random_scene::Random;
use crate::solids::{Model, askew, placed, ray, scatter, scene_of, widen};
use crate::{CASTERS, assert_near, assert_passes};

const fn sphere(radius: f32) -> Query {
    Query::new().with_radius(radius)
}

#[test]
fn a_sphere_stops_at_faces_edges_corners_and_round_shapes() {
    let (cube, at) = (Model::cube(-1.0, 1.0).mesh(), Transform::IDENTITY);
    let block = Collider::Box { size: [2.0; 3] };
    let pole = Collider::Capsule { radius: 0.01, height: 9.0 };
    let mut cases: Vec<(Shape, _, f32, _)> = vec![
        (Plane::from_raw([0.0, 0.0, -3.0], 3.0).into(), [4.0, 4.0], 3.5, [4.0, 4.0, 1.0]),
        (Rect::new([2.0; 2]).into(), [1.3, 0.0], 4.6, [1.0, 0.0, 0.0]),
        (pole.placed(at), [0.306, 2.0], 5.0 - 0.408, [0.006, 2.0, 0.008]),
        (Collider::Sphere { radius: 1.0 }.placed(at), [0.0, 0.9], 3.8, [0.0, 0.6, 0.8]),
    ];
    for shape in [cube.placed(at), block.placed(at)] {
        cases.push((shape.clone(), [0.5, 0.5], 3.5, [0.5, 0.5, 1.0]));
        cases.push((shape.clone(), [1.3, 0.2], 3.6, [1.0, 0.2, 1.0]));
        cases.push((shape, [-1.18, 1.24], 3.6, [-1.0, 1.0, 1.0]));
    }
    for caster in CASTERS.iter() {
        for (shape, [x, y], travel, point) in cases.clone() {
            let (scene, down) = (scene_of([shape]), Ray::from_raw([x, y, 5.0], [0.0, 0.0, -2.0]));
            let hit = caster.verified(&scene, Nearest(sphere(0.5)), &[down])[0];
            assert_near([hit.t()], [travel / 2.0]);
            assert_near(scene.point_at(&down, &hit).unwrap(), point);
            let normal = 2.0 * (widen(down.point_at(hit.t())) - widen(point));
            assert_near(scene.normal_at(&down, &hit).unwrap(), normal.as_vec3().into());
            assert_near(
                [scene.raycast(&down, &sphere(0.5), |_, _| true).unwrap().unwrap().t()],
                [hit.t()],
            );
        }
    }
}

#[test]
fn random_scenes_pass_under_every_question() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let (scene, rays, filters) =
            (random.measurable_scene(30), random.rays(400), random.radii(400));
        let segments = Vec::from_iter(rays.iter().map(|it| [it.origin(), it.point_at(3.0)]));
        let origins = Vec::from_iter(random.points(8).into_iter().map(FanOrigin::at));
        let directions = FanDirections::new(random.points(30)).unwrap();
        let (filtered, late) =
            (Rays::from(&rays).with_filters(&filters).unwrap(), sphere(0.3).with_t_min(2.0));
        for caster in CASTERS.iter() {
            let hits = caster.verified(&scene, Nearest(sphere(0.7)), filtered);
            assert_passes(Reference::new(&scene).nearest(&sphere(0.7), filtered, &hits));
            assert!((50..390).contains(&hits.iter().filter(|it| it.is_hit()).count()));
            caster.verified(&scene, Nearest(late), &rays);
            caster.verified(&scene, Nearest(late.with_touching(true)), &rays);
            caster.verified(
                &scene,
                Any(sphere(0.7)),
                Rays::segments(&segments).with_filters(&filters).unwrap(),
            );
            caster.verified(&scene, Ranges(sphere(0.1)), &rays);
            caster.verified(&scene, Sums(sphere(0.1)), Rays::fan(&origins, &directions).unwrap());
        }
    }
}

#[test]
fn no_sphere_leaves_a_closed_mesh_however_small_it_is() {
    let ball = Model::ball(1.0);
    let scene = scene_of([ball.mesh().placed(placed(askew(), DVec3::ZERO))]);
    let seams = ball.triangles().flat_map(|[a, b, _]| [a, a + b]);
    let rays = Vec::from_iter(seams.map(|it| ray(DVec3::ZERO, askew() * it.normalize())));
    for caster in CASTERS.iter() {
        for radius in [1e-30, 1e-7, 1e-3, 0.5] {
            let hits = caster.verified(&scene, Nearest(sphere(radius)), &rays);
            assert!(hits.iter().all(|it| (0.97..1.00001).contains(&(it.t() + radius))), "{radius}");
            for (ray, hit) in rays.iter().zip(&hits) {
                assert!(vector::dot(scene.normal_at(ray, hit).unwrap(), ray.direction()) < 0.0);
            }
        }
    }
}

#[test]
fn a_thin_wall_and_a_thin_pole_stop_a_sphere_from_ten_kilometres() {
    let mut random = Rng::with_seed(1);
    let wall =
        Model::terrain(8, 1.0, |_, _| 0.0).mapped(|it| it - DVec3::new(4.0, 4.0, 0.0)).scene();
    let pole =
        scene_of([Collider::Capsule { radius: 0.01, height: 9.0 }.placed(Transform::IDENTITY)]);
    let from_afar = |_| {
        let way = (scatter(&mut random) * DVec3::new(1.0, 0.2, 0.2) - DVec3::Z).normalize();
        ray(0.09 * scatter(&mut random) - 1e4 * way, way)
    };
    let rays = Vec::from_iter((0..300).map(from_afar));
    for caster in CASTERS.iter() {
        for (scene, radius) in [(&wall, 1e-4), (&wall, 0.15), (&pole, 0.15)] {
            let hits = caster.verified(scene, Nearest(sphere(radius)), &rays);
            assert!(hits.iter().all(|it| (it.t() - 1e4).abs() < 0.5), "{radius}");
        }
    }
}

#[test]
fn a_sphere_rolls_over_a_floor_and_stops_at_the_wall() {
    let floor = Model::terrain(16, 1.0, |_, _| 0.0).mesh();
    let mut random = Rng::with_seed(1);
    for (turn, shift) in [(DQuat::IDENTITY, DVec3::ZERO), (askew(), DVec3::new(3.3, -70.1, 20.7))] {
        let at = |x, y, z| placed(turn, turn * DVec3::new(x, y, z) + shift);
        let (normal, anchor) = ((turn * DVec3::Z).as_vec3(), shift.as_vec3());
        let floors: [Shape; 4] = [
            floor.placed(at(0.0, 0.0, 0.0)),
            Plane::from_normal_and_point(normal, anchor).into(),
            Rect::new([40.0; 2]).with_transform(at(0.0, 0.0, 0.0)).into(),
            Collider::Box { size: [40.0, 40.0, 2.0] }.placed(at(0.0, 0.0, -1.0)),
        ];
        let starts = Vec::from_iter(
            (0..64).map(|i| if i < 8 { f64::from(i + 2) } else { 2.0 + 9.0 * random.f64() }),
        );
        let from = |height: f64, climb: f64| {
            let start = |&y: &f64| turn * DVec3::new(1.0, y, height) + shift;
            Vec::from_iter(starts.iter().map(|y| ray(start(y), turn * DVec3::new(1.0, 0.0, climb))))
        };
        for (caster, floor) in CASTERS.iter().flat_map(|it| floors.clone().map(|floor| (it, floor)))
        {
            let scene = scene_of([
                floor,
                Collider::Box { size: [0.0, 40.0, 40.0] }.placed(at(15.0, 0.0, 0.0)),
            ]);
            let assert_stops = |query: Query, rays: Vec<Ray>, shape: u32, t: f32| {
                for hit in caster.verified(&scene, Nearest(query), &rays) {
                    assert!(
                        hit.shape() == Some(ShapeId::new(shape)) && (hit.t() - t).abs() < 2e-3,
                        "{hit:?}"
                    );
                }
            };
            assert_stops(sphere(0.3), from(0.3, 0.0), 1, 13.7);
            assert_stops(sphere(0.3), from(0.3, 0.5), 1, 13.7);
            assert_stops(sphere(0.3), from(0.3, -0.1), 0, 0.0);
            assert_stops(sphere(0.3), from(0.29, 0.5), 0, 0.0);
            assert_stops(sphere(0.3).with_touching(true), from(0.3, 0.5), 0, 0.0);
        }
    }
}

#[test]
fn a_sphere_that_is_moved_to_its_hit_can_leave_again() {
    let mut random = Rng::with_seed(1);
    let tile = Model::terrain(4, 0.1, |_, _| 0.0).mapped(|it| it - DVec3::new(0.2, 0.2, 0.0));
    for (caster, turn) in CASTERS.iter().flat_map(|it| [(it, DQuat::IDENTITY), (it, askew())]) {
        let (at, up) = (placed(turn, DVec3::ZERO), turn * DVec3::Z);
        let shapes: [Shape; 4] = [
            tile.mesh().placed(at),
            Plane::from_normal_and_point(up.as_vec3(), [0.0; 3]).into(),
            Collider::Box { size: [0.4, 0.4, 0.01] }.placed(at),
            Collider::Sphere { radius: 0.2 }.placed(at),
        ];
        for scene in shapes.map(|it| scene_of([it])) {
            let throw = |i: i32| {
                let way = turn * (scatter(&mut random) * DVec3::new(2.0, 2.0, 0.0) - DVec3::Z);
                (0.05 * scatter(&mut random) - 3.0_f64.powi(i % 7) * way, way)
            };
            let throws = Vec::from_iter((0..200).map(throw));
            let rays =
                throws.iter().map(|(from, way)| Ray::from_raw(from.as_vec3(), way.as_vec3()));
            let rays = Vec::from_iter(rays);
            let hits = caster.verified(&scene, Nearest(sphere(0.01)), &rays);
            let back = |(&(from, way), hit): (&(DVec3, DVec3), &Hit)| {
                assert!(hit.is_hit());
                ray(from + way * f64::from(hit.t()), -way.normalize())
            };
            let back = Vec::from_iter(throws.iter().zip(&hits).map(back));
            assert!(!caster.verified(&scene, Any(sphere(0.01)), &back).contains(&true));
        }
    }
}

#[test]
fn a_segment_may_end_at_rest_and_a_collider_is_solid() {
    let scene = scene_of([Collider::Box { size: [2.0; 3] }.placed(Transform::IDENTITY)]);
    let above = |z: f32| [0.1, 0.2, z];
    let segments = [[above(5.0), above(1.3)], [above(5.0), above(1.29)], [above(0.0), above(0.1)]];
    for caster in CASTERS.iter() {
        assert_eq!(
            caster.verified(&scene, Any(sphere(0.3)), Rays::segments(&segments)),
            [false, true, true]
        );
    }
}

#[test]
fn verify_catches_planted_faults() {
    let pole =
        Collider::Capsule { radius: 0.01, height: 9.0 }.placed(Transform::at([0.2, 0.0, 3.0]));
    let scene = scene_of([
        pole,
        Model::cube(-1.0, 1.0).mesh().placed(Transform::IDENTITY),
        Plane::from_raw([0.0, 0.0, 1.0], 4.0).into(),
    ]);
    let (reference, rays) = (Reference::new(&scene), [Ray::new([0.0, 0.5, 5.0], [0.0, 0.0, -1.0])]);
    let cast = |query: Query| CASTERS[0].verified(&scene, Nearest(query), &rays)[0];
    let (query, right) = (sphere(0.25), cast(sphere(0.25)));
    let at = |t: f32| Hit::new(ShapeId::new(0), 0, t, [0.0; 2], true);
    let (tunnelled, on_the_plane) =
        (cast(query.with_t_min(3.0)), Hit::new(ShapeId::new(2), 0, right.t(), [0.0; 2], true));
    assert_passes(reference.nearest(&query, &rays, &[at(right.t())]));
    for wrong in [
        Hit::MISS,
        tunnelled,
        on_the_plane,
        at(right.t() + 1e-3),
        at(right.t() - 1e-3),
        at(4.0 - right.t()),
        at(0.0),
    ] {
        assert_eq!(reference.nearest(&query, &rays, &[wrong]).wrong(), 1, "{wrong:?}");
    }
    assert_eq!(reference.check(Ranges(query), &rays, &[tunnelled.t()]).wrong(), 1);
    assert_eq!(reference.any(&query, &rays, &[false]).wrong(), 1);
    assert_eq!(reference.any(&query.with_t_max(1.0), &rays, &[true]).wrong(), 1);
    assert_eq!(reference.any(&sphere(1e-9).with_t_min(7.0), &rays, &[false]).wrong(), 1);
    let (origin, down) =
        ([FanOrigin::at(rays[0].origin())], FanDirections::new([rays[0].direction()]).unwrap());
    assert_eq!(
        reference
            .sum(&query.with_t_max(2.0), Rays::fan(&origin, &down).unwrap(), &[Sum::default()])
            .wrong(),
        1
    );
}

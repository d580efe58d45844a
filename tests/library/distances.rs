//! Closest points, distances and overlaps.

use fastrand::Rng;
use glam::DVec3;
use planecast::ask::{Closest, Distances, Overlaps, SignedDistances};
use planecast::verify::Reference;
use planecast::*;

use crate::random_scene::Random;
use crate::solids::{Model, askew, placed, scatter, scene_of, widen};
use crate::{CASTERS, assert_near, assert_passes, assert_refused};

fn probe(point: [f32; 3]) -> Ray {
    Ray::new(point, [0.0, 0.0, 1.0])
}

fn ids(hits: &[Hit]) -> Vec<u32> {
    hits.iter().map(|it| it.shape().unwrap().index()).collect()
}

#[test]
fn every_kind_of_shape_has_its_closest_point_and_normal() {
    let at = Transform::at([10.0, 0.0, 0.0]);
    let mirrored = at.with_scale([-2.0, 1.0, 1.0]);
    let capsule = Collider::Capsule { radius: 0.5, height: 4.0 };
    let cases: [(Shape, _, f32, _, _); 8] = [
        (
            Plane::from_raw([0.0, 2.0, 0.0], 2.0).into(),
            [3.0, -4.0, 5.0],
            3.0,
            [3.0, -1.0, 5.0],
            [0.0, 1.0, 0.0],
        ),
        (
            Rect::new([2.0; 2]).with_transform(at).into(),
            [14.0, 0.5, 4.0],
            5.0,
            [11.0, 0.5, 0.0],
            [0.0, 0.0, -1.0],
        ),
        (
            Collider::Sphere { radius: 2.0 }.placed(at),
            [10.0, 0.0, 0.5],
            1.5,
            [10.0, 0.0, 2.0],
            [0.0, 0.0, 1.0],
        ),
        (capsule.placed(at), [13.0, 1.0, 0.0], 2.5, [10.5, 1.0, 0.0], [1.0, 0.0, 0.0]),
        (capsule.placed(at), [10.0, -5.0, 0.0], 3.0, [10.0, -2.0, 0.0], [0.0, -1.0, 0.0]),
        (
            Collider::Box { size: [2.0; 3] }.placed(mirrored),
            [11.75, 0.5, 0.0],
            0.25,
            [12.0, 0.5, 0.0],
            [1.0, 0.0, 0.0],
        ),
        (
            Collider::Box { size: [2.0, 2.0, 0.0] }.placed(at),
            [10.0, 0.5, -2.0],
            2.0,
            [10.0, 0.5, 0.0],
            [0.0, 0.0, -1.0],
        ),
        (
            Model::cube(-1.0, 1.0).mesh().placed(mirrored),
            [5.0, 0.5, 0.25],
            3.0,
            [8.0, 0.5, 0.25],
            [-1.0, 0.0, 0.0],
        ),
    ];
    for caster in CASTERS.iter() {
        for (shape, from, distance, point, normal) in cases.clone() {
            let scene = scene_of([shape]);
            let hit = caster.verified(&scene, Closest::new(), Positions(&[from]))[0];
            assert_near([hit.t()], [distance]);
            assert_near(scene.point_at(&probe(from), &hit).unwrap(), point);
            assert_near(scene.normal_at(&probe(from), &hit).unwrap(), normal);
            let side = (widen(from) - widen(point)).dot(widen(normal));
            assert_eq!(hit.is_front(), side > 0.0, "{from:?}");
        }
    }
}

#[test]
fn random_scenes_pass_under_every_question() {
    for seed in 0..6 {
        let mut random = Random::new(seed);
        let (scene, points, filters) =
            (random.measurable_scene(60), random.points(400), random.radii(400));
        let filtered = Rays::probes(&points).with_filters(&filters).unwrap();
        let cut = Overlaps(Query::new().with_radius(3.0).with_max_hits(3).with_mask(1));
        for caster in CASTERS.iter() {
            let near = caster.verified(&scene, Closest::new(), filtered);
            assert_passes(Reference::new(&scene).check(Closest::new(), filtered, &near));
            assert!(near.iter().filter(|it| it.is_hit()).count() > 200);
            let signed = caster.verified(&scene, SignedDistances::new(), filtered);
            for (hit, distance) in near.iter().zip(signed) {
                assert_near([distance.abs().min(f32::MAX)], [hit.t()]);
            }
            assert!(caster.verified(&scene, Overlaps::within(0.8), filtered).hits().len() > 10);
            let lists = caster.verified(&scene, cut, filtered.part(0..400).unwrap());
            assert!(lists.iter().all(|it| it.len() <= 3));
            let long = caster.verified(&scene, Overlaps::within(9.0), Positions(&points[..40]));
            assert!(long.iter().any(|it| it.len() > 32));
        }
    }
}

#[test]
fn slivers_and_triangles_without_area_are_their_edges() {
    let mut random = Rng::with_seed(1);
    for width in [0.0, 1e-9, 1e-7, 1e-5, 1e-3] {
        let sliver = |i: u32| {
            let (a, b) = (5.0 * scatter(&mut random), 5.0 * scatter(&mut random));
            let apex =
                a.lerp(b, [0.0, 0.3, 1.0, 2.0][i as usize % 4]) + width * scatter(&mut random);
            Model(
                vec![a, if i.is_multiple_of(7) { a } else { b }, apex],
                vec![[i % 3, (i + 1) % 3, (i + 2) % 3]],
            )
        };
        let model = Model::joined((0..200).map(sliver));
        let on = model.triangles().map(|[a, b, c]| (a + b + c) / 3.0).collect::<Vec<_>>();
        let beside =
            on.iter().flat_map(|&it| [0.0, 1e-4, 1.0].map(|far| it + far * scatter(&mut random)));
        let points = Vec::from_iter(beside.map(|it| it.as_vec3().to_array()));
        for caster in CASTERS.iter() {
            let near = caster.verified(&model.scene(), Closest::new(), Positions(&points));
            assert!(near.chunks(3).all(|it| it[0].t() < 4e-6 && it[1].t() < 2e-4), "{width}");
        }
    }
}

#[test]
fn ties_go_to_the_lower_shape_and_then_the_lower_triangle() {
    let ball = Model::ball(1.0);
    let mesh = ball.mesh();
    let scene =
        scene_of([1, 5, -3].map(|order| mesh.placed(Transform::IDENTITY).with_order(order)));
    let used =
        Vec::from_iter((0..ball.0.len() as u32).filter(|it| ball.1.as_flattened().contains(it)));
    let points =
        Vec::from_iter(used.iter().map(|&it| (3.0 * ball.0[it as usize]).as_vec3().to_array()));
    for caster in CASTERS.iter() {
        for (&vertex, hit) in
            used.iter().zip(caster.verified(&scene, Closest::new(), Positions(&points)))
        {
            let first = ball.triangles().position(|it| it.contains(&ball.0[vertex as usize]));
            assert_eq!(
                (hit.shape(), Some(hit.primitive() as usize)),
                (Some(ShapeId::new(0)), first)
            );
        }
    }
}

#[test]
fn answers_do_not_depend_on_the_order_of_points_or_the_threads() {
    let mut random = Random::new(3);
    let (mut scene, mut points) = (random.measurable_scene(30), random.points(5000));
    let terrain = Model::terrain(24, 0.25, |x, y| (x * y).sin().round());
    scene.add(terrain.mesh().placed(Transform::IDENTITY)).unwrap();
    points.extend(
        terrain
            .0
            .iter()
            .flat_map(|it| [0.0, 0.5].map(|up| (it + DVec3::Z * up).as_vec3().to_array())),
    );
    let cast =
        |points: &[[f32; 3]]| CASTERS[0].0.cast(&scene, Closest::new(), Positions(points)).unwrap();
    let one_by_one = Vec::from_iter(points.iter().map(|&it| cast(&[it])[0]));
    assert_eq!(*cast(&points), one_by_one);
    points.reverse();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert!(pool.install(|| cast(&points)).iter().rev().eq(&one_by_one));
}

#[test]
fn any_scale_and_any_distance_give_the_same_answers() {
    let (ball, mut random) = (Model::ball(1.0), Rng::with_seed(2));
    let points = Vec::from_iter((0..100).map(|_| 2.0 * scatter(&mut random)));
    let distances = |caster: &Caster, scale: f64, is_placed: bool| {
        let scene = match is_placed {
            true => {
                scene_of([ball.mesh().placed(Transform::IDENTITY.with_scale([scale as f32; 3]))])
            }
            false => ball.clone().mapped(|it| it * scale).scene(),
        };
        let points = Vec::from_iter(points.iter().map(|it| (it * scale).as_vec3().to_array()));
        let found = caster.cast(&scene, Distances::new(), Positions(&points)).unwrap();
        Vec::from_iter(found.iter().map(|&it| (f64::from(it) / scale) as f32))
    };
    for caster in CASTERS.iter() {
        let usual = distances(&caster.0, 1.0, false);
        for (scale, is_placed) in
            [1e-30, 1e-12, 1e12, 1e30].into_iter().flat_map(|it| [(it, false), (it, true)])
        {
            distances(&caster.0, scale, is_placed)
                .into_iter()
                .zip(&usual)
                .for_each(|(a, &b)| assert_near([a], [b]));
        }
        let far = caster.0.cast(&ball.scene(), Distances::new(), Positions(&[[3e30, 0.0, 4e30]]));
        assert_near([far.unwrap()[0]], [5e30]);
    }
}

#[test]
fn a_collider_is_solid_to_overlaps_and_a_mesh_is_a_surface() {
    let turned = placed(askew(), DVec3::ZERO);
    let scene = scene_of([
        Model::cube(-4.0, 4.0).mesh().placed(turned),
        Collider::Sphere { radius: 1.0 }.placed(Transform::at([2.5, 0.0, 0.0])),
        Collider::Box { size: [8.0; 3] }.placed(turned),
        Collider::Capsule { radius: 3.0, height: 9.0 }.placed(turned),
    ]);
    for caster in CASTERS.iter() {
        let within =
            |radius| caster.verified(&scene, Overlaps::within(radius), Positions(&[[0.0; 3]]));
        assert_eq!(
            [0.0, 1.49, 1.5, 4.1].map(|it| ids(&within(it)[0])),
            [vec![2, 3], vec![2, 3], vec![2, 3, 1], vec![2, 3, 1, 0]]
        );
        assert_near(std::array::from_fn(|i| within(5.0)[0][i].t()), [0.0, 0.0, 1.5, 4.0]);
    }
}

#[test]
fn a_signed_distance_beyond_the_range_keeps_its_sign() {
    let (scene, points) =
        (Model::cube(-1.0, 1.0).scene(), [0.0, 0.75, 1.25, 9.0].map(|x| [x, 0.1, 0.2]));
    for caster in CASTERS.iter() {
        let found = caster.verified(
            &scene,
            SignedDistances(Query::new().with_t_max(0.5)),
            Positions(&points),
        );
        assert_eq!(found, [f32::NEG_INFINITY, -0.25, 0.25, f32::INFINITY]);
    }
}

#[test]
fn an_empty_scene_and_a_point_that_is_not_finite_find_nothing() {
    let points = [[f32::NAN, 0.0, 0.0], [0.0, f32::INFINITY, 0.0], [3.0, 0.0, 0.0]].repeat(7);
    for caster in CASTERS.iter() {
        let found =
            caster.verified(&Model::cube(-1.0, 1.0).scene(), Closest::new(), Positions(&points));
        assert!(found.chunks(3).all(|it| it[..2] == [Hit::MISS; 2] && it[2].t() == 2.0));
        assert_eq!(
            caster.verified(&Scene::new(), Closest::new(), Positions(&points)),
            [Hit::MISS; 21]
        );
        assert_eq!(
            caster.verified(&Scene::new(), Overlaps::within(1.0), Positions(&points)).hits(),
            []
        );
        assert!(caster.verified(&Scene::new(), Overlaps::new(), Positions(&[])).is_empty());
    }
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    let (caster, point) = (&CASTERS[0].0, Positions(&[[5.0, 0.0, 0.0]]));
    let egg =
        Collider::Sphere { radius: 1.0 }.placed(Transform::IDENTITY.with_scale([1.0, 2.0, 1.0]));
    let mut scene = scene_of([egg.with_layers(2)]);
    assert_refused(caster.cast(&scene, Closest::new(), point), "scene", "scale");
    assert_refused(caster.nearest(&scene, &Query::new().with_radius(1.0), point), "scene", "scale");
    assert!(!caster.cast(&scene, Closest(Query::new().with_mask(1)), point).unwrap()[0].is_hit());
    scene.set_transform(ShapeId::new(0), Transform::IDENTITY).unwrap();
    assert_eq!(caster.cast(&scene, Closest::new(), point).unwrap()[0].t(), 4.0);

    for radius in [-1.0, f32::NAN] {
        assert_refused(caster.cast(&scene, Overlaps::within(radius), point), "query", "radius");
        assert_refused(
            caster.any(&scene, &Query::new().with_radius(radius), point),
            "query",
            "radius",
        );
    }
    let sphere = Query::new().with_radius(1.0);
    assert_refused(caster.all(&scene, &sphere, point), "query", "radius");
    assert_refused(caster.closest(&scene, &sphere, point), "query", "radius");
    assert_refused(
        caster.nearest(&scene, &sphere.with_cull_back(true), point),
        "query",
        "cull_back",
    );
    assert_refused(caster.closest(&scene, &Query::new().with_t_min(1.0), point), "query", "t_min");
}

#[test]
fn verify_catches_planted_faults() {
    let scene = scene_of([
        Model::cube(-1.0, 1.0).mesh().placed(Transform::IDENTITY),
        Collider::Sphere { radius: 1.0 }.placed(Transform::at([5.5, 0.0, 0.0])),
    ]);
    let (reference, point, caster) =
        (Reference::new(&scene), Positions(&[[2.0, 0.5, 0.25]]), &CASTERS[0]);
    let (lists, ball) = (caster.verified(&scene, Overlaps::within(3.0), point), ShapeId::new(1));
    let [right, second] = lists[0].try_into().unwrap();
    let with = |shape, primitive, t, uv| Hit::new(shape, primitive, t, uv, true);
    let (cube, triangle, uv) = (right.shape().unwrap(), right.primitive(), right.uv());
    assert!(reference.check(Closest::new(), point, &[with(cube, triangle, 1.0, uv)]).passed());
    for wrong in [
        Hit::MISS,
        second,
        with(cube, triangle, 1.0001, uv),
        with(cube, triangle, 0.9999, uv),
        with(cube, triangle, f32::NAN, uv),
        with(cube, triangle, 1.0, [uv[0] + 0.1, uv[1]]),
        with(cube, 0, 1.0, uv),
        with(ball, 0, 1.0, uv),
    ] {
        assert_eq!(reference.check(Closest::new(), point, &[wrong]).wrong(), 1, "{wrong:?}");
    }
    assert_eq!(reference.check(Closest::within(0.9), point, &[right]).wrong(), 1);
    for wrong in [-1.0, 1.0001, 0.9999, f32::INFINITY, f32::NAN] {
        assert_eq!(reference.check(Distances::new(), point, &[wrong]).wrong(), 1, "{wrong}");
        assert_eq!(reference.check(SignedDistances::new(), point, &[wrong]).wrong(), 1, "{wrong}");
    }
    let too_far = with(ball, 0, 2.9, [0.0; 2]);
    for (wrong, is_cut) in [
        (&[right][..], false),
        (&[right], true),
        (&[second], false),
        (&[second, right], false),
        (&[right, right, second], false),
        (&[right, too_far], false),
        (&[right, second], true),
    ] {
        let mut lists = HitLists::new();
        lists.push(wrong, is_cut);
        assert_eq!(reference.check(Overlaps::within(3.0), point, &lists).wrong(), 1, "{wrong:?}");
    }
    assert_eq!(reference.check(Overlaps::within(2.0), point, &lists).wrong(), 1);
}

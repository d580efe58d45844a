//! Scenes that ask much of f32: far from zero, or with very large triangles.

use planecast::bench::closed_mesh;
use planecast::{Mesh, Origin, Plane, Precision, Query, Ray, Rect, Scene, Transform, verify};

use crate::{assert_refused, casters};

/// Two triangles, 16 km wide, whose height changes by `slope` along x.
fn floor(height: f32, slope: f32, shift: f32) -> Mesh {
    let corner = |[x, z]: [f32; 2]| [8000.0 * x + shift, height + slope * 8000.0 * x, 8000.0 * z];
    Mesh::new(
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner),
        [[0, 2, 1], [0, 3, 2]],
    )
    .unwrap()
}

/// In every direction, from `height` above the middle of the world.
fn rays_from(height: f32) -> Vec<Ray> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut next = move || 2.0 * random.f32() - 1.0;
    (0..20_000)
        .map(|_| Ray::new([50.0 * next(), height, 50.0 * next()], [next(), next(), next()]))
        .collect()
}

#[test]
fn a_hair_above_a_vast_floor_rays_hit_it_at_the_right_distance_and_floors_tie() {
    let mut scene = Scene::new();
    for shift in [0.0, 1234.5] {
        scene.add(floor(0.0, 0.0, shift).placed(Transform::IDENTITY)).unwrap();
    }
    let rays = rays_from(1e-4);
    for caster in casters(Precision::Fast) {
        let lists = caster.all(&scene, &Query::new(), &rays).unwrap();
        // The floors tie, which is borderline.
        assert!(verify::all(&scene, &Query::new(), &rays, &lists).passed());
        let firsts = caster.nearest(&scene, &Query::new(), &rays).unwrap();
        for ((ray, list), first) in rays.iter().zip(&lists).zip(&firsts) {
            assert_eq!(first.t(), list.first().unwrap_or(&planecast::Hit::MISS).t());
            let t = -1e-4 / ray.direction()[1];
            match list {
                [first, second] => {
                    assert!((first.t() / t - 1.0).abs() < 1e-6, "{ray:?}: {first:?}, not {t}");
                    assert_eq!(first.t(), second.t());
                }
                _ => assert!(list.is_empty() && t < 0.0, "{ray:?}: {list:?}"),
            }
        }
    }
}

#[test]
fn above_a_vast_gentle_slope_the_error_follows_its_rise_and_not_its_width() {
    const SLOPE: f32 = 1.0 / 1024.0;
    let mut scene = Scene::new();
    scene.add(floor(0.0, SLOPE, 0.0).placed(Transform::IDENTITY)).unwrap();
    let rays = rays_from(0.06);
    for caster in casters(Precision::Fast) {
        let hits = caster.nearest(&scene, &Query::new(), &rays).unwrap();
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 9000);
        for (ray, hit) in rays.iter().zip(&hits).filter(|(_, hit)| hit.is_hit()) {
            let [x, y, _] = ray.point_at(hit.t());
            assert!((y - SLOPE * x).abs() < 1e-5, "{ray:?}: {hit:?}");
        }
    }
}

#[test]
fn a_mesh_far_from_its_own_zero_gives_the_hits_of_one_that_is_not_and_can_be_judged() {
    const FAR: [f32; 3] = [431_250.0, -5_412_780.0, 0.0];
    let shifted = |point: [f32; 3], by: [f32; 3]| [0, 1, 2].map(|axis| point[axis] + by[axis]);
    // Whole numbers, which f32 holds in both places.
    let (vertices, triangles) = closed_mesh(5000);
    let vertices: Vec<_> =
        vertices.iter().map(|v| v.map(|value| (300.0 * value).round())).collect();
    let cast = |offset: [f32; 3], position: [f32; 3]| {
        let mesh = Mesh::new(vertices.iter().map(|&v| shifted(v, offset)), triangles.clone());
        let mut scene = Scene::new();
        scene.add(mesh.unwrap().placed(Transform::at(position))).unwrap();
        let start = shifted(shifted([7.0, -3.0, 11.0], offset), position);
        let rays: Vec<Ray> =
            rays_from(0.0)[..2000].iter().map(|it| Ray::from_raw(start, it.direction())).collect();
        let each = casters(Precision::Fast).into_iter().map(|caster| {
            let hits = caster.nearest(&scene, &Query::new(), &rays).unwrap().into_inner();
            let report = verify::nearest(&scene, &Query::new(), &rays, &hits);
            assert!(
                report.passed() && report.is_conclusive() && report.agreed() > 1900,
                "{report}"
            );
            hits
        });
        each.collect::<Vec<_>>()
    };
    let near = cast([0.0; 3], [0.0; 3]);
    assert!(cast(FAR, [0.0; 3]) == near);
    assert!(cast(FAR, FAR.map(|value| -value)) == near);
}

#[test]
fn a_report_on_rays_that_f32_cannot_place_is_not_conclusive() {
    let report = |x: f32| {
        let mut scene = Scene::new();
        let place = Transform::at([x, 0.0, 1.0]).with_rotation([0.0, 0.0, 0.3, 1.0]);
        scene.add(Rect::new([1.0, 1.0]).with_transform(place)).unwrap();
        let rays = [Ray::new([x, 0.1, 0.0], [0.0, 0.0, 1.0]); 10];
        let hits = casters(Precision::Fast)[0].nearest(&scene, &Query::new(), &rays).unwrap();
        verify::nearest(&scene, &Query::new(), &rays, &hits)
    };
    let (near, far) = (report(0.0), report(5e6));
    assert!(near.is_conclusive() && near.to_string().starts_with("passed"));
    assert!(far.passed() && !far.is_conclusive() && far.to_string().starts_with("inconclusive"));
}

#[test]
fn an_origin_is_round_and_only_on_axes_that_are_far_for_their_length() {
    let near =
        |low: f64, high: f64| Origin::near([[low, 0.0, f64::NAN], [high, 1.0, 0.0]]).position();
    assert_eq!(near(84_616.468, 85_140.839), [84_900.0, 0.0, 0.0]);
    assert_eq!(near(-5_412_780.9, -5_412_780.7), [-5_412_781.0, 0.0, 0.0]);
    for (low, high) in [(4000.0, 4001.0), (4096.0, 4097.0), (5000.0, 10_000.0), (-1e7, 1e7)] {
        assert_eq!(near(low, high), [0.0; 3]);
    }
    assert_eq!(Origin::near([[0.0; 3]; 0]), Origin::ZERO);
    assert_refused(Origin::new([0.0, f64::INFINITY, 0.0]), "origin", "position");
}

#[test]
fn an_origin_moves_planes_transforms_and_views_with_its_points() {
    let origin = Origin::new([431_000.0, 5_412_000.0, 0.0]).unwrap();
    let world = glam::DVec3::new(431_250.25, 5_412_780.125, 3.0);
    assert_eq!(origin.point(world), [250.25, 780.125, 3.0]);
    assert_eq!(
        origin.plane([0.0, 2.0, 0.0], -2.0 * world.y),
        Plane::from_raw([0.0, 2.0, 0.0], -1560.25)
    );

    let placed = glam::DMat4::from_translation(world) * glam::DMat4::from_rotation_z(0.5);
    let transform = origin.transform(placed.to_cols_array()).unwrap();
    assert_eq!(transform.position(), origin.point(world));
    let view = glam::Mat4::from_cols_array(&origin.view(placed.inverse().to_cols_array()));
    assert!(view.transform_point3(origin.point(world).into()).length() < 2e-4);
}

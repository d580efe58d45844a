//! Edges are closed: no ray slips between shapes that abut, and counts keep their parity.

use fastrand::Rng;
use glam::{DQuat, DVec3};
use planecast::*;

use crate::solids::{Model, askew, placed, ray, scatter, scene_of, widen};
use crate::surfaces::hits;
use crate::{CASTERS, assert_passes};

const QUERY: Query = Query::new();

#[test]
fn no_ray_slips_through_a_floor_of_boxes() {
    let (side, cube) = (0.6, Model::cube(-0.5, 0.5).mesh());
    let tiles: [&dyn Fn(Transform) -> Shape; 2] =
        [&|it| Collider::Box { size: [1.0; 3] }.placed(it), &|it| cube.placed(it)];
    for (rotation, position) in
        [(DQuat::IDENTITY, DVec3::ZERO), (askew(), DVec3::new(40.0, 70.0, -9.0))]
    {
        for tile in tiles {
            let to_world =
                |x: f64, y: f64, z: f64| rotation * DVec3::new(x * side, y * side, z) + position;
            let at = |i: i32| {
                placed(rotation, to_world(f64::from(i % 8) + 0.5, f64::from(i / 8) + 0.5, 0.0))
            };
            let mut scene = scene_of((0..64).map(|i| tile(at(i).with_scale([0.6, 0.6, 0.1]))));
            let down = |x: f64, y: f64| ray(to_world(x, y, 3.0), rotation * -DVec3::Z);
            let rays: Vec<Ray> = (0..17 * 17)
                .map(|i| down(f64::from(i % 17) / 2.0, f64::from(i / 17) / 2.0))
                .collect();
            assert_eq!(hits(&scene, &QUERY, &rays), rays.len());
            assert_eq!(hits(&scene, &QUERY, &[down(-0.002, 1.0)]), 0);

            scene
                .add(
                    Rect::new([99.0, 99.0])
                        .with_transform(placed(rotation, to_world(0.0, 0.0, -1.0))),
                )
                .unwrap();
            for caster in &*CASTERS {
                let found = caster.nearest(&scene, &QUERY, &rays).unwrap();
                let inner = found
                    .iter()
                    .enumerate()
                    .filter(|(i, _)| [i % 17, i / 17].iter().all(|it| it % 16 != 0));
                inner.for_each(|(i, hit)| {
                    assert!((hit.t() - 2.95).abs() < 1e-4, "ray {i}: {hit:?}")
                });
                assert!(verify::nearest(&scene, &QUERY, &rays, &found).passed());
            }
        }
    }
}

fn slope(x: f64, y: f64) -> f64 {
    0.05 * x + 0.1 * y
}

/// Steep rays at the line x = 16 of the slope.
fn at_the_seam(rotation: DQuat) -> Vec<Ray> {
    let random = &mut Rng::with_seed(1);
    let aim = |_| {
        let (y, direction) = (1.0 + 14.0 * random.f64(), (0.5 * scatter(random)).with_z(-1.0));
        ray(rotation * DVec3::new(16.0, y, slope(16.0, y)) - 48.0 * direction, direction)
    };
    (0..3000).map(aim).collect()
}

#[test]
fn no_ray_slips_between_placed_tiles() {
    let rotation = DQuat::from_rotation_z(0.35);
    let tile = |x: f64| {
        Model::terrain(8, 2.0, |own, y| slope(own + x, y))
            .mesh()
            .placed(placed(rotation, rotation * DVec3::X * x))
    };
    let (scene, rays) = (scene_of([0.0, 16.0].map(tile)), at_the_seam(rotation));
    assert_eq!(hits(&scene, &QUERY, &rays), rays.len());
    let no_hits = vec![false; rays.len()];
    assert!(verify::any(&scene, &QUERY, &rays, &no_hits).wrong() > rays.len() * 9 / 10);
}

#[test]
fn an_edge_that_two_meshes_share_counts_once() {
    let tile =
        |x: f64| Model::terrain(8, 2.0, |own, y| slope(own + x, y)).mapped(|it| it + DVec3::X * x);
    let scene = scene_of([0.0, 16.0].map(|x| tile(x).mesh().placed(Transform::IDENTITY)));
    for caster in &*CASTERS {
        for query in [QUERY, QUERY.with_per_shape(true)] {
            let counts = caster.count(&scene, &query, &at_the_seam(DQuat::IDENTITY)).unwrap();
            assert!(counts.iter().all(|&count| count == 1));
        }
    }
}

#[test]
fn a_border_is_hit_once_and_a_side_twice() {
    let terrain = Model::terrain(6, 1.0, |x, y| 3.0 + x.sin() + 0.5 * y.cos());
    let from_above: Vec<Ray> = terrain.0.iter().map(|it| ray(it.with_z(20.0), -DVec3::Z)).collect();
    let along_sides: Vec<Ray> = (0..9)
        .map(|i| ray(DVec3::new(f64::from(i % 3) - 1.0, f64::from(i / 3) - 1.0, 5.0), -DVec3::Z))
        .collect();
    let colliders = [Collider::Box { size: [2.0; 3] }.placed(Transform::IDENTITY)];
    for caster in &*CASTERS {
        let (scene, rays) = (terrain.scene(), &from_above);
        let (found, lists) = (
            caster.nearest(&scene, &QUERY, rays).unwrap(),
            caster.all(&scene, &QUERY, rays).unwrap(),
        );
        for (i, vertex) in terrain.0.iter().enumerate() {
            assert_eq!(lists[i].len(), 1);
            assert!(widen(scene.point_at(&rays[i], &found[i]).unwrap()).distance(*vertex) < 1e-6);
        }
        for scene in [Model::cube(-1.0, 1.0).scene(), scene_of(colliders.clone())] {
            assert_eq!(hits(&scene, &QUERY, &along_sides), 9);
            for (query, expected, is_cut) in [
                (QUERY, &[4.0, 6.0][..], false),
                (QUERY.with_max_hits(1), &[4.0], true),
                (QUERY.with_per_shape(true), &[4.0], false),
                (QUERY.with_cull_back(true), &[4.0], false),
            ] {
                let lists = caster.all(&scene, &query, &along_sides).unwrap();
                for i in 0..9 {
                    assert_eq!(
                        (&*lists[i].iter().map(Hit::t).collect::<Vec<_>>(), lists.is_truncated(i)),
                        (expected, is_cut),
                        "ray {i}"
                    );
                }
                assert!(verify::all(&scene, &query, &along_sides, &lists).passed());
            }
        }
    }
    let ball = scene_of([Collider::Sphere { radius: 1.0 }.placed(Transform::IDENTITY)]);
    assert_eq!(hits(&ball, &QUERY, &along_sides), 5);
}

#[test]
fn within_a_mesh_the_nearest_hit_is_the_first_of_all() {
    let (vertices, triangles) = bench::closed_mesh(20_000);
    let random = &mut Rng::with_seed(2);
    let scene =
        scene_of([Mesh::new(vertices, triangles).unwrap().placed(placed(askew(), DVec3::ZERO))]);
    let aim = |_| {
        let origin = 30.0 * scatter(random).normalize();
        ray(origin, 0.3 * scatter(random) - origin)
    };
    let rays: Vec<Ray> = (0..20_000).map(aim).collect();
    for caster in &*CASTERS {
        let (nearest, all) = (
            caster.nearest(&scene, &QUERY, &rays).unwrap(),
            caster.all(&scene, &QUERY, &rays).unwrap(),
        );
        assert!(
            nearest
                .iter()
                .zip(all.iter())
                .all(|(hit, list)| hit.primitive() == list[0].primitive())
        );
        assert_passes(verify::nearest(&scene, &QUERY, &rays, &nearest));
    }
}

#[test]
fn a_ray_in_a_faces_plane_hits_it_nowhere_outside_it() {
    let (turn, random) = (DQuat::from_rotation_x(0.61), &mut Rng::with_seed(3));
    let scene = Model::terrain(1, 12.0, |_, _| 0.0).mapped(|it| turn * it).scene();
    let mut in_the_plane = || turn * (10.0 + 40.0 * scatter(random)).with_z(0.0);
    let rays: Vec<Ray> =
        (0..5000).map(|_| (in_the_plane(), in_the_plane())).map(|(a, b)| ray(a, b - a)).collect();
    for caster in &*CASTERS {
        let (lists, any) = (
            caster.all(&scene, &QUERY, &rays).unwrap(),
            caster.any(&scene, &QUERY, &rays).unwrap(),
        );
        assert!(lists.hits().len() > 500 && verify::all(&scene, &QUERY, &rays, &lists).passed());
        for (i, ray) in rays.iter().enumerate() {
            assert_eq!(any[i], !lists[i].is_empty());
            for hit in &lists[i] {
                let local = turn.inverse() * widen(ray.point_at(hit.t()));
                assert!(
                    local.distance(local.clamp(DVec3::ZERO, DVec3::new(12.0, 12.0, 0.0))) < 2e-4,
                    "{local}"
                );
            }
        }
    }
}

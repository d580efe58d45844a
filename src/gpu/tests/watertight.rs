//! Rays from inside closed meshes, aimed at every vertex, along every edge and at every face.

use super::{all, any, nearest, open};
use crate::embed::kernels::Kernels;
use crate::geometry::double::{self, narrow, widen};
use crate::gpu::Gpu;
use crate::kernel::Shader;
use crate::testing::bumpy_ball;
use crate::{HitLists, Mesh, Query, Ray, Scene, Transform, verify};

/// Closed meshes, each with a point inside it and its transform.
fn solids() -> Vec<(Mesh, [f32; 3], Transform)> {
    let (vertices, triangles) = bumpy_ball(1, 14, 20);
    let ball = Mesh::new(vertices.clone(), triangles.clone()).unwrap();
    let changed = |change: fn(f32) -> f32| {
        Mesh::new(vertices.iter().map(|v| v.map(change)), triangles.clone()).unwrap()
    };
    let unindexed = Mesh::new(
        triangles.iter().flatten().map(|&i| vertices[i as usize]),
        (0..triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]),
    );
    let turned = Transform::at([1000.0, -1000.0, 1000.0]).with_rotation([0.3, -0.5, 0.1, 0.8]);
    let inside = [0.1, -0.2, 0.15];
    vec![
        (ball.clone(), inside, Transform::IDENTITY),
        (ball.clone(), [0.0; 3], Transform::IDENTITY),
        (unindexed.unwrap(), inside, Transform::IDENTITY),
        (ball.clone(), inside, turned),
        (ball.clone(), inside, turned.with_scale([-1.0, 1.0, 1.0])),
        (ball, inside, turned.with_position([0.0; 3]).with_scale([30.0, -0.1, 2.0])),
        (changed(|v| v + 1000.0), [1000.1; 3], Transform::IDENTITY),
        (changed(|v| v * 1e-12), [0.0; 3], Transform::IDENTITY),
        // Products of coordinates overflow, in some of the triangles and in all of them.
        (changed(|v| v * 7e19), [0.0; 3], Transform::IDENTITY),
        (changed(|v| v * 1e21), [0.0; 3], Transform::IDENTITY),
        // On a coarse grid, many rays meet a vertex or an edge exactly, and many triangles collapse.
        (changed(|v| (v * 4.0).round()), [0.0; 3], Transform::IDENTITY),
    ]
}

fn aimed_rays(mesh: &Mesh, inside: [f32; 3], transform: &Transform) -> Vec<Ray> {
    let to_world = transform.local_to_world();
    let origin = narrow(to_world(widen(inside)));
    let towards =
        |target| Ray::from_raw(origin, narrow(double::sub(to_world(target), widen(origin))));
    let mut rays = Vec::new();
    for corners in (0..mesh.triangles().len() as u32).filter_map(|index| mesh.corners(index)) {
        for (side, share) in (0..3).flat_map(|side| [0.0, 0.5, 0.21].map(|share| (side, share))) {
            let [from, to] = [side, (side + 1) % 3].map(|corner| widen(corners[corner]));
            rays.push(towards(double::add(from, double::scale(double::sub(to, from), share))));
        }
        let [a, b, c] = corners.map(widen);
        rays.push(towards(double::scale(double::add(a, double::add(b, c)), 1.0 / 3.0)));
    }
    rays
}

/// Returns each solid's hits.
fn assert_watertight(gpu: Option<&Gpu>) -> Vec<HitLists> {
    let check = |(number, (mesh, inside, transform)): (usize, (Mesh, _, _))| {
        let mut scene = Scene::new();
        scene.add(mesh.placed(transform)).unwrap();
        let rays = aimed_rays(&mesh, inside, &transform);
        let lists = all(gpu, &scene, Query::new(), (&rays).into());
        let first = nearest(gpu, &scene, Query::new(), (&rays).into());
        for (index, list) in lists.iter().enumerate() {
            let exits: i32 = list.iter().map(|hit| if hit.is_front() { -1 } else { 1 }).sum();
            assert_eq!(exits, 1, "solid {number}, {:?}: {list:?}", rays[index]);
            assert!(first[index].is_hit(), "solid {number}, {:?}", rays[index]);
        }
        let report = verify::all(&scene, &Query::new(), &rays, &lists);
        // Rays through edges and vertices are borderline.
        assert!(report.passed(), "solid {number}: {report}");
        lists
    };
    solids().into_iter().enumerate().map(check).collect()
}

#[test]
fn no_ray_leaks_or_counts_twice_on_the_cpu() {
    assert_watertight(None);
}

#[test]
fn no_ray_leaks_or_counts_twice_on_the_gpu_whether_it_fuses_or_not() {
    let gpu = open();
    let plain = assert_watertight(Some(&gpu));
    let arithmetic = Shader { name: "arithmetic", text: include_str!("fused.wgsl") };
    gpu.recorder().raycaster.passes.kernels = Kernels::new(&gpu.device, Some(arithmetic));
    let fused = assert_watertight(Some(&gpu));
    // A hardware driver fuses the plain shader too, and may give the same bits.
    assert!(fused != plain || !gpu.adapter().is_software(), "the fused shader changed nothing");
}

#[test]
fn a_ray_that_touches_a_silhouette_leaves_as_often_as_it_enters() {
    let gpu = open();
    for (mesh, _, transform) in solids().into_iter().take(5) {
        let mut scene = Scene::new();
        scene.add(mesh.placed(transform)).unwrap();
        let rays = aimed_rays(&mesh, [0.0, 3.0, 0.0], &transform);
        for backend in [None, Some(&gpu)] {
            let lists = all(backend, &scene, Query::new(), (&rays).into());
            let found = any(backend, &scene, Query::new(), (&rays).into());
            for (list, found) in lists.iter().zip(found) {
                assert_eq!(
                    2 * list.iter().filter(|hit| hit.is_front()).count(),
                    list.len(),
                    "{list:?}"
                );
                assert_eq!(found, !list.is_empty());
            }
        }
    }
}

#[test]
fn a_triangle_with_two_corners_in_one_place_is_never_hit() {
    let (gpu, (mesh, inside, transform)) = (open(), solids().swap_remove(3));
    for order in [[0, 1, 1], [0, 0, 1], [0, 1, 0]] {
        let collapsed = mesh.triangles().iter().map(|corners| order.map(|it| corners[it]));
        let mut scene = Scene::new();
        let wires = Mesh::new(mesh.vertices().to_vec(), collapsed).unwrap();
        scene.add(wires.placed(transform)).unwrap();
        let rays = aimed_rays(&mesh, inside, &transform);
        for backend in [None, Some(&gpu)] {
            let found = any(backend, &scene, Query::new(), (&rays).into());
            assert!(!found.contains(&true), "{order:?}");
        }
    }
}

#[test]
fn a_direction_so_short_that_box_tests_bend_it_does_not_leak() {
    let (gpu, (mesh, inside, transform)) = (open(), solids().swap_remove(0));
    let mut scene = Scene::new();
    scene.add(mesh.placed(transform)).unwrap();
    let shorten = |ray: Ray| Ray::from_raw(ray.origin(), ray.direction().map(|v| v * 1e-37));
    let rays: Vec<Ray> = aimed_rays(&mesh, inside, &transform).into_iter().map(shorten).collect();
    for backend in [None, Some(&gpu)] {
        let lists = all(backend, &scene, Query::new(), (&rays).into());
        assert_eq!(lists.iter().filter(|list| list.len() % 2 == 0).count(), 0);
    }
}

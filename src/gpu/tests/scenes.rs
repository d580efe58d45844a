//! Scenes that strain the kernels: long loops, long lists and small buffers.
//!
//! Their rays run along z through whole-numbered shapes, so no arithmetic rounds and every backend
//! must give the same bits.

use super::assert_passes;
use super::{all, any, nearest, open, open_small, run_aided};
use crate::gpu::pace::Load;
use crate::job::{All, Any, Job, Nearest, QueryKind, Target};
use crate::kernel::residency::scene_bytes;
use crate::scene::TrianglePack;
use crate::testing::{bumpy_ball, rods};
use crate::{
    Camera, Mesh, Plane, Query, Ray, Rays, Rect, Scene, Shape, ShapeId, Sort, Transform, verify,
};

fn along_z(x: f32) -> Ray {
    Ray::new([x, 0.5, 0.0], [0.0, 0.0, 1.0])
}

/// A strip from x = 0 to `width`.
pub fn strip(width: u32, z: u32) -> Shape {
    Rect::new([width as f32, 1.0])
        .with_pivot([0.0; 2])
        .with_transform(Transform::at([0.0, 0.0, z as f32]))
        .into()
}

pub fn scene_of(shapes: impl Iterator<Item = Shape>) -> Scene {
    let mut scene = Scene::new();
    for shape in shapes {
        scene.add(shape).unwrap();
    }
    scene
}

#[test]
fn the_gpu_itself_finds_the_last_of_100_000_planes() {
    let gpu = open();
    let scene = scene_of(
        (0..100_000).map(|i| Plane::from_raw([0.0, 0.0, 1.0], i as f32 - 100_000.0).into()),
    );
    let rays = [along_z(0.0); 9];
    let hits = nearest(Some(&gpu), &scene, Query::new(), (&rays).into());
    assert_eq!((hits[8].shape(), hits[8].t()), (Some(ShapeId::new(99_999)), 1.0));

    let near = Query::new().with_t_max(3.0);
    assert_eq!(any(Some(&gpu), &scene, near, (&rays).into()), [true; 9]);
    let lists = all(Some(&gpu), &scene, near, (&rays).into());
    assert_eq!(lists[8].iter().map(|hit| hit.t()).collect::<Vec<_>>(), [1.0, 2.0, 3.0]);
}

#[test]
fn all_of_70_000_stacked_rectangles_are_found_whether_apart_or_coplanar() {
    let gpu = open();
    for spacing in [1, 0] {
        let scene = scene_of((0..70_000).map(|i| strip(1, 1 + spacing * i)));
        let rays = [along_z(0.5), along_z(2.0)];
        for backend in [None, Some(&gpu)] {
            let (lists, on_cpu) = run_aided(backend, All::of(&scene, Query::new()), (&rays).into());
            assert!(lists[0].iter().map(|hit| hit.shape).eq(0..70_000));
            assert!(lists[1].is_empty());
            assert_eq!(on_cpu > 0, backend.is_some());
            let (hits, _) = run_aided(backend, Nearest::of(&scene, Query::new()), (&rays).into());
            assert_eq!(hits[0], lists[0][0]);
        }
    }
}

#[test]
fn a_ray_is_right_even_when_its_neighbours_use_up_the_drivers_loop_cap() {
    // Each ray meets a run of hits in reverse order, and takes 20,000 turns to sort it. The runs
    // come at different points of the traversals, so four neighbours add up to more than the cap.
    const RUN: i32 = 200;
    let place = |x: i32, z: i32| {
        let rank = if z / RUN == x { x * RUN + (RUN - 1 - z % RUN) } else { z };
        let transform = Transform::at([x as f32, 0.0, 1.0 + z as f32]);
        Shape::from(Rect::new([1.0, 1.0]).with_pivot([0.0; 2]).with_transform(transform))
            .with_order(-rank)
    };
    let scene = scene_of((0..4).flat_map(|x| (0..4 * RUN).map(move |z| place(x, z))));
    let rays = [0.5, 1.5, 2.5, 3.5].map(along_z);
    let (gpu, query) = (open(), Query::new().with_sort(Sort::Draw));

    for alone in rays.chunks(1) {
        assert_eq!(all(Some(&gpu), &scene, query, alone.into())[0].len(), 4 * RUN as usize);
    }
    let [together, expected] = [Some(&gpu), None]
        .map(|backend| run_aided(backend, All::of(&scene, query), (&rays).into()).0);
    assert!(together == expected);
}

#[test]
fn lists_of_every_length_survive_small_chunks_from_every_source() {
    let scene =
        scene_of((1..=70).map(|width| strip(width, 80 - width % 9).with_order(width as i32 % 4)));
    let camera = Camera::unity([0.0, 0.0, 128.0, 4.0])
        .position([64.0, 0.0, -1.0])
        .near(1.0)
        .orthographic_size(2.0);
    let camera = camera.build().unwrap();
    let rays: Vec<Ray> = (0..701).map(|i| along_z((i % 73) as f32)).collect();
    let points: Vec<[f32; 2]> = (0..701).map(|i| [(i % 131) as f32, 2.5]).collect();

    let gpu = open_small(1 << 13);
    for rays in [Rays::from(&rays), Rays::points(&camera, &points), Rays::pixels(&camera).unwrap()]
    {
        for query in [Query::new(), Query::new().with_sort(Sort::Draw)] {
            assert_eq!(
                nearest(Some(&gpu), &scene, query, rays),
                nearest(None, &scene, query, rays)
            );
            assert_eq!(any(Some(&gpu), &scene, query, rays), any(None, &scene, query, rays));
            assert_eq!(all(None, &scene, query, rays).iter().map(<[_]>::len).max(), Some(70));
            for query in
                [query, query.with_max_hits(1), query.with_max_hits(8), query.with_max_hits(20)]
            {
                assert_eq!(all(Some(&gpu), &scene, query, rays), all(None, &scene, query, rays));
            }
        }
    }
}

#[test]
fn more_scenes_than_stay_resident_keep_their_own_shapes() {
    let gpu = open_small(1 << 12);
    let scenes: Vec<Scene> = (1..21).map(|z| scene_of([strip(1, z)].into_iter())).collect();
    for (z, scene) in (1..).zip(&scenes).cycle().take(50) {
        assert_eq!(
            nearest(Some(&gpu), scene, Query::new(), (&[along_z(0.5)]).into())[0].t(),
            z as f32
        );
    }
}

#[test]
fn a_mesh_that_half_fills_the_device_can_be_swapped_for_another() {
    let ball = |seed| {
        let (vertices, triangles) = bumpy_ball(seed, 7, 9);
        Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)
    };
    let (gpu, mut scene, rays) = (open_small(1 << 13), Scene::new(), [along_z(0.1)]);
    let id = scene.add(ball(0)).unwrap();
    for seed in 1..4 {
        scene.replace(id, ball(seed)).unwrap();
        let [found, expected] = [Some(&gpu), None]
            .map(|backend| nearest(backend, &scene, Query::new(), (&rays).into())[0]);
        assert!(found.is_hit() && (found.t() - expected.t()).abs() < 1e-5, "{found:?}");
    }
}

#[test]
fn a_growing_scene_is_right_at_each_size_until_a_buffer_takes_two_bindings() {
    let ball = |seed: u64| {
        let (vertices, triangles) = bumpy_ball(seed, 5, 6);
        Mesh::new(vertices, triangles).unwrap().placed(Transform::at([
            -3.0 * seed as f32,
            0.0,
            3.0,
        ]))
    };
    let (gpu, mut scene) = (open_small(1 << 14), Scene::new());
    let rays: Vec<Ray> = (-30..130).map(|x| along_z(x as f32 + 0.1)).collect();
    for step in 1..=7 {
        scene.add(ball(step.into())).unwrap();
        (0..15).for_each(|i| drop(scene.add(strip(15 * step + i, 15 * step + i))));
        scene.add(Plane::from_raw([0.0, 0.0, 1.0], -200.0 - step as f32)).unwrap();
        let lists = all(Some(&gpu), &scene, Query::new(), (&rays).into());
        let report = verify::all(&scene, &Query::new(), &rays, &lists);
        assert!(report.passed() && report.is_conclusive(), "{report}");
    }
    assert!(scene_bytes(scene.store(), 1 << 14).unwrap()[1] > 1 << 14);
}

#[test]
fn rays_that_outrun_their_allowance_of_steps_are_finished_on_the_device() {
    let (gpu, scene) = (open(), scene_of((0..2000).map(|_| strip(1, 1))));
    let rays: Vec<Ray> = (0..2048).map(|i| along_z(if i % 500 == 0 { 0.5 } else { 2.0 })).collect();
    let mut load = Load::default();
    load.add(rays.len());
    assert!(gpu.pace().max_steps(load) < 2000);
    let [found, expected] =
        [Some(&gpu), None].map(|it| nearest(it, &scene, Query::new(), (&rays).into()));
    assert!(found == expected);
}

#[test]
fn shapes_planes_and_triangles_may_each_all_but_fill_a_binding() {
    let (vertices, triangles) = bumpy_ball(1, 11, 14);
    let ball = Mesh::new(vertices, triangles).unwrap().placed(Transform::at([0.0, 0.0, 3.0]));
    let planes = (0..500).map(|z| Plane::from_raw([0.0, 0.0, 1.0], -200.0 - z as f32).into());
    let scene = scene_of((1..140).map(|i| strip(i, i)).chain(planes).chain([ball]));
    let store = scene.store();
    let packs = store.meshes.packs * size_of::<TrianglePack>();
    assert!(size_of_val(&*store.records) + size_of_val(&*store.planes) + packs > 2 << 14);
    let rays = [0.1, 100.5, -7.0].map(along_z);
    let hits = nearest(Some(&open_small(1 << 14)), &scene, Query::new(), (&rays).into());
    assert_passes(verify::nearest(&scene, &Query::new(), &rays, &hits));
}

#[test]
fn planes_that_no_ray_was_tested_against_are_not_reported_as_work() {
    let scene = scene_of((1..=800).map(|z| Plane::from_raw([0.0, 0.0, 1.0], -z as f32).into()));
    let gpu = open();
    let plane_tests = |direction: f32| {
        let rays = [Ray::new([0.0; 3], [0.0, 0.0, direction]); 128];
        let target = Target::Scene(&scene, Query::new(), Any::INFO);
        let ticket = gpu.start(&[Job { target, rays: (&rays).into() }]).unwrap();
        gpu.wait(ticket).unwrap().tallies().map(|tally| tally.plane_tests).sum::<u32>()
    };
    // Rays that hit the first plane, that miss all, and that are invalid. There are two workgroups.
    assert_eq!([1.0, -1.0, f32::NAN].map(plane_tests), [2, 1600, 0]);
}

#[test]
fn a_split_tree_serves_first_hits_only_and_is_forgotten_when_its_mesh_is_deformed() {
    let (gpu, (vertices, triangles), query) = (open(), rods(1, 100), Query::new());
    let built = Mesh::new(vertices.clone(), triangles).unwrap();
    assert_ne!(built.listed().tree.split_root, 0);
    let deformed =
        built.with_vertices(vertices.iter().map(|&[x, y, z]| [x, y + 0.1 * x, z])).unwrap();
    let camera = Camera::unity([0.0, 0.0, 40.0, 30.0]).position([0.0, 0.0, -9.0]).build().unwrap();
    let (rays, mut scene) = (Rays::pixels(&camera).unwrap(), Scene::new());
    for mesh in [&built, &deformed, &built] {
        let id = scene.add(mesh.placed(Transform::IDENTITY)).unwrap();
        let (reference, hits) =
            (verify::Reference::new(&scene), nearest(Some(&gpu), &scene, query, rays));
        assert!(hits.iter().filter(|hit| hit.is_hit()).count() > 200);
        assert_passes(reference.nearest(&query, rays, &hits));
        assert_passes(reference.any(&query, rays, &any(Some(&gpu), &scene, query, rays)));
        assert_passes(reference.all(&query, rays, &all(Some(&gpu), &scene, query, rays)));
        scene.remove(id).unwrap();
    }
}

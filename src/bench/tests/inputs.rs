//! The built-in inputs are what they are said to be.

use std::collections::HashSet;

use crate::bench::{Workload, closed_mesh};
use crate::{Backend, Caster, Error, Mesh, Query, Ray, Scene, Transform};

fn caster() -> Caster {
    Caster::builder().backend(Backend::Cpu).build().unwrap()
}

#[test]
fn about_half_of_the_rays_hit_the_plane() {
    for workload in [Workload::random_rays(50_000), Workload::pixels()] {
        let plane = workload.single_plane().unwrap();
        let enter = caster().cast_plane(&plane, workload.rays()).unwrap();
        let share = enter.iter().filter(|&&t| t > 0.0).count() as f64 / enter.len() as f64;
        assert!((0.4..0.6).contains(&share), "{share}");
    }
    assert_eq!(Workload::pixels().rays().len(), 3840 * 2160);
}

#[test]
fn no_random_ray_repeats() {
    let bits = |ray: Ray| bytemuck::cast::<_, [u32; 6]>(ray);
    let rays: HashSet<_> = Workload::random_rays(50_000).rays().iter().map(bits).collect();
    assert_eq!(rays.len(), 50_000);
}

#[test]
fn more_rectangles_keep_the_depth_complexity() {
    let depth = |rects| {
        let workload = Workload::random_rects(rects, 4000);
        let lists = caster().all(workload.scene().unwrap(), &Query::new(), workload.rays());
        lists.unwrap().hits().len() as f64 / 4000.0
    };
    let (few, many) = (depth(1000), depth(10_000));
    assert!(many > 2.0 && (few / many - 1.0).abs() < 0.1, "{few} and {many}");
}

#[test]
fn the_mesh_is_closed_and_faces_outwards() {
    assert_eq!(closed_mesh(100_000).1.len(), 99_856);
    for size in [0, 20, 3000] {
        let (vertices, triangles) = closed_mesh(size);
        let edges: HashSet<_> =
            triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert_eq!(edges.len(), 3 * triangles.len());
        assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));

        let mut scene = Scene::new();
        scene.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
        let hits = caster().nearest(&scene, &Query::new(), &[Ray::new([0.0; 3], [1.0, 2.0, 3.0])]);
        assert!(hits.unwrap().iter().all(|hit| hit.is_hit() && !hit.is_front()));
    }
}

#[test]
fn rays_are_aimed_at_a_mesh_of_any_size() {
    let (vertices, triangles) = closed_mesh(200);
    let tiny = vertices.iter().map(|vertex| vertex.map(|value| 1e-7 * (value + 5.0))).collect();
    let workload = Workload::mesh_from(tiny, triangles).unwrap();
    let rays = workload.rays().slice(0..1000);
    let hits = caster().any(workload.scene().unwrap(), &Query::new(), rays).unwrap();
    assert!(hits.iter().filter(|&&hit| hit).count() > 500);

    let empty = Workload::mesh_from(vertices, Vec::new());
    assert!(matches!(empty, Err(Error::Invalid { field: "triangles", .. })));
}

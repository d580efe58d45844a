//! Segments, filters, counts, inside tests, each shape's first hit, and normals.

use crate::assert_passes;
use planecast::bench::closed_mesh;
use planecast::verify::Reference;
use planecast::*;

use crate::random_scene::Random;
use crate::{assert_near, assert_refused, casters};

const FORWARD: [f32; 3] = [0.0, 0.0, 1.0];

fn scene_of(shapes: impl IntoIterator<Item = impl Into<Shape>>) -> Scene {
    let mut scene = Scene::new();
    shapes.into_iter().for_each(|shape| _ = scene.add(shape).unwrap());
    scene
}

fn square(z: f32) -> Rect {
    Rect::new([2.0, 2.0]).with_transform(Transform::at([0.0, 0.0, z]))
}

/// From −1 to 1 on each axis, with every triangle's vertices its own.
fn cube() -> Mesh {
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let corners = faces.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    let vertices =
        corners.map(|corner: u8| [0, 1, 2].map(|i| f32::from(corner >> i & 1) * 2.0 - 1.0));
    Mesh::new(vertices, (0..12).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap()
}

#[test]
fn a_segment_of_any_length_ends_at_its_end() {
    for caster in casters(Precision::Fast) {
        for size in [1e-20, 1e-7, 1.0, 1e25] {
            let scene = scene_of([Plane::from_raw([0.0, 0.0, -1.0], 3.0 * size)]);
            let to = |y: f32, z: f32| [[0.0; 3], [0.0, y * size, z * size]];
            let segments =
                [to(8.0, 6.0), to(0.0, 2.9), to(0.0, 0.0), to(0.0, f32::INFINITY), to(0.0, -9.0)];
            let hits = caster.nearest(&scene, &Query::new(), Rays::segments(&segments)).unwrap();
            assert_near([hits[0].t() / size], [5.0]);
            assert!(hits[1..].iter().all(|hit| !hit.is_hit()), "{size}: {hits:?}");
            assert_passes(verify::nearest(&scene, &Query::new(), Rays::segments(&segments), &hits));
        }
    }
}

#[test]
fn zipped_arrays_and_their_parts_are_the_rays_of_a_slice() {
    let (rays, plane) = (Random::new(1).rays(1001), Plane::from_raw([0.6, 0.0, 0.8], 1.0));
    let (origins, directions): (Vec<_>, Vec<_>) =
        rays.iter().map(|ray| (ray.origin(), ray.direction())).unzip();
    let zipped = Rays::zip(&origins, &directions).unwrap();
    for caster in casters(Precision::Exact) {
        let enter = caster.cast_plane(&plane, zipped.part(3..1000).unwrap()).unwrap();
        assert_passes(verify::plane_exact(&plane, &rays[3..1000], &enter));
    }
    assert!(OwnedRays::from(zipped).as_rays().iter().eq(rays));
    assert!(zipped.part(1001..1001).unwrap().is_empty() && zipped.part(0..1002).is_none());
    let short = Rays::zip(&origins, &directions[1..]).unwrap_err();
    assert!(short.to_string().contains("1001 rays but 1000 directions"), "{short}");
}

#[test]
fn a_filter_narrows_the_query_and_never_widens_it() {
    let scene = scene_of((1..=5).map(|z| Shape::from(square(z as f32)).with_layers(1 << z)));
    let (query, open) = (Query::new().with_t_min(1.5).with_t_max(4.5), RayFilter::new());
    let (filters, expected): (Vec<_>, Vec<&[f32]>) = [
        (open, &[2.0, 3.0, 4.0][..]),
        (open.with_t_min(-9.0).with_t_max(f32::INFINITY), &[2.0, 3.0, 4.0]),
        (open.with_t_min(3.0).with_t_max(3.0), &[3.0]),
        (open.with_mask(0b110110), &[2.0, 4.0]),
        (open.with_ignore(ShapeId::new(1)), &[3.0, 4.0]),
        (open.with_ignore(ShapeId::new(77)), &[2.0, 3.0, 4.0]),
        (open.with_t_min(4.0).with_t_max(2.0), &[]),
        (open.with_t_min(f32::NAN), &[]),
        (open.with_t_max(f32::NAN), &[]),
        (open.with_t_min(f32::INFINITY), &[]),
    ]
    .into_iter()
    .unzip();
    let rays = vec![Ray::new([0.0; 3], FORWARD); filters.len()];
    let rays = Rays::from(&rays).with_filters(&filters).unwrap();
    for caster in casters(Precision::Fast) {
        let lists = caster.all(&scene, &query, rays).unwrap();
        let found: Vec<Vec<f32>> =
            lists.iter().map(|hits| hits.iter().map(Hit::t).collect()).collect();
        assert_eq!(found, expected);
        assert_passes(verify::all(&scene, &query, rays, &lists));
    }
}

#[test]
fn every_query_of_every_source_is_verified_in_random_scenes() {
    for (seed, caster) in
        (0..4).flat_map(|seed| casters(Precision::Fast).into_iter().map(move |it| (seed, it)))
    {
        let mut random = Random::new(seed);
        let (scene, rays) = (random.scene(150), random.rays(3000));
        let segments: Vec<_> = rays.iter().map(|ray| [ray.origin(), ray.point_at(9.0)]).collect();
        let points: Vec<_> = rays.iter().map(|ray| ray.point_at(6.0)).collect();
        let (starts, headings): (Vec<_>, Vec<_>) =
            rays.iter().map(|ray| (ray.origin(), ray.direction())).unzip();
        let origins: Vec<_> = (points[..50].iter().zip(&rays))
            .map(|(&at, ray)| FanOrigin::at(at).with_normal(ray.origin()).unwrap())
            .collect();
        let directions = FanDirections::new(rays[..45].iter().map(Ray::direction)).unwrap();
        let filter = |_| {
            let narrowed = RayFilter::new()
                .with_t_min(2.0 * random.rng.f32())
                .with_mask(random.rng.u32(..) | 1);
            narrowed.with_t_max(20.0 * random.rng.f32()).with_ignore(random.id_in(&scene))
        };
        let (filters, judge): (Vec<_>, _) =
            ((0..3000).map(filter).collect(), Reference::new(&scene));
        let sources = [
            (&rays).into(),
            Rays::segments(&segments),
            Rays::probes(&points),
            Rays::fan(&origins, &directions).unwrap(),
            Rays::zip(&starts, &headings).unwrap(),
        ];
        for (source, mut rays) in (0..).zip(sources) {
            if (seed + source) % 2 == 0 {
                rays = rays.with_filters(&filters[..if source == 3 { 50 } else { 3000 }]).unwrap();
            }
            let query = random.query([Sort::Distance, Sort::Draw][seed as usize / 2]);
            let query = &query.with_per_shape(source % 3 == seed % 3);
            let (lists, counts) = (
                caster.all(&scene, query, rays).unwrap(),
                caster.count(&scene, query, rays).unwrap(),
            );
            let hits = rays
                .iter()
                .zip(lists.iter())
                .flat_map(|(ray, hits)| hits.iter().map(move |hit| (ray, hit)));
            let normals: Vec<_> =
                hits.map(|(ray, hit)| scene.normal_at(&ray, hit).unwrap()).collect();
            assert_passes(judge.all_with_normals(query, rays, &lists, &normals));
            assert_passes(judge.count(query, rays, &counts));
            let whole = (0..rays.len()).filter(|&ray| !lists.is_truncated(ray));
            assert!(whole.clone().all(|ray| lists[ray].len() == counts[ray] as usize));
            assert_passes(judge.any(query, rays, &caster.any(&scene, query, rays).unwrap()));
            let nearest = caster.nearest_with_normals(&scene, query, rays).unwrap();
            assert_passes(judge.nearest_with_normals(query, rays, &nearest));
            let query = &query.with_cull_back(false);
            assert_passes(judge.inside(query, rays, &caster.inside(&scene, query, rays).unwrap()));
        }
    }
}

#[test]
fn a_count_has_no_cap_and_the_first_two_of_a_long_list_are_flagged() {
    let stack = (1..=5000).rev().map(|z| z as f32);
    let corners = stack.clone().flat_map(|z| [[-4.0, -4.0, z], [9.0, -4.0, z], [-4.0, 9.0, z]]);
    let mesh = Mesh::new(corners, (0..5000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2])).unwrap();
    let rays = [0.0, 4997.5, 4998.5].map(|z| Ray::new([0.1, 0.2, z], FORWARD));
    let query = Query::new().with_max_hits(2);
    for scene in [
        scene_of(stack.clone().map(square)),
        scene_of(stack.clone().map(|z| Plane::from_raw([0.0, 0.0, -1.0], z))),
        scene_of([mesh.placed(Transform::IDENTITY)]),
    ] {
        for caster in casters(Precision::Fast) {
            assert_eq!(*caster.count(&scene, &query, &rays).unwrap(), [5000, 3, 2]);
            let lists = caster.all(&scene, &query, &rays).unwrap();
            assert_eq!(
                lists.hits().iter().map(Hit::t).collect::<Vec<_>>(),
                [1.0, 2.0, 0.5, 1.5, 0.5, 1.5]
            );
            assert_eq!([0, 1, 2].map(|ray| lists.is_truncated(ray)), [true, true, false]);
            // The planes come farthest first, and sorting so many takes more steps than a GPU allows.
            let long = caster.0.all(&scene, &query.with_max_hits(700), &rays[..1]).unwrap();
            assert!(long.run().unfinished_rays() == 0 || scene.bounds().is_none());
            assert_eq!((long[0].len(), long[0][699].t(), long.is_truncated(0)), (700, 700.0, true));
        }
    }
}

#[test]
fn points_under_edges_and_vertices_are_inside_just_once() {
    let (vertices, triangles) = closed_mesh(2000);
    let ball =
        scene_of([Mesh::new(vertices.clone(), triangles).unwrap().placed(Transform::IDENTITY)]);
    let under =
        |z: f32| vertices.iter().filter(|v| v[0].hypot(v[1]) < 0.7).map(move |v| [v[0], v[1], z]);
    let points: Vec<_> = under(0.0).chain(under(-3.0)).collect();
    for caster in casters(Precision::Fast) {
        let (query, rays) = (Query::new(), Rays::probes(&points));
        let (inside, counts) = (
            caster.inside(&ball, &query, rays).unwrap(),
            caster.count(&ball, &query, rays).unwrap(),
        );
        assert!(points.iter().zip(&inside).all(|(point, &inside)| inside == (point[2] == 0.0)));
        assert!(counts.iter().zip(&inside).all(|(count, &inside)| (count % 2 == 1) == inside));
        // No one triangle is certain, but the parity is.
        assert_eq!(
            verify::Reference::new(&ball).inside(&query, rays, &inside).agreed(),
            points.len()
        );
    }
}

#[test]
fn only_one_mesh_at_a_time_makes_an_inside() {
    let mut scene = scene_of([0.0, 1.5].map(|x| cube().placed(Transform::at([x, 0.0, 0.0]))));
    scene.add(Plane::from_raw(FORWARD, -5.0)).unwrap();
    scene.add(square(4.0)).unwrap();
    scene.add(cube().placed(Transform::at([9.0, 0.0, 0.0])).with_layers(2)).unwrap();
    let points = [
        [0.0; 3],
        [0.75, 0.0, 0.0],
        [0.0, 0.0, 2.0],
        [0.0, 0.0, 4.5],
        [9.0, 0.0, 0.0],
        [f32::NAN; 3],
    ];
    for caster in casters(Precision::Fast) {
        let inside = |query: Query| caster.inside(&scene, &query, Rays::probes(&points));
        assert_eq!(*inside(Query::new()).unwrap(), [true, true, false, false, true, false]);
        assert!(!inside(Query::new().with_mask(1)).unwrap()[4]);
        assert_refused(inside(Query::new().with_cull_back(true)), "cast", "cull_back");
    }
}

#[test]
fn each_shape_gives_the_first_of_the_hits_that_the_query_keeps() {
    let scene = scene_of([3.0, 3.5, 9.0].map(|z| cube().placed(Transform::at([0.0, 0.0, z]))));
    let (rays, query) = ([Ray::new([0.2, 0.3, 0.0], FORWARD)], Query::new().with_per_shape(true));
    for caster in casters(Precision::Fast) {
        for (query, expected, is_cut) in [
            (query, &[2.0, 2.5, 8.0][..], false),
            (query.with_t_min(2.2), &[2.5, 4.0, 8.0], false),
            (query.with_max_hits(2), &[2.0, 2.5], true),
            (query.with_max_hits(3), &[2.0, 2.5, 8.0], false),
        ] {
            let lists = caster.all(&scene, &query, &rays).unwrap();
            assert_eq!(lists[0].iter().map(Hit::t).collect::<Vec<_>>(), expected);
            assert_eq!(lists.is_truncated(0), is_cut);
            assert_eq!(*caster.count(&scene, &query, &rays).unwrap(), [3]);
        }
    }
}

#[test]
fn what_does_not_go_together_is_refused() {
    let (caster, ground) = (Caster::new().unwrap(), Plane::from_raw(FORWARD, 0.0));
    let rays = Rays::segments(&[[[0.0; 3], FORWARD]]);
    assert_refused(caster.cast_plane(&ground, rays), "cast", "rays");
    let filters = [RayFilter::new(); 2];
    let filtered = Rays::probes(&[[0.0; 3]; 2]).with_filters(&filters).unwrap();
    assert_refused(caster.cast_plane(&ground, filtered), "cast", "rays");
    assert_refused(caster.sum(&Scene::new(), &Query::new(), rays), "cast", "rays");
    assert!(matches!(
        rays.with_filters(&filters),
        Err(Error::LengthMismatch { rays: 1, found: 2, .. })
    ));
}

#[test]
fn a_range_is_the_t_of_the_nearest_hit() {
    for seed in 0..4 {
        let mut random = crate::random_scene::Random::new(seed);
        let (scene, rays, query) =
            (random.scene(60), random.rays(2000), random.query(Sort::Distance));
        for caster in crate::CASTERS.iter() {
            let ranges =
                crate::unaided::unaided(caster.0.cast(&scene, ask::Ranges(query), &rays)).unwrap();
            let t = |hit: &Hit| if hit.is_hit() { hit.t() } else { f32::INFINITY };
            assert_eq!(
                *ranges,
                Vec::from_iter(caster.nearest(&scene, &query, &rays).unwrap().iter().map(t))
            );
            crate::assert_passes(verify::Reference::new(&scene).check(
                ask::Ranges(query),
                &rays,
                &ranges,
            ));
            let drawn = ask::Ranges(query.with_sort(Sort::Draw));
            crate::assert_refused(caster.0.cast(&scene, drawn, &rays), "cast", "sort");
        }
    }
}

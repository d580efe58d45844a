use super::*;
use crate::job::{Any, Count, Inside, Nearest, QueryKind, Sums};
use crate::testing::{awkward, bumpy_ball, rods, rough_field};
use crate::{
    Camera, FanDirections, FanOrigin, Mesh, Plane, Ray, Rect, Shape, Sort, Sum, Transform,
};

pub(super) fn cluttered() -> Scene {
    let mut random = fastrand::Rng::with_seed(1);
    let (vertices, triangles) = bumpy_ball(1, 4, 5);
    let (ball, mut scene) = (Mesh::new(vertices, triangles).unwrap(), Scene::new());
    let mut last_rect = None;
    for index in 0..200 {
        let mut next = || 10.0 * random.f32() - 5.0;
        let place =
            Transform::at([next(), next(), next()]).with_rotation([next(), next(), next(), next()]);
        let rect = Shape::from(Rect::new([3.0, 2.0]).with_transform(place));
        let shape = match index % 50 {
            0 => Plane::from_raw([next(), next(), next()], next()).into(),
            1..4 => ball.placed(place),
            4 => rough_field(1).placed(place.with_scale([4.0; 3])),
            5..20 => rect.with_clip(last_rect),
            _ => rect,
        };
        let id = scene.add(shape.with_order(index % 3).with_layers(1 << (index % 4))).unwrap();
        last_rect = if index % 50 > 20 { Some(id) } else { last_rect };
    }
    scene
}

/// Every kind of query's answers.
#[derive(PartialEq)]
struct Answers(Vec<Hit>, Vec<bool>, HitLists, Vec<u32>, Vec<bool>, Vec<Sum>);

fn answers(cast: &SceneCast<'_>, rays: Rays<'_>) -> Answers {
    let (len, mut totals) = (rays.len(), Totals::default());
    let mut it = Answers(
        vec![Hit::MISS; len],
        vec![false; len],
        HitLists::new(),
        vec![0; len],
        vec![false; len],
        vec![],
    );
    Nearest::cast(cast, rays, &mut it.0).unwrap();
    Any::cast(cast, rays, &mut it.1).unwrap();
    cast.lists(rays, &mut it.2).unwrap();
    Count::cast(cast, rays, &mut it.3).unwrap();
    Inside::cast(cast, rays, &mut it.4).unwrap();
    Sums::cast(cast, rays, &mut totals).unwrap();
    it.5 = totals.sums;
    it
}

fn assert_as_one_by_one(scene: &Scene, query: &Query, rays: Rays<'_>) {
    let mut cast = SceneCast::new(scene, query, Method::OneByOne);
    let expected = answers(&cast, rays);
    let Answers(nearest, any, lists, counts, ..) = &expected;
    assert!(any.iter().filter(|&&hit| hit).count() > rays.len() / 5);
    for (ray, list) in lists.iter().enumerate() {
        // Only a near miss, which is on an edge, may come before the list.
        let (first, [u, v]) = (list.first().copied().unwrap_or_default(), nearest[ray].uv());
        let is_on_edge = u.min(v).min(1.0 - u - v) <= f32::EPSILON;
        assert!(
            first == nearest[ray]
                || is_on_edge && query.sort().compare(&nearest[ray], &first).is_lt()
        );
        assert_eq!((list.len(), any[ray]), (query.kept(counts[ray] as usize), counts[ray] > 0));
        assert_eq!(lists.is_truncated(ray), list.len() < counts[ray] as usize);
    }
    for level in crate::cpu::levels() {
        (cast.method, cast.level) = (Method::Simd, level);
        assert!(answers(&cast, rays) == expected, "{level:?}, {query:?}");
    }
}

#[test]
fn packets_and_sorted_rays_give_the_hits_of_single_rays_at_every_simd_level() {
    let camera = Camera::unity([0.0, 0.0, 67.0, 41.0]).position([0.0, 0.0, -9.0]).far(12.0);
    let (scene, camera, mut random) =
        (cluttered(), camera.build().unwrap(), fastrand::Rng::with_seed(2));
    let mut points: Vec<[f32; 2]> = awkward(3, 500);
    let enough_to_sort = 2 * rayon::current_num_threads() * tiles::FEWEST_POINTS;
    points.extend((0..enough_to_sort).map(|_| [70.0 * random.f32(), 41.0 * random.f32()]));
    let filters: Vec<RayFilter> = (0..points.len())
        .map(|_| RayFilter {
            t_min: 4.0 * random.f32(),
            t_max: 20.0 * random.f32(),
            mask: random.u32(1..16),
            ignore: random.u32(..200),
        })
        .collect();
    let mut next = || 9.0 * random.f32() - 4.5;
    let scattered: Vec<Ray> = (0..2500).map(|_| bytemuck::cast([0; 6].map(|_| next()))).collect();
    let probes: Vec<[f32; 3]> = points.iter().map(|_| [next(), next(), next()]).collect();
    let directions =
        FanDirections::weighted((0..70).map(|_| ([next(), 9.0, next()], next()))).unwrap();
    let origins: Vec<_> =
        (0..enough_to_sort / 69).map(|_| FanOrigin::at([next(), -4.0, next()])).collect();
    let narrow =
        Query::new().with_mask(0b1011).with_cull_back(true).with_t_min(0.5).with_t_max(10.0);
    let by_order = Query::new().with_sort(Sort::Draw);

    for rays in [
        Rays::points(&camera, &points).with_filters(&filters).unwrap(),
        Rays::pixels(&camera).unwrap(),
        (&scattered).into(),
        Rays::zip(&probes[..2499], &probes[1..2500]).unwrap(),
        Rays::probes(&probes).with_filters(&filters).unwrap(),
        Rays::segments(bytemuck::cast_slice(&scattered)),
        Rays::fan(&origins, &directions).unwrap().with_filters(&filters[..origins.len()]).unwrap(),
    ] {
        for query in
            [Query::new(), by_order.with_per_shape(true).with_max_hits(3), narrow.with_max_hits(2)]
        {
            assert_as_one_by_one(&scene, &query, rays);
        }
    }
}

#[test]
fn packets_in_a_mesh_count_once_through_every_vertex() {
    let (vertices, triangles) = bumpy_ball(1, 40, 40);
    let mut scene = Scene::new();
    scene.add(Mesh::new(vertices.clone(), triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
    // Sixteen of each, so that they go as a packet.
    let rays: Vec<Ray> =
        vertices.iter().flat_map(|&to| [Ray::from_raw([0.0; 3], to); 16]).collect();
    for level in crate::cpu::levels() {
        let cast = SceneCast { level, ..SceneCast::new(&scene, &Query::new(), Method::Simd) };
        let Answers(.., counts, inside, _) = answers(&cast, (&rays).into());
        assert!(counts.iter().all(|&count| count == 1) && inside.iter().all(|&it| it), "{level:?}");
    }
}

#[test]
fn a_split_tree_gives_the_first_hit_of_the_whole_tree_even_among_twins() {
    let (vertices, triangles) = rods(1, 80);
    let mesh = Mesh::new(vertices.clone(), [&triangles[..], &triangles[..99]].concat()).unwrap();
    assert_ne!(mesh.listed().tree.split_root, 0);
    let camera = Camera::unity([0.0, 0.0, 35.0, 30.0]).position([0.0, 0.0, -3.0]).build().unwrap();
    let mut rays: Vec<Ray> = awkward(1, 200);
    rays.extend(vertices.iter().map(|&to| Ray::from_raw([0.0; 3], to)));
    rays.extend(vertices.iter().map(|&[x, y, _]| Ray::from_raw([x, y, -9.0], [0.0, 0.0, 1.0])));
    let mut scene = Scene::new();
    // A lone mesh takes a way of its own.
    for place in [Transform::IDENTITY, Transform::at([1.0, 0.0, 0.0]).with_scale([-1.0, 1.0, 2.0])]
    {
        scene.add(mesh.placed(place)).unwrap();
        for query in
            [Query::new(), Query::new().with_per_shape(true).with_cull_back(true).with_t_min(0.5)]
        {
            assert_as_one_by_one(&scene, &query, (&rays).into());
            assert_as_one_by_one(&scene, &query, Rays::pixels(&camera).unwrap());
        }
    }
}

#[test]
fn rays_from_faces_edges_and_vertices_give_the_hits_of_single_rays() {
    let ((vertices, triangles), mut random) = (bumpy_ball(1, 9, 9), fastrand::Rng::with_seed(1));
    let mesh = Mesh::new(vertices, triangles).unwrap();
    let askew = Transform::at([70.0, -20.0, 5.0]).with_rotation([0.1, 0.2, 0.3, 0.9]);
    for place in [Transform::IDENTITY, askew] {
        let (mut scene, to_world) = (Scene::new(), place.local_to_world());
        scene.add(mesh.placed(place)).unwrap();
        let mut point = |_| {
            let [a, b, c] = mesh.corners(random.u32(..mesh.triangles().len() as u32)).unwrap();
            let [u, v] = [(); 2].map(|()| f64::from(random.u8(..4)) / 6.0);
            let blend = |i: usize| {
                (1.0 - u - v) * f64::from(a[i]) + u * f64::from(b[i]) + v * f64::from(c[i])
            };
            to_world([0, 1, 2].map(blend)).map(|it| it as f32)
        };
        let points: Vec<[f32; 3]> = (0..4000).map(&mut point).collect();
        let origins: Vec<_> = points[..100].iter().map(|&it| FanOrigin::at(it)).collect();
        let directions = FanDirections::new(mesh.vertices().iter().copied()).unwrap();
        for rays in [
            Rays::segments(bytemuck::cast_slice(&points)),
            Rays::fan(&origins, &directions).unwrap(),
        ] {
            // Few segments across a ball hit it between their ends, so a second one is in their way.
            scene.add(mesh.placed(place.with_scale([0.7; 3]))).unwrap();
            assert_as_one_by_one(&scene, &Query::new(), rays);
        }
    }
}

#[test]
fn tiles_of_pixels_cover_any_part_of_any_image() {
    let (scene, mut random) = (cluttered(), fastrand::Rng::with_seed(1));
    for [columns, rows] in [[7, 30], [8, 8], [9, 21], [33, 17], [70, 4]] {
        let camera =
            Camera::unity([3.0, 5.0, columns as f32, rows as f32]).position([0.0, 0.0, -5.0]);
        let (camera, len) = (camera.build().unwrap(), columns * rows);
        let filters: Vec<_> =
            (0..len).map(|_| RayFilter { mask: random.u32(1..16), ..RayFilter::new() }).collect();
        let pixels = Rays::pixels(&camera).unwrap().with_filters(&filters).unwrap();
        for range in [0..len, 5..len, columns - 1..len - 3] {
            assert_as_one_by_one(&scene, &Query::new(), pixels.slice(range));
        }
    }
}

#[test]
fn a_packet_whose_rays_differ_in_their_main_axis_keeps_their_hits_apart() {
    // The second ray would hit if it took the corners in the first one's order of axes. The far
    // triangle makes the scene large enough for both to go as a packet.
    let corners = [[0.8, 0.6, 1.0], [1.0, 0.6, 1.0], [0.9, 1.0, 1.0], [-9.0; 3]];
    let mut scene = Scene::new();
    scene
        .add(Mesh::new(corners, [[0, 1, 2], [3, 3, 3]]).unwrap().placed(Transform::IDENTITY))
        .unwrap();
    let rays = [[0.9, 0.7, 1.0], [1.0, 0.9, 0.7]].map(|to| Ray::from_raw([0.0; 3], to)).repeat(32);
    for level in crate::cpu::levels() {
        let cast = SceneCast { level, ..SceneCast::new(&scene, &Query::new(), Method::Simd) };
        assert_eq!(answers(&cast, (&rays).into()).1, [true, false].repeat(32), "{level:?}");
    }
}

#[test]
fn wide_views_from_inside_a_mesh_give_the_hits_of_single_rays() {
    let ((vertices, triangles), mut scene) = (rods(2, 80), Scene::new());
    scene.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY)).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let view = Camera::unity([0.0, 0.0, 48.0, 48.0]).fov_degrees(100.0);
        let camera = view.rotation([(); 4].map(|()| random.f32() - 0.5)).build().unwrap();
        assert_as_one_by_one(&scene, &Query::new(), Rays::pixels(&camera).unwrap());
    }
}

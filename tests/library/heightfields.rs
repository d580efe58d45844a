//! A heightfield is exactly its mesh.

use fastrand::Rng;
use planecast::ask::*;
use planecast::verify::Reference;
use planecast::*;

use crate::random_scene::Random;
use crate::solids::scene_of;
use crate::{CASTERS, assert_passes, assert_refused};

const DOWN: [f32; 3] = [0.0, 0.0, -1.0];

/// About 8 units wide, with a share of its samples missing.
fn hills(
    random: &mut Rng,
    [rows, columns]: [usize; 2],
    holes: f32,
    signs: [f32; 2],
) -> Heightfield {
    let mut height = |at: usize| {
        let [x, y] =
            [(at % columns, columns), (at / columns, rows)].map(|(a, b)| a as f32 / b as f32);
        let height = (7.0 * x).sin() * (5.0 * y).cos() + 0.2 * random.f32();
        if random.f32() < holes { f32::NAN } else { height }
    };
    let heights = Vec::from_iter((0..rows * columns).map(&mut height));
    let spacing = [signs[0] * 8.0 / columns as f32, signs[1] * 8.0 / rows as f32];
    Heightfield::new(heights, columns, spacing).unwrap()
}

/// The mesh that the manual describes, with the primitive of each of its triangles.
fn mesh_of(field: &Heightfield) -> (Mesh, Vec<u32>) {
    let (columns, [sx, sy]) = (field.columns(), field.spacing());
    let vertex =
        |i: usize, j: usize| [j as f32 * sx, i as f32 * sy, field.heights()[i * columns + j]];
    let (mut corners, mut primitives) = (Vec::new(), Vec::new());
    for (i, j) in (0..field.rows() - 1).flat_map(|i| (0..columns - 1).map(move |j| (i, j))) {
        let (first, far) = (vertex(i, j), vertex(i + 1, j + 1));
        for (half, [b, c]) in
            [[vertex(i, j + 1), far], [far, vertex(i + 1, j)]].into_iter().enumerate()
        {
            if !(first[2] + b[2] + c[2]).is_nan() {
                corners.extend(if sx * sy > 0.0 { [first, b, c] } else { [first, c, b] });
                primitives.push((2 * (i * (columns - 1) + j) + half) as u32);
            }
        }
    }
    let triangles = (0..primitives.len() as u32).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]);
    (Mesh::new(corners, triangles).unwrap(), primitives)
}

#[track_caller]
fn assert_alike(on_field: &[Hit], on_mesh: &[Hit], primitives: &[u32]) {
    assert_eq!(on_field.len(), on_mesh.len());
    for (own, other) in on_field.iter().zip(on_mesh) {
        let primitive =
            if other.is_hit() { primitives[other.primitive() as usize] } else { other.primitive() };
        assert_eq!(
            (own.shape(), own.primitive(), own.t(), own.uv(), own.is_front()),
            (other.shape(), primitive, other.t(), other.uv(), other.is_front())
        );
    }
}

#[test]
fn every_question_has_the_answers_of_the_mesh() {
    let cases = [
        ([2, 2], 0.0, [1.0, 1.0]),
        ([33, 47], 0.0, [1.0, -1.0]),
        ([40, 29], 0.1, [1.0, 1.0]),
        ([3, 200], 0.02, [-1.0, -1.0]),
        ([150, 2], 0.0, [-1.0, 1.0]),
    ];
    for (seed, (size, holes, signs)) in (0..).zip(cases) {
        let mut random = Random::new(seed);
        let field = hills(&mut random.rng, size, holes, signs);
        let (mesh, primitives) = mesh_of(&field);
        let centred = Transform::at([-4.0 * signs[0], -4.0 * signs[1], 0.0]);
        let at = if seed % 2 == 0 { centred } else { random.transform().with_position([0.0; 3]) };
        let [own, other] = [field.placed(at), mesh.placed(at)].map(|it| scene_of([it]));
        assert_eq!(own.bounds(), other.bounds());
        let (rays, points) = (random.rays(2000), random.points(300));
        let points = Positions(&points);
        for caster in CASTERS.iter() {
            let hits = caster.verified(&own, Nearest::new(), &rays);
            assert!(hits.iter().filter(|it| it.is_hit()).count() > 50);
            let expected = caster.verified(&other, Nearest::new(), &rays);
            assert_alike(&hits, &expected, &primitives);
            for ((ray, hit), expected) in rays.iter().zip(&hits).zip(&expected) {
                assert_eq!(own.point_at(ray, hit), other.point_at(ray, expected));
                assert_eq!(own.normal_at(ray, hit), other.normal_at(ray, expected));
            }

            let [a, b] = [&own, &other].map(|it| caster.verified(it, All::new(), &rays));
            assert_alike(a.hits(), b.hits(), &primitives);
            let [a, b] = [&own, &other].map(|it| caster.verified(it, Any::new(), &rays));
            assert_eq!(a, b);
            let [a, b] = [&own, &other].map(|it| caster.verified(it, Count::new(), &rays));
            assert_eq!(a, b);
            let sphere = Nearest(Query::new().with_radius(0.3));
            let [a, b] = [&own, &other].map(|it| caster.verified(it, sphere, &rays[..300]));
            assert!(a.iter().zip(b).all(|(a, b)| (a.t() - b.t()).abs() < 1e-4));
            let [a, b] = [&own, &other].map(|it| caster.verified(it, Closest::new(), points));
            assert!(a.iter().zip(b).all(|(a, b)| (a.t() - b.t()).abs() < 1e-5));
            let [a, b] =
                [&own, &other].map(|it| caster.verified(it, Overlaps::within(2.0), points));
            assert_eq!(a.hits().len(), b.hits().len());
            caster.verified(&own, SignedDistances::new(), points);
        }
    }
}

#[test]
fn no_ray_slips_through_a_vertex_or_an_edge() {
    let field = hills(&mut Rng::with_seed(1), [21, 30], 0.0, [1.0, -1.0]);
    let scene = scene_of([field.placed(Transform::IDENTITY)]);
    let mut rays = Vec::new();
    for (i, j) in (1..19).flat_map(|i| (1..28).map(move |j| (i, j))) {
        let [a, b, c] = field.corners(2 * (i * 29 + j)).unwrap().map(glam::Vec3::from);
        for target in [a, a.midpoint(b), a.midpoint(c), b.midpoint(c)] {
            for way in [DOWN, [0.1, 0.1, -1.0], [-0.05, 0.1, 1.0]].map(glam::Vec3::from) {
                rays.push(Ray::from_raw(target - 50.0 * way, way));
            }
        }
    }
    for caster in CASTERS.iter() {
        assert!(caster.verified(&scene, Count::new(), &rays).iter().all(|&it| it == 1));
    }
}

#[test]
fn a_ray_leaves_the_ground_that_it_starts_on() {
    let mut random = Rng::with_seed(2);
    let field = hills(&mut random, [30, 30], 0.05, [1.0, 1.0]);
    let (mesh, _) = mesh_of(&field);
    let [own, other] = [field.placed(Transform::IDENTITY), mesh.placed(Transform::IDENTITY)]
        .map(|it| scene_of([it]));
    let mut corner = || mesh.vertices()[random.usize(..mesh.vertices().len())];
    let segments = Vec::from_iter((0..3000).map(|_| [corner(), corner()]));
    let upwards =
        Vec::from_iter(segments.iter().map(|[start, _]| Ray::new(*start, [0.0, 0.0, 1.0])));
    for caster in CASTERS.iter() {
        assert!(!caster.verified(&own, Any::new(), &upwards).contains(&true));
        let [a, b] =
            [&own, &other].map(|it| caster.verified(it, Any::new(), Rays::segments(&segments)));
        assert!(a == b && a.contains(&false) && a.contains(&true));
    }
}

#[test]
fn large_fans_and_viewsheds_have_the_answers_of_the_mesh() {
    let mut random = Random::new(3);
    let field = hills(&mut random.rng, [97, 130], 0.01, [1.0, 1.0]);
    let (mesh, _) = mesh_of(&field);
    let [own, other] = [field.placed(Transform::IDENTITY), mesh.placed(Transform::IDENTITY)]
        .map(|it| scene_of([it]));
    let ground = Vec::from_iter(mesh.vertices().iter().step_by(17).copied());
    let origins = Vec::from_iter(ground.iter().step_by(40).copied().map(FanOrigin::at));
    let sky = FanDirections::new(random.rays(600).iter().map(Ray::direction)).unwrap();
    let eyes =
        [[1.0, 1.0, 1.5], [4.0, 4.0, 0.9], [7.0, 2.0, 3.0], [3.0, 9.0, 0.0], [5.0, 5.0, 2.0]];
    let sights =
        Vec::from_iter(eyes.iter().flat_map(|&eye| ground.iter().map(move |&it| [eye, it])));
    for caster in CASTERS.iter() {
        let fan = Rays::fan(&origins, &sky).unwrap();
        let [a, b] =
            [&own, &other].map(|it| caster.sum(it, &Query::new(), fan).unwrap().into_inner());
        assert_eq!(a, b);
        let [a, b] = [&own, &other]
            .map(|it| caster.any(it, &Query::new(), Rays::segments(&sights)).unwrap().into_inner());
        assert!(a == b && a.contains(&false) && a.contains(&true));
    }
}

#[test]
fn fields_and_meshes_share_a_scene_through_edits() {
    let mut random = Random::new(4);
    let mut scene = random.scene(40);
    let fields = [[9, 14], [20, 5]].map(|size| hills(&mut random.rng, size, 0.05, [1.0, 1.0]));
    let rays = random.rays(1500);
    let mut last = None;
    for round in 0..4 {
        let added = scene.add(fields[round % 2].placed(random.transform())).unwrap();
        if let Some(old) = last.replace(added).filter(|_| round > 1) {
            scene.remove(old).unwrap();
        }
        for caster in CASTERS.iter() {
            let hits = caster.verified(&scene, Nearest::new(), &rays);
            assert!(hits.iter().any(|it| it.shape() == Some(added)));
            caster.verified(&scene, Inside::new(), Positions(&random.points(100)));
        }
    }
}

#[test]
fn a_steep_valley_encloses_nothing_but_a_house_on_it_does() {
    let bowl = (0..81).map(|at| 0.3 * ((at % 9 - 4_i32).pow(2) + (at / 9 - 4_i32).pow(2)) as f32);
    let field = Heightfield::new(Vec::from_iter(bowl), 9, [1.0; 2]).unwrap();
    let house = Collider::Box { size: [1.0; 3] }.placed(Transform::at([4.0, 4.0, 0.5]));
    let grounds =
        [field.placed(Transform::IDENTITY), mesh_of(&field).0.placed(Transform::IDENTITY)];
    for (ground, caster) in
        grounds.iter().flat_map(|it| CASTERS.iter().map(move |caster| (it, caster)))
    {
        let scene = scene_of([ground.clone(), house.clone()]);
        let points = [[4.1, 4.2, 0.6], [4.1, 4.2, 1.3], [3.1, 4.2, 0.7]];
        assert_eq!(
            caster.verified(&scene, Inside::new(), Positions(&points)),
            [true, false, false]
        );
    }
}

#[test]
fn verify_sees_a_hit_in_a_hole_and_a_miss_beside_it() {
    let mut heights = [1.0; 400];
    let whole =
        scene_of([Heightfield::new(heights, 20, [1.0; 2]).unwrap().placed(Transform::IDENTITY)]);
    heights[13 * 20 + 7] = f32::NAN;
    let holed =
        scene_of([Heightfield::new(heights, 20, [1.0; 2]).unwrap().placed(Transform::IDENTITY)]);
    // Two cells touch the missing sample with only one of their triangles.
    let rays = [[7.2, 13.6], [6.8, 13.1], [6.2, 13.9], [7.9, 12.2]]
        .map(|[x, y]| Ray::new([x, y, 3.0], DOWN));
    let [on_whole, on_holed] =
        [&whole, &holed].map(|it| CASTERS[0].verified(it, Nearest::new(), &rays));
    assert_eq!(Vec::from_iter(on_holed.iter().map(Hit::is_hit)), [false, false, true, true]);
    let check = |scene, hits: &[Hit]| Reference::new(scene).check(Nearest::new(), &rays, hits);
    assert_passes(check(&holed, &on_holed));
    assert!(!check(&holed, &on_whole).passed() && !check(&whole, &on_holed).passed());

    let hit = on_whole[0];
    let shifted = Hit::new(ShapeId::new(0), hit.primitive(), hit.t() + 1e-4, hit.uv(), true);
    let misnamed = Hit::new(ShapeId::new(0), hit.primitive() ^ 1, hit.t(), hit.uv(), true);
    for wrong in [shifted, misnamed] {
        assert!(!check(&whole, &[&[wrong], &on_whole[1..]].concat()).passed());
    }
}

#[test]
fn a_field_may_be_all_holes_or_flattened() {
    let empty = Heightfield::new([f32::NAN; 30], 5, [1.0; 2]).unwrap();
    let slope = Heightfield::new([0.0, 1.0, f32::NAN, 2.0, 3.0, 4.0], 3, [1.0; 2]).unwrap();
    let level = Transform::IDENTITY.with_scale([1.0, 1.0, 0.0]);
    let scene = scene_of([empty.placed(Transform::IDENTITY), slope.placed(level)]);
    assert_eq!(scene.bounds(), Some([[0.0; 3], [2.0, 1.0, 0.0]]));
    let rays = [[0.7, 0.2], [1.7, 0.2], [1.2, 0.7]].map(|[x, y]| Ray::new([x, y, 5.0], DOWN));
    for caster in CASTERS.iter() {
        assert_eq!(caster.verified(&scene, Ranges::new(), &rays), [5.0, f32::INFINITY, 5.0]);
    }
}

#[test]
fn a_bad_field_is_refused() {
    for (len, columns) in [(5, 5), (5, 1), (0, 0), (7, 3), (2 << 21, 2)] {
        assert_refused(
            Heightfield::new(vec![0.0; len], columns, [1.0; 2]),
            "heightfield",
            "heights",
        );
    }
    for height in [f32::INFINITY, f32::MIN] {
        assert_refused(Heightfield::new([height; 4], 2, [1.0; 2]), "heightfield", "heights");
    }
    for step in [0.0, f32::NAN, f32::INFINITY, 1e37] {
        assert_refused(Heightfield::new([0.0; 4], 2, [1.0, step]), "heightfield", "spacing");
    }
    let (field, mut scene) = (Heightfield::new([0.0; 4], 2, [1.0; 2]).unwrap(), Scene::new());
    let folded = Transform::IDENTITY.with_scale([0.0, 1.0, 1.0]);
    assert_refused(scene.add(field.placed(folded)), "shape 0", "transform");
    let id = scene.add(field.placed(Transform::IDENTITY)).unwrap();
    assert_refused(scene.set_vertices(id, [[0.0; 3]; 4]), "shape 0", "vertices");
}

#[test]
fn a_field_takes_under_six_bytes_a_cell() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for [rows, columns] in [[512, 512], [513, 513], [100, 3000]] {
        let (mut world, cells) = (World::new(), (rows - 1) * (columns - 1));
        let build = || {
            let field = world.build_heightfield([rows, columns], [1.0; 2], |i, j| (i ^ j) as f64);
            world.add(WorldGeometry::Mesh(field.unwrap())).unwrap();
        };
        let peak = pool.install(|| allocation_counter::measure(build)).bytes_max;
        assert!((5 * cells..6 * cells).contains(&(peak as usize)), "{peak} for {cells}");
    }
}

/// The software drivers' bindings are as small as wgpu's default.
#[test]
fn a_field_of_4096_samples_a_side_fits_a_device() {
    let heights = Vec::from_iter((0..1 << 24).map(|at| (at % 4096 + at / 4096) as f32 / 8.0));
    let field = Heightfield::new(heights, 4096, [1.0; 2]).unwrap();
    assert!(field.bytes() < 128 << 20);
    let scene = scene_of([field.placed(Transform::IDENTITY)]);
    let ray = [Ray::new([4094.75, 4094.25, 2000.0], DOWN)];
    for caster in CASTERS.iter() {
        let hit = caster.nearest(&scene, &Query::new(), &ray).unwrap()[0];
        assert_eq!((hit.t(), hit.primitive()), (976.375, 2 * 4095 * 4095 - 2));
    }
}

#[test]
fn long_rows_of_sights_are_answered_in_their_order() {
    let field = hills(&mut Rng::with_seed(5), [60, 60], 0.0, [1.0; 2]);
    let (scene, width) = (scene_of([field.placed(Transform::IDENTITY)]), (1 << 20) + 77);
    let target = |at: usize| [(at % 1000) as f32 / 130.0, (at / 1000) as f32 / 140.0, 0.7];
    let row = |eye: [f32; 3]| (0..width).map(move |at| [eye, target(at)]);
    let sights = Vec::from_iter(row([1.0, 1.0, 1.4]).chain(row([6.0, 3.0, 2.0])));
    let any = |sights| {
        CASTERS[0].any(&scene, &Query::new(), Rays::segments(sights)).unwrap().into_inner()
    };
    let sample = Vec::from_iter(sights.iter().step_by(997).copied());
    let expected = any(&sample);
    assert!(expected.contains(&true) && expected.contains(&false));
    assert!(any(&sights).into_iter().step_by(997).eq(expected));
}

#[test]
fn a_field_on_the_map_keeps_its_millimetres() {
    let (mut world, corner) = (World::new(), [431_250.37, 5_412_780.81, 0.0]);
    let height = |_: usize, column: usize| 6_371_000.0 + 0.001 * column as f64;
    let field = world.build_heightfield([50, 60], [0.1, -0.1], height).unwrap();
    let id = world.add(WorldShape::new(field, Placement::at(corner))).unwrap();
    let start = [corner[0] + 1.234, corner[1] - 2.05, 6_371_100.0];
    for caster in CASTERS.iter() {
        let rays = WorldRays::new([start], [DOWN]).unwrap();
        let hits = world.cast(&caster.0, Nearest::new(), rays).unwrap();
        assert_eq!(hits.hits()[0].primitive(), 2 * (20 * 59 + 12) + 1);
        assert!((hits.point(0).unwrap()[2] - 6_371_000.012_34).abs() < 1e-5);
    }
    let (vertices, triangles) = world.placed_mesh(id).unwrap();
    assert_eq!((vertices.len(), triangles[0]), (3000, [0, 61, 1]));
    let [low, high] = world.bounds().unwrap();
    assert!((high[2] - low[2] - 0.059).abs() < 1e-6 && (high[1] - corner[1]).abs() < 1e-6);
}

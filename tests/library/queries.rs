use planecast::{
    Backend, Camera, Caster, Check, Error, Hit, Mesh, Plane, Precision, Query, Ray, Rays, Rect,
    Scene, Sort, Transform,
};

use super::brute_force::{Expected, all_hits};
use super::random_scene::Random;
use super::{Unaided, assert_near, assert_refused, casters};

fn agrees(hit: &Hit, expected: &Expected) -> bool {
    let near = |a: f32, b: f64| (f64::from(a) - b).abs() <= 1e-3 * b.abs().max(1.0);
    (hit.shape(), hit.primitive(), hit.is_front())
        == (Some(expected.shape), expected.primitive, expected.front)
        && near(hit.t(), expected.t)
        && (0..2).all(|i| near(hit.uv()[i], expected.uv[i]))
}

/// Runs all three queries on each caster. Returns the number of hits that were compared.
pub fn assert_matches_brute_force(
    casters: &[Unaided],
    scene: &Scene,
    query: &Query,
    rays: &[Ray],
) -> usize {
    let expected: Vec<_> =
        (0..rays.len()).filter_map(|i| Some((i, all_hits(scene, query, &rays[i]).ok()?))).collect();
    assert!(
        2 * expected.len() >= rays.len(),
        "only {} rays are clear of every edge",
        expected.len()
    );
    for caster in casters {
        let nearest = caster.nearest(scene, query, rays).unwrap();
        let any = caster.any(scene, query, rays).unwrap();
        let all = caster.all(scene, query, rays).unwrap();
        let on_gpu = if caster.0.adapter().is_some() { rays.len() } else { 0 };
        assert_eq!([nearest.run(), any.run(), all.run()].map(|run| run.gpu_rays()), [on_gpu; 3]);

        for (ray, hits) in expected.iter().map(|(ray, hits)| (*ray, hits)) {
            let kept = hits.len().min(query.max_hits().map_or(usize::MAX, |max| max as usize));
            let right = hits
                .first()
                .map_or(nearest[ray] == Hit::MISS, |first| agrees(&nearest[ray], first))
                && any[ray] != hits.is_empty()
                && (all[ray].len(), all.is_truncated(ray)) == (kept, kept < hits.len())
                && all[ray].iter().zip(hits).all(|(hit, expected)| agrees(hit, expected));
            assert!(
                right,
                "{:?}, {query:?}, {:?}\n{:?}\n{:?}\n{hits:?}",
                caster.0.adapter(),
                rays[ray],
                nearest[ray],
                &all[ray]
            );
        }
    }
    expected.iter().map(|(_, hits)| hits.len()).sum()
}

#[test]
fn every_query_and_sort_agrees_with_an_f64_brute_force() {
    let (casters, mut compared) = (casters(Precision::Fast), 0);
    for seed in 0..60 {
        let mut random = Random::new(seed);
        let scene = random.scene([0, 1, 4, 5, 30, 150][seed as usize % 6]);
        for sort in [Sort::Distance, Sort::Draw] {
            compared += assert_matches_brute_force(
                &casters,
                &scene,
                &random.query(sort),
                &random.rays(333),
            );
        }
    }
    assert!(compared > 20_000, "{compared}");
}

#[test]
fn a_ray_that_is_not_finite_or_has_no_direction_hits_nothing() {
    let scene = Random::new(1).scene(100);
    let mut rays = vec![Ray::from_raw([0.0; 3], [0.0, -0.0, 0.0])];
    for (index, value) in
        (0..6).flat_map(|index| [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|v| (index, v)))
    {
        let mut parts = [0.1, 0.2, 0.3, 0.6, 0.0, 0.8];
        parts[index] = value;
        rays.push(bytemuck::cast(parts));
    }
    for caster in casters(Precision::Fast) {
        assert_eq!(*caster.nearest(&scene, &Query::new(), &rays).unwrap(), [Hit::MISS; 19]);
        assert_eq!(*caster.any(&scene, &Query::new(), &rays).unwrap(), [false; 19]);
        assert_eq!(caster.all(&scene, &Query::new(), &rays).unwrap().hits(), []);
    }
}

#[test]
fn no_ray_falls_between_unrotated_rectangles_that_abut() {
    let mut scene = Scene::new();
    for (x, y) in (-8..8).flat_map(|x| (-8..8).map(move |y| (x as f32, y as f32))) {
        let place = Transform::at([3.0 * x, 3.0 * y, 7.3]).with_scale([3.0, -3.0, 1.0]);
        scene.add(Rect::new([1.0, 1.0]).with_pivot([0.0; 2]).with_transform(place)).unwrap();
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let at_a_corner = |_| {
        let [x, y] = [0; 2].map(|_| (3 * rng.i32(-6..7)) as f32);
        let origin = [rng.f32(), rng.f32(), -rng.f32()];
        Ray::new(origin, [x - origin[0], y - origin[1], 7.3 - origin[2]])
    };
    let rays: Vec<Ray> = (0..5000).map(at_a_corner).collect();
    for caster in casters(Precision::Fast) {
        assert!(
            caster.all(&scene, &Query::new(), &rays).unwrap().iter().all(|hits| hits.len() == 1)
        );
    }
}

#[test]
fn shapes_with_no_area_are_never_hit() {
    let square = Rect::new([2.0, 2.0]);
    let triangle =
        Mesh::new([[-1.0, -1.0, 0.0], [2.0, -1.0, 0.0], [0.0, 2.0, 0.0]], [[0, 1, 2]]).unwrap();
    let mut scene = Scene::new();
    let nothing = scene.add(Rect::new([0.0, 2.0]).with_padding([-1.0; 4])).unwrap();
    for shape in [
        Rect::new([-2.0, -2.0]).into(),
        square.with_padding([3.0; 4]).into(),
        square.with_transform(Transform::IDENTITY.with_scale([0.0, 1.0, 1.0])).into(),
        planecast::Shape::from(square).with_clip(nothing),
        triangle.placed(Transform::IDENTITY.with_scale([1.0, 0.0, 1.0])),
        Mesh::new(triangle.vertices().to_vec(), [[0, 1, 1]]).unwrap().placed(Transform::IDENTITY),
        Mesh::new([[0.0; 3]], []).unwrap().placed(Transform::IDENTITY),
        Plane::default().into(),
    ] {
        scene.add(shape).unwrap();
    }
    for caster in casters(Precision::Fast) {
        let lists = caster.all(
            &scene,
            &Query::new(),
            Rays::points(&Camera::overlay(), &[[0.0, 0.0], [0.5, -1.0]]),
        );
        assert_eq!(lists.unwrap().hits(), []);
    }
}

#[test]
fn a_mirrored_mesh_keeps_its_front_and_its_normal_outwards() {
    let slope =
        Mesh::new([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], [[0, 1, 2]]).unwrap();
    let mut scene = Scene::new();
    scene.add(slope.placed(Transform::IDENTITY.with_scale([-2.0, 1.0, 1.0]))).unwrap();
    let ray = Ray::new([-0.5, 0.5, 5.0], [0.0, 0.0, -1.0]);
    for caster in casters(Precision::Fast) {
        let hit = caster.nearest(&scene, &Query::new().with_cull_back(true), &[ray]).unwrap()[0];
        assert_near(ray.point_at(hit.t()), [-0.5, 0.5, 0.25]);
        assert_near(hit.uv(), [0.5, 0.25]);
        assert_near(scene.normal(&hit).unwrap(), [-1.0 / 3.0, 2.0 / 3.0, 2.0 / 3.0]);
    }
    assert_eq!(scene.normal(&Hit::MISS), None);
}

#[test]
fn bad_queries_and_lengths_are_refused_and_empty_batches_are_not() {
    let (scene, rays, query) = (Scene::new(), [Ray::default(); 3], Query::new());
    for caster in casters(Precision::Fast) {
        for (query, field) in [
            (query.with_t_min(-1.0), "t_min"),
            (query.with_t_min(f32::NAN), "t_min"),
            (query.with_t_max(f32::NAN), "t_max"),
            (query.with_t_min(2.0).with_t_max(1.0), "t_max"),
            (query.with_max_hits(0), "max_hits"),
        ] {
            assert_refused(caster.all(&scene, &query, &rays), "query", field);
        }
        let planes = [Plane::default(); 2];
        assert!(matches!(
            caster.cast_plane(&planes, &rays),
            Err(Error::LengthMismatch { rays: 3, found: 2, .. })
        ));
        assert!(matches!(
            caster.0.cast_plane_into(&planes[0], &rays, &mut [0.0]),
            Err(Error::LengthMismatch { found: 1, .. })
        ));
        assert!(caster.cast_plane(&planes[0], &rays[..0]).unwrap().is_empty());
        assert!(caster.all(&scene, &query, &rays[..0]).unwrap().is_empty());
    }
}

#[test]
fn auto_never_takes_a_software_adapter() {
    assert!(Caster::new().unwrap().adapter().is_none_or(|adapter| !adapter.is_software()));
}

#[test]
fn a_check_judges_all_rays_or_a_sample_against_the_scene_as_it_is_now() {
    let backend = if cfg!(feature = "gpu") { Backend::Gpu } else { Backend::Cpu };
    let (mut random, camera) =
        (Random::new(3), Camera::unity([0.0, 0.0, 40.0, 25.0]).position([0.0, 0.0, -9.0]));
    let (mut scene, camera, query) =
        (random.scene(40), camera.build().unwrap(), Query::new().with_max_hits(3));
    let rays = Rays::pixels(&camera).unwrap();
    for (check, judged) in [(Check::Full, 1000), (Check::Sampled(70), 70)] {
        let caster = Unaided(Caster::builder().backend(backend).check(check).build().unwrap());
        for _ in 0..2 {
            let runs = [
                caster.nearest(&scene, &query, rays).unwrap().run().clone(),
                caster.any(&scene, &query, rays).unwrap().run().clone(),
                caster.all(&scene, &query, rays).unwrap().run().clone(),
            ];
            for report in runs.iter().map(|run| run.report().unwrap()) {
                assert!(
                    report.passed() && report.is_conclusive() && report.rays() == judged,
                    "{report}"
                );
            }
            scene.add(Plane::from_raw([0.0, 0.0, 1.0], 5.0 + 0.05 * scene.len() as f32)).unwrap();
        }
    }
}

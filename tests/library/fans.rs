//! Every origin with every direction, and their sums.

use crate::assert_passes;
use planecast::*;

use crate::random_scene::Random;
use crate::{assert_near, assert_refused, casters};

#[test]
fn a_normal_turns_the_directions_the_shortest_way_from_z() {
    let turned = |normal: [f32; 3], direction: [f32; 3]| {
        FanOrigin::at([0.0; 3]).with_normal(normal).unwrap().ray(direction).direction()
    };
    assert_near(turned([5.0, 0.0, 0.0], [0.0, 0.6, 0.8]), [0.8, 0.6, 0.0]);
    assert_near(turned([5.0, 0.0, 0.0], [1.0, 0.0, 0.0]), [0.0, 0.0, -1.0]);
    assert_near(turned([0.0, 0.0, -1e-30], [0.48, 0.6, 0.64]), [0.48, -0.6, -0.64]);
    assert_near(turned([1e-20, 0.0, -1.0], [0.48, 0.6, 0.64]), [-0.48, 0.6, -0.64]);
    let quarter = FanOrigin::at([0.0; 3]).with_rotation([0.0, 0.0, 3.0, 3.0]).unwrap();
    assert_near(quarter.ray([1.0, 0.0, 0.0]).direction(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_bad_fan_is_refused() {
    let origin = FanOrigin::at([0.0; 3]);
    assert_refused(origin.with_normal([0.0; 3]), "origin", "normal");
    assert_refused(origin.with_normal([f32::NAN; 3]), "origin", "normal");
    assert_refused(origin.with_rotation([0.0; 4]), "origin", "rotation");
    assert_refused(
        FanDirections::weighted([([1.0; 3], 1.0), ([1.0; 3], f32::NAN)]),
        "direction 1",
        "weight",
    );
    let (origins, directions) = ([origin; 2], FanDirections::new([[1.0; 3]; 3]).unwrap());
    let fan = Rays::fan(&origins, &directions).unwrap();
    assert_refused(fan.with_filters(&[RayFilter::new(); 6]), "fan", "filters");
}

fn random_fan(random: &mut Random, origins: usize, directions: usize) -> OwnedRays {
    let weight = |ray: &Ray| (ray.direction(), ray.origin()[0].powi(9));
    let directions = FanDirections::weighted(random.rays(directions).iter().map(weight)).unwrap();
    let origin = |ray: &Ray| FanOrigin::at(ray.point_at(4.0)).with_normal(ray.origin()).unwrap();
    OwnedRays::fan(random.rays(origins).iter().map(origin).collect(), &directions).unwrap()
}

#[test]
fn a_sum_counts_the_rays_that_any_finds_whatever_the_shape_of_the_fan() {
    let mut random = Random::new(5);
    let (scene, query) = (random.scene(60), Query::new().with_t_max(3.0));
    for (origins, width) in [(1, 1), (3, 20_001), (700, 33), (5000, 3), (0, 5), (4, 0)] {
        let fan = random_fan(&mut random, origins, width);
        for caster in casters(Precision::Fast) {
            let sums = caster.sum(&scene, &query, fan.as_rays()).unwrap();
            let any = caster.any(&scene, &query, fan.as_rays()).unwrap();
            let hits =
                |row: usize| any[row * width..][..width].iter().filter(|&&hit| hit).count() as u32;
            assert!(sums.iter().map(Sum::hits).eq((0..origins).map(hits)), "{origins} × {width}");
            let report = verify::Reference::new(&scene).sum(&query, fan.as_rays(), &sums);
            assert_passes(&report);
            assert_eq!(report.rays(), origins * width);
        }
    }
}

#[test]
fn a_sum_has_the_same_bits_on_any_threads_and_in_any_chunks() {
    let mut random = Random::new(6);
    let (scene, fan) = (random.scene(60), random_fan(&mut random, 40, 3000));
    for caster in casters(Precision::Fast) {
        let sum = |rays: Rays<'_>| caster.sum(&scene, &Query::new(), rays).unwrap().into_inner();
        let whole = sum(fan.as_rays());
        assert!(whole.iter().all(|sum| sum.hits() > 0 && sum.weight() != 0.0));
        assert_eq!(fan.as_rays().chunks(10_000).flat_map(sum).collect::<Vec<_>>(), whole);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
        assert_eq!(pool.install(|| sum(fan.as_rays())), whole);
    }
}

#[test]
fn a_fan_meets_a_plane() {
    let (fan, plane) =
        (random_fan(&mut Random::new(7), 30, 101), Plane::from_raw([0.3, 1.0, 0.2], 2.0));
    for precision in [Precision::Fast, Precision::Exact] {
        for caster in casters(precision) {
            let enter = caster.cast_plane(&plane, fan.as_rays()).unwrap();
            let check =
                if precision == Precision::Exact { verify::plane_exact } else { verify::plane };
            assert!(check(&plane, fan.as_rays(), &enter).agreed() > 2900);
            assert_passes(check(&plane, fan.as_rays(), &enter));
        }
    }
}

#[test]
fn a_sampled_check_of_sums_takes_whole_origins() {
    let mut random = Random::new(8);
    let (scene, fan) = (random.scene(20), random_fan(&mut random, 300, 50));
    let caster =
        Caster::builder().backend(Backend::Cpu).check(Check::Sampled(120)).build().unwrap();
    let sums = caster.sum(&scene, &Query::new(), fan.as_rays()).unwrap();
    assert!(
        sums.run().report().is_some_and(|report| report.passed()
            && report.is_conclusive()
            && report.rays() == 150)
    );
}

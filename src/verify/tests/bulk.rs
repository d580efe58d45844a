//! Faults planted in counts, inside tests, sums, normals, and rays that have ends or filters.

use fastrand::Rng;

use super::device::{Device, scatter};
use super::worlds::{World, aimed_rays, ball, cube, scene_of};
use crate::verify::{Reference, Report};
use crate::*;

fn cpu() -> Caster {
    Caster::builder().backend(Backend::Cpu).build().unwrap()
}

/// Every ray whose right answer is certain must be caught.
#[track_caller]
fn assert_caught(honest: Report, spoilt: Report, reason: &str) {
    assert!(honest.passed() && honest.is_conclusive(), "{honest}");
    assert!(spoilt.wrong() >= honest.agreed(), "{spoilt}");
    assert_eq!(spoilt.first_wrong()[0].reason(), reason);
}

#[track_caller]
fn assert_wrong(report: Report, reason: &str) {
    assert_eq!(report.first_wrong().first().map(|it| it.reason()), Some(reason), "{report}");
}

#[test]
fn a_count_that_is_one_off_or_an_inside_test_that_is_turned_round_is_caught() {
    let World { scene, random_rays: rays, .. } = &World::new(0);
    let judge = Reference::new(scene);
    for query in [Query::new(), Query::new().with_per_shape(true).with_t_max(9.0)] {
        let counts = cpu().count(scene, &query, rays).unwrap();
        for step in [1, 2, u32::MAX] {
            let spoilt: Vec<_> = counts.iter().map(|count| count.wrapping_add(step)).collect();
            assert_caught(
                judge.count(&query, rays, &counts),
                judge.count(&query, rays, &spoilt),
                "the count is wrong",
            );
        }
        let inside = cpu().inside(scene, &query, rays).unwrap();
        let spoilt: Vec<_> = inside.iter().map(|inside| !inside).collect();
        let reports = [&*inside, &spoilt].map(|inside| judge.inside(&query, rays, inside));
        assert_caught(reports[0].clone(), reports[1].clone(), "the point is on the other side");
    }
}

#[test]
fn a_range_that_is_a_little_off_or_is_that_of_a_later_hit_or_is_lost_is_caught() {
    let World { scene, random_rays, .. } = &World::new(0);
    let (judge, question) = (Reference::new(scene), ask::Ranges::new());
    let lists = cpu().all(scene, &question.0, random_rays).unwrap();
    let is_deep = |hits: &[Hit]| hits.len() > 1 && hits[hits.len() - 1].t() > 1.01 * hits[0].t();
    let (rays, last): (Vec<Ray>, Vec<f32>) = (random_rays.iter().zip(&lists))
        .filter(|(_, hits)| is_deep(hits))
        .map(|(ray, hits)| (*ray, hits[hits.len() - 1].t()))
        .unzip();
    let ranges = cpu().cast(scene, question, &rays).unwrap();
    let each = |spoil: fn(f32) -> f32| Vec::from_iter(ranges.iter().map(|&t| spoil(t)));
    for (spoilt, reason) in [
        (each(|t| t * 0.99), "no surface lies at that range"),
        (each(|_| f32::NAN), "no surface lies at that range"),
        (each(|_| f32::INFINITY), "a certain hit is skipped"),
        (last, "a certain hit is skipped"),
    ] {
        assert_caught(
            judge.check(question, &rays, &ranges),
            judge.check(question, &rays, &spoilt),
            reason,
        );
    }
}

#[test]
fn a_leak_or_a_double_count_at_any_edge_or_vertex_is_caught() {
    let mesh = ball(12, 16);
    let judge = Reference::new(&scene_of([mesh.placed(Transform::IDENTITY)]));
    let rays = aimed_rays(&mesh, &Transform::IDENTITY, [0.01, 0.02, 0.03]);
    let wrong = |count: u32| judge.count(&Query::new(), &rays, &vec![count; rays.len()]).wrong();
    assert_eq!([0, 1, 2].map(wrong), [rays.len(), 0, rays.len()]);
    assert!(wrong(3) > rays.len() * 9 / 10);
    assert_eq!(judge.inside(&Query::new(), &rays, &vec![false; rays.len()]).wrong(), rays.len());
}

#[test]
fn a_sum_with_a_ray_too_many_or_a_weight_one_step_off_is_caught() {
    let (scene, query) = (scene_of([cube().placed(Transform::IDENTITY)]), Query::new());
    let random = &mut Rng::with_seed(1);
    let directions =
        FanDirections::weighted((0..200).map(|i| (scatter(random, 1.0), 0.1 * i as f32)));
    let (origins, directions) =
        ([FanOrigin::at([0.0; 3]), FanOrigin::at([0.2, 0.1, 2.0])], directions.unwrap());
    let (fan, judge) = (Rays::fan(&origins, &directions).unwrap(), Reference::new(&scene));
    let sums = cpu().sum(&scene, &query, fan).unwrap();
    assert_eq!(judge.sum(&query, fan, &sums).agreed(), 400);
    let (hits, weight) = (sums[1].hits(), sums[1].weight());
    for (spoilt, reason) in [
        (Sum::new(hits + 1, weight), "its origin's number of hits is wrong"),
        (Sum::new(hits - 1, weight), "its origin's number of hits is wrong"),
        (Sum::new(hits, weight.next_up()), "its origin's weight is wrong"),
        (Sum::new(hits, f32::NAN), "its origin's weight is wrong"),
        (Sum::new(u32::MAX, 0.0), "its origin's sum is unfinished; cast it again on the CPU"),
    ] {
        let report = judge.sum(&query, fan, &[sums[0], spoilt]);
        assert_eq!(
            (report.agreed(), report.wrong(), report.first_wrong()[0].index()),
            (200, 200, 200)
        );
        assert_wrong(report, reason);
    }
    assert!(judge.sum(&query, fan, &sums[..1]).error().is_some());
}

#[test]
fn a_list_that_is_not_each_shapes_first_hit_is_caught() {
    let scene = scene_of([3.0, 9.0].map(|z| cube().placed(Transform::at([0.0, 0.0, z]))));
    let rays = [Ray::new([0.2, 0.3, 0.0], [0.0, 0.0, 1.0])];
    let every = cpu().all(&scene, &Query::new(), &rays).unwrap();
    let judge = |max_hits: u32, picks: &[usize], is_cut: bool| {
        let mut lists = HitLists::new();
        lists.push(&picks.iter().map(|&pick| every[0][pick]).collect::<Vec<_>>(), is_cut);
        verify::all(
            &scene,
            &Query::new().with_per_shape(true).with_max_hits(max_hits),
            &rays,
            &lists,
        )
    };
    assert_eq!((judge(9, &[0, 2], false).agreed(), judge(1, &[0], true).agreed()), (1, 1));
    assert_wrong(judge(9, &[0, 1, 2], false), "a shape is listed twice");
    assert_wrong(judge(9, &[1, 2], false), "a certain hit is skipped");
    assert_wrong(judge(9, &[0], false), "a certain hit is skipped");
    assert_wrong(judge(2, &[0, 2], true), "the list is flagged as truncated, but nothing was cut");
}

#[test]
fn a_normal_that_is_flipped_tilted_or_not_of_unit_length_is_caught() {
    let World { scene, random_rays: rays, .. } = &World::new(0);
    let (judge, query) = (Reference::new(scene), Query::new());
    let honest = cpu().nearest_with_normals(scene, &query, rays).unwrap();
    let faults: [fn([f32; 3]) -> [f32; 3]; 3] = [
        |[x, y, z]| [-x, -y, 1e-3 - z],
        |[x, y, z]| [x + 1e-4, y, z],
        |normal| normal.map(|it| 1.001 * it + 1e-9),
    ];
    for fault in faults {
        let spoilt: Vec<_> = honest.iter().map(|&(hit, normal)| (hit, fault(normal))).collect();
        let [honest, spoilt] =
            [&*honest, &spoilt].map(|it| judge.nearest_with_normals(&query, rays, it));
        assert_caught(honest, spoilt, "the normal is outside its error bound");
    }
}

#[test]
fn a_cast_that_forgets_a_segments_end_or_any_part_of_a_filter_is_caught() {
    let (scene, query) = (scene_of([cube().placed(Transform::at([0.0, 0.0, 3.0]))]), Query::new());
    let rays = [Ray::new([0.2, 0.3, 0.0], [0.0, 0.0, 1.0])];
    let (hits, open) = (cpu().nearest(&scene, &query, &rays).unwrap(), RayFilter::new());
    let judge = |rays: Rays<'_>| verify::nearest(&scene, &query, rays, &hits);
    let to = |z: f32| [[[0.2, 0.3, 0.0], [0.2, 0.3, z]]];
    assert_eq!(judge(Rays::segments(&to(2.001))).agreed(), 1);
    assert_wrong(judge(Rays::segments(&to(1.999))), "a certain miss is reported as a hit");
    for filter in [
        open.with_t_min(2.1),
        open.with_t_max(1.9),
        open.with_mask(0),
        open.with_ignore(hits[0].shape()),
    ] {
        assert_wrong(
            judge(Rays::from(&rays).with_filters(&[filter]).unwrap()),
            "a certain miss is reported as a hit",
        );
    }
}

#[test]
fn segments_and_fans_pass_however_a_device_rounds_their_rays() {
    let World { scene, random_rays, .. } = &World::new(2);
    let segments: Vec<_> =
        random_rays.iter().map(|ray| [ray.origin(), ray.point_at(7.3)]).collect();
    let origin = |ray: &Ray| FanOrigin::at(ray.origin()).with_normal(ray.direction()).unwrap();
    let origins: Vec<_> = random_rays[..40].iter().map(origin).collect();
    let directions = FanDirections::new(random_rays[..40].iter().map(Ray::direction)).unwrap();
    for rays in [Rays::segments(&segments), Rays::fan(&origins, &directions).unwrap()] {
        let mut device = Device::new(1);
        let made = (0..rays.len()).map(|index| device.ray(&rays, index));
        let (made, ends): (Vec<_>, Vec<_>) =
            made.map(|(ray, end)| (ray, RayFilter::new().with_t_max(end))).unzip();
        let lists = cpu()
            .all(scene, &Query::new(), Rays::from(&made).with_filters(&ends).unwrap())
            .unwrap();
        let report = verify::all(scene, &Query::new(), rays, &lists);
        assert!(report.passed() && report.agreed() > rays.len() * 9 / 10, "{report}");
    }
}

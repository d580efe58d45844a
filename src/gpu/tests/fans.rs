//! What a fan costs a device, and fans that do not fit it.

use super::assert_passes;
use super::{all, nearest, open, open_small, run, run_aided};
use crate::gpu::Gpu;
use crate::gpu::pace::Pace;
use crate::job::{Count, Exposure, QueryKind, Sums};
use crate::*;

/// Origins along x, each with directions around +z whose weights differ by many powers of two.
fn fan(origins: usize, directions: usize) -> OwnedRays {
    let direction = |i: usize| {
        ([(i % 17) as f32 - 8.3, (i % 13) as f32 - 6.2, 9.0], (-1.7f32).powi(i as i32 % 90 - 45))
    };
    let origins = (0..origins).map(|i| FanOrigin::at([0.01 * i as f32, 0.0, 0.0])).collect();
    OwnedRays::fan(origins, &FanDirections::weighted((0..directions).map(direction)).unwrap())
        .unwrap()
}

fn panels(len: usize) -> Scene {
    let mut scene = Scene::new();
    for z in 0..len {
        scene
            .add(Rect::new([1.0; 2]).with_transform(Transform::at([0.0, 0.0, 1.0 + z as f32])))
            .unwrap();
    }
    scene
}

fn sums(gpu: Option<&Gpu>, scene: &Scene, query: Query, fan: &OwnedRays) -> Vec<Sum> {
    run(gpu, Sums::of(scene, query), fan.as_rays()).sums
}

#[test]
fn the_bytes_of_a_sum_grow_with_origins_and_directions_and_not_with_rays() {
    for (origins, directions) in [(100, 100), (1000, 100), (100, 1000), (1000, 1000)] {
        let (gpu, fan) = (open(), fan(origins, directions));
        for _ in 0..2 {
            *gpu.pace() = Pace::unhindered();
            sums(Some(&gpu), &panels(9), Query::new(), &fan);
        }
        let recorder = gpu.recorder();
        assert_eq!(recorder.traffic, [96 * origins as u64 + 24; 2]);
        let tables: Vec<_> =
            recorder.directions.0.iter().map(|(_, buffer)| buffer.size()).collect();
        assert_eq!(tables, [20 * directions as u64]);
    }
}

#[test]
fn fans_that_take_many_chunks_are_answered_as_on_the_cpu() {
    let (gpu, scene, query) = (open_small(8192), panels(9), Query::new());
    for (origins, directions) in [(400, 7), (3, 400)] {
        let filters =
            (0..origins).map(|i| RayFilter::new().with_ignore(ShapeId::new(i % 2))).collect();
        let fan = fan(origins as usize, directions).with_filters(filters).unwrap();
        let rays = fan.as_rays();
        assert_eq!(sums(Some(&gpu), &scene, query, &fan), sums(None, &scene, query, &fan));
        assert_passes(verify::nearest(
            &scene,
            &query,
            rays,
            &nearest(Some(&gpu), &scene, query, rays),
        ));
        assert_passes(verify::all(&scene, &query, rays, &all(Some(&gpu), &scene, query, rays)));
    }
}

#[test]
fn an_origin_whose_rays_the_device_gives_up_on_is_summed_again() {
    let (mut scene, turned) =
        (panels(2), Transform::at([0.0, 0.0, 0.5]).with_rotation([0.0, 1.0, 0.0, 0.0]));
    for _ in 0..40_000 {
        scene.add(Rect::new([0.1; 2]).with_transform(turned)).unwrap();
    }
    let (gpu, query) = (open(), Query::new().with_cull_back(true));
    for fan in [fan(12, 230), fan(1, 700)] {
        let rays = fan.as_rays();
        let (found, on_cpu) = run_aided(Some(&gpu), Sums::of(&scene, query), rays);
        assert_eq!(found.sums, sums(None, &scene, query, &fan));
        assert!((1..=rays.len()).contains(&on_cpu));
        let counts = |gpu| run_aided(gpu, Count::of(&scene, Query::new()), rays).0;
        assert_eq!(counts(Some(&gpu)), counts(None));
    }
}

#[test]
fn an_origin_whose_rays_the_device_gives_up_on_is_exposed_again() {
    let (mut scene, small) = (Scene::new(), Rect::new([0.1; 2]));
    let clear = Shape::from(small.with_transform(Transform::at([0.0, 0.0, 0.5])));
    for index in 0..40_000 {
        scene.add(clear.clone().with_transmittance(if index == 9 { 0.5 } else { 1.0 })).unwrap();
    }
    let (fan, target) = (fan(12, 230), Exposure::of(&scene, Query::new()));
    let (found, on_cpu) = run_aided(Some(&open()), target, fan.as_rays());
    assert_eq!(found.sums, run(None, target, fan.as_rays()).sums);
    assert!((1..=fan.as_rays().len()).contains(&on_cpu));
}

#[test]
fn a_sum_meets_more_planes_than_one_pass_takes() {
    let mut scene = Scene::new();
    for z in (0..9000).rev() {
        scene.add(Plane::from_raw([0.0, 0.0, -1.0], 1.0 + z as f32)).unwrap();
    }
    let (fan, query) = (fan(2, 40), Query::new().with_t_max(1.2));
    let expected = sums(None, &scene, query, &fan);
    assert!((1..40).contains(&expected[0].hits()));
    assert_eq!(sums(Some(&open()), &scene, query, &fan), expected);
}

//! Sorted points, tiled pixels and packed lists change where work is done, and never an answer.

use super::scenes::{scene_of, strip};
use super::{all, any, nearest, open, open_small};
use crate::gpu::Gpu;
use crate::gpu::pace::Pace;
use crate::job::{Any, Job, QueryKind, Target};
use crate::kernel::Tally;
use crate::{Camera, Query, Rays, Scene};

/// One world unit a pixel, so that no arithmetic rounds.
fn camera(width: f32, height: f32) -> Camera {
    let camera = Camera::unity([0.0, 0.0, width, height]).position([width / 2.0, 0.0, -1.0]);
    camera.near(1.0).orthographic_size(height / 2.0).build().unwrap()
}

fn strips() -> Scene {
    scene_of((1..=40).map(|width| strip(width, 80 - width % 9)))
}

/// Has the device take any number of rays in its next submission.
fn hurry(gpu: &Gpu) {
    *gpu.pace() = Pace::unhindered();
}

#[test]
fn scattered_points_are_sorted_on_the_device_and_answered_in_their_own_order() {
    let (gpu, scene, camera) = (open(), strips(), camera(64.0, 4.0));
    let mut random = fastrand::Rng::with_seed(1);
    let mut points: Vec<[f32; 2]> =
        (0..20_001).map(|_| [66, 5].map(|side| f32::from(random.u8(..side)) - 0.5)).collect();
    points[..3].copy_from_slice(&[[f32::NAN, 2.5], [3.5, f32::INFINITY], [-1e30, 2.5]]);
    let (rays, query) = (Rays::points(&camera, &points), Query::new());

    hurry(&gpu);
    let job = Job { target: Target::Scene(&scene, query, Any::INFO), rays };
    let finished = gpu.wait(gpu.start(&[job]).unwrap()).unwrap();
    assert!(matches!(finished.tallies().next(), Some(Tally { sorted_points: 20_001, .. })));

    hurry(&gpu);
    assert!(nearest(Some(&gpu), &scene, query, rays) == nearest(None, &scene, query, rays));
    hurry(&gpu);
    assert!(any(Some(&gpu), &scene, query, rays) == any(None, &scene, query, rays));
    hurry(&gpu);
    assert!(all(Some(&gpu), &scene, query, rays) == all(None, &scene, query, rays));
}

#[test]
fn any_run_of_pixels_comes_back_in_row_order() {
    let gpu = open();
    let scene = scene_of((1..=40).map(|width| {
        let rect = crate::Rect::new([width as f32, 64.0]).with_pivot([0.0, 0.5]);
        rect.with_transform(crate::Transform::at([0.0, 0.0, width as f32])).into()
    }));
    for (width, run) in [(32, 0..1024), (32, 5..1000), (16, 31..490), (2, 1..64), (128, 100..4000)]
    {
        let camera = camera(width as f32, 32.0);
        let rays = Rays::pixels(&camera).unwrap().slice(run);
        assert!(
            nearest(Some(&gpu), &scene, Query::new(), rays)
                == nearest(None, &scene, Query::new(), rays)
        );
    }
}

#[test]
fn lists_are_whole_when_too_many_rays_lack_room_to_be_retried_together() {
    let (gpu, camera) = (open(), camera(64.0, 4.0));
    let scene = scene_of((0..600).map(|index| strip(if index < 40 { 50 } else { 1 }, index + 1)));
    let points: Vec<[f32; 2]> = (0..200).map(|i| [(i % 50) as f32 + 0.5, 2.5]).collect();
    let rays = Rays::points(&camera, &points);
    hurry(&gpu);
    let lists = all(Some(&gpu), &scene, Query::new(), rays);
    assert_eq!([0, 1].map(|ray| lists[ray].len()), [600, 40]);
    assert!(lists == all(None, &scene, Query::new(), rays));
}

#[test]
fn packed_lists_are_whole_whether_too_few_hits_were_expected_or_too_many() {
    let (scene, camera) = (strips(), camera(64.0, 4.0));
    let points: Vec<[f32; 2]> = (0..9001).map(|i| [(i % 61) as f32 + 0.5, 2.5]).collect();
    let rays = Rays::points(&camera, &points);
    for gpu in [open(), open_small(1 << 19)] {
        for (expected, query) in
            [(0.0, Query::new()), (3.0, Query::new().with_max_hits(5)), (50.0, Query::new())]
        {
            hurry(&gpu);
            gpu.pace().hits_per_ray = expected;
            assert!(all(Some(&gpu), &scene, query, rays) == all(None, &scene, query, rays));
            assert_ne!(gpu.pace().hits_per_ray, expected, "the lists were not packed");
        }
    }
}

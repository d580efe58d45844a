//! Each kind of cast, from each source of rays.

use planecast::{
    Camera, Hit, Plane, Precision, Query, Rays, Rect, Scene, Shape, Transform, verify,
};

use super::embed::wgpu::{self, BufferUsages};
use super::embed::{COUNT_UNFINISHED, DevicePlanes, DeviceRays};
use super::host::{BLANK, HIT, Host};
use crate::scenes::{met, octahedron, over, pile, rays_over, stairs, step};

fn wall(z: f32) -> Plane {
    Plane::from_raw([0.0, 0.0, -1.0], z)
}

/// `items` at byte 256, between blanks.
fn inset<T: bytemuck::Pod>(items: &[T]) -> Vec<u32> {
    [&[BLANK; 64], bytemuck::cast_slice(items), &[BLANK; 64]].concat()
}

#[test]
fn a_plane_batch_keeps_to_its_slices() {
    let host = Host::new();
    let mut raycaster = host.raycaster();
    let walls: Vec<_> = (0..7).map(|z| wall(z as f32)).collect();
    let (rays, walls) = (host.buffer(&inset(&rays_over(7))), host.buffer(&inset(&walls)));
    let rays = DeviceRays::buffer(rays.slice(256..256 + 7 * 24));
    for precision in [Precision::Fast, Precision::Exact] {
        for (planes, expected) in [
            (DevicePlanes::One(wall(-103.0)), [-3.0f32; 7]),
            (DevicePlanes::PerRay(walls.slice(256..)), std::array::from_fn(|z| 100.0 + z as f32)),
        ] {
            let (enter, mut encoder) = (host.blank(512 + 7 * 4), host.encoder());
            raycaster
                .cast_plane(&mut encoder, planes, precision, rays, enter.slice(256..))
                .unwrap();
            host.finish(encoder);
            assert_eq!(host.read::<u32>(&enter), inset(&expected), "{precision:?}");
        }
    }
}

#[test]
fn a_query_keeps_to_its_slices() {
    let host = Host::new();
    let (mut raycaster, scene, camera) =
        (host.raycaster(), host.upload(&stairs(2)), Camera::overlay());
    let rays = host.buffer(&inset(&rays_over(3)));
    let points = host.buffer(&inset(&[over(0), over(1), over(2)]));
    let tile = |i| Hit::new(planecast::ShapeId::new(i), 0, 100.0 + i as f32, [1.0, 2.0], true);
    for rays in [
        DeviceRays::buffer(rays.slice(256..256 + 3 * 24)),
        DeviceRays::points(&camera, points.slice(256..256 + 3 * 8)),
    ] {
        let (hits, mut encoder) = (host.blank(512 + 3 * HIT), host.encoder());
        raycaster.nearest(&mut encoder, &scene, &Query::new(), rays, hits.slice(256..)).unwrap();
        host.finish(encoder);
        assert_eq!(host.read::<u32>(&hits), inset(&[tile(0), tile(1), Hit::MISS]));
    }
}

#[test]
fn a_cameras_pixels_pass_verification() {
    let host = Host::new();
    let ground = Plane::from_raw([0.0, 1.0, 0.0], 3.0);
    let mut scene = stairs(2);
    scene.add(octahedron().placed(Transform::at([-4.3, 0.2, -5.0]))).unwrap();
    scene.add(ground).unwrap();
    let camera = Camera::unity([0.0, 0.0, 31.0, 16.0]).position([0.1, 1.0, -16.0]).build().unwrap();
    let (hits, enter) = (host.blank(31 * 16 * HIT), host.blank(31 * 16 * 4));

    let (mut raycaster, copy, mut encoder) =
        (host.raycaster(), host.upload(&scene), host.encoder());
    let pixels = DeviceRays::pixels(&camera).unwrap();
    raycaster.nearest(&mut encoder, &copy, &Query::new(), pixels, hits.slice(..)).unwrap();
    raycaster.cast_plane(&mut encoder, &ground, Precision::Fast, pixels, enter.slice(..)).unwrap();
    host.finish(encoder);

    let pixels = Rays::pixels(&camera).unwrap();
    let report = verify::plane(&ground, pixels, &host.read(&enter));
    assert!(report.passed() && report.is_conclusive(), "{report}");
    let hits = host.read::<Hit>(&hits);
    let report = verify::nearest(&scene, &Query::new(), pixels, &hits);
    assert!(report.passed() && report.is_conclusive(), "{report}");
    assert!(!hits.iter().any(Hit::is_unfinished));
    assert!(scene.iter().all(|(id, _)| hits.iter().any(|hit| hit.shape() == Some(id))));
}

#[test]
fn a_count_on_the_device_limits_the_rays() {
    let host = Host::new();
    let (mut raycaster, scene) = (host.raycaster(), host.upload(&stairs(8)));
    let rays = host.buffer(&rays_over(8));
    for capacity in [1, 7, 8] {
        for wanted in [0, 1, 4, 5, 8, 9, u32::MAX] {
            let (enter, hits) = (host.blank(8 * 4), host.blank(8 * HIT));
            // The count is written by an earlier command of the same encoder.
            let count =
                host.buffer_for(BufferUsages::COPY_SRC | BufferUsages::COPY_DST, &[3u32; 4]);
            let mut encoder = host.encoder();
            encoder.copy_buffer_to_buffer(&host.buffer(&[wanted]), 0, &count, 12, 4);
            let rays = DeviceRays::buffer(rays.slice(..24 * u64::from(capacity)));
            let rays = rays.with_count_from(&count, 12);
            raycaster
                .cast_plane(&mut encoder, &wall(5.0), Precision::Fast, rays, enter.slice(..))
                .unwrap();
            raycaster.nearest(&mut encoder, &scene, &Query::new(), rays, hits.slice(..)).unwrap();
            host.finish(encoder);

            let cast = |i| i < wanted.min(capacity);
            let expected: Vec<_> =
                (0..8).map(|i| if cast(i) { 105f32.to_bits() } else { BLANK }).collect();
            assert_eq!(host.read::<u32>(&enter), expected, "{wanted} of {capacity}");
            let shapes: Vec<_> = host.read::<[u32; 7]>(&hits).iter().map(|hit| hit[1]).collect();
            let expected: Vec<_> = (0..8).map(|i| if cast(i) { i } else { BLANK }).collect();
            assert_eq!(shapes, expected, "{wanted} of {capacity}");
        }
    }
}

/// More planes than one pass takes. Only the last is ahead of the rays.
fn many_planes() -> Scene {
    let mut scene = Scene::new();
    for i in (0..17_000).rev() {
        scene.add(wall(if i == 0 { 0.0 } else { -200.0 })).unwrap();
    }
    scene
}

#[test]
fn a_cast_may_overwrite_its_own_count() {
    let host = Host::new();
    let (rays, found) = (host.buffer(&rays_over(3)), host.buffer(&[2, BLANK, BLANK]));
    let rays = DeviceRays::buffer(rays.slice(..)).with_count_from(&found, 0);
    let (scene, mut encoder) = (host.upload(&many_planes()), host.encoder());
    host.raycaster().any(&mut encoder, &scene, &Query::new(), rays, found.slice(..)).unwrap();
    host.finish(encoder);
    assert_eq!(host.read::<u32>(&found), [1, 1, BLANK]);
}

#[test]
fn timestamps_enclose_casts_of_one_pass_and_of_several() {
    let host = Host::with(wgpu::Features::TIMESTAMP_QUERY, wgpu::Limits::default());
    let descriptor =
        wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 4 };
    let queries = host.device.create_query_set(&descriptor);
    let ticks = host.buffer_for(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC, &[0u64; 4]);
    let (rays, enter, found) = (host.buffer(&rays_over(64)), host.blank(256), host.blank(256));
    let timed =
        |begin| DeviceRays::buffer(rays.slice(..)).with_timestamps(&queries, begin, begin + 1);

    let (mut raycaster, scene, mut encoder) =
        (host.raycaster(), host.upload(&many_planes()), host.encoder());
    raycaster
        .cast_plane(&mut encoder, &wall(0.0), Precision::Fast, timed(0), enter.slice(..))
        .unwrap();
    raycaster.any(&mut encoder, &scene, &Query::new(), timed(2), found.slice(..)).unwrap();
    encoder.resolve_query_set(&queries, 0..4, &ticks, 0);
    host.finish(encoder);

    let ticks = host.read::<u64>(&ticks);
    assert!(ticks[0] > 0 && ticks.is_sorted() && ticks[2] < ticks[3], "{ticks:?}");
    assert_eq!((host.read(&enter), host.read(&found)), (vec![100f32; 64], vec![1u32; 64]));
}

#[test]
fn any_and_all_count_the_hits_and_all_keeps_the_first() {
    let host = Host::new();
    let mut scene = stairs(2);
    for z in [7.0, -3.0, 5.0] {
        scene.add(Rect::new([10.0; 2]).with_transform(step(0, z))).unwrap();
    }
    scene
        .add(Shape::from(Rect::new([10.0; 2]).with_transform(step(2, 0.0))).with_layers(2))
        .unwrap();
    let (rays, found) = (host.buffer(&rays_over(3)), host.blank(12));
    let (rays, query) =
        (DeviceRays::buffer(rays.slice(..)), Query::new().with_mask(1).with_max_hits(3));
    // The lists and their counts share a buffer.
    let lists = host.blank(22 * HIT);
    let (hits, counts) = (lists.slice(..9 * HIT), lists.slice(512..));

    let (mut raycaster, scene, mut encoder) =
        (host.raycaster(), host.upload(&scene), host.encoder());
    raycaster.any(&mut encoder, &scene, &query, rays, found.slice(..)).unwrap();
    raycaster.all(&mut encoder, &scene, &query, rays, hits, counts).unwrap();
    host.finish(encoder);

    assert_eq!(host.read::<u32>(&found), [1, 1, 0]);
    let words = host.read::<u32>(&lists);
    assert_eq!(words[128..132], [4, 1, 0, BLANK]);
    let kept: Vec<_> = host.read::<Hit>(&lists)[..4].iter().filter_map(met).collect();
    assert_eq!(kept, [(3, 97.0), (0, 100.0), (4, 105.0), (1, 101.0)]);
    assert!(words[4 * 7..128].iter().all(|&word| word == BLANK));
}

#[test]
fn an_unfinished_ray_is_neither_a_hit_nor_a_miss() {
    let host = Host::new();
    let (rays, query) =
        (host.buffer(&rays_over(2)), Query::new().with_cull_back(true).with_max_hits(1));
    let rays = DeviceRays::buffer(rays.slice(..));
    let [hits, lists, found, counts] = [2 * HIT, 2 * HIT, 8, 8].map(|bytes| host.blank(bytes));

    let (mut raycaster, scene, mut encoder) =
        (host.raycaster(), host.upload(&pile()), host.encoder());
    raycaster.nearest(&mut encoder, &scene, &query, rays, hits.slice(..)).unwrap();
    raycaster.any(&mut encoder, &scene, &query, rays, found.slice(..)).unwrap();
    raycaster.all(&mut encoder, &scene, &query, rays, lists.slice(..), counts.slice(..)).unwrap();
    host.finish(encoder);

    let hits = host.read::<Hit>(&hits);
    assert!(hits[0].is_unfinished() && !hits[0].is_hit());
    // Mesa 22 cuts the loops of a long ray's neighbours too.
    assert!(hits[1].is_unfinished() || met(&hits[1]) == Some((0, 101.0)));
    for counts in [host.read::<u32>(&found), host.read(&counts)] {
        assert!(matches!(counts[..], [COUNT_UNFINISHED, 1 | COUNT_UNFINISHED]), "{counts:?}");
    }
}

#[test]
fn no_rays_write_nothing_and_no_shapes_give_misses() {
    let host = Host::new();
    let (rays, hits) = (host.buffer(&rays_over(1)), host.blank(HIT));
    let (mut raycaster, scene) = (host.raycaster(), host.upload(&Scene::new()));
    for (bytes, expected) in [(0, [BLANK; 7]), (24, bytemuck::cast(Hit::MISS))] {
        let (rays, mut encoder) = (DeviceRays::buffer(rays.slice(..bytes)), host.encoder());
        raycaster.nearest(&mut encoder, &scene, &Query::new(), rays, hits.slice(..)).unwrap();
        host.finish(encoder);
        assert_eq!(host.read::<u32>(&hits), expected);
    }
}

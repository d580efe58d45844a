//! Wrong arguments are errors that record nothing and leave the encoder usable.

use planecast::{Camera, Error, Plane, Precision, Query};

use super::embed::wgpu::{self, BufferUsages};
use super::embed::{DevicePlanes, DeviceRays, DeviceScene, Raycaster};
use super::host::{BLANK, HIT, Host, assert_refused, pick};
use crate::api_log::calls_during;
use crate::scenes::{rays_over, stairs};

/// Runs `refusals`, then shows that they recorded nothing and that their encoder still works.
fn in_one_encoder(
    host: &Host,
    refusals: impl FnOnce(&mut Raycaster, &mut wgpu::CommandEncoder, &DeviceScene),
) {
    let (mut raycaster, scene, mut encoder) =
        (host.raycaster(), host.upload(&stairs(2)), host.encoder());
    let calls = calls_during(|| refusals(&mut raycaster, &mut encoder, &scene));
    assert_eq!(calls.bytes_copied, 0);
    let hit = host.blank(HIT);
    pick(&mut raycaster, &mut encoder, &scene, 1, &hit).unwrap();
    host.finish(encoder);
    assert_eq!(host.met(&hit), Some((1, 101.0)));
}

#[test]
fn bad_rays() {
    let host = Host::with(wgpu::Features::TIMESTAMP_QUERY, wgpu::Limits::default());
    let (input, output, camera) =
        (host.buffer(&rays_over(20)), host.blank(4096), Camera::overlay());
    let vertices = host.buffer_for(BufferUsages::VERTEX, &rays_over(2));
    let queries =
        |ty| host.device.create_query_set(&wgpu::QuerySetDescriptor { label: None, ty, count: 2 });
    let (timestamps, occlusion) =
        (queries(wgpu::QueryType::Timestamp), queries(wgpu::QueryType::Occlusion));
    let good = DeviceRays::buffer(input.slice(..));
    assert_refused(DeviceRays::pixels(&camera), "viewport", "cast points");

    in_one_encoder(&host, |raycaster, encoder, scene| {
        for (rays, field, remedy) in [
            (DeviceRays::buffer(input.slice(..28)), "rays", "multiple of 24"),
            (DeviceRays::buffer(input.slice(24..)), "rays", "multiple of 256"),
            (DeviceRays::buffer(vertices.slice(..)), "rays", "STORAGE"),
            (DeviceRays::points(&camera, input.slice(..12)), "points", "multiple of 8"),
            (DeviceRays::points(&camera, input.slice(8..)), "points", "multiple of 256"),
            (DeviceRays::points(&camera, vertices.slice(..)), "points", "STORAGE"),
            (good.with_count_from(&input, 2), "count", "multiple of 4"),
            (good.with_count_from(&input, input.size()), "count", "inside the buffer"),
            (good.with_count_from(&input, u64::MAX - 3), "count", "inside the buffer"),
            (good.with_count_from(&vertices, 0), "count", "COPY_SRC"),
            (good.with_timestamps(&timestamps, 1, 1), "timestamps", "two different"),
            (good.with_timestamps(&timestamps, 0, 2), "timestamps", "two different"),
            (good.with_timestamps(&occlusion, 0, 1), "timestamps", "timestamp set"),
        ] {
            let (plane, output) = (Plane::from_raw([0.0, 0.0, 1.0], 0.0), output.slice(..));
            assert_refused(
                raycaster.nearest(encoder, scene, &Query::new(), rays, output),
                field,
                remedy,
            );
            assert_refused(
                raycaster.cast_plane(encoder, &plane, Precision::Fast, rays, output),
                field,
                remedy,
            );
        }
    });
    assert_eq!(host.read::<u32>(&output), [BLANK; 1024]);
}

#[test]
fn bad_outputs_and_planes() {
    let host = Host::new();
    let (input, output, spare) = (host.blank(4096), host.blank(4096), host.blank(4096));
    let uniform = host.buffer_for(BufferUsages::UNIFORM, &[0u8; 4096]);
    let (rays, query) = (DeviceRays::buffer(input.slice(..48)), Query::new().with_max_hits(3));
    let (plane, fast, spare) =
        (Plane::from_raw([0.0, 0.0, 1.0], 0.0), Precision::Fast, spare.slice(..));
    let flawed = |needed: u64| {
        [
            (output.slice(..needed - 4), "enlarge"),
            (output.slice(4..), "multiple of 256"),
            (uniform.slice(..), "STORAGE"),
            (input.slice(256..), "two buffers"),
        ]
    };
    in_one_encoder(&host, |raycaster, encoder, scene| {
        for (bad, remedy) in flawed(2 * 4) {
            assert_refused(raycaster.cast_plane(encoder, &plane, fast, rays, bad), "enter", remedy);
            assert_refused(raycaster.any(encoder, scene, &query, rays, bad), "found", remedy);
            assert_refused(
                raycaster.all(encoder, scene, &query, rays, spare, bad),
                "counts",
                remedy,
            );
        }
        for (bad, remedy) in flawed(2 * HIT) {
            assert_refused(raycaster.nearest(encoder, scene, &query, rays, bad), "hits", remedy);
        }
        for (bad, remedy) in flawed(2 * 3 * HIT) {
            assert_refused(raycaster.all(encoder, scene, &query, rays, bad, spare), "hits", remedy);
        }
        for (bad, remedy) in flawed(2 * 16).into_iter().take(3) {
            let planes = DevicePlanes::PerRay(bad);
            assert_refused(
                raycaster.cast_plane(encoder, planes, fast, rays, spare),
                "planes",
                remedy,
            );
        }
        let planes = DevicePlanes::PerRay(spare.slice(256..));
        assert_refused(
            raycaster.cast_plane(encoder, planes, fast, rays, spare),
            "enter",
            "two buffers",
        );
        assert_refused(
            raycaster.all(encoder, scene, &query, rays, spare, spare),
            "counts",
            "own bytes",
        );
    });
    assert_eq!(host.read::<u32>(&output), [BLANK; 1024]);
}

#[test]
fn bad_queries_and_scenes() {
    let host = Host::new();
    let (hits, counts, camera) = (host.blank(HIT), host.blank(4), Camera::overlay());
    let (rays, output) = (DeviceRays::point(&camera, [0.0; 2]), hits.slice(..));
    in_one_encoder(&host, |raycaster, encoder, scene| {
        for (query, field, remedy) in [
            (Query::new(), "max_hits", "set it"),
            (Query::new().with_max_hits(0), "max_hits", "1 or more"),
            (Query::new().with_max_hits(u32::MAX), "hits", "enlarge"),
            (Query::new().with_max_hits(1).with_t_min(-1.0), "t_min", "0 or more"),
        ] {
            assert_refused(
                raycaster.all(encoder, scene, &query, rays, output, counts.slice(..)),
                field,
                remedy,
            );
        }
        let plane = Plane::from_raw([0.0, 0.0, 1.0], 0.0);
        let exact = raycaster.cast_plane(encoder, &plane, Precision::Exact, rays, output);
        assert_refused(exact, "precision", "Camera::ray");
        let never_updated = DeviceScene::new(&host.device);
        assert_refused(pick(raycaster, encoder, &never_updated, 0, &hits), "scene", "update");
    });
}

#[test]
fn a_destroyed_buffer() {
    let host = Host::new();
    let hit = host.blank(HIT);
    hit.destroy();
    in_one_encoder(&host, |raycaster, encoder, scene| {
        let error = pick(raycaster, encoder, scene, 0, &hit).unwrap_err();
        assert!(error.to_string().contains("destroyed"), "{error}");
    });
}

#[test]
fn work_beyond_the_devices_limits() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4096, ..Default::default() };
    let host = Host::with(wgpu::Features::empty(), limits);
    let (rays, hits) = (host.buffer(&rays_over(150)), host.blank(150 * HIT));
    in_one_encoder(&host, |raycaster, encoder, scene| {
        let rays = DeviceRays::buffer(rays.slice(..));
        let cast = raycaster.nearest(encoder, scene, &Query::new(), rays, hits.slice(..));
        assert!(matches!(cast, Err(Error::TooLarge { needed: 4200, limit: 4096, .. })), "{cast:?}");
        let update = DeviceScene::new(&host.device).update(encoder, &stairs(100));
        assert!(matches!(update, Err(Error::TooLarge { limit: 4096, .. })), "{update:?}");
    });
}

#[test]
fn a_device_below_the_default_limits() {
    let host = Host::with(wgpu::Features::empty(), wgpu::Limits::downlevel_webgl2_defaults());
    assert_refused(Raycaster::new(&host.device), "limits", "Limits::default()");
    drop(host);

    let host = Host::with(wgpu::Features::empty(), wgpu::Limits::downlevel_defaults());
    let (scene, hit) = (host.upload(&stairs(1)), host.blank(HIT));
    let cast = pick(&mut host.raycaster(), &mut host.encoder(), &scene, 0, &hit);
    assert_refused(cast, "limits", "Limits::default()");
}

//! The order of work in an encoder, and what a frame costs.

use planecast::{Camera, Hit, Plane, Precision, Query, Rect, ShapeId};

use super::embed::{DeviceRays, DeviceScene, Raycaster, Readback};
use super::host::{HIT, Host, assert_refused, pick};
use crate::api_log::{Calls, calls_during};
use crate::scenes::{met, octahedron, over, rays_over, stairs, step};

#[test]
fn casts_in_one_submit_keep_their_parameters_and_their_scene() {
    let host = Host::new();
    let (mut raycaster, mut scene, camera) = (host.raycaster(), stairs(3), Camera::overlay());
    let (mut copy, mut encoder) = (DeviceScene::new(&host.device), host.encoder());
    let [before, other, short, moved, grown] = [(); 5].map(|()| host.blank(HIT));

    copy.update(&mut encoder, &scene).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 1, &before).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 2, &other).unwrap();
    let (query, rays) = (Query::new().with_t_max(50.0), DeviceRays::point(&camera, over(1)));
    raycaster.nearest(&mut encoder, &copy, &query, rays, short.slice(..)).unwrap();

    scene.set_transform(ShapeId::new(1), step(1, 40.0)).unwrap();
    copy.update(&mut encoder, &scene).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 1, &moved).unwrap();

    // This outgrows the device's buffers, and brings the first mesh.
    scene.add(octahedron().placed(step(1, 0.0))).unwrap();
    for i in 3..200 {
        scene.add(Rect::new([10.0; 2]).with_transform(step(i, 0.0))).unwrap();
    }
    copy.update(&mut encoder, &scene).unwrap();
    pick(&mut raycaster, &mut encoder, &copy, 1, &grown).unwrap();
    host.finish(encoder);

    assert_eq!(
        [before, other, short, moved, grown].map(|hit| host.met(&hit)),
        [Some((1, 101.0)), Some((2, 102.0)), None, Some((1, 140.0)), Some((3, 99.0))]
    );
}

#[test]
fn plane_casts_in_one_submit_keep_their_planes() {
    let host = Host::new();
    let (mut raycaster, rays, enter) =
        (host.raycaster(), host.buffer(&rays_over(1)), host.blank(256 * 50));
    let (rays, mut encoder) = (DeviceRays::buffer(rays.slice(..)), host.encoder());
    for i in 0..50 {
        let (plane, enter) = (Plane::from_raw([0.0, 0.0, -1.0], i as f32), enter.slice(256 * i..));
        raycaster.cast_plane(&mut encoder, &plane, Precision::Fast, rays, enter).unwrap();
    }
    host.finish(encoder);
    assert!(host.read::<f32>(&enter).into_iter().step_by(64).eq((100..150).map(|t| t as f32)));
}

#[test]
fn an_update_in_a_dropped_encoder_is_made_again() {
    let host = Host::new();
    let (mut raycaster, mut scene, hit) = (host.raycaster(), stairs(100), host.blank(HIT));
    let mut copy = host.upload(&scene);
    for (z, finished) in [(40.0, false), (50.0, true)] {
        scene.set_transform(ShapeId::new(1), step(1, z)).unwrap();
        let mut dropped = host.encoder();
        copy.update(&mut dropped, &scene).unwrap();
        pick(&mut raycaster, &mut dropped, &copy, 2, &hit).unwrap();
        if finished {
            drop(dropped.finish())
        } else {
            drop(dropped)
        }

        let mut encoder = host.encoder();
        assert_refused(pick(&mut raycaster, &mut encoder, &copy, 1, &hit), "scene", "update");
        copy.update(&mut encoder, &scene).unwrap();
        pick(&mut raycaster, &mut encoder, &copy, 1, &hit).unwrap();
        host.finish(encoder);
        assert_eq!(host.met(&hit), Some((1, 100.0 + z)));
    }
}

#[test]
fn a_cast_in_a_dropped_encoder_compiles_its_pipeline() {
    let host = Host::new();
    let (mut raycaster, scene, hit) = (host.raycaster(), host.upload(&stairs(3)), host.blank(HIT));
    let early =
        calls_during(|| pick(&mut raycaster, &mut host.encoder(), &scene, 0, &hit).unwrap());
    let mut encoder = host.encoder();
    let in_frame = calls_during(|| pick(&mut raycaster, &mut encoder, &scene, 2, &hit).unwrap());
    host.finish(encoder);
    assert_eq!((early.pipelines_made, in_frame.pipelines_made), (1, 0));
    assert_eq!(host.met(&hit), Some((2, 102.0)));
}

#[test]
fn only_the_change_is_uploaded() {
    let host = Host::new();
    let (mut scene, mut copy, mut encoder) =
        (stairs(20_000), DeviceScene::new(&host.device), host.encoder());
    let mesh = scene.add(octahedron().placed(step(5, 0.0))).unwrap();
    let mut update = |scene: &_| calls_during(|| copy.update(&mut encoder, scene).unwrap());

    assert!(update(&scene).bytes_copied > 2_000_000);
    assert_eq!(update(&scene), Calls::default());
    for (id, place) in [(ShapeId::new(777), step(12_345, -9.0)), (mesh, step(6, 0.0))] {
        scene.set_transform(id, place).unwrap();
        let bytes = update(&scene).bytes_copied;
        assert!((1..32_000).contains(&bytes), "{bytes} bytes");
    }
    let (mut raycaster, hits) =
        (host.raycaster(), [12_345, 777, 6].map(|tile| (tile, host.blank(HIT))));
    for (tile, hit) in &hits {
        pick(&mut raycaster, &mut encoder, &copy, *tile, hit).unwrap();
    }
    host.finish(encoder);
    assert_eq!(
        hits.map(|(_, hit)| host.met(&hit)),
        [Some((777, 91.0)), None, Some((20_000, 99.0))]
    );
}

#[test]
fn a_steady_frame_makes_no_buffer_and_no_frame_touches_the_queue() {
    let host = Host::new();
    let (mut raycaster, mut scene, hit) = (host.raycaster(), stairs(1000), host.blank(HIT));
    let mut copy = DeviceScene::new(&host.device);
    let mut readback = Readback::<Hit>::new(&host.device, 2).unwrap();
    for frame in 0..40 {
        let z = |frame: u64| 500.0 + (frame % 2) as f32 / 4.0;
        scene.set_transform(ShapeId::new(500), step(500, z(frame))).unwrap();
        let mut encoder = host.encoder();
        let calls = calls_during(|| {
            let received = readback.receive().unwrap().map(|(frame, hits)| (frame, met(&hits[0])));
            assert_eq!(
                received,
                frame.checked_sub(1).map(|last| (last, Some((500, 100.0 + z(last)))))
            );
            copy.update(&mut encoder, &scene).unwrap();
            pick(&mut raycaster, &mut encoder, &copy, 500, &hit).unwrap();
            assert!(readback.record(&mut encoder, hit.slice(..), frame).unwrap());
        });
        assert_eq!(calls.queue_calls, 0);
        match frame {
            0 => assert!(calls.buffers_made > 0),
            1..4 => {}
            _ => assert_eq!((calls.buffers_made, calls.pipelines_made), (0, 0), "frame {frame}"),
        }
        assert!(calls_during(|| host.finish(encoder)).queue_calls >= 2);
    }
}

/// An engine keeps them in resources that its threads share.
const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Raycaster, DeviceScene, Readback<Hit>)>();
};

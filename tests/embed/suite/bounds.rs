//! Proofs that a cast ran, and bounds on its work.

use planecast::{Camera, Hit, Plane, Precision, Query, Rect, Scene, Transform};

use super::embed::wgpu::{self, BufferUsages};
use super::embed::{COUNT_UNFINISHED, DeviceRays};
use super::host::{BLANK, HIT, Host, USAGE, assert_refused};
use crate::scenes::{met, octahedron, over, rays_over, stairs};

#[test]
fn each_kind_of_cast_leaves_its_serial_number_even_with_no_rays() {
    let host = Host::new();
    let mut scene = stairs(3);
    // These take two passes.
    (0..9000).for_each(|_| drop(scene.add(Plane::from_raw([0.0, 0.0, 1.0], 200.0))));
    let (mut raycaster, scene) = (host.raycaster(), host.upload(&scene));
    let (rays, none) = (host.buffer(&rays_over(131)), host.buffer(&[0u32]));
    let (hits, words) = (host.blank(131 * HIT), host.blank(131 * 4));
    let (plane, query) = (Plane::default(), Query::new().with_max_hits(1));
    let all = DeviceRays::buffer(rays.slice(..));
    for rays in [all, all.with_count_from(&none, 0)] {
        let proofs = host.buffer_for(USAGE | BufferUsages::COPY_DST, &[BLANK; 6]);
        let proven = |cast: u32| rays.with_proof(&proofs, 4 * u64::from(cast), 10 + cast);
        let (hits, words, mut encoder) = (hits.slice(..), words.slice(..), host.encoder());
        raycaster.cast_plane(&mut encoder, &plane, Precision::Fast, proven(0), words).unwrap();
        raycaster.cast_plane(&mut encoder, &plane, Precision::Exact, proven(1), words).unwrap();
        raycaster.nearest(&mut encoder, &scene, &query, proven(2), hits).unwrap();
        raycaster.any(&mut encoder, &scene, &query, proven(3), words).unwrap();
        raycaster.all(&mut encoder, &scene, &query, proven(4), hits, words).unwrap();
        host.finish(encoder);
        assert_eq!(host.read::<u32>(&proofs), [10, 11, 12, 13, 14, BLANK]);
    }
}

#[test]
fn a_proof_may_follow_the_results_but_not_overlap_them() {
    let host = Host::new();
    let (mut raycaster, scene, camera) =
        (host.raycaster(), host.upload(&stairs(2)), Camera::overlay());
    let output = host.buffer_for(USAGE | BufferUsages::COPY_DST, &[BLANK; 2]);
    let (cursor, other, mut encoder) =
        (DeviceRays::point(&camera, over(1)), host.blank(4), host.encoder());
    let mut cast =
        |rays| raycaster.any(&mut encoder, &scene, &Query::new(), rays, output.slice(..));
    assert_refused(cast(cursor.with_proof(&output, 0, 7)), "found", "overlaps `proof`");
    assert_refused(cast(cursor.with_proof(&output, 8, 7)), "proof", "inside the buffer");
    assert_refused(cast(cursor.with_proof(&other, 0, 7)), "proof", "COPY_DST");
    assert_refused(cast(cursor.with_max_steps(0)), "max_steps", "1 to 32768");
    assert_refused(cast(cursor.with_max_steps(32_769)), "max_steps", "1 to 32768");
    cast(cursor.with_proof(&output, 4, 7)).unwrap();
    host.finish(encoder);
    assert_eq!(host.read::<u32>(&output), [1, 7]);
}

#[test]
fn a_ray_that_runs_out_of_steps_is_unfinished_and_its_neighbours_are_not() {
    let host = Host::new();
    let mut scene = stairs(2);
    (0..200).for_each(|_| drop(scene.add(Rect::new([10.0; 2]))));
    let (mut raycaster, scene, rays) =
        (host.raycaster(), host.upload(&scene), host.buffer(&rays_over(2)));
    for (steps, in_the_pile) in [(100, COUNT_UNFINISHED), (1000, 201)] {
        let rays = DeviceRays::buffer(rays.slice(..)).with_max_steps(steps);
        let (hits, counts, mut encoder) = (host.blank(2 * HIT), host.blank(8), host.encoder());
        let query = Query::new().with_max_hits(1);
        raycaster
            .all(&mut encoder, &scene, &query, rays, hits.slice(..), counts.slice(..))
            .unwrap();
        raycaster.nearest(&mut encoder, &scene, &query, rays, hits.slice(..)).unwrap();
        host.finish(encoder);
        assert_eq!(host.read::<u32>(&counts), [in_the_pile, 1]);
        let hits = host.read::<Hit>(&hits);
        assert_eq!((hits[0].is_unfinished(), met(&hits[1])), (steps == 100, Some((1, 101.0))));
    }
}

#[test]
fn bands_of_rows_add_up_to_the_picture_in_row_order() {
    let host = Host::new();
    let mut scene = Scene::new();
    let wall = Rect::new([100.0; 2]).with_pivot([0.0; 2]);
    scene.add(wall.with_transform(Transform::at([0.0, 0.0, 5.0]))).unwrap();
    let camera =
        Camera::unity([0.0, 0.0, 37.0, 32.0]).position([18.5, 16.0, 0.0]).orthographic_size(16.0);
    let (mut raycaster, scene, camera) =
        (host.raycaster(), host.upload(&scene), camera.build().unwrap());
    for rows in [0..32, 0..1, 3..20, 21..32] {
        let (hits, mut encoder) = (host.blank(37 * rows.len() as u64 * HIT), host.encoder());
        let rays = DeviceRays::pixel_rows(&camera, rows.clone()).unwrap();
        raycaster.nearest(&mut encoder, &scene, &Query::new(), rays, hits.slice(..)).unwrap();
        host.finish(encoder);
        let found = host.read::<Hit>(&hits).into_iter().map(|hit| hit.uv().map(|it| it as u32));
        assert!(found.eq(rows.flat_map(|row| (0..37).map(move |column| [column, 31 - row]))));
    }
    assert_refused(DeviceRays::pixel_rows(&camera, 30..33), "rows", "0..32");
}

#[test]
fn a_scene_needs_only_six_storage_buffers() {
    let limits = wgpu::Limits { max_storage_buffers_per_shader_stage: 6, ..Default::default() };
    let host = Host::with(wgpu::Features::empty(), limits);
    let mut scene = stairs(2);
    scene.add(octahedron().placed(Transform::IDENTITY)).unwrap();
    let (scene, hit, mut encoder) = (host.upload(&scene), host.blank(HIT), host.encoder());
    super::host::pick(&mut host.raycaster(), &mut encoder, &scene, 1, &hit).unwrap();
    host.finish(encoder);
    assert_eq!(host.met(&hit), Some((1, 101.0)));
}

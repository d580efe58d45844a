//! A renderer that records queries in bulk into its own encoder.

use planecast::wgpu31::{DeviceRays, DeviceScene, Raycaster, Readback, wgpu};
use planecast::{Camera, Query, RayFilter};

use crate::{Outcome, library};

#[test]
fn results_stay_in_the_hosts_buffers() -> Outcome {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let buffer = |bytes: &[u8]| {
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.len() as u64,
            usage: wgpu::BufferUsages::STORAGE
                | wgpu::BufferUsages::COPY_SRC
                | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        queue.write_buffer(&buffer, 0, bytes);
        buffer
    };
    let floats = |floats: &[f32]| buffer(bytemuck::cast_slice(floats));
    let [counts, proof, inside, sums, hit, normal, listed] =
        [2, 1, 1, 4, 7, 3, 1].map(|words| floats(&vec![0.0; words]));
    let (mut raycaster, mut scene, query) =
        (Raycaster::new(&device)?, DeviceScene::new(&device), Query::new());
    let mut encoder = device.create_command_encoder(&Default::default());
    scene.update(&mut encoder, &library::colliders()?)?;

    let lines = floats(&[0.0, 0.0, 0.0, 0.0, 0.0, 9.0].repeat(2));
    let filters =
        buffer(bytemuck::cast_slice(&[RayFilter::new(), RayFilter::new().with_t_max(4.0)]));
    let lines = DeviceRays::segments(lines.slice(..)).with_filters(filters.slice(..));
    raycaster.count(
        &mut encoder,
        &scene,
        &query,
        lines.with_max_steps(500).with_proof(&proof, 0, 7),
        counts.slice(..),
    )?;

    let probes = floats(&[8.0, 0.0, 4.0, 0.0]);
    raycaster.inside(
        &mut encoder,
        &scene,
        &query,
        DeviceRays::probes(probes.slice(..)),
        inside.slice(..),
    )?;

    let (origins, directions) = library::fan()?;
    let (origins, directions) =
        (buffer(bytemuck::cast_slice(&origins)), floats(directions.as_raw().as_flattened()));
    raycaster.sum(
        &mut encoder,
        &scene,
        &query,
        DeviceRays::fan(origins.slice(..), directions.slice(..)),
        sums.slice(..),
    )?;

    let camera = Camera::unity([0.0, 0.0, 1.0, 3.0]).position([8.0, 0.0, 0.0]).build()?;
    let middle =
        DeviceRays::pixel_rows(&camera, 1..2)?.with_normals(normal.slice(..)).with_pruning(true);
    raycaster.all(
        &mut encoder,
        &scene,
        &query.with_max_hits(1),
        middle,
        hit.slice(..),
        listed.slice(..),
    )?;

    let (mut readback, mut found) = (Readback::<u32>::new(&device, 6)?, Vec::new());
    for source in [&counts, &proof, &inside, &sums, &listed, &normal] {
        assert!(readback.record(&mut encoder, source.slice(..), 0)?);
    }
    queue.submit([encoder.finish()]);
    while readback.is_pending() {
        device.poll(wgpu::PollType::wait_indefinitely())?;
        found.extend(readback.receive()?.map(|(_, words)| words));
    }
    assert_eq!(found[..5], [&[2, 1][..], &[7], &[1], &[1, 2.5f32.to_bits(), 0, 0], &[2]]);
    assert!((f32::from_bits(found[5][2]) + 1.0).abs() < 1e-5);
    Ok(())
}

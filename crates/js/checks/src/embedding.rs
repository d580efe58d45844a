//! Embedding on WebGPU.

use bytemuck::{Pod, cast_slice};
use planecast::verify::{self, Reference, Report};
#[cfg(feature = "wgpu-30")]
use planecast::wgpu30 as embed;
#[cfg(feature = "wgpu-31")]
use planecast::wgpu31 as embed;
use planecast::{Error, Hit, HitLists, Precision, Query, Rays, Result};
use wasm_bindgen::prelude::*;

use embed::{DeviceRays, DeviceScene, Raycaster, Readback, wgpu};
use wgpu::{Buffer, BufferUsages, CommandEncoder};

use crate::{sleep, world};

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raycaster: Raycaster,
}

impl Host {
    async fn new() -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&Default::default()).await.expect("an adapter");
        let (device, queue) = adapter.request_device(&Default::default()).await.unwrap();
        Self { raycaster: Raycaster::new(&device).unwrap(), device, queue }
    }

    fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn buffer<T: Pod>(&self, items: &[T]) -> Buffer {
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size_of_val(items) as u64,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        self.queue.write_buffer(&buffer, 0, cast_slice(items));
        buffer
    }

    fn cast_plane(
        &mut self,
        rays: &Buffer,
        enter: &Buffer,
        precision: Precision,
    ) -> Result<CommandEncoder> {
        let (mut encoder, rays) = (self.encoder(), DeviceRays::buffer(rays.slice(..)));
        self.raycaster.cast_plane(
            &mut encoder,
            &world::plane(),
            precision,
            rays,
            enter.slice(..),
        )?;
        Ok(encoder)
    }

    async fn read_through<T: Pod>(
        &self,
        ring: &mut Readback<T>,
        mut encoder: CommandEncoder,
        source: &Buffer,
    ) -> Result<Vec<T>> {
        assert!(ring.record(&mut encoder, source.slice(..), 0)?);
        self.queue.submit([encoder.finish()]);
        loop {
            if let Some((_, items)) = ring.receive()? {
                return Ok(items);
            }
            sleep(1).await;
        }
    }

    async fn read<T: Pod>(&self, encoder: CommandEncoder, source: &Buffer) -> Vec<T> {
        self.read_through(&mut Readback::new(&self.device, 1).unwrap(), encoder, source)
            .await
            .unwrap()
    }
}

#[track_caller]
fn assert_passed(report: Report) {
    assert!(report.passed() && report.is_conclusive(), "{report}");
}

#[wasm_bindgen]
pub async fn gpu_casts_pass_verification() {
    let (mut host, scene, rays) = (Host::new().await, world::scene(), world::rays(40));
    let (reference, query, len) =
        (Reference::new(&scene), Query::new().with_max_hits(16), rays.len());
    let (input, words) = (host.buffer(&rays), host.buffer(&vec![0u32; len]));
    let from_buffer = DeviceRays::buffer(input.slice(..));
    let truths = |words: Vec<u32>| words.into_iter().map(|it| it == 1).collect::<Vec<_>>();

    let encoder = host.cast_plane(&input, &words, Precision::Exact).unwrap();
    let exact: Vec<u32> = rays.iter().map(|ray| world::plane().enter(ray).to_bits()).collect();
    assert!(host.read::<u32>(encoder, &words).await == exact);
    let encoder = host.cast_plane(&input, &words, Precision::Fast).unwrap();
    assert_passed(verify::plane(&world::plane(), &rays, &host.read(encoder, &words).await));

    let (mut encoder, mut on_device) = (host.encoder(), DeviceScene::new(&host.device));
    on_device.update(&mut encoder, &scene).unwrap();
    let hits = host.buffer(&vec![Hit::MISS; len]);
    host.raycaster.nearest(&mut encoder, &on_device, &query, from_buffer, hits.slice(..)).unwrap();
    assert_passed(reference.nearest(&query, &rays, &host.read(encoder, &hits).await));

    let (mut encoder, near) = (host.encoder(), query.with_t_max(7.0));
    host.raycaster.any(&mut encoder, &on_device, &near, from_buffer, words.slice(..)).unwrap();
    assert_passed(reference.any(&near, &rays, &truths(host.read(encoder, &words).await)));

    let mut encoder = host.encoder();
    host.raycaster.count(&mut encoder, &on_device, &query, from_buffer, words.slice(..)).unwrap();
    assert_passed(reference.count(&query, &rays, &host.read(encoder, &words).await));

    let (mut encoder, hits, mut lists) =
        (host.encoder(), host.buffer(&vec![Hit::MISS; 16 * len]), HitLists::new());
    host.raycaster
        .all(&mut encoder, &on_device, &query, from_buffer, hits.slice(..), words.slice(..))
        .unwrap();
    let (hits, counts) =
        (host.read(encoder, &hits).await, host.read::<u32>(host.encoder(), &words).await);
    hits.chunks(16)
        .zip(counts)
        .for_each(|(hits, count)| lists.push(&hits[..count as usize], false));
    assert_passed(reference.all(&query, &rays, &lists));

    let (mut encoder, points) = (host.encoder(), world::points());
    let probes = host.buffer(&points.iter().map(|&[x, y, z]| [x, y, z, 0.0]).collect::<Vec<_>>());
    let (probes, inside) =
        (DeviceRays::probes(probes.slice(..)), host.buffer(&vec![0u32; points.len()]));
    host.raycaster.inside(&mut encoder, &on_device, &query, probes, inside.slice(..)).unwrap();
    assert_passed(reference.inside(
        &query,
        Rays::probes(&points),
        &truths(host.read(encoder, &inside).await),
    ));

    let (mut encoder, (origins, directions)) = (host.encoder(), world::fan());
    let buffers = [
        host.buffer(&origins),
        host.buffer(directions.as_raw()),
        host.buffer(&vec![0u64; origins.len()]),
    ];
    let fan = DeviceRays::fan(buffers[0].slice(..), buffers[1].slice(..));
    host.raycaster.sum(&mut encoder, &on_device, &query, fan, buffers[2].slice(..)).unwrap();
    let fan = Rays::fan(&origins, &directions).unwrap();
    assert_passed(reference.sum(&query, fan, &host.read(encoder, &buffers[2]).await));
}

#[wasm_bindgen]
pub async fn gpu_errors_that_come_late_fail_the_next_call() {
    let (mut host, mut other, rays) = (Host::new().await, Host::new().await, world::rays(4));
    let (input, enter) = (host.buffer(&rays), host.buffer(&[0f32; 16]));
    let (foreign, foreign_enter) = (other.buffer(&rays), other.buffer(&[0f32; 16]));
    // Only the browser can tell that a buffer is another device's.
    drop(host.cast_plane(&foreign, &enter, Precision::Fast).unwrap());
    // Its verdicts come in order, so those before this one's have come too.
    assert!(host.device.push_error_scope(wgpu::ErrorFilter::Validation).pop().await.is_none());

    other
        .cast_plane(&foreign, &foreign_enter, Precision::Fast)
        .expect("it is not this device's error");
    let late = host.cast_plane(&input, &enter, Precision::Fast).unwrap_err();
    assert!(
        matches!(&late, Error::DeviceFailed { detail, .. } if detail.contains("Device")),
        "{late}"
    );
    let encoder = host.cast_plane(&input, &enter, Precision::Fast).expect("it is reported once");
    assert_passed(verify::plane(&world::plane(), &rays, &host.read(encoder, &enter).await));
}

#[wasm_bindgen]
pub async fn gpu_failures_never_give_older_results() {
    let (mut host, rays) = (Host::new().await, world::rays(4));
    let (input, enter) = (host.buffer(&rays), host.buffer(&[0f32; 16]));
    let mut ring = Readback::<f32>::new(&host.device, 1).unwrap();
    let encoder = host.cast_plane(&input, &enter, Precision::Fast).unwrap();
    host.read_through(&mut ring, encoder, &enter).await.unwrap();

    let encoder = host.cast_plane(&input, &enter, Precision::Fast).unwrap();
    input.destroy();
    let failed_submit = host.read_through(&mut ring, encoder, &enter).await;
    assert!(matches!(failed_submit, Err(Error::DeviceFailed { .. })), "{failed_submit:?}");

    let input = host.buffer(&rays);
    host.device.destroy();
    for _ in 0..3 {
        let lost = match host.cast_plane(&input, &enter, Precision::Fast) {
            Ok(encoder) => host.read_through(&mut ring, encoder, &enter).await,
            Err(error) => Err(error),
        };
        assert!(matches!(lost, Err(Error::DeviceFailed { .. })), "{lost:?}");
    }
}

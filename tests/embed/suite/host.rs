//! A renderer's side of things. Any error that wgpu reports to it panics.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use bytemuck::Pod;
use planecast::{Camera, Hit, Query, Scene};

use super::embed::wgpu::util::DeviceExt;
use super::embed::wgpu::{self, Buffer, BufferUsages, CommandEncoder};
use super::embed::{DeviceRays, DeviceScene, Raycaster};
use crate::scenes::{met, over};

/// Fills a buffer that nothing has written.
pub const BLANK: u32 = 0xabab_abab;
pub const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);
pub const HIT: u64 = size_of::<Hit>() as u64;

/// Tests take turns, because all GL devices share one context and wait for it only so long.
static INSTANCE: LazyLock<Mutex<wgpu::Instance>> = LazyLock::new(|| {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()).into()
});

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    _turn: MutexGuard<'static, wgpu::Instance>,
}

impl Host {
    /// On `Limits::default()`, with no features.
    pub fn new() -> Self {
        Self::with(wgpu::Features::empty(), wgpu::Limits::default())
    }

    pub fn with(required_features: wgpu::Features, required_limits: wgpu::Limits) -> Self {
        let instance = INSTANCE.lock().unwrap_or_else(PoisonError::into_inner);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .expect("these tests need an adapter");
        let descriptor =
            wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue, _turn: instance }
    }

    pub fn raycaster(&self) -> Raycaster {
        Raycaster::new(&self.device).unwrap()
    }

    pub fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn buffer_for<T: Pod>(&self, usage: BufferUsages, items: &[T]) -> Buffer {
        let contents = bytemuck::cast_slice(items);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    pub fn buffer<T: Pod>(&self, items: &[T]) -> Buffer {
        self.buffer_for(USAGE, items)
    }

    pub fn blank(&self, bytes: u64) -> Buffer {
        self.buffer(&vec![BLANK; bytes as usize / 4])
    }

    /// Submits, and waits for the device.
    pub fn finish(&self, encoder: CommandEncoder) {
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    pub fn upload(&self, scene: &Scene) -> DeviceScene {
        let (mut copy, mut encoder) = (DeviceScene::new(&self.device), self.encoder());
        copy.update(&mut encoder, scene).unwrap();
        self.finish(encoder);
        copy
    }

    pub fn read<T: Pod>(&self, buffer: &Buffer) -> Vec<T> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let copy = self.buffer_for(usage, &vec![0u8; buffer.size() as usize]);
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        self.finish(encoder);
        bytemuck::pod_collect_to_vec(&copy.get_mapped_range(..).unwrap())
    }

    /// The shape and t of the one hit in `buffer`.
    pub fn met(&self, buffer: &Buffer) -> Option<(u32, f32)> {
        met(&self.read::<Hit>(buffer)[0])
    }
}

/// Records a pick over one tile of the stairs.
pub fn pick(
    raycaster: &mut Raycaster,
    encoder: &mut CommandEncoder,
    scene: &DeviceScene,
    tile: u32,
    hit: &Buffer,
) -> planecast::Result<()> {
    let camera = Camera::overlay();
    let rays = DeviceRays::point(&camera, over(tile));
    raycaster.nearest(encoder, scene, &Query::new(), rays, hit.slice(..))
}

#[track_caller]
pub fn assert_refused<T>(result: planecast::Result<T>, field: &str, remedy: &str) {
    match result.err() {
        Some(planecast::Error::Invalid { field: found, problem, .. }) => {
            assert_eq!(found, field, "{problem}");
            assert!(problem.contains(remedy), "{problem}");
        }
        other => panic!("`{field}` gave {other:?}"),
    }
}

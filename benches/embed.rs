//! The host's time to record a pick, and to move a shape and record its upload. Submitting and
//! waiting for the device happen between the timed parts.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion};
use planecast::wgpu31::{DeviceRays, DeviceScene, Raycaster, Readback, wgpu};
use planecast::{Camera, Hit, Query, Rect, Scene, ShapeId, Transform};

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raycaster: Raycaster,
    readback: Readback<Hit, ShapeId>,
    hit: wgpu::Buffer,
    scene: Scene,
    copy: DeviceScene,
    random: fastrand::Rng,
}

impl Host {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, shapes: u32) -> Self {
        let mut scene = Scene::new();
        for id in (0..shapes).map(ShapeId::new) {
            scene.add(Rect::new([1.0; 2]).with_transform(in_cell(id, [0.0; 2]))).unwrap();
        }
        let mut host = Self {
            device: device.clone(),
            queue: queue.clone(),
            raycaster: Raycaster::new(device).unwrap(),
            readback: Readback::new(device, 2).unwrap(),
            hit: device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size_of::<Hit>() as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            scene,
            copy: DeviceScene::new(device),
            random: fastrand::Rng::with_seed(1),
        };
        host.frame();
        host
    }

    /// Moves a random shape, picks it and checks the answer. Gives the time of the first two.
    fn frame(&mut self) -> [Duration; 2] {
        let id = ShapeId::new(self.random.u32(..self.scene.len() as u32));
        let place = in_cell(id, [3.0 * self.random.f32(), 3.0 * self.random.f32()]);
        let ([x, y, _], camera) = (place.position(), Camera::overlay());
        let mut encoder = self.device.create_command_encoder(&Default::default());

        let start = Instant::now();
        self.scene.set_transform(id, place).unwrap();
        self.copy.update(&mut encoder, &self.scene).unwrap();
        let moved = Instant::now();
        let (rays, hit) = (DeviceRays::point(&camera, [x, y]), self.hit.slice(..));
        self.copy.update(&mut encoder, &self.scene).unwrap();
        self.raycaster.nearest(&mut encoder, &self.copy, &Query::new(), rays, hit).unwrap();
        self.readback.record(&mut encoder, hit, id).unwrap();
        let picked = Instant::now();

        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let (id, hits) = self.readback.receive().unwrap().unwrap();
        assert_eq!(hits[0].shape(), Some(id));
        [moved - start, picked - moved]
    }
}

/// Each shape has a cell of a grid to itself, 4 wide.
fn in_cell(id: ShapeId, [x, y]: [f32; 2]) -> Transform {
    let (column, row) = (id.index() % 320, id.index() / 320);
    Transform::at([4.0 * column as f32 + x, 4.0 * row as f32 + y, 0.0])
}

fn embed(criterion: &mut Criterion) {
    let instance =
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();

    let mut group = criterion.benchmark_group("embed");
    group.warm_up_time(Duration::from_secs(1)).measurement_time(Duration::from_secs(4));
    for shapes in [1_000, 100_000] {
        let mut host = Host::new(&device, &queue, shapes);
        for (part, name) in ["move one shape", "record one pick"].into_iter().enumerate() {
            group.bench_function(BenchmarkId::new(name, shapes), |bencher| {
                bencher.iter_custom(|frames| (0..frames).map(|_| host.frame()[part]).sum());
            });
        }
    }
    group.finish();
}

criterion::criterion_group!(benches, embed);
criterion::criterion_main!(benches);

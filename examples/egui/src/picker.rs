//! All of the example's GPU work: one ray a frame, answered without waiting.

use eframe::wgpu;
use planecast::wgpu30::{DeviceRays, DeviceScene, Raycaster, Readback};
use planecast::{Camera, Hit, Query, Result, Scene};

#[derive(Clone, Copy, PartialEq)]
pub struct Pointer {
    pub position: [f32; 2],
    pub down: bool,
}

pub struct Picker {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raycaster: Raycaster,
    scene: DeviceScene,
    hit: wgpu::Buffer,
    readback: Readback<Hit, Pointer>,
    asked: Option<(Camera, Pointer)>,
}

impl Picker {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            raycaster: Raycaster::new(device)?,
            scene: DeviceScene::new(device),
            hit: device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("hit"),
                size: size_of::<Hit>() as u64,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            }),
            readback: Readback::new(device, 4)?,
            asked: None,
        })
    }

    /// Asks what is under the pointer, unless nothing has changed: a still window then goes idle.
    pub fn pick(&mut self, scene: &Scene, camera: &Camera, pointer: Pointer) -> Result<()> {
        if self.asked == Some((*camera, pointer)) {
            return Ok(());
        }
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let (rays, hit) = (DeviceRays::point(camera, pointer.position), self.hit.slice(..));
        self.scene.update(&mut encoder, scene)?;
        self.raycaster.nearest(&mut encoder, &self.scene, &Query::new(), rays, hit)?;
        if self.readback.record(&mut encoder, hit, pointer)? {
            self.asked = Some((*camera, pointer));
        }
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// The oldest answer that has arrived, with the pointer as it was when it was asked.
    pub fn receive(&mut self) -> Result<Option<(Pointer, Hit)>> {
        Ok(self.readback.receive()?.map(|(pointer, hits)| (pointer, hits[0])))
    }

    pub fn is_pending(&self) -> bool {
        self.readback.is_pending()
    }
}

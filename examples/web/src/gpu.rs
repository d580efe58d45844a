//! Casts on a WebGPU device. Nothing may block here, so each result is awaited.

use bytemuck::Pod;
use planecast::wgpu31::{DeviceRays, DeviceScene, Raycaster, Readback};
use planecast::{Camera, Hit, Scene};
use wasm_bindgen::prelude::*;
use web_time::Instant;
use wgpu::{BufferSlice, BufferUsages, CommandEncoder};

use crate::model::Model;
use crate::picture::PIXELS;
use crate::timing::{LEAST_TIME, Timing};
use crate::{EVERY_HIT, Result};

/// Metal loses a device that is given thousands of passes at once.
const CASTS_IN_A_SUBMIT: u32 = 64;

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    raycaster: Raycaster,
    scene: DeviceScene,
    hits: wgpu::Buffer,
    normals: wgpu::Buffer,
    /// Each timed cast writes its serial number here, if it ran to its end.
    proof: wgpu::Buffer,
    serial: u32,
}

impl Gpu {
    pub async fn open() -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&wanted).await?;
        let buffer = |size: usize| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: size as u64,
                usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        Ok(Self {
            raycaster: Raycaster::new(&device)?,
            scene: DeviceScene::new(&device),
            hits: buffer(PIXELS * size_of::<Hit>()),
            normals: buffer(PIXELS * size_of::<[f32; 3]>()),
            proof: buffer(size_of::<u32>()),
            serial: 0,
            device,
            queue,
        })
    }

    pub async fn pick(&mut self, scene: &Scene, camera: &Camera, point: [f32; 2]) -> Result<Hit> {
        let (mut encoder, hit) = (self.begin(scene)?, self.hits.slice(..size_of::<Hit>() as u64));
        self.raycaster.nearest(
            &mut encoder,
            &self.scene,
            &EVERY_HIT,
            DeviceRays::point(camera, point),
            hit,
        )?;
        Ok(self.read(encoder, hit).await?[0])
    }

    pub async fn pixels(&mut self, scene: &Scene, camera: &Camera) -> Result<Vec<(Hit, [f32; 3])>> {
        let mut encoder = self.begin(scene)?;
        let rays = DeviceRays::pixels(camera)?.with_normals(self.normals.slice(..));
        self.raycaster.nearest(&mut encoder, &self.scene, &EVERY_HIT, rays, self.hits.slice(..))?;
        let hits: Vec<Hit> = self.read(encoder, self.hits.slice(..)).await?;
        let normals = self.read(self.encoder(), self.normals.slice(..)).await?;
        Ok(hits.into_iter().zip(normals).collect())
    }

    /// From the first cast's recording to the last one's end. The hits stay on the device meanwhile.
    pub async fn time(&mut self, model: &Model, camera: &Camera) -> Result<Timing> {
        let scene = &model.scene;
        self.cast_pictures(scene, camera, 1).await?;
        let mut casts = 1;
        let taken = loop {
            let start = Instant::now();
            self.cast_pictures(scene, camera, casts).await?;
            if start.elapsed() >= LEAST_TIME {
                break start.elapsed();
            }
            casts *= 2;
        };
        let hits = self.read(self.encoder(), self.hits.slice(..)).await?;
        Timing::new(model.reference(), camera, &hits, casts, taken)
    }

    async fn cast_pictures(&mut self, scene: &Scene, camera: &Camera, casts: u32) -> Result<()> {
        let mut encoder = self.begin(scene)?;
        for cast in 1..=casts {
            self.serial += 1;
            let rays = DeviceRays::pixels(camera)?.with_proof(&self.proof, 0, self.serial);
            self.raycaster.nearest(
                &mut encoder,
                &self.scene,
                &EVERY_HIT,
                rays,
                self.hits.slice(..),
            )?;
            if cast % CASTS_IN_A_SUBMIT == 0 {
                self.queue.submit([std::mem::replace(&mut encoder, self.encoder()).finish()]);
            }
        }
        match self.read::<u32>(encoder, self.proof.slice(..)).await?[..] == [self.serial] {
            true => Ok(()),
            false => Err(JsError::new("the driver stopped a cast before its end")),
        }
    }

    fn encoder(&self) -> CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn begin(&mut self, scene: &Scene) -> Result<CommandEncoder> {
        let mut encoder = self.encoder();
        self.scene.update(&mut encoder, scene)?;
        Ok(encoder)
    }

    /// Submits, and waits for `source`. A renderer would keep one `Readback`, and not wait.
    async fn read<T: Pod>(
        &self,
        mut encoder: CommandEncoder,
        source: BufferSlice<'_>,
    ) -> Result<Vec<T>> {
        let mut readback = Readback::<T, ()>::new(&self.device, 1)?;
        readback.record(&mut encoder, source, ())?;
        self.queue.submit([encoder.finish()]);
        loop {
            if let Some(((), items)) = readback.receive()? {
                return Ok(items);
            }
            next_turn().await;
        }
    }
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &js_sys::Function);
}

/// Lets the browser run, which is when copies arrive.
async fn next_turn() {
    let timer = js_sys::Promise::new(&mut |resolve, _| set_timeout(&resolve));
    let _ = wasm_bindgen_futures::JsFuture::from(timer).await;
}

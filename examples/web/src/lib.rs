//! What the page asks of planecast. `page/main.js` makes one call at a time.

mod cpu;
mod gpu;
mod knot;
mod model;
mod picture;
mod timing;

use planecast::{Hit, Query};
use wasm_bindgen::prelude::*;

use gpu::Gpu;
use model::{Model, Orbit};
use timing::Timing;

type Result<T> = std::result::Result<T, JsError>;

const EVERY_HIT: Query = Query::new();

#[wasm_bindgen]
pub struct Viewer {
    model: Model,
    gpu: Option<Gpu>,
    cpu: planecast::Caster,
}

#[wasm_bindgen(getter_with_clone)]
pub struct Pick {
    pub description: String,
    /// The triangle's corners in the picture, as x and y in turn.
    pub outline: Vec<f32>,
}

#[wasm_bindgen]
impl Viewer {
    /// It starts on the CPU, with a model of its own.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Self> {
        Ok(Self { model: Model::knot()?, gpu: None, cpu: planecast::Caster::new()? })
    }

    pub async fn open_gpu(&mut self) -> Result<()> {
        self.gpu = Some(Gpu::open().await?);
        Ok(())
    }

    pub fn close_gpu(&mut self) {
        self.gpu = None;
    }

    /// After an error, the last model stays.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.model = Model::read(name, bytes)?;
        Ok(())
    }

    pub fn summary(&self) -> String {
        self.model.summary.clone()
    }

    /// The picture in RGBA, with a ray for each pixel.
    pub async fn draw(&mut self, orbit: &Orbit) -> Result<Vec<u8>> {
        let (scene, view) = (&self.model.scene, self.model.view(orbit)?);
        let hits = match &mut self.gpu {
            Some(gpu) => gpu.pixels(scene, &view.camera).await?,
            None => cpu::pixels(&self.cpu, scene, &view.camera)?,
        };
        Ok(picture::shade(&hits, view.towards_eye))
    }

    pub async fn pick(&mut self, orbit: &Orbit, x: f32, y: f32) -> Result<Option<Pick>> {
        let (scene, view) = (&self.model.scene, self.model.view(orbit)?);
        let ray = view.camera.ray([x, y]);
        let hit: Hit = match &mut self.gpu {
            Some(gpu) => gpu.pick(scene, &view.camera, [x, y]).await?,
            None => self.cpu.nearest(scene, &EVERY_HIT, &[ray])?[0],
        };
        Ok(self.model.describe(&ray, &hit).map(|description| {
            let corners = self.model.corners(&hit).into_iter().flatten();
            Pick { description, outline: corners.flat_map(|it| view.project(it)).collect() }
        }))
    }

    pub fn time_cpu(&self, orbit: &Orbit) -> Result<Timing> {
        cpu::time(&self.cpu, &self.model, &self.model.view(orbit)?.camera)
    }

    pub async fn time_gpu(&mut self, orbit: &Orbit) -> Result<Timing> {
        let gpu = self.gpu.as_mut().ok_or_else(|| JsError::new("there is no GPU"))?;
        gpu.time(&self.model, &self.model.view(orbit)?.camera).await
    }
}

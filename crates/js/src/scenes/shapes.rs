//! Adding, changing and removing shapes.

use js_sys::{Float32Array, Float64Array, Uint32Array};
use planecast::named::heightfield_bytes;
use planecast::{Placement, ShapeId, Vectors, WorldGeometry, WorldMesh, WorldShape};
use wasm_bindgen::prelude::*;

use super::scene::Scene;
use crate::arrays::{Floats, Rows, check_mesh, check_room, doubles, fixed, singles, words};
use crate::errors::{Result, out_of_range};

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface Settings {
  transform?: Float64Array;
  layers?: number;
  order?: number;
  twoSided?: boolean;
  transmittance?: number;
  name?: string;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Settings")]
    pub type Settings;
    #[wasm_bindgen(method, getter)]
    fn transform(this: &Settings) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn layers(this: &Settings) -> Option<u32>;
    #[wasm_bindgen(method, getter)]
    fn order(this: &Settings) -> Option<i32>;
    #[wasm_bindgen(method, getter, js_name = twoSided)]
    fn two_sided(this: &Settings) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn transmittance(this: &Settings) -> Option<f32>;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Settings) -> Option<String>;
}

impl Settings {
    fn placement(&self) -> Result<Placement> {
        self.transform()
            .map_or(Ok(Placement::IDENTITY), |it| Ok(Placement::from_matrix(fixed(&it))?))
    }
}

impl Scene {
    /// `shape` keeps what the settings leave out, but for its place and its name.
    fn add(&mut self, mut shape: WorldShape, settings: &Settings) -> Result<u32> {
        shape.placement = settings.placement()?;
        shape.name = settings.name().map(Into::into);
        shape.layers = settings.layers().unwrap_or(shape.layers);
        shape.order = settings.order().unwrap_or(shape.order);
        shape.is_two_sided = settings.two_sided().unwrap_or(shape.is_two_sided);
        shape.transmittance = settings.transmittance().unwrap_or(shape.transmittance);
        Ok(self.world.add(shape)?.index())
    }

    fn add_built(&mut self, mesh: WorldMesh, settings: &Settings) -> Result<u32> {
        self.warnings.extend(mesh.doubt().map(Into::into));
        self.add(WorldGeometry::from(mesh).into(), settings)
    }
}

#[wasm_bindgen]
impl Scene {
    pub fn add_shape(&mut self, kind: &str, sizes: &[f64], settings: &Settings) -> Result<u32> {
        let geometry = WorldGeometry::of_kind(kind, sizes);
        self.add(geometry.ok_or_else(|| out_of_range("`kind` is unknown"))?.into(), settings)
    }

    pub fn add_mesh(
        &mut self,
        positions: &Floats,
        indices: &Uint32Array,
        settings: &Settings,
    ) -> Result<u32> {
        let (vertices, triangles) = (Rows::of("positions", positions)?, words("indices", indices)?);
        check_mesh(vertices.count(), triangles.len())?;
        let mesh = self.world.build_mesh(vertices, triangles, &settings.placement()?)?;
        self.add_built(mesh, settings)
    }

    pub fn add_heightfield(
        &mut self,
        heights: &Floats,
        columns: usize,
        spacing: &[f64],
        settings: &Settings,
    ) -> Result<u32> {
        let (single, double): (Vec<f32>, Vec<f64>) = match heights.dyn_ref::<Float32Array>() {
            Some(heights) => (singles("heights", heights)?, Vec::new()),
            None => (Vec::new(), doubles("heights", heights.unchecked_ref())?),
        };
        let samples = single.len() + double.len();
        check_room("heights", heightfield_bytes(samples))?;
        let height = |at: usize| single.get(at).map_or_else(|| double[at], |&it| it.into());
        let size = [samples / columns, columns];
        let mesh =
            self.world.build_heightfield(size, fixed(spacing), |i, j| height(i * columns + j))?;
        self.add_built(mesh, settings)
    }

    pub fn add_instance(&mut self, id: u32, settings: &Settings) -> Result<u32> {
        let _ = self.world.placement(ShapeId::new(id))?;
        self.add(self.world.shape(ShapeId::new(id))?.clone(), settings)
    }

    pub fn set_transforms(&mut self, ids: &Uint32Array, matrices: &Float64Array) -> Result<()> {
        let (ids, matrices) = (words("ids", ids)?, doubles("transforms", matrices)?);
        let place = |(id, matrix)| Ok((ShapeId::new(id), Placement::from_matrix(matrix)?));
        let moves: Vec<_> = ids.into_iter().zip(matrices).map(place).collect::<Result<_>>()?;
        Ok(self.world.set_placements(&moves)?)
    }

    pub fn set_vertices(&mut self, id: u32, positions: &Floats) -> Result<()> {
        let (id, vertices) = (ShapeId::new(id), Rows::of("positions", positions)?);
        check_mesh(vertices.count(), self.world.mesh(id)?.triangle_count())?;
        let mesh = self.world.deform_mesh(id, vertices)?;
        self.warnings.extend(mesh.doubt().map(Into::into));
        Ok(self.world.set_mesh(id, mesh)?)
    }

    pub fn set_layers(&mut self, id: u32, layers: u32) -> Result<()> {
        Ok(self.world.set_layers(ShapeId::new(id), layers)?)
    }

    pub fn set_transmittance(&mut self, id: u32, transmittance: f32) -> Result<()> {
        Ok(self.world.set_transmittance(ShapeId::new(id), transmittance)?)
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        Ok(self.world.remove(ShapeId::new(id)).map(drop)?)
    }
}

//! The handle of a world, and what it holds.

use bytemuck::cast_slice;
use js_sys::{Array, Float64Array, Uint32Array};
use planecast::{Origin, Rebasing, ShapeId, World};
use wasm_bindgen::prelude::*;

use super::source::RecentFans;
use crate::arrays::{check_room, fixed};
use crate::errors::Result;

#[wasm_bindgen]
#[derive(Clone, Default)]
pub struct Scene {
    pub(crate) world: World,
    pub(crate) fans: RecentFans,
    pub(crate) warnings: Vec<String>,
    /// What the last single ray found.
    pub(crate) found: Vec<f64>,
}

pub fn rebasing(origin: Option<Vec<f64>>) -> Result<Rebasing> {
    Ok(origin
        .map(|it| Origin::new(fixed::<_, 3>(&it)))
        .transpose()?
        .map_or(Rebasing::Auto, Into::into))
}

#[wasm_bindgen]
impl Scene {
    /// With no `origin`, it chooses its own.
    #[wasm_bindgen(constructor)]
    pub fn new(origin: Option<Vec<f64>>) -> Result<Self> {
        Ok(Self { world: World::with_rebasing(rebasing(origin)?), ..Self::default() })
    }

    pub fn snapshot(&self) -> Self {
        self.clone()
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    pub fn size(&self) -> usize {
        self.world.len()
    }

    pub fn has(&self, id: u32) -> bool {
        self.world.get(ShapeId::new(id)).is_some()
    }

    pub fn next_id(&self) -> u32 {
        self.world.next_id().index()
    }

    pub fn ids(&self) -> Vec<u32> {
        self.world.iter().map(|(id, _)| id.index()).collect()
    }

    pub fn name(&self, id: u32) -> Result<Option<String>> {
        Ok(self.world.shape(ShapeId::new(id))?.name.as_deref().map(Into::into))
    }

    pub fn transmittance(&self, id: u32) -> Result<f32> {
        Ok(self.world.shape(ShapeId::new(id))?.transmittance)
    }

    pub fn triangle_count(&self) -> f64 {
        self.world.triangle_count() as f64
    }

    pub fn bounds(&self) -> Option<Vec<f64>> {
        self.world.bounds().map(|it| it.concat())
    }

    pub fn transform(&self, id: u32) -> Result<Vec<f64>> {
        Ok(self.world.placement(ShapeId::new(id))?.matrix().to_vec())
    }

    #[wasm_bindgen(unchecked_return_type = "[Float64Array, Uint32Array]")]
    pub fn mesh(&self, id: u32) -> Result<Array> {
        let mesh = self.world.mesh(ShapeId::new(id))?;
        check_room("id", (2 * mesh.vertex_count() + mesh.triangle_count()).saturating_mul(12))?;
        let (vertices, triangles) = self.world.placed_mesh(ShapeId::new(id))?;
        let positions = Float64Array::from(cast_slice::<_, f64>(&vertices));
        Ok(Array::of2(&positions, &Uint32Array::from(cast_slice::<_, u32>(&triangles))))
    }

    pub fn triangle(&self, id: u32, primitive: u32) -> Result<Option<Vec<f64>>> {
        self.world.shape(ShapeId::new(id))?;
        let corners = self.world.placed_triangle(ShapeId::new(id), primitive);
        Ok(corners.ok().flatten().map(|it| it.concat()))
    }
}

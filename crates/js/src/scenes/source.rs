//! From a description of rays or points to the engine's.

use std::collections::VecDeque;

use js_sys::{Float32Array, Float64Array};
use planecast::named::Kind;
use planecast::{Camera, Depth, Grid, RayFilter, ShapeId, WorldCamera, WorldDirections, WorldRays};
use wasm_bindgen::prelude::*;

use crate::arrays::{Floats, Rows, doubles, fixed, singles, zeroed};
use crate::errors::Result;

/// A robot may have so many sensors.
const KEPT_FANS: usize = 4;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
export interface Source {
  kind: "rays" | "segments" | "pairs" | "points" | "fan" | "sky" | "pixels" | "screen";
  starts?: Float32Array | Float64Array;
  /** In place of `starts`: two corners, and the cells along each axis. */
  grid?: Float64Array;
  towards?: Float32Array | Float64Array;
  /** Fans with the same key have the same directions and weights. */
  key?: number;
  weights?: Float32Array;
  normals?: Float32Array;
  rotations?: Float32Array;
  /** The view, the projection, the width and the height. */
  camera?: Float64Array;
  depth?: string;
  /** Each has one number for all, or one for each ray or origin. */
  tMin?: Float64Array;
  tMax?: Float64Array;
  radius?: Float64Array;
  mask?: Float64Array;
  ignore?: Float64Array;
}
"#;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Source")]
    pub type Source;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &Source) -> String;
    #[wasm_bindgen(method, getter)]
    fn starts(this: &Source) -> Floats;
    #[wasm_bindgen(method, getter)]
    fn grid(this: &Source) -> Option<Vec<f64>>;
    #[wasm_bindgen(method, getter)]
    fn towards(this: &Source) -> Floats;
    #[wasm_bindgen(method, getter)]
    fn key(this: &Source) -> f64;
    #[wasm_bindgen(method, getter)]
    fn weights(this: &Source) -> Option<Float32Array>;
    #[wasm_bindgen(method, getter)]
    fn normals(this: &Source) -> Option<Float32Array>;
    #[wasm_bindgen(method, getter)]
    fn rotations(this: &Source) -> Option<Float32Array>;
    #[wasm_bindgen(method, getter)]
    fn camera(this: &Source) -> Vec<f64>;
    #[wasm_bindgen(method, getter)]
    fn depth(this: &Source) -> String;
    #[wasm_bindgen(method, indexing_getter)]
    fn filter(this: &Source, name: &str) -> Option<Float64Array>;
}

/// The directions of a scene's latest fans, which are then sorted and uploaded only once.
#[derive(Clone, Default)]
pub struct RecentFans(VecDeque<(f64, WorldDirections)>);

impl RecentFans {
    fn get(&mut self, fan: &Source) -> Result<WorldDirections> {
        let kept = self.0.iter().position(|it| it.0 == fan.key()).and_then(|at| self.0.remove(at));
        let directions = kept.map_or_else(|| fan.directions(false), |it| Ok(it.1))?;
        self.0.truncate(KEPT_FANS - 1);
        self.0.push_front((fan.key(), directions.clone()));
        Ok(directions)
    }
}

type Narrow = fn(RayFilter, f64) -> RayFilter;

const FILTERS: [(&str, Narrow); 5] = [
    ("tMin", |filter, it| filter.with_t_min(it as f32)),
    ("tMax", |filter, it| filter.with_t_max(it as f32)),
    ("radius", |filter, it| filter.with_radius(it as f32)),
    ("mask", |filter, it| filter.with_mask(it as i64 as u32)),
    ("ignore", |filter, it| filter.with_ignore(shape_id(it as i64 as u32))),
];

pub fn shape_id(id: u32) -> Option<ShapeId> {
    (id != u32::MAX).then(|| ShapeId::new(id))
}

impl Source {
    pub fn rays(&self, kind: &Kind, fans: &mut RecentFans) -> Result<WorldRays<'static>> {
        let (starts, towards) = (|| self.positions(), || Rows::of("directions", &self.towards()));
        let fan = |directions: WorldDirections| -> Result<_> {
            let normals = self.normals().map(|it| singles("normals", &it)).transpose()?;
            let rotations = self.rotations().map(|it| singles("rotations", &it)).transpose()?;
            let turns = kind.turns(normals.as_deref(), rotations.as_deref())?;
            Ok(WorldRays::fan(starts()?, turns, &directions)?)
        };
        self.filtered(match &*self.kind() {
            "rays" => WorldRays::from_raw(starts()?, towards()?)?,
            "segments" => WorldRays::segments(starts()?, towards()?)?,
            "pairs" => WorldRays::segment_grid(starts()?, towards()?)?,
            "fan" => fan(fans.get(self)?)?,
            "sky" => fan(self.directions(true)?)?,
            "pixels" => WorldRays::pixels(&self.lens()?)?,
            "screen" => WorldRays::points(&self.lens()?, starts()?),
            _ => WorldRays::positions(starts()?),
        })
    }

    fn positions(&self) -> Result<Rows> {
        let Some(grid) = self.grid() else { return Rows::of("origins", &self.starts()) };
        let [low, high, cells]: [[f64; 3]; 3] = bytemuck::cast(fixed::<_, 9>(&grid));
        Ok(Rows::Cells(Grid::new(low, high, cells.map(|it| it as usize))?))
    }

    fn directions(&self, normalises: bool) -> Result<WorldDirections> {
        let weights = self.weights().map(|it| singles("weights", &it)).transpose()?;
        let make = if normalises { WorldDirections::new } else { WorldDirections::from_raw };
        Ok(make(Rows::of("directions", &self.towards())?, weights.as_deref())?)
    }

    fn lens(&self) -> Result<WorldCamera> {
        let numbers: [f64; 34] = fixed(&self.camera());
        let [.., width, height] = numbers.map(|it| it as f32);
        let depth = match &*self.depth() {
            "opengl" => Depth::OpenGl,
            "reversed" => Depth::Reversed,
            _ => Depth::Standard,
        };
        let projection = fixed::<_, 16>(&numbers[16..]).map(|it| it as f32);
        let lens = Camera::matrices([0.0; 16], projection, depth, [0.0, 0.0, width, height]);
        Ok(WorldCamera::matrices(lens, fixed(&numbers))?)
    }

    /// The one filter of all rays, unless they have none or each its own. It is stored only by blocks.
    pub fn shared_filter(&self) -> Option<RayFilter> {
        let mut shared = None;
        for (name, narrow) in FILTERS {
            let Some(values) = self.filter(name) else { continue };
            let value = (values.length() == 1).then(|| values.get_index(0))?;
            shared = Some(narrow(shared.unwrap_or(RayFilter::new()), value));
        }
        shared
    }

    fn filtered(&self, rays: WorldRays<'static>) -> Result<WorldRays<'static>> {
        if self.shared_filter().is_some() {
            return Ok(rays);
        }
        let mut filters = Vec::new();
        for (name, narrow) in FILTERS {
            let Some(values) = self.filter(name) else { continue };
            if filters.is_empty() {
                filters = zeroed(name, rays.origin_count())?;
                filters.fill(RayFilter::new());
            }
            let values: Vec<f64> = doubles(name, &values)?;
            let pairs = filters.iter_mut().zip(values.iter().cycle());
            pairs.for_each(|(filter, &value)| *filter = narrow(*filter, value));
        }
        Ok(if filters.is_empty() { rays } else { rays.with_filters(filters)? })
    }
}

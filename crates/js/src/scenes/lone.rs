//! One ray. Only numbers cross to JavaScript, since making an object here would cost more than the ray.

use planecast::Query;
use wasm_bindgen::prelude::*;

use super::scene::Scene;
use super::source::shape_id;
use crate::errors::Result;

/// Twins of those in `lib/lone.ts`.
const ALL: u32 = 1;
const CULL_BACK: u32 = 2;
const TOUCHING: u32 = 4;

#[wasm_bindgen]
impl Scene {
    /// The address of the number of hits. Each hit's t, shape, primitive, u, v, front, point and
    /// normal follow that, until the next call.
    #[allow(clippy::too_many_arguments, reason = "an array would have to be copied")]
    pub fn raycast(
        &mut self,
        ox: f64,
        oy: f64,
        oz: f64,
        dx: f64,
        dy: f64,
        dz: f64,
        t_min: f32,
        t_max: f32,
        radius: f32,
        mask: u32,
        ignore: u32,
        flags: u32,
    ) -> Result<usize> {
        let (Self { world, found, .. }, has) = (self, |flag: u32| flags & flag != 0);
        let query = Query::new().with_t_min(t_min).with_t_max(t_max).with_radius(radius);
        let query =
            query.with_mask(mask).with_cull_back(has(CULL_BACK)).with_touching(has(TOUCHING));
        let (ray, ignore) = ([[ox, oy, oz], [dx, dy, dz]], shape_id(ignore));
        let (first, all) = match has(ALL) {
            true => (None, world.raycast_all(ray, &query, ignore)?),
            false => (world.raycast_from(ray, &query, ignore)?, Vec::new()),
        };
        let hits = if has(ALL) { &all[..] } else { first.as_slice() };
        found.clear();
        found.push(hits.len() as f64);
        let locator = world.locator(hits.len());
        for (hit, arrival) in hits {
            let ([u, v], shape) = (hit.uv(), hit.shape().map_or(u32::MAX, |it| it.index()));
            let normal = locator.normal_at(arrival, hit);
            found.extend([f64::from(hit.t()), shape.into(), hit.primitive().into()]);
            found.extend([f64::from(u), v.into(), hit.is_front().into()]);
            found.extend(locator.point_at(arrival, hit).unwrap_or(arrival.rough_point()));
            found.extend(normal.unwrap_or_default().map(f64::from));
        }
        Ok(found.as_ptr().addr())
    }
}

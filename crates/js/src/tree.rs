//! One mesh and one ray at a time, which is all that three.js's `Raycaster` needs. So its module is small.

use std::array::from_fn;

use js_sys::Uint32Array;
use planecast::{Hit, HitLists, Mesh, Origin, Query, Ray, Scene, Transform, Vectors};
use wasm_bindgen::prelude::*;

use crate::arrays::{Floats, Rows, check_mesh, words};
use crate::errors::Result;

/// A mesh that is this many of its sizes from zero is measured from its middle.
const FAR_SIZES: f64 = 4.0;

#[wasm_bindgen]
pub struct Tree {
    mesh: Mesh,
    scene: Scene,
    origin: Origin,
    bounds: [[f64; 3]; 2],
    lists: HitLists,
    found: Vec<f64>,
}

#[wasm_bindgen]
impl Tree {
    #[wasm_bindgen(constructor)]
    pub fn new(positions: &Floats, indices: &Uint32Array) -> Result<Self> {
        let triangles = words("indices", indices)?;
        Self::around(positions, triangles.len(), |vertices| Mesh::new(vertices, triangles))
    }

    /// The same triangles on other vertices.
    pub fn refit(&mut self, positions: &Floats) -> Result<()> {
        let deform = |vertices| self.mesh.with_vertices(vertices);
        *self = Self::around(positions, self.mesh.triangles().len(), deform)?;
        Ok(())
    }

    /// The least corner, and the greatest.
    pub fn bounds(&self) -> Vec<f64> {
        self.bounds.concat()
    }

    /// The address of the number of hits. Each hit's triangle, u and v follow that, until the next call.
    #[allow(clippy::too_many_arguments, reason = "an array would have to be copied")]
    pub fn cast(
        &mut self,
        ox: f64,
        oy: f64,
        oz: f64,
        dx: f32,
        dy: f32,
        dz: f32,
        t_max: f32,
        culls_back: bool,
        wants_all: bool,
    ) -> usize {
        let Self { scene, origin, lists, found, .. } = self;
        let ray = Ray::from_raw(origin.point([ox, oy, oz]), [dx, dy, dz]);
        // three.js hits the surface that a ray starts on.
        let query = Query::new().with_t_max(t_max).with_cull_back(culls_back).with_touching(true);
        let first: Option<Hit>;
        let hits = if wants_all {
            scene.raycast_all(&ray, &query, |_, _| true, lists).map_or(&[][..], |()| lists.hits())
        } else {
            first = scene.raycast(&ray, &query, |_, _| true).unwrap_or_default();
            first.as_slice()
        };
        found.clear();
        found.push(hits.len() as f64);
        for hit in hits {
            let [u, v] = hit.uv();
            found.extend([f64::from(hit.primitive()), u.into(), v.into()]);
        }
        found.as_ptr().addr()
    }
}

impl Tree {
    fn around(
        positions: &Floats,
        triangles: usize,
        make: impl FnOnce(Vec<[f32; 3]>) -> planecast::Result<Mesh>,
    ) -> Result<Self> {
        let rows = Rows::of("positions", positions)?;
        check_mesh(rows.count(), triangles)?;
        let vertices = (0..rows.count()).map(|row| rows.vector(row));
        let bounds @ [low, high] =
            vertices.clone().fold([[f64::MAX; 3], [f64::MIN; 3]], |[low, high], it| {
                [from_fn(|axis| low[axis].min(it[axis])), from_fn(|axis| high[axis].max(it[axis]))]
            });
        let size = (0..3).fold(0.0, |size, axis| (high[axis] - low[axis]).max(size));
        // With a middle in float32, the differences are exact.
        let middle = from_fn(|axis| f64::from(low[axis].midpoint(high[axis]) as f32));
        let far: [f64; 3] = middle.map(|it| if it.abs() > FAR_SIZES * size { it } else { 0.0 });
        let origin = Origin::new(far)?;
        let (mesh, mut scene) =
            (make(vertices.map(|it| origin.point(it)).collect())?, Scene::new());
        scene.add(mesh.placed(Transform::IDENTITY))?;
        Ok(Self { mesh, scene, origin, bounds, lists: HitLists::new(), found: Vec::new() })
    }
}

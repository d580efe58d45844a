//! The row that `nearest` and `all` share.

use planecast::io::_results::{Cells, Row};
use planecast::{Hit, Ray, Scene, ShapeId};

use crate::cast::normal::normal_cells;
use crate::cast::picture::Picture;

/// A ray's nearest hit in a scene, or one of all its hits.
#[derive(Default)]
pub struct HitRow<const NORMALS: bool> {
    ray: u64,
    /// With the point where it lies.
    hit: Option<(Hit, [f32; 3])>,
    normal: Option<[f32; 3]>,
}

impl<const NORMALS: bool> HitRow<NORMALS> {
    pub fn new(
        scene: &Scene,
        (number, ray): (u64, Ray),
        hit: &Hit,
        normal: Option<[f32; 3]>,
    ) -> Self {
        let hit = scene.point_at(&ray, hit).map(|point| (*hit, point));
        Self { ray: number, hit, normal: hit.and(normal) }
    }

    /// Draws the surface, which lets `transmittance` of what is behind it show through.
    pub fn paint(&self, scene: &Scene, transmittance: f32, picture: &mut Picture<'_>) {
        let colour = self.hit.and_then(|(hit, _)| picture.shade_hit(scene, self.ray, &hit));
        if let Some(colour) = colour {
            picture.paint(self.ray, colour, transmittance);
        }
    }
}

impl<const NORMALS: bool> Row for HitRow<NORMALS> {
    fn cells(&self, cells: &mut impl Cells) {
        let (hit, point) = self.hit.unzip();
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(hit.is_some()));
        cells.f32("t", hit.map(|hit| hit.t()));
        cells.point(point);
        cells.u32("shape", hit.and_then(|hit| hit.shape()).map(ShapeId::index));
        cells.u32("primitive", hit.map(|hit| hit.primitive()));
        cells.f32("u", hit.map(|hit| hit.uv()[0]));
        cells.f32("v", hit.map(|hit| hit.uv()[1]));
        cells.flag("front", hit.map(|hit| hit.is_front()));
        normal_cells(NORMALS, self.normal, cells);
    }
}

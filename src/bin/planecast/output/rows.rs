//! The rows of the result tables.

use planecast::io::_results::{Cells, Row};

/// A ray against a plane.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlaneRow {
    pub ray: u64,
    /// Unity's `enter`, which is reported for a miss too.
    pub t: f32,
    /// Where the ray hit, if it did.
    pub point: Option<[f32; 3]>,
}

/// A ray's nearest hit in a scene, or one of all its hits.
#[derive(Clone, Copy, Debug, Default)]
pub struct SceneRow {
    pub ray: u64,
    pub hit: Option<SceneHit>,
}

#[derive(Clone, Copy, Debug)]
pub struct SceneHit {
    pub t: f32,
    pub point: [f32; 3],
    pub shape: u32,
    pub primitive: u32,
    pub uv: [f32; 2],
    pub front: bool,
}

/// Whether a ray hit anything in a scene.
#[derive(Clone, Copy, Debug, Default)]
pub struct AnyRow {
    pub ray: u64,
    pub hit: bool,
}

impl Row for PlaneRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(self.point.is_some()));
        cells.f32("t", Some(self.t));
        cells.point(self.point);
    }
}

impl Row for SceneRow {
    fn cells(&self, cells: &mut impl Cells) {
        let hit = self.hit.as_ref();
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(hit.is_some()));
        cells.f32("t", hit.map(|hit| hit.t));
        cells.point(hit.map(|hit| hit.point));
        cells.u32("shape", hit.map(|hit| hit.shape));
        cells.u32("primitive", hit.map(|hit| hit.primitive));
        cells.f32("u", hit.map(|hit| hit.uv[0]));
        cells.f32("v", hit.map(|hit| hit.uv[1]));
        cells.flag("front", hit.map(|hit| hit.front));
    }
}

impl Row for AnyRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(self.hit));
    }
}

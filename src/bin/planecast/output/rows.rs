//! The rows of the result tables.

/// A row of one of the result tables. Its default value serves to list the columns.
pub trait Row: Default {
    /// Hands each cell to `cells` in order: the same columns for every row.
    fn cells(&self, cells: &mut impl Cells);
}

/// Takes a row's cells with their column names. `None` is a cell that does not apply to a miss.
pub trait Cells {
    fn u64(&mut self, name: &'static str, value: u64);
    fn u32(&mut self, name: &'static str, value: Option<u32>);
    fn flag(&mut self, name: &'static str, value: Option<bool>);
    fn f32(&mut self, name: &'static str, value: Option<f32>);

    fn point(&mut self, point: Option<[f32; 3]>) {
        self.f32("x", point.map(|[x, _, _]| x));
        self.f32("y", point.map(|[_, y, _]| y));
        self.f32("z", point.map(|[_, _, z]| z));
    }
}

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

/// The name and numpy type of each column of `R`.
pub fn columns<R: Row>() -> Vec<(&'static str, &'static str)> {
    let mut columns = Vec::new();
    R::default().cells(&mut columns);
    columns
}

impl Cells for Vec<(&'static str, &'static str)> {
    fn u64(&mut self, name: &'static str, _: u64) {
        self.push((name, "<u8"));
    }

    fn u32(&mut self, name: &'static str, _: Option<u32>) {
        self.push((name, "<u4"));
    }

    fn flag(&mut self, name: &'static str, _: Option<bool>) {
        self.push((name, "|u1"));
    }

    fn f32(&mut self, name: &'static str, _: Option<f32>) {
        self.push((name, "<f4"));
    }
}

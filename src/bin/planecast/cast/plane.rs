//! `--plane` and `--planes`: where each ray meets its plane.

use planecast::io::_results::{Cells, Row};
use planecast::{Plane, Planes, verify};

use super::answer::{Answerer, Batch};
use super::normal::normal_cells;
use super::picture::Picture;
use crate::failure::Failure;

#[derive(Default)]
pub struct PlaneCast<const NORMALS: bool>;

pub struct PlaneTarget {
    /// `None` if each ray has its own.
    pub plane: Option<Plane>,
    pub exact: bool,
}

#[derive(Default)]
pub struct PlaneRow<const NORMALS: bool> {
    ray: u64,
    /// Unity's `enter`, which is reported for a miss too.
    t: f32,
    /// Where the ray hit, if it did.
    point: Option<[f32; 3]>,
    normal: Option<[f32; 3]>,
}

impl<const NORMALS: bool> Row for PlaneRow<NORMALS> {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(self.point.is_some()));
        cells.f32("t", Some(self.t));
        cells.point(self.point);
        normal_cells(NORMALS, self.normal, cells);
    }
}

impl<const NORMALS: bool> Answerer for PlaneCast<NORMALS> {
    type Target = PlaneTarget;
    type Row = PlaneRow<NORMALS>;

    fn answer(&mut self, target: &PlaneTarget, batch: Batch<'_, Self::Row>) -> Result<(), Failure> {
        let Batch { first, rays, planes: each, caster, tally, outlet } = batch;
        let planes = target.plane.map_or(Planes::PerRay(each), Planes::One);
        let enter = caster.cast_plane(planes, rays)?;
        let check = if target.exact { verify::plane_exact } else { verify::plane };
        tally.note_cast(enter.run(), || check(planes, rays, &enter));
        outlet.send((first..).zip(rays.iter()).zip(&enter).map(|((number, ray), &t)| PlaneRow {
            ray: number,
            t,
            point: (t > 0.0).then(|| ray.point_at(t)),
            normal: (NORMALS && t > 0.0).then(|| {
                unit(target.plane.unwrap_or_else(|| each[(number - first) as usize]).normal())
            }),
        }))
    }

    fn paint(target: &PlaneTarget, row: &Self::Row, picture: &mut Picture<'_>) {
        if row.point.is_some() {
            let colour = picture.shade_plane(target.plane.as_ref(), row.ray, row.t);
            picture.paint(row.ray, colour, 0.0);
        }
    }
}

/// In f64, since a plane's normal may have any length.
fn unit(normal: [f32; 3]) -> [f32; 3] {
    let [x, y, z] = normal.map(f64::from);
    [x, y, z].map(|it| (it / (x * x + y * y + z * z).sqrt()) as f32)
}

//! `--query any`: whether each ray hits anything.

use planecast::io::_results::{Cells, Row};

use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::cast::picture::Picture;
use crate::failure::Failure;

#[derive(Default)]
pub struct Any;

#[derive(Default)]
pub struct AnyRow {
    ray: u64,
    hit: bool,
}

impl Row for AnyRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.flag("hit", Some(self.hit));
    }
}

impl Answerer for Any {
    type Target = SceneQuery;
    type Row = AnyRow;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, AnyRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let hits = caster.any(&target.scene, &target.query, rays)?;
        tally.note_cast(hits.run(), || target.reference().any(&target.query, rays, &hits));
        outlet.send((first..).zip(&hits).map(|(ray, &hit)| AnyRow { ray, hit }))
    }

    fn paint(_: &SceneQuery, row: &AnyRow, picture: &mut Picture<'_>) {
        if row.hit {
            picture.set(row.ray, [255; 3]);
        }
    }
}

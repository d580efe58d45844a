//! `--inside`: whether each point lies in a solid.

use planecast::io::_results::{Cells, Row};

use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::failure::Failure;

#[derive(Default)]
pub struct Inside;

#[derive(Default)]
pub struct InsideRow {
    point: u64,
    inside: bool,
}

impl Row for InsideRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("point", self.point);
        cells.flag("inside", Some(self.inside));
    }
}

impl Answerer for Inside {
    type Target = SceneQuery;
    type Row = InsideRow;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, InsideRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let answers = caster.inside(&target.scene, &target.query, rays)?;
        tally.note_cast(answers.run(), || target.reference().inside(&target.query, rays, &answers));
        outlet.send((first..).zip(answers).map(|(point, inside)| InsideRow { point, inside }))
    }
}

//! `--sum`: how many of each origin's rays hit anything, and their weight.

use planecast::io::_results::{Cells, Row};

use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::failure::Failure;

#[derive(Default)]
pub struct Sums {
    origins_done: u64,
}

#[derive(Default)]
pub struct SumsRow {
    origin: u64,
    sum: planecast::Sum,
}

impl Row for SumsRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("origin", self.origin);
        cells.u32("hits", Some(self.sum.hits()));
        cells.f32("weight", Some(self.sum.weight()));
    }
}

impl Answerer for Sums {
    type Target = SceneQuery;
    type Row = SumsRow;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, SumsRow>) -> Result<(), Failure> {
        let Batch { rays, caster, tally, outlet, .. } = batch;
        let sums = caster.sum(&target.scene, &target.query, rays)?;
        tally.note_cast(sums.run(), || target.reference().sum(&target.query, rays, &sums));
        let first = self.origins_done;
        self.origins_done += sums.len() as u64;
        outlet.send((first..).zip(sums).map(|(origin, sum)| SumsRow { origin, sum }))
    }
}

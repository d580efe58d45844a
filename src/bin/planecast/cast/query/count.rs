//! `--query count`: how many hits each ray has.

use planecast::io::_results::{Cells, Row};

use super::all::TRANSMITTANCE;
use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::cast::picture::Picture;
use crate::failure::Failure;

#[derive(Default)]
pub struct Count;

#[derive(Default)]
pub struct CountRow {
    ray: u64,
    count: u32,
}

impl Row for CountRow {
    fn cells(&self, cells: &mut impl Cells) {
        cells.u64("ray", self.ray);
        cells.u32("count", Some(self.count));
    }
}

impl Answerer for Count {
    type Target = SceneQuery;
    type Row = CountRow;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, CountRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let counts = caster.count(&target.scene, &target.query, rays)?;
        tally.note_cast(counts.run(), || target.reference().count(&target.query, rays, &counts));
        outlet.send((first..).zip(counts).map(|(ray, count)| CountRow { ray, count }))
    }

    /// Each hit lets less of the dark through, as in an X-ray.
    fn paint(_: &SceneQuery, row: &CountRow, picture: &mut Picture<'_>) {
        if row.count > 0 {
            let covered = 1.0 - TRANSMITTANCE.powf(row.count as f32);
            picture.set(row.ray, [(255.0 * covered) as u8; 3]);
        }
    }
}

//! `--query nearest`: each ray's first hit.

use super::hit_row::HitRow;
use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::cast::picture::Picture;
use crate::failure::Failure;

#[derive(Default)]
pub struct Nearest;

impl Answerer for Nearest {
    type Target = SceneQuery;
    type Row = HitRow;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, HitRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let hits = caster.nearest(&target.scene, &target.query, rays)?;
        tally.note_cast(hits.run(), || target.reference().nearest(&target.query, rays, &hits));
        let rows = (first..).zip(rays.iter()).zip(&hits);
        outlet.send(rows.map(|((number, ray), hit)| HitRow::new(number, &ray, hit)))
    }

    fn paint(target: &SceneQuery, row: &HitRow, picture: &mut Picture<'_>) {
        row.paint(&target.scene, 0.0, picture);
    }
}

//! `--query nearest`: each ray's first hit.

use super::hit_row::HitRow;
use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::cast::picture::Picture;
use crate::failure::Failure;

#[derive(Default)]
pub struct Nearest<const NORMALS: bool>;

impl<const NORMALS: bool> Answerer for Nearest<NORMALS> {
    type Target = SceneQuery;
    type Row = HitRow<NORMALS>;

    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, Self::Row>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let (SceneQuery { scene, query, .. }, numbered) = (target, (first..).zip(rays.iter()));
        if NORMALS {
            let hits = caster.nearest_with_normals(scene, query, rays)?;
            tally.note_cast(hits.run(), || {
                target.reference().nearest_with_normals(query, rays, &hits)
            });
            let row = |(ray, (hit, normal))| HitRow::new(scene, ray, &hit, Some(normal));
            return outlet.send(numbered.zip(hits).map(row));
        }
        let hits = caster.nearest(scene, query, rays)?;
        tally.note_cast(hits.run(), || target.reference().nearest(query, rays, &hits));
        outlet.send(numbered.zip(&hits).map(|(ray, hit)| HitRow::new(scene, ray, hit, None)))
    }

    fn paint(target: &SceneQuery, row: &Self::Row, picture: &mut Picture<'_>) {
        row.paint(&target.scene, 0.0, picture);
    }
}

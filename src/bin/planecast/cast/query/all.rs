//! `--query all`: every hit of each ray, in bounded memory.

use planecast::{Hit, HitLists, Query, Rays, Scene};
use rayon::prelude::*;

use super::hit_row::HitRow;
use super::target::SceneQuery;
use crate::cast::answer::{Answerer, Batch};
use crate::cast::block::BLOCK_RAYS;
use crate::cast::picture::Picture;
use crate::failure::Failure;

/// The most hits that are held at once, unless one ray has more: 112 MiB.
const HIT_BUDGET: usize = 1 << 22;
/// What is left of a pixel after each hit.
pub const TRANSMITTANCE: f32 = 0.55;

pub struct All<const NORMALS: bool> {
    lists: HitLists,
    /// How many rays are cast at once.
    stride: usize,
}

impl<const NORMALS: bool> Default for All<NORMALS> {
    fn default() -> Self {
        Self { lists: HitLists::new(), stride: BLOCK_RAYS }
    }
}

impl<const NORMALS: bool> Answerer for All<NORMALS> {
    type Target = SceneQuery;
    type Row = HitRow<NORMALS>;

    /// Nothing tells in advance how many hits a ray has. So each cast is capped to fit the budget,
    /// and if that cut a list, it is made again on fewer rays with a larger capacity for each.
    fn answer(&mut self, target: &SceneQuery, batch: Batch<'_, Self::Row>) -> Result<(), Failure> {
        let SceneQuery { scene, query, .. } = target;
        let Batch { mut first, rays, caster, tally, outlet, .. } = batch;
        let mut pending = vec![rays];
        while let Some(rays) = pending.pop() {
            if rays.len() > self.stride {
                let halves: Vec<_> = rays.chunks(rays.len().div_ceil(2)).collect();
                pending.extend(halves.into_iter().rev());
                continue;
            }
            let cap = cap(query, rays.len());
            let capped = cap.map_or(*query, |cap| query.with_max_hits(cap));
            let run = caster.all_into(scene, &capped, rays, &mut self.lists)?;
            let lists = &self.lists;
            if cap.is_some() && (0..lists.len()).any(|ray| lists.is_truncated(ray)) {
                self.stride = rays.len().div_ceil(8);
                pending.push(rays);
                continue;
            }

            let normals = if NORMALS { normals(scene, rays, lists) } else { Vec::new() };
            tally.note_cast(&run, || match NORMALS {
                true => target.reference().all_with_normals(query, rays, lists, &normals),
                false => target.reference().all(query, rays, lists),
            });
            tally.note_truncated(first, lists);
            let rows = (first..).zip(rays.iter()).zip(lists.iter());
            let hits = rows.flat_map(|(ray, hits)| hits.iter().map(move |hit| (ray, hit)));
            outlet.send(hits.enumerate().map(|(place, (ray, hit))| {
                HitRow::new(scene, ray, hit, normals.get(place).copied())
            }))?;
            first += rays.len() as u64;

            let longest = lists.iter().map(<[Hit]>::len).max().unwrap_or(0);
            if 8 * longest * self.stride <= HIT_BUDGET {
                self.stride = (2 * self.stride).min(BLOCK_RAYS);
            }
        }
        Ok(())
    }

    fn paint(target: &SceneQuery, row: &Self::Row, picture: &mut Picture<'_>) {
        row.paint(&target.scene, TRANSMITTANCE, picture);
    }
}

fn normals(scene: &Scene, rays: Rays<'_>, lists: &HitLists) -> Vec<[f32; 3]> {
    let of_ray = |index: usize| {
        let ray = rays.get(index).unwrap_or_default();
        lists[index].iter().map(move |hit| scene.normal_at(&ray, hit).unwrap_or_default())
    };
    (0..lists.len()).into_par_iter().flat_map_iter(of_ray).collect()
}

/// Each ray's share of the budget, unless there is one ray or `--max-hits` is within it.
fn cap(query: &Query, rays: usize) -> Option<u32> {
    let share = (rays > 1).then(|| (HIT_BUDGET / rays) as u32)?;
    query.max_hits().is_none_or(|wanted| wanted > share).then_some(share)
}

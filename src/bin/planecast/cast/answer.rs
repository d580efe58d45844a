//! Casts one block of rays, and turns its results into rows.

use std::cell::OnceCell;

use planecast::verify::{self, Reference};
use planecast::{Caster, Hit, HitLists, Planes, Query, Ray, Rays, Scene};

use super::block::BLOCK_RAYS;
use super::sink::Outlet;
use super::tally::Tally;
use crate::failure::Failure;
use crate::output::rows::{AnyRow, PlaneRow, SceneHit, SceneRow};

/// The most hits that `--query all` holds at once, unless one ray has more: 112 MiB.
const HIT_BUDGET: usize = 1 << 22;

/// Some consecutive rays, and where their rows and their story go.
pub struct Batch<'a, R> {
    /// The number of the first ray in the whole input.
    pub first: u64,
    pub rays: Rays<'a>,
    /// Those of `--planes`.
    pub planes: Planes<'a>,
    pub caster: &'a Caster,
    pub tally: &'a mut Tally,
    pub outlet: &'a Outlet<R>,
}

pub fn plane(batch: Batch<'_, PlaneRow>, exact: bool) -> Result<(), Failure> {
    let Batch { first, rays, planes, caster, tally, outlet } = batch;
    let enter = caster.cast_plane(planes, rays)?;
    let check = if exact { verify::plane_exact } else { verify::plane };
    tally.note_cast(enter.run(), || check(planes, rays, &enter));
    outlet.send((first..).zip(rays.iter()).zip(&enter).map(|((number, ray), &t)| PlaneRow {
        ray: number,
        t,
        point: (t > 0.0).then(|| ray.point_at(t)),
    }))
}

/// A scene and what is asked of it.
pub struct SceneQuery<'a> {
    scene: &'a Scene,
    query: Query,
    /// Built on first use, so only with `--verify`.
    reference: OnceCell<Reference>,
    lists: HitLists,
    /// How many rays [`SceneQuery::all`] casts at once.
    stride: usize,
}

impl<'a> SceneQuery<'a> {
    pub fn new(scene: &'a Scene, query: Query) -> Self {
        Self {
            scene,
            query,
            reference: OnceCell::new(),
            lists: HitLists::new(),
            stride: BLOCK_RAYS,
        }
    }

    pub fn nearest(&self, batch: Batch<'_, SceneRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let hits = caster.nearest(self.scene, &self.query, rays)?;
        tally.note_cast(hits.run(), || self.reference().nearest(&self.query, rays, &hits));
        let rows = (first..).zip(rays.iter()).zip(&hits);
        outlet.send(rows.map(|((number, ray), hit)| row(number, &ray, hit)))
    }

    pub fn any(&self, batch: Batch<'_, AnyRow>) -> Result<(), Failure> {
        let Batch { first, rays, caster, tally, outlet, .. } = batch;
        let hits = caster.any(self.scene, &self.query, rays)?;
        tally.note_cast(hits.run(), || self.reference().any(&self.query, rays, &hits));
        outlet.send((first..).zip(&hits).map(|(ray, &hit)| AnyRow { ray, hit }))
    }

    /// Nothing tells in advance how many hits a ray has. So each cast is capped to fit the budget,
    /// and if that cut a list, it is made again on fewer rays with a larger capacity for each.
    pub fn all(&mut self, batch: Batch<'_, SceneRow>) -> Result<(), Failure> {
        let Batch { mut first, rays, caster, tally, outlet, .. } = batch;
        let mut pending = vec![rays];
        while let Some(rays) = pending.pop() {
            if rays.len() > self.stride {
                let halves: Vec<_> = rays.chunks(rays.len().div_ceil(2)).collect();
                pending.extend(halves.into_iter().rev());
                continue;
            }
            let cap = self.cap(rays.len());
            let capped = cap.map_or(self.query, |cap| self.query.with_max_hits(cap));
            let run = caster.all_into(self.scene, &capped, rays, &mut self.lists)?;
            let lists = &self.lists;
            if cap.is_some() && (0..lists.len()).any(|ray| lists.is_truncated(ray)) {
                self.stride = rays.len().div_ceil(8);
                pending.push(rays);
                continue;
            }

            tally.note_cast(&run, || self.reference().all(&self.query, rays, lists));
            tally.note_truncated(first, lists);
            let rows = (first..).zip(rays.iter()).zip(lists.iter());
            outlet.send(rows.flat_map(|((number, ray), hits)| {
                hits.iter().map(move |hit| row(number, &ray, hit))
            }))?;
            first += rays.len() as u64;

            let longest = lists.iter().map(<[Hit]>::len).max().unwrap_or(0);
            if 8 * longest * self.stride <= HIT_BUDGET {
                self.stride = (2 * self.stride).min(BLOCK_RAYS);
            }
        }
        Ok(())
    }

    /// Each ray's share of the budget, unless there is one ray or `--max-hits` is within it.
    fn cap(&self, rays: usize) -> Option<u32> {
        let share = (rays > 1).then(|| (HIT_BUDGET / rays) as u32)?;
        self.query.max_hits().is_none_or(|wanted| wanted > share).then_some(share)
    }

    fn reference(&self) -> &Reference {
        self.reference.get_or_init(|| Reference::new(self.scene))
    }
}

fn row(number: u64, ray: &Ray, hit: &Hit) -> SceneRow {
    let hit = hit.shape().map(|shape| SceneHit {
        t: hit.t(),
        point: ray.point_at(hit.t()),
        shape: shape.index(),
        primitive: hit.primitive(),
        uv: hit.uv(),
        front: hit.is_front(),
    });
    SceneRow { ray: number, hit }
}

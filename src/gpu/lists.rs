//! Lists of all hits, however long.
//!
//! The first attempt gives each list some capacity and counts its hits. That finishes most rays in one
//! traversal. The rest are cast again with the capacity that their counts call for. A query with
//! `max_hits` prunes, so its counts stop soon after the capacity, which then grows step by step.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Gpu;
use super::layout::Attempt;
use super::retry::Retry;
use crate::blocks::map_blocks;
use crate::embed::COUNT_UNFINISHED;
use crate::error::Result;
use crate::geometry::Rays;
use crate::job::{All, Job, SceneTarget, TypedTarget};
use crate::kernel::WORKGROUP_SIZE;
use crate::scene::{Hit, HitLists, PartSize};

const WORKGROUP: usize = WORKGROUP_SIZE as usize;
/// The rays whose lists one thread joins at a time.
const BLOCK: usize = 32 * WORKGROUP;
/// How many times the capacity a pruned list gets when it is cast again.
const GROWTH: usize = 4;

/// What the device gave for one chunk.
pub struct DeviceLists<'a> {
    hits: &'a [Hit],
    counts: &'a [u32],
    /// Where each workgroup's lists start, if `shaders/pack_lists.wgsl` has packed them. If not,
    /// each ray has `capacity` hits.
    starts: &'a [u32],
    capacity: usize,
    attempt: Attempt,
    target: SceneTarget<'a, All>,
    rays: Rays<'a>,
}

/// A ray's list and whether `max_hits` cut it, or how to get them.
type Outcome<'a> = Result<(&'a [Hit], bool), Retry>;

/// What a block of rays has, and lacks.
#[derive(Default)]
struct Survey {
    size: PartSize,
    /// Of all its rays that were counted, those to be retried included.
    known_hits: usize,
    retries: Vec<(usize, Retry)>,
}

impl<'a> DeviceLists<'a> {
    pub fn new(
        target: SceneTarget<'a, All>,
        rays: Rays<'a>,
        attempt: Attempt,
        hits: &'a [Hit],
        words: &'a [u32],
    ) -> Self {
        let (counts, starts) = words.split_at(rays.len());
        let capacity = attempt.capacity_for(&Job { target: target.untyped(), rays }) as usize;
        Self { hits, counts, starts, capacity, attempt, target, rays }
    }

    /// Appends every ray's whole list to `out`. Returns how many were redone on the CPU.
    pub fn complete(&self, gpu: &Gpu, out: &mut HitLists) -> Result<usize> {
        let mut surveys = map_blocks(self.counts.len(), BLOCK, |rays| self.survey(rays));
        let known_hits: usize = surveys.iter().map(|survey| survey.known_hits).sum();
        self.target.query.check_total_hits(out.hits().len().saturating_add(known_hits))?;

        let mut waiting: BTreeMap<Retry, Vec<usize>> = BTreeMap::new();
        for &(ray, retry) in surveys.iter().flat_map(|survey| &survey.retries) {
            waiting.entry(retry).or_default().push(ray);
        }
        let joined = Retry::joined(waiting.iter().map(|(&retry, rays)| (retry, rays.len())));
        if let Some(retry) = joined {
            let rays = surveys.iter().flat_map(|survey| &survey.retries).map(|&(ray, _)| ray);
            waiting = BTreeMap::from([(retry, rays.collect())]);
        }
        let (mut retried, mut redone) = (BTreeMap::new(), 0);
        for (retry, rays) in waiting {
            let (gathered, mut lists) = (self.rays.gather(&rays), HitLists::new());
            redone += retry.run(gpu, &mut *self.target.batch(gathered.as_rays(), &mut lists))?;
            rays.iter()
                .zip(&lists)
                .for_each(|(ray, list)| surveys[ray / BLOCK].size.hits += list.len());
            retried.insert(retry, (rays, lists));
        }

        let sizes: Vec<PartSize> = surveys.iter().map(|survey| survey.size).collect();
        let hits: usize = sizes.iter().map(|size| size.hits).sum();
        self.target.query.check_total_hits(out.hits().len() + hits)?;
        if !self.starts.is_empty() {
            gpu.pace().hits_per_ray = hits as f64 / self.counts.len() as f64;
        }
        let retried = &retried;
        out.append_parts(&sizes, |block| {
            let rays = block * BLOCK..block * BLOCK + sizes[block].rays;
            rays.clone().zip(self.outcomes(rays)).map(move |(ray, outcome)| {
                outcome.unwrap_or_else(|retry| {
                    let (rays, lists) = &retried[&joined.unwrap_or(retry)];
                    let place = rays.partition_point(|&earlier| earlier < ray);
                    (&lists[place], lists.is_truncated(place))
                })
            })
        })?;
        Ok(redone)
    }

    fn survey(&self, rays: Range<usize>) -> Survey {
        let mut survey =
            Survey { size: PartSize { rays: rays.len(), hits: 0 }, ..Survey::default() };
        for (ray, outcome) in rays.clone().zip(self.outcomes(rays)) {
            match outcome {
                Ok((list, _)) => survey.size.hits += list.len(),
                Err(retry) => survey.retries.push((ray, retry)),
            }
            if self.counts[ray] != COUNT_UNFINISHED {
                survey.known_hits += self.target.query.kept(self.counts[ray] as usize);
            }
        }
        survey
    }

    /// `rays` must begin with a workgroup.
    fn outcomes(&self, rays: Range<usize>) -> impl Iterator<Item = Outcome<'a>> {
        let mut next = 0;
        rays.map(move |ray| {
            if self.starts.is_empty() {
                next = ray * self.capacity;
            } else if ray % WORKGROUP == 0 {
                next = self.starts[ray / WORKGROUP] as usize;
            }
            let count = match self.counts[ray] {
                COUNT_UNFINISHED => return Err(Retry::unfinished(&self.attempt)),
                0 => return Ok((&[][..], false)),
                count => count as usize,
            };
            let (place, kept) =
                (next..next + count.min(self.capacity), self.target.query.kept(count));
            next = place.end;
            let list = self.hits.get(place).filter(|list| list.len() == kept);
            list.map(|list| (list, kept < count)).ok_or_else(|| {
                let query = &self.target.query;
                let is_pruned = query.max_hits().is_some() && count > self.capacity;
                let len =
                    if is_pruned { query.kept(count.max(GROWTH * self.capacity)) } else { kept };
                Retry::longer(len as u32, &self.attempt)
            })
        })
    }
}

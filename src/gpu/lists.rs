//! Lists of all hits, however long.
//!
//! The first attempt gives each ray a little room and counts its hits. That finishes most rays in
//! one walk. The rest are cast again with the room that their counts call for.

use std::collections::BTreeMap;

use super::{Gpu, layout};
use crate::cpu;
use crate::embed::COUNT_UNFINISHED;
use crate::error::Result;
use crate::job::{Answers, Job};
use crate::scene::{Hit, HitLists, Query};

/// What the device gave for one chunk.
pub struct Attempt<'a> {
    /// `room` for each ray.
    pub hits: &'a [Hit],
    pub counts: &'a [u32],
    pub room: u32,
    pub query: Query,
}

/// How a ray's list is to be finished.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Retry {
    WithRoom(u32),
    OnCpu,
}

impl Attempt<'_> {
    /// Appends every ray's whole list to `out`. Returns how many were redone on the CPU.
    pub fn complete(&self, gpu: &Gpu, job: &Job<'_>, out: &mut HitLists) -> Result<usize> {
        let known = self.counts.iter().filter(|&&count| count != COUNT_UNFINISHED);
        let kept = known.map(|&count| self.query.kept(count as usize));
        self.query.check_total_hits(kept.fold(out.hits().len(), usize::saturating_add))?;

        let mut waiting: BTreeMap<Retry, Vec<usize>> = BTreeMap::new();
        for (ray, &count) in self.counts.iter().enumerate() {
            if let Some(retry) = self.retry(count) {
                waiting.entry(retry).or_default().push(ray);
            }
        }

        let mut redone = 0;
        let mut retried = BTreeMap::new();
        for (retry, rays) in waiting {
            let (rays, mut lists) = (job.rays.gather(&rays), HitLists::new());
            let (job, answers) =
                (Job { rays: rays.as_rays(), ..*job }, &mut Answers::All(&mut lists));
            redone += match retry {
                Retry::WithRoom(room) if layout::chunk_len(&gpu.limits, &job, room).is_ok() => {
                    gpu.run_with_room(&job, room, answers)?
                }
                _ => {
                    cpu::run(&job, answers)?;
                    job.rays.len()
                }
            };
            retried.insert(retry, (lists, 0));
        }

        for (&count, hits) in self.counts.iter().zip(self.hits.chunks(self.room as usize)) {
            match self.retry(count).and_then(|retry| retried.get_mut(&retry)) {
                None => out.push(&hits[..count.min(self.room) as usize], count > self.room),
                Some((lists, next)) => {
                    out.push(&lists[*next], lists.is_truncated(*next));
                    *next += 1;
                }
            }
        }
        self.query.check_total_hits(out.hits().len())?;
        Ok(redone)
    }

    fn retry(&self, count: u32) -> Option<Retry> {
        if count == COUNT_UNFINISHED {
            return Some(Retry::OnCpu);
        }
        let wanted = self.query.kept(count as usize) as u32;
        (wanted > self.room)
            .then(|| wanted.checked_next_power_of_two().map_or(Retry::OnCpu, Retry::WithRoom))
    }
}

//! Hands all of a job's results, or a sample, to `verify`.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Check;
use crate::geometry::Planes;
use crate::job::{Answers, Job, Precision, Target};
use crate::scene::stamped::Stamp;
use crate::scene::{HitLists, Scene};
use crate::verify::{self, Reference, Report};

/// Scenes whose references are kept between casts.
const KEPT_REFERENCES: usize = 8;

#[derive(Debug)]
pub struct Checker {
    pub(super) check: Check,
    /// Seeds each sample, so that no ray's place escapes for ever.
    samples_taken: AtomicU64,
    references: Mutex<Vec<Kept>>,
}

#[derive(Debug)]
struct Kept {
    lineage: Stamp,
    revision: Stamp,
    reference: Arc<Reference>,
}

impl Checker {
    pub fn new(check: Check) -> Self {
        Self { check, samples_taken: AtomicU64::new(0), references: Mutex::default() }
    }

    pub fn check(&self, job: &Job<'_>, answers: &Answers<'_>) -> Option<Report> {
        self.check_as(self.check, job, answers)
    }

    /// A slice of a larger job takes only its share of a sample.
    pub fn check_as(&self, check: Check, job: &Job<'_>, answers: &Answers<'_>) -> Option<Report> {
        match check {
            Check::Off => None,
            Check::Sampled(size) if size < job.rays.len() => {
                Some(self.check_sample(job, answers, size))
            }
            Check::Sampled(_) | Check::Full => Some(self.check_all(job, answers)),
        }
    }

    fn check_all(&self, job: &Job<'_>, answers: &Answers<'_>) -> Report {
        match (job.target, answers) {
            (Target::Planes(planes, Precision::Exact), Answers::Enter(enter)) => {
                verify::plane_exact(planes, job.rays, enter)
            }
            (Target::Planes(planes, _), Answers::Enter(enter)) => {
                verify::plane(planes, job.rays, enter)
            }
            (Target::Scene(scene, query, _), Answers::Nearest(hits)) => {
                self.reference(scene).nearest(&query, job.rays, hits)
            }
            (Target::Scene(scene, query, _), Answers::Any(hits)) => {
                self.reference(scene).any(&query, job.rays, hits)
            }
            (Target::Scene(scene, query, _), Answers::All(lists)) => {
                self.reference(scene).all(&query, job.rays, lists)
            }
            _ => unreachable!("a job is given the kind of answers that it asks for"),
        }
    }

    fn reference(&self, scene: &Scene) -> Arc<Reference> {
        let (lineage, revision) = (scene.store().lineage, scene.store().revision);
        let kept = || self.references.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = kept().iter().find(|kept| kept.revision == revision) {
            return Arc::clone(&kept.reference);
        }
        // Built outside the lock: it uses rayon, which may run another cast on this thread.
        let reference = Arc::new(Reference::new(scene));
        let mut kept = kept();
        kept.retain(|older| older.lineage != lineage);
        kept.truncate(KEPT_REFERENCES - 1);
        kept.insert(0, Kept { lineage, revision, reference: Arc::clone(&reference) });
        reference
    }

    fn check_sample(&self, job: &Job<'_>, answers: &Answers<'_>, size: usize) -> Report {
        let chosen =
            sample(job.rays.len(), size, self.samples_taken.fetch_add(1, Ordering::Relaxed));
        let (rays, planes);
        let target = match job.target {
            Target::Planes(Planes::PerRay(all), precision) => {
                planes = pick(all, &chosen);
                Target::Planes(Planes::PerRay(&planes), precision)
            }
            target => target,
        };
        rays = job.rays.gather(&chosen);
        let job = Job { target, rays: rays.as_rays() };
        let mut report = match answers {
            Answers::Enter(enter) => {
                self.check_all(&job, &Answers::Enter(&mut pick(enter, &chosen)))
            }
            Answers::Nearest(hits) => {
                self.check_all(&job, &Answers::Nearest(&mut pick(hits, &chosen)))
            }
            Answers::Any(hits) => self.check_all(&job, &Answers::Any(&mut pick(hits, &chosen))),
            Answers::All(all) => {
                let mut lists = HitLists::new();
                chosen.iter().for_each(|&ray| lists.push(&all[ray], all.is_truncated(ray)));
                self.check_all(&job, &Answers::All(&mut lists))
            }
        };
        report.renumber(&chosen);
        report
    }
}

/// One index from each of `size` equal stretches of `0..len`, so that a bad chunk cannot be missed.
fn sample(len: usize, size: usize, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let edge = |stretch: usize| (stretch as u128 * len as u128 / size as u128) as usize;
    (0..size).map(|stretch| random.usize(edge(stretch)..edge(stretch + 1))).collect()
}

fn pick<T: Copy>(items: &[T], chosen: &[usize]) -> Vec<T> {
    chosen.iter().map(|&index| items[index]).collect()
}

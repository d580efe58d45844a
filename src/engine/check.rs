//! Hands all of a batch's results, or a sample, to `verify`.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::Check;
use crate::job::Batch;
use crate::scene::Scene;
use crate::scene::stamped::Stamp;
use crate::verify::{Reference, Report};

/// Scenes whose references are kept between casts.
const KEPT_REFERENCES: usize = 8;
/// Replaced revisions that are recognised if they come back.
const REMEMBERED_REVISIONS: usize = 64;
/// How many new revisions of its scene a snapshot that came back outlasts without being used.
const GRACE: u8 = 8;

#[derive(Debug)]
pub struct Checker {
    pub(super) check: Check,
    /// Seeds each sample, so that no ray's place escapes for ever.
    samples_taken: AtomicU64,
    references: Mutex<References>,
}

/// A new revision of a scene replaces the earlier ones, so that editing does not pile up copies.
/// One that comes back is a snapshot or a clone that is still in use, and is kept beside it.
#[derive(Debug, Default)]
struct References {
    /// The last one used comes first.
    kept: Vec<Kept>,
    replaced: VecDeque<Stamp>,
}

#[derive(Debug)]
struct Kept {
    lineage: Stamp,
    revision: Stamp,
    reference: Arc<Reference>,
    came_back: bool,
    /// The new revisions of its scene since it was last used.
    age: u8,
}

impl References {
    fn get(&mut self, revision: Stamp) -> Option<Arc<Reference>> {
        let index = self.kept.iter().position(|kept| kept.revision == revision)?;
        self.kept[..=index].rotate_right(1);
        self.kept[0].age = 0;
        Some(Arc::clone(&self.kept[0].reference))
    }

    /// A relative's shares most, but any other may still have the same meshes.
    fn closest(&self, lineage: Stamp) -> Option<Arc<Reference>> {
        let kept = self.kept.iter().find(|kept| kept.lineage == lineage).or(self.kept.first())?;
        Some(Arc::clone(&kept.reference))
    }

    fn insert(&mut self, lineage: Stamp, revision: Stamp, reference: Reference) -> Arc<Reference> {
        let came_back = self.replaced.contains(&revision);
        if !came_back {
            let is_replaced = |kept: &mut Kept| {
                kept.age += u8::from(kept.lineage == lineage);
                kept.age > if kept.came_back { GRACE } else { 0 }
            };
            for kept in self.kept.extract_if(.., is_replaced) {
                self.replaced.push_front(kept.revision);
            }
            self.replaced.truncate(REMEMBERED_REVISIONS);
        }
        self.kept.truncate(KEPT_REFERENCES - 1);
        let reference = Arc::new(reference);
        self.kept.insert(0, Kept { lineage, revision, reference, came_back, age: 0 });
        Arc::clone(&self.kept[0].reference)
    }
}

impl Checker {
    pub fn new(check: Check) -> Self {
        Self { check, samples_taken: AtomicU64::new(0), references: Mutex::default() }
    }

    pub fn check(&self, batch: &dyn Batch) -> Option<Report> {
        self.check_as(self.check, batch)
    }

    /// A slice of a larger job takes only its share of a sample.
    pub fn check_as(&self, check: Check, batch: &dyn Batch) -> Option<Report> {
        let len = batch.job().rays.len();
        let picks = match check {
            Check::Off => return None,
            Check::Sampled(size) if size < len => {
                Some(sample(len, size, self.samples_taken.fetch_add(1, Ordering::Relaxed)))
            }
            Check::Sampled(_) | Check::Full => None,
        };
        Some(batch.judge(&|scene| self.reference(scene), picks.as_deref()))
    }

    pub(super) fn reference(&self, scene: &Scene) -> Arc<Reference> {
        let (lineage, revision) = (*scene.store().identity.lineage, scene.store().revision);
        let lock = || self.references.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reference) = lock().get(revision) {
            return reference;
        }
        // Built outside the lock: it uses rayon, which may run another cast on this thread.
        let closest = lock().closest(lineage);
        let mut reference =
            closest.map_or_else(|| Reference::new(&Scene::new()), Arc::unwrap_or_clone);
        reference.update(scene);
        let mut references = lock();
        references.get(revision).unwrap_or_else(|| references.insert(lineage, revision, reference))
    }
}

/// One index from each of `size` equal stretches of `0..len`, so that a bad chunk cannot be missed.
fn sample(len: usize, size: usize, seed: u64) -> Vec<usize> {
    let mut random = fastrand::Rng::with_seed(seed);
    let edge = |stretch: usize| (stretch as u128 * len as u128 / size as u128) as usize;
    (0..size).map(|stretch| random.usize(edge(stretch)..edge(stretch + 1))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rect;

    fn edited(scene: &Scene) -> Scene {
        let mut scene = scene.clone();
        scene.add(Rect::new([1.0, 1.0])).unwrap();
        scene
    }

    fn kept(checker: &Checker) -> usize {
        checker.references.lock().unwrap().kept.len()
    }

    /// How many references a checker builds for these scenes, in this order.
    fn builds<'a>(checker: &Checker, scenes: impl IntoIterator<Item = &'a Scene>) -> usize {
        let mut references: Vec<_> = scenes.into_iter().map(|s| checker.reference(s)).collect();
        references.sort_by_key(Arc::as_ptr);
        references.dedup_by_key(|reference| Arc::as_ptr(reference));
        references.len()
    }

    #[test]
    fn revisions_of_one_scene_that_take_turns_are_not_built_at_every_turn() {
        let template = edited(&Scene::new());
        for count in 2..=KEPT_REFERENCES {
            let clones: Vec<_> = (0..count).map(|_| edited(&template)).collect();
            let turns = clones.iter().cycle().take(20 * count);
            assert_eq!(builds(&Checker::new(Check::Full), turns), 2 * count - 1);
        }
    }

    #[test]
    fn an_old_snapshot_is_kept_through_edits_for_as_long_as_it_is_used() {
        let (checker, old) = (Checker::new(Check::Full), edited(&Scene::new()));
        let edits: Vec<_> = (0..100).map(|_| edited(&old)).collect();
        let (during, after) = edits.split_at(90);
        assert_eq!(builds(&checker, during.iter().flat_map(|new| [&old, new])), 92);
        assert_eq!(kept(&checker), 2);
        assert_eq!((builds(&checker, after), kept(&checker)), (10, 1));
    }

    #[test]
    fn a_scene_in_use_outlasts_any_number_of_others() {
        let (checker, busy) = (Checker::new(Check::Full), edited(&Scene::new()));
        let others: Vec<_> = (0..30).map(|_| edited(&Scene::new())).collect();
        assert_eq!(builds(&checker, others.iter().flat_map(|other| [&busy, other])), 31);
        assert_eq!(kept(&checker), KEPT_REFERENCES);
    }
}

//! The expected time of a job on each backend, which is how [`Backend::Auto`](super::Backend::Auto)
//! chooses.
//!
//! It starts from the figures below, and corrects them by the times of the casts that it sees.

use std::time::Duration;

use crate::geometry::{Planes, Source};
use crate::job::{Job, Precision, Question, Target};
use crate::scene::{Hit, Scene};

// One CPU thread's seconds for each ray, rounded from `planecast bench`.
const PLANE_BATCH_RAY: f64 = 1e-9;
const SCENE_RAY: f64 = 4e-9;
const SCENE_PLANE: f64 = 0.15e-9;
/// For each doubling of the number of shapes or triangles.
const TREE_LEVEL: f64 = 15e-9;
const ALL_HITS_FACTOR: f64 = 2.5;

// Assumed of a typical machine. No hardware GPU was measured.
const MEMORY_BYTES_PER_SECOND: f64 = 30e9;
const TRANSFER_BYTES_PER_SECOND: f64 = 8e9;
const ROUND_TRIP: f64 = 300e-6;
/// The CPU threads that a GPU is worth.
const DISCRETE_THREADS: f64 = 200.0;
const INTEGRATED_THREADS: f64 = 20.0;
/// Opening a device and compiling a kernel.
const OPENING: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Cpu,
    Gpu,
}

/// A job's seconds on each side, before correction.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Jobs of one kind share their corrections.
    kind: usize,
    seconds: [f64; 2],
}

impl Estimate {
    /// For `rays` rays like those of `job`.
    pub fn new(job: &Job<'_>, rays: usize, threads: usize, discrete: bool) -> Self {
        let hit = size_of::<Hit>() as f64;
        let (kind, work, other_bytes) = match job.target {
            Target::Planes(Planes::PerRay(_), _) => (0, PLANE_BATCH_RAY, 20.0),
            Target::Planes(..) => (0, PLANE_BATCH_RAY, 4.0),
            Target::Scene(scene, _, Question::Nearest) => (1, scene_work(scene), hit),
            Target::Scene(scene, _, Question::Any) => (2, scene_work(scene), 4.0),
            Target::Scene(scene, _, Question::All) => {
                (3, scene_work(scene) * ALL_HITS_FACTOR, 8.0 * hit)
            }
        };
        let stored = match job.rays.0 {
            Source::Slice(_) => 24.0,
            Source::Points(..) => 8.0,
            Source::Pixels(..) => 0.0,
        };
        let uploaded =
            if matches!(job.target, Target::Planes(_, Precision::Exact)) { 24.0 } else { stored };

        let rays = rays as f64;
        let cpu = (work / threads as f64).max((stored + other_bytes) / MEMORY_BYTES_PER_SECOND);
        let kernel = work / if discrete { DISCRETE_THREADS } else { INTEGRATED_THREADS };
        let gpu = kernel + (uploaded + other_bytes) / TRANSFER_BYTES_PER_SECOND;
        Self { kind, seconds: [rays * cpu, ROUND_TRIP + rays * gpu] }
    }
}

fn scene_work(scene: &Scene) -> f64 {
    let store = scene.store();
    let levels = |items: usize| (1.0 + items as f64).log2();
    let tree = levels(store.records.len()) + levels(4 * store.meshes.end().packs as usize);
    SCENE_RAY + SCENE_PLANE * store.planes.len() as f64 + TREE_LEVEL * tree
}

/// What has been learnt from earlier casts.
#[derive(Debug, Default)]
pub struct Experience {
    /// By kind and side: the logarithm of the time taken over the time estimated. `None` until
    /// one cast has run, since the first also compiles a kernel or builds a tree.
    corrections: [[Option<f64>; 2]; 4],
    /// The seconds that a GPU should have saved so far, had one been open.
    regret: f64,
}

impl Experience {
    /// A closed device is opened only once it would have saved the time that opening takes, which
    /// is never worse than twice the best choice in hindsight.
    pub fn choose(&mut self, estimate: &Estimate, gpu_is_open: bool) -> Side {
        let corrections = self.corrections[estimate.kind];
        let [cpu, gpu] =
            [0, 1].map(|side| estimate.seconds[side] * corrections[side].unwrap_or(0.0).exp());
        if gpu >= cpu {
            return Side::Cpu;
        }
        self.regret += cpu - gpu;
        if gpu_is_open || self.regret > OPENING { Side::Gpu } else { Side::Cpu }
    }

    pub fn learn(&mut self, estimate: &Estimate, side: Side, taken: Duration) {
        let expected = estimate.seconds[side as usize];
        // Shorter casts are mostly noise, and no choice hangs on them.
        if expected < ROUND_TRIP {
            return;
        }
        let corrections = &mut self.corrections[estimate.kind];
        let seen = (taken.as_secs_f64().max(1e-9) / expected).ln();
        let correction = &mut corrections[side as usize];
        *correction = Some(correction.map_or(0.0, |old| old + 0.25 * (seen - old)));
        // A side that lost is slowly forgiven, so that one bad spell does not rule it out for ever.
        if let Some(other) = &mut corrections[1 - side as usize] {
            *other *= 0.99;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, Plane, Query, Ray, Rays, Rect};

    fn estimate(target: Target<'_>, rays: Rays<'_>) -> Estimate {
        Estimate::new(&Job { target, rays }, rays.len(), 8, true)
    }

    fn picking(width: f32) -> Estimate {
        let mut scene = Scene::new();
        (0..10_000).for_each(|_| drop(scene.add(Rect::new([1.0, 1.0]))));
        let camera = Camera::unity([0.0, 0.0, width, width]).build().unwrap();
        estimate(
            Target::Scene(&scene, Query::new(), Question::Nearest),
            Rays::pixels(&camera).unwrap(),
        )
    }

    #[test]
    fn transfers_and_round_trips_keep_cheap_work_on_the_cpu() {
        let rays = vec![Ray::default(); 4_000_000];
        let one_plane = estimate(
            Target::Planes(Planes::One(Plane::default()), Precision::Fast),
            (&rays).into(),
        );
        let mut experience = Experience::default();
        assert_eq!(experience.choose(&one_plane, true), Side::Cpu);
        assert_eq!(experience.choose(&picking(10.0), true), Side::Cpu);
        assert_eq!(experience.choose(&picking(1000.0), true), Side::Gpu);
    }

    #[test]
    fn a_device_is_opened_once_it_would_have_paid_for_itself() {
        let (mut experience, frame) = (Experience::default(), picking(1000.0));
        let first_on_gpu = (0..1000).position(|_| experience.choose(&frame, false) == Side::Gpu);
        assert!(matches!(first_on_gpu, Some(5..100)), "{first_on_gpu:?}");
    }

    #[test]
    fn a_slow_gpu_loses_most_of_the_work_and_a_slow_first_cast_does_not_count() {
        let (mut experience, frame) = (Experience::default(), picking(1000.0));
        experience.learn(&frame, Side::Gpu, Duration::from_secs(100));
        assert_eq!(experience.choose(&frame, true), Side::Gpu);

        let mut on_gpu = 0;
        for _ in 0..1000 {
            let side = experience.choose(&frame, true);
            on_gpu += usize::from(side == Side::Gpu);
            let seconds = frame.seconds[0] * if side == Side::Gpu { 5.0 } else { 1.0 };
            experience.learn(&frame, side, Duration::from_secs_f64(seconds));
        }
        assert!((2..100).contains(&on_gpu), "{on_gpu}");
    }
}

//! The time that a job is expected to take on each backend, before any cast has been timed.

use crate::geometry::{Planes, RayGen};
use crate::job::{Job, Precision, Target};
use crate::scene::{Figure, Scene};

// One CPU thread's seconds for each ray, rounded from `planecast bench`.
const PLANE_BATCH_RAY: f64 = 1.2e-9;
const SCENE_RAY: f64 = 4e-9;
const SCENE_PLANE: f64 = 0.3e-9;
/// For each doubling of the number of shapes or triangles.
const TREE_LEVEL: f64 = 15e-9;
/// What a point or a sphere takes, beside a ray.
const DISTANCE_COST: f64 = 2.0;
const HITS_IN_A_LIST: usize = 3;
const MEMORY_BYTES_PER_SECOND: f64 = 30e9;

// Every GPU is taken for a good one until it has been timed. Its kind says little: wgpu calls
// Apple's largest integrated.
const TRANSFER_BYTES_PER_SECOND: f64 = 8e9;
/// A browser's goes through another process, and its event loop.
pub const ROUND_TRIP: f64 = if cfg!(web_device) { 3e-3 } else { 300e-6 };
/// The CPU threads that a GPU is worth.
const GPU_THREADS: f64 = 200.0;

/// The id of a kind of query and its figure, or `None` for plane batches.
pub type Kind = Option<(u8, Figure)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Cpu,
    Gpu,
}

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Cpu { Self::Gpu } else { Self::Cpu }
    }

    /// The seconds that a batch takes besides its jobs' own.
    pub fn overhead(self) -> f64 {
        if self == Self::Cpu { 0.0 } else { ROUND_TRIP }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Jobs of one kind share their corrections.
    pub kind: Kind,
    /// By side, without its overhead.
    pub seconds: [f64; 2],
}

impl Estimate {
    /// For `rays` rays like those of `job`.
    pub fn new(job: &Job<'_>, rays: usize, threads: usize) -> Self {
        let (kind, work, other_bytes) = match job.target {
            Target::Planes(Planes::PerRay(_), _) => (None, PLANE_BATCH_RAY, 20.0),
            Target::Planes(..) => (None, PLANE_BATCH_RAY, 4.0),
            Target::Scene(scene, query, kind) => {
                let [hits, counts] = kind.bytes(1, 0, HITS_IN_A_LIST as u64);
                let cost = kind.cost * if query.is_of_rays() { 1.0 } else { DISTANCE_COST };
                (Some((kind.id, query.figure())), scene_work(scene) * cost, (hits + counts) as f64)
            }
        };
        let stored = match job.rays.ray_gen {
            RayGen::Slice(_) | RayGen::Zipped(..) | RayGen::Segments(_) => 24.0,
            RayGen::Probes(_) => 16.0,
            // An origin goes up, and at most its total comes back.
            RayGen::Fan(fan) => 96.0 / fan.directions.len().max(1) as f64,
            RayGen::Points(..) => 8.0,
            RayGen::Pixels(..) | RayGen::Cells(_) => 0.0,
        };
        let uploaded =
            if matches!(job.target, Target::Planes(_, Precision::Exact)) { 24.0 } else { stored };

        let cpu = (work / threads as f64).max((stored + other_bytes) / MEMORY_BYTES_PER_SECOND);
        let gpu = work / GPU_THREADS + (uploaded + other_bytes) / TRANSFER_BYTES_PER_SECOND;
        Self { kind, seconds: [cpu, gpu].map(|each| each * rays as f64) }
    }

    /// The seconds of a batch that holds only this job.
    pub fn alone(&self, side: Side) -> f64 {
        side.overhead() + self.seconds[side as usize]
    }
}

fn scene_work(scene: &Scene) -> f64 {
    let store = scene.store();
    let levels = |items: usize| (1.0 + items as f64).log2();
    let tree = levels(store.records.len()) + levels(4 * store.meshes.packs);
    SCENE_RAY + SCENE_PLANE * store.planes.len() as f64 + TREE_LEVEL * tree
}

use super::Path;
use crate::geometry::{Planes, Ray, RayGen, Rays};
use crate::job::{Any, Job, Nearest, Precision, QueryKind, Question, Sums, Target};
use crate::scene::{Query, Scene};

/// A cast to be timed: your own, or a [`Workload`](super::Workload)'s.
#[derive(Clone, Copy, Debug)]
pub struct Work<'a> {
    pub(super) job: Job<'a>,
}

impl<'a> Work<'a> {
    /// The work of [`Caster::cast`](crate::Caster::cast).
    pub fn new<Q: Question>(scene: &'a Scene, question: Q, input: impl Into<Rays<'a>>) -> Self {
        let target = Target::Scene(scene, Q::own(question.query()), Q::INFO);
        Self { job: Job { target, rays: input.into() } }
    }

    /// The work of [`Caster::cast_plane`](crate::Caster::cast_plane).
    pub fn plane(planes: impl Into<Planes<'a>>, rays: impl Into<Rays<'a>>) -> Self {
        let target = Target::Planes(planes.into(), Precision::Fast);
        Self { job: Job { target, rays: rays.into() } }
    }

    /// The work of [`Caster::nearest`](crate::Caster::nearest).
    pub fn nearest(scene: &'a Scene, query: &Query, rays: impl Into<Rays<'a>>) -> Self {
        Self::new(scene, Nearest(*query), rays)
    }

    pub(super) fn has_path(&self, path: Path) -> bool {
        let Job { target, rays } = self.job;
        let is_batch = matches!(target, Target::Planes(..));
        let uploads_nothing = matches!(
            (target, rays.ray_gen),
            (Target::Planes(Planes::One(_), _), RayGen::Pixels(..))
        );
        match path {
            Path::Cpu | Path::GpuKernel | Path::GpuEndToEnd => true,
            Path::CpuScalar => {
                !matches!(target, Target::Scene(_, _, kind) if kind == Any::INFO || kind == Sums::INFO)
            }
            Path::CpuFloor | Path::GpuFloor => floor_rays(&self.job).is_some(),
            Path::GpuExact => is_batch && matches!(rays.ray_gen, RayGen::Slice(_)),
            Path::GpuUpload => is_batch && !uploads_nothing,
            Path::GpuReadback => is_batch,
            Path::Batched | Path::Unbatched => false,
        }
    }
}

/// The job's rays, if it reads nothing else and writes four bytes for each.
pub fn floor_rays<'a>(job: &Job<'a>) -> Option<&'a [Ray]> {
    match (job.target, job.rays.ray_gen) {
        (Target::Planes(Planes::One(_), _), RayGen::Slice(rays)) => Some(rays),
        _ => None,
    }
}

/// The job with a promise of the scalar reference's bits, if it is a plane batch.
pub fn exactly(job: Job<'_>) -> Job<'_> {
    match job.target {
        Target::Planes(planes, _) => {
            Job { target: Target::Planes(planes, Precision::Exact), ..job }
        }
        Target::Scene(..) => job,
    }
}

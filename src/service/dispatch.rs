//! Joins the requests that one dispatch can serve, and parts their results again.

use std::{iter, ptr};

use super::task::Task;
use super::work::{OwnedTarget, Work};
use crate::caster::Order;
use crate::error::{Error, Result};
use crate::geometry::{Camera, OwnedRays, Planes, Source};
use crate::gpu::Gpu;
use crate::job::{Answers, Job, Results, Target};

/// Sorts tasks into groups that can each be one dispatch, in order of their first task.
pub fn group(tasks: Vec<Task>) -> Vec<Vec<Task>> {
    let mut groups: Vec<Vec<Task>> = Vec::new();
    for task in tasks {
        let job = task.work.job();
        match groups.iter_mut().find(|group| can_join(&group[0].work.job(), &job)) {
            Some(group) => group.push(task),
            None => groups.push(vec![task]),
        }
    }
    groups
}

fn can_join(a: &Job<'_>, b: &Job<'_>) -> bool {
    match (a.target, b.target) {
        (Target::Planes(..), Target::Planes(..)) => true,
        (Target::Scene(scene, query, question), Target::Scene(other, b_query, b_question)) => {
            // In a scene, points bring their camera's viewport and far plane, so they stay points.
            let same_source = match (a.rays.0, b.rays.0) {
                (Source::Slice(_), Source::Slice(_)) => true,
                (Source::Points(camera, _), Source::Points(other, _)) => camera == other,
                _ => false,
            };
            ptr::eq(scene.store(), other.store())
                && (query, question) == (b_query, b_question)
                && same_source
        }
        _ => false,
    }
}

/// One of the groups that [`group`] made, or a part of one, as a single job.
pub struct Dispatch {
    pub tasks: Vec<Task>,
    /// `None` for a lone task, whose own job serves.
    joined: Option<Work>,
}

impl Dispatch {
    pub fn new(tasks: Vec<Task>) -> Self {
        Self { joined: (tasks.len() > 1).then(|| join(&tasks)), tasks }
    }

    pub fn job(&self) -> Job<'_> {
        self.joined.as_ref().unwrap_or(&self.tasks[0].work).job()
    }

    /// Has `read` fetch the job's answers, and gives each task's order its own.
    pub fn share_out(
        &self,
        gpu: &Gpu,
        orders: &mut [Order<'_>],
        read: impl FnOnce(&Job<'_>, &mut Answers<'_>) -> Result<usize>,
    ) -> Result<()> {
        if let [order] = orders {
            return order.cast_on_gpu(read);
        }
        let job = self.job();
        let mut results = Results::new(&job);
        match read(&job, &mut results.answers()) {
            Ok(0) => {}
            // Rare, and the plain way to learn whose rays were unfinished or hit too much.
            Ok(_) | Err(Error::TooManyHits { .. }) => {
                let alone = |order: &mut Order<'_>| order.cast_on_gpu(|job, out| gpu.run(job, out));
                return orders.iter_mut().try_for_each(alone);
            }
            Err(error) => return Err(error),
        }
        let mut first = 0;
        for Order { job, answers, .. } in orders {
            results.copy_to(first..first + job.rays.len(), answers);
            first += job.rays.len();
        }
        Ok(())
    }
}

fn join(tasks: &[Task]) -> Work {
    let jobs = || tasks.iter().map(|task| task.work.job());
    let (first, len) = (&tasks[0].work, jobs().map(|job| job.rays.len()).sum());
    match (&first.target, first.rays.as_rays().0) {
        (OwnedTarget::Planes(_, precision), _) => {
            let mut planes = Vec::with_capacity(len);
            for job in jobs() {
                match job.target {
                    Target::Planes(Planes::One(plane), _) => {
                        planes.extend(iter::repeat_n(plane, job.rays.len()));
                    }
                    Target::Planes(Planes::PerRay(own), _) => planes.extend_from_slice(own),
                    Target::Scene(..) => unreachable!("planes are joined only with planes"),
                }
            }
            let target = OwnedTarget::Planes(planes.into(), *precision);
            Work { target, rays: join_rays(jobs(), len) }
        }
        (scene, Source::Points(camera, _)) => {
            Work { target: scene.clone(), rays: join_points(camera, jobs(), len) }
        }
        (scene, _) => Work { target: scene.clone(), rays: join_rays(jobs(), len) },
    }
}

fn join_rays<'a>(jobs: impl Iterator<Item = Job<'a>>, len: usize) -> OwnedRays {
    let mut joined = Vec::with_capacity(len);
    for job in jobs {
        match job.rays.0 {
            Source::Slice(rays) => joined.extend_from_slice(rays),
            _ => joined.extend(job.rays.iter()),
        }
    }
    joined.into()
}

fn join_points<'a>(camera: &Camera, jobs: impl Iterator<Item = Job<'a>>, len: usize) -> OwnedRays {
    let mut joined = Vec::with_capacity(len);
    for job in jobs {
        let Source::Points(_, points) = job.rays.0 else {
            unreachable!("in a scene, points are joined only with points")
        };
        joined.extend_from_slice(points);
    }
    OwnedRays::points(camera, joined)
}

//! Joins the requests that one dispatch can serve.

use std::{iter, ptr};

use super::task::Task;
use crate::geometry::{OwnedRays, Plane, Planes, RayFilter, RayGen};
use crate::job::{Job, Target};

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
        (Target::Planes(_, precision), Target::Planes(_, other)) => precision == other,
        (Target::Scene(scene, query, kind), Target::Scene(other, b_query, b_kind)) => {
            // In a scene, points bring their camera's viewport and far plane, so they stay points.
            let same_ray_gen = match (a.rays.ray_gen, b.rays.ray_gen) {
                (RayGen::Slice(_) | RayGen::Probes(_), RayGen::Slice(_) | RayGen::Probes(_)) => {
                    true
                }
                (RayGen::Segments(_), RayGen::Segments(_)) => true,
                (RayGen::Points(camera, _), RayGen::Points(other, _)) => camera == other,
                _ => false,
            };
            ptr::eq(scene.store(), other.store())
                && (query.unfiltered(), kind) == (b_query.unfiltered(), b_kind)
                && same_ray_gen
        }
        _ => false,
    }
}

/// One of the groups that [`group`] made, or a part of one, as a single job.
pub struct Dispatch {
    pub tasks: Vec<Task>,
    /// `None` for a lone task, whose own job serves.
    joined: Option<Joined>,
}

impl Dispatch {
    pub fn new(tasks: Vec<Task>) -> Self {
        Self { joined: (tasks.len() > 1).then(|| Joined::new(&tasks)), tasks }
    }

    pub fn job(&self) -> Job<'_> {
        let first = self.tasks[0].work.job();
        let Some(Joined { planes, rays }) = &self.joined else { return first };
        let rays = rays.as_rays();
        let target = match first.target {
            Target::Planes(_, precision) => Target::Planes(planes.into(), precision),
            Target::Scene(scene, query, kind) if rays.filters.is_some() => {
                Target::Scene(scene, query.unfiltered(), kind)
            }
            scene @ Target::Scene(..) => scene,
        };
        Job { target, rays }
    }
}

/// The inputs of several tasks, one after another.
struct Joined {
    /// One for each ray, or none in a scene.
    planes: Vec<Plane>,
    rays: OwnedRays,
}

impl Joined {
    fn new(tasks: &[Task]) -> Self {
        let jobs: Vec<Job<'_>> = tasks.iter().map(|task| task.work.job()).collect();
        let (mut planes, mut points, mut segments, mut rays) = (vec![], vec![], vec![], vec![]);
        for job in &jobs {
            match job.target {
                Target::Planes(Planes::One(plane), _) => {
                    planes.extend(iter::repeat_n(plane, job.rays.len()));
                }
                Target::Planes(Planes::PerRay(own), _) => planes.extend_from_slice(own),
                Target::Scene(..) => {}
            }
            match (job.target, job.rays.ray_gen) {
                (_, RayGen::Slice(own)) => rays.extend_from_slice(own),
                (_, RayGen::Segments(own)) => segments.extend_from_slice(own),
                (Target::Scene(..), RayGen::Points(_, own)) => points.extend_from_slice(own),
                _ => rays.extend(job.rays.iter()),
            }
        }
        let rays = match (jobs[0].target, jobs[0].rays.ray_gen) {
            (_, RayGen::Segments(_)) => OwnedRays::segments(segments),
            (Target::Scene(..), RayGen::Points(camera, _)) => OwnedRays::points(camera, points),
            _ => rays.into(),
        };
        Self { planes, rays: rays.with_matching_filters(filters(&jobs)) }
    }
}

/// Each ray's filter within its own query, unless one query serves them all.
fn filters(jobs: &[Job<'_>]) -> Option<Vec<RayFilter>> {
    let of_query = |job: &Job<'_>| job.query().unwrap_or_default().filter();
    let is_alike =
        |job: &Job<'_>| job.rays.filters.is_none() && of_query(job) == of_query(&jobs[0]);
    let each_ray = jobs.iter().flat_map(|job| {
        let query = job.query().unwrap_or_default();
        (0..job.rays.len()).map(move |ray| query.narrowed(&job.rays.filter(ray)))
    });
    (!jobs.iter().all(is_alike)).then(|| each_ray.collect())
}

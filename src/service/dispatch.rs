//! Joins the requests that one dispatch can serve.

use std::{iter, ptr};

use super::task::Task;
use crate::geometry::{OwnedRays, Plane, Planes, RayGen};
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
        (Target::Planes(..), Target::Planes(..)) => true,
        (Target::Scene(scene, query, kind), Target::Scene(other, b_query, b_kind)) => {
            // In a scene, points bring their camera's viewport and far plane, so they stay points.
            let same_ray_gen = match (a.rays.0, b.rays.0) {
                (RayGen::Slice(_), RayGen::Slice(_)) => true,
                (RayGen::Points(camera, _), RayGen::Points(other, _)) => camera == other,
                _ => false,
            };
            ptr::eq(scene.store(), other.store())
                && (query, kind) == (b_query, b_kind)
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
        let target = match first.target {
            Target::Planes(_, precision) => Target::Planes(planes.into(), precision),
            scene @ Target::Scene(..) => scene,
        };
        Job { target, rays: rays.as_rays() }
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
        let (first, len) = (tasks[0].work.job(), tasks.iter().map(|task| task.work.len()).sum());
        let camera = match (first.target, first.rays.0) {
            (Target::Scene(..), RayGen::Points(camera, _)) => Some(camera),
            _ => None,
        };
        let capacity = |is_used: bool| if is_used { len } else { 0 };
        let mut planes = Vec::with_capacity(capacity(matches!(first.target, Target::Planes(..))));
        let mut points = Vec::with_capacity(capacity(camera.is_some()));
        let mut rays = Vec::with_capacity(capacity(camera.is_none()));
        for job in tasks.iter().map(|task| task.work.job()) {
            match job.target {
                Target::Planes(Planes::One(plane), _) => {
                    planes.extend(iter::repeat_n(plane, job.rays.len()));
                }
                Target::Planes(Planes::PerRay(own), _) => planes.extend_from_slice(own),
                Target::Scene(..) => {}
            }
            match job.rays.0 {
                RayGen::Slice(own) => rays.extend_from_slice(own),
                RayGen::Points(_, own) if camera.is_some() => points.extend_from_slice(own),
                RayGen::Points(..) | RayGen::Pixels(..) => rays.extend(job.rays.iter()),
            }
        }
        let rays = camera.map_or_else(|| rays.into(), |camera| OwnedRays::points(camera, points));
        Self { planes, rays }
    }
}

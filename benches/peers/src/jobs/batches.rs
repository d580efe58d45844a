//! Each job's rays, as planecast takes them and as Embree does.

use std::f32::consts::{PI, TAU};

use bevy_math::{Quat, Vec3};
use planecast::bench::Workload;
use planecast::{FanDirections, FanOrigin, OwnedRays, Ray};

use super::stage::{Stage, sort_into_runs};
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub name: &'static str,
    make: fn(&Stage) -> Result<Batch>,
}

impl PartialEq for Job {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Sums,
    Any,
    Ranges,
    Nearest,
}

pub struct Batch {
    pub question: Question,
    pub rays: OwnedRays,
    pub for_embree: Vec<Ray>,
    /// Embree's range of `t`, which keeps it off the faces that rays start and end on.
    pub range: [f32; 2],
    /// The orders that Embree is tried in.
    pub orders: Vec<(&'static str, Vec<usize>)>,
}

impl Job {
    pub const ALL: [Self; 14] = [
        Self { name: "year", make: |it| study(it, 256, 0.0, suns(usize::MAX)) },
        Self { name: "sky-2305", make: |it| study(it, 448, 0.0, sky(2305)) },
        Self { name: "sky-577", make: |it| study(it, 1792, 0.0, sky(577)) },
        Self { name: "sky-577-lifted", make: |it| study(it, 1792, it.lift, sky(577)) },
        Self { name: "sky-145", make: |it| study(it, 7040, 0.0, sky(145)) },
        Self { name: "suns-16", make: |it| study(it, 100_000, 0.0, suns(16)) },
        Self { name: "suns-4", make: |it| study(it, 100_000, 0.0, suns(4)) },
        Self { name: "camera", make: |it| camera(it, Question::Ranges) },
        Self { name: "camera-hits", make: |it| camera(it, Question::Nearest) },
        Self { name: "lidar", make: lidar },
        Self { name: "sight", make: sight },
        Self { name: "scattered", make: |it| scattered(it, Question::Nearest) },
        Self { name: "scattered-any", make: |it| scattered(it, Question::Any) },
        Self { name: "occlusion", make: occlusion },
    ];

    pub fn batch(&self, stage: &Stage) -> Result<Batch> {
        (self.make)(stage)
    }
}

impl Batch {
    pub fn new(
        question: Question,
        rays: OwnedRays,
        orders: Vec<(&'static str, Vec<usize>)>,
    ) -> Self {
        let for_embree = rays.as_rays().iter().collect();
        Self { question, rays, for_embree, range: [0.0, f32::INFINITY], orders }
    }
}

/// Patches of equal area over the upper hemisphere.
fn sky(count: usize) -> Vec<(Vec3, f32)> {
    let patch = |index: usize| {
        let (z, turn) = ((index as f32 + 0.5) / count as f32, index as f32 * 2.399_963);
        let across = (1.0 - z * z).sqrt();
        (Vec3::new(across * turn.cos(), across * turn.sin(), z), 1.0)
    };
    (0..count).map(patch).collect()
}

/// Up to `most` of a year's hours of daylight at 52° north, each weighted by the sun's height.
fn suns(most: usize) -> Vec<(Vec3, f32)> {
    let sun = |hour: usize| {
        let hour = hour as f32 + 0.5;
        let declination = -0.409 * (TAU * (hour / 24.0 + 10.0) / 365.0).cos();
        let (sin, cos) = ((hour % 24.0 - 12.0) * PI / 12.0).sin_cos();
        let at_the_pole = Vec3::new(-sin, -cos, declination.tan()).normalize();
        Quat::from_rotation_x(-38_f32.to_radians()) * at_the_pole
    };
    let all: Vec<Vec3> = (0..8760).map(sun).filter(|it| it.z > 0.0).collect();
    let count = most.min(all.len());
    (0..count).map(|i| all[i * (all.len() - 1) / (count - 1)]).map(|it| (it, it.z)).collect()
}

pub fn neighbours(points: impl IntoIterator<Item = Vec3>) -> Vec<usize> {
    let mut items: Vec<_> = points.into_iter().zip(0..).collect();
    sort_into_runs(&mut items, 4);
    items.into_iter().map(|it| it.1).collect()
}

/// The cells of a table: bands of `height` sorted rows, each a sorted column at a time.
fn in_bands(rows: &[usize], columns: &[usize], height: usize) -> Vec<usize> {
    let width = columns.len();
    let cells = rows.chunks(height).flat_map(|band| {
        columns.iter().flat_map(move |column| band.iter().map(move |row| row * width + column))
    });
    cells.collect()
}

fn fan(origins: Vec<FanOrigin>, directions: Vec<(Vec3, f32)>, question: Question) -> Result<Batch> {
    let rows = neighbours(origins.iter().map(|it| it.position().into()));
    let columns = neighbours(directions.iter().map(|it| it.0));
    let mut orders = vec![("by origin", in_bands(&rows, &columns, 1))];
    orders.extend((rows.len() >= 64).then(|| ("by direction", in_bands(&rows, &columns, 64))));
    let rays = OwnedRays::fan(origins, &FanDirections::weighted(directions)?)?;
    Ok(Batch::new(question, rays, orders))
}

fn study(stage: &Stage, sensors: usize, lift: f32, directions: Vec<(Vec3, f32)>) -> Result<Batch> {
    let origins = stage.sensors(sensors, lift)?.into_iter().map(FanOrigin::at).collect();
    let range = [stage.lift - lift, f32::INFINITY];
    Ok(Batch { range, ..fan(origins, directions, Question::Sums)? })
}

/// Ambient occlusion: a hemisphere around the normal of each sensor's face.
fn occlusion(stage: &Stage) -> Result<Batch> {
    let [on, off] = [0.0, 1e3 * stage.lift].map(|lift| stage.sensors(4096, lift));
    let origins =
        on?.into_iter().zip(off?).map(|(on, off)| FanOrigin::at(on).with_normal(off - on));
    let origins = origins.collect::<planecast::Result<_>>()?;
    Ok(Batch { range: [stage.lift, f32::INFINITY], ..fan(origins, sky(256), Question::Sums)? })
}

fn lidar(stage: &Stage) -> Result<Batch> {
    let beam = |index: usize| {
        let (up, around) = ((index / 2048) as f32 / 63.0 - 0.5, (index % 2048) as f32 / 2048.0);
        let turn = Quat::from_rotation_z(TAU * around) * Quat::from_rotation_y(-PI / 4.0 * up);
        (turn * Vec3::X, 1.0)
    };
    let mut random = fastrand::Rng::with_seed(1);
    let pose = |place: Vec3| {
        let [yaw, pitch, roll] = [TAU, 0.1, 0.1].map(|span| span * (random.f32() - 0.5));
        let turn = Quat::from_rotation_z(yaw) * Quat::from_scaled_axis(Vec3::new(roll, pitch, 0.0));
        FanOrigin::at(place).with_rotation(turn)
    };
    let poses = stage.stands(8)?.into_iter().map(pose).collect::<planecast::Result<_>>()?;
    fan(poses, (0..64 * 2048).map(beam).collect(), Question::Ranges)
}

/// From ten pairs of eyes to points on faces.
fn sight(stage: &Stage) -> Result<Batch> {
    let (eyes, targets) = (stage.stands(10)?, stage.sensors(100_000, 0.0)?);
    let pairs = || eyes.iter().flat_map(|&eye| targets.iter().map(move |&target| [eye, target]));
    let order = in_bands(&Vec::from_iter(0..eyes.len()), &neighbours(targets.iter().copied()), 1);
    Ok(Batch {
        question: Question::Any,
        rays: OwnedRays::segments(pairs().map(|ends| ends.map(Into::into)).collect()),
        for_embree: pairs().map(|[eye, target]| Ray::from_raw(eye, target - eye)).collect(),
        range: [0.0, 0.9999],
        orders: vec![("by origin", order)],
    })
}

fn scattered_over(stage: &Stage) -> Result<Workload> {
    Ok(Workload::scene_from(stage.whole.clone())?)
}

fn scattered(stage: &Stage, question: Question) -> Result<Batch> {
    let rays = OwnedRays::from(scattered_over(stage)?.rays());
    let order = (0..rays.as_rays().len()).collect();
    Ok(Batch::new(question, rays, vec![("as given", order)]))
}

fn camera(stage: &Stage, question: Question) -> Result<Batch> {
    const COLUMNS: usize = 1024;
    let rays = OwnedRays::from(scattered_over(stage)?.through_camera()?.rays());
    let spread = |at: usize| (0..COLUMNS.ilog2()).map(|bit| (at & 1 << bit) << bit).sum::<usize>();
    let mut order: Vec<usize> = (0..rays.as_rays().len()).collect();
    order.sort_by_cached_key(|ray| spread(ray % COLUMNS) | spread(ray / COLUMNS) << 1);
    Ok(Batch::new(question, rays, vec![("along a Z curve", order)]))
}

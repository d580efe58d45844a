//! The built-in inputs.

use std::time::Instant;

use fastrand::Rng;

use super::random::{self, between, closed_mesh, in_box, scattered_ray, unit};
use super::{Path, Work};
use crate::error::{Flaw, Result};
use crate::geometry::vector::{add, magnitude, scale, sub};
use crate::geometry::{Camera, Plane, Ray, Rays, Rect, Transform};
use crate::scene::{Mesh, Query, Scene, Shape};

const SCENE_RAYS: usize = 1_000_000;
const RECTS: usize = 10_000;
const VALID: &str = "the built-in inputs are valid";

/// Seeded inputs that `planecast bench` times, open to view so that other code can cast them too.
///
/// ```
/// use planecast::bench::{Bench, Workload};
///
/// let workload = Workload::random_rects(100, 1000);
/// assert_eq!((workload.scene().unwrap().len(), workload.rays().len()), (100, 1000));
/// let rows = Bench::new().with_rounds(1).measure(&workload.work(), workload.paths())?;
/// assert!(rows.iter().all(|row| row.passed()));
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Workload {
    target: Target,
    ray_set: RaySet,
}

#[derive(Clone, Debug)]
enum Target {
    Plane(Plane),
    Scene { scene: Scene, all_hits: bool, build_seconds: f64 },
}

#[derive(Clone, Debug)]
enum RaySet {
    Rays(Vec<Ray>),
    Points(Camera, Vec<[f32; 2]>),
    Pixels(Camera),
}

impl Workload {
    /// `plane`: 8 million random rays, about half of them hits, and one plane.
    pub fn plane() -> Self {
        Self::random_rays(8_000_000)
    }

    /// `pixels`: 3840 × 2160 camera rays made in place, and one plane.
    pub fn pixels() -> Self {
        let camera = Camera::unity([0.0, 0.0, 3840.0, 2160.0]).position([0.0, 2.0, -10.0]);
        let ray_set = RaySet::Pixels(camera.build().expect(VALID));
        Self { target: Target::Plane(slope()), ray_set }
    }

    /// `planes64`: a million random rays, and the nearest of 64 planes.
    pub fn planes64() -> Self {
        Self::random_planes(64, SCENE_RAYS)
    }

    /// `rects`: a million random camera points, and the nearest of 10,000 rectangles of sides 1 to
    /// 5, turned at random, in a 100 × 100 × 50 box that fills the view.
    pub fn rects() -> Self {
        Self::random_rects(RECTS, SCENE_RAYS)
    }

    /// `rects-all`: every hit of [`Workload::rects`], sorted.
    pub fn rects_all() -> Self {
        let mut workload = Self::rects();
        if let Target::Scene { all_hits, .. } = &mut workload.target {
            *all_hits = true;
        }
        workload
    }

    /// `mesh`: a million random rays, and a [`closed_mesh`] of about 100,000 triangles.
    pub fn mesh() -> Self {
        let (vertices, triangles) = closed_mesh(100_000);
        Self::mesh_from(vertices, triangles).expect(VALID)
    }

    /// `mesh` on other triangles. Each ray runs from a sphere around their bounding box, of twice
    /// the radius that would hold it, through a point in the box.
    ///
    /// # Errors
    /// Those of [`Mesh::new`], and [`Error::Invalid`](crate::Error::Invalid) for no triangles.
    pub fn mesh_from(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        if triangles.is_empty() {
            return Err(Flaw::new("triangles", "is empty; pass a mesh to aim rays at").of("mesh"));
        }
        let start = Instant::now();
        let mesh = Mesh::new(vertices, triangles)?;
        let target = Target::scene([mesh.placed(Transform::IDENTITY)], start)?;

        let (mut low, mut high) = ([f32::MAX; 3], [f32::MIN; 3]);
        for vertex in mesh.triangles().iter().flatten().map(|&i| mesh.vertices()[i as usize]) {
            low = [0, 1, 2].map(|axis| low[axis].min(vertex[axis]));
            high = [0, 1, 2].map(|axis| high[axis].max(vertex[axis]));
        }
        let (centre, radius) = (scale(add(low, high), 0.5), magnitude(sub(high, low)));
        let rays = random::list(4, SCENE_RAYS, |random| {
            let origin = add(centre, scale(unit(random), radius));
            // Scaled first, since `Ray::new` takes a very short direction for none.
            Ray::new(origin, scale(sub(in_box(random, low, high), origin), radius.recip()))
        });
        Ok(Self { target, ray_set: RaySet::Rays(rays) })
    }

    /// [`Workload::plane`] at another size.
    pub fn random_rays(rays: usize) -> Self {
        let ray_set = RaySet::Rays(random::list(1, rays, scattered_ray));
        Self { target: Target::Plane(slope()), ray_set }
    }

    /// [`Workload::planes64`] at other sizes.
    pub fn random_planes(planes: usize, rays: usize) -> Self {
        let plane =
            |random: &mut Rng| Plane::from_raw(unit(random), between(random, -100.0, 100.0));
        let planes = random::list(2, planes, plane);
        let target = Target::scene(planes, Instant::now()).expect(VALID);
        Self { target, ray_set: RaySet::Rays(random::list(1, rays, scattered_ray)) }
    }

    /// [`Workload::rects`] at other sizes. More rectangles are smaller, so that a ray crosses about
    /// as many.
    pub fn random_rects(rects: usize, points: usize) -> Self {
        const VIEWPORT: f32 = 1024.0;
        let shrink = (RECTS as f32 / rects as f32).sqrt();
        let mut random = Rng::with_seed(3);
        let mut rect = |_| {
            let size = [(); 2].map(|()| shrink * between(&mut random, 1.0, 5.0));
            let centre = in_box(&mut random, [-50.0, -50.0, 0.0], [50.0; 3]);
            Rect::new(size).with_transform(Transform::at(centre).with_rotation(unit(&mut random)))
        };
        let rects: Vec<Rect> = (0..rects).map(&mut rect).collect();
        let target = Target::scene(rects, Instant::now()).expect(VALID);

        // From here, the box's near face spans the 60° of the view.
        let position = [0.0, 0.0, -50.0 * 3.0_f32.sqrt()];
        let camera = Camera::unity([0.0, 0.0, VIEWPORT, VIEWPORT]).position(position);
        let points = random::list(5, points, |random| [(); 2].map(|()| VIEWPORT * random.f32()));
        Self { target, ray_set: RaySet::Points(camera.build().expect(VALID), points) }
    }

    /// The cast to time. Scenes are asked with [`Query::new`].
    pub fn work(&self) -> Work<'_> {
        match &self.target {
            Target::Plane(plane) => Work::plane(plane, self.rays()),
            Target::Scene { scene, all_hits: true, .. } => {
                Work::all(scene, &Query::new(), self.rays())
            }
            Target::Scene { scene, .. } => Work::nearest(scene, &Query::new(), self.rays()),
        }
    }

    /// The paths that `planecast bench` times on it.
    pub fn paths(&self) -> &'static [Path] {
        match (&self.target, &self.ray_set) {
            (Target::Plane(_), RaySet::Rays(_)) => Path::MEASURABLE,
            _ => &[Path::CpuScalar, Path::Cpu, Path::GpuKernel, Path::GpuEndToEnd],
        }
    }

    /// The rays. [`Rays::iter`] makes those of points and pixels on the host.
    pub fn rays(&self) -> Rays<'_> {
        match &self.ray_set {
            RaySet::Rays(rays) => rays.into(),
            RaySet::Points(camera, points) => Rays::points(camera, points),
            RaySet::Pixels(camera) => Rays::pixels(camera).expect(VALID),
        }
    }

    /// The plane of `plane` and `pixels`, which have no scene.
    pub fn single_plane(&self) -> Option<Plane> {
        match self.target {
            Target::Plane(plane) => Some(plane),
            Target::Scene { .. } => None,
        }
    }

    /// The scene of the other workloads, with its BVH built.
    pub fn scene(&self) -> Option<&Scene> {
        match &self.target {
            Target::Plane(_) => None,
            Target::Scene { scene, .. } => Some(scene),
        }
    }

    /// How long it took, once, to make the scene and every BVH in it from the bare shapes.
    pub fn build_seconds(&self) -> Option<f64> {
        match self.target {
            Target::Plane(_) => None,
            Target::Scene { build_seconds, .. } => Some(build_seconds),
        }
    }
}

impl Target {
    fn scene(shapes: impl IntoIterator<Item = impl Into<Shape>>, start: Instant) -> Result<Self> {
        let mut scene = Scene::new();
        shapes.into_iter().try_for_each(|shape| scene.add(shape).map(drop))?;
        scene.rebuild();
        Ok(Self::Scene { scene, all_hits: false, build_seconds: start.elapsed().as_secs_f64() })
    }
}

/// Along no axis, so that no term of the formula is zero.
fn slope() -> Plane {
    Plane::from_normal_and_distance([0.1, 1.0, 0.05], 0.5)
}

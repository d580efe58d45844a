//! The built-in inputs.

use fastrand::Rng;
use web_time::Instant;

use super::random::{self, between, closed_mesh, in_box, scattered_ray, unit};
use super::town::{sun_path, town};
use super::{Path, Work, aim};
use crate::caster::Caster;
use crate::engine::Backend;
use crate::error::{Flaw, Result};
use crate::geometry::vector::{magnitude, sub};
use crate::geometry::{
    Bounds, Camera, FanDirections, FanOrigin, OwnedRays, Plane, Ray, RayGen, Rays, Rect, Transform,
};
use crate::job::{self, All, Any, Job, Nearest, QueryInfo, QueryKind, Question, Sums};
use crate::scene::{Hit, Mesh, Query, Scene, Shape};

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
    rays: OwnedRays,
}

#[derive(Clone, Debug)]
enum Target {
    Plane(Plane),
    Scene { scene: Scene, query: Query, kind: &'static QueryInfo, build_seconds: Option<f64> },
}

impl Workload {
    /// `plane`: 8 million random rays, about half of them hits, and one plane.
    pub fn plane() -> Self {
        Self::random_rays(8_000_000)
    }

    /// `pixels`: 3840 × 2160 camera rays made in place, and one plane.
    pub fn pixels() -> Self {
        let camera = Camera::unity([0.0, 0.0, 3840.0, 2160.0]).position([0.0, 2.0, -10.0]);
        let rays = Rays::pixels(&camera.build().expect(VALID)).expect(VALID).into();
        Self { target: Target::Plane(slope()), rays }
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
        Self::rects().asking(All::new())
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
        let (target, bounds) = Target::mesh(vertices, triangles)?;
        Ok(Self { target, rays: aim::scattered(&bounds, SCENE_RAYS) })
    }

    /// `scene`: the rays of [`Workload::mesh_from`], aimed at the box around all but its planes.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid) if there is nothing in that box, or its diagonal is
    /// not between 10⁻¹⁵ and 10¹⁵.
    pub fn scene_from(scene: Scene) -> Result<Self> {
        let rays = aim::scattered(&aim::bounds_of(&scene)?, SCENE_RAYS);
        let target =
            Target::Scene { scene, query: Query::new(), kind: Nearest::INFO, build_seconds: None };
        Ok(Self { target, rays })
    }

    /// The same question for each pixel of a 1024 × 1024 camera, which looks down on the scene's box
    /// from a corner, near enough that the box about fills the view.
    ///
    /// # Errors
    /// As [`Workload::scene_from`].
    pub fn through_camera(self) -> Result<Self> {
        let bounds = aim::bounds_of(self.scene().unwrap_or(&Scene::new()))?;
        Ok(Self { rays: Rays::pixels(&aim::camera(&bounds)?)?.into(), ..self })
    }

    /// The same scene and rays, with another question. A workload with no scene stays as it is.
    #[must_use]
    pub fn asking<Q: Question>(mut self, question: Q) -> Self {
        if let Target::Scene { query, kind, .. } = &mut self.target {
            (*query, *kind) = (Q::own(question.query()), Q::INFO);
        }
        self
    }

    /// `fan`: a sun study of a generated town of about 100,000 triangles, summed for each sensor.
    pub fn fan() -> Self {
        let (vertices, triangles) = town();
        Self::fan_from(vertices, triangles).expect(VALID)
    }

    /// `fan` on other triangles, with z up. A grid of 84 × 84 sensors covers their plan, each just
    /// above the highest surface there, and each looks at 300 places of the sun.
    ///
    /// # Errors
    /// As [`Workload::mesh_from`].
    pub fn fan_from(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        const SIDE: usize = 84;
        let (target, Bounds { min: low, max: high }) = Target::mesh(vertices, triangles)?;
        let (size, lift) = (sub(high, low), 1e-4 * magnitude(sub(high, low)));
        let from_above = (0..SIDE * SIDE).map(|index| {
            let [x, y] = [index % SIDE, index / SIDE].map(|at| (at as f32 + 0.5) / SIDE as f32);
            Ray::new([low[0] + x * size[0], low[1] + y * size[1], high[2] + lift], [0.0, 0.0, -1.0])
        });
        let probes = Self { target, rays: from_above.collect() };
        let caster = Caster::builder().backend(Backend::Cpu).build()?;
        let hits = caster.nearest(probes.scene().expect(VALID), &Query::new(), probes.rays())?;
        let sensor = |(ray, hit): (Ray, Hit)| {
            FanOrigin::at(ray.point_at(hit.t().min(size[2] + lift) - lift))
        };
        let sensors = probes.rays().iter().zip(hits).map(sensor).collect();
        let rays = OwnedRays::fan(sensors, &FanDirections::weighted(sun_path())?)?;
        Ok(Self { rays, ..probes }.asking(Sums::new()))
    }

    /// `fan-rays`: whether each ray of [`Workload::fan`] hits anything, with the rays in memory.
    pub fn fan_rays() -> Self {
        let fan = Self::fan();
        Self { rays: fan.rays().iter().collect(), ..fan }.asking(Any::new())
    }

    /// `segments`: whether each of a million lines of sight in the town of [`Workload::fan`] is
    /// blocked. Each runs between random points up to 20 m high and 40 m apart on each axis.
    pub fn segments() -> Self {
        let (vertices, triangles) = town();
        let (target, Bounds { min, max }) = Target::mesh(vertices, triangles).expect(VALID);
        let segments = random::list(7, SCENE_RAYS, |random| {
            let [x, y, z] = in_box(random, [min[0], min[1], 1.0], [max[0], max[1], 20.0]);
            [[x, y, z], in_box(random, [x - 40.0, y - 40.0, 1.0], [x + 40.0, y + 40.0, 20.0])]
        });
        Self { target, rays: OwnedRays::segments(segments) }.asking(Any::new())
    }

    /// [`Workload::plane`] at another size.
    pub fn random_rays(rays: usize) -> Self {
        Self { target: Target::Plane(slope()), rays: random::list(1, rays, scattered_ray).into() }
    }

    /// [`Workload::planes64`] at other sizes.
    pub fn random_planes(planes: usize, rays: usize) -> Self {
        let plane =
            |random: &mut Rng| Plane::from_raw(unit(random), between(random, -100.0, 100.0));
        let planes = random::list(2, planes, plane);
        let target = Target::scene(planes, Instant::now()).expect(VALID);
        Self { target, rays: random::list(1, rays, scattered_ray).into() }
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
        Self { target, rays: OwnedRays::points(&camera.build().expect(VALID), points) }
    }

    /// The cast to time.
    pub fn work(&self) -> Work<'_> {
        match &self.target {
            Target::Plane(plane) => Work::plane(plane, self.rays()),
            Target::Scene { scene, query, kind, .. } => {
                let target = job::Target::Scene(scene, *query, kind);
                Work { job: Job { target, rays: self.rays() } }
            }
        }
    }

    /// The paths that `planecast bench` times on it.
    pub fn paths(&self) -> &'static [Path] {
        match (&self.target, self.rays().ray_gen) {
            (Target::Plane(_), RayGen::Slice(_)) => Path::MEASURABLE,
            (Target::Scene { kind, .. }, _) if [Any::INFO, Sums::INFO].contains(kind) => {
                &[Path::Cpu, Path::GpuKernel, Path::GpuEndToEnd]
            }
            _ => &[Path::CpuScalar, Path::Cpu, Path::GpuKernel, Path::GpuEndToEnd],
        }
    }

    /// The rays. [`Rays::iter`] makes them on the host, whatever their source.
    pub fn rays(&self) -> Rays<'_> {
        self.rays.as_rays()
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

    /// How long it took, once, to make the scene and every BVH in it from the bare shapes. `None` if
    /// the scene was given.
    pub fn build_seconds(&self) -> Option<f64> {
        match self.target {
            Target::Plane(_) => None,
            Target::Scene { build_seconds, .. } => build_seconds,
        }
    }
}

impl Target {
    fn scene(shapes: impl IntoIterator<Item = impl Into<Shape>>, start: Instant) -> Result<Self> {
        let mut scene = Scene::new();
        shapes.into_iter().try_for_each(|shape| scene.add(shape).map(drop))?;
        scene.rebuild();
        Ok(Self::Scene {
            scene,
            query: Query::new(),
            kind: Nearest::INFO,
            build_seconds: Some(start.elapsed().as_secs_f64()),
        })
    }

    /// One mesh, and the box around it.
    fn mesh(vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Result<(Self, Bounds)> {
        if triangles.is_empty() {
            return Err(Flaw::new("triangles", "is empty; pass a mesh to aim rays at").of("mesh"));
        }
        let start = Instant::now();
        let mesh = Mesh::new(vertices, triangles)?;
        let target = Self::scene([mesh.placed(Transform::IDENTITY)], start)?;
        let corners = mesh.triangles().iter().flatten().map(|&i| mesh.vertices()[i as usize]);
        Ok((target, Bounds::around(corners)))
    }
}

/// Along no axis, so that no term of the formula is zero.
fn slope() -> Plane {
    Plane::from_normal_and_distance([0.1, 1.0, 0.05], 0.5)
}

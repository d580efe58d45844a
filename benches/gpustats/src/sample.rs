//! A workload's scene and rays: small samples of `planecast bench`'s, and variations on them.

use fastrand::Rng;
use planecast::_gpustats::{
    QueryKind, TILE_SIDE, WORKGROUP_SIZE, fan_patch, pixel_window, stored_fan,
};
use planecast::bench::{self, closed_mesh};
use planecast::{
    Camera, Collider, FanDirections, FanOrigin, Grid, Heightfield, Mesh, OwnedRays, Query, Ray,
    Rays, Scene, Transform,
};

use crate::Result;
use crate::workload::{Pattern, Shapes, Workload};

/// The length of each ray's list in a query for all hits.
pub const MAX_HITS: usize = 8;

const VIEWPORT: [f32; 4] = [0.0, 0.0, 1920.0, 1080.0];
// Pixels are sampled in blocks, one for each workgroup, on a square lattice in the view's middle.
const LATTICE_SIDE: usize = 8;
const LATTICE_STEP: usize = 128;
/// The middle of the first block's lower edge.
const LATTICE_START: [usize; 2] = [512, 92];
const WORKGROUPS: usize = LATTICE_SIDE * LATTICE_SIDE;
const RAYS: usize = WORKGROUPS * WORKGROUP_SIZE;

pub struct Sample {
    pub scene: Scene,
    pub query: Query,
    pub kind: QueryKind,
    /// The batch that the kernel is given.
    pub rays: OwnedRays,
    /// The workgroups to run, and the indices of the rays that they should cast.
    pub workgroups: Vec<u32>,
    pub cast: Vec<usize>,
}

impl Sample {
    pub fn new(workload: &Workload) -> Result<Self> {
        let ((scene, scattered), eye) = match workload.shapes {
            Shapes::Rects => (rects(workload)?, [0.0, 0.0, -86.6]),
            Shapes::Mesh => (mesh(workload)?, [0.0, 0.0, -2.5]),
            Shapes::Field => (field(workload.primitives)?, [0.0, 0.0, -2.5]),
            Shapes::Capsules => (capsules(workload.primitives)?, [0.0; 3]),
            Shapes::Fan => {
                (town(&bench::Workload::fan(), |it| fan_patch(it, TILE_SIDE))?, [0.0; 3])
            }
            Shapes::Segments => {
                let first = |rays: Rays<'_>| rays.chunks(RAYS).next().map(Into::into);
                (town(&bench::Workload::segments(), first)?, [0.0; 3])
            }
        };
        let query = match workload.kind {
            QueryKind::All | QueryKind::Overlaps => Query::new().with_max_hits(MAX_HITS as u32),
            _ => Query::new(),
        };
        let query = query.with_radius(workload.radius);
        let len = scattered.as_rays().len();
        let mut sample = Self {
            scene,
            query,
            kind: workload.kind,
            rays: scattered,
            workgroups: (0..(len / WORKGROUP_SIZE) as u32).collect(),
            cast: (0..len).collect(),
        };
        let camera = Camera::unity(VIEWPORT).position(eye).build()?;
        match workload.pattern {
            Pattern::Scattered if workload.kind.is_still() => sample.rays = points(&sample.scene)?,
            Pattern::Scattered => {}
            Pattern::Grid => {
                sample.rays =
                    (&Grid::new([-0.025, -0.5, -1.1], [0.025, 0.0, 1.1], [2, 16, 128])?).into()
            }
            Pattern::Rows => sample.rays = OwnedRays::points(&camera, blocks(WORKGROUP_SIZE)),
            Pattern::Tiles => sample.rays = OwnedRays::points(&camera, blocks(TILE_SIDE)),
            Pattern::Pixels => sample.cast_pixels(&camera)?,
            Pattern::Seams => sample.rays = seams(workload.primitives).into(),
            Pattern::Faces => sample.rays = lowered(&sample.scene, sample.rays.as_rays())?,
            Pattern::Stored => {
                sample.rays =
                    stored_fan(&sample.scene, sample.rays.as_rays()).ok_or("it is no fan")?;
            }
        }
        Ok(sample)
    }

    /// Gives the kernel every pixel of the square that the lattice spans, and runs only the
    /// workgroups whose tiles should be its blocks. A kernel that shares pixels out in another way
    /// leaves those unfinished.
    fn cast_pixels(&mut self, camera: &Camera) -> Result<()> {
        const SIDE: usize = (LATTICE_SIDE - 1) * LATTICE_STEP + TILE_SIDE;
        let [left, top] = [LATTICE_START[0] - TILE_SIDE / 2, LATTICE_START[1] + SIDE - 1];
        self.rays = pixel_window(camera, centre([left, top]), SIDE as u32)?.into();

        // The view's y points up, and the grid's rows go down.
        let cells =
            || (0..RAYS).map(|ray| block_pixel(ray, TILE_SIDE)).map(|[x, y]| [x - left, top - y]);
        let tile =
            |[column, row]: [usize; 2]| row / TILE_SIDE * (SIDE / TILE_SIDE) + column / TILE_SIDE;
        self.workgroups = cells().step_by(WORKGROUP_SIZE).map(|cell| tile(cell) as u32).collect();
        self.cast = cells().map(|[column, row]| row * SIDE + column).collect();
        Ok(())
    }
}

fn town(
    workload: &bench::Workload,
    sample: impl Fn(Rays<'_>) -> Option<OwnedRays>,
) -> Result<(Scene, OwnedRays)> {
    Ok(workload.scene().cloned().zip(sample(workload.rays())).ok_or("the town has no rays")?)
}

/// A fan with each sensor on the surface below it.
fn lowered(scene: &Scene, fan: Rays<'_>) -> Result<OwnedRays> {
    let first =
        fan.iter().take_while(|ray| fan.get(0).is_some_and(|it| it.origin() == ray.origin()));
    let directions = FanDirections::new(first.map(|ray| ray.direction()))?;
    let lower = |ray: Ray| {
        let down = Ray::new(ray.origin(), [0.0, 0.0, -1.0]);
        let hit = scene.raycast(&down, &Query::new(), |_, _| true)?;
        Ok(FanOrigin::at(hit.and_then(|it| scene.point_at(&down, &it)).ok_or("a sensor floats")?))
    };
    let sensors: Result<Vec<_>> = fan.iter().step_by(directions.len()).map(lower).collect();
    Ok(OwnedRays::fan(sensors?, &directions)?)
}

/// Anywhere in the scene's box, in no order.
fn points(scene: &Scene) -> Result<OwnedRays> {
    let ([low, high], mut random) =
        (scene.bounds().ok_or("the scene is empty")?, Rng::with_seed(1));
    let point = |_| [0, 1, 2].map(|i| (low[i] + (high[i] - low[i]) * random.f64()) as f32);
    Ok(OwnedRays::probes((0..RAYS).map(point).collect()))
}

/// Hills of about so many triangles.
fn field(triangles: usize) -> Result<(Scene, OwnedRays)> {
    let side = (triangles / 2).isqrt() + 1;
    let (step, mut scene) = (2.0 / side as f32, Scene::new());
    let height = |at: usize| {
        let [x, y] = [at % side, at / side].map(|it| it as f32 * step);
        0.2 * (7.0 * x).sin() * (5.0 * y).cos()
    };
    let field = Heightfield::new(Vec::from_iter((0..side * side).map(height)), side, [step; 2])?;
    scene.add(field.placed(Transform::at([-1.0, -1.0, 0.0])))?;
    let aimed = bench::Workload::scene_from(scene.clone())?;
    Ok((scene, aimed.rays().iter().take(RAYS).collect()))
}

/// They stand 5 apart on average.
fn capsules(count: usize) -> Result<(Scene, OwnedRays)> {
    let (mut scene, mut random, side) =
        (Scene::new(), Rng::with_seed(2), 5.0 * (count as f32).sqrt());
    let mut place = || [side * random.f32(), 0.0, side * random.f32()];
    for _ in 0..count {
        scene.add(Collider::Capsule { radius: 0.4, height: 1.8 }.placed(Transform::at(place())))?;
    }
    let ray = |_| {
        let (from, to) = (place(), place());
        Ray::new(from, [0, 1, 2].map(|i| to[i] - from[i]))
    };
    Ok((scene, (0..RAYS).map(ray).collect()))
}

fn rects(workload: &Workload) -> Result<(Scene, OwnedRays)> {
    let rects = bench::Workload::random_rects(workload.primitives, RAYS);
    Ok((rects.scene().ok_or("the rectangles have no scene")?.clone(), rects.rays().into()))
}

fn mesh(
    &Workload { primitives, away, back, stretch, copies, .. }: &Workload,
) -> Result<(Scene, OwnedRays)> {
    let (mut vertices, triangles) = closed_mesh(primitives);
    vertices.iter_mut().for_each(|vertex| vertex[1] *= stretch);

    // The rays depend only on the bounding box, so one triangle that spans it saves a build.
    let corner = |pick: fn(f32, f32) -> f32| {
        [0, 1, 2].map(|i| vertices.iter().map(|v| v[i]).fold(0.0, pick))
    };
    let aimed =
        bench::Workload::mesh_from(vec![corner(f32::min), corner(f32::max)], vec![[0, 1, 1]])?;
    let moved = |ray: Ray| {
        let (origin, direction) = (ray.origin(), ray.direction());
        Ray::from_raw([0, 1, 2].map(|i| origin[i] + away - back * direction[i]), direction)
    };
    let rays = aimed.rays().iter().take(RAYS).map(moved).collect();

    let mesh = Mesh::new(vertices.iter().map(|v| v.map(|value| value + away)), triangles)?;
    let (mut scene, side) = (Scene::new(), copies as f32);
    for index in 0..copies * copies {
        let [x, y] = [index % copies, index / copies].map(|i| (2 * i + 1) as f32 / side - 1.0);
        scene.add(mesh.placed(Transform::at([x, y, 0.0]).with_scale([side.recip(); 3])))?;
    }
    Ok((scene, rays))
}

/// Rays from the mesh's centre, through a vertex and through the middle of an edge in turn.
fn seams(triangles: usize) -> Vec<Ray> {
    let (vertices, triangles) = closed_mesh(triangles);
    let ray = |index: usize| {
        let corners = triangles[index * triangles.len() / RAYS].map(|i| vertices[i as usize]);
        Ray::from_raw([0.0; 3], [0, 1, 2].map(|i| corners[1][i] + corners[1 + index % 2][i]))
    };
    (0..RAYS).map(ray).collect()
}

/// The centres of the pixels of the lattice's blocks, which are `columns` wide.
fn blocks(columns: usize) -> Vec<[f32; 2]> {
    (0..RAYS).map(|ray| centre(block_pixel(ray, columns))).collect()
}

fn block_pixel(ray: usize, columns: usize) -> [usize; 2] {
    let (block, lane) = (ray / WORKGROUP_SIZE, ray % WORKGROUP_SIZE);
    let x = LATTICE_START[0] + LATTICE_STEP * (block % LATTICE_SIDE) - columns / 2;
    let y = LATTICE_START[1] + LATTICE_STEP * (block / LATTICE_SIDE);
    [x + lane % columns, y + lane / columns]
}

fn centre(pixel: [usize; 2]) -> [f32; 2] {
    pixel.map(|edge| edge as f32 + 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pixels_casts_the_very_rays_of_tiles() {
        let rays = |name: &str| {
            let Sample { rays, cast, .. } = Sample::new(&name.parse().unwrap()).unwrap();
            cast.iter().map(|&ray| rays.as_rays().get(ray).unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(rays("rects:n=1:pixels"), rays("rects:n=1:tiles"));
    }
}

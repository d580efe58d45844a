//! The scenes that jobs are cast in, with z up, and places on their faces.

use std::f32::consts::PI;

use bevy_math::{Mat4, Quat, Vec3};
use planecast::{Mesh, Scene, Transform};

use crate::error::Result;
use crate::model::Model;

const SHAPES: usize = 300;
const TILES: [usize; 2] = [7, 8];
/// A city's sensors lie within this of its centre, in x and y.
const DISTRICT: f32 = 200.0;

pub struct Stage {
    pub name: String,
    pub mesh: Mesh,
    /// The mesh alone.
    pub whole: Scene,
    /// The same triangles as many shapes.
    pub parts: Scene,
    /// How far sensors are lifted, or how far along a ray Embree starts.
    pub lift: f32,
    district: f32,
}

impl Stage {
    /// A model, whose parts are meshes of neighbouring triangles.
    pub fn lone(model: &Model) -> Result<Self> {
        let (vertices, triangles) = model.triangles()?;
        let vertices = centred(vertices);
        let centre = |it: &[u32; 3]| it.iter().map(|&i| vertices[i as usize]).sum::<Vec3>();
        let mut sorted: Vec<_> = triangles.iter().map(|it| (centre(it), *it)).collect();
        sort_into_runs(&mut sorted, triangles.len().div_ceil(SHAPES));
        let mut parts = Scene::new();
        for run in sorted.chunks(triangles.len().div_ceil(SHAPES)) {
            let corners = run.iter().flat_map(|it| it.1).map(|i| vertices[i as usize]);
            let own = (0..run.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
            parts.add(Mesh::new(corners, own)?.placed(Transform::IDENTITY))?;
        }
        Self::new(model.name(), Mesh::new(vertices, triangles)?, parts, f32::INFINITY)
    }

    /// Overlapping copies of a model, each turned and stretched a little. Its parts are instances.
    pub fn city(model: &Model) -> Result<Self> {
        let (vertices, triangles) = model.triangles()?;
        let (vertices, mut random) = (centred(vertices), fastrand::Rng::with_seed(1));
        let (pitch, mut parts) = (1.5 * extremes(&vertices)[1], Scene::new());
        let tile = Mesh::new(vertices.clone(), triangles.clone())?;
        let (mut all_vertices, mut all_triangles) = (Vec::new(), Vec::new());
        for index in 0..TILES[0] * TILES[1] {
            let cell = [index % TILES[0], index / TILES[0]];
            let [x, y] = [0, 1].map(|i| (cell[i] as f32 - (TILES[i] - 1) as f32 / 2.0) * pitch[i]);
            let mut any = |most: f32| most * (2.0 * random.f32() - 1.0);
            let place = Mat4::from_scale_rotation_translation(
                Vec3::new(1.0, 1.0, 1.4 + any(0.6)),
                Quat::from_rotation_z(any(0.09) + if any(1.0) > 0.0 { PI } else { 0.0 }),
                Vec3::new(x + any(5.0), y + any(5.0), any(0.35)),
            );
            parts.add(tile.placed(Transform::from_matrix(place.to_cols_array())?))?;
            let first = all_vertices.len() as u32;
            all_triangles.extend(triangles.iter().map(|it| it.map(|i| first + i)));
            all_vertices.extend(vertices.iter().map(|&it| place.transform_point3(it)));
        }
        let name = format!("A city of {}", model.name());
        Self::new(name, Mesh::new(all_vertices, all_triangles)?, parts, DISTRICT)
    }

    fn new(name: String, mesh: Mesh, parts: Scene, district: f32) -> Result<Self> {
        let mut whole = Scene::new();
        whole.add(mesh.placed(Transform::IDENTITY))?;
        let [low, high] = extremes(&Vec::from_iter(mesh.vertices().iter().map(|&it| it.into())));
        Ok(Self { name, mesh, whole, parts, lift: (1e-4 * low.distance(high)).min(0.1), district })
    }

    /// Points in random order, spread evenly over the faces that look up, and `lift` off them.
    pub fn sensors(&self, count: usize, lift: f32) -> Result<Vec<Vec3>> {
        let (mut faces, mut total) = (Vec::new(), 0.0);
        for triangle in self.mesh.triangles() {
            let [a, b, c] =
                triangle.map(|i| Vec3::from(self.mesh.vertices()[i as usize]).as_dvec3());
            let normal = (b - a).cross(c - a);
            if normal.z > 0.1 * normal.length() && a.x.abs().max(a.y.abs()) < self.district.into() {
                total += normal.length();
                faces.push((total, [a, b - a, c - a, normal.normalize()]));
            }
        }
        if faces.is_empty() {
            return Err(format!(
                "{} has no face that looks up; turn it so that z is up",
                self.name
            )
            .into());
        }
        let mut random = fastrand::Rng::with_seed(count as u64);
        let sensor = |_| {
            let (at, u, v) = (total * random.f64(), random.f64(), random.f64());
            let [corner, p, q, normal] = faces[faces.partition_point(|it| it.0 < at)].1;
            let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
            (corner + u * p + v * q + f64::from(lift) * normal).as_vec3()
        };
        Ok((0..count).map(sensor).collect())
    }

    /// Points at eye height over the lower of those faces.
    pub fn stands(&self, count: usize) -> Result<Vec<Vec3>> {
        let mut ground = self.sensors(25 * count, 0.0)?;
        ground.sort_by(|a, b| a.z.total_cmp(&b.z));
        let height = (500.0 * self.lift).min(1.5);
        Ok(ground.iter().skip(10).step_by(10).take(count).map(|it| it + height * Vec3::Z).collect())
    }
}

fn extremes(points: &[Vec3]) -> [Vec3; 2] {
    points.iter().fold([Vec3::MAX, Vec3::MIN], |[low, high], &it| [low.min(it), high.max(it)])
}

fn centred(vertices: Vec<[f32; 3]>) -> Vec<Vec3> {
    let vertices: Vec<Vec3> = vertices.into_iter().map(Vec3::from).collect();
    let [low, high] = extremes(&vertices);
    vertices.iter().map(|it| it - low.midpoint(high)).collect()
}

/// Orders items as the leaves of a k-d tree, so that each `run` of them is compact.
pub fn sort_into_runs<T>(items: &mut [(Vec3, T)], run: usize) {
    if items.len() > run {
        let [low, high] = extremes(&Vec::from_iter(items.iter().map(|it| it.0)));
        let (axis, middle) =
            ((high - low).max_position(), items.len().div_ceil(run).next_power_of_two() / 2 * run);
        items.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (first, rest) = items.split_at_mut(middle);
        sort_into_runs(first, run);
        sort_into_runs(rest, run);
    }
}

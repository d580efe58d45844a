//! Seeded scenes, with the rays, cameras and queries that try them hardest.

use std::f32::consts::TAU;

use fastrand::Rng;

use super::device::scatter;
use crate::geometry::double::{self, narrow, widen};
use crate::geometry::vector::{add, sub};
use crate::geometry::{Camera, Plane, Ray, Rect, Transform};
use crate::scene::{Geometry, Mesh, Query, Scene, Shape, ShapeId, Sort};

/// A closed and bumpy ball around the origin, of radius 1 to 1.2, with its fronts outside.
pub fn ball(rings: u32, sectors: u32) -> Mesh {
    let mut random = Rng::with_seed(rings.into());
    let mut vertices = vec![[0.0, 0.0, 1.0], [0.0, 0.0, -1.0]];
    for index in 0..rings * sectors {
        let polar = TAU / 2.0 * (index / sectors + 1) as f32 / (rings + 1) as f32;
        let (sin, cos) = (TAU * (index % sectors) as f32 / sectors as f32).sin_cos();
        let radius = 1.0 + random.f32() / rings as f32;
        vertices.push([cos * polar.sin(), sin * polar.sin(), polar.cos()].map(|v| v * radius));
    }
    let at = |ring: u32, sector: u32| match ring {
        0 => 0,
        ring if ring > rings => 1,
        ring => 2 + (ring - 1) * sectors + sector % sectors,
    };
    let quads = (0..=rings).flat_map(|ring| (0..sectors).map(move |sector| (ring, sector)));
    // The quads at the poles leave triangles with a repeated vertex, as real files have.
    let triangles = quads.flat_map(|(r, s)| {
        [[at(r, s), at(r + 1, s), at(r + 1, s + 1)], [at(r, s), at(r + 1, s + 1), at(r, s + 1)]]
    });
    Mesh::new(vertices, triangles).unwrap()
}

/// The cube from −1 to 1, with its fronts outside.
pub fn cube() -> Mesh {
    let vertices = (0..8).map(|corner| [0, 1, 2].map(|i| (corner >> i & 1) as f32 * 2.0 - 1.0));
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Mesh::new(vertices, faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])).unwrap()
}

/// The mesh as an STL file holds it, with no index shared, and every `nth` triangle turned over.
pub fn unindexed(mesh: &Mesh, nth: u32) -> Mesh {
    let count = mesh.triangles().len() as u32;
    let vertices = (0..count).flat_map(|triangle| mesh.corners(triangle).unwrap());
    let order = |i: u32| if (i + 1).is_multiple_of(nth) { [0, 2, 1] } else { [0, 1, 2] };
    Mesh::new(vertices, (0..count).map(|i| order(i).map(|corner| 3 * i + corner))).unwrap()
}

/// Rays from a local point to every vertex, and to the middle of every edge.
pub fn aimed_rays(mesh: &Mesh, transform: &Transform, from: [f32; 3]) -> Vec<Ray> {
    let to_world = transform.local_to_world();
    let origin = narrow(to_world(widen(from)));
    let edges = mesh.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let middles = edges.filter(|[a, b]| a < b).map(|edge| {
        let [a, b] = edge.map(|index| widen(mesh.vertices()[index as usize]));
        double::scale(double::add(a, b), 0.5)
    });
    let targets = mesh.vertices().iter().map(|&vertex| widen(vertex)).chain(middles);
    targets.map(|to| Ray::new(origin, narrow(double::sub(to_world(to), widen(origin))))).collect()
}

pub fn scene_of(shapes: impl IntoIterator<Item = impl Into<Shape>>) -> Scene {
    let mut scene = Scene::new();
    for shape in shapes {
        scene.add(shape).unwrap();
    }
    scene
}

/// Turned at random, stretched unevenly and often mirrored.
pub fn random_transform(random: &mut Rng, centre: [f32; 3]) -> Transform {
    let [x, y, z] = scatter(random, 1.0);
    Transform::at(add(centre, scatter(random, 6.0)))
        .with_rotation([x, y, z, random.f32()])
        .with_scale(scatter(random, 2.0).map(|scale| scale + 0.4f32.copysign(scale)))
}

pub struct World {
    pub scene: Scene,
    pub random_rays: Vec<Ray>,
    /// Aimed at the vertices and edges of meshes, and at the corners of rectangles.
    pub aimed_rays: Vec<Ray>,
    pub camera: Camera,
    /// Some lie outside the viewport.
    pub points: Vec<[f32; 2]>,
}

impl World {
    /// Odd seeds lie 1,000 units from the origin.
    pub fn new(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let centre = [600.0, -480.0, 640.0].map(|v| v * (seed % 2) as f32);
        let meshes = [ball(4, 7), cube(), unindexed(&ball(2, 5), u32::MAX), unindexed(&cube(), 3)];
        let (mut scene, mut rects) = (Scene::new(), Vec::<(ShapeId, Rect)>::new());
        for index in 0..48 {
            let transform = random_transform(random, centre);
            let shape = match index {
                0..2 => {
                    Plane::from_normal_and_point(scatter(random, 1.0), transform.position()).into()
                }
                2..8 => meshes[index % meshes.len()].placed(transform),
                _ => clipped_rect(random, transform, &rects),
            };
            let shape = shape.with_layers(random.u32(1..4)).with_order(random.i32(-2..3));
            let id = scene.add(shape.clone()).unwrap();
            if let Geometry::Rect(rect) = shape.geometry() {
                rects.push((id, *rect));
            }
        }
        let mut aimed = Vec::new();
        for (_, shape) in scene.iter() {
            match shape.geometry() {
                Geometry::Mesh(mesh, transform) => {
                    aimed.extend(aimed_rays(mesh, transform, scatter(random, 0.3)));
                    aimed.extend(aimed_rays(mesh, transform, scatter(random, 5.0)));
                }
                Geometry::Rect(rect) => aimed.extend(rect.corners().map(|corner| {
                    let origin = add(centre, scatter(random, 10.0));
                    Ray::new(origin, sub(narrow(corner), origin))
                })),
                _ => {}
            }
        }
        let camera = Camera::unity([8.0, 4.0, 32.0, 24.0])
            .position(add(centre, [-3.0, 2.0, -14.0]))
            .rotation([0.07, 0.1, 0.02, 1.0])
            .far(17.0);
        let camera = if seed % 4 < 2 { camera } else { camera.orthographic_size(7.0) };
        let mut ray = |_| Ray::new(add(centre, scatter(random, 8.0)), scatter(random, 1.0));
        let random_rays = (0..800).map(&mut ray).collect();
        let points = (0..400).map(|_| [random.f32() * 44.0, random.f32() * 30.0]).collect();
        Self { scene, random_rays, aimed_rays: aimed, camera: camera.build().unwrap(), points }
    }
}

/// A third share an earlier rectangle's plane, and a third are clipped.
fn clipped_rect(random: &mut Rng, transform: Transform, earlier: &[(ShapeId, Rect)]) -> Shape {
    let mut sometimes = || random.choice(earlier).filter(|_| random.u8(..3) == 0);
    let transform = sometimes().map_or(transform, |(_, rect)| rect.transform());
    let clip = sometimes().map(|&(id, _)| id);
    let ([left, bottom, right], [x, y, top]) = (scatter(random, 0.4), scatter(random, 1.0));
    let rect = Rect::new([1.0 + 4.0 * random.f32(), 1.0 + 4.0 * random.f32()])
        .with_pivot([x, y])
        .with_padding([left, bottom, right, top])
        .with_transform(transform);
    Shape::from(rect).with_clip(clip)
}

pub fn queries() -> impl Iterator<Item = Query> {
    let plain = Query::new();
    let filtered = [
        plain,
        plain.with_cull_back(true),
        plain.with_mask(2).with_max_hits(2),
        plain.with_t_min(1.5).with_t_max(12.0).with_max_hits(3),
    ];
    [Sort::Distance, Sort::Draw]
        .into_iter()
        .flat_map(move |sort| filtered.map(|q| q.with_sort(sort)))
}

//! Seeded scenes, and places in them at which rounding decides.

use std::array::from_fn;

use fastrand::Rng;

use crate::geometry::double::{self, Vector, narrow, widen};
use crate::testing::{bumpy_ball, rods, rough_field};
use crate::{Collider, Geometry, Mesh, Plane, Query, RayFilter, Rect, Scene, Shape, Transform};

type Triangles = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// Cubes on a floor, all on a lattice, so that faces coincide and edges line up. Two triangles have no area.
pub fn town(random: &mut Rng) -> Triangles {
    let vertex = |i: u32| [i % 9, i / 9 % 9, i / 81].map(|it| it as f32 / 4.0 - 1.0);
    let mut triangles = vec![[0, 0, 40], [0, 1, 2]];
    let mut quad = |first: u32, [a, b]: [u32; 2]| {
        triangles.extend([[first, first + a, first + a + b], [first, first + a + b, first + b]]);
    };
    for corner in (0..64).map(|cell| cell % 8 + cell / 8 * 9) {
        quad(corner, [1, 9]);
        if random.u8(..4) == 0 {
            for [a, b, up] in [[1, 9, 81], [9, 81, 1], [81, 1, 9]] {
                quad(corner, [b, a]);
                quad(corner + up, [a, b]);
            }
        }
    }
    ((0..162).map(vertex).collect(), triangles)
}

pub struct Stage {
    pub random: Rng,
    pub scene: Scene,
    pub query: Query,
    pub size: f32,
    centre: Vector,
    /// In the world.
    triangles: Vec<[Vector; 3]>,
}

impl Stage {
    pub fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let size = random.choice([1.0, 1.0, 0.01, 300.0]).unwrap();
        let centre =
            [1.0, -0.7, 0.1].map(|it| it * size * random.choice([0.0, 0.0, 30.0]).unwrap());
        let (scene, query, triangles) = Default::default();
        let mut stage = Self { random, scene, query, size, centre: widen(centre), triangles };
        for _ in 0..stage.random.choice([1, 1, 2, 5]).unwrap() {
            stage.add_mesh(seed);
        }
        if stage.one_in(3) {
            let [near, far] = [stage.anywhere(), stage.anywhere()].map(Transform::at);
            let others: [Shape; 3] = [
                Plane::from_raw([0.0, 0.0, 1.0], size - centre[2]).into(),
                Rect::new([0.3 * size; 2]).with_transform(near).into(),
                Geometry::Collider(Collider::Sphere { radius: 0.1 * size }, far).into(),
            ];
            for shape in others {
                stage.scene.add(shape.with_layers(stage.random.u32(1..4))).unwrap();
            }
        }
        stage.query = Query::new().with_cull_back(stage.one_in(4)).with_touching(stage.one_in(6));
        if stage.one_in(4) {
            stage.query = stage
                .query
                .with_t_min(1e-4 * size)
                .with_t_max(1.5 * size)
                .with_mask(stage.random.u32(1..4));
        }
        stage
    }

    /// Short slivers, whose backs are culled. Shearing may turn them over.
    pub fn slivers() -> Self {
        let (mut stage, mut vertices) = (Self::of(Scene::new()), Vec::new());
        for _ in 0..200 {
            let (a, way) = (widen(stage.anywhere()), widen(stage.vector()));
            vertices.extend(
                [0.0, 2e-3, 1e-3].map(|along| narrow(double::add(a, double::scale(way, along)))),
            );
        }
        let triangles = (0..200).map(|it| [3 * it, 3 * it + 1, 3 * it + 2]);
        stage.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY));
        Self { query: Query::new().with_cull_back(true), ..stage }
    }

    /// A heightfield where it is, another that is turned, and a town on them.
    pub fn terrain() -> Self {
        let mut stage = Self::of(Scene::new());
        let (turned, (vertices, triangles)) = (stage.rotation(), town(&mut stage.random));
        stage.add(rough_field(1).placed(Transform::IDENTITY));
        stage.add(rough_field(2).placed(Transform::at([-0.5; 3]).with_rotation(turned)));
        stage.add(Mesh::new(vertices, triangles).unwrap().placed(Transform::IDENTITY));
        stage
    }

    /// A town as meshes of a few triangles each, and copies of one roof that lie close over each other.
    pub fn parts() -> Self {
        let mut stage = Self::of(Scene::new());
        let (vertices, triangles) = town(&mut stage.random);
        let mut rest = &triangles[..];
        while let Some(part) = rest.split_off(..stage.random.usize(1..24)) {
            let place = Transform::at([0.0, 0.0, if stage.one_in(4) { 0.1 } else { 0.0 }]);
            let mesh = Mesh::new(vertices.clone(), part.to_vec()).unwrap();
            let layers = stage.random.u32(1..4);
            stage.add(mesh.placed(place).with_layers(layers));
        }
        let roof =
            Mesh::new([[-1.0, -1.0, 0.0], [1.0, -1.0, 0.2], [0.0, 1.0, 0.1]], [[0, 1, 2]]).unwrap();
        for height in (0..60).map(|it| (it / 3) as f32 * 0.05 + (it % 3 / 2) as f32 * 2e-6) {
            stage.add(roof.placed(Transform::at([0.0, 0.0, height])));
        }
        stage
    }

    pub fn of(scene: Scene) -> Self {
        let (random, query) = (Rng::with_seed(1), Query::new());
        let mut stage = Self {
            random,
            scene: Scene::new(),
            query,
            size: 1.0,
            centre: [0.0; 3],
            triangles: vec![],
        };
        scene.iter().for_each(|(_, shape)| stage.add(shape.clone()));
        stage
    }

    fn add_mesh(&mut self, seed: u64) {
        let (vertices, triangles) = match self.random.u8(..4) {
            0 => bumpy_ball(seed, 7, 9),
            1 => rods(seed, 25),
            _ => town(&mut self.random),
        };
        let (size, centre) = (self.size, narrow(self.centre));
        let shape = if self.one_in(3) {
            let placed = vertices.iter().map(|it| from_fn::<_, 3, _>(|i| it[i] * size + centre[i]));
            Mesh::new(placed, triangles).unwrap().placed(Transform::IDENTITY)
        } else {
            let scale = self
                .random
                .choice([[1.0; 3], [1.0; 3], [-1.0, 0.6, 2.0], [1.0, 1.0, 0.02]])
                .unwrap();
            let place = Transform::at(centre).with_scale(scale.map(|it| it * size));
            let place = if self.one_in(2) { place } else { place.with_rotation(self.rotation()) };
            Mesh::new(vertices, triangles).unwrap().placed(place)
        };
        let shape = shape.with_layers(self.random.u32(1..4)).with_two_sided(self.one_in(4));
        self.add(shape);
    }

    fn add(&mut self, shape: Shape) {
        if let Some((mesh, place)) = shape.geometry().placed_mesh() {
            let corners = (0..mesh.triangle_count() as u32).filter_map(|index| mesh.corners(index));
            self.triangles.extend(corners.map(|it| it.map(widen).map(place.local_to_world())));
        }
        self.scene.add(shape).unwrap();
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.random.u8(..count) == 0
    }

    pub fn rotation(&mut self) -> [f32; 4] {
        from_fn(|_| self.random.f32() - 0.5)
    }

    pub fn vector(&mut self) -> [f32; 3] {
        from_fn(|_| 2.0 * self.random.f32() - 1.0)
    }

    pub fn anywhere(&mut self) -> [f32; 3] {
        narrow(double::add(
            self.centre,
            double::scale(widen(self.vector()), 1.5 * f64::from(self.size)),
        ))
    }

    /// A point of a triangle. With `steps`, its weights are multiples of one over those.
    pub fn on_a_face(&mut self, steps: Option<u8>) -> Vector {
        let [a, b, c] = self.triangles[self.random.usize(..self.triangles.len())];
        let [u, v] = from_fn(|_| match steps {
            Some(steps) => f64::from(self.random.u8(..=steps)) / f64::from(steps),
            None => self.random.f64(),
        });
        let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
        double::add(
            a,
            double::along(&[double::sub(b, a), double::sub(c, a), [0.0; 3]], [u, v, 0.0]),
        )
    }

    /// From well within rounding of a point to well beyond its bound.
    pub fn near(&mut self, point: Vector) -> Vector {
        let size = f64::from(self.size) + double::max_abs(self.centre);
        double::add(
            point,
            double::scale(widen(self.vector()), size * 10_f64.powf(4.5 * self.random.f64() - 8.5)),
        )
    }

    /// On or near a face, an edge or a vertex.
    pub fn delicate(&mut self) -> Vector {
        let steps = self.random.choice([None, Some(1), Some(3), Some(3)]).unwrap();
        let point = self.on_a_face(steps);
        if self.one_in(3) { point } else { self.near(point) }
    }

    pub fn start(&mut self) -> [f32; 3] {
        if self.one_in(2) { self.anywhere() } else { narrow(self.delicate()) }
    }

    /// Sometimes one for each of `count`, whose ends are often within rounding of `t`.
    pub fn filters(&mut self, count: usize, t: f32) -> Option<Vec<RayFilter>> {
        let is_wanted = self.one_in(3);
        let filter = |_| {
            let close =
                t * (1.0 + (self.random.f32() - 0.5) * 10_f32.powf(-7.0 * self.random.f32()));
            let ranges = [
                [0.0, f32::INFINITY],
                [0.0, close],
                [close, f32::MAX],
                [0.0, close],
                [1.0, f32::NAN],
            ];
            let [t_min, t_max] = self.random.choice(ranges).unwrap();
            RayFilter { t_min, t_max, mask: self.random.u32(1..4), ignore: self.random.u32(..12) }
        };
        is_wanted.then(|| (0..count).map(filter).collect())
    }
}
